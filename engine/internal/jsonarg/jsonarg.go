// Package jsonarg compares the arguments of tool calls, for mock tools and for checks alike.
package jsonarg

import (
	"bytes"
	"encoding/json"
	"reflect"
)

// Contains reports whether want is a nested subset of got. Lists must be equal, and "1" is not 1.
func Contains(got, want []byte) bool { return compare(got, want, subset) }

// Equal reports whether two documents hold the same value.
func Equal(got, want []byte) bool { return compare(got, want, reflect.DeepEqual) }

func compare(got, want []byte, match func(got, want any) bool) bool {
	if len(bytes.TrimSpace(got)) == 0 {
		got = []byte("{}") // some servers send nothing for no arguments
	}
	var g, w any
	return json.Unmarshal(got, &g) == nil && json.Unmarshal(want, &w) == nil && match(g, w)
}

func subset(got, want any) bool {
	wanted, isObject := want.(map[string]any)
	if !isObject {
		return reflect.DeepEqual(got, want)
	}
	object, ok := got.(map[string]any)
	for key, value := range wanted {
		if have, found := object[key]; !found || !subset(have, value) {
			return false
		}
	}
	return ok
}
