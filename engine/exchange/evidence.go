package exchange

import (
	"regexp"
	"slices"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/quote"
)

// quoted matches words in quotation marks or backticks. An apostrophe inside a word opens and closes nothing.
var quoted = regexp.MustCompile("\"([^\"]+)\"|“([^”]+)”|`([^`]+)`|(?:^|[\\s(:=])['‘]((?:[^'’]|['’]\\pL)+)['’]")

// A shorter quote would be found by chance.
const (
	minQuote = 6
	maxSpans = 4
)

// quotable indexes a trial's words. A free-form account counts, since it is what the grader read.
func quotable(work eval.Work) *quote.Index {
	work.Transcript = slices.Clone(work.Transcript)
	for i := range work.Transcript {
		if work.Transcript[i].Kind == eval.PartEvent {
			work.Transcript[i].Kind = eval.PartResult
		}
	}
	return quote.NewIndex(work)
}

// evidence locates the words that a grader quoted. Some graders give nothing but the quote.
func evidence(index *quote.Index, reason string) []eval.Span {
	var spans []eval.Span
	add := func(words string) {
		if words = strings.Trim(words, " .…"); len(words) >= minQuote && len(spans) < maxSpans {
			if span, ok := index.Locate(words); ok && !slices.Contains(spans, span) {
				spans = append(spans, span)
			}
		}
	}
	if strings.ContainsAny(reason, "\"“`'‘") {
		for _, m := range quoted.FindAllStringSubmatch(reason, 2*maxSpans) {
			add(m[1] + m[2] + m[3] + m[4])
		}
	}
	if len(spans) == 0 && len(reason) >= 3*minQuote {
		add(reason)
	}
	return spans
}
