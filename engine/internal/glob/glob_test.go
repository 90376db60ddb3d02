package glob

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"*.ts", "src/app/index.ts", true}, {"*.ts", "index.tsx", false}, {"*.ts", "INDEX.TS", false},
		{"src/*.ts", "src/app/index.ts", false}, {"src/**/*.ts", "src/index.ts", true}, {"src/**", `.\src\a\b`, true},
		{"./src/**.ts", "src/a/b.ts", true}, {"src/?.go", "src/é.go", true}, {"a?b/c", "a/b/c", false},
		{"*.{ts, tsx}", "a.tsx", true}, {"{*,b}.ts", "a.ts", false}, {"[a-c].go", "b.go", true},
		{"a{b", "a{b", true}, {"a[b", "a[b", true}, {"résumé/*", "résumé/x", true}, {"!*.md", "a.go", false},
	} {
		set, err := Compile([]string{c.pattern})
		if got := set.Match(c.path); got != c.want || err != nil {
			t.Errorf("%q on %q = %v, %v; want %v", c.pattern, c.path, got, err, c.want)
		}
	}
	if set, err := Compile([]string{"[z-a]", "*.go"}); err == nil || !set.Match("a.go") {
		t.Errorf("a malformed class gave %v, and must not hide the pattern beside it", err)
	}
}
