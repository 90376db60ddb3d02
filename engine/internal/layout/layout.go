// Package layout knows where skills, suites and results lie in a project.
package layout

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// SkillFile is the name of a skill's main file. Any letter case is accepted.
const SkillFile = "SKILL.md"

var (
	litter = regexp.MustCompile(`(?i)^(\.git|\.lens|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|__MACOSX|__pycache__|node_modules|\.venv|\..*\.sw[a-p]|.*~|\.#.*)$`)
	// results are the folders that only an evaluation tool makes.
	results = regexp.MustCompile(`(?i)^(iteration[-_](\d+|master|main)|(\w+[-_])?(with|without)_skills?|(old|new)_skill|skill[-_]snapshots?|optimized-skill|` +
		`skills-workspace|\.skills-evals|\.agentskills|\.eval-magic)$`)
	workspace = regexp.MustCompile(`(?i)(workspaces?|benchmarks?|results|runs|-eval)$`)
	suiteFile = regexp.MustCompile(`(?i)^(.*[._-]evals?|evals?|(test[-_])?cases)\.(json|ya?ml)$`)
	version   = regexp.MustCompile(`^v\d+$`)
)

// IsLitter reports whether a file or folder was left by an operating system, an editor or a tool.
func IsLitter(name string) bool {
	// A walk asks about every name, and few hold any of the marks that the pattern needs.
	return (strings.ContainsAny(name, "_~") || strings.HasPrefix(name, ".") || hasAny(name, ".db", ".ini")) && litter.MatchString(name)
}

func hasAny(name string, parts ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// IsEvals reports whether a folder has the name that suites and their fixtures are kept under.
func IsEvals(name string) bool { return strings.EqualFold(name, "evals") }

// IsSuiteName reports whether a file outside an evals folder is named like a suite.
func IsSuiteName(name string) bool { return IsData(name) && suiteFile.MatchString(name) }

// IsData reports whether a file is named as JSON or YAML.
func IsData(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
}

// IsVersion reports whether a folder is named as Skill Eval names its rounds.
func IsVersion(name string) bool { return version.MatchString(name) }

// IsResults reports whether a folder, holding the given names, is an evaluation's output.
func IsResults(name string, holds []string) bool {
	// As in IsLitter, the patterns are spared the many names that lack their marks.
	if hasAny(name, "iteration", "_skill", "snapshot", "optimized-", "skills-", ".") && results.MatchString(name) {
		return true
	}
	return MainFile(holds) == "" && hasAny(name, "workspace", "benchmark", "results", "runs", "-eval") && workspace.MatchString(name) && slices.ContainsFunc(holds, func(held string) bool {
		return results.MatchString(held) && !strings.HasPrefix(held, ".") && held != "skills-workspace" || held == "benchmark.json"
	})
}

// MainFile picks SKILL.md from a folder's names, or returns "".
func MainFile(names []string) string {
	if slices.Contains(names, SkillFile) {
		return SkillFile
	}
	for _, name := range names {
		if strings.EqualFold(name, SkillFile) {
			return name
		}
	}
	return ""
}

// Names lists a folder in order. One that cannot be read holds nothing.
func Names(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names
}

var (
	repositoryMarks = []string{".git"}
	settingsMarks   = []string{"lens.toml", "skill-lens.toml", "skills-evals.config.json"}
)

// Project returns the repository that the absolute path dir lies in or, outside any, the nearest
// folder with a settings file. The home folder is never a project, even when it is kept in git.
func Project(dir string) (root string, found bool) {
	home := userHome()
	for _, markers := range [][]string{repositoryMarks, settingsMarks} {
		for at := dir; at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
			for _, marker := range markers {
				if _, err := os.Lstat(filepath.Join(at, marker)); err == nil {
					return at, true
				}
			}
		}
	}
	return dir, false
}

// Real returns path as an absolute one without symbolic links.
func Real(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

// Within reports whether path is dir or lies under it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
