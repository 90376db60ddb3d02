package store

import "context"

// Summary returns what PutSummary saved for the run under this stamp, or nil.
func (s *Store) Summary(ctx context.Context, runID int64, stamp string) ([]byte, error) {
	return first[[]byte](ctx, s, `SELECT body FROM summaries WHERE run_id = ? AND stamp = ?`, runID, stamp)
}

// PutSummary saves totals that would be slow to work out for every page.
func (s *Store) PutSummary(ctx context.Context, runID int64, stamp string, body []byte) error {
	return s.write(ctx, func(tx *writer) error {
		_, err := tx.Exec(`INSERT OR REPLACE INTO summaries (run_id, stamp, body) SELECT id, ?, ? FROM runs WHERE id = ?`, stamp, body, runID)
		return err
	})
}
