package engine

import (
	"slices"
	"testing"

	"lens/engine/eval"
	"lens/engine/internal/testdir"
)

func TestACheckupKnowsWhatHasNoPrice(t *testing.T) {
	dir := testdir.New(t, testdir.Files{"SKILL.md": "Greet.", "evals/cases.yaml": "cases: [{name: a, task: b, budget: {max_cost_usd: 1}}]"})
	for _, prices := range []map[string]Price{nil, {"homemade": {Input: 1, Output: 1}}} {
		c, err := CheckUp(t.Context(), dir, Settings{Models: []string{"homemade"}, Prices: prices})
		if err != nil {
			t.Fatal(err)
		}
		if warned := slices.ContainsFunc(c.Findings, func(f eval.Finding) bool { return f.Code == "suite/unpriced-budget" }); warned != (prices == nil) {
			t.Errorf("with the prices %v it found %+v", prices, c.Findings)
		}
	}
}
