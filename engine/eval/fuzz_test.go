package eval

import (
	"encoding/json"
	"testing"
)

func FuzzShards(f *testing.F) {
	f.Add([]byte(`{"of": 2, "key": "k", "parts": {"1": {"run": "a", "cases": ["b"], "done": true}, "3": {"done": true}}}`))
	f.Add([]byte(`{"of": 9000000000000000000}`))
	f.Fuzz(func(t *testing.T, stored []byte) {
		var s Shards
		if json.Unmarshal(stored, &s) != nil {
			return
		}
		done := 0
		for i, part := range s.Parts {
			if part.Done && i >= 1 && i <= s.Of {
				done++
			}
		}
		if missing := s.Missing(); (missing == "") != (done >= s.Of) || len(missing) > 6*MaxShards {
			t.Fatalf("with %d done of %d: %.100q", done, s.Of, missing)
		}
	})
}
