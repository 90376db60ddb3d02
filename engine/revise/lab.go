package revise

import (
	"context"

	"lens/engine/agent"
	"lens/engine/eval"
	"lens/engine/skill"
)

// Lab is where a study's requests go and its findings are kept.
type Lab interface {
	agent.Model
	// Try makes a run, or finishes the one that was begun, and returns it with its cases.
	Try(ctx context.Context, t Experiment) (*eval.Run, error)
	// Failure loads the words of a trial.
	Failure(ctx context.Context, c eval.Case, r eval.Result) (Failure, error)
	// Store records a revision. One with a label is only tried out, and takes no number.
	Store(ctx context.Context, s *skill.Skill, label string) (Version, error)
	Load(ctx context.Context, v Version) (*skill.Skill, error)
	Accept(ctx context.Context, run int64) error
	// Save stores the findings so far, so that an interruption loses nothing that was paid for.
	Save(ctx context.Context) error
}

// Experiment asks for a run.
type Experiment struct {
	Purpose eval.Purpose
	Round   int       // runs share trials only within one purpose and round
	Arms    []Version // the candidate, then the baseline if there is one
	Without []string  // keys of cases
	Repeats int       // 0 leaves it to the study
}
