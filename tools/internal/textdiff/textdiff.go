// Package textdiff shows how two texts differ.
package textdiff

import "github.com/aymanbagabas/go-udiff"

// Unified returns a unified diff, or "" if the texts are equal.
func Unified(name string, before, after []byte) string {
	return udiff.Unified("a/"+name, "b/"+name, string(before), string(after))
}
