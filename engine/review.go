package engine

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"

	"lens/engine/compare"
	"lens/engine/eval"
)

// summaryFormat is part of the stamp on stored summaries. Raise it whenever the same results would
// be summed up differently.
const summaryFormat = 2

// Review is a run, or a comparison across runs, with all that its results show.
type Review struct {
	*compare.Review
	Previous *Overview       // against the last revision run under the same settings; nil if there is none
	Against  *compare.Review // against a baseline file; nil unless one was named
}

// Overview is a review without its cases, and is quick to get for many runs.
type Overview struct {
	Run *eval.Run
	compare.Summary
	Previous *Overview
}

// Overview drops the review's cases.
func (r *Review) Overview() *Overview { return &Overview{r.Run, r.Summary, r.Previous} }

func (e *Engine) load(ctx context.Context, id int64) (*eval.Run, error) {
	r, err := e.History.Run(ctx, id)
	if errors.Is(err, eval.ErrNotFound) {
		return nil, missing("there is no run %d in this history; lens history lists them", id)
	}
	if err != nil {
		return nil, err
	}
	r.Cases, err = e.History.Cases(ctx, id)
	return r, err
}

// Review reviews one run.
func (e *Engine) Review(ctx context.Context, id int64) (*Review, error) {
	r, err := e.load(ctx, id)
	if err != nil {
		return nil, err
	}
	if r.Aside() {
		return &Review{Review: compare.Of(r)}, nil
	}
	runs, err := e.Runs(ctx, r.Skill.ID)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(runs, func(other *eval.Run) bool { return other.ID == id })
	if at < 0 {
		return nil, missing("run %d has just been deleted", id)
	}
	runs[at] = r
	review := &Review{Review: compare.Of(r)}
	overview, err := e.overview(ctx, runs[:at+1], review.Review)
	if err != nil {
		return nil, err
	}
	if review.Previous = overview.Previous; review.Previous != nil {
		review.Recall(&review.Previous.Summary)
	}
	return review, nil
}

// Overviews sums up the last n of a skill's runs, or all of them for n < 0, in the order of Runs.
func (e *Engine) Overviews(ctx context.Context, skillID int64, n int) ([]*Overview, error) {
	runs, err := e.Runs(ctx, skillID)
	if err != nil {
		return nil, err
	}
	if n < 0 || n > len(runs) {
		n = len(runs)
	}
	overviews := make([]*Overview, n)
	for i := range overviews {
		if overviews[i], err = e.overview(ctx, runs[:len(runs)-n+i+1], nil); err != nil {
			return nil, err
		}
	}
	return overviews, nil
}

// overview sums up the last of the runs, from the history's copy where nothing it rests on has changed.
func (e *Engine) overview(ctx context.Context, runs []*eval.Run, review *compare.Review) (*Overview, error) {
	r := runs[len(runs)-1]
	stamp := []any{summaryFormat, r.Edition, r.Status, r.Arms}
	before, after, hasPrevious := previousRecords(runs)
	for _, arm := range slices.Concat(before.Arms, after.Arms) {
		stamp = append(stamp, arm.Run.ID, arm.Run.Edition, arm.Run.Status, arm.Run.Arms)
	}
	overview := &Overview{}
	body, err := e.History.Summary(ctx, r.ID, eval.Fingerprint(stamp))
	if err != nil {
		return nil, err
	}
	if body != nil && json.Unmarshal(body, overview) == nil {
		overview.Run = r
		return overview, nil
	}

	if review == nil {
		loaded := *r
		if loaded.Cases, err = e.History.Cases(ctx, r.ID); err != nil {
			return nil, err
		}
		review = compare.Of(&loaded)
	}
	overview.Summary = review.Summary
	if hasPrevious {
		after.Arms[0].Run = review.Run
		across, err := e.across(ctx, before, after)
		if err != nil {
			return nil, err
		}
		overview.Previous = &Overview{Summary: compare.Of(across).Summary, Run: across}
		across.Cases, across.AsOf = nil, r.ID
	}
	if body, err = json.Marshal(overview); err == nil && r.Status != eval.Running {
		// A history that cannot be written to can still be read, only more slowly.
		_ = e.History.PutSummary(ctx, r.ID, eval.Fingerprint(stamp), body)
	}
	overview.Run = r
	return overview, err
}

// previousRecords sets the last of the runs against the last other revision that ran the same way.
func previousRecords(runs []*eval.Run) (before, after compare.Record, ok bool) {
	r := runs[len(runs)-1]
	candidate := r.Arm(eval.Candidate)
	if candidate == nil || r.Status != eval.Done {
		return before, after, false
	}
	for _, earlier := range slices.Backward(runs) {
		arm := earlier.Arm(eval.Candidate)
		if arm != nil && arm.Revision.Hash != candidate.Revision.Hash && earlier.Status == eval.Done && InSeries(earlier, r) {
			before, after, err := records(runs, arm.Revision, candidate.Revision)
			return before, after, err == nil
		}
	}
	return before, after, false
}

// InSeries reports whether two runs were made the same way, so that only the revision differs.
func InSeries(a, b *eval.Run) bool {
	if a.ID == b.ID {
		return true
	}
	if a.Source == nil || b.Source == nil {
		return a.Source == b.Source && a.Setup == b.Setup
	}
	sameModel := a.Setup.Model == b.Setup.Model || a.Setup.Model == "" || b.Setup.Model == ""
	return sameModel && isIteration(a) && isIteration(b) && path.Dir(a.Source.Origin) == path.Dir(b.Source.Origin)
}
