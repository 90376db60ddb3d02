// Package skilltest helps those who write a skill.Source, or code that takes one.
package skilltest

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"lens/engine/eval"
	"lens/engine/skill"
)

// Memory is a source that holds files by their paths, such as "pdf/SKILL.md".
type Memory map[string]string

// List returns the folders that hold a SKILL.md.
func (m Memory) List(context.Context) ([]string, error) {
	var ids []string
	for name := range maps.Keys(m) {
		if path.Base(name) == "SKILL.md" {
			ids = append(ids, path.Dir(name))
		}
	}
	slices.Sort(ids)
	return ids, nil
}

// Open returns the files under a skill's folder.
func (m Memory) Open(_ context.Context, id string) (fs.FS, error) {
	if _, ok := m[id+"/SKILL.md"]; !ok {
		return nil, &fs.PathError{Op: "open skill", Path: id, Err: fs.ErrNotExist}
	}
	files := fstest.MapFS{}
	for name, content := range m {
		if rel, under := strings.CutPrefix(name, id+"/"); under {
			files[rel] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	return files, nil
}

func sample() Memory {
	return Memory{
		"pdf/SKILL.md":            "---\nname: pdf\ndescription: Fills forms. Use when given a PDF.\n---\nSee references/forms.md.\n",
		"pdf/references/forms.md": "Tick the boxes. Ünïcödé.\n",
		"pdf/scripts/fill.py":     "print('filled')\n",
		"pdf/assets/logo.png":     "\x89PNG\x00\xff",
		"pdf/evals/evals.json":    `{"evals": [{"id": 1, "prompt": "p", "expected_output": "the answer"}]}`,
		"pdf/.env":                "KEY=private\n",
		"zip/SKILL.md":            "---\nname: zip\ndescription: Packs files. Use when asked for an archive.\n---\nPack them.\n",
		"outside.txt":             "part of no skill\n",
	}
}

// TestSource checks what every source must do. Open is to return one that holds the given files.
func TestSource(t *testing.T, open func(t *testing.T, files Memory) skill.Source) {
	t.Helper()
	source := open(t, sample())
	t.Run("lists its skills", func(t *testing.T) {
		if ids, err := source.List(t.Context()); err != nil || !slices.Equal(ids, []string{"pdf", "zip"}) {
			t.Errorf("List = %q, %v; want pdf and zip", ids, err)
		}
	})
	t.Run("gives a skill's bytes, without its suites and secrets", func(t *testing.T) { testContent(t, source) })
	t.Run("says what is missing", func(t *testing.T) {
		if _, err := source.Open(t.Context(), "none"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("opening a missing skill: %v; want fs.ErrNotExist", err)
		}
		if _, err := fs.ReadFile(mustOpen(t, source), "references/none.md"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading a missing file: %v; want fs.ErrNotExist", err)
		}
	})
	t.Run("lets no path out", func(t *testing.T) { testTraversal(t, source) })
	t.Run("refuses an oversized skill, and still gives the others", func(t *testing.T) {
		files := sample()
		files["pdf/assets/huge.bin"] = strings.Repeat("\x00", 32<<20+1)
		source := open(t, files)
		if _, err := skill.Load(t.Context(), source, "pdf"); err == nil || !strings.Contains(err.Error(), "huge.bin") {
			t.Errorf("loading a skill with a file over 32 MiB: %v; want an error that names it", err)
		}
		if _, err := skill.Load(t.Context(), source, "zip"); err != nil {
			t.Errorf("loading the skill beside it: %v", err)
		}
	})
}

func mustOpen(t *testing.T, source skill.Source) fs.FS {
	t.Helper()
	fsys, err := source.Open(t.Context(), "pdf")
	if err != nil {
		t.Fatal(err)
	}
	return fsys
}

func testContent(t *testing.T, source skill.Source) {
	var want []eval.File
	for _, name := range []string{"SKILL.md", "assets/logo.png", "references/forms.md", "scripts/fill.py"} {
		want = append(want, eval.NewFile(name, []byte(sample()["pdf/"+name])))
	}
	s, err := skill.Load(t.Context(), source, "pdf")
	if err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(s.Files, want, func(a, b eval.File) bool { return a.Path == b.Path && a.Hash == b.Hash }) {
		t.Errorf("the files are\n%+v\nwant\n%+v", s.Files, want)
	}
	if a, err := skill.Peek(t.Context(), source, "pdf"); err != nil || a.Description != "Fills forms. Use when given a PDF." {
		t.Errorf("Peek = %+v, %v; want the description", a, err)
	}
}

func testTraversal(t *testing.T, source skill.Source) {
	for _, id := range []string{"", ".", "..", "../pdf", "/pdf", "zip/../pdf", "pdf/references", `..\pdf`, "pdf?x=1", "%2e%2e"} {
		if _, err := source.Open(t.Context(), id); err == nil {
			t.Errorf("the id %q was opened", id)
		}
	}
	fsys := mustOpen(t, source)
	for _, name := range []string{"../outside.txt", "../zip/SKILL.md", "/SKILL.md", "references/../../outside.txt", `..\outside.txt`, "%2e%2e/outside.txt"} {
		if data, err := fs.ReadFile(fsys, name); err == nil {
			t.Errorf("the path %q gave %q", name, data)
		}
	}
}
