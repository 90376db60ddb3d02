package testdir

import (
	"strings"
	"testing"

	"lens/engine/eval"
)

// WantPlaced fails unless the problem names the file, says something, and lies on a line of its text.
func WantPlaced(t testing.TB, p eval.Problem, file, text string) {
	t.Helper()
	// A parser may give up on the line after the last. YAML's also ends lines at the last three of these.
	lines := 2
	for _, end := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029"} {
		lines += strings.Count(text, end)
	}
	if isUTF16 := strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff"); isUTF16 {
		lines = len(text)
	}
	if p.Path != file || p.Message == "" || p.Line < 0 || p.Line > lines {
		t.Fatalf("the problem %q has no place in %s: %q", p.Error(), file, text)
	}
}

// WantQuoted fails unless each span's offsets hold its quote.
func WantQuoted(t testing.TB, work eval.Work, spans ...eval.Span) {
	t.Helper()
	for _, s := range spans {
		f, _ := eval.FindFile(work.Files, s.File)
		text := string(f.Data)
		if s.File == "" {
			text = work.Transcript[s.Part].Text
		}
		if s.Start < 0 || s.Start >= s.End || s.End > len(text) || text[s.Start:s.End] != s.Quote {
			t.Fatalf("%+v is not in %q", s, text)
		}
	}
}
