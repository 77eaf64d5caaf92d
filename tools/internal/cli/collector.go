package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast is never touched, so it costs no memory, but it counts as live heap.
var ballast []byte

// tuneCollector lets the heap grow by 90%, plus about 60 MiB, between collections. Evaluating Rego allocates far more
// than it keeps: Go's default would collect a small run every few megabytes, and double a large one's memory.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 64<<20)
		runtime.KeepAlive(ballast)
		debug.SetGCPercent(90)
	}
}
