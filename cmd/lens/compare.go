package main

import (
	"context"

	"github.com/spf13/cobra"

	"lens/engine"
)

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare [SKILL] A B",
		Short: "Compare two revisions on the cases they share",
		Long: `Set revision B against revision A, using stored trials; no model is called.
A revision is vN, a label, or none for no skill. SKILL is a name or a path, and may be left out
where this folder has only one. Exits 1 if B is worse.`,
		Example: `  lens compare v1 v2
  lens compare release-notes none v2 --require-better`,
		Args: arguments(2, 3),
	}
	gateFlags(cmd)
	f := reportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		e, err := a.read(ctx)
		if err != nil {
			return err
		}
		review, err := comparisonIn(ctx, e, args)
		if err != nil {
			return err
		}
		s, err := settings(cmd, e.Dir(review.Run.Skill))
		if err != nil {
			return err
		}
		return a.report(ctx, e, f, reported{reviews: []*engine.Review{review}, reasons: engine.Gate(review, s)})
	}
	return cmd
}

// comparisonIn reads the arguments [SKILL] A B.
func comparisonIn(ctx context.Context, e *engine.Engine, args []string) (*engine.Review, error) {
	named, revisions := args[:len(args)-2], args[len(args)-2:]
	skill, err := e.SkillAt(ctx, pathIn(named))
	if err != nil {
		return nil, err
	}
	return e.Compare(ctx, skill.ID, revisions[0], revisions[1], 0)
}
