package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

// setUpHelp fits the lists of flags to the terminal, and makes help on an unknown command an error.
func setUpHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("fitted", func(flags *pflag.FlagSet) string {
		columns, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0, with no terminal, wraps nothing
		return flags.FlagUsagesWrapped(columns)
	})
	root.SetUsageTemplate(strings.NewReplacer(
		".LocalFlags.FlagUsages", "fitted .LocalFlags", ".InheritedFlags.FlagUsages", "fitted .InheritedFlags").Replace(root.UsageTemplate()))
	root.SetHelpCommand(&cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Explain a command",
		RunE: func(_ *cobra.Command, args []string) error {
			cmd, _, err := root.Find(args)
			if err != nil {
				return err
			}
			return cmd.Help()
		},
	})
}
