package suite

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lens/engine/internal/testdir"
)

func surveyWith(t *testing.T, file, content string) (Found, string) {
	dir := testdir.New(t, testdir.Files{"skills/pdf/SKILL.md": "Fill forms.", "skills/zip/SKILL.md": "Pack files.", file: content})
	return Survey(dir, nil), filepath.Join(dir, "skills", "pdf")
}

func TestTriggersInEverySpelling(t *testing.T) {
	const queries = `[{"query": "fill it", "should_trigger": true}, {"query": "zip it", "should_trigger": false}]`
	for file, content := range map[string]string{
		"skills/pdf/evals/trigger-eval.json":     queries,
		"skills/pdf/eval_queries.json":           "\uFEFF" + strings.NewReplacer("query", "Prompt", "true", `"yes"`, "false}", "0},\r\n").Replace(queries),
		"skills/pdf-workspace/trigger_eval.json": queries,
		"skills/pdf/evals/picks.json":            `{"cases": [{"id": 1, "prompt": "fill it", "expected_trigger": true}, {"id": 2, "prompt": "zip it", "expected_trigger": false}]}`,
		"evals/trigger-evals.json":               `[{"skill": "pdf", "queries": ` + queries + `}]`,
		"evals/cases/pdf.json":                   `{"skill_name": "pdf", "trigger": {"positive": [{"prompt": "fill it"}], "negative": [{"prompt": "zip it"}]}}`,
		"evals/pdf/trigger_tests.yaml":           "skill: pdf\nshould_trigger_prompts:\n  - prompt: fill it\n    confidence: high\nshould_not_trigger_prompts:\n  - prompt: zip it\n",
		"skills/pdf/tests/trigger_tests.yaml":    "should_trigger_prompts: [fill it]\nshould_not_trigger_prompts: [zip it]\n",
	} {
		found, pdf := surveyWith(t, file, content)
		var got string
		for _, set := range found.Triggers {
			got += fmt.Sprint(set.Name, set.SkillDir == pdf, set.Faults)
			for _, trigger := range set.Triggers {
				got += fmt.Sprint(" ", trigger.Prompt, "=", trigger.Want)
			}
		}
		if got != "pdftrue [] fill it=true zip it=false" || len(found.Problems) > 0 {
			t.Errorf("%s: got %s, %v", file, got, found.Problems)
		}
	}
}

func TestAKindMayHaveCapitals(t *testing.T) {
	found, _ := surveyWith(t, "evals/cases/pdf.json", `{"artifact": "pdf", "kind": " Skill", "evals": [{"prompt": "a", "files": {"b": "c"}, "trust_level": "Provisional"}]}`)
	if c := found.Suites[0].Cases[0]; c.SkillDir == "" || !c.Provisional || found.Triggers[0].SkillDir == "" {
		t.Errorf("got %+v and %+v", c, found.Triggers)
	}
}

func TestTriggerFaultsLeaveTheCasesAlone(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"skills/pdf/evals/triggers.json", "[{\"query\": \"a\", \"should_trigger\": true},\n{\"query\": \"b\"}]", "case/bad-trigger:2"},
		{"skills/pdf/evals/triggers.json", "[\n{\"query\": \"a\", \"should_trigger\": \"maybe\"}]", "case/bad-trigger:2"},
		{"skills/pdf/evals/triggers.json", "[\n\n{\"query\" \"a\"}]", "case/invalid-json:3"},
		{"evals/cases/other.json", `{"artifact": "pdf", "trigger": {}}`, "case/name-mismatch:1"},
		{"evals/cases/pdf.json", `{"artifact": "pdf", "trigger": {"positives": [{"prompt": "a"}]}}`, "case/bad-trigger:1"},
		{"evals/cases/pdf.json", "{\n\"artifact\" \"pdf\"}", "case/invalid-json:2"},
		{"skills/pdf/evals/trigger_tests.yaml", "a: b\nc: d: e", "case/invalid-json:2"},
		{"skills/pdf/evals/triggers.json", `["fill it"]`, "case/bad-trigger:1"},
		{"infra/triggers.yaml", "a: {{ b }}: c", ""},
		{"skills/pdf/evals/trigger-run.json", `[{"query": "a", "should_trigger": true, "trigger_rate": 1}]`, ""},
	} {
		found, _ := surveyWith(t, c.file, c.content)
		var got string
		for _, set := range found.Triggers {
			for _, fault := range set.Faults {
				got += fmt.Sprint(fault.Code, ":", fault.Line)
			}
		}
		if got != c.want || len(found.Problems) > 0 || c.want == "" && len(found.Triggers) > 0 {
			t.Errorf("%s: got %q and %v, want %q", c.content, got, found.Problems, c.want)
		}
	}
}

func TestRealTriggerSetsAreReadWhole(t *testing.T) {
	corpus := os.Getenv("LENS_CORPUS")
	if corpus == "" {
		t.Skip("LENS_CORPUS is not set")
	}
	var answers struct {
		Sets []struct {
			Path    string
			Queries int
		} `json:"trigger_sets"`
	}
	data, _ := os.ReadFile(filepath.Join(corpus, "ANSWERS.json"))
	if err := json.Unmarshal(data, &answers); err != nil || len(answers.Sets) == 0 {
		t.Fatalf("no answers: %v", err)
	}
	for _, want := range answers.Sets {
		got := 0
		for _, set := range Survey(filepath.Join(corpus, want.Path), nil).Triggers {
			got += len(set.Triggers)
		}
		if got != want.Queries {
			t.Errorf("%s has %d triggers, want %d", want.Path, got, want.Queries)
		}
	}
}
