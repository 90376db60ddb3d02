package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	flagGroup  = regexp.MustCompile(`^\(\?([a-zA-Z]*)(-[a-zA-Z]+)?([:)])`)
	namedRef   = regexp.MustCompile(`^\(\?P=([^)]+)\)`)
	repeat     = regexp.MustCompile(`^(?:[*+?]|\{\d+\}|\{\d*,\d*\})`)
	posixClass = regexp.MustCompile(`^\[:([a-z]+):\]`)
	longEscape = regexp.MustCompile(`^\\(?:[pPxu]\{[^}]*\}|[pP][A-Z]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|\d{1,3})`)
)

var posixClasses = map[string]string{
	"alnum": `0-9A-Za-z`, "alpha": `A-Za-z`, "ascii": `\x00-\x7F`, "blank": `\t\x20`, "cntrl": `\x00-\x1F\x7F`,
	"digit": `0-9`, "graph": `!-~`, "lower": `a-z`, "print": `\x20-~`, "punct": `!-/:-@\x5B-\x60{-~`,
	"space": `\t-\r\x20`, "upper": `A-Z`, "word": `0-9A-Za-z_`, "xdigit": `0-9A-Fa-f`,
}

// translator rewrites a Python or Rust pattern in regexp2's own syntax, which is .NET's.
type translator struct {
	rest    string
	out     []byte
	rust    bool
	ascii   bool  // Python's (?a), Rust's (?-u)
	verbose bool  // (?x)
	atom    int   // where the last thing that can be repeated starts in out
	groups  []int // where each open group starts in out
}

func translate(source string, rust bool) (string, error) {
	t := translator{rest: source, rust: rust}
	for t.rest != "" {
		if err := t.next(); err != nil {
			return "", err
		}
	}
	return string(t.out), nil
}

// put writes text in place of the next n bytes.
func (t *translator) put(n int, text string) {
	t.rest, t.out = t.rest[n:], append(t.out, text...)
}

func (t *translator) copyRune() {
	_, n := utf8.DecodeRuneInString(t.rest)
	t.put(n, t.rest[:n])
}

func (t *translator) next() error {
	if count := repeat.FindString(t.rest); count != "" {
		t.put(len(count), strings.Replace(count, "{,", "{0,", 1))
		if !t.rust && strings.HasPrefix(t.rest, "+") { // possessive
			repeated := string(t.out[t.atom:])
			t.out = t.out[:t.atom]
			t.put(1, "(?>"+repeated+")")
		}
		return nil
	}
	t.atom = len(t.out)
	switch c := t.rest[0]; {
	case c == '\\':
		t.escape(false)
	case c == '[':
		return t.class()
	case c == '(':
		return t.group()
	case c == ')' && len(t.groups) > 0:
		t.atom, t.groups = t.groups[len(t.groups)-1], t.groups[:len(t.groups)-1]
		t.copyRune()
	case c == '$' && t.rust:
		t.put(1, `(?:\z|(?=\n^))`) // ^ follows a newline only under the m flag
	case c == '#' && t.verbose:
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	default:
		t.copyRune()
	}
	return nil
}

func (t *translator) group() error {
	if m := namedRef.FindStringSubmatch(t.rest); m != nil {
		t.put(len(m[0]), `\k<`+m[1]+`>`)
		return nil
	}
	m := flagGroup.FindStringSubmatch(t.rest)
	if m == nil || m[3] == ":" {
		t.groups = append(t.groups, len(t.out))
	}
	switch {
	case m != nil:
		on, off := m[1], m[2]
		if i := strings.IndexFunc(on+off, func(r rune) bool { return !strings.ContainsRune("aimsux-", r) }); i >= 0 {
			return fmt.Errorf("the inline flag %c is not supported; use a, i, m, s, u or x", (on + off)[i])
		}
		ascii := strings.Contains(on, "a") || strings.Contains(off, "u")
		if ascii && m[3] == ":" {
			return errors.New("ASCII matching cannot be set for one group; write a class such as [0-9A-Za-z_]")
		}
		t.ascii = t.ascii || ascii
		t.verbose = t.verbose || strings.Contains(on, "x")
		flags := strings.TrimSuffix(strings.NewReplacer("a", "", "u", "").Replace(on+off), "-")
		if flags == "" && m[3] == ")" {
			t.put(len(m[0]), "")
		} else {
			t.put(len(m[0]), "(?"+flags+m[3])
		}
	case strings.HasPrefix(t.rest, "(?P<"):
		t.put(4, "(?<")
	case strings.HasPrefix(t.rest, "(?"):
		t.put(2, "(?")
	default:
		t.copyRune()
	}
	return nil
}

