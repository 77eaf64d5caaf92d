package cluster

import (
	"os/exec"
	"syscall"
)

// dieWithParent tears the cluster down even when the test binary panics or times out.
func dieWithParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
