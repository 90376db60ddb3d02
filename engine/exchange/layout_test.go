package exchange

import (
	"strings"
	"testing"

	"lens/engine/eval"
)

func TestLayouts(t *testing.T) {
	const pair = "with_skill#1=++ without_skill#1=-+"
	for name, tt := range map[string]struct {
		with, without string // paths of the two gradings
		want          string
	}{
		"documented":           {"ws/iteration-1/eval-a/with_skill/grading.json", "ws/iteration-1/eval-a/without_skill/grading.json", "ws/iteration-1: a " + pair},
		"run folders":          {"ws/iteration-1/a/with_skill/run-1/grading.json", "ws/iteration-1/a/without_skill/run_1/grading.json", "ws/iteration-1: a " + pair},
		"runs from zero":       {"ws/iteration-1/a/with_skill/run-0/grading.json", "ws/iteration-1/a/with_skill/run-1/grading.json", "ws/iteration-1: a with_skill#1=++ with_skill#2=-+"},
		"runs in a folder":     {"ws/iteration-1/a/with_skill/runs/trial-1/grading.json", "ws/iteration-1/a/with_skill/runs/trial-2/grading.json", "ws/iteration-1: a with_skill#1=++ with_skill#2=-+"},
		"bare numbers":         {"ws/iteration-1/a/with_skill/1/grading.json", "ws/iteration-1/a/with_skill/2/grading.json", "ws/iteration-1: a with_skill#1=++ with_skill#2=-+"},
		"arm is the first":     {"ws/iteration-1/a/with_skill/grading.json", "ws/iteration-1/a/with_skill/run-2/grading.json", "ws/iteration-1: a with_skill#1=++ with_skill#2=-+"},
		"run above arm":        {"ws/iteration-1/a/run-1/with_skill/grading.json", "ws/iteration-1/a/run-1/without_skill/grading.json", "ws/iteration-1: a " + pair},
		"run in arm's name":    {"ws/iteration-1/a/with_skill_run1/grading.json", "ws/iteration-1/a/with_skill_run2/grading.json", "ws/iteration-1: a with_skill#1=++ with_skill#2=-+"},
		"no iteration":         {"results/a/with_skill/grading.json", "results/a/without_skill/grading.json", "results: a " + pair},
		"no case":              {"ws/iteration-1/with_skill/grading.json", "ws/iteration-1/without_skill/grading.json", "ws/iteration-1: case " + pair},
		"no arms":              {"ws/iteration-1/a/grading.json", "ws/iteration-1/b/grading.json", "ws/iteration-1: a with_skill#1=++ b with_skill#1=-+"},
		"cases in a folder":    {"ws/iteration-1/runs/a/with_skill/grading.json", "ws/iteration-1/runs/a/without_skill/grading.json", "ws/iteration-1: a " + pair},
		"model in iteration":   {"ws/iteration-1/small/eval-a/with_skill/grading.json", "ws/iteration-1/small/eval-a/without_skill/grading.json", "ws/iteration-1/small: a " + pair},
		"letter case":          {"ws/Iteration-1/a/WithSkill/Grading.JSON", "ws/Iteration-1/a/No-Skill/GRADES.json", "ws/Iteration-1: a WithSkill#1=++ No-Skill#1=-+"},
		"plain names":          {"ws/v1/a/skill/grading.json", "ws/v1/a/baseline/grading.json", "ws/v1: a skill#1=++ baseline#1=-+"},
		"any file name":        {"ws/iteration-1/a/with_skill/result.json", "ws/iteration-1/a/without_skill/scores.json", "ws/iteration-1: a " + pair},
		"among the outputs":    {"ws/iteration-1/a/with_skill/outputs/grading.json", "ws/iteration-1/a/without_skill/outputs/grading.json", "ws/iteration-1: a " + pair},
		"inside-out folders":   {"ws/iteration-1/with_skill/a/grading.json", "ws/iteration-1/without_skill/a/grading.json", "ws/iteration-1: a " + pair},
		"inside-out baseline":  {"ws/iteration-1/with_skill/eval-1/grading.json", "ws/iteration-1/baseline/eval-1/grading.json", "ws/iteration-1: eval-1 with_skill#1=++ baseline#1=-+"},
		"inside-out files":     {"ws/iteration-1/claude_with_skill/eval-1-grading.json", "ws/iteration-1/claude_without_skill/eval-1-grading.json", "ws/iteration-1: eval-1 claude_with_skill#1=++ claude_without_skill#1=-+"},
		"prefixed arms":        {"ws/iteration-1/a/claude_with_skill/grading.json", "ws/iteration-1/a/claude_no_skill/grading.json", "ws/iteration-1: a claude_with_skill#1=++ claude_no_skill#1=-+"},
		"case and arm as one":  {"ws/iteration-1/ep01-with-skill/grading.json", "ws/iteration-1/ep01-without-skill/grading.json", "ws/iteration-1: ep01 with-skill#1=++ without-skill#1=-+"},
		"arm in file name":     {"ws/iteration-1/a/grading_with_skill.json", "ws/iteration-1/a/without_skill.grading.json", "ws/iteration-1: a " + pair},
		"promoted baseline":    {"s/evals/baseline/grading/a__with_skill.json", "s/evals/baseline/grading/a__without_skill.json", "s/evals/baseline: a " + pair},
		"case like an arm":     {"ws/iteration-1/eval-create-new-skill/with_skill/grading.json", "ws/iteration-1/eval-create-new-skill/without_skill/grading.json", "ws/iteration-1: create-new-skill " + pair},
		"case like a word":     {"ws/iteration-1/grade-essay/with_skill/grading.json", "ws/iteration-1/build/with_skill/grading.json", "ws/iteration-1: build with_skill#1=-+ grade-essay with_skill#1=++"},
		"promoted like a word": {"s/evals/baseline/grading/grade-essay__with_skill.json", "s/evals/baseline/grading/grade-essay__without_skill.json", "s/evals/baseline: grade-essay " + pair},
		"numeric order":        {"ws/iteration-2/a/with_skill/grading.json", "ws/iteration-10/a/with_skill/grading.json", "ws/iteration-2: a with_skill#1=++ ws/iteration-10: a with_skill#1=-+"},
	} {
		t.Run(name, func(t *testing.T) {
			found, skipped := project(t, files{tt.with: good, tt.without: half})
			equal(t, outline(found...), tt.want)
			equal(t, skipped, []eval.Problem(nil))
		})
	}
}

