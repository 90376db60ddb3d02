package quote_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lens/engine/eval"
	"lens/engine/internal/quote"
)

func TestLocate(t *testing.T) {
	index := quote.NewIndex(eval.Work{
		Transcript: eval.Transcript{
			{Kind: eval.PartSystem, Text: "system words"},
			{Kind: eval.PartReply, Text: "given words", Given: true},
			{Kind: eval.PartUser, Text: "prompt words"},
			{Kind: eval.PartResult, Text: "skill words", Skill: true},
			{Kind: eval.PartCall, Text: `{"text":"caf\u00e9 \"one\"\nline \ud83d\ude00 everywhere, twice"}`},
			{Kind: eval.PartReply, Text: "## Changes\r\n\r\n- **Don’t** use `--old`\r\n- a > b is 5, everywhere"},
		},
		Files: []eval.File{eval.NewFile("a.md", []byte("everywhere, twice")), eval.NewFile("b.bin", []byte("binary words\x00"))},
	})
	for _, tt := range []struct {
		quote, raw, file string
		part             int
	}{
		{quote: "Don't use --old", raw: "Don’t** use `--old", part: 5},
		{quote: "## Changes - Don't", raw: "Changes\r\n\r\n- **Don’t", part: 5},
		{quote: `"…b is 5..."`, raw: "b is 5", part: 5},
		{quote: "everywhere", raw: "everywhere", part: 5},
		{quote: "twice", raw: "twice", file: "a.md"},
		{quote: "café \"one\" line 😀", raw: `caf\u00e9 \"one\"\nline \ud83d\ude00`, part: 4},
		{quote: "system words"}, {quote: "given words"}, {quote: "prompt words"}, {quote: "skill words"},
		{quote: "binary words"}, {quote: "a < b"}, {quote: "is -5"}, {quote: "--"}, {quote: ""},
	} {
		span, ok := index.Locate(tt.quote)
		if ok != (tt.raw != "") || span.Quote != tt.raw || span.Part != tt.part || span.File != tt.file {
			t.Errorf("Locate(%q) = %+v, %v; want %+v", tt.quote, span, ok, tt)
		}
	}
}

func TestDressedWordsAreFoundAtTheirOffsets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-zé日😀][a-z0-9<&"\\]{0,5}`), 1, 12).Draw(t, "words")
		var text string
		for _, w := range words {
			mark := rapid.SampledFrom([]string{"", "**", "`", "_"}).Draw(t, "mark")
			text += mark + w + mark + rapid.SampledFrom([]string{" ", "\u00a0", "\r\n", "\n- ", "\n> ", "\n## "}).Draw(t, "gap")
		}
		part := eval.Part{Kind: eval.PartReply, Text: text}
		if rapid.Bool().Draw(t, "call") {
			data, _ := json.Marshal(text)
			part = eval.Part{Kind: eval.PartCall, Text: string(data)}
		}
		from := rapid.IntRange(0, len(words)-1).Draw(t, "from")
		wanted := strings.Join(words[from:], " ")
		work := eval.Work{Transcript: eval.Transcript{part}}
		span, ok := quote.NewIndex(work).Locate(wanted)
		if !ok || span.Quote == "" || part.Text[span.Start:span.End] != span.Quote {
			t.Fatalf("Locate(%q) in %q = %+v, %v", wanted, part.Text, span, ok)
		}
		if span, ok := quote.NewIndex(work).Locate(wanted + " Z"); ok {
			t.Fatalf("found an invented word at %+v", span)
		}
	})
}

func TestAnyBytesGiveAnHonestSpan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOf(rapid.SampledFrom([]byte("ab \\un\"*-\xff\xc3\xa9"))).Draw(t, "text"))
		wanted := rapid.StringMatching(`[ab é*-]{0,3}`).Draw(t, "quote")
		span, ok := quote.NewIndex(eval.Work{Transcript: eval.Transcript{{Kind: eval.PartCall, Text: text}}}).Locate(wanted)
		if ok && (span.Quote == "" || text[span.Start:span.End] != span.Quote) {
			t.Fatalf("span %+v is not in %q", span, text)
		}
	})
}
