package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"lens/engine/internal/textfile"
	"lens/internal/words"
)

// Limits on one file. Values and bytes are counted again each time a YAML alias repeats them.
const (
	maxSuiteBytes    = 16 << 20
	maxExpandedBytes = 64 << 20
	maxValues        = 500_000
	maxDepth         = 64
	maxYAMLMarks     = 1_000_000
)

func fault(line int, format string, args ...any) error {
	return &textfile.Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

// parseFile reads JSON or YAML.
func parseFile(path string) (*node, error) {
	text, err := textfile.Read(path, maxSuiteBytes)
	if err != nil {
		return nil, err
	}
	return parseText(path, text)
}

func parseText(path, text string) (*node, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return &node{}, nil
	case strings.EqualFold(filepath.Ext(path), ".json"):
		return parseJSON(text)
	}
	return parseYAML(text)
}

// builder turns a parser's tree into nodes, within the limits.
type builder struct {
	values, bytes int
	err           error
	lineEnds      []int // offsets, for JSON
}

func (b *builder) admit(line, depth, size int) bool {
	b.values, b.bytes = b.values+1, b.bytes+size
	switch {
	case b.err != nil:
	case depth > maxDepth:
		b.err = fault(line, "values are nested more than %d deep; flatten them, or remove an alias that holds itself", maxDepth)
	case b.values > maxValues || b.bytes > maxExpandedBytes:
		b.err = fault(line, "the file holds more than %d values or %d MiB once aliases are expanded; split it", maxValues, maxExpandedBytes>>20)
	}
	return b.err == nil
}

// set adds an entry to a mapping. A repeated key would silently replace the first, checks and all.
func (b *builder) set(parent, value *node, seen map[string]int) {
	if first, ok := seen[value.key]; ok {
		b.err = cmp.Or(b.err, fault(value.line, "the key %q is already set on line %d; merge the two", value.key, first))
	}
	seen[value.key] = value.line
	parent.items = append(parent.items, value)
}

func parseJSON(text string) (*node, error) {
	text, err := textfile.JSON(text, maxValues)
	if err != nil {
		return nil, err
	}
	b := builder{lineEnds: make([]int, 0, strings.Count(text, "\n")+1)}
	end := -1
	for line := range strings.Lines(text) {
		end += len(line)
		b.lineEnds = append(b.lineEnds, end)
	}
	n := b.fromJSON(gjson.Parse(text), "", 0)
	return n, b.err
}

func (b *builder) lineAt(offset int) int {
	before, _ := slices.BinarySearch(b.lineEnds, offset)
	return before + 1
}

func (b *builder) fromJSON(v gjson.Result, key string, depth int) *node {
	n := &node{key: key, line: b.lineAt(v.Index)}
	switch {
	case !b.admit(n.line, depth, 0):
	case v.IsObject():
		n.kind = mapping
		seen := map[string]int{}
		v.ForEach(func(name, member gjson.Result) bool {
			value := b.fromJSON(member, name.Str, depth+1)
			value.line = b.lineAt(name.Index)
			b.set(n, value, seen)
			return b.err == nil
		})
	case v.IsArray():
		n.kind = list
		v.ForEach(func(_, item gjson.Result) bool {
			n.items = append(n.items, b.fromJSON(item, key, depth+1))
			return b.err == nil
		})
	case v.Type == gjson.String:
		n.kind, n.text = scalar, v.Str
	case v.Type != gjson.Null:
		n.kind, n.text, n.json = scalar, v.Raw, v.Raw
	}
	return n
}

func parseYAML(text string) (*node, error) {
	// The parser builds its whole tree before a value can be counted, and each value needs one of these marks.
	marks := 0
	for _, mark := range []string{",", ":", "- ", "-\n", "-\t", "[", "{", "?"} {
		marks += strings.Count(text, mark)
	}
	if marks > maxYAMLMarks {
		return nil, fault(0, "holds more than %s commas, colons, dashes and brackets; split it, or move its data into input files", words.Number(maxYAMLMarks))
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	found := &node{}
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if bad, ok := errors.AsType[*yaml.LoadError](err); ok {
			fix := cmp.Or(textfile.StrayInYAML(text, bad.Mark.Line), "check the indentation, and quote text that holds a colon")
			return nil, fault(bad.Mark.Line, "not valid YAML: %s; %s", bad.Message, fix)
		} else if err != nil {
			return nil, fault(0, "not valid YAML: %v", err)
		}
		for _, content := range doc.Content {
			var b builder
			switch n := b.fromYAML(content, "", 0); {
			case b.err != nil:
				return nil, b.err
			case n.kind == null:
			case found.kind != null:
				return nil, fault(n.line, "a second YAML document starts here; remove the --- above it and keep one list of cases")
			default:
				found = n
			}
		}
	}
}

func (b *builder) fromYAML(y *yaml.Node, key string, depth int) *node {
	n := &node{key: key, line: y.Line}
	y = cmp.Or(y.Alias, y)
	if !b.admit(n.line, depth, len(key)+len(y.Value)) {
		return n
	}
	switch tag := y.ShortTag(); {
	case y.Kind == yaml.MappingNode:
		b.yamlMapping(n, y, depth)
	case y.Kind == yaml.SequenceNode:
		n.kind = list
		for _, item := range y.Content {
			if b.err != nil {
				break
			}
			n.items = append(n.items, b.fromYAML(item, key, depth+1))
		}
	case tag != "!!null":
		n.kind, n.text = scalar, y.Value
		var value any
		if (tag == "!!int" || tag == "!!float" || tag == "!!bool") && y.Decode(&value) == nil {
			data, _ := json.Marshal(value) // .inf and .nan stay text
			n.json = string(data)
		}
	}
	return n
}

func (b *builder) yamlMapping(n *node, y *yaml.Node, depth int) {
	n.kind = mapping
	seen := map[string]int{}
	var merged []*node
	for pair := range slices.Chunk(y.Content, 2) {
		if b.err != nil {
			return
		}
		key := cmp.Or(pair[0].Alias, pair[0])
		value := b.fromYAML(pair[1], key.Value, depth+1)
		value.line = pair[0].Line
		switch {
		case key.Kind != yaml.ScalarNode:
			b.err = cmp.Or(b.err, fault(value.line, "a key must be text; put quotes around a value that starts with { or ["))
		case key.ShortTag() == "!!merge":
			for _, base := range value.each() {
				merged = append(merged, base.items...)
			}
		default:
			b.set(n, value, seen)
		}
	}
	for _, value := range merged {
		if _, ok := seen[value.key]; !ok {
			b.set(n, value, seen)
		}
	}
}
