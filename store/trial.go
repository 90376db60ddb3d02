package store

import (
	"context"
	"fmt"

	"github.com/jmoiron/sqlx"

	"lens/engine/eval"
)

const trialColumns = `t.id, t.created_at, digest, tokens, input_tokens, cached_tokens, output_tokens, milliseconds,
	error, failure, truncated, calls_recorded, receipt`

type trialRow struct {
	ID            string
	CreatedAt     moment `db:"created_at"`
	Digest        string
	Tokens        *int
	InputTokens   *int     `db:"input_tokens"`
	CachedTokens  *int     `db:"cached_tokens"`
	OutputTokens  *int     `db:"output_tokens"`
	CostUSD       *float64 `db:"cost_usd"`
	Milliseconds  *int
	Error         string
	Failure       string
	Truncated     bool
	CallsRecorded bool `db:"calls_recorded"`
	Receipt       jsonOf[eval.Receipt]
}

func (t trialRow) result() eval.Result {
	return eval.Result{TrialID: t.ID, TrialAt: t.CreatedAt.time(), Digest: t.Digest, Record: eval.Record{
		Usage: eval.Usage{
			Tokens: t.Tokens, InputTokens: t.InputTokens, CachedTokens: t.CachedTokens, OutputTokens: t.OutputTokens, CostUSD: t.CostUSD,
		},
		Milliseconds: t.Milliseconds, Error: t.Error, Failure: t.Failure, Truncated: t.Truncated,
		CallsRecorded: t.CallsRecorded, Receipt: t.Receipt.V,
	}}
}

func putTrial(tx *sqlx.Tx, t *eval.Trial) error {
	u := t.Usage
	done, err := tx.Exec(`
		INSERT OR IGNORE INTO trials (id, key, created_at, digest, tokens, input_tokens, cached_tokens, output_tokens, cost_usd,
			milliseconds, error, failure, truncated, calls_recorded, receipt)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		t.ID, t.Key, at(t.CreatedAt), t.Digest(), u.Tokens, u.InputTokens, u.CachedTokens, u.OutputTokens, u.CostUSD,
		t.Milliseconds, t.Error, t.Failure, t.Truncated, t.CallsRecorded, asJSON(t.Receipt))
	if err != nil {
		return err
	}
	if added, err := done.RowsAffected(); err != nil || added == 0 {
		return err
	}
	if _, err := tx.Exec(`INSERT INTO works (trial_id, body) VALUES (?, ?)`, t.ID, asJSON(t.Work)); err != nil {
		return err
	}
	return putBlobs(tx, t.Files)
}

// Reusable returns, for each key that has one, the newest trial that the infrastructure did not break.
func (s *Store) Reusable(ctx context.Context, keys []string) (map[string]eval.Result, error) {
	type row struct {
		trialRow
		Key string
	}
	rows, err := all(ctx, s, same[row], `SELECT t.key, cost_usd, `+trialColumns+`
		FROM json_each(?) wanted JOIN trials t ON t.id = (
			SELECT id FROM trials WHERE key = wanted.value AND key != '' AND error = '' ORDER BY created_at DESC, id DESC LIMIT 1)`,
		asJSON(keys))
	found := make(map[string]eval.Result, len(rows))
	for _, r := range rows {
		found[r.Key] = r.result()
	}
	return found, err
}

// Work returns what was said and done in a trial, or eval.ErrNotFound. Its files lack Data; see Fill.
func (s *Store) Work(ctx context.Context, trialID string) (eval.Work, error) {
	type row struct{ Body jsonOf[eval.Work] }
	found, err := all(ctx, s, same[row], `SELECT body FROM works WHERE trial_id = ?`, trialID)
	if err != nil {
		return eval.Work{}, err
	}
	if len(found) == 0 {
		return eval.Work{}, fmt.Errorf("trial %s: %w", trialID, eval.ErrNotFound)
	}
	return found[0].Body.V, nil
}
