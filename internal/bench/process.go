package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// cost is what one process took, start-up included.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

func seconds(d time.Duration) figure      { return figure{d.Seconds(), "s"} }
func milliseconds(d time.Duration) figure { return figure{d.Seconds() * 1000, "ms"} }

func wall(c cost) figure   { return seconds(c.wall) }
func cpu(c cost) figure    { return seconds(c.cpu) }
func memory(c cost) figure { return figure{float64(c.peakBytes) / 1e6, "MB"} }

// command has few variables, so that none of the user's keys or settings reach it.
func (b *bench) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, b.lens, args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + b.dir, "PATH=" + os.Getenv("PATH")}
	return cmd
}

// run runs lens, which must print want: a command that broke would look quick.
func (b *bench) run(dir, want string, args ...string) (cost, error) {
	cmd, start := b.command(dir, args...), time.Now()
	out, err := cmd.CombinedOutput()
	took := time.Since(start)
	if !strings.Contains(string(out), want) {
		return cost{}, fmt.Errorf("lens %s did not print %q (%w):\n%.2000s", args[0], want, err, out)
	}
	state := cmd.ProcessState
	return cost{took, state.UserTime() + state.SystemTime(), peakBytes(state)}, nil
}
