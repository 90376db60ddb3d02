package store

import (
	"context"

	"github.com/jmoiron/sqlx"

	"lens/engine/eval"
)

type overruleRow struct {
	ID        string
	TrialID   string `db:"trial_id"`
	CheckHash string `db:"check_hash"`
	Outcome   eval.Outcome
	Reason    string
	CreatedAt moment `db:"created_at"`
}

func (r overruleRow) overrule() eval.Overrule {
	return eval.Overrule{ID: r.ID, TrialID: r.TrialID, Check: r.CheckHash, Outcome: r.Outcome, Reason: r.Reason, CreatedAt: r.CreatedAt.time()}
}

// Overrules returns a trial's overrules, oldest first. The last for a check stands.
func (s *Store) Overrules(ctx context.Context, trialID string) ([]eval.Overrule, error) {
	return s.overrules(ctx, `trial_id = ?`, trialID)
}

func (s *Store) overrules(ctx context.Context, where string, arg any) ([]eval.Overrule, error) {
	return all(ctx, s, overruleRow.overrule, `SELECT * FROM overrules WHERE `+where+` ORDER BY created_at, id`, arg)
}

// AddOverrule records a reviewer's verdict. It counts in every run that uses the trial.
func (s *Store) AddOverrule(ctx context.Context, o eval.Overrule) error {
	return s.write(ctx, func(tx *sqlx.Tx) error {
		_, err := tx.Exec(`INSERT INTO overrules (id, trial_id, check_hash, outcome, reason, created_at) VALUES (?, ?, ?, ?, ?, ?)`,
			o.ID, o.TrialID, o.Check, o.Outcome, o.Reason, at(o.CreatedAt))
		if err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE runs SET edition = edition + 1 WHERE id IN (SELECT run_id FROM results WHERE trial_id = ?)`, o.TrialID)
		return err
	})
}
