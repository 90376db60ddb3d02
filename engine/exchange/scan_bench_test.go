package exchange

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lens/engine/internal/testdir"
)

// BenchmarkScan sets the import of 20,000 trials beside merely reading and parsing their files.
func BenchmarkScan(b *testing.B) {
	const trials = 20_000
	var items []string
	for i := range 5 {
		items = append(items, fmt.Sprintf(`{"text": "The reply explains step %d of the upgrade", "passed": %t, "evidence": "It says 'drain the nodes first' under step %[1]d."}`, i, i > 0))
	}
	tree := files{}
	for i := range trials {
		dir := fmt.Sprintf("ws/iteration-%d/eval-%d/", i/2000+1, i%2000/2)
		tree[dir+"eval_metadata.json"] = fmt.Sprintf(`{"prompt": "Plan upgrade %d"}`, i%2000/2)
		dir += []string{"with_skill/", "without_skill/"}[i%2]
		tree[dir+"grading.json"] = `{"expectations": [` + strings.Join(items, ",") + `], "summary": {"passed": 4, "total": 5}}`
		tree[dir+"timing.json"] = `{"total_tokens": 1200, "duration_ms": 3400}`
		tree[dir+"outputs/response.md"] = strings.Repeat("Check the release notes, then drain the nodes first.\n", 30)
	}
	root := testdir.New(b, tree)
	b.Run("import", func(b *testing.B) {
		for b.Loop() {
			n := 0
			_, err := Scan(b.Context(), root, func(it Iteration) error {
				for _, c := range it.Cases {
					n += len(c.Trials)
				}
				return nil
			})
			if err != nil || n != trials {
				b.Fatal(n, err)
			}
		}
	})
	b.Run("read-and-parse", func(b *testing.B) {
		for b.Loop() {
			err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
				if err != nil || d.IsDir() {
					return err
				}
				data, err := os.ReadFile(path)
				if err == nil && filepath.Ext(path) == ".json" {
					err = json.Unmarshal(data, new(any))
				}
				return err
			})
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}
