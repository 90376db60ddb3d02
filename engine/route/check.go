package route

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lens/engine/eval"
	"lens/engine/internal/glob"
	"lens/engine/inventory"
	"lens/engine/skill"
	"lens/engine/suite"
	"lens/internal/words"
)

// Report is what the routing checks found in a project.
type Report struct {
	Results      []Result
	Collisions   []Pair
	Findings     []eval.Finding
	Improvements []Result // those that failed in the baseline and pass now

	inv   *inventory.Inventory
	pools map[eval.Kind]*Pool
}

// Result is one trigger, tested.
type Result struct {
	suite.Trigger
	Artifact *skill.Artifact
	File     string
	Passed   bool
	Ranked   bool    // it is a prompt, and its artifact is in a pool
	Rank     int     // from 1; 0 when they share no word
	Score    float64 // of the artifact
	First    string  // the name of the artifact that ranks first, if any does
}

// Stats sums up results.
type Stats struct {
	Triggers, Passed int
	Positives, First int // positive prompts that were ranked, and those that ranked first
}

// Rate is the share of positive prompts that ranked first, or nil if there are none.
func (s Stats) Rate() *float64 {
	if s.Positives == 0 {
		return nil
	}
	return new(float64(s.First) / float64(s.Positives))
}

// Stats sums up the report's results.
func (r *Report) Stats() Stats {
	s := Stats{Triggers: len(r.Results)}
	for _, result := range r.Results {
		if result.Passed {
			s.Passed++
		}
		if result.Want && result.Ranked {
			s.Positives++
			if result.Rank == 1 {
				s.First++
			}
		}
	}
	return s
}

// Pool returns the artifacts of a kind that compete with each other.
func (r *Report) Pool(kind eval.Kind) *Pool { return r.pools[kind] }

// Check tests every trigger of a project, and looks for descriptions that collide.
func Check(inv *inventory.Inventory) *Report {
	r := &Report{inv: inv, pools: map[eval.Kind]*Pool{}, Findings: slices.Clone(inv.Findings)}
	for _, kind := range eval.ArtifactKinds() {
		r.pools[kind] = NewPool(kind, inv.Artifacts)
		r.collisions(r.pools[kind])
	}
	covered, lexical := map[string]bool{}, false
	for _, set := range inv.Triggers {
		covered[set.Artifact.Key()], lexical = true, lexical || set.Lexical
		r.set(set)
	}
	for _, a := range distinct(inv.Artifacts) {
		switch {
		case a.Fault != nil:
			r.Findings = append(r.Findings, inventory.FromProblem(eval.SeverityError, string(a.Kind)+"/unreadable", *a.Fault, a.Path))
		case !covered[a.Key()] && slices.Contains(inv.Config.CoverageKinds, a.Kind):
			where := inv.Config.CasesDir + "/" + a.Name + ".json"
			if a.Kind == eval.KindSkill && !lexical {
				where = `its evals/triggers.json, as [{"query": "…", "should_trigger": true}]`
			}
			r.Findings = append(r.Findings, eval.Finding{
				Severity: eval.SeverityWarning, Code: "coverage/no-case-file", Path: a.Path, Artifact: a.Path,
				Message: a.Name + " has no triggers, so nothing tests when it is picked",
				Fix:     "list what should and should not pick it in " + where,
			})
		}
	}
	eval.SortFindings(r.Findings)
	return r
}

// Narrow keeps what concerns the files that covers picks.
func (r *Report) Narrow(covers func(path string) bool) {
	outside := func(result Result) bool { return !covers(result.Artifact.Path) && !covers(result.File) }
	r.Results, r.Improvements = slices.DeleteFunc(r.Results, outside), slices.DeleteFunc(r.Improvements, outside)
	r.Collisions = slices.DeleteFunc(r.Collisions, func(p Pair) bool { return !covers(p.A.Path) && !covers(p.B.Path) })
	r.Findings = slices.DeleteFunc(r.Findings, func(f eval.Finding) bool {
		return !covers(f.Path) && !covers(cmp.Or(f.Artifact, f.Path)) && f.Path != r.inv.Config.File
	})
}

