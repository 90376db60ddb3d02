package report

import (
	"path/filepath"

	"lens/engine/eval"
	"lens/engine/route"
	"lens/engine/skill"
)

// Routed is what route prints.
type Routed struct {
	Checked
	Method       string      `json:"method"`
	Stats        RouteStats  `json:"stats"`
	Triggers     []Triggered `json:"triggers"`
	Collisions   []Collision `json:"collisions"`
	Improvements []Triggered `json:"improvements"`
	Baseline     *Baseline   `json:"baseline"` // null if there is none
}

// RouteStats sums up the triggers.
type RouteStats struct {
	Triggers  int      `json:"triggers"`
	Passed    int      `json:"passed"`
	Positives int      `json:"positives"`
	Rank1     int      `json:"rank1"`
	Rank1Rate *float64 `json:"rank1_rate"`
}

// Triggered is one trigger, tested.
type Triggered struct {
	Artifact      string   `json:"artifact"` // its kind, a colon and its name
	Path          string   `json:"path"`
	Line          int      `json:"line"`
	Text          string   `json:"text"`
	ShouldTrigger bool     `json:"should_trigger"`
	Passed        bool     `json:"passed"`
	Rank          *int     `json:"rank"`
	Score         *float64 `json:"score"`
	First         *string  `json:"first"`
}

// Collision is two descriptions that are alike.
type Collision struct {
	A          string  `json:"a"`
	B          string  `json:"b"`
	Similarity float64 `json:"similarity"`
}

// Baseline is the file that the results were compared with, or written to.
type Baseline struct {
	Path    string `json:"path"`
	Updated bool   `json:"updated"`
}

// NewRouted reports the routing checks of some artifacts.
func NewRouted(artifacts []*skill.Artifact, r *route.Report, strict bool) *Routed {
	stats := r.Stats()
	out := &Routed{
		Checked: NewChecked(artifacts, r.Findings, strict), Method: route.Caveat,
		Stats:    RouteStats{stats.Triggers, stats.Passed, stats.Positives, stats.First, stats.Rate()},
		Triggers: triggered(r.Results), Improvements: triggered(r.Improvements), Collisions: make([]Collision, len(r.Collisions)),
	}
	for i, pair := range r.Collisions {
		out.Collisions[i] = Collision{pair.A.Key(), pair.B.Key(), pair.Similarity}
	}
	return out
}

func triggered(results []route.Result) []Triggered {
	list := make([]Triggered, len(results))
	for i, r := range results {
		list[i] = Triggered{r.Artifact.Key(), filepath.ToSlash(r.File), r.Line, r.Text(), r.Want, r.Passed, known(r.Rank), nil, known(r.First)}
		if r.Ranked {
			list[i].Score = new(r.Score)
		}
	}
	return list
}

// Ranking is what route prints for one prompt.
type Ranking struct {
	Schema  int      `json:"schema"`
	Method  string   `json:"method"`
	Prompt  string   `json:"prompt"`
	Matches []Ranked `json:"matches"`
}

// Ranked is an artifact's place among those of its kind.
type Ranked struct {
	Kind  eval.Kind `json:"kind"`
	Name  string    `json:"name"`
	Path  string    `json:"path"`
	Rank  int       `json:"rank"`
	Score float64   `json:"score"`
	Words []string  `json:"words"`
}

// Rank reports the best few of each kind for a prompt.
func Rank(artifacts []*skill.Artifact, prompt string) *Ranking {
	const shown = 10
	out := &Ranking{Schema, route.Caveat, prompt, []Ranked{}}
	for _, kind := range eval.ArtifactKinds() {
		for i, m := range route.NewPool(kind, artifacts).Rank(prompt, shown) {
			out.Matches = append(out.Matches, Ranked{kind, m.Artifact.Name, filepath.ToSlash(m.Artifact.Path), i + 1, m.Score, m.Words})
		}
	}
	return out
}
