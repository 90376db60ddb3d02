package skill

import (
	"os"
	"path/filepath"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/layout"
)

// Find returns the skill folders at or under root, sorted, each as reached from root. Root may also
// be a SKILL.md. Copies in result workspaces, snapshots and evals folders are passed over, and a
// folder that symbolic links lead to twice is listed once. The problems are folders it could not read.
func Find(root string) (dirs []string, problems []eval.Problem) {
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		if strings.EqualFold(info.Name(), layout.SkillFile) {
			return []string{filepath.Dir(root)}, nil
		}
		return nil, nil
	}
	folders, problems := layout.Walk(root)
	for _, f := range folders {
		if layout.MainFile(f.Files) != "" {
			dirs = append(dirs, f.Path)
		}
	}
	return dirs, problems
}
