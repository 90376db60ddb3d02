package views

import (
	"slices"
	"strconv"

	"lens/engine"
	"lens/engine/compare"
	"lens/engine/eval"
	"lens/internal/link"
	"lens/internal/words"
)

// CaseList is the cases of a run or a comparison, in the order they should be read.
type CaseList struct {
	Window
	Review   *engine.Review
	Label    string // filters
	Tag      string
	Reviewed map[string]bool   // by case key
	Notes    map[string]int    // open ones, by case key
	Broke    map[string]string // the revision in which a regressed case first broke, by case key
}

// The groups of a list that are not labels.
const (
	groupSlipped  = "slipped"
	groupDoubtful = "doubtful"
	groupFailing  = "failing"
	groupPartly   = "partly"
	groupPassing  = "passing"
	groupUngraded = "ungraded"
	groupApart    = "apart"
	groupSkipped  = "skipped"
)

var groupNames = map[string]string{
	groupDoubtful: "Errors and doubtful evidence", groupFailing: "Failing", groupPassing: "Passing", groupUngraded: "Not graded",
	groupApart: "Left out of the difference", groupSkipped: "Skipped", groupSlipped: "Regressed since the revision before",
	groupPartly: "Partly fixed",
}

var groupOrder = []string{
	string(compare.Regressed), groupSlipped, groupDoubtful, string(compare.Flaky), groupFailing, groupPartly, string(compare.Fixed),
	string(compare.Unchanged), groupPassing, groupUngraded, groupApart, groupSkipped,
}

// groupOf goes by urgency in a run, which is read to find faults, and by label in a comparison,
// which is read to see what an edit did.
func groupOf(run *eval.Run, c *compare.Case) string {
	switch u := c.Urgency(); {
	case u == compare.UrgentSkipped:
		return groupSkipped
	case c.Apart != "":
		return groupApart
	case run.ID == 0 && c.Label != "":
		return string(c.Label)
	case c.BetterWith != "":
		return groupSlipped
	case u == compare.UrgentDoubtful:
		return groupDoubtful
	case c.PartlyFixed():
		return groupPartly
	case u == compare.UrgentFailing:
		return groupFailing
	case c.Label != "":
		return string(c.Label)
	case c.Candidate.Score == nil:
		return groupUngraded
	default:
		return groupPassing
	}
}

type caseGroup struct {
	id    string
	total int
	cases []*compare.Case // those in the window
	begun bool            // an earlier window showed its heading
}

func (g caseGroup) name() string {
	if name, ok := groupNames[g.id]; ok {
		return name
	}
	return capital(g.id)
}

// ReadingOrder lists the cases that ran as their list shows them.
func ReadingOrder(r *engine.Review) []*compare.Case {
	groups, _ := CaseList{Review: r, Window: Window{Size: len(r.Cases)}}.groups()
	var cases []*compare.Case
	for _, g := range groups {
		cases = append(cases, g.cases...)
	}
	return slices.DeleteFunc(cases, func(c *compare.Case) bool { return c.Skipped != "" })
}

// groups returns the window's cases under their headings, and how many cases pass the filters in all.
func (l CaseList) groups() (groups []caseGroup, total int) {
	run := l.Review.Run
	byGroup := map[string][]*compare.Case{}
	cases, order := l.Review.Queue(), groupOrder
	if run.Status == eval.Running {
		// Rows that keep their places can be watched as they fill.
		cases, order = l.Review.Cases, []string{""}
	}
	for _, c := range cases {
		if (l.Label == "" || filesUnder(c, compare.Label(l.Label))) && (l.Tag == "" || slices.Contains(c.Tags, l.Tag)) {
			id := words.Either(run.Status == eval.Running, "", groupOf(run, c))
			byGroup[id] = append(byGroup[id], c)
		}
	}
	for _, id := range order {
		all := byGroup[id]
		from, to := min(max(l.From-total, 0), len(all)), min(max(l.From+l.Size-total, 0), len(all))
		if from < to {
			groups = append(groups, caseGroup{id, len(all), all[from:to], from > 0})
		}
		total += len(all)
	}
	return groups, total
}

// filesUnder counts a case that an edit broke as regressed, and never as unchanged, whatever it did against the baseline.
func filesUnder(c *compare.Case, label compare.Label) bool {
	if c.BetterWith != "" && (label == compare.Regressed || label == compare.Unchanged) {
		return label == compare.Regressed
	}
	return c.Label == label
}

// labels lists the filters that some case passes.
func (l CaseList) labels() []compare.Label {
	return slices.DeleteFunc([]compare.Label{compare.Regressed, compare.Fixed, compare.Flaky, compare.Unchanged}, func(label compare.Label) bool {
		return !slices.ContainsFunc(l.Review.Cases, func(c *compare.Case) bool { return filesUnder(c, label) })
	})
}

func (l CaseList) tags() []string {
	var tags []string
	for _, c := range l.Review.Cases {
		tags = append(tags, c.Tags...)
	}
	slices.Sort(tags)
	tags = slices.Compact(tags)
	return first(tags, 24)
}

func (l CaseList) filtered(name, value string) string {
	return link.With(l.Address, name, value, "from", "") + "#cases"
}

func (l CaseList) paired() bool { return l.Review.Comparison != nil }

func (l CaseList) columns() int {
	if l.paired() {
		return 5
	}
	return 3
}

func trialLink(run *eval.Run, key string, repeat int) string {
	return link.With(link.Case(run, key), "repeat", strconv.Itoa(repeat))
}
