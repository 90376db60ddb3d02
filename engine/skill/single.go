package skill

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"lens/engine/eval"
)

// Single reads an artifact that is one file as a skill whose revision holds that file.
func Single(kind eval.Kind, name string, file eval.File) (*Skill, error) {
	a := ParseArtifact(kind, name, file.Path, file.Data)
	if a.Fault != nil {
		return nil, *a.Fault
	}
	body := strings.TrimSpace(a.Body)
	if body == "" {
		return nil, eval.Problem{Path: file.Path, Message: "is empty; write the instructions in it"}
	}
	first, _, _ := strings.Cut(body, "\n")
	file.Path = filepath.Base(file.Path)
	return &Skill{Name: a.Name, Description: cmp.Or(a.Description, first), Body: body, BodyLine: a.BodyLine, File: file.Path, Files: []eval.File{file}}, nil
}

// ReadGitFile reads one file as it was at a git ref.
func ReadGitFile(ctx context.Context, file, ref string) (eval.File, error) {
	at, t, err := locateAt(ctx, filepath.Dir(file), ref)
	if err != nil {
		return eval.File{}, err
	}
	name := path.Join(at.path, filepath.Base(file))
	if mode, size, err := t.stat(name); err != nil || !mode.IsRegular() || size > maxArtifactBytes {
		return eval.File{}, eval.Problem{Path: file, Message: fmt.Sprintf("was not a file of at most %d MiB at git ref %q; name a later commit", maxArtifactBytes>>20, ref)}
	}
	data, err := t.read(name)
	return eval.NewFile(file, data), err
}
