package web

import (
	"context"
	"slices"

	"github.com/labstack/echo/v4"

	"lens/engine/eval"
	"lens/views"
)

// What the sidebar has room for.
const (
	sidebarSkills = 24
	sidebarRuns   = 5
)

// frame loads the sidebar, opened at the run's skill if there is one. The frame is usable even with an error.
func (s *Server) frame(c echo.Context, title string, at *eval.Run) (views.Frame, error) {
	ctx := c.Request().Context()
	f := views.Frame{Title: title, Path: c.Request().URL.Path, Demo: s.options.Demo, Checks: s.options.Root != ""}
	skills, err := s.store.Skills(ctx)
	if err != nil {
		return f, err
	}
	for i, skill := range skills {
		open := at != nil && skill.ID == at.Skill.ID
		if i >= sidebarSkills && !open {
			f.More++
			continue
		}
		summary := views.SkillSummary{Skill: skill}
		if open {
			summary, err = s.summary(ctx, skill, sidebarRuns)
			f.Current = &views.SkillNav{SkillSummary: summary, RunID: at.ID}
		} else {
			summary.Runs, err = s.engine.Overviews(ctx, skill.ID, 1)
		}
		if err != nil {
			return f, err
		}
		f.Skills = append(f.Skills, summary)
	}
	return f, nil
}

func (s *Server) skillFrame(c echo.Context, title string, skill eval.Skill) (views.Frame, error) {
	return s.frame(c, title, &eval.Run{Skill: skill})
}

// summary loads a skill's last runs and what waits in them.
func (s *Server) summary(ctx context.Context, skill eval.Skill, runs int) (summary views.SkillSummary, err error) {
	summary.Skill = skill
	if summary.Runs, err = s.engine.Overviews(ctx, skill.ID, runs); err != nil {
		return summary, err
	}
	if latest := summary.Latest(); latest != nil {
		reviewed, err := s.store.Reviewed(ctx, latest.Run.ID)
		if err != nil {
			return summary, err
		}
		summary.Reviewed = len(reviewed)
	}
	notes, err := s.openNotes(ctx, skill.ID)
	summary.OpenNotes = len(notes)
	return summary, err
}

func (s *Server) openNotes(ctx context.Context, skillID int64) ([]eval.Note, error) {
	notes, err := s.store.Notes(ctx, skillID)
	return slices.DeleteFunc(notes, func(n eval.Note) bool { return n.Resolved }), err
}

func (s *Server) skill(c echo.Context) (eval.Skill, error) {
	return s.engine.Skill(c.Request().Context(), int64(number(c.Param("skill"), 0)))
}
