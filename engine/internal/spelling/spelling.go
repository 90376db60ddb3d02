// Package spelling tells which known word someone meant.
package spelling

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Fold makes expectedOutput, expected-output and Expected_Output one word.
func Fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
}

// Nearest returns the choice that word is a slip for, or "". A slip is one letter in four, and three at most.
func Nearest(word string, choices []string) string {
	word = Fold(word)
	best, least := "", 4
	for _, choice := range choices {
		folded := Fold(choice)
		allowed := min(max(len(folded)/4, 1), least-1)
		if max(len(word)-len(folded), len(folded)-len(word)) > allowed {
			continue
		}
		if d := distance(word, folded); d <= allowed {
			best, least = choice, d
		}
	}
	return best
}

// distance counts two swapped letters as one edit.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) {
		return 1
	}
	return d
}
