// Package grade gives verdicts on trials: mechanically, or by asking a model to judge.
package grade

import (
	"fmt"
	"strconv"

	"lens/engine/eval"
	"lens/internal/words"
)

// maxSpans is as many as a reader will follow from one verdict.
const maxSpans = 10

// subject is a trial with what it was given.
type subject struct {
	eval.Trial
	in eval.Inputs
}

// Mechanical grades any check but a rubric. It calls no model and runs no program.
func Mechanical(in eval.Inputs, check eval.Check, trial eval.Trial) eval.Verdict {
	v := subject{trial, in}.grade(check)
	v.Check, v.Spans = check.Fingerprint(), v.Spans[:min(len(v.Spans), maxSpans)]
	return v
}

func (s subject) grade(c eval.Check) eval.Verdict {
	switch {
	case s.Error != "":
		return verdict(eval.Error, nil, "The trial broke before it could be graded.")
	case c.Match != nil:
		return s.match(*c.Match)
	case c.File != nil:
		return s.produced(*c.File)
	case c.Schema != nil:
		return s.schema(*c.Schema)
	case c.Calls != nil, c.Order != nil:
		return s.trajectory(c)
	case c.Trigger != nil:
		return s.trigger(*c.Trigger)
	case c.Budget != nil:
		return s.budget(*c.Budget)
	case c.Diff != nil:
		return s.scope(*c.Diff)
	case c.Command != nil:
		return verdict(eval.Unverifiable, nil, "Commands were not run, so %s was not tried; add --allow-code.", quoted(c.Command.Run))
	case c.Rubric != nil:
		return verdict(eval.Error, nil, "This check needs a judge.")
	default:
		return verdict(eval.Unverifiable, nil, "Only the tool that wrote this check can grade it.")
	}
}

func verdict(outcome eval.Outcome, spans []eval.Span, format string, args ...any) eval.Verdict {
	return eval.Verdict{Outcome: outcome, Spans: spans, Reason: fmt.Sprintf(format, args...)}
}

func passIf(ok bool) eval.Outcome {
	if ok {
		return eval.Pass
	}
	return eval.Fail
}

// broken is the verdict of a check that could not be carried out.
func broken(err error) eval.Verdict {
	return verdict(eval.Error, nil, "The check could not be run: %v.", err)
}

func quoted(text string) string { return strconv.Quote(shortened(text)) }

func shortened(text string) string {
	const limit = 200
	if len(text) <= limit {
		return text
	}
	return text[:words.CharStart(text, limit)] + "…"
}
