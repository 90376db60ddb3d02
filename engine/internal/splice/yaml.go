package splice

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	errShared   = errors.New("the place for it is shared with others through a YAML anchor")
	errLineEnds = errors.New("the file holds a Unicode line separator, which hides where its lines are")
)

// YAML adds to a YAML document.
func YAML(text string, a Addition) (string, error) {
	if strings.ContainsAny(text, "\u0085\u2028\u2029") {
		return "", errLineEnds
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return "", err
	}
	if len(root.Content) == 0 {
		return "", errShape
	}
	d, at := document{slices.Collect(strings.Lines(text))}, root.Content[0]
	if a.Within != "" {
		_, at = yamlMember(at, a.Within)
	}
	if at != nil && at.Kind == yaml.SequenceNode && a.Index < len(at.Content) {
		at = at.Content[a.Index]
	}
	for i, name := range a.Keys {
		if err := editable(at, yaml.MappingNode); err != nil {
			return "", err
		}
		key, next := yamlMember(at, name)
		switch {
		case next == nil && at.Style&yaml.FlowStyle != 0:
			return d.inFlow(at, member(a.Keys[i:], a.Item))
		case next == nil:
			return d.below(at.Content[len(at.Content)-2].Line, at.Content[0].Column-1, 0, true, nest(a.Keys[i:], a.Item))
		case next.ShortTag() == "!!null" && next.Value == "":
			return d.below(key.Line, key.Column-1, 2, false, nest(a.Keys[i+1:], a.Item))
		}
		at = next
	}
	if err := editable(at, yaml.SequenceNode); err != nil {
		return "", err
	}
	if at.Style&yaml.FlowStyle != 0 {
		return d.inFlow(at, string(a.Item))
	}
	return d.below(at.Content[len(at.Content)-1].Line, at.Column-1, 0, false, nest(nil, a.Item))
}

func editable(n *yaml.Node, kind yaml.Kind) error {
	switch {
	case n != nil && (n.Alias != nil || n.Anchor != ""):
		return errShared
	case n == nil || n.Kind != kind:
		return errShape
	}
	return nil
}

func yamlMember(n *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if strings.EqualFold(n.Content[i].Value, name) {
			return n.Content[i], n.Content[i+1]
		}
	}
	return nil, nil
}

type document struct{ lines []string }

// below writes value after the block that starts on a line, whose other lines lie deeper than indent.
// The list under a key may also lie at the key's own depth.
func (d document) below(line, indent, deeper int, isKey bool, value json.RawMessage) (string, error) {
	end := line
	for i := line; i < len(d.lines); i++ {
		rest := strings.TrimLeft(d.lines[i], " ")
		depth := len(d.lines[i]) - len(rest)
		switch {
		case strings.TrimSpace(rest) == "" || rest[0] == '#' && depth <= indent:
			continue
		case depth > indent || isKey && depth == indent && rest[0] == '-' && !strings.HasPrefix(rest, "---"):
			end = i + 1
			continue
		}
		break
	}
	block, err := blockOf(value)
	if err != nil {
		return "", err
	}
	head := strings.TrimSuffix(strings.Join(d.lines[:end], ""), "\n") + "\n"
	for line := range strings.Lines(block) {
		head += strings.Repeat(" ", indent+deeper) + line
	}
	return head + strings.Join(d.lines[end:], ""), nil
}

func blockOf(value json.RawMessage) (string, error) {
	var n yaml.Node
	if err := yaml.Unmarshal(value, &n); err != nil {
		return "", err
	}
	var unstyle func(*yaml.Node)
	unstyle = func(n *yaml.Node) {
		if !strings.Contains(n.Value, "\n") {
			n.Style = 0
		}
		for _, child := range n.Content {
			unstyle(child)
		}
	}
	unstyle(&n)
	block, err := yaml.Dump(&n, yaml.WithIndent(2), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false))
	return string(block), err
}

// inFlow adds to a [list] or {mapping}. The parser gives no end, so that is the first bracket at
// which the text parses.
func (d document) inFlow(n *yaml.Node, added string) (string, error) {
	text := strings.Join(d.lines, "")
	start := len(strings.Join(d.lines[:n.Line-1], "")) + len(string([]rune(d.lines[n.Line-1])[:n.Column-1]))
	for end := start; end < len(text); end++ {
		if text[end] != ']' && text[end] != '}' || yaml.Unmarshal([]byte(text[start:end+1]), &yaml.Node{}) != nil {
			continue
		}
		head := strings.TrimRight(text[:end], " \n")
		switch {
		case strings.HasSuffix(head, ","):
			added = " " + added
		case len(n.Content) > 0:
			added = ", " + added
		}
		return head + added + text[len(head):], nil
	}
	return "", errShape
}
