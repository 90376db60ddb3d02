package eval

import (
	"errors"
	"fmt"
	"strings"
)

// ErrNotFound is wrapped by errors about a run, skill, revision, trial or note that the history lacks.
var ErrNotFound = errors.New("not found")

// ErrConflict is wrapped by errors about a write that would overwrite someone else's.
var ErrConflict = errors.New("changed meanwhile")

// Problem is something wrong with a user's file. Its message says what, and how to fix it.
type Problem struct {
	Path    string
	Line    int // from 1; 0 when the whole file is meant
	Message string
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %s", p.Path, p.Message)
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
}

// Problems reports every fault at once, so that one pass of editing fixes them all.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Warning is a reason to doubt a number. Codes are stable; messages are for people.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}
