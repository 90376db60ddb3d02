// Package frontmatter parts a Markdown file from the YAML header above it.
package frontmatter

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Parts is a file cut at the end of its header.
type Parts struct {
	// Header keeps a blank line for each line above it, so that its line numbers are the file's.
	Header   string
	Body     string // from its first line that is not blank
	BodyLine int
}

// ErrUnclosed is about the first line of a file whose header never ends.
var ErrUnclosed = errors.New("the front matter is never closed; end it with a line of ---")

var (
	opening    = regexp.MustCompile(`\A\s*---[ \t]*\n`)
	closing    = regexp.MustCompile(`(?m)^---[ \t]*$`)
	blankLines = regexp.MustCompile(`\A(?:[ \t]*\n)*`)
	// plainValue is a top-level key, its unquoted value, and the lines that the value runs on to.
	plainValue = regexp.MustCompile(`(?m)^([\w-]+):[ \t]+([^\s|>].*(?:\n[ \t]+\S.*)*)`)
)

// Split cuts text, whose lines end in line feeds. A file without a header is all body.
func Split(text string) (Parts, error) {
	var parts Parts
	start := 0
	if open := opening.FindString(text); open != "" {
		end := closing.FindStringIndex(text[len(open):])
		if end == nil {
			return Parts{}, ErrUnclosed
		}
		parts.Header = strings.Repeat("\n", strings.Count(open, "\n")) + text[len(open):len(open)+end[0]]
		start = len(open) + end[1]
	}
	start += len(blankLines.FindString(text[start:]))
	parts.Body, parts.BodyLine = text[start:], strings.Count(text[:start], "\n")+1
	return parts, nil
}

// Repair quotes each top-level value that valid refuses as written, most often for a colon in it.
// Line numbers stay as they were.
func Repair(header string, valid func(entry string) bool) string {
	return plainValue.ReplaceAllStringFunc(header, func(entry string) string {
		if valid(entry) {
			return entry
		}
		m := plainValue.FindStringSubmatch(entry)
		return m[1] + ": " + strconv.Quote(strings.Join(strings.Fields(m[2]), " ")) + strings.Repeat("\n", strings.Count(entry, "\n"))
	})
}
