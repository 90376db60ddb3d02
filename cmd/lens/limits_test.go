//go:build linux && !race

package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Far more than any input below takes. Counting CPU time keeps a loaded machine from mattering.
const (
	cappedKiB     = 768 << 10
	cappedSeconds = 30
)

// capped runs lens in dir with little memory. Past either cap it dies, and then says nothing that a test wants.
func capped(t *testing.T, dir, args string, env ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("ulimit -d %d && ulimit -t %d && exec lens %s", cappedKiB, cappedSeconds, args))
	cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, env...)
	out, err := cmd.CombinedOutput()
	state := cmd.ProcessState
	t.Logf("%.2f s, %d MiB", (state.UserTime() + state.SystemTime()).Seconds(), state.SysUsage().(*syscall.Rusage).Maxrss>>10)
	if !state.Exited() || bytes.Contains(out, []byte("\ngoroutine ")) {
		t.Fatalf("%v: %.300s", err, out)
	}
	return string(out)
}

// numbered writes format n times, with each number in turn.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// zipped packs a skill with more entries, each holding content.
func zipped(content string, names ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	main, _ := w.Create("s/SKILL.md") // nothing fails in memory
	_, _ = main.Write([]byte(limitedSkill))
	for _, name := range names {
		entry, _ := w.CreateHeader(&zip.FileHeader{Name: name, Method: uint16(min(len(content), 1)) * zip.Deflate})
		_, _ = entry.Write([]byte(content))
	}
	w.Close()
	return b.String()
}

const limitedSkill = "---\nname: s\ndescription: Greets. Use when asked.\n---\nGreet.\n"

