package exchange

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lens/engine/eval"
	"lens/engine/internal/testdir"
)

const fuzzedRun = "w/iteration-1/eval-1/with_skill/"

// results has a sample of each file that is read. The fuzzed text takes the place of one.
var results = [][2]string{
	{fuzzedRun + "grading.json", `{"expectations": [{"text": "Greets", "passed": true, "evidence": "says \"hello there\"", "confidence": "60%"}, {"id": "2", "score": 3}],
		"meta_results": [{"id": "__skill_invoked", "passed": true}], "summary": {"passed": 1, "total": 3}}`},
	{fuzzedRun + "timing.json", `{"total_tokens": "1,200", "duration": "1m 2s", "usage": {"input_tokens": 1, "output_tokens": 2}, "start": "2026-01-01 10:00"}`},
	{fuzzedRun + "run.json", `{"prompt": "Hi", "final_message": "hello there", "conversation": {"events": [{"type": "tool_invocation", "ordinal": 1, "name": "Read", "args": {}, "result": "a"}]}}`},
	{fuzzedRun + "outputs/transcript.md", "## Eval Prompt\nHi\n## Turn 1 — User\nHi\n```\n# User\n```\n## Assistant\nhello there\n"},
	{"w/iteration-1/eval-1/eval_metadata.json", `{"eval_id": 1, "eval_name": "greets", "prompt": "Hi", "assertions": ["Greets", {"id": "2", "text": "Is short"}]}`},
	{"w/iteration-1/feedback.json", `{"reviews": [{"run_id": "eval-1-with_skill", "feedback": "Fine", "timestamp": 1767225600}], "eval-1": "Short"}`},
	{"w/iteration-1/stray-writes.json", `{"runs": [{"eval_id": "1", "condition": "with_skill", "violations": [{"tool": "Write", "path": "a", "reason": "b"}]}]}`},
	{"w/iteration-1/dispatch.json", `{"tasks": [{"eval_id": "eval-1", "user_prompt": "Hi"}]}`},
	{"w/iteration-2/benchmark.json", `{"metadata": {"skill_name": "a"}, "run_summary": {"with_skill": {"pass_rate": {"mean": 0.5, "n": 2}}},
		"runs": [{"eval_id": 1, "configuration": "with_skill", "expectations": [{"text": "b", "passed": true}], "result": {"tokens": 3}}]}`},
	{"report.json", `{"summary": {"pass_rate_by_skill": {"a": 0}}, "outcomes": [{"skill_name": "a", "case_name": "b", "arm": "baseline", "status": "errored", "output": "Hi",
		"scores": [{"evaluator": "c", "passed": false, "checks": [{"id": "d", "passed": true}]}]}], "delta": {"baseline_kind": "previous", "pass_rate_baseline": 1}}`},
	{"report.json", `{"meanDelta": 0, "suites": [{"skill": "a", "file": "b", "cases": [{"name": "c", "repeat": 3, "withSkill": 0.6667, "withoutSkill": 0, "unmet": ["d"]}]}]}`},
	{"report.json", `{"claudeVersion": "2", "suite": {"root": "/p"}, "aggregates": {"overallScore": 0.5}, "cases": [{"name": "a", "graders": [{"name": "b", "type": "tool_used",
		"config": {"tool": "Skill"}}], "arms": {"with": [{"costUsd": 0.3, "tracePath": "/p/t.jsonl", "graders": [{"name": "b", "passed": true, "judgeVotes": [true, false]}]}]}}]}`},
	{"a-eval/v1/execution-results.json", `{"skill_name": "a", "case_details": [{"test_case_id": "\u023a\u023a-baseline", "baseline": true, "arm": "", "checks": []}]}`},
	{"a-eval/v1/execution-results.json", `{"skill_name": "a", "case_details": [{"test_case_id": "TC-1-baseline", "baseline": true,
		"steps": [{"step": "b", "tool_calls": ["c"], "actual_output": "d", "tokens": 4, "completion": 1, "correctness": 0}]}]}`},
}

func FuzzResults(f *testing.F) {
	for i, sample := range results {
		for _, text := range testdir.Odd(sample[1]) {
			f.Add(uint8(i), text, "eval-1/without_skill/run-2")
		}
	}
	root := testdir.New(f, files{".git/HEAD": "", "w/iteration-1/eval-1/without_skill/grading.json": half, fuzzedRun + "outputs/answer.md": "hello there"})
	f.Fuzz(func(t *testing.T, place uint8, text, folder string) {
		name := results[int(place)%len(results)][0]
		if strings.HasPrefix(text, "-> ") {
			t.Skip("that would be a link")
		}
		testdir.Write(t, root, files{name: text})
		defer os.Remove(filepath.Join(root, name))
		// The names of folders are read too, for cases, arms and repeats.
		defer os.RemoveAll(filepath.Join(root, "x"))
		if dir := filepath.Join(root, "x", "iteration-1", folder); filepath.IsLocal(folder) && len(folder) < 100 && os.MkdirAll(dir, 0o755) == nil {
			_ = os.WriteFile(filepath.Join(dir, "grading.json"), []byte(good), 0o644) // not every name can be written
		}
		found, skipped := scan(t, root)
		for _, p := range skipped {
			if !strings.HasPrefix(p.Path, "x/") {
				testdir.WantPlaced(t, p, name, text)
			}
		}
		for _, it := range found {
			wantStorable(t, it)
		}
	})
}

// wantStorable holds an iteration to what the history and the pages take for granted.
func wantStorable(t *testing.T, it Iteration) {
	t.Helper()
	if _, err := json.Marshal(it); err != nil {
		t.Fatal(err)
	}
	seen := map[any]bool{}
	once := func(key ...any) {
		if seen[eval.Fingerprint(key)] {
			t.Fatalf("%q comes twice in %s", key, outline(it))
		}
		seen[eval.Fingerprint(key)] = true
	}
	for _, c := range it.Cases {
		once(c.ID)
		for _, check := range c.Checks {
			once(c.ID, check.Fingerprint())
		}
		for _, trial := range c.Trials {
			once(c.ID, trial.Arm, trial.Repeat)
			if trial.Repeat < 1 || len(trial.Verdicts) != len(c.Checks) || !slices.ContainsFunc(it.Arms, func(a Arm) bool { return a.Name == trial.Arm }) {
				t.Fatalf("the trial %+v does not fit %s", trial, outline(it))
			}
			for _, v := range trial.Verdicts {
				testdir.WantQuoted(t, trial.Work, v.Spans...)
			}
		}
	}
}
