//go:build unix

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lens/engine/internal/testdir"
)

// shells returns a confined shell where there is a sandbox, and an unconfined one.
func shells(t *testing.T, hidden ...string) map[string]Shell {
	all := map[string]Shell{"unconfined": {}}
	if confined, err := NewShell(false, hidden); err == nil {
		all["confined"] = confined
	} else {
		t.Log("only the unconfined shell is tested:", err)
	}
	return all
}

// The unconfined shell shows that each probe would succeed without the sandbox.
func TestConfinement(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	dir := testdir.New(t, testdir.Files{"work/a": "", "tmp/a": "", "home/.ssh/key": "x", "home/tools/lib/data": "x", "home/tools/bin/a": "", "home/tools/project/answers": "x"})
	t.Setenv("HOME", dir+"/home")
	t.Setenv("PATH", dir+"/home/tools/bin:"+os.Getenv("PATH"))
	t.Setenv("SOME_TOKEN", "x")
	probes := map[string]string{
		"inside": "echo > made", "tools": "cat " + dir + "/home/tools/lib/data", "variable": `test "$OWN" = 1`,
		"outside": "echo > " + dir + "/home/tools/stray", "home": "cat " + dir + "/home/.ssh/key", "project": "cat " + dir + "/home/tools/project/answers",
		"network": "bash -c 'exec 3<>/dev/tcp/" + strings.Replace(listener.Addr().String(), ":", "/", 1) + "'", "secret": `test -n "$SOME_TOKEN"`,
	}
	allowed := map[string]string{"confined": "inside tools variable", "unconfined": "inside tools variable outside home project network"}
	for name, shell := range shells(t, dir+"/home/tools/project") {
		for probe, line := range probes {
			r, err := shell.Run(t.Context(), Command{Line: line, Dir: dir + "/work", Scratch: dir + "/tmp", Env: []string{"OWN=1"}})
			if err != nil || (r.ExitCode == 0) != strings.Contains(allowed[name], probe) {
				t.Errorf("%s, %s: %+v, %v", name, probe, r, err)
			}
		}
	}
}

func TestCancellingEndsTheWholeTree(t *testing.T) {
	for name, shell := range shells(t) {
		dir := testdir.New(t, nil)
		beat := filepath.Join(dir, "beat")
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			for _, err := os.Stat(beat); err != nil && ctx.Err() == nil; _, err = os.Stat(beat) {
				time.Sleep(5 * time.Millisecond)
			}
			cancel()
		}()
		// The child has a process group of its own, and ignores being asked to end.
		line := `bash -c 'set -m; (trap "" TERM; for i in $(seq 2000); do echo >> beat; sleep 0.01; done) >/dev/null 2>&1 & wait'`
		if _, err := shell.Run(ctx, Command{Line: line, Dir: dir, Scratch: dir}); !errors.Is(err, context.Canceled) {
			t.Fatalf("%s: %v", name, err)
		}
		time.Sleep(100 * time.Millisecond)
		os.Remove(beat)
		time.Sleep(200 * time.Millisecond)
		if _, err := os.Stat(beat); err == nil {
			t.Errorf("%s: a descendant still runs", name)
		}
	}
}

func TestLimits(t *testing.T) {
	run := func(line string, limit time.Duration, each func(string) bool) string {
		r, err := Process{Args: []string{"sh", "-c", line}, Timeout: limit, MaxOutput: 100, Line: each}.Run(t.Context())
		return fmt.Sprint(len(r.Stdout), r.TimedOut, r.TooMuch, r.Stopped, err)
	}
	for got, want := range map[string]string{
		run("yes", time.Minute, nil):              "100 false true false <nil>",
		run("sleep 60", 50*time.Millisecond, nil): "0 true false false <nil>",
		run("echo a; echo b; sleep 60", time.Minute, func(line string) bool { return line != "b\n" }): "4 false false true <nil>",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
