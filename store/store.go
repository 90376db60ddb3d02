// Package store keeps the history in SQLite. docs/history.md describes the format.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Store is one history. It is safe for many goroutines, and for many processes on one file.
type Store struct {
	db   *sqlx.DB
	path string
	// writing queues this process's writers, which SQLite would make poll for their turn.
	writing sync.Mutex
	claims  sync.Map // run UID → *flock.Flock
	recent  *lru.Cache[int64, loadedRun]
}

// Deferred transactions fail instead of waiting when a read turns into a write, hence _txlock.
const options = "_pragma=busy_timeout(30000)&_pragma=foreign_keys(1)&_pragma=synchronous(NORMAL)&_txlock=immediate"

// Open opens the history at path, making it if need be and bringing its format up to date.
// A file that is not a history, or is from a newer lens, is refused untouched.
func Open(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fmt.Errorf("cannot make a folder for the history: %w; name another place with --db", err)
	}
	db, err := sqlx.Open("sqlite", address(path, options))
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(8)
	s := newStore(db, path)
	// Two processes that make the file at once get SQLITE_BUSY whatever the timeout.
	_, err = backoff.Retry(ctx, func() (struct{}, error) {
		err := s.migrate(ctx)
		if err != nil && code(err) != sqlite3.SQLITE_BUSY {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(10*time.Second))
	if err != nil {
		db.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func address(path, query string) string {
	// A Windows path needs the leading slash that others already have.
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query}
	return u.String()
}

// OpenToRead is Open, but leaves nothing on disk where there is no history yet: it stands in an empty one.
func OpenToRead(ctx context.Context, path string) (*Store, error) {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return Open(ctx, path)
	}
	db, err := sqlx.Open("sqlite", "file::memory:?"+options)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would have a memory of its own
	s := newStore(db, path)
	return s, s.migrate(ctx)
}

func newStore(db *sqlx.DB, path string) *Store {
	recent, _ := lru.New[int64, loadedRun](recentRuns) // it fails only on a size under 1
	return &Store{db: db, path: path, recent: recent}
}

// Path is where the history is kept.
func (s *Store) Path() string { return s.path }

// Close releases the file, and any run that this process still claims.
func (s *Store) Close() error {
	s.claims.Range(func(uid, _ any) bool {
		s.release(uid.(string))
		return true
	})
	return s.db.Close()
}

// write runs change in a transaction. Once begun it is seen through, so that Ctrl-C loses no trial
// that was already paid for.
func (s *Store) write(ctx context.Context, change func(tx *sqlx.Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	tx, err := s.db.BeginTxx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return s.explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit, and otherwise the first error matters more
	if err := change(tx); err != nil {
		return s.explain(err)
	}
	return s.explain(tx.Commit())
}

// all runs a query and converts each row.
func all[Row, T any](ctx context.Context, s *Store, convert func(Row) T, query string, args ...any) ([]T, error) {
	var rows []Row
	// The driver starts a goroutine for each statement that can be cancelled, and reads are short.
	if err := s.db.SelectContext(context.WithoutCancel(ctx), &rows, query, args...); err != nil {
		return nil, s.explain(err)
	}
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = convert(row)
	}
	return values, nil
}

func same[T any](v T) T { return v }

// errDamaged is content that SQLite reads without complaint, but that lens did not write.
var errDamaged = errors.New("damaged content")

func code(err error) int {
	if errors.Is(err, errDamaged) {
		return sqlite3.SQLITE_CORRUPT
	}
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// explain adds the file and the fix to the errors that a user can do something about.
func (s *Store) explain(err error) error {
	var what string
	switch code(err) {
	case sqlite3.SQLITE_NOTADB:
		what = "this file is not a lens history and was left as it is; name another with --db, or move it away"
	case sqlite3.SQLITE_CORRUPT:
		what = "the history is damaged; restore a copy, or move it away to start afresh"
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		what = "cannot write the history; check that the disk has room, then run the same command again"
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		what = "cannot open the history for writing; check that it is a file in a folder you may write to, or name another with --db"
	case sqlite3.SQLITE_BUSY:
		what = "another program has kept the history locked for too long; close it and try again"
	default:
		return err
	}
	return fmt.Errorf("%s: %s", s.path, what)
}
