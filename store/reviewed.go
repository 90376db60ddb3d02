package store

import (
	"context"
)

// Reviewed returns the keys of the run's cases that a reviewer has finished with.
func (s *Store) Reviewed(ctx context.Context, runID int64) (map[string]bool, error) {
	keys, err := all(ctx, s, same[string], `SELECT case_key FROM reviewed WHERE run_id = ?`, runID)
	reviewed := make(map[string]bool, len(keys))
	for _, key := range keys {
		reviewed[key] = true
	}
	return reviewed, err
}

// SetReviewed records whether a reviewer has finished with a case.
func (s *Store) SetReviewed(ctx context.Context, runID int64, caseKey string, reviewed bool) error {
	return s.write(ctx, func(tx *writer) error { return setReviewed(tx, runID, caseKey, reviewed) })
}

func setReviewed(tx *writer, runID int64, caseKey string, reviewed bool) error {
	query := `DELETE FROM reviewed WHERE run_id = ? AND case_key = ?`
	if reviewed {
		query = `INSERT OR IGNORE INTO reviewed (run_id, case_key) VALUES (?, ?)`
	}
	_, err := tx.Exec(query, runID, caseKey)
	return err
}
