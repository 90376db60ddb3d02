package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"lens/engine/eval"
	"lens/engine/inventory"
	"lens/internal/report"
	"lens/internal/words"
)

// check is what the commands that report findings share.
type check struct {
	format  *format
	exclude []string
	strict  bool
}

func checkFlags(cmd *cobra.Command) *check {
	c := &check{format: formatFlag(cmd, formatGitHub)}
	cmd.Flags().StringArrayVar(&c.exclude, "exclude", nil, "leave out the paths that match this `GLOB`; may be repeated")
	cmd.PreRun = func(*cobra.Command, []string) { putOffCollecting() }
	return c
}

// putOffCollecting lets the heap reach 96 MiB before the first collection. These commands keep
// nearly all that they allocate, so earlier ones would only cost time.
func putOffCollecting() {
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(96<<20)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

func (c *check) strictFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.strict, "strict", false, "exit 1 on warnings too")
}

func (c *check) read(cmd *cobra.Command, args []string) (*inventory.Inventory, error) {
	inv, err := inventory.Read(cmd.Context(), pathIn(args), c.exclude)
	if err == nil && len(inv.Artifacts)+len(inv.Suites)+len(inv.Triggers)+len(inv.Findings)+len(inv.SuiteFindings) == 0 {
		err = nothingAt(inv.Root)
	}
	return inv, err
}

// nothingAt keeps a check of the wrong folder from passing.
func nothingAt(path string) error {
	return eval.Problem{Path: path, Message: "holds no skill, instructions, agent, rule or prompt; name another path, or make a skill with lens init my-skill"}
}

// conclude prints a report: whole as JSON, else its findings and then whatever the text adds.
func (a *app) conclude(c *check, whole any, checked report.Checked, text func()) error {
	switch c.format.name {
	case formatJSON:
		a.out.json(whole)
	case formatGitHub:
		a.out.annotations(checked.Findings)
	default:
		a.out.findings(checked.Findings)
		text()
	}
	if err := a.out.done(); err != nil || checked.OK {
		return err
	}
	return errFindings
}

var severityStyles = map[eval.Severity]style{eval.SeverityError: red, eval.SeverityWarning: yellow, eval.SeverityNote: dim}

func (p *printer) findings(findings []report.Finding) {
	for _, f := range findings {
		place := filepath.FromSlash(f.Path)
		if f.Line != nil {
			place += fmt.Sprintf(":%d", *f.Line)
		}
		p.line("%s: %s %s %s", p.paint(bold, place), p.paint(severityStyles[f.Severity], string(f.Severity)+":"), f.Message, p.paint(dim, "["+f.Code+"]"))
		p.line("    %s", p.paint(dim, advice(f)))
	}
	if len(findings) > 0 {
		p.line("")
	}
}

func advice(f report.Finding) string {
	if len(f.RejectedBy) == 0 {
		return "Fix: " + f.Fix
	}
	return "Fix: " + f.Fix + ". Rejected by: " + strings.Join(f.RejectedBy, ", ")
}

// tally ends a report with what was checked and found.
func (p *printer) tally(c report.Checked, what string) {
	var found []string
	for i, n := range []int{c.Summary.Errors, c.Summary.Warnings, c.Summary.Notes} {
		if n > 0 {
			found = append(found, words.Count(n, []string{"error", "warning", "note"}[i]))
		}
	}
	switch {
	case len(found) == 0:
		p.line("%s in %s", p.paint(green, "Nothing to fix"), what)
	case c.OK:
		p.line("%s in %s", words.Some(found), what)
	default:
		p.line("%s in %s", p.paint(red, words.Some(found)), what)
	}
}

// stock says what an inventory holds, as in "2 skills, 1 prompt, 2 suites".
func stock(inv *inventory.Inventory) string {
	counts := map[eval.Kind]int{}
	for _, a := range inv.Artifacts {
		counts[a.Kind]++
	}
	var parts []string
	add := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, words.Count(n, noun))
		}
	}
	for _, kind := range eval.ArtifactKinds() {
		add(counts[kind], kind.Noun())
	}
	add(len(inv.Suites), "suite")
	add(len(inv.Triggers), "trigger set")
	if len(parts) == 0 {
		return inv.Root
	}
	return strings.Join(parts, ", ")
}
