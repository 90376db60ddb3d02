package main

import (
	"github.com/spf13/cobra"

	"lens/engine/lint"
	"lens/internal/report"
)

func (a *app) validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [PATH]",
		Short: "Check skills, agents, rules, prompts and suites against their formats",
		Long: `Check every skill against the Agent Skills specification, every other artifact against the
rules of its kind, and every suite and trigger set. Where agents disagree, a finding says
which would reject the file. PATH may also be an archive, git:REF or a URL.`,
		Example: `  lens validate
  lens validate skills --format github`,
		Args: arguments(0, 1),
	}
	c := checkFlags(cmd)
	c.strictFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inv, err := c.read(cmd, args)
		if err != nil {
			return err
		}
		checked := report.NewChecked(inv.Artifacts, lint.Validate(inv), c.strict)
		return a.conclude(c, checked, checked, func() { a.out.tally(checked, stock(inv)) })
	}
	return cmd
}
