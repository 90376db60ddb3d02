// Package export writes runs in the forms that other people and tools read.
package export

import (
	"bytes"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"lens/internal/words"
)

// In each pattern the first group is what gets masked.
var (
	keyShapes = []*regexp.Regexp{
		regexp.MustCompile(`(?:\b|\\[nt])((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|gsk_|xai-|AIza)[\w-]{16,})`),
		regexp.MustCompile(`((?:AKIA|ASIA)[A-Z0-9]{16})`),
		regexp.MustCompile(`(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
		regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.+?)(?:-----END|$)`),
		regexp.MustCompile(`(?i)bearer +([\w.~+/=-]{20,})`),
		regexp.MustCompile(`://[^\s/:@]+:([^\s/@]+)@`),
	}
	// A value that is only named like a key must also hold a digit, or prose and code would go too.
	namedKey   = regexp.MustCompile(`(?i)(?:api[_-]?key|access[_-]?key|secret|token|password)\\?["']? *[:=] *\\?["']?([\w./+=-]{12,})`)
	homeFolder = regexp.MustCompile(`(?:(?:^|[^\w./-]|\\[nt]|//)/(?:home|Users)/|(?i:[a-z]:[\\/]+Users[\\/]+))([\pL\pN_][\pL\pN._-]*)`)
)

// Masker hides home folders and whatever is shaped like a key, and counts the different ones.
// It keeps every length, so that evidence still points at the right words.
type Masker struct {
	home        *regexp.Regexp // this machine's, wherever it lies
	keys, homes map[string]bool
}

// NewMasker returns a masker that has found nothing yet.
func NewMasker() *Masker {
	m := &Masker{keys: map[string]bool{}, homes: map[string]bool{}}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		at := strings.LastIndexAny(home, `/\`) + 1
		m.home = regexp.MustCompile(`(?:^|[^\w./-]|\\[nt])` + regexp.QuoteMeta(home[:at]) + `(` + regexp.QuoteMeta(home[at:]) + `)\b`)
	}
	return m
}

// filler means nothing in Markdown, where a row of asterisks would.
const filler = "x"

// Text masks one text.
func (m *Masker) Text(text string) string {
	var masked []byte
	hide := func(shape *regexp.Regexp, seen map[string]bool) {
		for _, at := range shape.FindAllStringSubmatchIndex(text, -1) {
			found := text[at[2]:at[3]]
			if strings.Trim(found, filler) == "" || shape == namedKey && !strings.ContainsAny(found, "0123456789") {
				continue
			}
			if masked == nil {
				masked = []byte(text)
			}
			seen[found] = true
			copy(masked[at[2]:], strings.Repeat(filler, len(found)))
		}
	}
	for _, shape := range keyShapes {
		hide(shape, m.keys)
	}
	hide(namedKey, m.keys)
	hide(homeFolder, m.homes)
	if m.home != nil {
		hide(m.home, m.homes)
	}
	if masked == nil {
		return text
	}
	return string(masked)
}

// All masks, in place, every text that can be reached from the pointer through exported fields.
// Going by the types, and not by a list, covers a field that is added later.
func (m *Masker) All(pointer any) { m.walk(reflect.ValueOf(pointer)) }

func (m *Masker) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		m.walk(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				m.walk(v.Field(i))
			}
		}
	case reflect.String:
		if masked := m.Text(v.String()); masked != v.String() {
			v.SetString(masked)
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() != reflect.Uint8 {
			for i := range v.Len() {
				m.walk(v.Index(i))
			}
		} else if data := v.Bytes(); len(data) > 0 && !bytes.Contains(data, []byte{0}) && utf8.Valid(data) {
			v.SetBytes([]byte(m.Text(string(data))))
		}
	}
}

// Count says how much was masked, as in "2 keys and 1 home folder".
func (m *Masker) Count() string {
	// A quotation may have cut a key short. In order, such a stump comes just before the whole.
	keys, whole := slices.Sorted(maps.Keys(m.keys)), 0
	for i, key := range keys {
		if i+1 == len(keys) || !strings.HasPrefix(keys[i+1], key) {
			whole++
		}
	}
	return words.Count(whole, "key") + " and " + words.Count(len(m.homes), "home folder")
}
