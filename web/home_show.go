package web

import (
	"context"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"lens/engine/eval"
	"lens/views"
)

const (
	homeSkills = 40
	trendRuns  = 10
)

func (s *Server) showHome(c echo.Context) (err error) {
	ctx := c.Request().Context()
	skills, err := s.store.Skills(ctx)
	if err != nil {
		return err
	}
	if len(skills)+len(s.options.Skipped) == 0 {
		if shown, err := s.checkupAsHome(c); shown {
			return err
		}
	}
	p := views.HomePage{Window: window(c, homeSkills), Total: len(skills), Skipped: s.options.Skipped}
	// Before the rows, so that whatever happens meanwhile is still news.
	if p.News, err = s.news(ctx, skills); err != nil {
		return err
	}
	for _, skill := range skills[min(p.From, len(skills)):min(p.From+p.Size, len(skills))] {
		summary, err := s.summary(ctx, skill, trendRuns)
		if err != nil {
			return err
		}
		p.Shown = append(p.Shown, summary)
	}
	if partial(c) {
		return render(c, views.HomeRows(p))
	}
	if p.Frame, err = s.frame(c, "Home", nil); err != nil {
		return err
	}
	return render(c, views.Home(p))
}

// news is a text that changes when a skill is added, or a run that Home would show starts, ends or is deleted.
// It is empty for an empty history.
func (s *Server) news(ctx context.Context, skills []eval.Skill) (string, error) {
	if len(skills) == 0 {
		return "", nil
	}
	state := fmt.Append(nil, len(skills))
	for _, skill := range skills[:min(len(skills), homeSkills)] {
		latest, err := s.engine.Overviews(ctx, skill.ID, 1)
		if err != nil {
			return "", err
		}
		for _, o := range latest {
			state = fmt.Appendln(state, o.Run.ID, o.Run.Status)
		}
	}
	return eval.Hash(state), nil
}

func (s *Server) showNews(c echo.Context) error {
	skills, err := s.store.Skills(c.Request().Context())
	if err != nil {
		return err
	}
	news, err := s.news(c.Request().Context(), skills)
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, news)
}
