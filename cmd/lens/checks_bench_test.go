package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// generatedSkills lays out 1,000 skills of 2 KB with five trigger prompts each: in skills-evals'
// case files, which hold a case too, or else in a trigger set beside each skill.
func generatedSkills(b *testing.B, caseFiles bool) string {
	random := rand.New(rand.NewPCG(1, 2))
	// Words are drawn unevenly, so that some are common to most descriptions, as in real ones.
	zipf := rand.NewZipf(random, 1.05, 20, 5000)
	phrase := func(n int) []string {
		phrase := make([]string, n)
		for i := range phrase {
			phrase[i] = fmt.Sprintf("term%dx", zipf.Uint64())
		}
		return phrase
	}
	files := map[string]string{".git/HEAD": ""}
	for i := range 1000 {
		name, topic := fmt.Sprint("skill-", i), phrase(24)
		files["skills/"+name+"/SKILL.md"] = fmt.Sprintf("---\nname: %s\ndescription: Handles %s. Use when the user asks for it.\n---\n\n# Steps\n\n%s",
			name, strings.Join(topic, " "), strings.Repeat("Do the next step with care, and say what you did and why.\n", 30))
		prompts := []any{strings.Join(topic[:8], " "), strings.Join(topic[8:16], " "), strings.Join(topic[16:], " "), strings.Join(phrase(8), " "), strings.Join(phrase(8), " ")}
		if caseFiles {
			files["evals/cases/"+name+".json"] = fmt.Sprintf(`{"artifact": "`+name+`", "kind": "skill",
  "trigger": {"positive": [{"prompt": %q}, {"prompt": %q}, {"prompt": %q}], "negative": [{"prompt": %q}, {"prompt": %q}]},
  "evals": [{"id": 1, "prompt": "Do it", "expected_output": "It is done", "expectations": ["Says what it did"]}]}`, prompts...)
		} else {
			files["skills/"+name+"/evals/triggers.json"] = fmt.Sprintf("["+strings.Repeat(`{"query": %q, "should_trigger": true},`, 3)+
				`{"query": %q, "should_trigger": false}, {"query": %q, "should_trigger": false}]`, prompts...)
		}
	}
	dir := b.TempDir()
	writeFiles(b, dir, files)
	return dir
}

// BenchmarkFreeChecks reports the CPU time of the whole process, start-up included.
func BenchmarkFreeChecks(b *testing.B) {
	// The test binary would add its own start-up.
	lens := filepath.Join(b.TempDir(), "lens.exe")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", lens, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, layout := range []string{"case-files", "trigger-sets"} {
		dir := generatedSkills(b, layout == "case-files")
		for _, c := range [][2]string{{"validate", "1,000 skills"}, {"route", "of 5,000 triggers pass"}, {"lint", "1,000 skills"}} {
			b.Run(c[0]+"/"+layout, func(b *testing.B) {
				var cpu time.Duration
				for b.Loop() {
					cmd := exec.CommandContext(b.Context(), lens, c[0])
					cmd.Dir = dir
					if out, err := cmd.Output(); !strings.Contains(string(out), c[1]) {
						b.Fatalf("%v: %.500s", err, out)
					}
					cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				}
				b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
			})
		}
	}
}
