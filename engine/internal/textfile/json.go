package textfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"lens/internal/words"
)

// Limits on a JSON file.
const (
	maxJSONDepth  = 10_000 // encoding/json's own
	maxJSONBytes  = 64 << 20
	maxJSONValues = 1_000_000
)

// JSON checks JSON as people and models write it, and blanks its comments and trailing commas, so
// that every offset stays. A parser takes far more memory for a value than the text does, hence maxValues.
func JSON(text string, maxValues int) (string, error) {
	// gjson is the quicker, but recurses without a limit and does not say where a fault is.
	if strings.Count(text, "[")+strings.Count(text, "{") > maxJSONDepth || !gjson.Valid(text) {
		standard := pretty.SpecInPlace([]byte(text))
		if !json.Valid(standard) {
			bad, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(standard, new(json.RawMessage)))
			line := lineAt(text, bad.Offset)
			return "", &Error{line, fmt.Sprintf("not valid JSON: %v; %s", bad, cmp.Or(Stray(text, line), "check the commas, quotes and brackets up to here"))}
		}
		text = string(standard)
	}
	if len(text) > maxValues && countValues(text) > maxValues {
		return "", &Error{Message: fmt.Sprintf("holds more than %s; split it", words.Count(maxValues, "value"))}
	}
	return text, nil
}

// lineAt takes an offset as encoding/json gives it, which is just past the fault.
func lineAt(text string, offset int64) int {
	return strings.Count(text[:min(max(int(offset)-1, 0), len(text))], "\n") + 1
}

// countValues counts the items and members of valid JSON, and one for each list or object that has none.
func countValues(text string) (n int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			n++
		}
	}
	return n
}

// ReadJSON reads a file into a value.
func ReadJSON(path string, into any) error {
	text, err := Read(path, maxJSONBytes)
	if err != nil {
		return err
	}
	return UnmarshalJSON(text, into)
}

// UnmarshalJSON is ReadJSON for text that has been read.
func UnmarshalJSON(text string, into any) error {
	text, err := JSON(text, maxJSONValues)
	if err != nil {
		return err
	}
	err = json.Unmarshal([]byte(text), into)
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := bad.Field[strings.LastIndex(bad.Field, ".")+1:]
		return &Error{lineAt(text, bad.Offset), fmt.Sprintf("%s must be %s, not a JSON %s", strings.TrimSpace("the value "+key), cmp.Or(jsonKinds[bad.Type.Kind()], "an object"), bad.Value)}
	}
	return err
}

var jsonKinds = map[reflect.Kind]string{
	reflect.Int: "a whole number", reflect.Float64: "a number", reflect.String: "text in quotes", reflect.Bool: "true or false", reflect.Slice: "a list in brackets",
}