func TestNoFileExhaustsLens(t *testing.T) {
	const (
		main, yaml, json = "s/SKILL.md", "s/evals/cases.yaml", "s/evals/evals.json"
		grading          = "w/iteration-1/eval-1/with_skill/grading.json"
		run              = "run --dry-run"
	)
	times := strings.Repeat
	header := func(text string) string { return "---\nname: s\n" + text + "\n---\nGreet.\n" }
	oneCase := func(keys string) string { return "cases:\n- {name: a, task: b, " + keys + "}\n" }
	outcomes := func(list string) string { return `{"baseline_notes": [], "outcomes": [` + list + `{}]}` }
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := range 9 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, times(fmt.Sprintf("*a%d, ", i), 10))
	}
	for _, c := range []struct {
		name, args, file string
		text             func() string
		want             string
	}{
		{"a huge skill", "validate", main, func() string { return times("a", 9<<20) }, "SKILL.md: error: is over the limit of 8 MiB"},
		{"a huge header", "validate", main, func() string { return header("a: " + times("b", 300<<10)) }, "over 256 KiB"},
		{"aliases in a header", "validate", main, func() string { return header(laughs) }, "aliases"},
		{"a header that holds itself", "validate", main, func() string { return header("a: &a [" + times("*a,", 50_000) + "]") }, "aliases"},
		{"long text aliased in a header", "init --from s new", main, func() string {
			return header("a: &a " + times("b", 100_000) + "\nlicense: [" + times("*a,", 40_000) + "]")
		}, "aliases"},
		{"a deep header", "validate", main, func() string { return header("a:\n  b: " + times("[", 200_000)) }, "SKILL.md:"},
		{"a long glob", "validate", ".cursor/rules/a.mdc", func() string { return "---\nglobs: " + times("*[", 120_000) + "\n---\nRule." }, "longer than"},
		{"many globs", "validate", ".cursor/rules/a.mdc", func() string { return "---\nglobs: " + numbered("*%d,", 20_000) + "\n---\nRule." }, "more than 1000 globs"},
		{"links that never close", "lint", main, func() string { return limitedSkill + times("](<a)", 40_000) }, "1 skill"},
		{"a body of one word", "inspect --cost s", main, func() string { return limitedSkill + times("a", 200_000) + times(" ", 200_000) + "b" }, "tokens"},

		{"a huge suite", "list", yaml, func() string { return times("#", 17<<20) }, "cases.yaml: is over"},
		{"aliases in a suite", "list", yaml, func() string { return laughs }, "once aliases are expanded"},
		{"a suite that holds itself", "list", yaml, func() string { return "cases: &a [" + times("*a,", 50_000) + "]" }, "nested more than"},
		{"wide YAML", "list", yaml, func() string { return "cases: [" + times("1,", 7<<20) + "]" }, "split it"},
		{"deep YAML", "list", yaml, func() string { return times("- ", 400_000) }, "cases.yaml:1:"},
		{"wide JSON", "list", json, func() string { return "[" + times("1,", 7<<20) + "]" }, "split it"},
		{"deep JSON", "list", json, func() string { return times("[", 15<<20) }, "evals.json:"},
		{"many unknown keys", "list", json, func() string {
			return `{"evals": [{` + numbered(`"expected_%d": 1,`, 400_000) + `"prompt": "a"}]}`
		}, "more than"},
		{"many missing inputs", "list", yaml, func() string { return oneCase("workspace: {copy: [" + numbered("f%d,", 300_000) + "]}") }, "more than"},
		{"many tools", "list", yaml, func() string { return oneCase("tools: [" + numbered("{name: t%d},", 9_000) + "]") }, "more than"},
		{"a deep input", "list", json, func() string {
			return `{"evals": [{"prompt": "a", "files": {"` + times("a/", 1<<20) + `b": "c"}}]}`
		}, "longer than"},
		{"a long pattern", "list", yaml, func() string { return oneCase("assertions: [{kind: regex, value: " + times("a", 20_000) + "}]") }, "longer than"},
		{"a pattern aliased often", "list", yaml, func() string {
			return "cases:\n- &a {name: a, task: b, assertions: [{kind: regex, value: '" + times(`\b\w+`, 1_900) + "'}]}\n" + numbered("- {<<: *a, name: c%d}\n", 5_000)
		}, "c4999"},
		{"a pattern of nested counts", "list", yaml, func() string {
			return oneCase("assertions: [{kind: regex, value: '" + times("(?:", 900) + "ab" + times("){999}", 900) + "'}]")
		}, "cases.yaml  s"},
		{"a glob of many choices", "list", yaml, func() string {
			return oneCase("workspace: {}, assertions: [{kind: file-produced, file_glob: '" + times("{,*}", 50) + "b'}]")
		}, "choices"},

		{"huge settings", run, "lens.toml", func() string { return times("#", 2<<20) }, "lens.toml: is over"},
		{"endless settings", run, "lens.toml", func() string { return "-> /dev/zero" }, "lens.toml: is not a regular file"},
		{"deep settings", run, "lens.toml", func() string { return "model = " + times("[", 60_000) }, "lens.toml:1:"},
		{"a deep key", run, "lens.toml", func() string { return times("a.", 60_000) + "a = 1" }, "unknown setting"},
		{"many settings", run, "lens.toml", func() string { return numbered("a%d=1\n", 14_000) }, "unknown setting"},
		{"a deep configuration", "route", "skills-evals.config.json", func() string { return times("[", 1<<19) }, "config.json:1:"},
		{"a wide route baseline", "route", ".skills-evals/baseline.json", func() string { return `{"collisions": [` + times(`"",`, 20<<20) + `""]}` }, "more than"},
		{"a wide baseline", run + " --model m --base-url http://model.test --against b.json", "b.json", func() string {
			return `{"lens_baseline": 1, "runs": [` + times("{},", 20<<20) + "{}]}"
		}, "more than"},

		{"an archive that swells", "lint a.zip", "a.zip", func() string { return zipped(times("\x00", 30<<20), strings.Fields(numbered("s/%d ", 5))...) }, "128 MiB"},
		{"an archive of many files", "validate a.zip", "a.zip", func() string { return zipped("", strings.Fields(numbered("%d ", 100_001))...) }, "more than"},
		{"a deep archive", "validate a.zip", "a.zip", func() string {
			return zipped("", strings.Fields(numbered("%d/"+times("a/", 500)+"b ", 3_000))...)
		}, "more than"},

		{"a deep grading", "import w", grading, func() string { return times("[", 15<<20) }, "grading.json:1:"},
		{"a wide grading", "import w", grading, func() string { return `{"expectations": [` + times("1,", 20<<20) + "]}" }, "more than"},
		{"many checks", "import w", grading, func() string { return `{"expectations": [` + times(`{"passed": true},`, 1_001) + "]}" }, "over the limit"},
		{"checks that never agree", "import r.json", "r.json", func() string {
			return outcomes(numbered(`{"scores": [{"checks": [`+numbered(`{"id": "c%d-%%[1]d", "passed": true},`, 50)+`{}]}]},`, 2_000))
		}, "more than"},
		{"trials times checks", "import r.json", "r.json", func() string {
			return outcomes(`{"scores": [{"checks": [` + numbered(`{"id": "c%d", "passed": true},`, 900) + `{}]}]},` + times(`{"a": 1},`, 50_000))
		}, "more than"},
		{"many attempts", "import r.json", "r.json", func() string {
			return `{"meanDelta": 0, "suites": [{"cases": [` + times(`{"repeat": 100, "withSkill": 1, "withoutSkill": 1},`, 50_000) + "{}]}]}"
		}, "more than"},
		{"many arms", "import r.json", "r.json", func() string { return outcomes(numbered(`{"arm": "a%d"},`, 90_000)) }, "more than"},
		{"a deep trace", "import w", filepath.Dir(grading) + "/outputs/a.jsonl", func() string {
			return `{"type": "user", "message": ` + times(`{"content": [`, 4_000) + `{"text": "` + times("a", 4<<20) + `"}` + times("]}", 4_000) + "}"
		}, "iteration-1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, text := t.TempDir(), c.text()
			files := map[string]string{".git/HEAD": "", main: limitedSkill, "s/evals/good.yaml": oneCase("tags: a")}
			target, isLink := strings.CutPrefix(text, "-> ")
			if !isLink {
				files[c.file] = text
			} else if err := os.Symlink(target, filepath.Join(dir, c.file)); err != nil {
				t.Fatal(err)
			}
			writeFiles(t, dir, files)
			if out := capped(t, dir, c.args); !strings.Contains(out, c.want) {
				t.Errorf("want %q in %.500s", c.want, out)
			}
		})
	}
}

