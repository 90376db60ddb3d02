package web

import (
	"strings"
	"testing"
)

func FuzzQuery(f *testing.F) {
	f.Add(`"two words" a.b* "`, "Two\n words, A.B*")
	f.Fuzz(func(t *testing.T, typed, text string) {
		q := parseQuery(typed)
		if !q.inAll(q.text) {
			t.Fatalf("%q is not found in itself", q.text)
		}
		for _, at := range q.find(text) {
			if at[0] < 0 || at[0] >= at[1] || at[1] > len(text) || strings.TrimSpace(text[at[0]:at[1]]) == "" {
				t.Fatalf("%q is found at %v", q.text, at)
			}
		}
	})
}
