package suite

import (
	"cmp"
	"fmt"
	"strings"

	"lens/engine/eval"
	"lens/internal/plainjson"
	"lens/internal/words"
)

// describe puts a mechanical check into words.
func describe(c eval.Check) string {
	switch {
	case c.Match != nil:
		return describeMatch(*c.Match)
	case c.File != nil:
		return words.Either(c.File.Absent, "does not write ", "writes ") + cmp.Or(c.File.Path, "a file matching "+strings.Join(c.File.Globs, " or "))
	case c.Schema != nil:
		return subject(c.Schema.Target) + "is JSON that fits the schema"
	case c.Calls != nil:
		return describeCalls(*c.Calls)
	case c.Order != nil:
		var steps []string
		for _, step := range c.Order.Steps {
			steps = append(steps, describeFilter(step))
		}
		return "calls " + strings.Join(steps, ", then ")
	case c.Trigger != nil:
		return words.Either(c.Trigger.Want, "loads the skill", "does not load the skill")
	case c.Budget != nil && c.Budget.Tokens != nil:
		return "uses at most " + words.Count(*c.Budget.Tokens, "token")
	case c.Budget != nil && c.Budget.CostUSD != nil:
		return fmt.Sprintf("costs at most $%g", *c.Budget.CostUSD)
	case c.Budget != nil && c.Budget.Milliseconds != nil:
		return fmt.Sprintf("takes at most %d ms", *c.Budget.Milliseconds)
	case c.Diff != nil:
		var limits []string
		if c.Diff.MaxFiles != nil {
			limits = append(limits, words.Count(*c.Diff.MaxFiles, "file"))
		}
		if c.Diff.MaxLines != nil {
			limits = append(limits, words.Count(*c.Diff.MaxLines, "line"))
		}
		return "changes at most " + strings.Join(limits, " and ")
	case c.Command != nil:
		text := fmt.Sprintf("%s exits with %d", plainjson.Compact(c.Command.Run), c.Command.ExitCode)
		if c.Command.Stdout != nil {
			text += " and prints " + slashes(c.Command.Stdout)
		}
		return text
	}
	return ""
}

func slashes(p *eval.Pattern) string { return "/" + p.Source + "/" + p.Flags }

var subjects = map[eval.Place]string{
	eval.InReplies: "what it says ", eval.InTranscript: "the transcript ", eval.InCalls: "the list of calls ", eval.InFileNames: "the list of new files ",
}

func subject(t eval.Target) string {
	if t.Place == eval.InFile {
		return cmp.Or(t.Path, strings.Join(t.Globs, " or ")) + " "
	}
	return subjects[t.Place]
}

func describeMatch(m eval.Match) string {
	text := words.Either(m.Absent, "does not contain ", "contains ") + plainjson.Compact(m.Value)
	if m.Pattern != nil {
		text = words.Either(m.Absent, "does not match ", "matches ") + slashes(m.Pattern)
	} else if m.Whole {
		text = words.Either(m.Absent, "does not equal ", "equals ") + plainjson.Compact(m.Value)
	}
	if m.Count != nil {
		text += " exactly " + words.Count(*m.Count, "time")
	}
	return subject(m.Target) + text + words.Either(m.IgnoreCase, ", in any case", "")
}

func describeFilter(f eval.CallFilter) string {
	text := cmp.Or(f.Tool, "a tool")
	switch {
	case f.Line != nil:
		text += " as in " + slashes(f.Line)
	case f.Input != nil:
		text += " with arguments matching " + slashes(f.Input)
	case f.Contains != nil:
		text += " with " + string(f.Contains)
	case f.Equals != nil:
		text += " with exactly " + string(f.Equals)
	}
	return text
}

func describeCalls(c eval.Calls) string {
	what := describeFilter(c.Filter)
	text := "calls " + what
	switch most := or(c.Max, -1); {
	case what == "a tool" && c.Min == 0 && most >= 0:
		text = "makes at most " + words.Count(most, "tool call")
	case most == 0:
		text = "never calls " + what
	case most == c.Min:
		text += " exactly " + words.Count(most, "time")
	case most > 0:
		text += fmt.Sprintf(" %d to %d times", c.Min, most)
	case c.Min != 1:
		text += " at least " + words.Count(c.Min, "time")
	}
	return text + words.Either(c.Every, " every time", "") + words.Either(c.BeforeWrite, " before it writes a file", "")
}
