package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"lens/engine/eval"
	"lens/engine/run"
	"lens/internal/words"
)

// PlanGrading works out what it takes to grade the runs' stored trials with today's checks.
// Carrying it out calls no agent, and asks the judge only about what changed.
func (e *Engine) PlanGrading(ctx context.Context, settings Settings, runIDs ...int64) (*Plan, error) {
	p := &Plan{settings: settings}
	var c *cast
	for _, id := range runIDs {
		r, err := e.load(ctx, id)
		if err != nil {
			return nil, err
		}
		if r.Source != nil {
			return nil, fmt.Errorf("run %d was imported, and stays as %s graded it; use lens run to test the skill with its cases", id, r.Source.Tool)
		}
		if r.Status == eval.Running {
			return nil, fmt.Errorf("run %d is still going; grade it when it has ended", id)
		}
		if c == nil {
			p.settings.judgeAs(r)
			c = e.newCast(&p.settings)
		}
		today, err := e.todaysCases(ctx, r, c)
		if err != nil {
			return nil, err
		}
		plan, kept, err := run.Regrading(ctx, e.History, r, today, c.grading)
		if err != nil {
			return nil, err
		}
		if len(kept) > 0 {
			p.Notices = append(p.Notices, fmt.Sprintf("Run %d keeps its verdicts on %s whose inputs changed or that are gone: %s. Use lens run for those.",
				id, words.Count(len(kept), "case"), words.Some(kept)))
		}
		p.Runs = append(p.Runs, plan)
	}
	if c == nil {
		return p, nil
	}
	return p, p.finish(c)
}

// judgeAs keeps the run's own judge wherever the settings name no other.
func (s *Settings) judgeAs(r *eval.Run) {
	// The agent here is only the one whose model the judge falls back on.
	s.Agent = cmp.Or(r.Judge.Endpoint, r.Setup.Agent)
	if isProgram(s.Agent) {
		return
	}
	if s.Agent = openAIAgent; s.BaseURL == "" && s.JudgeBaseURL == "" {
		s.JudgeBaseURL = r.Judge.Endpoint
		if s.JudgeBaseURL == "" {
			s.JudgeBaseURL = r.Setup.Endpoint
		}
		// A history can come from someone else, as a settings file can.
		s.judgeURLFromFile, s.File = true, "the history"
	}
}

func (e *Engine) todaysCases(ctx context.Context, r *eval.Run, c *cast) ([]eval.Case, error) {
	subjects, _, err := e.readSubjects(ctx, e.Dir(r.Skill))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(subjects, func(s *subject) bool { return s.Path == r.Skill.Path })
	if i < 0 {
		return nil, eval.Problem{Path: e.Dir(r.Skill), Message: "the skill's SKILL.md is no longer here; put it back to grade its runs"}
	}
	fallback := r.Setup.Model
	if judges := judgesOf(r); len(judges) == 1 {
		fallback = judges[0]
	}
	cases := subjects[i].cases
	for i := range cases {
		if cases[i], err = c.assignJudges(ctx, cases[i], fallback); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

func judgesOf(r *eval.Run) []string {
	var judges []string
	for _, c := range r.Cases {
		for _, check := range c.Checks {
			if check.Rubric != nil && !slices.Contains(judges, check.Rubric.Model) {
				judges = append(judges, check.Rubric.Model)
			}
		}
	}
	return judges
}
