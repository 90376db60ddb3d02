package web

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"lens/engine/eval"
)

// addOverrule records agreement, an overrule, or with no outcome the withdrawal of either.
func (s *Server) addOverrule(c echo.Context) error {
	ctx := c.Request().Context()
	o := eval.Overrule{
		ID: eval.NewID(), TrialID: c.QueryParam("trial"), Check: c.QueryParam("check"), CreatedAt: time.Now(),
		Outcome: eval.Outcome(c.FormValue("outcome")), Reason: strings.TrimSpace(c.FormValue("reason")),
	}
	if !slices.Contains([]eval.Outcome{eval.NotGraded, eval.Pass, eval.Fail}, o.Outcome) {
		return badRequest("a reviewer's verdict is pass or fail")
	}
	given, err := s.store.Verdicts(ctx, o.TrialID)
	if err != nil {
		return err
	}
	verdicts := slices.DeleteFunc(given[o.TrialID], func(v eval.Verdict) bool { return v.Check != o.Check })
	if len(verdicts) == 0 {
		return notFound("there is no such verdict")
	}
	agrees := slices.ContainsFunc(verdicts, func(v eval.Verdict) bool { return v.Outcome == o.Outcome })
	if o.Outcome != eval.NotGraded && !agrees && o.Reason == "" {
		return badRequest("say why you overrule the verdict")
	}
	if err := s.store.AddOverrule(ctx, o); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, local(c.QueryParam("back")))
}
