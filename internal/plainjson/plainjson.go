// Package plainjson writes JSON as people and other tools do, with <, > and & left as they are.
// It is for values that JSON can always hold, and panics on any other.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Compact writes one line, with no line break after it.
func Compact(v any) string { return string(bytes.TrimSpace(encode(v, ""))) }

// Indented writes a file.
func Indented(v any) []byte { return encode(v, "  ") }

func encode(v any, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return out.Bytes()
}
