package engine

import (
	"cmp"
	"slices"
)

// Unpriced returns the models to test whose price is unknown, so that no cost limit can be checked.
func (s *Settings) Unpriced() []string {
	return slices.DeleteFunc(slices.Clone(s.Models), func(model string) bool {
		return s.rate(cmp.Or(s.BaseURL, "https://api.openai.com/v1"), model) != nil
	})
}
