package engine

import (
	"context"

	"lens/engine/eval"
)

// StudyHistory is what revising, measuring triggers and ablating need of the store.
type StudyHistory interface {
	Studies(ctx context.Context, skillID int64) ([]eval.Study, error)
	StartStudy(ctx context.Context, study *eval.Study) error
	PutStudy(ctx context.Context, study *eval.Study) error
	EndStudy(ctx context.Context, study *eval.Study) error
	AsideRuns(ctx context.Context, skillID int64) ([]*eval.Run, error)
	AcceptRun(ctx context.Context, runID int64) error
	PutVariant(ctx context.Context, skillID int64, r eval.Revision) error
}
