package agent

import (
	"regexp"
	"slices"
	"strings"

	"lens/engine/eval"
)

var notIdentifier = regexp.MustCompile(`[^A-Za-z0-9_]`)

// offerSkill adds a tool that returns the skill's body. It has the name that skill-lens would give
// it, since suites refer to it by that.
func (b *toolbox) offerSkill() {
	const maxName = 64
	name := notIdentifier.ReplaceAllString(b.skill.Name, "_")
	if name == "" {
		name = "skill"
	}
	name = name[:min(len(name), maxName)]
	for name[0] >= '0' && name[0] <= '9' || b.find(name) >= 0 {
		name = "skill_" + name
	}
	b.add(name[:min(len(name), maxName)], b.skill.Description, noParameters, func(string) (result, error) {
		b.loadSkill()
		return result{text: b.skillText(), skill: true}, nil
	})
}

// loadSkill makes the skill's other files readable.
func (b *toolbox) loadSkill() {
	b.loaded = true
	if len(b.references()) == 0 {
		return
	}
	b.add("read_skill_file", "Read one of the files that come with the skill.", readSchema, func(arguments string) (result, error) {
		r, err := withFileArguments(func(args fileArguments) (result, error) {
			if f, ok := eval.FindFile(b.skill.Files, args.Path); ok {
				return page(f.Data, args), nil
			}
			return refuse("the skill has no file %q.", args.Path), nil
		})(arguments)
		r.skill = true
		return r, err
	})
}

func (b *toolbox) references() []eval.File {
	return slices.DeleteFunc(slices.Clone(b.skill.Files), func(f eval.File) bool { return isSkillFile(f.Path) })
}

func isSkillFile(path string) bool { return strings.EqualFold(path, "SKILL.md") }

func (b *toolbox) skillText() string {
	return strings.TrimSpace(b.skill.Body) + listing("\n\nThese instructions come with files, which read_skill_file can read:", b.references())
}
