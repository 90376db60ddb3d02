package main

import (
	"github.com/spf13/cobra"

	"lens/engine"
)

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare SKILL A B",
		Short: "Compare two revisions on the cases they share",
		Long: `Set revision B against revision A, using stored trials; no model is called.
A revision is vN, a label, or none for no skill. SKILL is a name or a path.`,
		Example: `  lens compare release-notes v1 v2
  lens compare release-notes none v2 --require-better`,
		Args: arguments(3, 3),
	}
	gateFlags(cmd)
	f := reportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		e, err := a.read(ctx)
		if err != nil {
			return err
		}
		skill, err := e.FindSkill(ctx, args[0])
		if err != nil {
			return err
		}
		s, err := settings(cmd, e.Dir(skill))
		if err != nil {
			return err
		}
		review, err := e.Compare(ctx, skill.ID, args[1], args[2], 0)
		if err != nil {
			return err
		}
		return a.report(ctx, e, f, reported{reviews: []*engine.Review{review}, reasons: engine.Gate(review, s)})
	}
	return cmd
}
