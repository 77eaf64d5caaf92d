// Package textdiff shows how two texts differ.
package textdiff

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Unified returns a unified diff, or "" if the texts are equal.
func Unified(name string, before, after []byte) string {
	return strings.TrimPrefix(string(diff.Diff("a/"+name, before, "b/"+name, after)), "diff a/"+name+" b/"+name+"\n")
}
