package report

import (
	"context"
	"slices"
	"time"

	"lens/engine"
	"lens/engine/eval"
	"lens/internal/link"
)

// Notes is what lens notes prints.
type Notes struct {
	Schema int    `json:"schema"`
	Notes  []Note `json:"notes"`
}

// Note is a reviewer's words, with what they are about.
type Note struct {
	ID        string    `json:"id"`
	Skill     string    `json:"skill"`
	SkillPath string    `json:"skill_path"`
	Version   *string   `json:"version"` // "none" for a trial without the skill
	Run       *int64    `json:"run"`
	Case      *string   `json:"case"`
	Trial     *string   `json:"trial"`
	File      *string   `json:"file"` // of the revision if there are lines, else of the trial
	FromLine  *int      `json:"from_line"`
	ToLine    *int      `json:"to_line"`
	Quote     *string   `json:"quote"`
	Text      string    `json:"text"`
	Resolved  bool      `json:"resolved"`
	Imported  bool      `json:"imported"`
	URL       string    `json:"url"`
	CreatedAt time.Time `json:"created_at"`
}

// ListNotes reports the skills' open notes, and the resolved ones too if asked.
func ListNotes(ctx context.Context, e *engine.Engine, skills []eval.Skill, resolved bool) (*Notes, error) {
	list := &Notes{Schema: Schema, Notes: []Note{}}
	for _, skill := range skills {
		notes, err := e.History.Notes(ctx, skill.ID)
		if err != nil {
			return nil, err
		}
		revisions, err := e.History.Revisions(ctx, skill.ID)
		if err != nil {
			return nil, err
		}
		for _, n := range notes {
			if resolved || !n.Resolved {
				list.Notes = append(list.Notes, noteOf(skill, revisions, n))
			}
		}
	}
	return list, nil
}

func noteOf(skill eval.Skill, revisions []eval.Revision, n eval.Note) Note {
	out := Note{
		ID: n.ID, Skill: skill.Name, SkillPath: skill.Path, Run: known(n.RunID), Case: known(n.Case), Trial: known(n.TrialID),
		Text: n.Text, Resolved: n.Resolved, Imported: n.Imported, URL: link.Note(n.ID), CreatedAt: n.CreatedAt.UTC(),
	}
	if i := slices.IndexFunc(revisions, func(r eval.Revision) bool { return r.Hash == n.Revision }); i >= 0 {
		out.Version = new(revisions[i].Name())
	} else if n.TrialID != "" {
		out.Version = new(eval.NoSkill)
	}
	if n.Span != nil {
		out.File, out.Quote = known(n.Span.File), &n.Span.Quote
	}
	if n.Lines != nil {
		out.File, out.FromLine, out.ToLine, out.Quote = &n.Lines.File, &n.Lines.From, &n.Lines.To, &n.Lines.Quote
	}
	return out
}
