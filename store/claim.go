package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"lens/engine/eval"
)

// A running run is claimed with a file lock, which the system drops when its process dies. That tells
// a crashed run from a live one at once, with no heartbeat to wait out.

func (s *Store) lockPath(uid string) string {
	return s.path + ".run-" + eval.Hash([]byte(uid))[:12] + ".lock"
}

func (s *Store) claim(ctx context.Context, uid string) error {
	// A reader holds the lock for an instant to test it, so one refusal proves nothing.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(s.lockPath(uid))
	_, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another lens is working on this run: %w", eval.ErrConflict)
	}
	if err != nil {
		return fmt.Errorf("claim the run: %w", err)
	}
	s.claims.Store(uid, lock)
	return nil
}

func (s *Store) release(uid string) {
	if lock, ok := s.claims.LoadAndDelete(uid); ok {
		// A lock file left behind claims nothing, so neither failure matters.
		_ = lock.(*flock.Flock).Unlock()
		_ = os.Remove(s.lockPath(uid))
	}
}

// noticeCrash shows a run that nobody is working on as stopped.
func (s *Store) noticeCrash(ctx context.Context, run *eval.Run) error {
	if run.Status != eval.Running {
		return nil
	}
	lock := flock.New(s.lockPath(run.UID), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("check on run %d: %w", run.ID, err)
	}
	if err == nil && !free {
		return nil
	}
	_ = lock.Unlock()
	// It may have ended cleanly since its row was read.
	done, err := first[bool](ctx, s, `SELECT status = 'done' FROM runs WHERE id = ?`, run.ID)
	if run.Status = eval.Stopped; done {
		run.Status = eval.Done
	}
	return err
}
