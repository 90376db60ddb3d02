package sandbox

import (
	"os/exec"
	"strconv"
)

// ownTree has a cancelled process ended with its descendants. Once it has ended by itself its id may
// be another's, so nothing is left to do.
func ownTree(cmd *exec.Cmd) (end func()) {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return func() {}
}
