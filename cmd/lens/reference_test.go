package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write docs/commands.md from the commands")

func TestCommandReference(t *testing.T) {
	const path = "../../docs/commands.md"
	want := reference(new(app).command())
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/commands.md is stale (%v); renew it with: go test ./cmd/lens -run TestCommandReference -update", err)
	}
}

func reference(root *cobra.Command) string {
	var b strings.Builder
	b.WriteString("# Commands\n\nThis page is generated from the commands, and holds what `lens COMMAND --help` prints. Flags may follow arguments, and a\n" +
		"PATH that is left out is the working folder. [Running](running.md#the-gate) has the exit codes. Every command takes:\n")
	writeFlags(&b, root.PersistentFlags())
	for _, group := range root.Groups() {
		fmt.Fprintf(&b, "\n| %s | |\n|---|---|\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				fmt.Fprintf(&b, "| [`%s`](#%[1]s) | %s |\n", cmd.Name(), cmd.Short)
			}
		}
	}
	for _, cmd := range root.Commands() {
		if cmd.GroupID == "" {
			continue
		}
		fmt.Fprintf(&b, "\n## %s\n\n```text\n%s\n```\n", cmd.Name(), cmd.UseLine())
		for paragraph := range strings.SplitSeq(cmd.Long, "\n\n") {
			if strings.HasPrefix(paragraph, " ") {
				fmt.Fprintf(&b, "\n```text\n%s\n```\n", unindented(paragraph))
			} else {
				fmt.Fprintf(&b, "\n%s\n", marked(paragraph))
			}
		}
		fmt.Fprintf(&b, "\n```sh\n%s\n```\n", unindented(cmd.Example))
		writeFlags(&b, cmd.Flags())
	}
	return b.String()
}

func writeFlags(b *strings.Builder, flags *pflag.FlagSet) {
	b.WriteString("\n| Flag | Means |\n|---|---|\n")
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !zeroValue.MatchString(f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(b, "| `%s` | %s |\n", name, marked(usage))
	})
}

var (
	zeroValue = regexp.MustCompile(`^(|0|false|\[\])$`)
	typed     = regexp.MustCompile(`--[a-z][a-z-]*|\b[A-Z]+_[A-Z_]+\b`)
)

// marked sets flags and variables as code.
func marked(help string) string { return typed.ReplaceAllString(help, "`$0`") }

func unindented(text string) string { return strings.ReplaceAll("\n"+text, "\n  ", "\n")[1:] }
