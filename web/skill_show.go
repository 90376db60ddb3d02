package web

import (
	"context"
	"slices"

	"github.com/labstack/echo/v4"

	"lens/engine"
	"lens/engine/eval"
	"lens/engine/skill"
	"lens/views"
)

// What the skill page has room for.
const (
	timelinePoints = 20
	gridColumns    = 8
	gridRows       = 40
	listedRuns     = 15
	listedNotes    = 5
)

func last[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }

func (s *Server) showSkill(c echo.Context) error {
	ctx := c.Request().Context()
	subject, err := s.skill(c)
	if err != nil {
		return err
	}
	runs, points, err := s.timeline(ctx, subject.ID)
	if err != nil {
		return err
	}
	p := views.SkillPage{Skill: subject, Runs: runs, Points: last(points, timelinePoints)}
	if c.QueryParam("runs") != "all" {
		p.Runs = last(runs, listedRuns)
		p.Earlier = len(runs) - len(p.Runs)
	}
	p.Grid = views.GridView{Window: window(c, gridRows), ByCheck: c.QueryParam("by") == "check"}
	if p.Grid.Grid, err = s.engine.Grid(ctx, last(points, gridColumns)); err != nil {
		return err
	}
	if key := c.QueryParam("case"); key != "" {
		p.Grid.Only = key
		p.Grid.Rows = slices.DeleteFunc(p.Grid.Rows, func(row *engine.GridRow) bool { return row.Key() != key })
	}
	if partial(c) {
		return render(c, views.GridRows(p.Grid))
	}
	if p.Notes, err = s.noteList(ctx, subject.ID, func(n eval.Note) bool { return !n.Resolved }); err != nil {
		return err
	}
	p.Notes.Notes = p.Notes.Notes[:min(len(p.Notes.Notes), listedNotes)]
	if p.Description, err = s.description(ctx, subject, points); err != nil {
		return err
	}
	if p.Frame, err = s.skillFrame(c, subject.Name, subject); err != nil {
		return err
	}
	return render(c, views.Skill(p))
}

func (s *Server) timeline(ctx context.Context, skillID int64) ([]*engine.Overview, []engine.Point, error) {
	runs, err := s.engine.Overviews(ctx, skillID, -1)
	if err != nil {
		return nil, nil, err
	}
	points, err := s.engine.Timeline(ctx, skillID, runs)
	return runs, points, err
}

// description is the newest revision's, and empty if its files were not kept.
func (s *Server) description(ctx context.Context, subject eval.Skill, points []engine.Point) (string, error) {
	if len(points) == 0 {
		return "", nil
	}
	files := slices.DeleteFunc(slices.Clone(points[len(points)-1].Revision.Files), func(f eval.File) bool { return !isMainFile(f) })
	if err := s.store.Fill(ctx, files); err != nil {
		return "", err
	}
	if parsed, err := skill.Parse(files, subject.Name); err == nil {
		return parsed.Description, nil
	}
	return "", nil
}

func (s *Server) showAgreement(c echo.Context) error {
	subject, err := s.skill(c)
	if err != nil {
		return err
	}
	p := views.AgreementPage{Skill: subject}
	if p.Checks, err = s.engine.Agreements(c.Request().Context(), subject.ID); err != nil {
		return err
	}
	if p.Frame, err = s.skillFrame(c, "Judge agreement · "+subject.Name, subject); err != nil {
		return err
	}
	return render(c, views.Agreement(p))
}
