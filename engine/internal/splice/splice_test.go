package splice

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"
)

// In each document, «…» is what the addition must insert.
var documents = map[string]string{
	"a block list":            "cases:\n  - judge:\n      rubric:\n        - one # why\n        - |\n          two\n          # text\n«        - new\n»\n  # next\n  - name: b\n",
	"a list at its key depth": "cases:\n- judge:\n    rubric:\n    - one\n«    - new\n»    expected: x\n",
	"a missing list":          "cases:\n  - judge:\n      expected: x\n«      rubric:\n        - new\n»  - name: b\n",
	"a missing mapping":       "cases:\n  - name: a\n    tags:\n    - x\n«    judge:\n      rubric:\n        - new\n»\nother: 1\n",
	"an empty key":            "cases:\n  - Judge:\n«      rubric:\n        - new\n»    name: a\n",
	"a flow list":             "cases:\n  - judge: {expected: é, rubric: [\"a]\", b«, \"new\"» ]} # kept\n",
	"a flow mapping":          "cases:\n  - {name: a«, \"judge\": {\"rubric\": [\"new\"]}»}\n",
	"no final line feed":      "cases:\n  - judge:\n      rubric:\n        - one«\n        - new\n»",
	"json list":               "{\"cases\": [{\"judge\": {\"rubric\": [\n\t\"one\"«,\n\t\"new\"»\n]}}]}",
	"json empty list":         "{\"cases\": [{\"judge\": {\"rubric\": [«\"new\"»]}}]}",
	"json missing list":       "{\n  \"cases\": [\n    {\n      \"judge\": {\n        \"x\": 1«,\n        \"rubric\": [\n          \"new\"\n        ]»\n      }\n    }\n  ]\n}\n",
	"json on one line":        "{\"cases\": [{\"id\": 1«, \"judge\": {\"rubric\": [\"new\"]}»}]}",
}

func add(name, document, item string) (string, error) {
	head, rest, _ := strings.Cut(document, "«")
	_, tail, _ := strings.Cut(rest, "»")
	encoded, _ := json.Marshal(item)
	a := Addition{Within: "cases", Keys: []string{"judge", "rubric"}, Item: encoded}
	if strings.HasPrefix(name, "json") {
		return JSON(head+tail, a)
	}
	return YAML(head+tail, a)
}

func TestOnlyTheItemIsAdded(t *testing.T) {
	for name, document := range documents {
		got, err := add(name, document, "new")
		if want := strings.NewReplacer("«", "", "»", "").Replace(document); err != nil || got != want {
			t.Errorf("%s: got %v\n%s\nwant\n%s", name, err, got, want)
		}
	}
}

func TestSharedListsAreRefused(t *testing.T) {
	if got, err := add("", "cases:\n  - judge: &all\n      rubric: [a]\n  - judge: *all\n«»", "new"); err == nil {
		t.Errorf("changed two cases at once:\n%s", got)
	}
}

func TestAnyWordsSurvive(t *testing.T) {
	pieces := []string{"a", ": ", " #", "\n", "- ", "\"", "'", "é", "[", "}", "yes", "1.10", " ", "\t", "\\", "null", "<"}
	rapid.Check(t, func(t *rapid.T) {
		item := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "item"), "")
		for name, document := range documents {
			text, err := add(name, strings.Replace(document, "Judge", "judge", 1), item)
			var read struct {
				Cases []struct{ Judge struct{ Rubric []string } }
			}
			if err == nil && strings.HasPrefix(name, "json") {
				err = json.Unmarshal([]byte(text), &read)
			} else if err == nil {
				err = yaml.Unmarshal([]byte(text), &read)
			}
			if err != nil || !slices.Contains(read.Cases[0].Judge.Rubric, item) {
				t.Fatalf("%s: %v in\n%s", name, err, text)
			}
		}
	})
}
