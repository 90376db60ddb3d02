package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"lens/engine"
	"lens/engine/eval"
	"lens/internal/report"
	"lens/internal/words"
)

func (a *app) historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [SKILL]",
		Short: "List the runs, oldest first",
		Long:  "List the runs of every skill, or of one, each with its verdict. SKILL is a name or a path.",
		Example: `  lens history
  lens history release-notes --format json`,
		Args: arguments(0, 1),
	}
	f := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		e, skills, err := a.skillsIn(ctx, args)
		if err != nil {
			return err
		}
		var runs []*engine.Overview
		for _, skill := range skills {
			overviews, err := e.Overviews(ctx, skill.ID, -1)
			if err != nil {
				return err
			}
			runs = append(runs, overviews...)
		}
		slices.SortFunc(runs, func(a, b *engine.Overview) int { return cmp.Compare(a.Run.ID, b.Run.ID) })
		if f.name == formatText {
			a.out.history(runs)
			return a.out.done()
		}
		out := report.New(nil)
		for _, o := range runs {
			out.Runs = append(out.Runs, report.Brief(o))
		}
		a.out.json(out)
		return a.out.done()
	}
	return cmd
}

// skillsIn opens the history and returns the skill that an optional argument names, or else all of them.
func (a *app) skillsIn(ctx context.Context, args []string) (*engine.Engine, []eval.Skill, error) {
	e, err := a.read(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(args) == 0 {
		skills, err := e.History.Skills(ctx)
		return e, skills, err
	}
	skill, err := e.FindSkill(ctx, args[0])
	return e, []eval.Skill{skill}, err
}

func (p *printer) history(runs []*engine.Overview) {
	if len(runs) == 0 {
		p.line("No runs yet. Start with lens run, or lens import for another tool's results.")
		return
	}
	rows := [][]painted{p.row(dim, "run", "when", "skill", "model", "verdict")}
	for _, o := range runs {
		when := "imported"
		if o.Run.Dated() {
			when = words.Ago(o.Run.StartedAt)
		}
		rows = append(rows, append(p.row(plain, fmt.Sprint(o.Run.ID), when, runTitle(o.Run), o.Run.Setup.Model), p.headline(o)))
	}
	p.table("", rows)
}

// headline is a run's verdict on one line, which never shows a number without owning up to its warnings.
func (p *printer) headline(o *engine.Overview) painted {
	title, detail := o.Headline(o.Run)
	s := plain
	if o.Comparison != nil {
		s = verdictStyles[o.Comparison.Verdict]
	}
	line := p.paint(s, title) + p.paint(plain, ": "+detail)
	if o.Run.Scripted {
		line += p.paint(dim, " (scripted)")
	}
	if n := len(o.Warnings); n > 0 {
		line += p.paint(yellow, " ("+words.Count(n, "warning")+")")
	}
	return line
}