func TestOneFileGradesBothArms(t *testing.T) {
	it := only(t, files{
		"ws/iteration-1/a/grading.json":                   `{"with_skill": ` + good + `, "without_skill": ` + half + `}`,
		"ws/iteration-1/a/with_skill/outputs/response.md": "Hello.",
	})
	equal(t, outline(it), "ws/iteration-1: a with_skill#1=++ without_skill#1=-+")
	equal(t, it.Cases[0].Trials[0].Transcript.Output(), "Hello.")
}

func TestCopiesCountOnce(t *testing.T) {
	found, skipped := project(t, files{
		"ws/iteration-1/a/with_skill/grading.json":                  good,
		"ws/iteration-1/a/with_skill/outputs/response.md":           "Hello.",
		"ws/iteration-1/a/with_skill/run-1/grading.json":            good,
		"ws/iteration-1/a/with_skill/run-1/outputs":                 "-> ../outputs",
		"ws/iteration-1/a/without_skill/grading.json":               half,
		"ws/iteration-1/a/without_skill/without_skill/grading.json": good,
		"ws/iteration-1/eval-1/with_skill/run-1/grading.json":       good,
		"ws/iteration-1/eval-1/without_skill/run-1/grading.json":    half,
		"ws/iteration-1/eval-2/with_skill/run-1/grading.json":       half,
		"ws/iteration-1/feedback.json":                              `{"reviews": [{"run_id": "eval-1-with_skill-run-1", "feedback": "Good"}]}`,
	})
	equal(t, outline(found...), "ws/iteration-1: a with_skill#1=++ without_skill#1=-+ eval-2 with_skill#1=-+")
	equal(t, found[0].Cases[0].Trials[0].Transcript.Output(), "Hello.")
	equal(t, found[0].Notes, []Note{{CaseID: "a", Arm: "with_skill", Repeat: 1, Text: "Good"}})
	if len(skipped) != 2 || !strings.Contains(skipped[0].Message, "different grading") || !strings.Contains(skipped[1].Message, "copy of the case a") {
		t.Errorf("skipped %v", skipped)
	}
}

func TestOutputsWithoutGradingsAreTrials(t *testing.T) {
	it := only(t, files{
		"ws/iteration-1/a/eval_metadata.json":             `{"prompt": "Hi", "assertions": ["Greets"]}`,
		"ws/iteration-1/a/with_skill/outputs/response.md": "Hello.",
		"ws/iteration-1/a/baseline/response.md":           "Yo.",
	})
	equal(t, outline(it), "ws/iteration-1: a with_skill#1=. baseline#1=.")
	equal(t, parts(it.Cases[0].Trials[1]), []string{"user: Hi", "reply: Yo."})
}

func TestOrdinaryProjectHasNoResults(t *testing.T) {
	found, skipped := project(t, files{
		"tsconfig.json":                                        "{ // comment\n}",
		"jest.json":                                            `{"testResults": [{"assertionResults": [{"title": "adds", "status": "passed"}]}]}`,
		"data/broken.json":                                     "{",
		"perf/benchmark.json":                                  `{"runs": [{"name": "sort", "ns": 12}]}`,
		"school/grading.json":                                  `{"scale": ["A", "B"], "results": [{"name": "Term 1", "score": 80}]}`,
		"school/grades/maths.json":                             `[{"name": "Term 1", "grade": "B"}]`,
		"locales/en/grading.json":                              `{"title": "Grading"`,
		"model/baseline/outputs/loss.txt":                      "0.1",
		"model/new/timing.json":                                `{"seconds": 3}`,
		"solver/iteration-1/step/outputs/mesh.txt":             "1 2 3",
		"solver/iteration-1/results.json":                      `{"residual": 0.1}`,
		"skills/new-skill/SKILL.md":                            "---\nname: new-skill\n---\n",
		"skills/new-skill/scripts/output.txt":                  "x",
		"skills/new-skill/evals/evals.json":                    `{"evals": [{"id": 1, "prompt": "p", "assertions": [{"text": "t", "passed": false}]}]}`,
		"node_modules/x/iteration-1/a/with_skill/grading.json": good,
	})
	equal(t, outline(found...), "")
	equal(t, skipped, []eval.Problem(nil))
}

func TestResultsThatAnAgentWroteAreItsFiles(t *testing.T) {
	it := only(t, files{
		"ws/iteration-1/a/with_skill/grading.json":                                  good,
		"ws/iteration-1/a/with_skill/outputs/iteration-1/b/with_skill/grading.json": half,
	})
	equal(t, it.Cases[0].Trials[0].Files[0].Path, "iteration-1/b/with_skill/grading.json")
}
