package main

import (
	"fmt"
	"sync"
	"testing"

	"lens/internal/scripted"
)

func TestTwoRunsAnImportAndADashboardShareAHistory(t *testing.T) {
	t.Parallel()
	const cases, iterations = 40, 12
	// Neither run gets an answer until both have asked, nor its last until the import is over.
	var both sync.WaitGroup
	both.Add(2)
	arrived := map[string]func(){"one": sync.OnceFunc(both.Done), "two": sync.OnceFunc(both.Done)}
	imported := make(chan struct{})
	u := userOf(t, func(r scripted.Request) scripted.Reply {
		if arrive := arrived[r.Model]; arrive != nil {
			arrive()
			both.Wait()
			if r.Prompt() == fmt.Sprintf("Greet guest %d of greeter.", cases-1) {
				<-imported
			}
		}
		return greeter(r)
	})
	release := sync.OnceFunc(func() { close(imported) })
	defer func() { arrived["one"](); arrived["two"](); release() }()
	u.saveSkill("greeter", greets, cases)
	u.saveResults(iterations, 10, "Hello.")

	// There is no history yet, so they also race to make it.
	var runs []func() ending
	for model := range arrived {
		runs = append(runs, u.start(u.command("run", "greeter", "--yes", "--repeat", "2", "--model", model, "--format", "json")))
	}
	dashboard, _ := u.dashboard("greeter")
	both.Wait()
	importing := u.start(u.command("import", "old-workspace", "--format", "json"))
	ended := make(chan []ending, 1)
	go func() {
		first := importing()
		release()
		ended <- []ending{first, runs[0](), runs[1]()}
	}()

	notes := 0
	for ; notes == 0 || len(ended) == 0; notes++ {
		_, err := postNote(dashboard, "Too curt.")
		must(t, err)
		for _, page := range []string{"/", "/skills/1", "/runs/1", "/runs/2", "/search?q=morning"} {
			if body, err := fetch(dashboard + page); err != nil {
				t.Fatalf("%s: %v\n%s", page, err, body)
			}
		}
	}
	ends := <-ended
	if got := u.expect(ends[0], 0, "").json("runs.#"); got != fmt.Sprint(iterations) {
		t.Errorf("%s runs were imported", got)
	}
	for _, end := range ends[1:] {
		if got := u.expect(end, 0, "").json("runs.0.[status,arms.#.graded,arms.#.score]"); got != `["done",[80,80],[1,0]]` {
			t.Errorf("a run is %s", got)
		}
	}
	u.wantSoundHistory()
	if kept := len(u.column(`SELECT id FROM notes`)); kept != notes {
		t.Errorf("%d of %d notes were kept", kept, notes)
	}
}
