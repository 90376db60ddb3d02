package textfile

import (
	"errors"

	"lens/engine/eval"
	"lens/engine/internal/layout"
)

// Error is a fault in a file's content. Its message ends in the fix.
type Error struct {
	Line    int // from 1; 0 when the whole file is meant
	Message string
}

func (e *Error) Error() string { return e.Message }

// Read decodes a regular file of at most limit bytes.
func Read(path string, limit int64) (string, error) {
	data, err := layout.ReadFile(path, limit)
	if err != nil {
		return "", err
	}
	return Decode(data)
}

// Problem words any error of this package, or of the file system, as one about the file at path.
func Problem(path string, err error) eval.Problem {
	if bad, ok := errors.AsType[*Error](err); ok {
		return eval.Problem{Path: path, Line: bad.Line, Message: bad.Message}
	}
	return eval.Problem{Path: path, Message: layout.Reason(err)}
}
