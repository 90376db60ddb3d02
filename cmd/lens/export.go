package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lens/engine"
	"lens/engine/eval"
	"lens/engine/export"
	"lens/internal/whole"
	"lens/internal/words"
	"lens/web"
)

var exportForms = []string{"html", "csv", "skill-creator", "slow-powers", "skill-eval", "baseline", "db"}

var layouts = map[string]struct {
	suffix string
	tree   func(context.Context, *engine.Engine, *engine.Review) (export.Tree, error)
}{
	"skill-creator": {"-workspace", export.SkillCreator},
	"slow-powers":   {"-workspace", export.SlowPowers},
	"skill-eval":    {"-eval", export.SkillEval},
}

type exportOptions struct {
	to, out string
	force   bool
}

func (a *app) exportCommand() *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export [RUN | [SKILL] A B]",
		Short: "Write a run or a comparison as a page, a baseline, or another tool's files",
		Long: `Write a run (the latest, by default), or the comparison of two revisions.

  html           one page that opens from disk, with keys and home folders masked
  csv            a row for each check of each trial
  skill-creator, slow-powers, skill-eval
                 a folder as that tool lays it out
  baseline       a small file to commit, for lens run --against; with no RUN, of every skill
  db             a history for lens import; with no RUN, all of it`,
		Example: `  lens export
  lens export release-notes v1 v2 --out change.html
  lens export --to baseline --out lens-baseline.json
  lens export --to db --out mine.db`,
		Args: arguments(0, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.to = strings.ToLower(o.to); !slices.Contains(exportForms, o.to) {
				return fmt.Errorf("--to: choose from %s", strings.Join(exportForms, ", "))
			}
			if len(args) > 1 && (o.to == "db" || o.to == "baseline") {
				return fmt.Errorf("--to %s takes a run, not a comparison; name one run, or none for all", o.to)
			}
			e, err := a.read(cmd.Context())
			if err != nil {
				return err
			}
			return cmp.Or(a.export(cmd.Context(), e, args, o), a.out.done())
		},
	}
	cmd.Flags().StringVar(&o.to, "to", "html", "write this `FORM`: "+strings.Join(exportForms, ", "))
	cmd.Flags().StringVarP(&o.out, "out", "o", "", "the `PATH` to write, or - for stdout (default a name in this folder)")
	cmd.Flags().BoolVar(&o.force, "force", false, "replace what is already there")
	_ = cmd.RegisterFlagCompletionFunc("to", cobra.FixedCompletions(exportForms, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) export(ctx context.Context, e *engine.Engine, args []string, o exportOptions) error {
	layout, isFolder := layouts[o.to]
	switch {
	case o.out == "-" && (isFolder || o.to == "db"):
		return fmt.Errorf("--to %s cannot go to stdout; give --out a path", o.to)
	case o.to == "db":
		return a.exportHistory(ctx, e, args, o)
	case o.to == "baseline":
		return a.exportBaseline(ctx, e, args, o)
	}
	review, err := reviewIn(ctx, e, args)
	if err != nil {
		return err
	}
	name := web.ExportName(review.Run)
	switch {
	case o.to == "html":
		page, masked, err := web.Export(ctx, e, review)
		if err != nil {
			return err
		}
		return a.save(o, name+".html", page, ", with "+masked+" masked")
	case o.to == "csv":
		table, err := export.CSV(ctx, e, review)
		if err != nil {
			return err
		}
		return a.save(o, name+".csv", table, "")
	case review.Run.Arm(eval.Candidate) == nil:
		return fmt.Errorf("run %d has no trials to lay out", review.Run.ID)
	}
	tree, err := layout.tree(ctx, e, review)
	if err != nil {
		return err
	}
	dir := cmp.Or(o.out, filepath.Base(review.Run.Skill.Name)+layout.suffix)
	if info, err := os.Lstat(dir); err == nil && o.out == "" && !info.IsDir() {
		return eval.Problem{Path: dir, Message: "is a file or a symbolic link; name a folder with --out"}
	}
	return a.saveTree(dir, tree, o.force)
}

func reviewIn(ctx context.Context, e *engine.Engine, args []string) (*engine.Review, error) {
	if len(args) > 1 {
		return comparisonIn(ctx, e, args)
	}
	id, err := runIn(ctx, e, args)
	if err != nil {
		return nil, err
	}
	return e.Review(ctx, id)
}

func (a *app) exportHistory(ctx context.Context, e *engine.Engine, args []string, o exportOptions) error {
	var id int64
	if len(args) > 0 {
		review, err := reviewIn(ctx, e, args)
		if err != nil {
			return err
		}
		id = review.Run.ID
	}
	path := cmp.Or(o.out, "lens-export.db")
	if err := a.makeWay(path, o.force); err != nil {
		return err
	}
	if err := a.store.Export(ctx, path, id); err != nil {
		return err
	}
	a.out.line("Wrote %s, with nothing masked. Merge it into another history with lens import.", path)
	return nil
}

func (a *app) exportBaseline(ctx context.Context, e *engine.Engine, args []string, o exportOptions) error {
	latest, err := reviewIn(ctx, e, args)
	reviews := []*engine.Review{latest}
	if err == nil && len(args) == 0 {
		reviews, err = e.LatestReviews(ctx)
	}
	if err != nil {
		return err
	}
	recorded, err := engine.Record(reviews)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(recorded, "", "  ")
	if err != nil {
		return err
	}
	return a.save(o, "lens-baseline.json", append(data, '\n'), ", from "+words.Count(len(reviews), "run")+". Commit it, and gate on it with lens run --against")
}

func taken(path string) error {
	return eval.Problem{Path: path, Message: "is already there and was left as it is; name another with --out, or add --force"}
}

// makeWay checks that a file may be written, and makes its folder.
func (a *app) makeWay(path string, force bool) error {
	history, _ := os.Stat(a.store.Path())
	switch info, err := os.Lstat(path); {
	case err != nil:
		return whole.Explain(path, os.MkdirAll(filepath.Dir(path), 0o755))
	case info.IsDir():
		return eval.Problem{Path: path, Message: "is a folder; give --out a file's name"}
	case !info.Mode().IsRegular():
		return eval.Problem{Path: path, Message: "is a symbolic link or a device; give --out a file's name, or - for stdout"}
	case os.SameFile(info, history):
		return eval.Problem{Path: path, Message: "is the history itself; name another file with --out"}
	case !force:
		return taken(path)
	}
	return nil
}

func (a *app) save(o exportOptions, name string, data []byte, remark string) error {
	switch {
	case o.out == "-" && a.out.terminal:
		a.out.document(data)
		return nil
	case o.out == "-":
		a.out.write(string(data))
		return nil
	}
	path := cmp.Or(o.out, name)
	if err := a.makeWay(path, o.force); err != nil {
		return err
	}
	if err := whole.Write(path, data, 0o644); err != nil {
		return err
	}
	a.out.line("Wrote %s%s.", path, remark)
	return nil
}

// saveTree writes beside what the folder already holds. What it replaces goes whole, so that no stale trial is left.
func (a *app) saveTree(dir string, tree export.Tree, force bool) error {
	tops := map[string]bool{}
	for name := range tree {
		top, _, _ := strings.Cut(name, "/")
		tops[top] = true
	}
	names := slices.Sorted(maps.Keys(tops))
	for _, top := range names {
		if _, err := os.Lstat(filepath.Join(dir, top)); err == nil && !force {
			return taken(filepath.Join(dir, top))
		}
	}
	draft := filepath.Join(dir, whole.DraftName())
	defer os.RemoveAll(draft)
	for name, data := range tree {
		path := filepath.Join(draft, filepath.FromSlash(name))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
			return whole.Explain(dir, err)
		}
	}
	for _, top := range names {
		path := filepath.Join(dir, top)
		if err := cmp.Or(os.RemoveAll(path), os.Rename(filepath.Join(draft, top), path)); err != nil {
			return whole.Explain(path, err)
		}
	}
	a.out.line("Wrote %s in %s.", strings.Join(names, ", "), dir)
	return nil
}
