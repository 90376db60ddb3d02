package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/layout"
)

// Limits on one revision.
const (
	maxFiles      = 5_000
	maxFileBytes  = 32 << 20
	maxTotalBytes = 128 << 20
	maxLinks      = 40 // followed on the way to one file
	maxFolders    = 5_000
)

var errOutside = errors.New("is a symbolic link that leads outside the project; copy the file in, or have git ignore the link")

// collector gathers a revision's files.
type collector struct {
	tree    tree
	shown   string          // the skill's folder in messages
	project string          // where tree is on disk, if it is
	ignored map[string]bool // paths in tree

	files          []eval.File
	bytes, folders int
}

func (c *collector) skill(dir, folderName string) (*Skill, error) {
	names, err := c.tree.list(dir)
	if err != nil {
		return nil, c.problem("", layout.Reason(err))
	}
	if layout.MainFile(names) == "" {
		return nil, c.problem("", noMainFile)
	}
	if err := c.folder("", []string{dir}); err != nil {
		return nil, err
	}
	slices.SortFunc(c.files, func(a, b eval.File) int { return strings.Compare(a.Path, b.Path) })
	return parse(c.files, folderName, c.shown)
}

func (c *collector) problem(rel, message string) error {
	return eval.Problem{Path: join(c.shown, rel), Message: message}
}

func join(dir, rel string) string { return filepath.Join(dir, filepath.FromSlash(rel)) }

// folder gathers the last folder of trail, which the revision calls rel.
func (c *collector) folder(rel string, trail []string) error {
	if c.folders++; c.folders > maxFolders {
		return c.problem("", fmt.Sprintf("holds more than %d folders; have git ignore those that are no part of the skill", maxFolders))
	}
	dir := trail[len(trail)-1]
	names, err := c.tree.list(dir)
	if err != nil {
		return c.problem(rel, layout.Reason(err))
	}
	names = slices.DeleteFunc(names, func(name string) bool { return isPrivate(name) || c.ignored[path.Join(dir, name)] })
	if rel != "" && holdsAnswers(rel, names) {
		return nil
	}
	besideSkill := layout.MainFile(names) != ""
	for _, name := range names {
		if besideSkill && (layout.IsEvals(name) || layout.IsResults(name, nil)) {
			continue
		}
		if err := c.entry(path.Join(rel, name), trail, besideSkill); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) entry(rel string, trail []string, besideSkill bool) error {
	at, err := c.resolve(trail[len(trail)-1], path.Base(rel))
	switch {
	case errors.Is(err, fs.ErrNotExist): // a link to nothing
		return nil
	case errors.Is(err, errOutside):
		return c.problem(rel, err.Error())
	case err != nil:
		return c.problem(rel, layout.Reason(err))
	case c.ignored[at] || isPrivate(path.Base(at)) || slices.Contains(strings.Split(at, "/"), ".git"):
		return nil // a link is no way in for what is left out
	}
	mode, size, err := c.tree.stat(at)
	switch {
	case err != nil:
		return c.problem(rel, layout.Reason(err))
	case mode.IsDir() && !slices.ContainsFunc(trail, func(dir string) bool { return layout.Within(at, dir) }):
		return c.folder(rel, append(trail, at))
	case !mode.IsRegular():
		return nil
	case size > maxFileBytes:
		return c.problem(rel, fmt.Sprintf("is over %d MiB; move it out of the skill, or have git ignore it", maxFileBytes>>20))
	}
	data, err := c.tree.read(at)
	if err != nil {
		return c.problem(rel, layout.Reason(err))
	}
	if !isSuite(rel, data, besideSkill) {
		file := eval.NewFile(rel, data)
		file.Executable = mode&0o100 != 0
		c.files = append(c.files, file)
	}
	if c.bytes += len(data); len(c.files) > maxFiles || c.bytes > maxTotalBytes {
		return c.problem("", fmt.Sprintf("holds more than %d files or %d MiB; have git ignore what is no part of the skill", maxFiles, maxTotalBytes>>20))
	}
	return nil
}

// resolve follows name from the folder at, one step at a time, so that no link leaves the tree.
func (c *collector) resolve(at, name string) (string, error) {
	steps := []string{name}
	for links := 0; len(steps) > 0; {
		next := path.Join(at, steps[0])
		steps = steps[1:]
		if !fs.ValidPath(next) && strings.HasPrefix(next, "..") {
			return "", errOutside
		}
		mode, _, err := c.tree.stat(next)
		if err != nil {
			return "", err
		}
		if mode&fs.ModeSymlink == 0 {
			at = next
			continue
		}
		if links++; links > maxLinks {
			return "", fs.ErrNotExist
		}
		target, err := c.tree.target(next)
		if err != nil {
			return "", err
		}
		if filepath.IsAbs(target) {
			if c.project == "" || !layout.Within(c.project, target) {
				return "", errOutside
			}
			at, target = ".", strings.TrimPrefix(filepath.Clean(target), c.project)
		}
		steps = append(strings.Split(filepath.ToSlash(target), "/"), steps...)
	}
	return at, nil
}
