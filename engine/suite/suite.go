// Package suite finds test cases in every dialect and reads them into [eval.Case].
package suite

import (
	"slices"

	"lens/engine/eval"
)

// Suite is one file of cases that has no errors.
type Suite struct {
	Path    string // as reached from the root
	Dialect string
	Skill   string // the name of its skill or, if it has none or several, the name it gives
	Cases   []Case
	Notices []eval.Problem // what the file says and lens reads past
}

// Case is a case and the skill it tests. One suite may cover several skills.
type Case struct {
	eval.Case
	SkillDir string // absolute; empty when no SKILL.md was found for the case
}

// Problem is an error in a suite, or on the way to one.
type Problem struct {
	eval.Problem
	SkillDirs []string // absolute; the skills whose cases the file holds, or may hold
}

// Concerns reports whether the skill in the absolute folder skillDir is short of cases because of p.
func (p Problem) Concerns(skillDir string) bool { return slices.Contains(p.SkillDirs, skillDir) }

// Find reads the suites at or under root, and the cases for its skills that lie higher up in their
// project. Root may also be a suite or a SKILL.md. A suite with an error gives problems and no
// cases, and never hides another suite.
func Find(root string) (suites []Suite, problems []Problem) {
	s, problems := newSearch(root)
	for _, src := range s.sources {
		r := &reader{search: s, source: src}
		r.read()
		concerned := r.concerned()
		if src.above && !slices.ContainsFunc(concerned, s.covers) {
			continue
		}
		for _, e := range inOrder(r.errors) {
			problems = append(problems, Problem{Problem: e, SkillDirs: concerned})
		}
		if len(r.errors) > 0 || r.dialect == "" {
			continue
		}
		found := Suite{Path: src.path, Dialect: r.dialect, Skill: r.skillName(), Cases: r.cases, Notices: inOrder(r.notices)}
		if src.above {
			found.Cases = slices.DeleteFunc(found.Cases, func(c Case) bool { return !s.covers(c.SkillDir) })
		}
		suites = append(suites, found)
	}
	return suites, problems
}
