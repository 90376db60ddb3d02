package skill

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/git"
	"lens/engine/internal/layout"
)

// ReadGit reads the folder dir as it was at a git ref. The same content gives the same files as ReadDir.
func ReadGit(ctx context.Context, dir, ref string) (*Skill, error) {
	at, err := locate(dir)
	if err != nil {
		return nil, err
	}
	t, err := openCommit(ctx, at.project, ref)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, eval.Problem{Path: dir, Message: fmt.Sprintf("cannot be read at git ref %q: %v", ref, err)}
	}
	if names, _ := t.list(at.path); layout.MainFile(names) == "" {
		return nil, eval.Problem{Path: dir, Message: fmt.Sprintf("held no SKILL.md at git ref %q; name a later commit", ref)}
	}
	c := collector{tree: t, shown: dir, project: at.project}
	s, err := c.skill(at.path, at.name)
	if problem, ok := errors.AsType[eval.Problem](err); ok {
		problem.Message += fmt.Sprintf(" (at git ref %q)", ref)
		return nil, problem
	}
	return s, err
}

// ChangedSince lists the files of dir's repository that differ from where ref and HEAD parted, new and
// deleted ones included. The paths are absolute.
func ChangedSince(ctx context.Context, dir, ref string) (base string, paths []string, err error) {
	at, err := locate(dir)
	if err != nil {
		return "", nil, err
	}
	out, err := git.Run(ctx, at.project, "merge-base", "--end-of-options", ref, "HEAD")
	if err != nil {
		return "", nil, fmt.Errorf("git finds no commit that %s and HEAD share (%w); check the name, or fetch more history if the clone is shallow", ref, err)
	}
	base = string(bytes.TrimSpace(out))
	tracked, errTracked := git.Run(ctx, at.project, "diff", "--name-only", "--no-renames", "-z", base, "--")
	added, errAdded := git.Run(ctx, at.project, "ls-files", "-z", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(string(tracked)+string(added), "\x00") {
		if name != "" {
			paths = append(paths, join(at.project, name))
		}
	}
	return base, paths, errors.Join(errTracked, errAdded)
}

// ignoredByGit returns paths from the project's top. Without git or a repository nothing is ignored.
func ignoredByGit(ctx context.Context, at place) (map[string]bool, error) {
	if _, err := os.Lstat(join(at.project, ".git")); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	dir := join(at.project, at.path)
	// A skill that is ignored whole, as under an ignored .claude, is still a skill.
	if _, err := git.Run(ctx, at.project, "check-ignore", "--quiet", "./"+path.Join(at.path, layout.MainFile(layout.Names(dir)))); err == nil {
		return nil, nil
	}
	return listIgnored(ctx, at)
}

func listIgnored(ctx context.Context, at place) (map[string]bool, error) {
	if _, err := os.Lstat(join(at.project, ".git")); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	out, err := git.Run(ctx, at.project, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", git.Literal(at.path))
	if errors.Is(err, exec.ErrNotFound) || err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, nil
	}
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(string(out), "\x00") {
		if name != "" {
			ignored[path.Clean(name)] = true
		}
	}
	return ignored, err
}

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
