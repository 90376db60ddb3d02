// Package jsonreply finds the JSON that a model was asked for, which may stand among prose or in a code block.
package jsonreply

import (
	"encoding/json"
	"strings"
)

// maxTries bounds the work on a reply that is full of braces.
const maxTries = 100

// Read decodes the one object that has the key, and returns its text. Two such objects make the
// reply unreadable, since one may be an echo of what the model was shown.
func Read(reply, key string, into any) (object string, ok bool) {
	for range maxTries {
		start := strings.IndexByte(reply, '{')
		if start < 0 {
			return object, object != "" && json.Unmarshal([]byte(object), into) == nil
		}
		reply = reply[start:]
		length := objectAt(reply, key)
		switch {
		case length == 0:
			reply = reply[1:]
		case object != "":
			return "", false
		default:
			object, reply = reply[:length], reply[length:]
		}
	}
	return "", false
}

// objectAt returns the length of the object that text starts with, or 0 unless it has the key.
func objectAt(text, key string) int {
	var fields map[string]json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&fields) != nil {
		return 0
	}
	for name := range fields {
		if strings.EqualFold(name, key) {
			return int(decoder.InputOffset())
		}
	}
	return 0
}
