package views

import (
	"encoding/csv"
	"errors"
	"io"
	"path"
	"strings"
	"unicode/utf8"
)

// fileKind is how a produced file is previewed.
type fileKind int

const (
	fileText fileKind = iota
	fileMarkdown
	fileTable
	fileImage
	filePDF
	filePage
)

func kindOfFile(name string) fileKind {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdc":
		return fileMarkdown
	case ".csv", ".tsv":
		return fileTable
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg":
		return fileImage
	case ".pdf":
		return filePDF
	case ".html", ".htm":
		return filePage
	default:
		return fileText
	}
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// Rows and columns of a table that a preview shows.
const (
	maxTableRows    = 200
	maxTableColumns = 40
)

// tableOf reads the start of a CSV or TSV file. It returns nil for one that is not well formed.
func tableOf(name, text string) (rows [][]string, more bool) {
	r := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\uFEFF")))
	r.FieldsPerRecord = -1
	if strings.EqualFold(path.Ext(name), ".tsv") {
		r.Comma, r.LazyQuotes = '\t', true
	}
	for len(rows) < maxTableRows {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, more
		}
		if err != nil {
			return nil, false
		}
		rows, more = append(rows, first(row, maxTableColumns)), more || len(row) > maxTableColumns
	}
	return rows, true
}
