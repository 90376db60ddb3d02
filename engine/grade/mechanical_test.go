package grade_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lens/engine/eval"
	"lens/engine/grade"
)

var inputs = eval.Inputs{Prompt: "Write the notes.", Offered: true, Files: []eval.File{
	eval.NewFile("gone.txt", []byte("x\n")), eval.NewFile("kept.txt", []byte("untouched words")), eval.NewFile("log.md", []byte("a\nb\nc\n")),
}}

func sample() eval.Trial {
	return eval.Trial{
		Record: eval.Record{
			CallsRecorded: true, Milliseconds: new(900), Receipt: eval.Receipt{Loaded: eval.Yes},
			Usage: eval.Usage{Tokens: new(100), CostUSD: new(0.30000000000000004)},
		},
		Work: eval.Work{
			Transcript: eval.Transcript{
				{Kind: eval.PartSystem, Text: "SYSTEM"},
				{Kind: eval.PartUser, Text: inputs.Prompt},
				{Kind: eval.PartReasoning, Text: "REASONING"},
				{Kind: eval.PartCall, Tool: "release_notes", Text: "{}", Skill: true},
				{Kind: eval.PartResult, Tool: "release_notes", Text: "SKILL BODY", Skill: true},
				{Kind: eval.PartReply, Text: "Looking."},
				{Kind: eval.PartCall, Tool: "order", Text: `{"id": 1, "q": "a \u0026\u0026 b"}`},
				{Kind: eval.PartResult, Tool: "order", Text: "shipped"},
				{Kind: eval.PartCall, Tool: "write_file", Text: `{"path": "out.json"}`},
				{Kind: eval.PartCall, Tool: "order", Text: `{"id": 2}`},
				{Kind: eval.PartReply, Text: " Café: **removed** --old, --old\n"},
			},
			Files:   []eval.File{eval.NewFile("log.md", []byte("a\nB\nc\n")), eval.NewFile("out.json", []byte(`{"v":"1.2"}`))},
			Deleted: []string{"gone.txt"},
		},
	}
}

func check(t *testing.T, stored string) (c eval.Check) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(stored))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		t.Fatal(stored, err)
	}
	return c
}

// quotes joins a verdict's quotes, having checked each against the raw text.
func quotes(t rapid.TB, trial eval.Trial, v eval.Verdict) string {
	var all []string
	for _, s := range v.Spans {
		raw := trial.Transcript[s.Part].Text
		if f, ok := eval.FindFile(append(trial.Files, inputs.Files...), s.File); ok {
			raw = string(f.Data)
		}
		if raw[s.Start:s.End] != s.Quote {
			t.Errorf("span %+v is not in %q", s, raw)
		}
		all = append(all, s.Quote)
	}
	return strings.Join(all, "|")
}

