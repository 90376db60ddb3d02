package agent

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Installation is what is known of one CLI on this machine.
type Installation struct {
	Name    string
	Path    string // empty if it is not installed
	Version string
	Tried   string // the version that lens was tested with; empty for none
	Fault   string // why it cannot run
}

// Installed lists the CLIs that are on PATH, without starting any.
func Installed() []string {
	var names []string
	for _, a := range adapters {
		if _, err := exec.LookPath(a.program); err == nil {
			names = append(names, a.name)
		}
	}
	return names
}

// Survey asks each coding agent for its version.
func Survey(ctx context.Context) []Installation {
	known := slices.DeleteFunc(slices.Clone(adapters), func(a *adapter) bool { return a.program == "" })
	found := make([]Installation, len(known))
	var group sync.WaitGroup
	for i, a := range known {
		group.Go(func() {
			c, _ := NewCLI(ctx, Program{Name: a.name}) // the name is known, and an interruption is the caller's to see
			found[i] = Installation{Name: a.name, Path: strings.Join(c.argv, ""), Version: c.version, Tried: a.tried}
			if err := c.Ready(false); err != nil {
				found[i].Fault = err.Error()
			}
		})
	}
	group.Wait()
	return found
}

// PersonalFolders are where the agents keep a user's own skills and plugins.
func PersonalFolders() []string {
	copilotHome := home("COPILOT_HOME", ".copilot")
	return []string{
		filepath.Join(claudeHome(), "skills"), filepath.Join(claudeHome(), "plugins"),
		filepath.Join(codexHome(), "skills"), filepath.Join(codexHome(), "plugins"),
		filepath.Join(copilotHome, "skills"), filepath.Join(copilotHome, "installed-plugins"),
		filepath.Join(geminiHome(), "skills"), filepath.Join(geminiHome(), "extensions"),
		filepath.Join(home("XDG_CONFIG_HOME", ".config"), "opencode", "skills"),
		home("", ".opencode", "skills"), home("", ".cursor", "skills"), home("", ".agents", "skills"),
	}
}
