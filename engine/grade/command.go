package grade

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lens/engine/agent"
	"lens/engine/eval"
	"lens/engine/internal/sandbox"
	"lens/engine/internal/workdir"
)

const maxCombinations = 256

// Command runs a command check in a copy of the folder as the trial left it, if code may run. The
// error is a *agent.StopError or ctx.Err(); any other fault is in the verdict.
func Command(ctx context.Context, p agent.Permissions, in eval.Inputs, check eval.Check, trial eval.Trial) (eval.Verdict, error) {
	if !p.Code || trial.Error != "" {
		return Mechanical(in, check, trial), nil
	}
	shell, err := sandbox.NewShell(p.Unconfined, p.Hidden)
	if err != nil {
		return eval.Verdict{}, p.Ready()
	}
	v := subject{trial, in}.command(ctx, shell, *check.Command)
	v.Check = check.Fingerprint()
	return v, ctx.Err()
}

func (s subject) command(ctx context.Context, shell sandbox.Shell, c eval.Command) eval.Verdict {
	settings := [][]string{nil}
	for _, name := range slices.Sorted(maps.Keys(c.Matrix)) {
		var wider [][]string
		for _, setting := range settings {
			for _, value := range c.Matrix[name] {
				wider = append(wider, append(slices.Clone(setting), name+"="+value))
			}
		}
		if settings = wider; len(settings) == 0 || len(settings) > maxCombinations {
			return broken(fmt.Errorf("its matrix must have from 1 to %d combinations", maxCombinations))
		}
	}
	var v eval.Verdict
	for _, setting := range settings {
		if v = s.attempt(ctx, shell, c, setting); v.Outcome != eval.Pass {
			return v
		}
	}
	if len(settings) > 1 {
		return verdict(eval.Pass, nil, "%s passed in all %d combinations.", quoted(c.Run), len(settings))
	}
	return v
}

func (s subject) attempt(ctx context.Context, shell sandbox.Shell, c eval.Command, setting []string) eval.Verdict {
	dirs, err := workdir.New(slices.Concat(s.left(), c.Setup))
	if err != nil {
		return broken(err)
	}
	defer dirs.Remove()
	var env []string
	for name, value := range c.Env {
		env = append(env, name+"="+value)
	}
	r, err := shell.Run(ctx, sandbox.Command{Line: c.Run, Dir: dirs.Work, Scratch: dirs.Scratch, Env: append(env, setting...)})
	if err != nil {
		return broken(err)
	}
	what := quoted(strings.Join(append(slices.Clone(setting), c.Run), " ")) + " " + r.Ending()
	printed := "It printed nothing."
	if text := strings.TrimSpace(ending(r.Stdout) + "\n" + ending(r.Stderr)); text != "" {
		printed = "It printed:\n" + text
	}
	const notFound = 127
	switch {
	case r.ExitCode == notFound && c.ExitCode != notFound && lacksProgram(c.Run, r.Stderr), strings.HasPrefix(r.Stderr, "bwrap: "):
		return verdict(eval.Error, nil, "%s, which says nothing of the agent's work. %s", what, printed)
	case r.TimedOut, r.TooMuch:
		return verdict(eval.Fail, nil, "%s. %s", what, printed)
	case r.ExitCode != c.ExitCode:
		return verdict(eval.Fail, nil, "%s; wanted %d. %s", what, c.ExitCode, printed)
	case c.Stdout == nil:
		return verdict(eval.Pass, nil, "%s. %s", what, printed)
	}
	re, err := optional(c.Stdout)
	if err != nil {
		return broken(err)
	}
	found, err := re.FindAll(r.Stdout, 1)
	if err != nil {
		return broken(err)
	}
	if len(found) == 0 {
		return verdict(eval.Fail, nil, "%s, but its output does not match %s. %s", what, slashed(*c.Stdout), printed)
	}
	return verdict(eval.Pass, nil, "%s, and its output matches %s. %s", what, slashed(*c.Stdout), printed)
}

var notFoundName = regexp.MustCompile(`(?m): ([^\s/:]+): (?:command )?not found$`)

// lacksProgram tells a program that this machine lacks from a file that the agent failed to write.
func lacksProgram(line, stderr string) bool {
	m := notFoundName.FindStringSubmatch(stderr)
	return m != nil && slices.Contains(strings.Fields(line), m[1])
}

// ending keeps the end of some output, where test runners sum up.
func ending(text string) string {
	const limit = 1000
	if text = strings.TrimSpace(text); len(text) > limit {
		text = "…" + text[len(text)-limit:]
	}
	return strings.ToValidUTF8(text, "")
}
