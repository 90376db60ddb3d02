// Package markup turns hostile text into HTML, with marks at byte offsets of the raw text.
//
// Every run of text carries its offset in data-at, so that a selection in the page can be traced
// back to the raw text.
package markup

import (
	"bufio"
	"context"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark/util"
)

// Mark is a stretch of raw text to highlight.
type Mark struct {
	Start, End int
	ID         string // several marks may share one
	Class      string
}

// pen writes stretches of one text.
type pen struct {
	w      util.BufWriter
	source string
	marks  []Mark
	// colourBudget is how much more code may be coloured, which is slow.
	colourBudget int
}

func component(source string, marks []Mark, write func(*pen) error) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		p := &pen{w: bufio.NewWriter(w), source: source, marks: marks, colourBudget: maxColoured}
		if err := write(p); err != nil {
			return err
		}
		return p.w.Flush()
	})
}

// put leaves write errors to Flush, which reports the first.
func (p *pen) put(text string) { _, _ = p.w.WriteString(text) }

func (p *pen) escaped(text string) { p.put(html.EscapeString(text)) }

// text writes source[start:end] through write, split wherever a mark begins or ends.
func (p *pen) text(start, end int, write func(start, end int)) {
	var near []Mark
	cuts := []int{start, end}
	for _, m := range p.marks {
		if m.Start < end && m.End > start {
			near, cuts = append(near, m), append(cuts, max(m.Start, start), min(m.End, end))
		}
	}
	// A browser drops the CR of a CRLF, which would shift the offsets after it.
	for i := start; i+1 < end; i++ {
		if p.source[i] == '\r' && p.source[i+1] == '\n' {
			cuts = append(cuts, i+2)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i := 1; i < len(cuts); i++ {
		from, to := cuts[i-1], cuts[i]
		var ids, classes []string
		for _, m := range near {
			if m.Start <= from && m.End >= to {
				ids, classes = append(ids, m.ID), append(classes, m.Class)
			}
		}
		tag := "span"
		if len(ids) == 0 {
			p.put(fmt.Sprintf(`<span data-at="%d">`, from))
		} else {
			tag = "mark"
			p.put(fmt.Sprintf(`<mark data-at="%d" data-marks="%s" class="%s">`, from,
				html.EscapeString(strings.Join(ids, " ")), html.EscapeString(strings.Join(classes, " "))))
		}
		write(from, to)
		p.put("</" + tag + ">")
	}
}

func (p *pen) verbatim(start, end int) { p.escaped(p.source[start:end]) }
