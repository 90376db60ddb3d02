package web

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"lens/engine/eval"
	"lens/engine/skill"
	"lens/internal/words"
)

// noteTarget works out from the address what a new note is on. The quoted words are always taken from
// the history, never from the request.
func (s *Server) noteTarget(c echo.Context) (eval.Note, error) {
	if c.QueryParam("v") != "" {
		return s.linesTarget(c)
	}
	ctx := c.Request().Context()
	run, err := s.run(c)
	if err != nil {
		return eval.Note{}, err
	}
	n := eval.Note{SkillID: run.Skill.ID, RunID: run.ID, TrialID: c.QueryParam("trial")}
	if arm := run.Arm(eval.Candidate); arm != nil {
		n.Revision = arm.Revision.Hash
	}
	if n.TrialID == "" {
		return n, nil
	}
	cases, err := s.store.Cases(ctx, run.ID)
	if err != nil {
		return n, err
	}
	for _, found := range cases {
		for _, arm := range run.Arms {
			if slices.ContainsFunc(found.Results, func(r eval.Result) bool { return r.TrialID == n.TrialID && r.Arm == arm.Name }) {
				n.CaseKey, n.Case, n.Revision = found.Key(), found.Title(), arm.Revision.Hash
				if c.QueryParam("end") != "" {
					n.Span, err = s.selectedSpan(c, found.Inputs, n.TrialID)
				}
				return n, err
			}
		}
	}
	return n, notFound("run %d no longer has this trial; reload the page", run.ID)
}

func (s *Server) selectedSpan(c echo.Context, inputs eval.Inputs, trialID string) (*eval.Span, error) {
	ctx := c.Request().Context()
	work, err := s.store.Work(ctx, trialID)
	if err != nil {
		return nil, err
	}
	span := &eval.Span{Part: number(c.QueryParam("part"), 0), File: c.QueryParam("file")}
	var text string
	if f, ok := eval.FindFile(slices.Concat(work.Files, inputs.Files), span.File); ok {
		files := []eval.File{f}
		if err := s.store.Fill(ctx, files); err != nil {
			return nil, err
		}
		text = string(files[0].Data)
	} else if span.File == "" && span.Part < len(work.Transcript) {
		text = work.Transcript[span.Part].Text
	}
	if span.Start, span.End, err = selection(c, text); err != nil {
		return nil, err
	}
	span.Quote = text[span.Start:span.End]
	return span, nil
}

// selection reads byte offsets into text, and widens them to whole characters.
func selection(c echo.Context, text string) (start, end int, err error) {
	start, end = number(c.QueryParam("start"), 0), min(number(c.QueryParam("end"), 0), len(text))
	if start >= end {
		return 0, 0, badRequest("those words are not there; select some and try again")
	}
	last := words.CharStart(text, end-1)
	_, size := utf8.DecodeRuneInString(text[last:])
	return words.CharStart(text, start), max(end, last+size), nil
}

// linesTarget takes line numbers, or a selection, which it widens to whole lines.
func (s *Server) linesTarget(c echo.Context) (eval.Note, error) {
	n := eval.Note{SkillID: int64(number(param(c, "skill"), 0))}
	revision, file, err := s.revisionFile(c.Request().Context(), n.SkillID, c.QueryParam("v"), c.QueryParam("file"))
	if err != nil {
		return n, err
	}
	text, _ := skill.TextOf(file)
	lines := slices.Collect(strings.Lines(text))
	from := number(c.QueryParam("from"), 0)
	to := min(number(c.QueryParam("to"), from), len(lines))
	if c.QueryParam("end") != "" {
		start, end, err := selection(c, text)
		if err != nil {
			return n, err
		}
		from, to = strings.Count(text[:start], "\n")+1, strings.Count(text[:end-1], "\n")+1
	}
	if from < 1 || from > to {
		return n, badRequest("give lines from 1 to %d, the lower first", len(lines))
	}
	n.Revision = revision.Hash
	n.Lines = &eval.Lines{File: file.Path, From: from, To: to, Quote: strings.TrimSuffix(strings.Join(lines[from-1:to], ""), "\n")}
	return n, nil
}
