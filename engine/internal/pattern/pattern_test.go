package pattern

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lens/engine/eval"
)

// The Python and JavaScript rows are what Python 3.11 and Node 20 find. The Rust rows follow the regex crate's manual.
func TestMeaning(t *testing.T) {
	for _, tt := range []struct {
		flavor              eval.Flavor
		source, flags, text string
		want                []string
	}{
		{eval.Python, `done$`, "", "done\n", []string{"done"}},
		{eval.Python, `done\Z`, "", "done\n", nil},
		{eval.Python, `a$`, "m", "a\na\n", []string{"a", "a"}},
		{eval.Python, `a$`, "", "a\na\n", []string{"a"}},
		{eval.Python, `\w+`, "", "café m² x_1", []string{"café", "m²", "x_1"}},
		{eval.Python, `\d+`, "", "٣4 x", []string{"٣4"}},
		{eval.Python, `\bcaf\b`, "", "café caf", []string{"caf"}},
		{eval.Python, `\Bé`, "", "café é", []string{"é"}},
		{eval.Python, `(?a)\w+`, "", "café", []string{"caf"}},
		{eval.Python, `(?P<x>a)(b)(?P=x)\2`, "", "abab", []string{"abab"}},
		{eval.Python, `(?i)sev(?-i:E)`, "", "SEVE seve", []string{"SEVE"}},
		{eval.Python, `(?s)a.b`, "", "a\nb", []string{"a\nb"}},
		{eval.Python, `a.b`, "", "a\nb a\rb", []string{"a\rb"}},
		{eval.Python, `(?<!\d)16(?!\d)`, "", "116 16", []string{"16"}},
		{eval.Python, `a{,2}b`, "", "aaab", []string{"aab"}},
		{eval.Python, `a++a`, "", "aaa", nil},
		{eval.Python, `(ab)*+c`, "", "ababc", []string{"ababc"}},
		{eval.Python, `[a-z-[]+`, "", "a-[B", []string{"a-["}},
		{eval.Python, `[]a]+`, "", "a]", []string{"a]"}},
		{eval.Python, `[^\W_]+`, "", "é_b", []string{"é", "b"}},
		{eval.Python, `[\w-]+`, "", "é-b c", []string{"é-b", "c"}},
		{eval.Python, `\_\<x\>`, "", "_<x>", []string{"_<x>"}},
		{eval.Python, "(?x) a b # [c\n d", "", "abd", []string{"abd"}},
		{eval.Python, `\U0001F600\u00e9`, "", "x😀é", []string{"😀é"}},
		{eval.Python, `\s`, "", "a\u00a0b", []string{"\u00a0"}},
		{eval.Python, `x*`, "", "axb", []string{"", "x", "", ""}},
		{eval.Python, `a+?`, "", "aa", []string{"a", "a"}},
		{eval.Python, `{"a"}`, "", "{\"a\"}", []string{"{\"a\"}"}},
		{eval.Python, `É`, "i", "é", []string{"é"}},
		{eval.JavaScript, `done$`, "", "done\n", nil},
		{eval.JavaScript, `a$`, "m", "a\na", []string{"a", "a"}},
		{eval.JavaScript, `\w+`, "", "café", []string{"caf"}},
		{eval.JavaScript, `\d`, "", "٣4", []string{"4"}},
		{eval.JavaScript, `\bcaf\b`, "", "café", []string{"caf"}},
		{eval.JavaScript, `(?<![\d.])(16|sixteen)\b(?![.\d])`, "i", "1.16 Sixteen", []string{"Sixteen"}},
		{eval.JavaScript, `(?<x>a)(b)\k<x>\2`, "", "abab", []string{"abab"}},
		{eval.JavaScript, `a.b`, "", "a\rb a-b", []string{"a-b"}},
		{eval.JavaScript, `a.b`, "s", "a\nb", []string{"a\nb"}},
		{eval.JavaScript, `[^]`, "", "\n", []string{"\n"}},
		{eval.JavaScript, `\Z`, "", "Z", []string{"Z"}},
		{eval.JavaScript, `\p{L}+`, "u", "é1", []string{"é"}},
		{eval.JavaScript, `\s`, "", "\u00a0", []string{"\u00a0"}},
		{eval.JavaScript, `a\/b`, "", "a/b", []string{"a/b"}},
		{eval.Rust, `done$`, "", "done\n", nil},
		{eval.Rust, `(?m)a$`, "", "a\na\n", []string{"a", "a"}},
		{eval.Rust, `\w+`, "", "café", []string{"café"}},
		{eval.Rust, `(?-u)\w+`, "", "café", []string{"caf"}},
		{eval.Rust, `[[:alpha:]]+\pN\u{e9}`, "", "ab1é", []string{"ab1é"}},
		{eval.Rust, `\<a\w*\>`, "", "ba ab", []string{"ab"}},
	} {
		re, err := Compile(eval.Pattern{Source: tt.source, Flavor: tt.flavor, Flags: tt.flags})
		if err != nil {
			t.Errorf("%s %s: %v", tt.flavor, tt.source, err)
			continue
		}
		spans, err := re.FindAll(tt.text, -1)
		var got []string
		for _, s := range spans {
			got = append(got, tt.text[s[0]:s[1]])
		}
		if err != nil || !slices.Equal(got, tt.want) {
			t.Errorf("%s %s in %q = %q, %v; want %q", tt.flavor, tt.source, tt.text, got, err, tt.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, p := range []eval.Pattern{
		{Source: `(a`}, {Source: `[a`}, {Source: `a\`}, {Source: `*a`}, {Source: `(?P=x)`}, {Source: `a`, Flags: "z"},
		{Source: `[a&&[^b]]`, Flavor: eval.Rust}, {Source: strings.Repeat("a", maxLength+1)},
	} {
		if _, err := Compile(p); err == nil {
			t.Errorf("%.20s compiled", p.Source)
		}
	}
}

func TestLimits(t *testing.T) {
	re, _ := Compile(eval.Pattern{Source: `^(a|aa)+\1$`})
	if _, err := re.FindAll(strings.Repeat("a", 80)+"!", -1); !errors.Is(err, errTooSlow) {
		t.Errorf("endless search: %v", err)
	}
	re, _ = Compile(eval.Pattern{Source: `(a|\n)*?b`})
	if got, err := re.FindAll(strings.Repeat("a", 200_000)+"bbb", 2); len(got) != 2 || err != nil {
		t.Errorf("long text: %v, %v", got, err)
	}
}

func TestAnyPatternGivesSpansInsideTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.StringOfN(rapid.RuneFrom([]rune(`ab\wWZP<>=()[]{},?*+^$|-:#xé`)), 0, 12, -1).Draw(t, "source")
		flavor := rapid.SampledFrom([]eval.Flavor{eval.Python, eval.JavaScript, eval.Rust}).Draw(t, "flavor")
		text := rapid.StringN(0, 12, -1).Draw(t, "text")
		re, err := Compile(eval.Pattern{Source: source, Flavor: flavor})
		if err != nil {
			return
		}
		spans, _ := re.FindAll(text, -1)
		end := 0
		for _, s := range spans {
			if s[0] < end || s[1] < s[0] || s[1] > len(text) {
				t.Fatalf("spans %v", spans)
			}
			end = s[1]
		}
	})
}
