package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"lens/internal/scripted"
)

const (
	concurrency = 16
	latency     = 100 * time.Millisecond
)

// skillFiles is a skill of 2 KB with a suite. Each revision has other words.
func skillFiles(name string, revision, cases int) files {
	var suite strings.Builder
	suite.WriteString("cases:\n")
	for i := range cases {
		fmt.Fprintf(&suite, `  - name: case %d
    task: Plan upgrade %[1]d of the cluster, and say what comes first.
    assertions:
      - {kind: contains, value: drain the nodes}
      - {kind: regex, value: 'release n\w+'}
`, i)
	}
	return files{
		name + "/evals/cases.yaml": suite.String(),
		name + "/SKILL.md": fmt.Sprintf("---\nname: %s\ndescription: Plans upgrades. Use when asked for one.\n---\n\n# Steps, take %d\n\n%s",
			name, revision, strings.Repeat("Do the next step with care, and say what you did and why.\n", 34)),
	}
}

// answer is a reply of 1 KB that passes one check of two, or both.
func answer(prompt string, good bool) string {
	text := prompt + "\n\n" + strings.Repeat("- Read the **release notes** with care, and back up.\n", 18)
	if good {
		text += "\nThen drain the nodes."
	}
	return text
}

// endpoint answers after a fixed time.
type endpoint struct {
	*httptest.Server
	mu     sync.Mutex
	script *scripted.Server
}

func newEndpoint() *endpoint {
	e := &endpoint{}
	e.requests()
	e.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		script := e.script
		e.mu.Unlock()
		script.ServeHTTP(w, r)
	}))
	return e
}

// requests returns what was asked since the last call, and forgets it.
func (e *endpoint) requests() (asked []scripted.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.script != nil {
		asked = e.script.Requests()
	}
	e.script = scripted.New(func(r scripted.Request) scripted.Reply {
		return scripted.Reply{Text: answer(r.Prompt(), strings.Contains(r.System(), "Steps")), Delay: latency}
	})
	return asked
}

// replay is the bare client: it sends the same requests, and only reads the replies.
func (e *endpoint) replay(requests []scripted.Request) (time.Duration, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: concurrency}}
	defer client.CloseIdleConnections()
	defer e.requests()
	var group errgroup.Group
	group.SetLimit(concurrency)
	start := time.Now()
	for _, r := range requests {
		group.Go(func() error {
			reply, err := client.Post(e.URL+r.URL.Path, "application/json", bytes.NewReader(r.Body))
			if err != nil {
				return err
			}
			defer reply.Body.Close()
			_, err = io.Copy(io.Discard, reply.Body)
			return err
		})
	}
	err := group.Wait()
	return time.Since(start), err
}

// firstRun runs the cases into a new history, and returns the requests that it made.
func (b *bench) firstRun(e *endpoint, cases int) (dir string, c cost, asked []scripted.Request, err error) {
	if dir, err = b.project(fmt.Sprint("run-", cases), skillFiles("upgrade", 1, cases).write); err != nil {
		return "", c, nil, err
	}
	if err := forgetHistory(dir); err != nil {
		return "", c, nil, err
	}
	c, err = b.runSuite(e, dir)
	if asked = e.requests(); err == nil && len(asked) != 2*cases {
		err = fmt.Errorf("%d cases made %d requests", cases, len(asked))
	}
	return dir, c, asked, err
}

func (b *bench) runSuite(e *endpoint, dir string) (cost, error) {
	return b.run(dir, "Helps: +50 points", "run", "--yes", "--model", "scripted", "--base-url", e.URL, "--repeat", "1", "--concurrency", fmt.Sprint(concurrency))
}

func (b *bench) runs() error {
	e := newEndpoint()
	defer e.Close()
	var first, again, large []cost
	var bare []time.Duration
	askedAgain := 0
	for range 5 {
		dir, c, asked, err := b.firstRun(e, 200)
		if err != nil {
			return err
		}
		rerun, err := b.runSuite(e, dir)
		if err != nil {
			return err
		}
		askedAgain += len(e.requests())
		took, err := e.replay(asked)
		if err != nil {
			return err
		}
		first, again, bare = append(first, c), append(again, rerun), append(bare, took)
	}
	// The large runs come last: recording their requests swells this process, and Linux counts that in a child's peak.
	for range 5 {
		_, c, _, err := b.firstRun(e, 2000)
		if err != nil {
			return err
		}
		large = append(large, c)
	}
	b.section("200 cases × 2 arms, 100 ms a reply, 16 at a time", "Baseline")
	b.ratio("Wall time, against a bare HTTP client", median(first, wall), median(bare, seconds), 1.05)
	b.atMost("CPU", median(first, cpu), 1)
	b.atMost("Peak memory", median(first, memory), 60)
	b.atMost("Again, unchanged: requests", figure{value: float64(askedAgain)}, 0)
	b.ratio("Again, unchanged: wall time, against the first run", median(again, wall), median(first, wall), 0.1)
	b.ratio("2,000 cases: CPU, against 200", median(large, cpu), median(first, cpu), 11)
	b.ratio("2,000 cases: peak memory, against 200", median(large, memory), median(first, memory), 2)
	return nil
}
