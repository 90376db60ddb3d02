package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// thousandSkills lays out 1,000 skills of 2 KB with five trigger prompts each: in skills-evals'
// case files, which hold a case too, or else in a trigger set beside each skill.
func thousandSkills(caseFiles bool) files {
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
	all := files{}
	for i := range 1000 {
		name, topic := fmt.Sprint("skill-", i), phrase(24)
		all["skills/"+name+"/SKILL.md"] = fmt.Sprintf("---\nname: %s\ndescription: Handles %s. Use when the user asks for it.\n---\n\n# Steps\n\n%s",
			name, strings.Join(topic, " "), strings.Repeat("Do the next step with care, and say what you did and why.\n", 30))
		prompts := []any{strings.Join(topic[:8], " "), strings.Join(topic[8:16], " "), strings.Join(topic[16:], " "), strings.Join(phrase(8), " "), strings.Join(phrase(8), " ")}
		if caseFiles {
			all["evals/cases/"+name+".json"] = fmt.Sprintf(`{"artifact": "`+name+`", "kind": "skill",
  "trigger": {"positive": [{"prompt": %q}, {"prompt": %q}, {"prompt": %q}], "negative": [{"prompt": %q}, {"prompt": %q}]},
  "evals": [{"id": 1, "prompt": "Do it", "expected_output": "It is done", "expectations": ["Says what it did"]}]}`, prompts...)
		} else {
			all["skills/"+name+"/evals/triggers.json"] = fmt.Sprintf("["+strings.Repeat(`{"query": %q, "should_trigger": true},`, 3)+
				`{"query": %q, "should_trigger": false}, {"query": %q, "should_trigger": false}]`, prompts...)
		}
	}
	return all
}

func (b *bench) checks() error {
	b.section("CPU for 1,000 skills with 5,000 trigger prompts", "Baseline")
	for _, layout := range []string{"trigger sets", "case files"} {
		dir, err := b.project(strings.ReplaceAll(layout, " ", "-"), thousandSkills(layout == "case files").write)
		if err != nil {
			return err
		}
		for _, check := range []struct {
			command, want string
			most          float64
		}{{"validate", "1,000 skills", 0.2}, {"route", "of 5,000 triggers pass", 1}, {"lint", "1,000 skills", 1}} {
			costs := make([]cost, 21)
			for i := range costs {
				if costs[i], err = b.run(dir, check.want, check.command); err != nil {
					return err
				}
			}
			b.atMost(fmt.Sprintf("`%s`, with the prompts in %s", check.command, layout), median(costs, cpu), check.most)
		}
	}
	return nil
}
