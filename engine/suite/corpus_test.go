package suite

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func TestCorpusCounts(t *testing.T) {
	corpus := os.Getenv("LENS_CORPUS")
	if corpus == "" {
		t.Skip("LENS_CORPUS is not set")
	}
	var answers struct {
		Suites []struct {
			Path  string
			Cases int
		}
	}
	data, err := os.ReadFile(filepath.Join(corpus, "ANSWERS.json"))
	if err == nil {
		err = json.Unmarshal(data, &answers)
	}
	if err != nil {
		t.Fatal(err)
	}
	suites, problems := Find(corpus)
	for _, p := range problems {
		t.Error(p)
	}
	counts := map[string]int{}
	for _, s := range suites {
		counts[s.Path] = len(s.Cases)
	}
	for _, want := range answers.Suites {
		if got, found := counts[filepath.Join(corpus, want.Path)]; !found || got != want.Cases {
			t.Errorf("%s: %d cases (found: %t), want %d", want.Path, got, found, want.Cases)
		}
	}
}
