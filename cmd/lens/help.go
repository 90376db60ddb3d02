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
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it was just added
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
}
