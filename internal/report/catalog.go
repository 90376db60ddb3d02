package report

import (
	"path/filepath"

	"lens/engine/catalog"
	"lens/engine/eval"
	"lens/engine/scaffold"
)

// Catalog is what catalog prints.
type Catalog struct {
	Schema   int             `json:"schema"`
	Skills   []catalog.Entry `json:"skills"`
	Total    int             `json:"total"` // before the size cap
	Findings []Finding       `json:"findings"`
}

// NewCatalog reports the first entries, and the skills that were left out.
func NewCatalog(entries []catalog.Entry, shown int, findings []eval.Finding) Catalog {
	return Catalog{Schema, append([]catalog.Entry{}, entries[:shown]...), len(entries), NewChecked(nil, findings, false).Findings}
}

// Made is what init prints.
type Made struct {
	Schema int      `json:"schema"`
	Skill  string   `json:"skill"` // its folder
	Files  []string `json:"files"`
	Notes  []string `json:"notes"`
}

// NewMade reports the files that were written.
func NewMade(made *scaffold.Made) Made {
	out := Made{Schema: Schema, Skill: filepath.ToSlash(made.Dir), Notes: append([]string{}, made.Notes...)}
	for _, file := range made.Files {
		out.Files = append(out.Files, filepath.ToSlash(file))
	}
	return out
}
