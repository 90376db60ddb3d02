package engine_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"lens/engine"
	"lens/engine/eval"
	"lens/engine/internal/testdir"
	"lens/engine/suite"
	"lens/internal/scripted"
	"lens/store"
)

func TestRunsThatShareATrialHaveItJudgedOnce(t *testing.T) {
	ctx := t.Context()
	model := scripted.New(func(r scripted.Request) scripted.Reply {
		if r.IsJudge() {
			return r.Judge(func(scripted.Item) scripted.Verdict { return scripted.Verdict{Reason: "No."} })
		}
		return scripted.Reply{Text: "Hello."}
	})
	endpoint := httptest.NewServer(model)
	defer endpoint.Close()
	dir := testdir.New(t, testdir.Files{"evals/cases.yaml": "\uFEFFcases:\r\n  - name: a\r\n    task: Hi\r\n"})
	history, err := store.Open(ctx, filepath.Join(t.TempDir(), "lens.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer history.Close()
	e, settings := &engine.Engine{History: history, Project: dir}, engine.DefaultSettings()
	settings.Models, settings.BaseURL, settings.Repeat = []string{"scripted"}, endpoint.URL, 1
	execute := func(plan *engine.Plan, err error) *engine.Review {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := e.Execute(ctx, plan, nil)
		if err != nil {
			t.Fatal(err)
		}
		return outcome.Reviews[0]
	}
	var last *engine.Review
	for _, body := range []string{"One.", "Two."} {
		testdir.Write(t, dir, testdir.Files{"SKILL.md": "---\nname: s\ndescription: d\n---\n" + body})
		last = execute(e.Plan(ctx, dir, settings))
	}

	edit, plan, err := e.PlanCheck(ctx, settings, last.Run.Skill, last.Cases[0].Key, suite.NewCheck{Kind: suite.Judged, Words: "Is polite"}, []int64{2, 1})
	if err == nil {
		err = edit.Write()
	}
	if got := execute(plan, err).Arm(eval.Baseline).Checks.Failed; got != 1 {
		t.Errorf("the baseline failed %d checks, want 1", got)
	}
	if got := len(model.Requests()); got != 3+3 {
		t.Errorf("%d requests for three trials and their verdicts", got)
	}
	saved, _ := os.ReadFile(edit.File)
	if want := "\uFEFFcases:\r\n  - name: a\r\n    task: Hi\r\n    judge:\r\n      rubric:\r\n        - Is polite\r\n"; string(saved) != want {
		t.Errorf("the suite is saved as %q", saved)
	}
}
