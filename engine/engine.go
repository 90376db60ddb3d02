// Package engine holds the use cases of lens, written once for the command line, the dashboard and
// programs that embed it.
package engine

import (
	"context"

	"lens/engine/eval"
	"lens/engine/run"
)

// History is what the engine needs of the store.
type History interface {
	run.History
	StudyHistory

	Skills(ctx context.Context) ([]eval.Skill, error)
	Edition(ctx context.Context, skillID int64) (int64, error)
	PutSkill(ctx context.Context, skill *eval.Skill) error
	Revisions(ctx context.Context, skillID int64) ([]eval.Revision, error)
	PutRevision(ctx context.Context, skillID int64, r *eval.Revision) error
	Run(ctx context.Context, id int64) (*eval.Run, error)
	DropEmptyRun(ctx context.Context, id int64) error
	Summary(ctx context.Context, runID int64, stamp string) ([]byte, error)
	PutSummary(ctx context.Context, runID int64, stamp string, body []byte) error
	Notes(ctx context.Context, skillID int64) ([]eval.Note, error)
	Decisions(ctx context.Context, skillID int64) ([]eval.Decision, error)
	Overrules(ctx context.Context, trialID string) ([]eval.Overrule, error)

	Picks(ctx context.Context, pairs []string) ([]eval.Pick, error)
	PutPick(ctx context.Context, pick eval.Pick) error

	RunFrom(ctx context.Context, origin string) (*eval.Run, error)
	Import(ctx context.Context, in eval.Import) error
	SetSource(ctx context.Context, runID int64, source *eval.Source) error
	Scan(ctx context.Context, root string) ([]byte, error)
	PutScan(ctx context.Context, root string, body []byte) error
}

// Engine works on one history.
type Engine struct {
	History History
	// Project is the folder that skills' paths are relative to, so that it can be moved or cloned.
	Project string

	memory *memory // nil unless it came from WithMemory
}
