package skill

import (
	"regexp"
	"strings"
)

// Hunk is changed lines with some unchanged ones around them.
type Hunk struct {
	Heading string // the Markdown heading that its first change lies under
	Skipped int    // unchanged lines between it and the hunk before
	Lines   []DiffLine
}

// Changed reports whether only one of the texts has the line.
func (l DiffLine) Changed() bool { return l.Old == 0 || l.New == 0 }

// Text returns the words of one of the diff's lines.
func (d TextDiff) Text(l DiffLine) string {
	if l.New == 0 {
		return d.Before[l.Range.Start:l.Range.End]
	}
	return d.After[l.Range.Start:l.Range.End]
}

var markdownHeading = regexp.MustCompile(`^#{1,6} `)

// Hunks groups the changes with context lines on each side. It also counts the unchanged lines after the last.
func (d TextDiff) Hunks(context int) (hunks []Hunk, rest int) {
	shown := 0 // lines up to here are in a hunk or skipped
	heading, fenced := "", false
	for i, line := range d.Lines {
		if text := d.Text(line); line.New != 0 && strings.HasPrefix(text, "```") {
			fenced = !fenced
		} else if line.New != 0 && !fenced && markdownHeading.MatchString(text) {
			heading = text
		}
		if !line.Changed() {
			continue
		}
		from, to := max(i-context, shown), min(i+context+1, len(d.Lines))
		if len(hunks) == 0 || from > shown {
			hunks = append(hunks, Hunk{Heading: heading, Skipped: from - shown})
		}
		last := &hunks[len(hunks)-1]
		last.Lines, shown = append(last.Lines, d.Lines[from:to]...), to
	}
	return hunks, len(d.Lines) - shown
}
