package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lens/engine/inventory"
	"lens/engine/route"
	"lens/engine/skill"
	"lens/internal/report"
	"lens/internal/words"
)

func (a *app) routeCommand() *cobra.Command {
	var prompt string
	var update bool
	cmd := &cobra.Command{
		Use:   "route [PATH]",
		Short: "Rank trigger prompts by shared words, and find descriptions that collide",
		Long: `Test every trigger prompt and path, find descriptions that are too alike, and compare with the
committed baseline. Skills compete with all others in their project, whatever PATH is.

` + route.Caveat,
		Example: `  lens route
  lens route --update-baseline
  lens route --prompt "draft the release notes"`,
		Args: arguments(0, 1),
	}
	c := checkFlags(cmd)
	c.strictFlag(cmd)
	cmd.Flags().BoolVar(&update, "update-baseline", false, "record today's results instead of comparing with the baseline")
	cmd.Flags().StringVar(&prompt, "prompt", "", "only show which artifacts this `TEXT` ranks")
	cmd.MarkFlagsMutuallyExclusive("prompt", "update-baseline")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inv, covers, err := inventory.ReadProject(cmd.Context(), pathIn(args), c.exclude)
		if err != nil {
			return err
		}
		artifacts := concerned(inv, covers)
		switch {
		case len(artifacts) == 0:
			return nothingAt(pathIn(args))
		case cmd.Flags().Changed("prompt"):
			return a.rank(c.format, report.Rank(inv.Artifacts, prompt))
		case update && skill.IsPacked(inv.Root):
			return errors.New("only a folder can keep a baseline")
		case update && covers != nil:
			return fmt.Errorf("the baseline is the whole project's; run lens route %s --update-baseline", inv.Root)
		}
		r, baselined := route.Check(inv), update
		if update {
			err = r.WriteBaseline()
		} else if !skill.IsPacked(inv.Root) {
			baselined, err = r.CompareBaseline()
		}
		if err != nil {
			return err
		}
		if covers != nil {
			r.Narrow(covers)
		}
		routed := report.NewRouted(artifacts, r, c.strict)
		if baselined {
			routed.Baseline = &report.Baseline{Path: filepath.ToSlash(r.BaselinePath()), Updated: update}
		}
		return a.conclude(c, routed, routed.Checked, func() { a.out.routed(routed) })
	}
	return cmd
}

// concerned returns the artifacts that covers picks, or whose triggers it picks. Nil picks them all.
func concerned(inv *inventory.Inventory, covers func(path string) bool) []*skill.Artifact {
	if covers == nil {
		return inv.Artifacts
	}
	tested := map[*skill.Artifact]bool{}
	for _, set := range inv.Triggers {
		tested[set.Artifact] = tested[set.Artifact] || covers(set.Path)
	}
	return slices.DeleteFunc(slices.Clone(inv.Artifacts), func(a *skill.Artifact) bool { return !tested[a] && !covers(a.Path) })
}

func (p *printer) routed(r *report.Routed) {
	for _, t := range r.Improvements {
		p.line("%s %s, for %s", p.paint(green, "Now passes:"), words.Quote(t.Text), t.Artifact)
	}
	line := "No triggers to test"
	if s := r.Stats; s.Triggers > 0 {
		line = fmt.Sprintf("%s of %s %s", words.Number(s.Passed), words.Count(s.Triggers, "trigger"), words.Either(s.Triggers == 1, "passes", "pass"))
		if s.Rank1Rate != nil {
			line += fmt.Sprintf("; %s of %s %s first (%s)", words.Number(s.Rank1), words.Count(s.Positives, "positive prompt"),
				words.Either(s.Positives == 1, "ranks", "rank"), words.Percent(*s.Rank1Rate))
		}
	}
	p.line("%s; %s.", line, words.Count(len(r.Collisions), "collision"))
	switch b := r.Baseline; {
	case b == nil && r.Stats.Triggers > 0:
		p.line("There is no baseline to show drift. Record one with --update-baseline, and commit it.")
	case b != nil && b.Updated:
		p.line("Recorded the baseline in %s; commit it.", b.Path)
	case b != nil:
		p.line("Compared with %s.", b.Path)
	}
	p.tally(r.Checked, words.Count(r.Summary.Artifacts, "artifact"))
	p.line("%s", p.paint(dim, r.Method))
}

func (a *app) rank(f *format, ranking *report.Ranking) error {
	if f.name == formatJSON {
		a.out.json(ranking)
		return a.out.done()
	}
	var rows [][]painted
	for _, m := range ranking.Matches {
		rows = append(rows, append(a.out.row(plain, fmt.Sprint(m.Rank), fmt.Sprintf("%.3f", m.Score), m.Name),
			a.out.row(dim, m.Kind.Noun(), words.Clip(strings.Join(m.Words, ", "), 60))...))
	}
	a.out.table("", rows)
	if len(rows) == 0 {
		a.out.line("No name or description shares a word with this prompt. Only words of three or more ASCII letters and digits count.")
	}
	a.out.line("%s", a.out.paint(dim, ranking.Method))
	return a.out.done()
}
