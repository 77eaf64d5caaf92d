package cli

import (
	"os"
	"runtime"
)

// ballast is never touched, so it costs no memory, but it counts as live heap.
var ballast []byte

// tuneCollector spares small and medium runs most of their garbage collections. Evaluating Rego allocates far
// more than it keeps, and by default Go would collect after every few megabytes.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 64<<20)
		runtime.KeepAlive(ballast)
	}
}
