package engine_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"lens/engine"
	"lens/engine/eval"
	"lens/engine/internal/testdir"
	"lens/store"
)

// watched counts the iterations that an import reads, each of which it looks up.
type watched struct {
	*store.Store
	read int
}

func (w *watched) RunFrom(ctx context.Context, origin string) (*eval.Run, error) {
	w.read++
	return w.Store.RunFrom(ctx, origin)
}

func TestAnUnchangedFolderIsNotReadAgain(t *testing.T) {
	ctx := t.Context()
	dir := testdir.New(t, map[string]string{
		".git/HEAD": "",
		"ws/iteration-1/eval-1/with_skill/grading.json":    `{"expectations": [{"text": "Greets", "passed": true}]}`,
		"ws/iteration-1/eval-1/without_skill/grading.json": `{"expectations": [`,
	})
	s, err := store.Open(ctx, filepath.Join(dir, ".lens", "lens.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	history := &watched{Store: s}
	e := &engine.Engine{History: history, Project: dir}
	importing := func(path string) string {
		history.read = 0
		found, skipped, err := e.Import(ctx, filepath.Join(dir, path))
		return fmt.Sprintf("%v, %d skipped, %d read, %v", found, len(skipped), history.read, err)
	}
	want := func(got, want string) {
		t.Helper()
		if got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	}
	want(importing("."), "[{1 new}], 1 skipped, 1 read, <nil>")
	// Files are trusted only once they are a little older than the scan.
	for try := 0; try < 100 && history.read > 0; try++ {
		time.Sleep(30 * time.Millisecond)
		importing(".")
	}
	want(importing("."), "[{1 unchanged}], 1 skipped, 0 read, <nil>")

	// Another path changes what the run shows as its source, so the first must set that back.
	want(importing("ws"), "[{1 unchanged}], 1 skipped, 1 read, <nil>")
	want(importing("."), "[{1 unchanged}], 1 skipped, 1 read, <nil>")

	run, err := s.Run(ctx, 1)
	if err == nil {
		err = s.DeleteRun(ctx, run)
	}
	want(fmt.Sprint(err, " ", importing(".")), "<nil> [{2 new}], 1 skipped, 1 read, <nil>")
}
