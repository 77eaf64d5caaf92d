//go:build !linux

package cluster

import "os/exec"

func dieWithParent(*exec.Cmd) {}
