package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lens/engine"
	"lens/engine/eval"
)

//go:embed skills
var skills embed.FS

// StartWhole is Start with a second skill, which has been revised, ablated and probed.
func StartWhole(ctx context.Context) (*Demo, error) {
	d, err := Start(ctx)
	if err != nil {
		return nil, err
	}
	if err := d.improve(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("make the demo: %w", err), d.Close())
	}
	return d, nil
}

func (d *Demo) improve(ctx context.Context) error {
	files, err := fs.Sub(skills, "skills")
	if err != nil {
		return err
	}
	if err := os.CopyFS(d.dir, files); err != nil {
		return err
	}
	dir, settings := filepath.Join(d.dir, "support-reply"), d.Settings
	plan, err := d.Engine.Plan(ctx, dir, settings)
	if err != nil {
		return err
	}
	outcome, err := d.Engine.Execute(ctx, plan, nil)
	if err != nil {
		return err
	}
	review := outcome.Reviews[0]
	first := review.Cases[1].Candidate.Results[0]
	work, err := d.Store.Work(ctx, first.TrialID)
	if err != nil {
		return err
	}
	at := strings.Index(work.Transcript.Output(), stockClosing)
	if err := d.Store.SaveNote(ctx, &eval.Note{
		ID: eval.NewID(), SkillID: review.Run.Skill.ID, RunID: review.Run.ID, Revision: review.Run.Arm(eval.Candidate).Revision.Hash,
		CaseKey: review.Cases[1].Key, Case: review.Cases[1].Title(), TrialID: first.TrialID,
		Span: &eval.Span{Part: work.Transcript.Final(), Start: at, End: at + len(stockClosing), Quote: stockClosing},
		Text: "Let us know how? Give them something to quote. (A scripted note.)",
	}); err != nil {
		return err
	}
	for _, r := range []engine.StudyRequest{
		{Kind: eval.StudyTriggers, Tune: true, Rounds: 1}, {Kind: eval.StudyAblate}, {Kind: eval.StudyRevise, Rounds: 1, Candidates: 2},
	} {
		settings := settings
		if r.Kind == eval.StudyTriggers {
			settings.Siblings = []string{d.dir}
		}
		plan, err := d.Engine.PlanStudy(ctx, dir, settings, r)
		if err != nil {
			return err
		}
		if _, err := d.Engine.Conduct(ctx, plan, nil, nil); err != nil {
			return err
		}
	}
	return ctx.Err()
}
