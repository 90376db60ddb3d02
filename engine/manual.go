package engine

import (
	"cmp"
	"fmt"
	"path/filepath"

	"lens/engine/agent"
	"lens/engine/compare"
	"lens/internal/words"
)

func (c *cast) byHand() *agent.Manual {
	if c.manual == nil {
		dir, _ := filepath.Abs(cmp.Or(c.settings.Dispatch, filepath.Join(c.project, homeFolder, "manual")))
		if c.manual = agent.NewManual(dir, c.grading.Permissions.Hidden); c.settings.Dispatch == "" {
			c.blocked = cmp.Or(c.blocked, checkHomeFolder(c.project))
		}
	}
	return c.manual
}

// waitingReason writes the list of tasks that were handed out, and names those that have no answer.
func (p *Plan) waitingReason() ([]compare.Reason, error) {
	if p.manual == nil || p.Free() {
		return nil, nil
	}
	path, missing, err := p.manual.Dispatch()
	if err != nil || len(missing) == 0 {
		return nil, err
	}
	const most = 20
	reasons := []compare.Reason{{Code: "waiting", Message: fmt.Sprintf("waiting for %s: carry out the tasks in %s, and then give the same command again",
		words.Count(len(missing), "answer"), path)}}
	for _, name := range missing[:min(len(missing), most)] {
		reasons = append(reasons, compare.Reason{Code: "answer-missing", Message: "no answer yet: " + name})
	}
	return reasons, nil
}
