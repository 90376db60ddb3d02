package store

import (
	"context"

	"github.com/jmoiron/sqlx"

	"lens/engine/eval"
)

// Enter puts trials and their verdicts in their places in a run, all or none.
func (s *Store) Enter(ctx context.Context, runID int64, entries ...eval.Entry) error {
	return s.write(ctx, func(tx *sqlx.Tx) error { return enterAll(tx, runID, entries) })
}

func enterAll(tx *sqlx.Tx, runID int64, entries []eval.Entry) error {
	for _, e := range entries {
		if err := enter(tx, runID, e); err != nil {
			return err
		}
	}
	return touch(tx, runID)
}

func enter(tx *sqlx.Tx, runID int64, e eval.Entry) error {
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

type resultRow struct {
	trialRow
	CaseKey    string `db:"case_key"`
	Arm        string
	Repeat     int
	Cached     bool
	Marks      marks
	JudgeUsage jsonOf[*eval.Usage] `db:"judge_usage"`
}

// results returns a run's results by case key, in order of arm and repeat.
func (s *Store) results(ctx context.Context, runID int64) (map[string][]eval.Result, error) {
	rows, err := all(ctx, s, same[resultRow], `SELECT case_key, arm, repeat, cached, r.cost_usd, marks, judge_usage, `+trialColumns+`
		FROM results r JOIN trials t ON t.id = r.trial_id WHERE run_id = ? ORDER BY case_key, arm, repeat`, runID)
	byCase := map[string][]eval.Result{}
	for _, row := range rows {
		r := row.result()
		r.RunID, r.Arm, r.Repeat, r.Cached, r.Marks, r.JudgeUsage = runID, row.Arm, row.Repeat, row.Cached, row.Marks, row.JudgeUsage.V
		byCase[row.CaseKey] = append(byCase[row.CaseKey], r)
	}
	return byCase, err
}

// Regrade swaps a run's checks and the verdicts it uses in one step, so that it is never half one
// grading and half another. It returns eval.ErrConflict while another process is working on the run.
func (s *Store) Regrade(ctx context.Context, run *eval.Run, entries []eval.Entry) error {
	if err := s.claim(ctx, run.UID); err != nil {
		return err
	}
	defer s.release(run.UID)
	return s.write(ctx, func(tx *sqlx.Tx) error {
		if err := putRun(tx, run); err != nil {
			return err
		}
		return enterAll(tx, run.ID, entries)
	})
}
