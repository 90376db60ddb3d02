package grade

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"lens/engine/eval"
	"lens/engine/internal/pattern"
)

func (s subject) schema(check eval.Schema) eval.Verdict {
	var slow error
	schema, err := compileSchema(check.Schema, &slow)
	if err != nil {
		return broken(fmt.Errorf("its JSON Schema is not valid: %s", oneLine(err.Error())))
	}
	r, instead := s.read(check.Target)
	if instead != nil {
		return *instead
	}
	var p passage
	if n := len(r.passages); n > 0 {
		p = r.passages[n-1]
	}
	text := p.String()
	spans := p.spans(0, len(text))
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	if err != nil {
		if strings.HasPrefix(strings.TrimSpace(text), "```") {
			return verdict(eval.Fail, spans, "Wanted JSON in %s, and found a Markdown code block.", r.name)
		}
		return verdict(eval.Fail, spans, "Wanted JSON in %s, and could not read it: %v.", r.name, err)
	}
	err = schema.Validate(value)
	switch {
	case slow != nil:
		return broken(slow)
	case err != nil:
		_, causes, _ := strings.Cut(err.Error(), "\n") // the first line only names the schema
		return verdict(eval.Fail, spans, "The JSON in %s does not fit the schema: %s.", r.name, oneLine(causes))
	default:
		return verdict(eval.Pass, spans, "The JSON in %s fits the schema.", r.name)
	}
}

func compileSchema(source []byte, slow *error) (*jsonschema.Schema, error) {
	const location = "lens:///schema"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // or a $ref could read any local file
	compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		re, err := pattern.Compile(eval.Pattern{Source: source, Flavor: eval.Python})
		return schemaPattern{re, source, slow}, err
	})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// schemaPattern notes a search that was given up, which the validator would take for a mismatch.
type schemaPattern struct {
	re     *pattern.Regexp
	source string
	slow   *error
}

func (p schemaPattern) String() string { return p.source }

func (p schemaPattern) MatchString(text string) bool {
	var found [][2]int
	if *p.slow == nil {
		found, *p.slow = p.re.FindAll(text, 1)
	}
	return len(found) > 0
}

// oneLine flattens the validator's bulleted tree.
func oneLine(tree string) string {
	lines := strings.Split(tree, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, " -")
	}
	return shortened(strings.Join(lines, "; "))
}
