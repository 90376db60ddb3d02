package agent

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"lens/engine/eval"
	"lens/engine/internal/pattern"
)

// What a trial is, whoever answers it.

const defaultTrialTime = 20 * time.Minute

func timeLimit(in eval.Inputs) time.Duration {
	return cmp.Or(time.Duration(in.TimeoutSeconds)*time.Second, defaultTrialTime)
}

func outOfTime(limit time.Duration) string {
	return fmt.Sprintf("the trial did not end within its limit of %s", limit)
}

func outOfSteps(limit int) string {
	return fmt.Sprintf("the agent ran out of steps (the limit is %d)", limit)
}

// failIfSilent takes files for an answer, even without a closing word.
func (a *Answer) failIfSilent() {
	if a.Error+a.Failure == "" && strings.TrimSpace(a.Transcript.Output()) == "" && len(a.Files) == 0 {
		a.Failure = "the agent gave no answer"
	}
}

// turnsOf lists what the user may say, the prompt first.
func turnsOf(in eval.Inputs) []eval.FollowUp {
	return append([]eval.FollowUp{{Prompt: in.Prompt}}, in.FollowUps...)
}

func isDue(f eval.FollowUp, reply string) (bool, error) {
	if f.IfAsked && !strings.ContainsAny(reply, "?？؟") {
		return false, nil
	}
	if f.IfMatches == nil {
		return true, nil
	}
	var found [][2]int
	re, err := pattern.Compile(*f.IfMatches)
	if err == nil {
		found, err = re.FindAll(reply, 1)
	}
	if err != nil {
		return false, fmt.Errorf("the condition of a follow-up: %w", err)
	}
	return len(found) > 0, nil
}
