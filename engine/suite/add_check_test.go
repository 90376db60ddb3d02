package suite

import (
	"path/filepath"
	"strings"
	"testing"

	"lens/engine/eval"
	"lens/engine/internal/testdir"
)

func TestAddCheckSpeaksEachDialect(t *testing.T) {
	judged, lacks := NewCheck{Judged, `Says "why" <briefly>`}, NewCheck{NotContains, "sorry"}
	for _, tt := range []struct {
		file, before string
		check        NewCheck
		added        string
		checks       int
	}{
		{"cases.yaml", "cases:\n- name: a\n  task: b\n  assertions:\n  - {kind: contains, value: c}\n", lacks, "  - kind: not_contains\n    value: sorry\n", 2},
		{"sdk.yaml", "cases:\n- name: a\n  prompt: b\n  expect: [{contains: c}]\n", lacks, `, {"not_contains": "sorry"}`, 2},
		{"evals.json", `{"evals": [{"id": 1, "prompt": "b", "expectations": ["c"]}]}`, judged, `, "Says \"why\" <briefly>"`, 2},
		{"evals.json", `{"evals": [{"id": 1, "prompt": "b"}]}`, lacks, `, "assertions": ["does not contain 'sorry'"]`, 1},
		{"evals.json", `[{"id": 1, "prompt": "b", "expected_output": "c"}]`, lacks, `, "assertions": ["c", "does not contain 'sorry'"]`, 2},
		{"evals.json", `{"evals": [{"id": 1, "prompt": "b", "assertions": [{"id": "1.1", "text": "c"}]}]}`, lacks,
			`, {"id": "note-ID", "text": "does not contain 'sorry'"}`, 2},
		{"evals.json", `{"evals": [{"id": "a", "prompt": "b", "expected_output": "x", "assertions": [{"id": "c", "type": "llm_judge", "rubric": "d"}]}]}`, lacks,
			`, {"id": "note-ID", "type": "llm_judge", "rubric": "does not contain 'sorry'"}`, 2},
		{"cases.json", `{"cases": [{"test_case_id": "TC-1", "input": {"user_query": "b"}}]}`, lacks,
			`, "expected_results": {"final_output": {"must_not_contain": [{"value": "sorry", "check_type": "exact"}]}}`, 1},
	} {
		dir := testdir.New(t, testdir.Files{"SKILL.md": "---\nname: s\ndescription: d\n---\nBody", "evals/" + tt.file: tt.before})
		suites, problems := Find(dir)
		if len(suites) != 1 {
			t.Fatalf("%s: %v", tt.before, problems)
		}
		got, err := AddCheck(dir, suites[0].Cases[0].Key(), tt.check)
		added := strings.Replace(tt.added, "ID", eval.Hash([]byte("sorry"))[:6], 1)
		if err != nil || strings.Replace(got.After, added, "", 1) != tt.before || len(got.Case.Checks) != tt.checks || filepath.Base(got.File) != tt.file {
			t.Errorf("%s: %v, with %d checks:\n%s", suites[0].Dialect, err, len(got.Case.Checks), got.After)
		}
	}
}
