package textfile

import (
	"fmt"
	"strings"
)

// Stray names what pasting often leaves in a file, with the fix, if it lies on the line where a parser
// gave up or just before. Parsers describe these in words that do not help. It returns "" for none.
func Stray(text string, line int) string {
	const lookBack = 2
	n := 0
	for content := range strings.Lines(text) {
		switch n++; {
		case n > line:
			return ""
		case strings.HasPrefix(content, "```"):
			return fmt.Sprintf("remove the Markdown fence on line %d, and the one that closes it", n)
		case n >= line-lookBack && strings.Contains(content, "\u00a0"):
			return fmt.Sprintf("line %d holds a non-breaking space; type an ordinary one", n)
		}
	}
	return ""
}

// StrayInYAML is Stray for a format that also forbids indenting with tabs.
func StrayInYAML(text string, line int) string {
	if lines := strings.Split(text, "\n"); line >= 1 && line <= len(lines) && strings.HasPrefix(strings.TrimLeft(lines[line-1], " "), "\t") {
		return "indent with spaces, since YAML forbids tabs there"
	}
	return Stray(text, line)
}
