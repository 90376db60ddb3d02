package route

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lens/engine/eval"
	"lens/engine/internal/testdir"
	"lens/engine/inventory"
)

func FuzzConfigAndBaseline(f *testing.F) {
	f.Add(`{"topK": "1", "collisionWarn": 0.1, "exclude": ["b/**"], "coverageKinds": ["skill"], /* c */}`, `{"version": 1, "rank1Rate": 1, "collisions": ["skill:a|skill:b"],
		"artifacts": {"skill:a": {"hash": "0"}}, "triggers": {"skill:a": {"`+digest("positive:commit", 16)+`": {"text": "commit", "rank": null, "passed": false}}, "skill:c": {}}}`)
	dir := testdir.New(f, testdir.Files{
		".git/HEAD": "", "a/SKILL.md": described("a", "Writes commit messages"), "b/SKILL.md": described("b", "Reviews commit messages"),
		"evals/cases/a.json": `{"artifact": "a", "trigger": {"positive": ["commit", "unrelated"]}}`, ".skills-evals/baseline.json": "",
	})
	configFile, baselineFile := filepath.Join(dir, "skills-evals.config.json"), filepath.Join(dir, ".skills-evals", "baseline.json")
	f.Fuzz(func(t *testing.T, config, baseline string) {
		if err := errors.Join(os.WriteFile(configFile, []byte(config), 0o644), os.WriteFile(baselineFile, []byte(baseline), 0o644)); err != nil {
			t.Fatal(err)
		}
		inv, err := inventory.Read(t.Context(), dir, nil)
		if err != nil {
			if !strings.HasPrefix(err.Error(), configFile+":") {
				t.Fatalf("%q does not name the file", err)
			}
			return
		}
		r := Check(inv)
		if !strings.HasPrefix(r.BaselinePath(), dir) || inv.Config.TopK < 1 {
			t.Fatalf("the settings are %+v", inv.Config)
		}
		if r.BaselinePath() != baselineFile {
			return
		}
		if _, err := r.CompareBaseline(); err != nil {
			problem, _ := errors.AsType[eval.Problem](err)
			testdir.WantPlaced(t, problem, baselineFile, baseline)
		}
		// Whatever was there, writing the baseline mends it and leaves nothing to report.
		r = Check(inv)
		if err := r.WriteBaseline(); err != nil {
			t.Fatal(err)
		}
		if found, err := r.CompareBaseline(); !found || err != nil || slices.ContainsFunc(r.Findings, func(f eval.Finding) bool { return strings.HasPrefix(f.Code, "baseline/") }) {
			t.Fatalf("against its own baseline: %v, %+v", err, r.Findings)
		}
	})
}
