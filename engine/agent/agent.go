// Package agent holds those who answer a prompt.
package agent

import (
	"context"
	"encoding/json"

	"lens/engine/eval"
)

// Agent answers cases. Its methods may be called from many goroutines.
type Agent interface {
	// Setup identifies the agent and all that shapes its answers.
	Setup() eval.Setup
	// Meets reports whether the agent can give a case what it needs.
	Meets(need eval.Need) bool
	// Answer runs one trial. A fault of that trial alone goes in Answer.Error. An error is for
	// what would break every trial, such as a refused key, and stops the run.
	Answer(ctx context.Context, task Task) (Answer, error)
}

// Task is a case in one arm. It holds nothing of the checks or the expected output.
type Task struct {
	Inputs eval.Inputs
	Skill  *Skill // nil in the arm with no skill
	// Siblings are other skills that the agent may choose, in either arm.
	Siblings []*Skill
	// StopAtChoice ends the trial, without a failure, once Receipt.Chosen is known.
	StopAtChoice bool
}

// Skill is a revision, ready to hand to an agent.
type Skill struct {
	Name        string
	Description string
	Body        string      // SKILL.md below its front matter
	Files       []eval.File // the whole revision, SKILL.md included
}

// Answer is how a trial went.
type Answer struct {
	eval.Record
	eval.Work
}

// Model answers a single question with no tools, as the judge does.
type Model interface {
	// Ask returns a *StopError for what would break every question, and any other error for a
	// fault of this one.
	Ask(ctx context.Context, q Question) (Reply, error)
}

// Question is a request for JSON.
type Question struct {
	System string
	User   string
	Schema json.RawMessage // asked for as structured output where the server takes it
}

// Reply is a model's answer to a Question.
type Reply struct {
	Text      string
	Truncated bool
	Usage     eval.Usage
}

// StopError is a fault that only the user can mend, so that going on would waste time or money.
type StopError struct {
	Message string // what happened, and the fix
}

func (e *StopError) Error() string { return e.Message }
