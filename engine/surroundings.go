package engine

import (
	"slices"

	"lens/engine/agent"
	"lens/engine/eval"
	"lens/engine/internal/textfile"
	"lens/engine/skill"
)

const maxBootstrapSize = 1 << 20

// surroundings are what both arms get besides the case.
type surroundings struct {
	siblings  []*agent.Skill
	bootstrap string
}

func (s *Settings) surroundings() (around surroundings, err error) {
	for _, root := range s.Siblings {
		dirs, problems := skill.Find(root)
		if len(problems) > 0 {
			return around, eval.Problems(problems)
		}
		if len(dirs) == 0 {
			return around, eval.Problem{Path: root, Message: "holds no SKILL.md; give --sibling a skill, or a folder of skills"}
		}
		for _, dir := range dirs {
			content, err := skill.ReadDir(dir)
			if err != nil {
				return around, err
			}
			if !slices.ContainsFunc(around.siblings, func(other *agent.Skill) bool { return other.Name == content.Name }) {
				around.siblings = append(around.siblings, armOf("", "", content).Skill)
			}
		}
	}
	if s.Bootstrap == "" {
		return around, nil
	}
	if around.bootstrap, err = textfile.Read(s.Bootstrap, maxBootstrapSize); err != nil {
		return around, textfile.Problem(s.Bootstrap, err)
	}
	return around, nil
}

// apply leaves the skill under test out of the siblings, or the baseline would have it.
func (around surroundings) apply(a agent.Agent, tested string) agent.Agent {
	siblings := slices.DeleteFunc(slices.Clone(around.siblings), func(s *agent.Skill) bool { return s.Name == tested })
	return agent.Surround(a, siblings, around.bootstrap)
}
