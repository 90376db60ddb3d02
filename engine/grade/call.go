package grade

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"lens/engine/eval"
)

// equivalents lets a check written with Claude Code's tools match another agent's calls.
var equivalents = []struct {
	tool, claude string
	pathArgument string // what the tool calls Claude Code's file_path
	inputsOnly   bool   // only when the path is one of the case's files
}{
	{tool: "read_file", claude: "Read", pathArgument: "path"},
	{tool: "read_skill_file", claude: "Read", pathArgument: "path"},
	{tool: "write_file", claude: "Write", pathArgument: "path"},
	{tool: "write_file", claude: "Edit", pathArgument: "path", inputsOnly: true},
	{tool: "list_files", claude: "Glob"},
}

const skillTool = "Skill"

// call is a tool call in every form that a check may know it by, its own first.
type call struct {
	span  eval.Span
	forms []form
}

type form struct{ tool, arguments string }

func (c call) is(tools ...string) bool {
	return slices.ContainsFunc(c.forms, func(f form) bool { return slices.Contains(tools, f.tool) })
}

func (c call) writes() bool { return c.is("Write", "Edit", "MultiEdit", "NotebookEdit") }

func (s subject) calls() []call {
	var calls []call
	for i, p := range s.Transcript {
		if p.Kind == eval.PartCall && !p.Given {
			calls = append(calls, call{opening(s.part(i)), s.forms(p)})
		}
	}
	return calls
}

func (s subject) forms(p eval.Part) []form {
	arguments := compact(p.Text)
	forms := []form{{p.Tool, arguments}}
	for _, e := range equivalents {
		if e.tool == p.Tool && (!e.inputsOnly || s.namesInput(arguments, e.pathArgument)) {
			forms = append(forms, form{e.claude, strings.Replace(arguments, `"`+e.pathArgument+`":`, `"file_path":`, 1)})
		}
	}
	if p.Skill && len(forms) == 1 && p.Tool != skillTool && p.Tool != "Read" {
		// An offered skill's tool is named after it, with underscores for hyphens.
		for _, name := range []string{strings.ReplaceAll(p.Tool, "_", "-"), p.Tool} {
			forms = append(forms, form{skillTool, `{"skill":` + jsonString(name) + `}`})
		}
	}
	return forms
}

func (s subject) namesInput(arguments, key string) bool {
	var object map[string]json.RawMessage
	var name string
	if json.Unmarshal([]byte(arguments), &object) != nil || json.Unmarshal(object[key], &name) != nil {
		return false
	}
	_, given := eval.FindFile(s.in.Files, path.Clean(name))
	return given
}

var stringLiteral = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// compact writes arguments as JavaScript would, which is what patterns expect: no spaces, keys in
// order, and no more escapes than JSON needs. Broken arguments stay as they are.
func compact(arguments string) string {
	if strings.TrimSpace(arguments) == "" {
		return "{}"
	}
	var b bytes.Buffer
	if json.Compact(&b, []byte(arguments)) != nil {
		return arguments
	}
	if !strings.Contains(arguments, `\u`) && !strings.Contains(arguments, `\/`) {
		return b.String()
	}
	return stringLiteral.ReplaceAllStringFunc(b.String(), func(literal string) string {
		var text string
		_ = json.Unmarshal([]byte(literal), &text) // Compact has checked it
		return jsonString(text)
	})
}

func jsonString(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(b.String())
}
