package agent

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"lens/engine/eval"
)

// What one trial may write.
const (
	maxFileBytes    = 1_000_000
	maxWrittenFiles = 200
	maxWrittenBytes = 5_000_000
)

// workspace is one trial's folder. Every path goes through root, which keeps it inside.
type workspace struct {
	root    *os.Root
	inputs  []eval.File
	written map[string]int // sizes by path
}

func newWorkspace(inputs []eval.File) (*workspace, error) {
	dir, err := os.MkdirTemp("", "lens-trial-")
	if err != nil {
		return nil, fmt.Errorf("make the trial's folder: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		_ = os.Remove(dir)
		return nil, fmt.Errorf("open the trial's folder: %w", err)
	}
	w := &workspace{root: root, inputs: inputs, written: map[string]int{}}
	for _, f := range inputs {
		if err := w.put(f.Path, f.Data); err != nil {
			w.remove()
			return nil, err
		}
	}
	return w, nil
}

// remove ignores failure, which would only leave a temporary folder behind.
func (w *workspace) remove() {
	_ = w.root.Close()
	_ = os.RemoveAll(w.root.Name())
}

func (w *workspace) has(name string) bool {
	info, err := w.root.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// objection says why the agent may not write a file, or is empty.
func (w *workspace) objection(name string, size int) string {
	files, total := 1, size
	for other, n := range w.written {
		if other != name {
			files, total = files+1, total+n
		}
	}
	if size > maxFileBytes || files > maxWrittenFiles || total > maxWrittenBytes {
		return fmt.Sprintf("the limits are %d bytes a file, %d files and %d bytes in all", maxFileBytes, maxWrittenFiles, maxWrittenBytes)
	}
	if info, err := w.root.Stat(name); err == nil && info.IsDir() {
		return fmt.Sprintf("%q is a folder", name)
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if w.has(dir) {
			return fmt.Sprintf("%q is a file, not a folder", dir)
		}
	}
	return ""
}

func (w *workspace) write(name string, data []byte) error {
	w.written[name] = len(data)
	return w.put(name, data)
}

func (w *workspace) put(name string, data []byte) error {
	err := w.root.MkdirAll(path.Dir(name), 0o700)
	if err == nil {
		err = w.root.WriteFile(name, data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("write %s in the trial's folder: %w", name, err)
	}
	return nil
}

// list returns the paths of the files, sorted.
func (w *workspace) list() ([]string, error) {
	var paths []string
	err := fs.WalkDir(w.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, name)
		}
		return err
	})
	slices.Sort(paths)
	return paths, err
}

// changes compares the folder with its inputs.
func (w *workspace) changes() (files []eval.File, deleted []string, err error) {
	paths, err := w.list()
	if err != nil {
		return nil, nil, fmt.Errorf("list the trial's folder: %w", err)
	}
	before := make(map[string][]byte, len(w.inputs))
	for _, f := range w.inputs {
		before[f.Path] = f.Data
		if _, kept := slices.BinarySearch(paths, f.Path); !kept {
			deleted = append(deleted, f.Path)
		}
	}
	for _, name := range paths {
		data, err := w.root.ReadFile(name)
		if err != nil {
			return nil, nil, fmt.Errorf("read the trial's folder: %w", err)
		}
		if old, given := before[name]; !given || !bytes.Equal(old, data) {
			files = append(files, eval.NewFile(name, data))
		}
	}
	return files, deleted, nil
}
