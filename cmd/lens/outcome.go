package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"lens/engine"
	"lens/engine/compare"
	"lens/engine/report"
)

// execute carries out a plan with a progress line, and reports what came of it.
func (a *app) execute(ctx context.Context, e *engine.Engine, plan *engine.Plan, f *format) error {
	progress := &progressLine{printer: a.err, shown: time.Now()}
	outcome, err := e.Execute(ctx, plan, progress.update)
	progress.clear()
	if err != nil {
		return err
	}
	return a.report(context.WithoutCancel(ctx), e, f, reported{reviews: outcome.Reviews, reasons: outcome.Reasons, noCases: plan.NoCases, next: true})
}

// reported is what a command has to say about runs.
type reported struct {
	reviews []*engine.Review
	reasons []compare.Reason // of a failed gate
	noCases []string
	next    bool // the runs were just made, so say what to do next
}

// report prints runs and returns the gate's result. A report that cannot be written does not hide a failed gate.
func (a *app) report(ctx context.Context, e *engine.Engine, f *format, r reported) error {
	err := errors.Join(a.writeReport(ctx, e, f, r), a.writeFolder(ctx, e, f.folder, r))
	if len(r.reasons) == 0 {
		return err
	}
	if err != nil {
		a.err.line("lens: %s", err)
	}
	if err != nil || f.name != formatText {
		a.err.gate(r.reasons)
	}
	return errFindings
}

func (a *app) writeReport(ctx context.Context, e *engine.Engine, f *format, r reported) error {
	if f.name == formatJSON {
		out := report.New(r.reasons)
		out.NoCases = r.noCases
		for _, review := range r.reviews {
			full, err := report.Full(ctx, e, review)
			if err != nil {
				return err
			}
			out.Runs = append(out.Runs, full)
		}
		a.out.json(out)
		return a.out.done()
	}
	if f.name != formatText {
		return a.writeForCI(ctx, e, f.name, r)
	}
	for _, review := range r.reviews {
		if review.Against != nil {
			review = &engine.Review{Review: review.Against}
		}
		a.out.review(review, !r.next || review.Run.ID == 0)
		a.out.line("")
		scored, err := e.Steps(ctx, review)
		if err != nil {
			return err
		}
		a.out.steps(scored)
	}
	if len(r.noCases) > 0 && len(r.reviews) > 0 {
		a.out.line("Not run, having no cases: %s", strings.Join(r.noCases, ", "))
	}
	a.out.gate(r.reasons)
	if r.next && len(r.reviews) > 0 {
		a.out.line("%s", a.out.paint(dim, "Read the transcripts with: lens ui"))
	}
	return a.out.done()
}

func (p *printer) gate(reasons []compare.Reason) {
	if len(reasons) > 0 {
		p.line("%s", p.paint(red, "The gate failed:"))
	}
	for _, reason := range reasons {
		p.line("  %s", reason.Message)
	}
}
