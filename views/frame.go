// Package views renders the dashboard. It is given values, and does no I/O.
package views

import (
	"path"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"

	"lens/engine"
	"lens/engine/compare"
	"lens/engine/eval"
	"lens/internal/link"
	"lens/internal/words"
)

// Frame is what surrounds every page.
type Frame struct {
	Title   string
	Path    string // of the page, to mark its place in the sidebar
	Query   string // in the search box
	Demo    bool
	Checks  bool // there is a project to run the free checks on
	Skills  []SkillSummary
	More    int // skills that the sidebar has no room for
	Current *SkillNav
}

// SkillSummary is a skill with its latest runs.
type SkillSummary struct {
	eval.Skill
	Runs      []*engine.Overview // oldest first
	Reviewed  int                // cases of the latest run
	OpenNotes int
}

// Latest returns the skill's latest run, or nil.
func (s SkillSummary) Latest() *engine.Overview {
	if len(s.Runs) == 0 {
		return nil
	}
	return s.Runs[len(s.Runs)-1]
}

// SkillNav is the part of the sidebar that opens under the skill being read.
type SkillNav struct {
	SkillSummary
	RunID int64 // the run being read, if any
}

// Window is the part of a long list that one request shows.
type Window struct {
	Address string // of the page, with its filters
	From    int
	Size    int
}

func cut[T any](w Window, items []T) []T {
	from := min(w.From, len(items))
	return items[from:min(from+w.Size, len(items))]
}

func (w Window) next() string { return link.With(w.Address, "from", strconv.Itoa(w.From+w.Size)) }

func (w Window) left(total int) int { return max(total-w.From-w.Size, 0) }

func current(is bool) templ.Attributes {
	if is {
		return templ.Attributes{"aria-current": "true"}
	}
	return nil
}

// tone is the class that colours a verdict.
func tone(run *eval.Run, s *compare.Summary) string {
	switch {
	case s.Comparison != nil:
		return string(s.Comparison.Verdict)
	case s.Broken(run) != "":
		return string(compare.Incomplete)
	default:
		return "alone"
	}
}

// brief is a run's verdict in a few characters. A broken run gets no number.
func brief(o *engine.Overview) string {
	switch c := o.Comparison; {
	case o.Run.Status == eval.Running:
		return "running"
	case tone(o.Run, &o.Summary) == string(compare.Incomplete):
		return "incomplete"
	case c != nil:
		return map[compare.Verdict]string{compare.Better: "▲ ", compare.Worse: "▼ ", compare.Inconclusive: "~ "}[c.Verdict] + words.Points(c.Delta.Value)
	case len(o.Arms) > 0 && o.Arms[0].Score != nil:
		return words.Score(o.Arms[0].Mean())
	default:
		return "no score"
	}
}

func revisionOf(run *eval.Run) string {
	if arm := run.Arm(eval.Candidate); arm != nil {
		return arm.Revision.Name()
	}
	if run.Source != nil {
		return path.Base(run.Source.Origin)
	}
	return ""
}

// RunName is what a run or a comparison is called in titles and trails.
func RunName(run *eval.Run) string {
	switch {
	case run.ID == 0:
		return armName(run, eval.Baseline) + " → " + armName(run, eval.Candidate)
	case run.Name != "":
		return run.Name
	case run.Source != nil:
		return revisionOf(run)
	default:
		return "Run " + strconv.FormatInt(run.ID, 10) + " · " + revisionOf(run)
	}
}

func armName(run *eval.Run, role eval.Role) string {
	if arm := run.Arm(role); arm != nil {
		return compare.ArmWords(run, *arm)
	}
	return ""
}

func when(run *eval.Run) string {
	if !run.Dated() {
		return "undated"
	}
	return words.Ago(run.StartedAt)
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

func direction(delta float64) string {
	switch {
	case delta > 1e-9:
		return "up"
	case delta < -1e-9:
		return "down"
	default:
		return "level"
	}
}
