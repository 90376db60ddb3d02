package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// printer writes to one stream. Text from users and models cannot send the terminal orders through it.
type printer struct {
	file     *os.File
	terminal bool
	colour   bool
	failed   error // the first write that failed
}

func newPrinter(file *os.File) *printer {
	terminal := term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &printer{file: file, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == ""}
}

// painted is text that is already safe, and may hold colour codes of our own.
type painted string

type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

func (p *printer) paint(s style, text string) painted {
	if text = safe(text); p.colour && s != plain && text != "" {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	return painted(text)
}

func safe(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\r':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return utf8.RuneError
		default:
			return r
		}
	}, text)
}

// line prints one line. Every argument but a number or painted text is made safe.
func (p *printer) line(format string, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case painted, int, int64, float64:
		default:
			args[i] = safe(fmt.Sprint(arg))
		}
	}
	_, err := fmt.Fprintln(p.file, strings.TrimRight(fmt.Sprintf(format, args...), " "))
	p.failed = cmp.Or(p.failed, err)
}

// block prints text of several lines, each behind the prefix.
func (p *printer) block(prefix, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.line("%s%s", prefix, strings.TrimRight(line, "\r\n"))
	}
}

func (p *printer) json(v any) {
	encoder := json.NewEncoder(p.file)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	p.failed = cmp.Or(p.failed, encoder.Encode(v))
}

// done returns the error of a report that could not be written.
func (p *printer) done() error {
	if p.failed != nil {
		return fmt.Errorf("cannot write the report: %w", p.failed)
	}
	return nil
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9]+m")

func width(text painted) int {
	return utf8.RuneCountInString(colourCode.ReplaceAllString(string(text), ""))
}

// table aligns columns, which text/tabwriter cannot do for cells with colour codes.
func (p *printer) table(indent string, rows [][]painted) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var line painted
		for i, cell := range row {
			if widths[i] > 0 {
				line += cell + painted(strings.Repeat(" ", widths[i]-width(cell)+2))
			}
		}
		p.line("%s%s", indent, line)
	}
}

// row paints each cell in one style.
func (p *printer) row(s style, cells ...string) []painted {
	row := make([]painted, len(cells))
	for i, cell := range cells {
		row[i] = p.paint(s, cell)
	}
	return row
}