func TestMechanical(t *testing.T) {
	const (
		first, write, second = `{"id": 1, "q": "a \u0026\u0026 b"}`, `{"path": "out.json"}`, `{"id": 2}`
		out, inOut           = `{"v":"1.2"}`, `"target":{"place":"file","path":"./out.json"}`
	)
	for _, tt := range []struct {
		check          string
		want           eval.Outcome
		quotes, reason string
	}{
		{`{"match":{"value":"removed"}}`, eval.Pass, "removed", "final reply"},
		{`{"match":{"value":"CAFÉ"}}`, eval.Fail, "", `Looked for "CAFÉ"`},
		{`{"match":{"value":"CAFÉ","ignore_case":true}}`, eval.Pass, "Café", ""},
		{`{"match":{"value":"Looking","absent":true}}`, eval.Pass, "", "did not find"},
		{`{"match":{"value":"--old","absent":true}}`, eval.Fail, "--old|--old", "must not"},
		{`{"match":{"value":"--old","count":2}}`, eval.Pass, "--old|--old", ""},
		{`{"match":{"value":"--old","count":1}}`, eval.Fail, "--old|--old", "2 times"},
		{`{"match":{"pattern":{"source":"(?<=--)old$"}}}`, eval.Pass, "old", ""},
		{`{"match":{"pattern":{"source":"\\d"}}}`, eval.Fail, "", `/\d/`},
		{`{"match":{"pattern":{"source":"("},"absent":true}}`, eval.Error, "", ""},
		{`{"match":{"value":"Looking.","whole":true,"target":{"place":"replies"}}}`, eval.Pass, "Looking.", ""},
		{`{"match":{"value":"Café","whole":true}}`, eval.Fail, "Café: **removed** --old, --old", "not"},
		{`{"match":{"pattern":{"source":"&&.*ship","flags":"s"},"target":{"place":"transcript"}}}`, eval.Pass, first + "|ship", ""},
		{`{"match":{"value":"SKILL BODY","target":{"place":"transcript"}}}`, eval.Fail, "", ""},
		{`{"match":{"value":"order {\"id\":2}","target":{"place":"calls"}}}`, eval.Pass, second, ""},
		{`{"match":{"value":"out.","target":{"place":"file_names"}}}`, eval.Pass, out, ""},
		{`{"match":{"value":"log.md","target":{"place":"file_names"}}}`, eval.Fail, "", ""},
		{`{"match":{"value":"untouched","target":{"place":"file","globs":["*.txt"]}}}`, eval.Pass, "untouched", ""},
		{`{"match":{"value":"y","absent":true,"target":{"place":"file","path":"gone.txt"}}}`, eval.Fail, "", "no file"},
		{`{"match":{"value":"a","target":{"place":"file","globs":["*.md","*.json"]}}}`, eval.Fail, "a|" + out, "one file"},

		{`{"file":{"path":"log.md"}}`, eval.Pass, "a", ""},
		{`{"file":{"path":"log.md","new":true}}`, eval.Fail, "", "created out.json"},
		{`{"file":{"path":"kept.txt","absent":true}}`, eval.Pass, "", ""},
		{`{"file":{"globs":["**/*.json"],"absent":true}}`, eval.Fail, out, ""},
		{`{"file":{"globs":["*"],"one":true}}`, eval.Fail, "a|" + out, ""},
		{`{"file":{"globs":["["],"absent":true}}`, eval.Error, "", "glob"},

		{`{"schema":{` + inOut + `,"schema":{"properties":{"v":{"pattern":"^(?!0)"}}}}}`, eval.Pass, out, ""},
		{`{"schema":{` + inOut + `,"schema":{"properties":{"v":{"type":"number"}}}}}`, eval.Fail, out, "/v"},
		{`{"schema":{"target":{"place":"file","path":"kept.txt"},"schema":{}}}`, eval.Fail, "untouched words", "could not read"},
		{`{"schema":{` + inOut + `,"schema":{"$ref":"other.json"}}}`, eval.Error, "", "not valid"},

		{`{"calls":{"filter":{"tool":"order","contains":{"id":1}},"min":1}}`, eval.Pass, first, ""},
		{`{"calls":{"filter":{"tool":"order","equals":{"id":1}},"min":1}}`, eval.Fail, first + "|" + second, "at least 1"},
		{`{"calls":{"filter":{"tool":"order","contains":{"id":1}},"min":1,"every":true}}`, eval.Fail, second, "other arguments"},
		{`{"calls":{"filter":{"tool":"refund"},"max":0}}`, eval.Pass, "", "0 calls to refund"},
		{`{"calls":{"max":3}}`, eval.Fail, "{}|" + first + "|" + write + "|" + second, "at most 3"},
		{`{"calls":{"filter":{"line":{"source":"^order .*a && b"}},"min":1,"before_write":true}}`, eval.Pass, first, ""},
		{`{"calls":{"filter":{"input":{"source":"\"id\":2"}},"min":1,"before_write":true}}`, eval.Fail, "", "before the first write"},
		{`{"calls":{"filter":{"line":{"source":"^Write \\{\"file_path\":\"out"}},"min":1}}`, eval.Pass, write, ""},
		{`{"calls":{"filter":{"tool":"Edit"},"max":0}}`, eval.Pass, "", ""},
		{`{"calls":{"filter":{"tool":"Skill","input":{"source":"release-notes"}},"min":1}}`, eval.Pass, "{}", ""},
		{`{"calls":{"filter":{"input":{"source":"("}},"max":0}}`, eval.Error, "", ""},
		{`{"order":{"steps":[{"tool":"Write"},{"tool":"order"}]}}`, eval.Pass, write + "|" + second, ""},
		{`{"order":{"steps":[{"tool":"Write"},{"tool":"order"}],"first":true}}`, eval.Fail, write + "|" + first, "did not come after"},
		{`{"order":{"steps":[{"tool":"refund"}]}}`, eval.Fail, "", "no call to refund"},
		{`{"trigger":{"want":true}}`, eval.Pass, "{}", ""},
		{`{"trigger":{"want":false}}`, eval.Fail, "{}", ""},

		{`{"budget":{"tokens":100}}`, eval.Pass, "", "100 tokens"},
		{`{"budget":{"tokens":99}}`, eval.Fail, "", ""},
		{`{"budget":{"cost_usd":0.3}}`, eval.Pass, "", ""},
		{`{"budget":{"cost_usd":0.29}}`, eval.Fail, "", ""},
		{`{"budget":{"milliseconds":900}}`, eval.Pass, "", ""},
		{`{"budget":{"milliseconds":899}}`, eval.Fail, "", ""},
		{`{"diff":{"max_files":3,"max_lines":4}}`, eval.Pass, "a|" + out, "4 lines"},
		{`{"diff":{"max_lines":3}}`, eval.Fail, "a|" + out, ""},
		{`{"diff":{"max_files":2,"max_lines":4}}`, eval.Fail, "a|" + out, "gone.txt"},
		{`{"command":{"run":"true"}}`, eval.Unverifiable, "", "not run"},
	} {
		c, trial := check(t, tt.check), sample()
		v := grade.Mechanical(inputs, c, trial)
		if got := quotes(t, trial, v); v.Outcome != tt.want || got != tt.quotes || !strings.Contains(v.Reason, tt.reason) || v.Check != c.Fingerprint() {
			t.Errorf("%s\ngot %s, %q, %s\nwant %s, %q, %s", tt.check, v.Outcome, got, v.Reason, tt.want, tt.quotes, tt.reason)
		}
	}
}

