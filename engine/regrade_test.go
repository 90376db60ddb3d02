package engine_test

import (
	"os"
	"testing"

	"lens/engine/eval"
	"lens/engine/internal/testdir"
	"lens/engine/suite"
)

func TestRunsThatShareATrialHaveItJudgedOnce(t *testing.T) {
	p := newProject(t, "\uFEFFcases:\r\n  - name: a\r\n    task: Hi\r\n")
	p.run("One.")
	last := p.run("Two.")
	edit, plan, err := p.PlanCheck(t.Context(), p.settings, last.Run.Skill, last.Cases[0].Key, suite.NewCheck{Kind: suite.Judged, Words: "Is polite"}, []int64{2, 1})
	if err == nil {
		err = edit.Write()
	}
	if got := p.execute(plan, err).Arm(eval.Baseline).Checks.Failed; got != 1 {
		t.Errorf("the baseline failed %d checks, want 1", got)
	}
	if got := len(p.model.Requests()); got != 3+3 {
		t.Errorf("%d requests for three trials and their verdicts", got)
	}
	saved, _ := os.ReadFile(edit.File)
	if want := "\uFEFFcases:\r\n  - name: a\r\n    task: Hi\r\n    judge:\r\n      rubric:\r\n        - Is polite\r\n"; string(saved) != want {
		t.Errorf("the suite is saved as %q", saved)
	}
}

func TestAVerdictThatOutlivesAnotherKeepsItsShareOfTheCost(t *testing.T) {
	const cases = "cases:\n  - name: a\n    task: Hi\n    judge:\n      rubric: "
	p := newProject(t, cases+"[Is short, Is polite]")
	both := *p.run("One.").Arm(eval.Candidate).Judge.Tokens
	testdir.Write(t, p.Project, testdir.Files{"evals/cases.yaml": cases + "[Is polite]"})
	left := p.execute(p.PlanGrading(t.Context(), p.settings, 1)).Arm(eval.Candidate).Judge
	if left == nil || *left.Tokens != (both+1)/2 {
		t.Errorf("of %d tokens, %+v are left", both, left)
	}
}
