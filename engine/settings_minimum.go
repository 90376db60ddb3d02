package engine

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lens/engine/compare"
	"lens/engine/eval"
	"lens/engine/internal/spelling"
	"lens/engine/skill"
)

// rules is the gate for one skill.
func (s *Settings) rules(skill eval.Skill) compare.Rules {
	rules := s.Gate
	for name, least := range s.PerSkillMin {
		if isCalled(skill, name) && (rules.MinPassRate == nil || least > *rules.MinPassRate) {
			rules.MinPassRate = &least
		}
	}
	return rules
}

func isCalled(s eval.Skill, name string) bool {
	return strings.EqualFold(name, s.Name) || path.Clean(filepath.ToSlash(name)) == s.Path
}

// idleMinimums notes the names in per_skill_min that nothing in the project has. A slip for one of
// the subjects is an error, since that would run without its gate.
func (e *Engine) idleMinimums(subjects []*subject, s *Settings) (notices []string, err error) {
	idle, running := slices.Sorted(maps.Keys(s.PerSkillMin)), []string{}
	for _, subject := range subjects {
		running = append(running, subject.Name, subject.Path)
		idle = slices.DeleteFunc(idle, func(name string) bool { return isCalled(subject.Skill, name) })
	}
	if len(idle) == 0 {
		return nil, nil
	}
	others, _ := skill.Discover(e.Project, nil) // validate names the folders that cannot be read
	for _, a := range others {
		place := a.Path
		if a.Kind == eval.KindSkill {
			place = a.Dir()
		}
		place, _ = e.storedPath(place)
		idle = slices.DeleteFunc(idle, func(name string) bool { return isCalled(eval.Skill{Name: a.Name, Path: place}, name) })
	}
	for _, name := range idle {
		fault := fmt.Sprintf("per_skill_min names %q, and the project has no such skill", name)
		if meant := spelling.Nearest(name, running); meant != "" {
			return nil, eval.Problem{Path: s.File, Message: fmt.Sprintf("%s; write %q, or remove the line", fault, meant)}
		}
		notices = append(notices, fault+".")
	}
	return notices, nil
}
