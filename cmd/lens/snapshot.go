package main

import (
	"strings"

	"github.com/spf13/cobra"

	"lens/internal/report"
)

func (a *app) snapshotCommand() *cobra.Command {
	var label string
	cmd := &cobra.Command{
		Use:   "snapshot [PATH]",
		Short: "Record a skill's working folder as a revision",
		Long:  "Record each skill at or under PATH as a revision, to use later as a baseline. lens run does this by itself.",
		Example: `  lens snapshot --label before-rewrite
  lens run --baseline before-rewrite`,
		Args: arguments(0, 1),
	}
	cmd.Flags().StringVar(&label, "label", "", "a `NAME` for the revision; it moves here from any other")
	f := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		e, err := a.read(ctx)
		if err != nil {
			return err
		}
		snapshots, err := e.ReadSnapshots(ctx, pathIn(args), strings.TrimSpace(label))
		if err != nil {
			return err
		}
		if e, err = a.write(ctx); err != nil {
			return err
		}
		for i := range snapshots {
			if err := e.PutSnapshot(ctx, &snapshots[i]); err != nil {
				return err
			}
		}
		if f.name == formatJSON {
			a.out.json(report.ListSnapshots(snapshots))
			return a.out.done()
		}
		for _, s := range snapshots {
			what := "is still " + s.Revision.Name()
			if s.New {
				what = "is recorded as " + s.Revision.Name()
			}
			if s.Revision.Label != "" {
				what += ", labelled " + s.Revision.Label
			}
			a.out.line("%s %s", s.Skill.Name, what)
		}
		return a.out.done()
	}
	return cmd
}
