package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lens/engine"
	"lens/engine/compare"
	"lens/engine/eval"
	"lens/engine/export"
	"lens/internal/whole"
	"lens/web"
)

const (
	formatJUnit    = "junit"
	formatMarkdown = "markdown"
)

// reportFlags adds --format and --reports to a command that reports runs.
func reportFlags(cmd *cobra.Command) *format {
	f := formatFlag(cmd, formatMarkdown, formatJUnit, formatGitHub)
	cmd.Flags().StringVar(&f.folder, "reports", "", "also write report.json, summary.md, junit.xml and a page for each run into `FOLDER`")
	return f
}

func pipelineFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("changed", "", "run only the skills whose files, suites or fixtures differ from the git `REF`")
	flags.String("against", "", "compare with the baseline `FILE` that lens export --to baseline wrote, and run one arm")
	flags.String("shard", "", "run part `I/N` of the cases, to be merged with lens import")
	flags.String("batch", "", "a `NAME` for the shards that belong together, so that one that is run again replaces itself")
}

func readPipelineFlags(cmd *cobra.Command, s *engine.Settings) error {
	value := func(name string) string { return cmd.Flag(name).Value.String() }
	s.Changed, s.Against, s.Shard.Batch = value("changed"), value("against"), value("batch")
	if s.Against != "" && (cmd.Flag("baseline").Changed && s.Baseline != "off" || value("shard") != "") {
		return errors.New("--against goes with neither --baseline nor --shard: the file is the baseline, and all of it is compared")
	}
	if text, shard := value("shard"), &s.Shard; text != "" {
		_, _ = fmt.Sscanf(text, "%d/%d", &shard.Index, &shard.Of) // what it misreads is written back differently
		if fmt.Sprintf("%d/%d", shard.Index, shard.Of) != text || shard.Index < 1 || shard.Index > shard.Of || shard.Of > eval.MaxShards {
			return fmt.Errorf("--shard: want I/N such as 2/4, with I from 1 to N and N at most %d, not %q", eval.MaxShards, text)
		}
	}
	return nil
}

var documents = map[string]func(context.Context, *engine.Engine, []*engine.Review, []compare.Reason) ([]byte, error){
	formatJUnit: export.JUnit, formatMarkdown: export.Markdown,
}

// writeForCI prints one of the formats that are neither text nor JSON.
func (a *app) writeForCI(ctx context.Context, e *engine.Engine, name string, r reported) error {
	if name == formatGitHub {
		a.out.runAnnotations(e, r)
		return a.out.done()
	}
	document, err := documents[name](ctx, e, r.reviews, r.reasons)
	if err != nil {
		return err
	}
	a.out.document(document)
	return a.out.done()
}

// writeFolder serves a pipeline that wants several reports of one run. It comes last, since a page masks its review.
func (a *app) writeFolder(ctx context.Context, e *engine.Engine, dir string, r reported) error {
	if dir == "" {
		return nil
	}
	for _, file := range [][2]string{{"report.json", formatJSON}, {"summary.md", formatMarkdown}, {"junit.xml", formatJUnit}} {
		var text bytes.Buffer
		if err := (&app{out: &printer{file: &text}}).writeReport(ctx, e, &format{name: file[1]}, r); err != nil {
			return err
		}
		if err := whole.Write(filepath.Join(dir, file[0]), text.Bytes(), 0o644); err != nil {
			return err
		}
	}
	for _, review := range r.reviews {
		page, _, err := web.Export(ctx, e, review)
		if err == nil {
			err = whole.Write(filepath.Join(dir, web.ExportName(review.Run)+".html"), page, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runAnnotations puts the gate first and then the worst cases, since GitHub shows only the first few of each level.
func (p *printer) runAnnotations(e *engine.Engine, r reported) {
	mask := export.NewMasker()
	for _, reason := range r.reasons {
		p.annotation("error", "", nil, reason.Code, mask.Text(reason.Message))
	}
	for _, review := range r.reviews {
		gated, skill := review.Gated(), review.Run.Skill
		title, detail := gated.Headline(gated.Run)
		p.annotation("notice", "", nil, skill.Name, title+": "+detail)
		for _, c := range gated.Queue() {
			if c.Label != compare.Regressed && !c.Bad() {
				continue
			}
			path, line := shortPath(engine.SuiteFile(skill.Kind, e.Dir(skill), c.Case)), &c.Line
			if c.Suite == "" {
				path = ""
			}
			if c.Line == 0 {
				line = nil
			}
			p.annotation("warning", filepath.ToSlash(path), line, mask.Text(strings.TrimSpace(c.Title()+" "+string(c.Label))), mask.Text(c.Story()))
		}
		for _, w := range gated.Warnings {
			p.annotation("warning", "", nil, w.Code, mask.Text(skill.Name+": "+w.Message))
		}
	}
}

var (
	annotationData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotation prints a workflow command of GitHub's. The path may be empty.
func (p *printer) annotation(level, path string, line *int, title, message string) {
	place := ""
	if path != "" {
		if workspace := os.Getenv("GITHUB_WORKSPACE"); workspace != "" {
			abs, _ := filepath.Abs(path)
			if rel, err := filepath.Rel(workspace, abs); err == nil && filepath.IsLocal(rel) {
				path = filepath.ToSlash(rel)
			}
		}
		if place = "file=" + annotationProperty.Replace(path) + ","; line != nil {
			place += fmt.Sprintf("line=%d,", *line)
		}
	}
	p.write(safe(fmt.Sprintf("::%s %stitle=%s::%s", level, place, annotationProperty.Replace(title), annotationData.Replace(message))) + "\n")
}
