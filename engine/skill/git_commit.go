package skill

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/git"
)

// commit is a tree held by git.
type commit struct {
	run     func(args ...string) ([]byte, error)
	objects map[string]object
	names   map[string][]string
}

type object struct {
	id   string
	mode fs.FileMode
	size int64
}

var gitModes = map[string]fs.FileMode{"040000": fs.ModeDir, "100644": 0o644, "100755": 0o755, "120000": fs.ModeSymlink, "160000": fs.ModeDir}

// locateAt is locate for a folder as it was at a git ref.
func locateAt(ctx context.Context, dir, ref string) (place, *commit, error) {
	at, err := locate(dir)
	if err != nil {
		return at, nil, err
	}
	c, err := openCommit(ctx, at.project, ref)
	if err != nil && ctx.Err() == nil {
		return at, nil, eval.Problem{Path: dir, Message: fmt.Sprintf("cannot be read at git ref %q: %v", ref, err)}
	}
	return at, c, ctx.Err()
}

func openCommit(ctx context.Context, project, ref string) (*commit, error) {
	c := &commit{
		run:     func(args ...string) ([]byte, error) { return git.Run(ctx, project, args...) },
		objects: map[string]object{".": {mode: fs.ModeDir}},
		names:   map[string][]string{},
	}
	id, err := c.run("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if _, silent := errors.AsType[*exec.ExitError](err); silent {
		return nil, errors.New("git knows no such commit; check the name, or fetch it if the clone is shallow")
	} else if err != nil {
		return nil, err
	}
	listing, err := c.run("ls-tree", "-r", "-t", "-l", "-z", string(bytes.TrimSpace(id)))
	for line := range strings.SplitSeq(string(listing), "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 4 && name != "./" {
			size, _ := strconv.ParseInt(fields[3], 10, 64) // a folder's is "-"
			c.objects[name] = object{id: fields[2], mode: gitModes[fields[0]], size: size}
			c.names[path.Dir(name)] = append(c.names[path.Dir(name)], path.Base(name))
		}
	}
	return c, err
}

func (c *commit) list(dir string) ([]string, error) { return slices.Clone(c.names[dir]), nil }

func (c *commit) stat(name string) (fs.FileMode, int64, error) {
	o, ok := c.objects[name]
	if !ok {
		return 0, 0, fs.ErrNotExist
	}
	return o.mode, o.size, nil
}

func (c *commit) target(link string) (string, error) {
	target, err := c.run("cat-file", "blob", c.objects[link].id)
	return string(target), err
}

// read converts line ends as a checkout would.
func (c *commit) read(name string) ([]byte, error) {
	return c.run("cat-file", "--filters", "--path="+name, c.objects[name].id)
}
