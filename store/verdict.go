package store

import (
	"context"

	"lens/engine/eval"
)

type verdictRow struct {
	ID        int64
	TrialID   string `db:"trial_id"`
	CheckHash string `db:"check_hash"`
	Judge     jsonOf[eval.Judge]
	Outcome   eval.Outcome
	Reason    string
	Spans     jsonOf[[]eval.Span]
	Absence   bool
	Flag      string
	Usage     jsonOf[*eval.Usage]
	CreatedAt moment `db:"created_at"`
}

// AddVerdicts stores those of the verdicts that are new, and fills in their ids. No run uses them yet.
func (s *Store) AddVerdicts(ctx context.Context, trialID string, verdicts []eval.Verdict) error {
	return s.write(ctx, func(tx *writer) error { return addVerdicts(tx, trialID, verdicts) })
}

func addVerdicts(tx *writer, trialID string, verdicts []eval.Verdict) error {
	for i, v := range verdicts {
		if v.ID == 0 && v.Outcome != eval.NotGraded {
			if err := addVerdict(tx, trialID, &verdicts[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func addVerdict(tx *writer, trialID string, v *eval.Verdict) error {
	done, err := tx.Exec(`INSERT INTO verdicts (trial_id, check_hash, judge, outcome, reason, spans, absence, flag, usage, created_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		trialID, v.Check, asJSON(v.Judge), v.Outcome, v.Reason, asJSON(v.Spans), v.Absence, v.Flag, asJSON(v.Usage), now())
	if err != nil {
		return err
	}
	v.ID, err = done.LastInsertId()
	return err
}

// Verdicts returns every verdict ever given on the trials, by trial and oldest first.
func (s *Store) Verdicts(ctx context.Context, trialIDs ...string) (map[string][]eval.Verdict, error) {
	rows, err := all(ctx, s, same[verdictRow],
		`SELECT * FROM verdicts WHERE trial_id IN (SELECT value FROM json_each(?)) ORDER BY id`, asJSON(trialIDs))
	byTrial := map[string][]eval.Verdict{}
	for _, r := range rows {
		byTrial[r.TrialID] = append(byTrial[r.TrialID], eval.Verdict{
			ID: r.ID, Check: r.CheckHash, Judge: r.Judge.V, Outcome: r.Outcome, Reason: r.Reason, Spans: r.Spans.V,
			Absence: r.Absence, Flag: r.Flag, Usage: r.Usage.V, CreatedAt: r.CreatedAt.time(),
		})
	}
	return byTrial, err
}
