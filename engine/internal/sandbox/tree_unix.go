//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// ownTree gives the process a session of its own, so that it has no terminal to read from and can
// be ended as a group. Agents start commands in further groups, so descendants are listed too,
// while their parents still live. The function returned kills all that is left.
func ownTree(cmd *exec.Cmd) (end func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var below []int
	signal := func(sig syscall.Signal) {
		for _, pid := range append(below, -cmd.Process.Pid) {
			_ = syscall.Kill(pid, sig) // it may have ended already
		}
	}
	cmd.Cancel = func() error {
		below = descendants(cmd.Process.Pid)
		signal(syscall.SIGTERM)
		return nil
	}
	return func() { signal(syscall.SIGKILL) }
}

func descendants(root int) []int {
	children := map[int][]int{}
	for line := range strings.Lines(processTable()) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[root]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		delete(children, found[i])
	}
	return found
}

// processTable has a line for each process: its id and its parent's. Containers often lack ps.
func processTable() string {
	if runtime.GOOS != "linux" {
		table, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
		return string(table)
	}
	var table strings.Builder
	files, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, file := range files {
		status, _ := os.ReadFile(file)
		if _, rest, ok := strings.Cut(string(status), "\nPPid:"); ok {
			parent, _ := strconv.Atoi(strings.Fields(rest)[0])
			fmt.Fprintln(&table, filepath.Base(filepath.Dir(file)), parent)
		}
	}
	return table.String()
}
