package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// workspace is 20,000 results as skill-creator leaves them: 10 iterations of 1,000 cases in two arms, in 70,000 files.
func workspace(dir string) error {
	for i := range 20_000 {
		iteration, number, arm := i/2000+1, i%2000/2, []string{"with_skill", "without_skill"}[i%2]
		prompt := fmt.Sprintf("Plan upgrade %d of the cluster, and say what comes first.", number)
		var items []string
		for step := range 5 {
			items = append(items, fmt.Sprintf(`{"text": "The reply explains step %d of the upgrade", "passed": %t, "evidence": "It says 'Read the release notes with care' under step %[1]d."}`,
				step, step > i%2))
		}
		err := files{
			"eval_metadata.json":         fmt.Sprintf(`{"prompt": %q}`, prompt),
			arm + "/grading.json":        fmt.Sprintf(`{"expectations": [%s], "summary": {"passed": %d, "total": 5}}`, strings.Join(items, ", "), 4-i%2),
			arm + "/timing.json":         `{"total_tokens": 1200, "duration_ms": 3400}`,
			arm + "/outputs/response.md": answer(fmt.Sprint(prompt, " Attempt ", i), i%2 == 0),
		}.write(filepath.Join(dir, "upgrade-workspace", fmt.Sprint("iteration-", iteration), fmt.Sprint("eval-", number)))
		if err != nil {
			return err
		}
	}
	return nil
}

// readAndParse is the least that any importer must do.
func readAndParse(dir string) (time.Duration, error) {
	start := time.Now()
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if err == nil && filepath.Ext(path) == ".json" {
			err = json.Unmarshal(data, new(any))
		}
		return err
	})
	return time.Since(start), err
}

func (b *bench) imports() error {
	dir, err := b.project("results", workspace)
	if err != nil {
		return err
	}
	const rounds = 3
	var first, again [rounds]cost
	var parsing [rounds]time.Duration
	for i := range rounds {
		if err := forgetHistory(dir); err != nil {
			return err
		}
		if parsing[i], err = readAndParse(dir); err != nil {
			return err
		}
		if first[i], err = b.run(dir, "10 new", "import"); err != nil {
			return err
		}
		if again[i], err = b.run(dir, "10 unchanged", "import"); err != nil {
			return err
		}
	}
	b.section("Import of 20,000 results in 70,000 files", "Baseline")
	b.ratio("Wall time, against reading and parsing the files", median(first[:], wall), median(parsing[:], seconds), 3)
	b.note("CPU", median(first[:], cpu))
	b.ratio("Again, unchanged: wall time, against the first import", median(again[:], wall), median(first[:], wall), 0.3)
	return nil
}