func TestNoServerExhaustsLens(t *testing.T) {
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(bytes.Repeat([]byte("["), 1<<16))
		}
	}
	saying := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	answering := func(answer string) http.HandlerFunc {
		return saying(fmt.Sprintf(`{"choices": [{"message": {"content": %q}}]}`, answer))
	}
	schema := func(schema string) string { return "assertions: [{kind: json-schema, json_schema: " + schema + "}]" }
	doubling := "d0: {}"
	for i := range 40 {
		doubling += fmt.Sprintf(", d%d: {allOf: [{$ref: '#/$defs/d%d'}, {$ref: '#/$defs/d%[2]d'}]}", i+1, i)
	}
	const run = "run --yes --baseline off --repeat 1 --model m --format json --base-url $SERVER"
	for _, c := range []struct {
		name, args, checks string
		server             http.HandlerFunc
		want               string
	}{
		{"an endless index", "catalog $SERVER", "", endless, "over 10 MiB"},
		{"a long index", "catalog $SERVER", "", saying(`{"skills": [` + numbered(`"s%d",`, 500_000) + `"s"]}`), "more than"},
		{"an endless reply", run, "", endless, "over 8 MiB"},
		{"a deep reply", run, "", saying(strings.Repeat("[", 7<<20)), "cannot be read"},
		{"a deep verdict", run, "judge: {rubric: [Greets]}", answering(strings.Repeat(`{"a":`, 100_000)), "could not be read"},
		{"a slow pattern", run, "assertions: [{kind: regex, value: '^(a|aa)+$'}]", answering(strings.Repeat("a", 80) + "!"), "backtracks too much"},
		{"a schema that doubles", run, schema("{$ref: '#/$defs/d40', $defs: {" + doubling + "}}"), answering("1"), "too long"},
		{"a schema that branches", run, schema("{type: array, anyOf: [{items: {$ref: '#'}}, {items: {$ref: '#'}}]}"),
			answering(strings.Repeat("[", 40) + "1" + strings.Repeat("]", 40)), "too long"},
		{"a vast number", run, schema("{maximum: 1, multipleOf: 3}"), answering("1e999999999"), "too large"},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := httptest.NewServer(c.server)
			defer server.Close()
			dir := t.TempDir()
			writeFiles(t, dir, map[string]string{"SKILL.md": limitedSkill, "lens.toml": "retries = 0", "evals/cases.yaml": "cases: [{name: a, task: b, " + c.checks + "}]"})
			if out := capped(t, dir, c.args, "SERVER="+server.URL); !strings.Contains(out, c.want) {
				t.Errorf("want %q in %.1500s", c.want, out)
			}
		})
	}
}
