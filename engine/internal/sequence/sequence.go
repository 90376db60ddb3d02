// Package sequence diffs lists of anything that has a name: lines, words or the steps of a transcript.
package sequence

import (
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Block is a stretch of two lists: a[A:AEnd] stands where b[B:BEnd] does.
type Block struct {
	Same    bool
	A, AEnd int
	B, BEnd int
}

// maxItems bounds what is compared item by item, once the common start and end are set aside. The
// time is quadratic at worst, and a timeout would make the result depend on the machine.
const maxItems = 12_000

// Diff splits both lists into blocks that are the same and blocks that differ, in turn. Past
// maxItems, all between the common start and end is one block that differs.
func Diff(a, b []string) []Block {
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	var out blocks
	out.add(true, head, head)
	a, b = a[head:len(a)-tail], b[head:len(b)-tail]
	if len(a)+len(b) > maxItems {
		out.add(false, len(a), len(b))
	} else {
		names := map[string]rune{}
		differ := diffmatchpatch.New()
		differ.DiffTimeout = 0
		for _, d := range differ.DiffMainRunes(runes(a, names), runes(b, names), false) {
			switch n := utf8.RuneCountInString(d.Text); d.Type {
			case diffmatchpatch.DiffEqual:
				out.add(true, n, n)
			case diffmatchpatch.DiffDelete:
				out.add(false, n, 0)
			case diffmatchpatch.DiffInsert:
				out.add(false, 0, n)
			}
		}
	}
	out.add(true, tail, tail)
	return out
}

// runes gives each distinct item a character of its own, above the surrogates.
func runes(items []string, names map[string]rune) []rune {
	out := make([]rune, len(items))
	for i, item := range items {
		if names[item] == 0 {
			names[item] = 0x10000 + rune(len(names))
		}
		out[i] = names[item]
	}
	return out
}

type blocks []Block

func (bs *blocks) add(same bool, a, b int) {
	if a+b == 0 {
		return
	}
	var last Block
	if n := len(*bs); n > 0 {
		if last = (*bs)[n-1]; last.Same == same {
			(*bs)[n-1].AEnd, (*bs)[n-1].BEnd = last.AEnd+a, last.BEnd+b
			return
		}
	}
	*bs = append(*bs, Block{same, last.AEnd, last.AEnd + a, last.BEnd, last.BEnd + b})
}