// maxListed is how many collisions of a pool get a finding each.
const maxListed = 500

func (r *Report) collisions(pool *Pool) {
	config := r.inv.Config
	pairs := pool.Pairs(min(config.CollisionWarn, config.CollisionError))
	r.Collisions = append(r.Collisions, pairs...)
	for i, pair := range pairs[:min(len(pairs), maxListed)] {
		shared := pool.Shared(pair)
		f := pairFinding(pair, eval.SeverityWarning, "collision/warn",
			fmt.Sprintf("%s and %s are %s alike, mostly in %s", pair.A.Name, pair.B.Name, words.Percent(pair.Similarity), strings.Join(shared[:min(len(shared), 4)], ", ")))
		if pair.Similarity >= config.CollisionError-noise {
			f.Severity, f.Code = eval.SeverityError, "collision/error"
		}
		if more := len(pairs) - maxListed; i == maxListed-1 && more > 0 {
			f.Message += fmt.Sprintf(" (and %s more pairs collide)", words.Number(more))
		}
		r.Findings = append(r.Findings, f)
	}
}

// pairFinding lies in one of the pair and concerns the other, so that it is shown with both.
func pairFinding(pair Pair, severity eval.Severity, code, message string) eval.Finding {
	return eval.Finding{
		Severity: severity, Code: code, Path: pair.A.Path, Line: pair.A.Header.Get("description").Line, Artifact: pair.B.Path,
		Message: message, Fix: "say in each description what sets it apart, or merge the two",
	}
}

// miss is why a trigger failed. The zero value is a pass.
type miss struct{ code, message, fix string }

func (r *Report) set(set inventory.Triggers) {
	a, pool := set.Artifact, r.pools[set.Artifact.Kind]
	report := func(severity eval.Severity, line int, m miss) {
		r.Findings = append(r.Findings, eval.Finding{Severity: severity, Code: m.code, Path: set.Path, Line: line, Artifact: a.Path, Message: m.message, Fix: m.fix})
	}
	// Prompts written for a model are often near misses, which words alone cannot tell apart.
	severity := eval.SeverityWarning
	if set.Lexical {
		severity = eval.SeverityError
		if m := r.tooFew(set); m.code != "" {
			report(eval.SeverityWarning, set.Line, m)
		}
	}
	scores := make([]float64, len(pool.Members))
	globs, _ := glob.Compile(a.Globs) // validate reports a bad one
	skipped := 0
	for _, t := range set.Triggers {
		result := Result{Trigger: t, Artifact: a, File: set.Path}
		var m miss
		switch _, pooled := pool.place[a.Name]; {
		case t.Path != "":
			m = checkPath(a, globs, t)
		case !pooled || a.Routing != skill.ByDescription:
			m = miss{"trigger/prompt-on-glob-artifact", fmt.Sprintf("%s is not picked by its description (its routing is %s), so a prompt cannot test it", a.Name, a.Routing), "give a path instead"}
		case !set.Lexical && (mostlyOtherScript(t.Prompt) || !t.Want && len(pool.Members) == 1):
			skipped++
			continue
		default:
			m = pool.checkPrompt(&result, scores, cmp.Or(t.TopK, r.inv.Config.TopK))
		}
		if result.Passed = m.code == ""; !result.Passed {
			report(severity, t.Line, m)
		}
		r.Results = append(r.Results, result)
	}
	if skipped > 0 {
		report(eval.SeverityNote, set.Line, miss{"trigger/not-ranked",
			words.Count(skipped, "prompt") + " cannot be judged by shared words: in another script, or negative with no other skill to prefer", "test them with lens triggers"})
	}
}

// mostlyOtherScript reports whether text is mainly in a script that termsOf drops whole.
func mostlyOtherScript(text string) bool {
	other, latin := 0, 0
	for _, r := range text {
		if unicode.Is(unicode.Latin, r) {
			latin++
		} else if unicode.IsLetter(r) {
			other += utf8.RuneLen(r) // the longer a letter's code, the more of a word it tends to be
		}
	}
	return other > latin
}

