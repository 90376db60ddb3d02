package skill

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/layout"
)

const maxArtifactBytes = 8 << 20

// Discover reads every artifact at or under root, sorted by path. Root may also be one file. Paths
// that skip picks are left out, as are built and vendored copies and what a skill bundles; skip may
// be nil. The problems are folders it could not read.
func Discover(root string, skip func(path string) bool) ([]*Artifact, []eval.Problem) {
	return DiscoverOn(layout.NewDisk(), root, skip)
}

// DiscoverOn is Discover for the engine's own packages, which share one walk.
func DiscoverOn(disk *layout.Disk, root string, skip func(path string) bool) ([]*Artifact, []eval.Problem) {
	abs := disk.Abs(root)
	d := discovery{disk: disk, root: filepath.Clean(root), abs: abs, skip: skip, skills: map[string]bool{}}
	d.project, _ = layout.Project(abs)
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		d.root, d.abs = filepath.Dir(root), filepath.Dir(abs)
		d.project, _ = layout.Project(d.abs)
		d.file(d.root, ".", filepath.Base(root))
		return d.finish(), nil
	}
	folders, problems := disk.Walk(root)
	for _, f := range folders {
		d.folder(f)
	}
	return d.finish(), problems
}

type discovery struct {
	disk               *layout.Disk
	root, abs, project string
	skip               func(string) bool
	skills             map[string]bool // folders, from the root
	found, linked      []*Artifact
}

func (d *discovery) folder(f layout.Folder) {
	rel, _ := filepath.Rel(d.root, f.Path)
	rel = filepath.ToSlash(rel)
	main := layout.MainFile(f.Files)
	if main != "" {
		d.skills[rel] = true
	}
	bundled := false
	for at := rel; at != "."; at = path.Dir(at) {
		bundled = bundled || d.skills[at]
		isOutput := slices.Contains([]string{"dist", "build", "out", "coverage", "vendor"}, path.Base(at))
		// Under a skills folder such a name is a skill or a group of them.
		if isOutput && !d.skills[at] && path.Base(path.Dir(at)) != "skills" {
			return
		}
	}
	for _, name := range f.Files {
		if name == main || !bundled && !strings.EqualFold(name, layout.SkillFile) {
			d.file(f.Path, rel, name)
		}
	}
}

func (d *discovery) file(dir, rel, base string) {
	abs := filepath.Join(d.abs, rel, base)
	kind, name := Classify(filepath.ToSlash(abs))
	switch {
	case kind == eval.KindInstructions && strings.Contains(name, "/"):
		// AGENTS.md is named by where it lies.
		from, _ := filepath.Rel(d.abs, abs)
		_, name = Classify(filepath.ToSlash(from))
	case kind == "":
		kind, name = pluginFile(abs)
	}
	file := filepath.Join(dir, base)
	if kind == "" || d.skip != nil && d.skip(file) {
		return
	}
	data, isLink, reason := d.read(file)
	a := ParseArtifact(kind, name, file, data)
	if reason != "" {
		a.Fault = &eval.Problem{Path: file, Message: reason}
	}
	if isLink {
		d.linked = append(d.linked, a)
	} else {
		d.found = append(d.found, a)
	}
}

// pluginFile knows the agents and commands of a Claude Code plugin.
func pluginFile(abs string) (eval.Kind, string) {
	dir := filepath.Dir(abs)
	kind := map[string]eval.Kind{"agents": eval.KindClaudeAgent, "commands": eval.KindPrompt}[filepath.Base(dir)]
	name, isMarkdown := strings.CutSuffix(filepath.Base(abs), ".md")
	if kind == "" || !isMarkdown || strings.EqualFold(name, "readme") {
		return "", ""
	}
	if _, err := os.Stat(filepath.Join(filepath.Dir(dir), ".claude-plugin")); err != nil {
		return "", ""
	}
	return kind, name
}

func (d *discovery) read(file string) (data []byte, isLink bool, reason string) {
	mode, _ := d.disk.Type(file)
	if isLink = mode&fs.ModeSymlink != 0; isLink {
		project, _ := layout.Real(d.project)
		if target, err := layout.Real(file); err == nil && !layout.Within(project, target) && !besideItsTarget(file, target) {
			return nil, true, "is a symbolic link that leads outside the project; copy the file in"
		}
	}
	data, err := layout.ReadFile(file, maxArtifactBytes)
	if err != nil {
		reason = layout.Reason(err)
	}
	return data, isLink, reason
}

// besideItsTarget allows a link within a folder that was itself linked in from elsewhere.
func besideItsTarget(file, target string) bool {
	dir, err := layout.Real(filepath.Dir(file))
	return err == nil && layout.Within(dir, target)
}

// finish drops links to files that are listed anyway, as CLAUDE.md often is to AGENTS.md.
func (d *discovery) finish() []*Artifact {
	seen := map[string]bool{}
	first := func(a *Artifact) bool {
		target, err := layout.Real(a.Path)
		was := seen[target]
		seen[target] = true
		return err != nil || !was
	}
	if len(d.linked) > 0 {
		for _, a := range d.found {
			first(a)
		}
	}
	for _, a := range d.linked {
		if first(a) {
			d.found = append(d.found, a)
		}
	}
	slices.SortFunc(d.found, func(a, b *Artifact) int { return strings.Compare(a.Path, b.Path) })
	return d.found
}
