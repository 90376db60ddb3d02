package exchange

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"lens/engine/eval"
)

// Trail is everything on disk that a scan looked at. While it stands, another scan would find the same.
type Trail struct {
	// Paths are known by their sizes and times. A folder's time moves when a name in it does.
	Paths []string
	// Around is the root and the folders outside it. They go by their names, since lens's own files move their times.
	Around map[string]string
	Stamp  string // of the paths; empty if the scan cannot be trusted to give the same again
}

// Stands reports whether nothing on the trail has changed. It opens no file.
func (t *Trail) Stands() bool {
	for dir, names := range t.Around {
		if namesIn(dir) != names {
			return false
		}
	}
	stamp, _ := t.stamp()
	return stamp == t.Stamp
}

// namesIn also goes by each entry's type, since a link that was skipped may become a folder.
func namesIn(dir string) string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = fs.FormatDirEntry(entry)
	}
	return eval.Fingerprint(names)
}

// tracker makes a trail.
type tracker struct {
	Trail
	inside string // how the paths below the root start
	began  time.Time
	failed bool // the system refused something, which it may not do next time
}

func newTracker(root string) *tracker {
	inside := strings.TrimSuffix(root, string(os.PathSeparator)) + string(os.PathSeparator)
	return &tracker{Trail: Trail{Around: map[string]string{}}, inside: inside, began: time.Now()}
}

func (t *tracker) read(path string, err error) {
	_, refused := errors.AsType[*fs.PathError](err)
	t.Paths, t.failed = append(t.Paths, path), t.failed || refused
}

// willList comes before the listing, so that a name which is added in between counts as a change.
func (t *tracker) willList(dir string) {
	if strings.HasPrefix(dir, t.inside) {
		t.read(dir, nil)
	} else if t.Around[dir] == "" {
		t.Around[dir] = namesIn(dir)
	}
}

func (t *tracker) finish() Trail {
	slices.Sort(t.Paths)
	t.Paths = slices.Compact(t.Paths)
	if stamp, settled := t.stamp(); settled.Before(t.began) && !t.failed {
		t.Stamp = stamp
	}
	return t.Trail
}

// stamp also returns the time from which any further change is sure to alter it.
func (t *Trail) stamp() (stamp string, settled time.Time) {
	states := make([]state, len(t.Paths))
	var workers sync.WaitGroup
	for worker, count := 0, runtime.GOMAXPROCS(0); worker < count; worker++ {
		workers.Go(func() {
			for i := worker * len(states) / count; i < (worker+1)*len(states)/count; i++ {
				states[i] = stateOf(t.Paths[i])
			}
		})
	}
	workers.Wait()
	for _, s := range states {
		if at := s.settled(); at.After(settled) {
			settled = at
		}
	}
	// Another build of lens may read the same files differently.
	program, _ := os.Executable()
	var data []byte
	for _, s := range append(states, stateOf(program)) {
		for _, n := range []int64{s.size, s.modified, s.changed} {
			data = binary.LittleEndian.AppendUint64(data, uint64(n))
		}
	}
	return eval.Hash(data), settled
}

// state is zero for what is not there. Its times are in nanoseconds.
type state struct{ size, modified, changed int64 }

// settled is when the file system's clock is sure to have ticked again. Some count in pairs of seconds.
func (s state) settled() time.Time {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return time.Unix(0, s.changed).Add(tick)
}
