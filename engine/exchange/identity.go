package exchange

import (
	"cmp"
	"regexp"
	"slices"

	"lens/engine/eval"
)

var numberedCase = regexp.MustCompile(`(?i)^eval[-_]\d+$`)

// dropCopies removes each eval-N that only repeats a named case. skill-creator asks for named
// folders and then aggregates only numbered ones, so people copy them. It returns the names by the numbers.
func (s *scanner) dropCopies(it *Iteration, d *folder) map[string]string {
	var numbered, titled []*Case
	for i := range it.Cases {
		if c := &it.Cases[i]; numberedCase.MatchString(c.ID) {
			numbered = append(numbered, c)
		} else {
			titled = append(titled, c)
		}
	}
	if len(numbered) == 0 || len(titled) == 0 {
		return nil
	}
	originals := map[string]*Case{}
	for _, c := range titled {
		originals[gradedAs(c)] = c
	}
	delete(originals, "")
	copies := map[string]string{}
	for _, c := range numbered {
		original := originals[gradedAs(c)]
		if original == nil || c.Inputs.Prompt != "" && original.Inputs.Prompt != "" && c.Inputs.Prompt != original.Inputs.Prompt {
			continue
		}
		original.Inputs.Prompt = cmp.Or(original.Inputs.Prompt, c.Inputs.Prompt)
		for i, t := range c.Trials {
			if original.Trials[i].Digest() == "" && t.Digest() != "" {
				original.Trials[i] = t
			}
		}
		copies[c.ID] = original.ID
		s.skip(d.join(c.ID), 0, "is a copy of the case %s, which counts once", original.ID)
	}
	it.Cases = slices.DeleteFunc(it.Cases, func(c Case) bool { return copies[c.ID] != "" })
	return copies
}

// gradedAs is equal for cases whose gradings are the same word for word, and empty for one with no evidence.
func gradedAs(c *Case) string {
	var words []string
	evidence := false
	for _, t := range c.Trials {
		for _, v := range t.Verdicts {
			words = append(words, t.Arm, v.Check, string(v.Outcome), v.Reason)
			evidence = evidence || v.Reason != ""
		}
	}
	if !evidence {
		return ""
	}
	return eval.Fingerprint(words)
}

// keepIDs gives a case whose folder was renamed the id that it had in the first iteration with its prompt.
// It returns the new ids by the old.
func (w *workspace) keepIDs(d *folder, cases []Case) map[string]string {
	var earlier []*folder
	for _, sibling := range w.dir.list().dirs {
		if d.isIteration() && sibling.isIteration() && compareNames(sibling.name, d.name) < 0 {
			earlier = append(earlier, sibling)
		}
	}
	ids, settled := map[string]string{}, map[string]bool{}
	for _, c := range cases {
		ids[c.ID] = c.ID
	}
	if len(earlier) > 0 {
		for _, first := range earlier[0].list().dirs {
			settled[caseID(first.name)] = true
		}
	}
	for i := range cases {
		c := &cases[i]
		for _, sibling := range earlier {
			if settled[c.ID] || c.Inputs.Prompt == "" {
				break
			}
			if id := w.promptsOf(sibling)[c.Inputs.Prompt]; id != "" {
				if ids[id] == "" {
					ids[id], ids[c.ID], c.ID = id, id, id
				}
				break
			}
		}
	}
	return ids
}

func (w *workspace) promptsOf(iteration *folder) map[string]string {
	if w.prompts[iteration] == nil {
		prompts := map[string]string{}
		for _, d := range iteration.list().dirs {
			prompt := readBrief(peek(d.file(".json", "evalmetadata")).Object()).prompt
			if _, twice := prompts[prompt]; twice {
				prompts[prompt] = ""
			} else {
				prompts[prompt] = caseID(d.name)
			}
		}
		w.prompts[iteration] = prompts
	}
	return w.prompts[iteration]
}
