package engine

import (
	"context"
	"fmt"
	"slices"

	"lens/engine/compare"
	"lens/engine/eval"
)

// Compare sets revision b against revision a, on the trials that the history already holds. With a
// run's id as asOf, it uses only that run and those before it.
func (e *Engine) Compare(ctx context.Context, skillID int64, a, b string, asOf int64) (*Review, error) {
	s, err := e.story(ctx, skillID)
	if err != nil {
		return nil, err
	}
	stored, err := e.revisions(ctx, s)
	if err != nil {
		return nil, err
	}
	baseline, err := findRevision(stored, a)
	if err != nil {
		return nil, err
	}
	candidate, err := findRevision(stored, b)
	if err != nil {
		return nil, err
	}
	if baseline.Hash == candidate.Hash {
		return nil, missing("both sides are %s; name two different revisions", candidate.Name())
	}
	runs := s.runs
	if asOf != 0 {
		at := s.position(asOf)
		if at < 0 {
			return nil, missing("this skill has no run %d", asOf)
		}
		runs = runs[:at+1]
	}
	before, after, err := records(runs, baseline, candidate)
	if err != nil {
		return nil, err
	}
	review, err := remember(e, fmt.Sprintf("comparison %d %s %s %d", skillID, baseline.Hash, candidate.Hash, asOf), runsOf(before, after), func() (*compare.Review, error) {
		across, err := e.across(ctx, before, after)
		if err != nil {
			return nil, err
		}
		across.AsOf = asOf
		return compare.Of(across), nil
	})
	if err != nil {
		return nil, err
	}
	return &Review{Review: review}, nil
}

// Gate applies the settings' gate to a review.
func Gate(review *Review, settings Settings) []compare.Reason {
	return review.Gated().Gate(settings.rules(review.Run.Skill))
}

// across loads each run once, but for those that the caller already has.
func (e *Engine) across(ctx context.Context, before, after compare.RevisionArms, have ...*eval.Run) (_ *eval.Run, err error) {
	loaded := map[int64]*eval.Run{}
	for _, r := range have {
		loaded[r.ID] = r
	}
	for _, record := range []compare.RevisionArms{after, before} {
		for i, arm := range record.Arms {
			if loaded[arm.Run.ID] == nil {
				if loaded[arm.Run.ID], err = e.withCases(ctx, arm.Run); err != nil {
					return nil, err
				}
			}
			record.Arms[i].Run = loaded[arm.Run.ID]
		}
	}
	return compare.Across(before, after), nil
}

func runsOf(before, after compare.RevisionArms) []*eval.Run {
	var runs []*eval.Run
	for _, arm := range slices.Concat(before.Arms, after.Arms) {
		runs = append(runs, arm.Run)
	}
	return runs
}

// records picks the runs that stand for each revision: the newest, under a setup that both have
// been run with if there is one.
func records(runs []*eval.Run, a, b eval.Revision) (before, after compare.RevisionArms, err error) {
	as, bs := armsOf(runs, a), armsOf(runs, b)
	if len(as) == 0 {
		return before, after, neverRun(a)
	}
	if len(bs) == 0 {
		return before, after, neverRun(b)
	}
	firstA, firstB := 0, 0
	for j, arm := range bs {
		i := slices.IndexFunc(as, func(other compare.RunArm) bool { return other.Run.ID == arm.Run.ID })
		if i < 0 {
			i = slices.IndexFunc(as, func(other compare.RunArm) bool { return sameSetup(other.Run, arm.Run) })
		}
		if i >= 0 {
			firstA, firstB = i, j
			break
		}
	}
	a.Files, b.Files = nil, nil
	return compare.RevisionArms{Revision: a, Arms: covering(as[firstA:])}, compare.RevisionArms{Revision: b, Arms: covering(bs[firstB:])}, nil
}

func sameSetup(a, b *eval.Run) bool {
	return a.Setup == b.Setup && (a.Source == nil) == (b.Source == nil)
}

func neverRun(r eval.Revision) error {
	return notFound(fmt.Sprintf("%s has no trials to compare yet; lens run --baseline %s makes them", r.Name(), r.Name()))
}

// armsOf lists the revision's arms, newest first.
func armsOf(runs []*eval.Run, r eval.Revision) []compare.RunArm {
	var arms []compare.RunArm
	for _, run := range slices.Backward(runs) {
		if i := slices.IndexFunc(run.Arms, func(arm eval.Arm) bool { return arm.Revision.Hash == r.Hash }); i >= 0 {
			arms = append(arms, compare.RunArm{Run: run, Arm: run.Arms[i].Name})
		}
	}
	return arms
}

// covering goes back under the first arm's setup until it meets a run that finished the whole suite.
func covering(arms []compare.RunArm) []compare.RunArm {
	var used []compare.RunArm
	for _, arm := range arms {
		if !sameSetup(arm.Run, arms[0].Run) {
			continue
		}
		if used = append(used, arm); arm.Run.Status == eval.Done && !arm.Run.Partial {
			break
		}
	}
	return used
}
