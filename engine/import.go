package engine

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lens/engine/eval"
	"lens/engine/exchange"
)

// Imported is a run found on disk, and what importing it changed.
type Imported struct {
	RunID  int64
	Change Change
}

// Change is what an import did to the history.
type Change string

// The changes.
const (
	Added     Change = "new"
	Updated   Change = "updated"
	Unchanged Change = "unchanged"
)

// Import stores the results of other tools at or under root, changing only what changed on disk.
// It goes on past files that it cannot read, and returns them with the reasons.
func (e *Engine) Import(ctx context.Context, root string) (found []Imported, skipped []eval.Problem, err error) {
	base, err := realPath(root)
	if err != nil {
		return nil, nil, err
	}
	skipped, err = exchange.Scan(ctx, root, func(it exchange.Iteration) error {
		imported, err := e.importIteration(ctx, base, it)
		found = append(found, imported)
		return err
	})
	return found, skipped, err
}

func (e *Engine) importIteration(ctx context.Context, base string, it exchange.Iteration) (Imported, error) {
	origin, err := e.storedPath(filepath.Join(base, filepath.FromSlash(it.Path)))
	if err != nil {
		return Imported{}, err
	}
	if it.Fragment != "" {
		origin += "#" + it.Fragment
	}
	source := &eval.Source{Origin: origin, Shown: it.Path, Tool: it.Tool}
	if it.Subject.Dir, err = e.storedPath(it.Subject.Dir); err != nil {
		return Imported{}, err
	}
	it.Path = ""
	source.Digest = eval.Fingerprint(it)

	change := Updated
	stored, err := e.History.RunFrom(ctx, origin)
	switch {
	case errors.Is(err, eval.ErrNotFound):
		change = Added
	case err != nil:
		return Imported{}, err
	case *stored.Source == *source:
		return Imported{stored.ID, Unchanged}, nil
	case stored.Source.Digest == source.Digest:
		return Imported{stored.ID, Unchanged}, e.History.SetSource(ctx, stored.ID, source)
	}
	in := convert(it, source)
	if change == Updated {
		if err := e.keepVerdicts(ctx, in.Entries); err != nil {
			return Imported{}, err
		}
	}
	err = e.History.Import(ctx, in)
	return Imported{in.Run.ID, change}, err
}

// convert derives every id from the origin and the content, so that importing again finds the same
// run, trials and notes.
func convert(it exchange.Iteration, source *eval.Source) eval.Import {
	id := func(parts ...any) string { return eval.Fingerprint(append(parts, source.Origin)) }
	when := it.At
	if when.IsZero() {
		when = time.Now()
	}
	r := &eval.Run{
		UID: id("run"), Skill: eval.Skill{Kind: it.Subject.Kind, Path: it.Subject.Dir, Name: it.Subject.Name},
		Status: eval.Done, Setup: it.Setup, Judge: eval.Judge{Model: it.Judge}, Source: source, Warnings: it.Warnings,
		StartedAt: when, EndedAt: it.At,
	}
	in := eval.Import{Run: r}
	revisions := map[string]string{}
	for _, arm := range it.Arms {
		revision := eval.Revision{Label: arm.Label, Files: arm.Snapshot}
		if arm.Label != "" {
			workspace, _, _ := strings.Cut(source.Origin, "#")
			revision.Hash = eval.Fingerprint([]string{"imported", path.Dir(workspace), arm.Label})
		}
		revisions[arm.Name] = revision.Hash
		r.Arms = append(r.Arms, eval.Arm{Name: arm.Name, Role: arm.Role, Revision: revision, Reported: arm.Reported})
	}
	cases := map[string]eval.Case{}
	for _, c := range it.Cases {
		rc, key := eval.RunCase{Case: c.Case}, c.Key()
		for _, t := range c.Trials {
			trial := &eval.Trial{ID: id(c.ID, t.Arm, t.Repeat, t.Answer), CreatedAt: when, Record: t.Record, Work: t.Work}
			in.Entries = append(in.Entries, eval.Entry{
				CaseKey: key, Arm: t.Arm, Repeat: t.Repeat, TrialID: trial.ID, Trial: trial, CostUSD: t.Usage.CostUSD, Verdicts: t.Verdicts,
			})
			rc.Repeats = max(rc.Repeats, t.Repeat)
		}
		r.Cases, cases[c.ID] = append(r.Cases, rc), c.Case
	}
	for _, n := range it.Notes {
		note := eval.Note{ID: id(n.CaseID, n.Arm, n.Repeat, n.Text), Text: n.Text, Imported: true, CreatedAt: cmp.Or(n.At, when)}
		if c, ok := cases[n.CaseID]; ok {
			note.CaseKey, note.Case = c.Key(), c.Title()
		}
		if i := slices.IndexFunc(in.Entries, func(e eval.Entry) bool {
			return e.CaseKey == note.CaseKey && e.Arm == n.Arm && e.Repeat == n.Repeat
		}); i >= 0 {
			note.TrialID, note.Revision = in.Entries[i].TrialID, revisions[n.Arm]
		} else if arm := r.Arm(eval.Candidate); arm != nil {
			note.Revision = arm.Revision.Hash
		}
		if strings.TrimSpace(n.Text) != "" {
			in.Notes = append(in.Notes, note)
		} else if note.CaseKey != "" {
			in.Reviewed = append(in.Reviewed, note.CaseKey)
		}
	}
	return in
}

// keepVerdicts points entries at the stored verdicts that did not change, so that none is added twice.
func (e *Engine) keepVerdicts(ctx context.Context, entries []eval.Entry) error {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.TrialID
	}
	stored, err := e.History.Verdicts(ctx, ids...)
	for _, entry := range entries {
		for i, v := range entry.Verdicts {
			for _, old := range stored[entry.TrialID] {
				if old.Check == v.Check && old.Outcome == v.Outcome && old.Reason == v.Reason && old.Flag == v.Flag {
					entry.Verdicts[i].ID = old.ID
				}
			}
		}
	}
	return err
}

// HasResults reports whether Import would find a run, so that a folder with none need not get a history.
func HasResults(ctx context.Context, root string) bool {
	found := errors.New("found")
	_, err := exchange.Scan(ctx, root, func(exchange.Iteration) error { return found })
	return errors.Is(err, found)
}
