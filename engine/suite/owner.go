package suite

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/layout"
	"lens/engine/skill"
)

// owner is the skill that a case tests.
type owner struct {
	name string
	real string // its folder without symbolic links; empty when there is no SKILL.md
	dir  string // its folder as Case.SkillDir

	artifact string // as Case.Artifact
}

func (s *search) ownerAt(dir string) (owner, bool) {
	file := s.disk.MainFile(dir)
	if file == "" {
		return owner{}, false
	}
	resolved, err := s.disk.Real(dir)
	if err != nil {
		return owner{}, false
	}
	o := owner{real: resolved, dir: cmp.Or(s.reached[resolved], resolved)}
	if o.name = s.names[o.dir]; o.name != "" {
		return o, true
	}
	o.name = filepath.Base(o.dir)
	// Whoever reads the skill reports a broken SKILL.md; its folder's name serves here.
	if data, err := layout.ReadFile(filepath.Join(dir, file), maxSuiteBytes); err == nil {
		if parsed, err := skill.Parse([]eval.File{{Path: file, Data: data}}, o.name); err == nil {
			o.name = parsed.Name
		}
	}
	s.names[o.dir] = o.name
	return o, true
}

// ownersNear lists the skills that a suite in home may be about: those under it or, failing any,
// the skill it lies in, or those under the nearest folder above it that has some.
func (s *search) ownersNear(home string) []owner {
	if found, ok := s.owners[home]; ok {
		return found
	}
	var found []owner
	if userHome, _ := os.UserHomeDir(); home != userHome {
		folders, _ := s.disk.Walk(home)
		for _, f := range folders {
			if o, ok := s.ownerAt(f.Path); ok {
				found = append(found, o)
			}
		}
	}
	if parent := filepath.Dir(home); found == nil {
		if o, ok := s.ownerAt(parent); ok {
			found = []owner{o}
		} else if name := filepath.Base(home); name == "tests" || name == "test" {
			found = s.ownersNear(parent)
		}
	}
	s.owners[home], s.byName[home] = found, map[string][]owner{}
	for _, o := range found {
		for _, name := range slices.Compact([]string{strings.ToLower(o.name), strings.ToLower(filepath.Base(o.real))}) {
			s.byName[home][name] = append(s.byName[home][name], o)
		}
	}
	return found
}

// named picks the skills of that name. Copies installed in a dot-folder yield to their original.
func (r *reader) named(name string) []owner {
	name = name[strings.LastIndexAny(name, ":/")+1:] // plugin:skill
	r.ownersNear(r.home)
	found := r.byName[r.home][strings.ToLower(name)]
	originals := slices.DeleteFunc(slices.Clone(found), func(o owner) bool {
		return strings.Contains(filepath.ToSlash(strings.TrimPrefix(o.real, r.home)), "/.")
	})
	if len(originals) > 0 {
		return originals
	}
	return found
}

// ownerOf finds the skill that a case is about. caseSkill is the case's own say, and may be nil.
func (r *reader) ownerOf(caseSkill *node) owner {
	said := cmp.Or(caseSkill, r.suiteSkill)
	name := strings.TrimSpace(r.text(said))
	if r.otherKind {
		return owner{name: name, artifact: r.artifactNamed(said, cmp.Or(name, r.hint))}
	}
	if name == "" && !r.inCases {
		if o, ok := r.ownerAt(r.home); ok {
			return o
		}
	}
	near := r.ownersNear(r.home)
	beside := -1
	if r.disk.MainFile(r.home) != "" {
		beside = slices.IndexFunc(near, func(o owner) bool { return o.real == r.home })
	}
	found := r.named(cmp.Or(name, r.hint))
	if len(found) == 0 && beside < 0 && (name != "" || r.inCases) {
		if file := r.artifactNamed(said, cmp.Or(name, r.hint)); file != "" {
			return owner{name: name, artifact: file}
		}
	}
	switch {
	case beside >= 0 && slices.Contains(found, near[beside]):
		return near[beside]
	case len(found) == 1:
		return found[0]
	case len(found) > 1:
		r.errorf(said, "%q could be the skill in %s or in %s; rename one, or move the suite into its folder", cmp.Or(name, r.hint), found[0].dir, found[1].dir)
		r.suspects = found
		return found[0]
	case r.inCases: // may be about another kind of artifact
	case beside >= 0 || len(near) == 1 && caseSkill == nil:
		o := near[max(beside, 0)]
		if name != "" {
			r.noticef(said, "the suite names the skill %q, but lies with %q and is taken to test that", name, o.name)
		}
		return o
	case caseSkill != nil && len(near) > 0:
		r.noticef(said, "no skill named %q was found, so its cases cannot run", name)
	}
	return owner{name: name}
}

// concerned lists the skills that the file has cases for or, where that cannot be told, may have.
func (r *reader) concerned() []string {
	if r.dialect == "" && len(r.errors) == 0 {
		return nil
	}
	owners := slices.Concat(r.tested, r.suspects)
	if len(owners) == 0 {
		guess := reader{search: r.search, source: r.source, suiteSkill: r.suiteSkill, otherKind: r.otherKind}
		owners = []owner{guess.ownerOf(nil)}
		if owners[0].dir == "" && !r.inCases && r.suiteSkill == nil {
			owners = r.ownersNear(r.home)
		}
	}
	var dirs []string
	for _, o := range owners {
		if dir := cmp.Or(o.dir, o.artifact); dir != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (r *reader) skillName() string {
	if len(r.tested) == 1 && r.tested[0].name != "" {
		return r.tested[0].name
	}
	return r.text(r.suiteSkill)
}
