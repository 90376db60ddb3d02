package layout

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Disk answers questions about folders, and asks the system each only once. It serves one search,
// since it never sees a later change.
type Disk struct {
	working  string
	listings map[string]*listing // these three are by absolute path; listings also by the path as it was given
	resolved map[string]string
	projects map[string]string
	walked   walker // the last walk, which is often asked for again
}

type listing struct {
	entries []fs.DirEntry
	names   []string
	main    string
	err     error
}

// NewDisk returns a Disk that knows nothing yet.
func NewDisk() *Disk {
	working, _ := os.Getwd()
	return &Disk{working: working, listings: map[string]*listing{}, resolved: map[string]string{}, projects: map[string]string{}}
}

// Abs is filepath.Abs.
func (d *Disk) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(d.working, path)
}

func (d *Disk) list(dir string) *listing {
	l := d.listings[dir]
	if l != nil {
		return l
	}
	given, dir := dir, d.Abs(dir)
	l = d.listings[dir]
	if l == nil {
		l = &listing{}
		l.entries, l.err = os.ReadDir(cmp.Or(given, dir))
		l.names = make([]string, len(l.entries))
		for i, e := range l.entries {
			l.names[i] = e.Name()
		}
		l.main, d.listings[dir] = MainFile(l.names), l
	}
	d.listings[given] = l
	return l
}

// Names is the package's Names. The caller must not change the list.
func (d *Disk) Names(dir string) []string { return d.list(dir).names }

// MainFile returns the name of a folder's SKILL.md, or "".
func (d *Disk) MainFile(dir string) string { return d.list(dir).main }

// Type returns the type bits of what lies at path, without following a link there. In a
// folder already listed, letter case counts on every system.
func (d *Disk) Type(path string) (mode fs.FileMode, exists bool) {
	dir, name := filepath.Split(d.Abs(path))
	if l := d.listings[strings.TrimSuffix(dir, string(filepath.Separator))]; l != nil && l.err == nil {
		if i, found := slices.BinarySearch(l.names, name); found {
			return l.entries[i].Type(), true
		}
		return 0, false
	}
	info, err := os.Lstat(path)
	if err != nil {
		return 0, false
	}
	return info.Mode().Type(), true
}

// IsDir reports whether path is a folder, or a link to one.
func (d *Disk) IsDir(path string) bool {
	mode, _ := d.Type(path)
	return mode.IsDir() || mode&fs.ModeSymlink != 0 && isDir(path)
}

// Real is the package's Real.
func (d *Disk) Real(path string) (resolved string, err error) {
	path = d.Abs(path)
	if resolved = d.resolved[path]; resolved != "" {
		return resolved, nil
	}
	parent := filepath.Dir(path)
	if mode, exists := d.Type(path); d.listings[parent] == nil || parent == path || !exists || !mode.IsDir() && !mode.IsRegular() {
		resolved, err = filepath.EvalSymlinks(path)
	} else if resolved, err = d.Real(parent); resolved == parent {
		resolved = path
	} else {
		resolved = filepath.Join(resolved, filepath.Base(path))
	}
	if err != nil {
		return "", err
	}
	d.resolved[path] = resolved
	return resolved, nil
}

// Project is the package's Project.
func (d *Disk) Project(dir string) (root string, found bool) {
	root, known := d.projects[dir]
	if !known {
		marks := func(name string) bool {
			return slices.Contains(repositoryMarks, name) || slices.Contains(settingsMarks, name)
		}
		if l, parent := d.listings[dir], filepath.Dir(dir); l != nil && d.listings[parent] != nil && parent != dir && dir != userHome() && !slices.ContainsFunc(l.names, marks) {
			root, found = d.Project(parent)
		} else {
			root, found = Project(dir)
		}
		if !found {
			root = ""
		}
		d.projects[dir] = root
	}
	if root == "" {
		return dir, false
	}
	return root, true
}

func userHome() string {
	home, _ := os.UserHomeDir()
	return home
}
