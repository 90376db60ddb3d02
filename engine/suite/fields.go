package suite

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lens/engine/internal/spelling"
)

// fields is a mapping that remembers which keys were asked for, so that none goes unread unnoticed.
type fields struct {
	*node
	r     *reader
	what  string // as in "a case"
	known [][]string
	used  []*node
	wrong bool // not a mapping, which has been reported
}

// fields opens n, which may be nil.
func (r *reader) fields(n *node, what string) *fields {
	f := &fields{node: n, r: r, what: what}
	if !n.is(mapping) {
		f.node, f.wrong = &node{kind: mapping}, true
		if n != nil {
			f.line = n.line
			r.errorf(n, "%s must be a mapping of keys to values", what)
		}
	}
	return f
}

// take returns the first of keys that has a value. The others are spellings of the same thing.
func (f *fields) take(keys ...string) *node {
	f.known = append(f.known, keys)
	n := f.get(keys...)
	if n != nil {
		f.used = append(f.used, n)
	}
	return n
}

// all returns the value of each of keys that has one.
func (f *fields) all(keys ...string) []*node {
	var found []*node
	for i := range keys {
		if n := f.take(keys[i : i+1]...); n != nil {
			found = append(found, n)
		}
	}
	return found
}

// require is take, for a value that may not be missing or blank.
func (f *fields) require(keys ...string) *node {
	n := f.take(keys...)
	if n == nil && !f.wrong {
		f.r.errorf(f.node, "%s needs %s; add it", f.what, keys[0])
	} else if n.is(scalar) && strings.TrimSpace(n.text) == "" {
		f.r.errorf(n, "%s is blank; fill it in", n.key)
	}
	return n
}

func (f *fields) knows(key string) bool {
	return slices.ContainsFunc(slices.Concat(f.known...), func(known string) bool { return sameKey(known, key) })
}

func (f *fields) unread() []*node {
	if len(f.items) > len(f.used)+maxUnknownKeys {
		f.r.errorf(f.node, "%s has more than %d keys that are not understood; remove them", f.what, maxUnknownKeys)
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.items), func(n *node) bool {
		return slices.Contains(f.used, n) || n.kind == null && f.knows(n.key)
	})
}

// refuseRest makes an error of every key that was not asked for.
func (f *fields) refuseRest() {
	for _, n := range f.unread() {
		if f.knows(n.key) {
			f.r.errorf(n, "%s repeats another key of %s; keep one", n.key, f.what)
		} else {
			f.r.errorf(n, "unknown key %q in %s; %s", n.key, f.what, suggest(n.key, slices.Concat(f.known...)))
		}
	}
}

var (
	checkLike = regexp.MustCompile(`assert|expect|check|rubric|criteri|must|should|contain|match|regex|pattern|grade|judge|verif|valid|requir|forbid|` +
		`threshold|budget|^max|^min|weight|scor|pass|fail|truth|answer|trajector|exclude|include`)
	inputLike = regexp.MustCompile(`context|input|file|fixture|repo$|setup|system|message|history|turn|tool|mock|attach|^app|^env|prompt`)
)

// noteRest passes over unknown keys, with a notice for each that might have changed a verdict.
func (f *fields) noteRest() {
	for _, n := range f.unread() {
		key := spelling.Fold(n.key)
		switch guess := spelling.Nearest(n.key, slices.Concat(f.known...)); {
		case n.text == "" && len(n.items) == 0:
		case f.knows(n.key):
			f.r.noticef(n, "%s is not read, since another key of %s says the same thing; keep one", n.key, f.what)
		case guess != "" && len(key) > 5 && !qualifies(n.key, guess):
			f.r.noticef(n, "%s is not understood and has no effect; did you mean %q?", n.key, guess)
		case checkLike.MatchString(key):
			f.r.noticef(n, "%s looks like a check, but is not understood and is not graded; write it as a statement", n.key)
		case inputLike.MatchString(key):
			f.r.noticef(n, "%s is not understood and is not given to the agent; put it in the prompt or in a file", n.key)
		}
	}
}

// qualifies tells a key with a word added, such as app_description, from a slip for the known one.
func qualifies(key, known string) bool {
	return strings.HasSuffix(spelling.Fold(key), spelling.Fold(known)) && len(spelling.Fold(key))-len(spelling.Fold(known)) > 1
}

func suggest(word string, choices []string) string {
	if guess := spelling.Nearest(word, choices); guess != "" {
		return "did you mean " + strconv.Quote(guess) + "?"
	}
	return "use one of " + strings.Join(slices.Compact(slices.Sorted(slices.Values(choices))), ", ")
}

// The readers of values below take nil for a value that is not there, and give the zero value.

// text reads any scalar as it was written, so that 1.10 stays 1.10.
func (r *reader) text(n *node) string {
	if n == nil {
		return ""
	}
	if n.kind > scalar {
		r.errorf(n, "%s must be text; put it in quotes if it holds a colon or starts with a bracket", n.key)
	}
	return n.text
}

func (r *reader) texts(n *node) []string {
	var texts []string
	for _, item := range n.each() {
		if text := strings.TrimSpace(r.text(item)); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (r *reader) choice(n *node, choices ...string) string {
	if n == nil {
		return ""
	}
	i := slices.IndexFunc(choices, func(choice string) bool { return spelling.Fold(choice) == spelling.Fold(n.text) })
	if i < 0 {
		r.errorf(n, "unknown %s %q; %s", n.key, n.content(), suggest(n.text, choices))
		return ""
	}
	return choices[i]
}

func (r *reader) flag(n *node) bool {
	if n == nil {
		return false
	}
	word := strings.ToLower(strings.TrimSpace(n.text))
	yes := slices.Contains([]string{"true", "yes", "on", "1"}, word)
	if !yes && !slices.Contains([]string{"false", "no", "off", "0"}, word) {
		r.errorf(n, "%s must be true or false", n.key)
	}
	return yes
}

func (r *reader) number(n *node, valid func(float64) bool, want string) *float64 {
	if n == nil {
		return nil
	}
	v, err := strconv.ParseFloat(strings.TrimSpace(n.text), 64)
	if err != nil || math.IsInf(v, 0) || !valid(v) {
		r.errorf(n, "%s must be %s, not %s", n.key, want, n.raw())
		return nil
	}
	return &v
}

func (r *reader) between(n *node, least, most int) *int {
	want := "a whole number from " + strconv.Itoa(least)
	if most < math.MaxInt32 {
		want += " to " + strconv.Itoa(most)
	}
	v := r.number(n, func(v float64) bool { return v == math.Trunc(v) && v >= float64(least) && v <= float64(most) }, want)
	if v == nil {
		return nil
	}
	return new(int(*v))
}

func (r *reader) count(n *node) *int   { return r.between(n, 0, math.MaxInt32) }
func (r *reader) positive(n *node) int { return or(r.between(n, 1, math.MaxInt32), 0) }
func (r *reader) repeat(n *node) int   { return or(r.between(n, 1, maxRepeat), 0) }

func (r *reader) threshold(n *node) float64 {
	return or(r.number(n, func(v float64) bool { return v > 0 && v <= 1 }, "a share above 0 and at most 1, such as 0.8"), 0)
}

func or[T any](p *T, otherwise T) T {
	if p == nil {
		return otherwise
	}
	return *p
}
