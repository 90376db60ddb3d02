package web

import (
	"github.com/labstack/echo/v4"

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
