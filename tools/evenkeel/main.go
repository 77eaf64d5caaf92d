// Command evenkeel renders the Gatekeeper bundle, tests it, and gives a cluster's verdict before anything is applied.
package main

import (
	"os"

	"evenkeel/tools/internal/cli"
)

func main() { os.Exit(cli.Main()) }
