package engine

import (
	"context"

	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"evenkeel/tools/internal/inventory"
)

type viewKey struct{}

// store answers data.inventory from the view in the review's context, so concurrent reviews each see their own.
type store struct{ storage.Store }

func newStore() store {
	return store{inmem.NewWithOpts(inmem.OptRoundTripOnWrite(false), inmem.OptReturnASTValuesOnRead(true))}
}

var errNotFound = &storage.Error{Code: storage.NotFoundErr, Message: "not in the inventory"}

func (s store) Read(ctx context.Context, txn storage.Transaction, path storage.Path) (any, error) {
	if len(path) == 0 || path[0] != "inventory" {
		return s.Store.Read(ctx, txn, path)
	}
	if view, ok := ctx.Value(viewKey{}).(*inventory.View); ok {
		if value, found := view.Read(path[1:]); found {
			return value, nil
		}
	}
	return nil, errNotFound
}
