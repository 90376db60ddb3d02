package schema

import (
	"strings"
	"testing"
)

func TestEveryDraftIsHeldToItsRules(t *testing.T) {
	for _, draft := range []string{"http://json-schema.org/draft-04/schema#", "http://json-schema.org/draft-07/schema#",
		"https://json-schema.org/draft/2019-09/schema", "https://json-schema.org/draft/2020-12/schema"} {
		head := `{"$schema": "` + draft + `", `
		if _, err := Compile([]byte(head + `"required": "id"}`)); err == nil {
			t.Errorf("%s takes a malformed schema", draft)
		}
		s, err := Compile([]byte(head + `"items": {"properties": {"id": {"type": "string", "pattern": "^(?!b)"}}}}`))
		if err != nil {
			t.Fatal(err)
		}
		// More steps than a small value is allowed.
		value, _ := Parse("[" + strings.Repeat(`{}, `, maxSteps) + `{"id": "a"}, {"id": "b"}]`)
		if misfits, err := s.Check(value); err != nil || len(misfits) != 1 {
			t.Errorf("%s gave %q, %v", draft, misfits, err)
		}
	}
}
