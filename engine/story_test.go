package engine_test

import (
	"errors"
	"testing"
	"time"

	"lens/engine/eval"
)

const greeting = "cases:\n  - {name: a, task: Hi, assertions: [{kind: contains, value: Hello}]}\n"

func TestAnOlderRunThatIsMergedInIsNotTheLast(t *testing.T) {
	ctx, theirs, ours := t.Context(), newProject(t, greeting), newProject(t, greeting)
	theirs.run("Theirs.")
	time.Sleep(2 * time.Millisecond) // runs are ordered by the millisecond
	own := ours.run("Ours.").Run
	_, errMerge := ours.store.Merge(ctx, theirs.store.Path())
	latest, errLatest := ours.LatestRun(ctx)
	unrun, errUnrun := ours.Unrun(ctx, own.Skill)
	if err := errors.Join(errMerge, errLatest, errUnrun); err != nil || latest != own.ID || unrun {
		t.Errorf("the latest is run %d, and the folder is unrun: %t (%v)", latest, unrun, err)
	}
	ours.settings.Baseline = "previous"
	if got := ours.run("Ours, edited.").Run.Arm(eval.Baseline).Revision; got.Hash != own.Arms[0].Revision.Hash {
		t.Errorf("the previous revision is %s", got.Name())
	}
}

func TestARevisionIsNotBlamedForAnotherModel(t *testing.T) {
	for model, want := range map[string]string{"scripted": "v2", "weaker": ""} {
		p := newProject(t, greeting)
		p.run("Greet.")
		p.settings.Models = []string{model}
		p.run("Two.")
		p.settings.Models = []string{"scripted"}
		last := p.run("Three.")
		points, errPoints := p.Timeline(t.Context(), last.Run.Skill.ID)
		grid, errGrid := p.Grid(t.Context(), points)
		if err := errors.Join(errPoints, errGrid); err != nil {
			t.Fatal(err)
		}
		got := ""
		if broke := grid.Broke(last.Cases[0].Key, last.Cases[0].Checks[0]); broke != nil {
			got = broke.Name()
		}
		if got != want || grid.Apart(1) != (want == "") || grid.Apart(0) {
			t.Errorf("with v2 run on %s, it broke in %q, and v2 is apart: %t", model, got, grid.Apart(1))
		}
	}
}
