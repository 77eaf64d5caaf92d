// Package rego embeds the policies, so that the binary runs with no checkout near it.
package rego

import "embed"

// Sources holds every Rego module, tests included.
//
//go:embed entry lib policy screens drain
var Sources embed.FS
