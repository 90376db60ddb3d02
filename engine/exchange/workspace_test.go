package exchange

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lens/engine/eval"
	"lens/engine/internal/testdir"
)

const arm = "ws/iteration-1/a/with_skill/"

func TestBadFilesHideNothingElse(t *testing.T) {
	outside := testdir.New(t, files{"secret.md": "secret", "with_skill/grading.json": good})
	root := testdir.New(t, files{
		arm + "grading.json":                          good,
		arm + "timing.json":                           "",
		arm + "outputs/.env":                          "KEY=1",
		arm + "outputs/big.bin":                       "",
		arm + "outputs/response.md":                   "-> " + filepath.Join(outside, "secret.md"),
		"ws/iteration-1/a/without_skill/grading.json": "{\n\"expectations\": [\n{:}]}",
		"ws/iteration-1/b/with_skill/grading.json":    `{"overall": 7}`,
		"ws/iteration-1/c/with_skill/grading.json":    strings.Repeat("[", 1e5),
		"ws/iteration-1/eval-d":                       "-> " + outside,
	})
	if err := os.Truncate(filepath.Join(root, arm, "outputs/big.bin"), maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	found, skipped := scan(t, root)
	equal(t, outline(found...), "ws/iteration-1: a with_skill#1=++ without_skill#1=.. b with_skill#1= c with_skill#1=")
	equal(t, found[0].Cases[0].Trials[0].Work, eval.Work{})
	warns(t, found[0], "file-skipped", "a/without_skill/grading.json:3")
	want := []string{".env: left out", "big.bin: is over the limit", "response.md: is a symbolic link", "timing.json: the file is empty",
		"grading.json:3: not valid JSON", "grading.json: has no list of checks", "exceeded max depth", "eval-d: is a symbolic link"}
	if len(skipped) != len(want) {
		t.Fatalf("skipped %v", skipped)
	}
	for i, p := range skipped {
		if !strings.Contains(p.Error(), want[i]) || !strings.HasPrefix(p.Path, "ws/") {
			t.Errorf("got %q, want %q", p, want[i])
		}
	}
}

func TestScanErrors(t *testing.T) {
	root := testdir.New(t, files{arm + "grading.json": good, "notes.json": "{}"})
	stop := errors.New("stop")
	visit := func(Iteration) error { return stop }
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Scan(t.Context(), root, visit)
	equal(t, err, stop)
	_, err = Scan(cancelled, root, visit)
	equal(t, err, context.Canceled)
	_, err = Scan(t.Context(), filepath.Join(root, "gone"), visit)
	equal(t, errors.Is(err, fs.ErrNotExist), true)
	found, skipped := scan(t, filepath.Join(root, "notes.json"))
	equal(t, []any{len(found), len(skipped), skipped[0].Path}, []any{0, 1, "notes.json"})
}

func TestPartOfAnIterationStandsForAllOfIt(t *testing.T) {
	root := testdir.New(t, files{arm + "grading.json": good, "ws/iteration-1/b/with_skill/grading.json": half})
	for path, want := range map[string]string{"ws/iteration-1/a": "..", arm: "../..", arm + "grading.json": "../../.."} {
		found, _ := scan(t, filepath.Join(root, path))
		equal(t, outline(found...), want+": a with_skill#1=++ b with_skill#1=-+")
	}
}

func TestPartOfAFolderWithNoIterationLevel(t *testing.T) {
	root := testdir.New(t, files{"out/a/with_skill/grading.json": good, "out/b/with_skill/grading.json": half})
	found, _ := scan(t, filepath.Join(root, "out/a"))
	equal(t, outline(found...), "..: a with_skill#1=++ b with_skill#1=-+")
}

func TestFlatRunsKeepTheirOwnFiles(t *testing.T) {
	const dir = "ws/iteration-1/with_skill/"
	it := only(t, files{
		dir + "eval-1-grading.json": good, dir + "eval-1-output.md": "One", dir + "eval-1-config.json": `{"prompt": "Hi"}`,
		dir + "eval-10-grading.json": half, dir + "eval-10.md": "Ten",
	})
	equal(t, parts(it.Cases[0].Trials[0]), []string{"user: Hi", "reply: One"})
	equal(t, parts(it.Cases[1].Trials[0]), []string{"reply: Ten"})
}

func TestSubjects(t *testing.T) {
	const run = "/iteration-1/a/with_skill/grading.json"
	for name, tt := range map[string]struct {
		tree files
		kind eval.Kind
		dir  string
	}{
		"beside":      {files{"x/notes/SKILL.md": "", "x/notes-workspace" + run: good}, eval.KindSkill, "x/notes"},
		"inside":      {files{"notes/SKILL.md": "", "notes/evals/workspace" + run: good}, eval.KindSkill, "notes"},
		"slow-powers": {files{"skills/notes/SKILL.md": "", "skills/b/SKILL.md": "", "skills-workspace/notes" + run: good}, eval.KindSkill, "skills/notes"},
		"by name":     {files{".claude/skills/notes/SKILL.md": "", "evals/evals.json": `{"skill_name": "notes"}`, "workspace" + run: good}, eval.KindSkill, ".claude/skills/notes"},
		"the only":    {files{"skills/notes/SKILL.md": "", "benchmarks" + run: good}, eval.KindSkill, "skills/notes"},
		"several":     {files{"skills/a/SKILL.md": "", "skills/b/SKILL.md": "", "benchmarks" + run: good}, eval.KindWorkspace, "benchmarks"},
		"another":     {files{"skills/a/SKILL.md": "", "notes-workspace" + run: good}, eval.KindWorkspace, "notes-workspace"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := only(t, tt.tree).Subject; got.Kind != tt.kind || !strings.HasSuffix(filepath.ToSlash(got.Dir), "/"+tt.dir) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestSnapshotsComeOnlyFromTheWorkspace(t *testing.T) {
	tree := files{"notes/SKILL.md": "today", "notes-workspace/iteration-2/a/with_skill/grading.json": good, "notes-workspace/iteration-2/a/old_skill/grading.json": half}
	equal(t, arms(only(t, tree)), []string{`with_skill candidate "iteration-2" 0`, `old_skill baseline "iteration-2 old_skill" 0`})
	tree["notes-workspace/skill-snapshot/SKILL.md"] = "then"
	tree["notes-workspace/skill-snapshot/evals/evals.json"] = "{}"
	equal(t, arms(only(t, tree)), []string{`with_skill candidate "iteration-2" 0`, `old_skill baseline "skill-snapshot" 1`})
}

func TestVersionFoldersShareASubject(t *testing.T) {
	found, _ := project(t, files{"ws/v1/a/with_skill/grading.json": good, "ws/v2/a/with_skill/grading.json": half})
	equal(t, found[0].Subject, found[1].Subject)
	equal(t, arms(found[1]), []string{`with_skill candidate "ws/v2" 0`})
}

func TestUnknownArmsAreNotGuessed(t *testing.T) {
	it := only(t, files{"ws/iteration-1/a/red/grading.json": good, "ws/iteration-1/a/blue/grading.json": half})
	equal(t, arms(it), []string{`blue candidate "iteration-1 blue" 0`, `red candidate "iteration-1 red" 0`})
	warns(t, it, "arm-unknown", "blue or red")
}

func TestRenamedCaseKeepsItsID(t *testing.T) {
	found, _ := project(t, files{
		"ws/iteration-1/greet/eval_metadata.json":           `{"prompt": "Hi"}`,
		"ws/iteration-1/greet/with_skill/grading.json":      good,
		"ws/iteration-2/eval-1/eval_metadata.json":          `{"prompt": "Hi"}`,
		"ws/iteration-2/eval-1/with_skill/grading.json":     half,
		"ws/iteration-3/eval-greet/with_skill/grading.json": good,
	})
	equal(t, outline(found...), "ws/iteration-1: greet with_skill#1=++ ws/iteration-2: greet with_skill#1=-+ ws/iteration-3: greet with_skill#1=++")
}

func TestSlowPowers(t *testing.T) {
	const at = "skills-workspace/notes/iteration-1/"
	it := only(t, files{
		"notes/SKILL.md":         "today",
		"notes/evals/evals.json": `{"evals": [{"id": "a", "prompt": "Test it", "assertions": [{"id": "ran", "type": "llm_judge", "rubric": "Did it run the tests?"}]}]}`,
		"skills-workspace/notes/snapshots/first/SKILL.md": "old",
		at + "skill-snapshot.md":                          "new",
		at + "conditions.json":                            `{"mode": "revision", "baseline": "first", "harness": "claude-code", "timestamp": "2026-06-01T10:00:00Z"}`,
		at + "stray-writes.json":                          `{"runs": [{"eval_id": "a", "condition": "old_skill", "violations": [{"tool": "Write", "path": "/x", "reason": "outside"}]}]}`,
		at + "feedback.json":                              `{"eval-a": "Too long", "gone": "Lost"}`,
		at + "eval-a/new_skill/run.json": `{"prompt": "Test it", "final_message": "All green.", "total_tokens": 90, "duration_ms": null,
			"tool_invocations": [{"name": "Bash", "ordinal": 1, "args": {"command": "go test"}, "result": "ok"}, {"name": "Skill", "ordinal": 0, "args": "notes"}]}`,
		at + "eval-a/new_skill/grading.json": `{"assertion_results": [{"id": "ran", "passed": true, "evidence": "It called 'go test'.", "confidence": 0.5}], "meta_results": [{"id": "__skill_invoked", "passed": true}]}`,
		at + "eval-a/old_skill/run.json": `{"final_message": "No.", "conversation": {"events": [{"type": "user_message", "text": "Test it"},
			{"type": "assistant_message", "text": "How?"}, {"type": "user_message", "text": "Any way"}, {"type": "assistant_message", "text": "No."}]}}`,
		at + "eval-a/old_skill/grading.json": `{"assertion_results": [{"id": "ran", "passed": false}], "meta_summary": {"skill_invoked": false}}`,
	})
	equal(t, []string{it.Tool, it.Setup.Agent, it.At.Format("Jan 2"), it.Cases[0].Checks[0].Text}, []string{"slow-powers", "claude-code", "Jun 1", "Did it run the tests?"})
	equal(t, arms(it), []string{`new_skill candidate "iteration-1" 1`, `old_skill baseline "first" 1`})
	equal(t, it.Notes, []Note{{CaseID: "a", Text: "Too long"}, {Text: "gone: Lost"}})
	now, then := it.Cases[0].Trials[0], it.Cases[0].Trials[1]
	equal(t, parts(now), []string{"user: Test it", "call: notes", `call: {"command":"go test"}`, "result: ok", "reply: All green."})
	equal(t, parts(then), []string{"user: Test it", "reply: How?", "user: Any way", "reply: No."})
	equal(t, now.Record, eval.Record{Usage: eval.Usage{Tokens: new(90)}, CallsRecorded: true, Receipt: eval.Receipt{Loaded: eval.Yes, StayedInside: eval.Yes}})
	equal(t, then.Receipt, eval.Receipt{Loaded: eval.No, StayedInside: eval.No, Detail: "Write /x: outside"})
	equal(t, now.Verdicts[0].Spans, []eval.Span{{Part: 2, Start: 12, End: 19, Quote: "go test"}})
	equal(t, now.Verdicts[0].Flag, "the grader's confidence was only 0.5")
}

func TestTranscripts(t *testing.T) {
	for name, tt := range map[string]struct {
		outputs files
		want    []string
		files   int
	}{
		"answer and files": {files{"response.md": "\uFEFFDone.\r\n", "a.py": "x", "b/c.md": "y"}, []string{"reply: Done."}, 2},
		"only document":    {files{"plan.md": "Plan.", "metrics.json": "{}"}, []string{"reply: Plan."}, 1},
		"several":          {files{"plan.md": "Plan.", "risks.md": "Risks."}, nil, 2},
		"account":          {files{"transcript.md": "## Eval Prompt\nHi\n## Steps\nRead.", "answer.txt": "Yo"}, []string{"user: Hi", "event: ## Eval Prompt\nHi\n## Steps\nRead.", "reply: Yo"}, 0},
		"turns":            {files{"transcript.md": "# T\n## Turn 1 — User\nHi\n\n---\n## Turn 2 — Assistant\n```\n## User\n```"}, []string{"user: Hi", "reply: ```\n## User\n```"}, 0},
		"stream": {files{"raw.jsonl": `{"type":"system","subtype":"init","claude_code_version":"2"}
{"type":"assistant","message":{"content":"Hello."}}
{"type":"result"}`, "data.jsonl": `{"type":"result"}`}, []string{"reply: Hello."}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			tree := files{arm + "grading.json": good}
			for path, text := range tt.outputs {
				tree[arm+"outputs/"+path] = text
			}
			trial := only(t, tree).Cases[0].Trials[0]
			equal(t, parts(trial), tt.want)
			equal(t, len(trial.Files), tt.files)
		})
	}
}

func TestSummariesAreNeverTheTotals(t *testing.T) {
	const benchmark = `{"metadata": {"executor_model": "<model-name>"}, "run_summary": {"with_skill": {"pass_rate": {"mean": "0.9", "n": 3}}, "delta": {"pass_rate": "+0.4"}}`
	const runs = `, "runs": [{"eval_id": 1, "configuration": "with_skill", "result": {"tokens": 0}, "expectations": [{"text": "Greets", "passed": true}]}]}`
	it := only(t, files{"ws/iteration-1/benchmark.json": benchmark + runs, arm + "grading.json": `{"summary": {"passed": 2, "total": 2},` + half[1:]})
	equal(t, outline(it), "ws/iteration-1: a with_skill#1=-+")
	equal(t, []any{*it.Arms[0].Reported, it.Setup.Model}, []any{eval.Reported{Score: new(0.9), Trials: new(3)}, ""})
	warns(t, it, "summary-disagrees", "90%", "50%")
	warns(t, it, "summary-disagrees", "2 of 2", "1 of 2")

	it = only(t, files{"ws/iteration-1/benchmark.json": benchmark + runs})
	equal(t, outline(it), "ws/iteration-1: eval-1 with_skill#1=+")
	equal(t, it.Cases[0].Trials[0].Usage, eval.Usage{})

	it = only(t, files{"ws/iteration-1/benchmark.json": benchmark + "}"})
	equal(t, len(it.Arms), 0)
	warns(t, it, "summary-only", "with_skill 90% (n = 3)")
}

func TestDispatchGivesThePromptsThatRunsLack(t *testing.T) {
	it := only(t, files{
		"ws/iteration-1/dispatch.json": `{"skill_name": "notes", "tasks": [{"eval_id": "greets", "condition": "with_skill", "user_prompt": "Say hello"},
			{"eval_id": 2, "user_prompt": "Count"}, {"eval_id": "eval-parts", "user_prompt": "Say bye"}, {"eval_id": "own", "user_prompt": "As planned"}]}`,
		"ws/iteration-1/eval-greets/with_skill/grading.json": good,
		"ws/iteration-1/eval-2/with_skill/grading.json":      `[{"text": "Counts", "passed": true}]`,
		"ws/iteration-1/eval-parts/with_skill/grading.json":  half,
		"ws/iteration-1/eval-own/with_skill/grading.json":    good,
		"ws/iteration-1/eval-own/with_skill/run.json":        `{"prompt": "As run"}`,
	})
	prompts := map[string]string{}
	for _, c := range it.Cases {
		prompts[c.ID] = c.Inputs.Prompt
	}
	equal(t, prompts, map[string]string{"greets": "Say hello", "eval-2": "Count", "parts": "Say bye", "own": "As run"})
}
