package skill

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"lens/engine/internal/layout"
	"lens/engine/internal/textfile"
)

var (
	// answerName is a file that holds cases whatever is in it, even while it is broken.
	answerName = regexp.MustCompile(`(?i)^(.*\.eval|evals|eval[-_]queries|trigger[-_]evals?)\.(json|ya?ml)$`)
	// answerKey is a key that only suites, trigger sets and gradings have. Parsing would miss the broken ones.
	answerKey = regexp.MustCompile(`(?m)(?:^[ \t-]*|["{,]\s*)(?:expected_(?:output|results|behavior|trigger)|ground_truth|should_trigger|assertions|` +
		`expectations|assertion_results|test_case_id|run_summary|evals|tool_libraries)"?\s*:`)
	caseList = regexp.MustCompile(`(?ms)(?:^|")(?:test_)?cases"?\s*:.*\b(?:task|prompt|question)"?\s*:`)
)

// isPrivate reports whether a name is litter, settings or secrets.
func isPrivate(name string) bool {
	return layout.IsLitter(name) || strings.HasPrefix(strings.ToLower(name), ".env") ||
		slices.Contains([]string{"lens.toml", "skill-lens.toml", "skill-eval.toml", "skills-evals.config.json"}, name)
}

// holdsAnswers reports whether a folder inside a skill is given over to suites or results.
func holdsAnswers(rel string, holds []string) bool {
	name := path.Base(rel)
	switch {
	case layout.IsResults(name, holds):
		return true
	case layout.MainFile(holds) != "" || slices.Contains([]string{"references", "assets", "scripts"}, name):
		return false
	case strings.HasSuffix(name, "-eval"):
		return slices.ContainsFunc(holds, layout.IsVersion)
	}
	return slices.ContainsFunc(holds, func(held string) bool {
		return layout.IsEvals(name) && (layout.IsData(held) || held == "cases") ||
			slices.Contains([]string{"evals.json", "eval.yaml", "grading.json", "aggregate-result.json"}, strings.ToLower(held))
	})
}

// isSuite reports whether a file holds cases or their results.
func isSuite(rel string, data []byte, besideSkill bool) bool {
	name := path.Base(rel)
	if answerName.MatchString(name) {
		return true
	}
	if !layout.IsSuiteName(name) && (!besideSkill || !layout.IsData(name)) {
		return false
	}
	text, err := textfile.Decode(data)
	if err != nil {
		text = string(data)
	}
	return answerKey.MatchString(text) || caseList.MatchString(text)
}
