package main

import (
	"errors"

	"github.com/spf13/cobra"

	"lens/engine/lint"
	"lens/internal/report"
)

func (a *app) lintCommand() *cobra.Command {
	var options lint.Options
	cmd := &cobra.Command{
		Use:   "lint [PATH]",
		Short: "Validate, then look for likely mistakes in skills and their suites",
		Long: `Do all that validate does, then look for descriptions that do not say when to use the skill,
long bodies, broken and unreferenced files, hidden Unicode, secrets and piped installers,
and for cases whose results would mean less than they seem to.
PATH may also be an archive, git:REF or a URL.`,
		Example: `  lens lint --strict
  lens lint downloaded.skill      # before you install it`,
		Args: arguments(0, 1),
	}
	c := checkFlags(cmd)
	c.strictFlag(cmd)
	cmd.Flags().IntVar(&options.MaxBodyTokens, "max-body-tokens", lint.DefaultBodyTokens, "warn of a body over `N` tokens")
	cmd.Flags().StringArray("model", nil, "check that cost limits can be priced for the model `NAME` (default the configured one)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.MaxBodyTokens < 1 {
			return errors.New("--max-body-tokens must be 1 or more")
		}
		inv, err := c.read(cmd, args)
		if err != nil {
			return err
		}
		s, err := settings(cmd, pathIn(args))
		if err != nil {
			a.err.block("", "Cost limits are not checked, since the settings cannot be read:\n"+err.Error())
		} else {
			options.Unpriced = s.Unpriced()
		}
		checked := report.NewChecked(inv.Artifacts, lint.Lint(inv, options), c.strict)
		return a.conclude(c, checked, checked, func() { a.out.tally(checked, stock(inv)) })
	}
	return cmd
}
