package suite

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"lens/engine/eval"
	"lens/engine/skill"
)

// artifactNamed returns the absolute file of the instructions, agent, rule or prompt that a suite
// names, by its name or its file's. It is empty if the project has none.
func (r *reader) artifactNamed(said *node, name string) string {
	top := Top(r.home)
	if _, searched := r.artifacts[top]; !searched {
		if userHome, _ := os.UserHomeDir(); top != userHome {
			r.artifacts[top], _ = skill.DiscoverOn(r.disk, top, nil)
		}
	}
	var found []string
	for _, a := range r.artifacts[top] {
		rel, _ := filepath.Rel(top, a.Path)
		switch {
		case a.Kind == eval.KindSkill, cmp.Or(r.kind, a.Kind) != a.Kind:
		case filepath.ToSlash(rel) == name:
			return a.Path
		case strings.EqualFold(a.Name, name), filepath.Base(a.Path) == name:
			found = append(found, a.Path)
		}
	}
	if len(found) > 1 {
		r.errorf(said, "%q could be %s or %s; name it by its path in the project", name, found[0], found[1])
	}
	return cmp.Or(found...)
}

// Subject is the absolute folder of the case's skill, or the file of its other artifact.
func (c Case) Subject() string { return cmp.Or(c.SkillDir, c.Artifact) }
