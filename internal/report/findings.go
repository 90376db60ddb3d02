package report

import (
	"path/filepath"

	"lens/engine/eval"
	"lens/engine/skill"
)

// Checked is what validate and lint print, and how route and inspect begin.
type Checked struct {
	Schema    int        `json:"schema"`
	OK        bool       `json:"ok"`
	Summary   Tally      `json:"summary"`
	Findings  []Finding  `json:"findings"`
	Artifacts []Artifact `json:"artifacts"`
}

// Tally counts what was checked and found.
type Tally struct {
	Artifacts int `json:"artifacts"`
	Errors    int `json:"errors"`
	Warnings  int `json:"warnings"`
	Notes     int `json:"notes"`
}

// Finding is one thing that a free check found.
type Finding struct {
	Severity   eval.Severity `json:"severity"`
	Code       string        `json:"code"`
	Path       string        `json:"path"`
	Line       *int          `json:"line"`
	Message    string        `json:"message"`
	Fix        string        `json:"fix"`
	Artifact   *string       `json:"artifact"`
	RejectedBy []string      `json:"rejected_by"`
}

// Artifact is a file that an agent reads.
type Artifact struct {
	Kind        eval.Kind     `json:"kind"`
	Name        string        `json:"name"`
	Path        string        `json:"path"`
	Description *string       `json:"description"`
	Routing     skill.Routing `json:"routing"`
	Globs       []string      `json:"globs"`
	Seen        *Seen         `json:"seen,omitempty"` // from inspect
	Cost        *Cost         `json:"cost,omitempty"` // likewise
}

// NewChecked reports findings about artifacts. Errors fail it, and so do warnings if it is strict.
func NewChecked(artifacts []*skill.Artifact, findings []eval.Finding, strict bool) Checked {
	tally := Tally{len(artifacts), eval.CountFindings(findings, eval.SeverityError), eval.CountFindings(findings, eval.SeverityWarning), eval.CountFindings(findings, eval.SeverityNote)}
	c := Checked{
		Schema: Schema, OK: tally.Errors == 0 && (!strict || tally.Warnings == 0), Summary: tally,
		Findings: make([]Finding, len(findings)), Artifacts: make([]Artifact, len(artifacts)),
	}
	for i, f := range findings {
		c.Findings[i] = Finding{f.Severity, f.Code, filepath.ToSlash(f.Path), known(f.Line), f.Message, f.Fix, known(filepath.ToSlash(f.Artifact)), append([]string{}, f.RejectedBy...)}
	}
	for i, a := range artifacts {
		c.Artifacts[i] = Artifact{Kind: a.Kind, Name: a.Name, Path: filepath.ToSlash(a.Path), Description: known(a.Description), Routing: a.Routing, Globs: append([]string{}, a.Globs...)}
	}
	return c
}
