package store

import (
	"context"
	"fmt"

	"lens/engine/eval"
)

// Enter puts trials and their verdicts in their places in a run, all or none.
func (s *Store) Enter(ctx context.Context, runID int64, entries ...eval.Entry) error {
	return s.write(ctx, func(tx *writer) error { return enterAll(tx, runID, entries) })
}

func enterAll(tx *writer, runID int64, entries []eval.Entry) error {
	for _, e := range entries {
		if err := enter(tx, runID, e); err != nil {
			return err
		}
	}
	return touch(tx, runID)
}

func enter(tx *writer, runID int64, e eval.Entry) error {
	if e.Trial != nil {
		if err := putTrial(tx, e.Trial); err != nil {
			return err
		}
	}
	if err := addVerdicts(tx, e.TrialID, e.Verdicts); err != nil {
		return err
	}
	var usages []eval.Usage
	for _, v := range e.Verdicts {
		if v.Usage != nil {
			usages = append(usages, *v.Usage)
		}
	}
	var judgeUsage *eval.Usage
	if len(usages) > 0 {
		judgeUsage = new(eval.Total(usages...))
	}
	_, err := tx.Exec(`INSERT OR REPLACE INTO results (run_id, case_key, arm, repeat, trial_id, cached, cost_usd, marks, judge_usage)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		runID, e.CaseKey, e.Arm, e.Repeat, e.TrialID, e.Cached, e.CostUSD, marksOf(e.Verdicts), asJSON(judgeUsage))
	return err
}

// results returns a run's results by case key, in order of arm and repeat.
func (s *Store) results(ctx context.Context, runID int64) (map[string][]eval.Result, error) {
	byCase, t := map[string][]eval.Result{}, newTrialScanner()
	var key string
	var repeat int64
	var judgeUsage jsonOf[*eval.Usage]
	columns, last := t.columns(&key, &t.Arm, &repeat, &t.Cached, &t.Usage.CostUSD, (*marks)(&t.Marks), &judgeUsage), 0
	return byCase, s.each(ctx, columns, func() error {
		r, err := t.result()
		r.RunID, r.Repeat, r.JudgeUsage = runID, int(repeat), judgeUsage.V
		list := byCase[key]
		if list == nil {
			list = make([]eval.Result, 0, last) // most cases have as many as the one before
		}
		byCase[key], last = append(list, r), len(list)+1
		return err
	}, `SELECT `+trialColumns+`, case_key, arm, repeat, cached, r.cost_usd, marks, judge_usage
		FROM results r JOIN trials t ON t.id = r.trial_id WHERE run_id = ? ORDER BY case_key, arm, repeat`, runID)
}

// Regrade swaps a run's checks and the verdicts it uses in one step, so that it is never half one
// grading and half another. It returns eval.ErrConflict if another process is working on the run, or has
// since the run was read.
func (s *Store) Regrade(ctx context.Context, run *eval.Run, entries []eval.Entry) error {
	if err := s.claim(ctx, run.UID); err != nil {
		return err
	}
	defer s.release(run.UID)
	return s.write(ctx, func(tx *writer) error {
		var untouched bool
		if err := tx.Get(&untouched, `SELECT EXISTS (SELECT 1 FROM runs WHERE id = ? AND ended_at = ?)`, run.ID, at(run.EndedAt)); err != nil {
			return err
		}
		if !untouched {
			return fmt.Errorf("run %d was resumed or deleted while it was graded; the verdicts are kept, so grade it again: %w", run.ID, eval.ErrConflict)
		}
		if err := putRun(tx, run); err != nil {
			return err
		}
		return enterAll(tx, run.ID, entries)
	})
}
