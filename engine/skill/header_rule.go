package skill

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// parseRuleHeader reads a Cursor rule's header a line at a time: Cursor writes globs unquoted,
// which YAML takes for aliases and tags.
func parseRuleHeader(header string) Field {
	fields := Field{Line: 1, Shape: Mapping}
	runsOn := map[int][]string{} // the further lines of each entry
	for i, line := range strings.Split(header, "\n") {
		trimmed := strings.TrimSpace(line)
		key, value, isEntry := strings.Cut(line, ":")
		item, isItem := strings.CutPrefix(trimmed, "- ")
		switch last := len(fields.Items) - 1; {
		case trimmed == "" || trimmed[0] == '#':
		case isEntry && !strings.ContainsAny(key[:min(len(key), 1)], " \t-"):
			fields.Items = append(fields.Items, ruleField(strings.TrimSpace(key), strings.TrimSpace(value), i+1))
		case last < 0:
		case isItem && fields.Items[last].Text == "" && runsOn[last] == nil:
			fields.Items[last].Shape = List
			fields.Items[last].Items = append(fields.Items[last].Items, ruleField("", item, i+1))
		default:
			runsOn[last] = append(runsOn[last], trimmed)
		}
	}
	for i, lines := range runsOn {
		f := &fields.Items[i]
		f.Shape, f.Text = Text, strings.TrimSpace(f.Text+" "+strings.Join(lines, " "))
	}
	return fields
}

func ruleField(key, value string, line int) Field {
	f := Field{Key: key, Line: line, Shape: Text, Text: value}
	switch {
	case strings.Trim(value, ">|+-") == "" || value == "null":
		f.Shape, f.Text = Empty, ""
	case value[0] == '[' && value[len(value)-1] == ']':
		f.Text = value[1 : len(value)-1]
	case value[0] == '"' || value[0] == '\'' || strings.EqualFold(key, "alwaysApply"):
		_ = yaml.Unmarshal([]byte(value), &f.Text) // what YAML refuses stays as written
	}
	return f
}
