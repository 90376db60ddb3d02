package layout

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// Why ReadFile refuses a file.
var (
	ErrNotRegular = errors.New("is not a regular file")
	ErrTooLarge   = errors.New("is too large")
)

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
		return nil, ErrNotRegular
	case info.Size() > limit:
		return nil, ErrTooLarge
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) { // it shrank meanwhile
		err = nil
	}
	return data[:n], err
}
