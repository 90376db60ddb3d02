package pattern

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"lens/engine/eval"
)

// shared is syntax that means the same to Python, Rust and Go, whose own engine can then be the judge.
var shared = regexp.MustCompile(`^(?:(?:[a-z0-9 .]|\\[dwDW.(\[]|\[\^?(?:[a-z]-[a-z]|[a-z0-9]|\\[dw])+\]|\))(?:[*+?]\??|\{\d(?:,\d?)?\})?|\((?:\?:)?|\||\^|\\b)*$`)

func FuzzPattern(f *testing.F) {
	for _, source := range []string{`(?:a|b\d)+?[^c-e\w]{1,2}\b`, `(?P<x>a)(?P=x)[]\w-]++\Z`, "(?xa) \\B # c\n\\U0001F600", `(?-u)[[:alpha:]]\<\u{e9}$`, `(?<!a)\k<x>`} {
		f.Add(source, "ab1 (c) é\n")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		if !utf8.ValidString(text) {
			return
		}
		for _, flavor := range []eval.Flavor{eval.Python, eval.Rust, eval.JavaScript} {
			literal, err := Compile(eval.Pattern{Source: regexp.QuoteMeta(text), Flavor: flavor})
			if err != nil && len(text) < maxLength/2 {
				t.Fatalf("%s refuses plain words: %v", flavor, err)
			} else if err == nil {
				if found, _ := literal.FindAll(text, 1); len(found) != 1 || found[0] != [2]int{0, len(text)} {
					t.Fatalf("%s finds the text in itself at %v", flavor, found)
				}
			}
			re, err := Compile(eval.Pattern{Source: source, Flavor: flavor})
			if err != nil {
				continue
			}
			re.re.MatchTimeout = timeLimit / 20
			found, err := re.FindAll(text, 50)
			for _, at := range found {
				if at[0] < 0 || at[0] > at[1] || at[1] > len(text) || !utf8.ValidString(text[at[0]:at[1]]) {
					t.Fatalf("%s matches at %v", flavor, at)
				}
			}
			plain := !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
			if own, bad := regexp.Compile(source); bad == nil && err == nil && plain && shared.MatchString(source) && own.MatchString(text) != (len(found) > 0) {
				t.Fatalf("%s finds %v, and Go %v", flavor, found, own.FindAllStringIndex(text, -1))
			}
		}
	})
}
