package layout

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
)

// refusal is why ReadFile left a file unread, with the fix.
type refusal string

func (r refusal) Error() string { return string(r) }

// ReadFile reads a regular file of at most limit bytes, and refuses whatever could block or fill memory.
func ReadFile(path string, limit int64) ([]byte, error) {
	// Without the flag, opening a pipe would wait, and os would spend four calls on setting and clearing it.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, refusal("is not a regular file; replace it with one")
	case info.Size() > limit:
		return nil, refusal("is over the limit of " + strings.Replace(humanize.IBytes(uint64(limit)), ".0", "", 1) + "; split it, or use a smaller one")
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) { // it shrank meanwhile
		err = nil
	}
	return data[:n], err
}

// Reason words a file error for a message that already names the file.
func Reason(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "no such file or folder"
	}
	if r, ok := errors.AsType[refusal](err); ok {
		return string(r)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return "cannot be read: " + err.Error()
}
