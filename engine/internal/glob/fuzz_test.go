package glob

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzGlob(f *testing.F) {
	f.Add("src/?*.go", "src/é.go")
	f.Add("./**/{a, b}[^c-d]", `x\a.`)
	f.Fuzz(func(t *testing.T, pattern, file string) {
		set, err := Compile([]string{pattern})
		got := set.Match(file)
		if len(pattern) > maxBytes || !utf8.ValidString(pattern+" "+file) || strings.ContainsAny(pattern, `[{\`) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		// Without what this package adds, a pattern means what the standard library says.
		if strings.Contains(pattern, "**") || pattern != strings.TrimSpace(pattern) || strings.HasPrefix(pattern, "./") || strings.HasPrefix(file, "./") || strings.Contains(file, `\`) {
			return
		}
		if !strings.Contains(pattern, "/") {
			_, file = path.Split(file)
		}
		// There * steps by bytes, so a ? after it can match part of a character.
		if want, _ := path.Match(pattern, file); got != want && (len(file) == utf8.RuneCountInString(file) || !strings.Contains(pattern, "*")) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
