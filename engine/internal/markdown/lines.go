// Package markdown reads the outline of a Markdown file in one pass, whatever its size.
package markdown

import (
	"iter"
	"strings"
)

// Line is one line of a file.
type Line struct {
	Text   string // with its line feed
	Number int
	Fenced bool // in a block of code, or one of its fences
}

// Lines yields the lines of text, the first of which has the given number.
func Lines(text string, number int) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		fence := ""
		for line := range strings.Lines(text) {
			trimmed, fenced := strings.TrimSpace(line), fence != ""
			switch {
			case fenced && strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "":
				fence = ""
			case !fenced && (strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")):
				if info := strings.TrimLeft(trimmed, trimmed[:1]); !strings.Contains(info, "`") {
					fence, fenced = trimmed[:len(trimmed)-len(info)], true
				}
			}
			if !yield(Line{line, number, fenced}) {
				return
			}
			number++
		}
	}
}

// Heading returns the level and title of a line that starts with #, or else 0.
func (l Line) Heading() (level int, title string) {
	title = strings.TrimLeft(l.Text, "#")
	level = len(l.Text) - len(title)
	if l.Fenced || level == 0 || level > 6 || title != "" && !strings.ContainsAny(title[:1], " \t\n") {
		return 0, ""
	}
	title = strings.TrimSpace(title)
	if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
		title = strings.TrimSpace(open)
	}
	return level, title
}
