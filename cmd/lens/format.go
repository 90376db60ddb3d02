package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// The formats of a report.
const (
	formatText     = "text"
	formatJSON     = "json"
	formatMarkdown = "markdown"
	formatJUnit    = "junit"
	formatGitHub   = "github"
)

// format is the --format flag. It is checked as it is parsed, before anything is spent.
type format struct {
	name    string
	allowed []string
	folder  string // from --reports
}

// formatFlag adds --format, with text, json and any others that fit the command.
func formatFlag(cmd *cobra.Command, others ...string) *format {
	f := &format{name: formatText, allowed: append([]string{formatText, formatJSON}, others...)}
	cmd.Flags().Var(f, "format", "what to print: "+strings.Join(f.allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(f.allowed, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *format) String() string { return f.name }
func (f *format) Type() string   { return "FORMAT" }

func (f *format) Set(name string) error {
	if f.name = strings.ToLower(name); !slices.Contains(f.allowed, f.name) {
		return fmt.Errorf("choose from %s", strings.Join(f.allowed, ", "))
	}
	return nil
}

// reportFlags adds --format and --reports to a command that reports runs.
func reportFlags(cmd *cobra.Command) *format {
	f := formatFlag(cmd, formatMarkdown, formatJUnit, formatGitHub)
	cmd.Flags().StringVar(&f.folder, "reports", "", "also write report.json, summary.md, junit.xml and a page for each run into `FOLDER`")
	return f
}
