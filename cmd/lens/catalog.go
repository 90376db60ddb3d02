package main

import (
	"errors"

	"github.com/spf13/cobra"

	"lens/engine/catalog"
	"lens/engine/eval"
	"lens/engine/inventory"
	"lens/engine/skill"
	"lens/internal/report"
)

const sourceHelp = `SOURCE is a folder (the default is .), a .zip or .skill archive, git:REF or git:REF:FOLDER,
or the URL of a host with an index.json.`

func (a *app) catalogCommand() *cobra.Command {
	var maxChars int
	cmd := &cobra.Command{
		Use:   "catalog [SOURCE]",
		Short: "Print the listing of skills for a system prompt",
		Long:  "Print each skill's name and description, as XML or Markdown, for a system prompt.\n\n" + sourceHelp,
		Example: `  lens catalog
  lens catalog git:v1.2 --format markdown
  lens catalog skills --tag docs --max-chars 4000`,
		Args: arguments(0, 1),
	}
	f := formatFlag(cmd, string(catalog.XML), string(catalog.Markdown), formatGitHub)
	filter := filterFlags(cmd)
	cmd.Flags().IntVar(&maxChars, "max-chars", 0, "drop skills from the end, and say so, to fit in `N` characters")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("max-chars") && maxChars < 1 {
			return errors.New("--max-chars must be 1 or more")
		}
		_, entries, findings, err := readCatalog(cmd, pathIn(args), *filter)
		if err == nil && len(entries)+len(findings) == 0 {
			err = eval.Problem{Path: pathIn(args), Message: "has no skill to list; name another source, or loosen the filters"}
		}
		if err != nil {
			return err
		}
		style := catalog.XML
		if f.name == string(catalog.Markdown) {
			style = catalog.Markdown
		}
		text, shown, err := style.Write(entries, maxChars)
		if err != nil {
			return err
		}
		listed := report.NewCatalog(entries, shown, findings)
		switch f.name {
		case formatJSON:
			a.out.json(listed)
		case formatGitHub:
			a.out.annotations(listed.Findings)
		default:
			a.out.block("", text)
			a.err.findings(listed.Findings)
		}
		if err := a.out.done(); err != nil || len(findings) == 0 {
			return err
		}
		return errFindings
	}
	return cmd
}

func filterFlags(cmd *cobra.Command) *catalog.Filter {
	var f catalog.Filter
	cmd.Flags().StringSliceVar(&f.Include, "include", nil, "only the skills with these `NAMES`, or that match these globs")
	cmd.Flags().StringSliceVar(&f.Exclude, "exclude", nil, "not the skills with these `NAMES`, even if included")
	cmd.Flags().StringSliceVar(&f.Tags, "tag", nil, "only the skills with any of these `TAGS` in metadata.tags")
	return &f
}

// readCatalog also returns a finding for each skill that had to be left out.
func readCatalog(cmd *cobra.Command, spec string, filter catalog.Filter) (source skill.Source, entries []catalog.Entry, findings []eval.Finding, err error) {
	if source, err = inventory.OpenSource(cmd.Context(), spec); err != nil {
		return nil, nil, nil, err
	}
	entries, problems, err := catalog.Read(cmd.Context(), source, filter)
	for _, p := range problems {
		findings = append(findings, inventory.FromProblem(eval.SeverityError, "catalog/left-out", p, p.Path))
	}
	return source, entries, findings, err
}
