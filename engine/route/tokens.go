package route

import (
	"slices"
	"strings"
)

// stopWords are skills-evals' own, less those too short to be terms anyway.
var stopWords = []string{"and", "any", "are", "before", "for", "from", "help", "into", "its", "need", "needs", "our",
	"that", "the", "them", "this", "use", "want", "when", "with", "you", "your"}

// termsOf returns the stemmed words of text that count in a ranking: runs of three or more ASCII
// letters and digits that are not stop words.
func termsOf(text string) []string {
	var terms []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), separates) {
		if _, stop := slices.BinarySearch(stopWords, word); len(word) >= 3 && !stop {
			terms = append(terms, stem(word))
		}
	}
	return terms
}

func separates(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }

var endings = []struct {
	text     string
	shortest int
}{{"ally", 8}, {"ing", 7}, {"ed", 6}, {"es", 6}, {"al", 6}}

func stem(word string) string {
	for _, ending := range endings {
		if len(word) >= ending.shortest && strings.HasSuffix(word, ending.text) {
			word = strings.TrimSuffix(word, ending.text)
			break
		}
	}
	if len(word) >= 4 && !strings.HasSuffix(word, "ss") {
		word = strings.TrimSuffix(word, "s")
	}
	if len(word) >= 5 {
		word = strings.TrimSuffix(word, "e")
	}
	if n := len(word); n >= 5 && word[n-1] == word[n-2] && !strings.ContainsAny(word[n-1:], "aeiou") {
		word = word[:n-1]
	}
	if n := len(word); n >= 4 && word[n-1] == 'y' {
		word = word[:n-1] + "i"
	}
	return word
}
