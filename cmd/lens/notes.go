package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"lens/engine/eval"
	"lens/internal/report"
	"lens/internal/words"
)

func (a *app) notesCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "notes [SKILL]",
		Short: "Print the reviewer's open notes, with the words they quote",
		Long:  "Print the notes left in the dashboard, for you or a coding agent to act on. SKILL is a name or a path.",
		Example: `  lens notes
  lens notes release-notes --all --format json`,
		Args: arguments(0, 1),
	}
	cmd.Flags().BoolVar(&all, "all", false, "include resolved notes")
	f := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		e, skills, err := a.skillsIn(cmd.Context(), args)
		if err != nil {
			return err
		}
		notes, err := report.ListNotes(cmd.Context(), e, skills, all)
		if err != nil {
			return err
		}
		if f.name == formatJSON {
			a.out.json(notes)
		} else {
			a.out.notes(notes.Notes)
		}
		return a.out.done()
	}
	return cmd
}

func (p *printer) notes(notes []report.Note) {
	if len(notes) == 0 {
		p.line("No open notes. Leave one in lens ui, by selecting words in a transcript.")
	}
	for _, n := range notes {
		p.line("%s", p.paint(bold, notePlace(n)))
		if n.Quote != nil {
			p.block("  > ", *n.Quote)
		}
		p.block("  ", n.Text)
		p.line("")
	}
}

func notePlace(n report.Note) string {
	place := []string{n.Skill}
	switch {
	case n.Version != nil && *n.Version == eval.NoSkill:
		place = append(place, "without the skill")
	case n.Version != nil:
		place[0] += " " + *n.Version
	}
	if n.Run != nil {
		place = append(place, fmt.Sprintf("run %d", *n.Run))
	}
	if n.Case != nil {
		place = append(place, "case "+words.Quote(*n.Case))
	}
	switch {
	case n.FromLine != nil:
		place = append(place, fmt.Sprintf("%s:%d-%d", *n.File, *n.FromLine, *n.ToLine))
	case n.File != nil:
		place = append(place, "produced file "+*n.File)
	}
	if n.Resolved {
		place = append(place, "resolved")
	}
	return strings.Join(place, " · ")
}