func (r *Report) tooFew(set inventory.Triggers) miss {
	positive := 0
	for _, t := range set.Triggers {
		if t.Want {
			positive++
		}
	}
	c, negative := r.inv.Config, len(set.Triggers)-positive
	if positive >= c.MinPositive && negative >= c.MinNegative && set.Cases >= c.MinEvals {
		return miss{}
	}
	return miss{"case/below-minimums",
		fmt.Sprintf("%s has %d positive triggers, %d negative and %s", set.Artifact.Name, positive, negative, words.Count(set.Cases, "case")),
		fmt.Sprintf("give it at least %d, %d and %d", c.MinPositive, c.MinNegative, c.MinEvals)}
}

func checkPath(a *skill.Artifact, globs glob.Set, t suite.Trigger) miss {
	switch {
	case a.Routing == skill.Always && t.Want:
	case a.Routing != skill.ByGlob:
		return miss{"trigger/path-on-prompt-artifact", fmt.Sprintf("%s is not picked by a glob (its routing is %s), so %s cannot test it", a.Name, a.Routing, t.Path), "give it globs, or test it with a prompt"}
	case t.Want && !globs.Match(t.Path):
		return miss{"trigger/path-miss", fmt.Sprintf("%s matches none of the globs of %s: %s", t.Path, a.Name, strings.Join(a.Globs, ", ")), "widen the globs"}
	case !t.Want && globs.Match(t.Path):
		return miss{"trigger/path-overmatch", fmt.Sprintf("%s should not apply to %s, but its globs match it: %s", a.Name, t.Path, strings.Join(a.Globs, ", ")), "narrow the globs"}
	}
	return miss{}
}

func (p *Pool) checkPrompt(r *Result, scores []float64, topK int) miss {
	p.score(p.weigh(count(termsOf(r.Prompt))), scores)
	name, own, first := r.Artifact.Name, p.place[r.Artifact.Name], 0
	r.Ranked, r.Score, r.Rank = true, scores[own], 1
	for i := range scores {
		if ahead(scores, i, own) {
			r.Rank++
		}
		if scores[i] > scores[first]+noise {
			first = i
		}
	}
	if scores[first] > 0 {
		r.First = p.Members[first].Name
	}
	if r.Score == 0 {
		r.Rank = 0
	}
	owner, known := p.place[r.Owner]
	switch {
	case r.Want && r.Rank == 0:
		return miss{"trigger/no-vocabulary", fmt.Sprintf("%s shares no word with the name or description of %s", words.Quote(r.Prompt), name), "put the words that people use in the description"}
	case r.Want && r.Rank > topK:
		var above []string
		for _, i := range best(scores, min(r.Rank-1, 3)) {
			above = append(above, p.Members[i].Name)
		}
		return miss{"trigger/rank-miss", fmt.Sprintf("%s ranks %s at %d, outside the top %d, after %s", words.Quote(r.Prompt), name, r.Rank, topK, words.Some(above)),
			"put the prompt's words in the description, or narrow the others"}
	case r.Want:
	case r.Rank == 1:
		return miss{"trigger/negative-rank1", fmt.Sprintf("%s should not pick %s, but ranks it first, for %s", words.Quote(r.Prompt), name, words.Some(p.shared(r.Prompt, own))), "narrow the description"}
	case r.Owner == "":
	case !known:
		return miss{"trigger/unknown-owner", fmt.Sprintf("the owner %s is no %s that is picked by its description", r.Owner, p.Kind), "correct the name"}
	case scores[owner] == 0 || !ahead(scores, owner, own):
		return miss{"trigger/owner-outranked", fmt.Sprintf("%s should rank %s above %s, and does not", words.Quote(r.Prompt), r.Owner, name), "put the prompt's words in the description of " + r.Owner}
	}
	return miss{}
}