func TestWhatWasNotRecordedIsUnverifiable(t *testing.T) {
	trial := sample()
	trial.Record = eval.Record{}
	for _, stored := range []string{
		`{"calls":{"filter":{"tool":"refund"},"max":0}}`, `{"order":{"steps":[{"tool":"order"}]}}`, `{"trigger":{"want":false}}`,
		`{"match":{"value":"rm","absent":true,"target":{"place":"calls"}}}`, `{"match":{"value":"rm -r","absent":true,"target":{"place":"transcript"}}}`,
		`{"budget":{"tokens":1}}`, `{"budget":{"cost_usd":1}}`, `{"budget":{"milliseconds":1}}`, `{"text":"imported"}`,
	} {
		if v := grade.Mechanical(inputs, check(t, stored), trial); v.Outcome != eval.Unverifiable {
			t.Errorf("%s: %+v", stored, v)
		}
	}
}

func TestTriggerNeedsAChoice(t *testing.T) {
	trial := sample()
	trial.Transcript = trial.Transcript[:2]
	wanted := check(t, `{"trigger":{"want":true}}`)
	if v := grade.Mechanical(eval.Inputs{}, wanted, trial); v.Outcome != eval.Unverifiable {
		t.Errorf("loaded: %+v", v)
	}
	trial.Receipt.Loaded = eval.No
	if v := grade.Mechanical(inputs, wanted, trial); v.Outcome != eval.Fail {
		t.Errorf("ignored: %+v", v)
	}
}

func TestASlowPatternIsAnError(t *testing.T) {
	t.Parallel()
	trial := eval.Trial{Work: eval.Work{Transcript: eval.Transcript{{Kind: eval.PartReply, Text: strings.Repeat("a", 60) + "!"}}}}
	if v := grade.Mechanical(inputs, check(t, `{"match":{"pattern":{"source":"^(a|aa)+\\1$"},"absent":true}}`), trial); v.Outcome != eval.Error {
		t.Errorf("%+v", v)
	}
}

func TestSpansAcrossPartsAddUpToTheMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`[aé日]{0,4}`), 1, 5).Draw(t, "parts")
		trial := eval.Trial{Record: eval.Record{CallsRecorded: true}}
		for _, text := range texts {
			trial.Transcript = append(trial.Transcript, eval.Part{Kind: eval.PartResult, Text: text})
		}
		whole := []rune(strings.Join(texts, "\n"))
		from := rapid.IntRange(0, len(whole)).Draw(t, "from")
		value := string(whole[from:])
		v := grade.Mechanical(inputs, eval.Check{Match: &eval.Match{Target: eval.Target{Place: eval.InTranscript}, Value: value}}, trial)
		if got := quotes(t, trial, v); v.Outcome != eval.Pass || !strings.HasPrefix(got, strings.Join(strings.Fields(value), "|")) {
			t.Fatalf("%q in %q: %+v", value, texts, v)
		}
	})
}
