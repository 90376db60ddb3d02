package store

import (
	"context"
	"slices"
	"strings"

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

// verdictsAtOnce go into one statement, which costs far less than one for each.
const verdictsAtOnce = 16

func addVerdicts(tx *writer, trialID string, verdicts []eval.Verdict) error {
	var fresh []*eval.Verdict
	for i, v := range verdicts {
		if v.ID == 0 && v.Outcome != eval.NotGraded {
			fresh = append(fresh, &verdicts[i])
		}
	}
	for batch := range slices.Chunk(fresh, verdictsAtOnce) {
		args, created := make([]any, 0, 10*len(batch)), int64(now())
		for _, v := range batch {
			args = append(args, trialID, v.Check, asJSON(v.Judge), string(v.Outcome), v.Reason, asJSON(v.Spans), v.Absence, v.Flag, asJSON(v.Usage), created)
		}
		done, err := tx.Exec(`INSERT INTO verdicts (trial_id, check_hash, judge, outcome, reason, spans, absence, flag, usage, created_at)
			VALUES `+strings.Repeat(`, (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, len(batch))[2:], args...)
		if err != nil {
			return err
		}
		last, err := done.LastInsertId()
		if err != nil {
			return err
		}
		// Each row takes the number after the highest so far, and nobody else is writing.
		for i, v := range batch {
			v.ID = last - int64(len(batch)-1-i)
		}
	}
	return nil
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
