package skill

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/layout"
)

// Limits on one archive. Each skill in it has those of a revision too.
const (
	maxArchiveBytes   = 256 << 20
	maxUnpackedBytes  = 1 << 30
	maxArchiveEntries = 100_000
)

// OpenArchive opens the skills in a .zip or .skill file. Nothing is unpacked to disk.
func OpenArchive(file string) (Source, error) {
	refuse := func(format string, args ...any) (Source, error) {
		return nil, eval.Problem{Path: file, Message: fmt.Sprintf(format, args...)}
	}
	data, err := layout.ReadFile(file, maxArchiveBytes)
	if err != nil {
		return refuse("%s", layout.Reason(err))
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return refuse("is not a zip archive; download or pack it again")
	}
	var names []string
	var unpacked uint64
	for _, f := range archive.File {
		name := strings.ReplaceAll(f.Name, `\`, "/") // as Windows PowerShell writes them
		if strings.HasPrefix(name, "/") || slices.Contains(strings.Split(name, "/"), "..") {
			return refuse("holds %q, which would unpack outside its folder; do not trust this archive", f.Name)
		}
		f.Name, names = name, append(names, strings.TrimPrefix(name, "./"))
		unpacked += min(f.UncompressedSize64, maxUnpackedBytes+1)
	}
	if len(names) > maxArchiveEntries || unpacked > maxUnpackedBytes {
		return refuse("unpacks to more than %d files or %d MiB; pack only the skills", maxArchiveEntries, maxUnpackedBytes>>20)
	}
	stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	return newTreeSource(zipTree{fsTree{archive}}, names, ".", stem, file), nil
}

type zipTree struct{ fsTree }

// target reads a symbolic link, which an archive keeps as a small file.
func (t zipTree) target(link string) (string, error) {
	if _, size, err := t.stat(link); err != nil || size > 4096 {
		return "", fs.ErrNotExist
	}
	data, err := t.read(link)
	return string(data), err
}
