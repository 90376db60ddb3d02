package eval

import (
	"cmp"
	"slices"
)

// Severity is how much a finding matters.
type Severity string

// The severities of a finding.
const (
	SeverityError   Severity = "error"   // fails the check
	SeverityWarning Severity = "warning" // fails it when it is strict
	SeverityNote    Severity = "note"    // never fails it
)

// Finding is what a check that needs no model says about a place in a file. Codes are stable.
type Finding struct {
	Severity   Severity
	Code       string
	Path       string
	Line       int // from 1; 0 when the whole file is meant
	Message    string
	Fix        string
	Artifact   string   // the file of the artifact it concerns, if any
	RejectedBy []string // the agents and validators that refuse the file, where they disagree
}

// SortFindings puts findings in the order of their files and lines.
func SortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
}

// CountFindings counts those of one severity.
func CountFindings(findings []Finding, severity Severity) int {
	n := 0
	for _, f := range findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}