func (t *translator) class() error {
	t.copyRune()
	if strings.HasPrefix(t.rest, "^") {
		t.copyRune()
	}
	if strings.HasPrefix(t.rest, "]") {
		t.put(1, `\]`)
	}
	for t.rest != "" {
		switch m := posixClass.FindStringSubmatch(t.rest); {
		case t.rest[0] == ']':
			t.copyRune()
			return nil
		case t.rest[0] == '\\':
			t.escape(true)
		case t.rust && m != nil && posixClasses[m[1]] != "":
			t.put(len(m[0]), posixClasses[m[1]])
		case t.rust && (t.rest[0] == '[' || strings.HasPrefix(t.rest, "&&") || strings.HasPrefix(t.rest, "~~")):
			return errors.New(`classes within classes are not supported; write \[ for a bracket`)
		case t.rest[0] == '[':
			t.put(1, `\[`) // .NET would read -[ as subtraction
		default:
			t.copyRune()
		}
	}
	return nil
}

// members is what belongs in brackets to mean \w, \d or \s, or "" where .NET's meaning serves.
func (t *translator) members(class byte) string {
	switch {
	case t.ascii:
		return posixClasses[map[byte]string{'w': "word", 'd': "digit", 's': "space"}[class]]
	case class == 'w' && !t.rust:
		return `\p{L}\p{N}_`
	}
	return ""
}

func (t *translator) escape(inClass bool) {
	if long := longEscape.FindString(t.rest); long != "" {
		if long[1] == 'U' || strings.HasPrefix(long, `\u{`) {
			t.put(len(long), `\x{`+strings.Trim(long[2:], "{}")+`}`)
		} else {
			t.put(len(long), long)
		}
		return
	}
	if len(t.rest) == 1 {
		t.copyRune()
		return
	}
	c, word := t.rest[1], "["+t.members('w')+"]"
	switch members := t.members(c | 0x20); {
	case c >= utf8.RuneSelf || c == '_':
		t.put(1, "") // .NET refuses a needless escape before a word character
	case members != "" && c >= 'a' && inClass:
		t.put(2, members)
		if strings.HasPrefix(t.rest, "-") {
			t.put(1, `\-`)
		}
	case members != "" && c >= 'a':
		t.put(2, "["+members+"]")
	case members != "" && !inClass:
		t.put(2, "[^"+members+"]")
	case c == 'b' && word != "[]" && !inClass:
		t.put(2, fmt.Sprintf("(?:(?<=%[1]s)(?!%[1]s)|(?<!%[1]s)(?=%[1]s))", word))
	case c == 'B' && word != "[]" && !inClass:
		t.put(2, fmt.Sprintf("(?:(?<=%[1]s)(?=%[1]s)|(?<!%[1]s)(?!%[1]s))", word))
	case c == 'Z':
		t.put(2, `\z`)
	case (c == '<' || c == '>') && t.rust && !inClass:
		t.put(2, map[byte]string{'<': `\b(?=\w)`, '>': `\b(?<=\w)`}[c])
	case c == '<' || c == '\'':
		t.put(2, string(c)) // .NET would read \<x> as a back-reference
	default:
		t.put(2, t.rest[:2])
	}
}
