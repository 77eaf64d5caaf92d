package syncer

import (
	"context"
	"time"

	status "github.com/open-policy-agent/gatekeeper/v3/apis/status/v1beta1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"evenkeel/tools/internal/cluster"
)

const (
	pollInterval = 25 * time.Millisecond
	// A Gatekeeper pod on a lost node leaves its statuses behind, and must not stop sync for good.
	patience = 10 * time.Second
)

// awaitGatekeeper waits until every Gatekeeper pod has taken in the mutators, or has made no progress for a while.
func (s *Syncer) awaitGatekeeper(ctx context.Context, mutators set) error {
	behind, progressed := -1, time.Now()
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		statuses, err := cluster.AllAs[status.MutatorPodStatus](ctx, s.Client, status.GroupVersion.WithKind("MutatorPodStatus"))
		if err != nil {
			return false, err
		}
		if now := unconfirmed(mutators, statuses); now != behind {
			behind, progressed = now, time.Now()
		}
		stalled := time.Since(progressed) > patience
		if stalled {
			s.Log("going on, though a Gatekeeper pod has not confirmed its mutators")
		}
		return behind == 0 || stalled, nil
	})
}

// unconfirmed counts the pairs of a mutator and a Gatekeeper pod that has yet to see its current generation.
func unconfirmed(mutators set, statuses []status.MutatorPodStatus) (count int) {
	observed := map[string]map[types.UID]int64{}
	for _, s := range statuses {
		if observed[s.Status.ID] == nil {
			observed[s.Status.ID] = map[types.UID]int64{}
		}
		observed[s.Status.ID][s.Status.MutatorUID] = s.Status.ObservedGeneration
	}
	if len(observed) == 0 {
		return len(mutators)
	}
	for _, generations := range observed {
		for _, mutator := range mutators {
			if generations[mutator.GetUID()] < mutator.GetGeneration() {
				count++
			}
		}
	}
	return count
}
