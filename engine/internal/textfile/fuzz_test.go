package textfile

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzDecode(f *testing.F) {
	for _, saved := range []string{"a\nb", "\xef\xbb\xbfa\r\nb\r", "\xff\xfea\x00\r\x00\n\x00", "\xfe\xff\x00a\xd8\x3d\xde\x00", "caf\xe9", "a\x00"} {
		f.Add([]byte(saved))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := Decode(data)
		if err != nil {
			return
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			t.Fatalf("decoded to %q", text)
		}
		saved, err := EncodeLike(data, text)
		if again, _ := Decode(saved); err != nil || again != text {
			t.Fatalf("%q, saved like the original, reads as %q, %v", text, again, err)
		}
	})
}
