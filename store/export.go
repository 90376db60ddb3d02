package store

import (
	"context"
	"os"
	"path/filepath"
)

// keepOnlyRun leaves run ?1 and what it rests on.
var keepOnlyRun = []string{
	`DELETE FROM notes WHERE run_id IS NOT ?1`,
	`DELETE FROM studies WHERE ?1`,
	`DELETE FROM runs WHERE id != ?1`,
	`DELETE FROM trials WHERE id NOT IN (SELECT trial_id FROM results WHERE run_id = ?1 UNION SELECT coalesce(trial_id, '') FROM notes)`,
	`DELETE FROM picks WHERE winner NOT IN (SELECT trial_id FROM results WHERE run_id = ?1)`,
	`DELETE FROM cases WHERE hash NOT IN (SELECT case_hash FROM run_cases WHERE run_id = ?1)`,
	`DELETE FROM revisions WHERE (skill_id, hash) NOT IN (SELECT skill_id, revision FROM runs, arms WHERE runs.id = ?1)`,
	`DELETE FROM skills WHERE id NOT IN (SELECT skill_id FROM runs WHERE id = ?1)`,
}

const dropUnused = `DELETE FROM summaries; DELETE FROM scans; DELETE FROM searched; INSERT INTO search (search) VALUES ('delete-all');
	DELETE FROM blobs WHERE hash IN (SELECT hash FROM blobs
		EXCEPT SELECT f.value ->> 'hash' FROM works, json_each(body, '$.files') f
		EXCEPT SELECT f.value ->> 'hash' FROM cases, json_each(body, '$.inputs.files') f
		EXCEPT SELECT f.value ->> 'hash' FROM revisions, json_each(files) f)`

// Export writes the history, or with a run's id only that run, as one file that Merge reads.
// It takes the place of any file at path.
func (s *Store) Export(ctx context.Context, path string, runID int64) error {
	dir, err := os.MkdirTemp(filepath.Dir(path), ".lens-export-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	draft := filepath.Join(dir, "lens.db")
	if _, err := s.db.ExecContext(ctx, `VACUUM INTO ?`, draft); err != nil {
		return s.explain(err)
	}
	copied, err := Open(ctx, draft)
	if err != nil {
		return err
	}
	defer copied.Close()
	err = copied.write(ctx, func(tx *writer) error {
		m := &merger{tx: tx}
		for _, query := range keepOnlyRun {
			if runID != 0 {
				m.exec(query, runID)
			}
		}
		m.exec(dropUnused)
		return m.err
	})
	if err != nil {
		return err
	}
	// A second copy holds nothing of what was deleted from the first.
	clean := filepath.Join(dir, "clean.db")
	if _, err := copied.db.ExecContext(ctx, `VACUUM INTO ?`, clean); err != nil {
		return copied.explain(err)
	}
	return os.Rename(clean, path)
}
