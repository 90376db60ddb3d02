// Package splice adds an item to a list in a YAML or JSON document and leaves every other byte as it is.
// Decoding and encoding again would lose the author's comments, blank lines and quoting.
package splice

import (
	"encoding/json"
	"errors"
	"slices"
)

// Addition is an item for a list. The list, and the mappings above it, are made if they are missing.
type Addition struct {
	Within string // the top-level key of a list of mappings; empty if the document is that list, or one mapping
	Index  int    // the mapping's place in that list
	Keys   []string
	Item   json.RawMessage
}

var errShape = errors.New("the place for it is not a plain list")

// nest wraps the item in its list, and that in a mapping for each key.
func nest(keys []string, item json.RawMessage) json.RawMessage {
	value := "[" + string(item) + "]"
	for _, key := range slices.Backward(keys) {
		name, _ := json.Marshal(key) // a string always encodes
		value = "{" + string(name) + ": " + value + "}"
	}
	return json.RawMessage(value)
}

// member is the only member of nest's mapping, without the braces.
func member(keys []string, item json.RawMessage) string {
	object := string(nest(keys, item))
	return object[1 : len(object)-1]
}
