package main

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"lens/engine/agent"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lens": main})
}

// TestScripts runs testdata/script/*.txtar. Each script has a scripted model of its own on loopback,
// named by $OPENAI_BASE_URL and $LENS_MODEL, and the commands below.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: setUpScript,
		Condition: func(name string) (bool, error) {
			if name != "sandbox" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return agent.Permissions{Code: true}.Ready() == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exitsCommand, "json": jsonCommand, "replace": replaceCommand,
			"model": modelCommand, "requests": requestsCommand, "steady": steadyCommand, "writes": writesCommand,
		},
	})
}

func setUpScript(env *testscript.Env) error {
	m := newModel()
	server := httptest.NewServer(m.server)
	env.Defer(server.Close)
	env.Values[modelKey{}] = m
	env.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
	env.Setenv("SERVER", server.URL)
	dead := httptest.NewServer(nil)
	dead.Close()
	env.Setenv("DEAD", dead.URL)
	env.Setenv("PORT", server.URL[strings.LastIndex(server.URL, ":")+1:])
	env.Setenv("LENS_MODEL", "small")
	env.Setenv("LENS_JUDGE_MODEL", "referee")
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		env.Setenv("GIT_"+who+"_NAME", "test")
		env.Setenv("GIT_"+who+"_EMAIL", "test@example.com")
	}
	checkout, err := filepath.Abs("../..")
	env.Setenv("CHECKOUT", checkout)
	return err
}

// exits CODE PROGRAM ARG... runs a program that must end with that exit code.
func exitsCommand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH WANT checks the value at a gjson path in stdout, which must hold JSON and nothing else.
// A string is written bare, and any other value as compact JSON.
func jsonCommand(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: json PATH WANT")
	}
	text := ts.ReadFile("stdout")
	if !gjson.Valid(text) {
		ts.Fatalf("stdout is not one JSON value")
	}
	value := gjson.Get(text, args[0])
	if !value.Exists() {
		ts.Fatalf("there is nothing at %s", args[0])
	}
	got := value.Str
	if value.Type != gjson.String {
		got = value.Get("@ugly").Raw
	}
	if (got == args[1]) == neg {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

// replace FILE OLD NEW edits a file. NEW may hold \n.
func replaceCommand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	text = strings.ReplaceAll(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

// requests AGENT JUDGE checks how many requests each has had since the last such check; * is any number.
// It prints them, one a line: agent or judge, the model, the path, key=KEY, and the body.
func requestsCommand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: requests AGENT JUDGE")
	}
	m := ts.Value(modelKey{}).(*model)
	requests := m.server.Requests()[m.counted:]
	m.counted += len(requests)
	counts, out := map[string]int{}, ts.Stdout()
	for _, r := range requests {
		counts[roleOf(r)]++
		fmt.Fprintf(out, "%s %s %s key=%s %s\n", roleOf(r), r.Model, r.URL.Path,
			strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), strings.TrimSpace(string(r.Body)))
	}
	for i, role := range []string{"agent", "judge"} {
		if args[i] != "*" && args[i] != strconv.Itoa(counts[role]) {
			ts.Fatalf("the %s had %d requests, want %s", role, counts[role], args[i])
		}
	}
}
