package suite

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lens/engine/internal/layout"
	"lens/engine/internal/spelling"
	"lens/internal/words"
)

// The dialects, as Suite.Dialect names them.
const (
	skillLens    = "skill-lens"
	sdk          = "agentskills-sdk"
	skillsEvals  = "skills-evals"
	skillEval    = "skill-eval"
	slowPowers   = "slow-powers"
	evalMagic    = "eval-magic"
	skillCreator = "skill-creator"
	agentSkills  = "agentskills.io"
	variant      = "evals-variant"
	pluginEval   = "claude-plugin-eval"
)

var listKeys = []string{"evals", "cases", "test_cases", "tests", "evaluations", "scenarios"}

func (r *reader) read() {
	r.ids = map[[2]string]int{}
	if project, found := r.disk.Project(r.home); found {
		if file, err := r.disk.Real(r.file()); err == nil && !layout.Within(project, file) {
			r.errorf(nil, "is reached by a symbolic link that leads outside the project; copy it in")
			return
		}
	}
	if slices.Contains(pluginCaseFiles, strings.ToLower(filepath.Base(r.path))) && r.pluginCaseFile(filepath.Dir(r.path)) != "" {
		r.pluginCase()
		return
	}
	if r.unsaved != "" {
		r.top, r.unparsed = parseText(r.file(), r.unsaved)
	} else {
		r.top, r.unparsed = parseFile(r.file())
	}
	if r.unparsed != nil {
		if r.likely {
			r.report(r.unparsed)
		}
		return
	}
	top := r.top
	cases := cmp.Or(top.get(listKeys...), top)
	if r.dialect = r.detect(top, cases); r.dialect == "" {
		return
	}
	r.refusePlaceholders(top)
	f := r.fields(nil, "the suite")
	if cases != top || r.dialect == skillsEvals && top.is(mapping) {
		f = r.fields(top, "the suite")
		cases = f.take(listKeys...)
	}
	r.suiteSkill = f.take("skill_name", "skill", "artifact")
	r.judgeModel = r.text(f.take("judge_model"))
	f.all("$schema", "name", "description", "version", "notes")
	switch n := len(cases.each()); {
	case n > maxCases:
		r.errorf(cases, "the suite has more than %d cases; split it", maxCases)
	case r.dialect == skillLens:
		r.lensSuite(f, cases)
	case r.dialect == sdk:
		r.sdkSuite(cases)
	case r.dialect == skillEval:
		r.skillEvalSuite(f, cases)
	default:
		r.evalsSuite(f, cases)
	}
	f.noteRest()
}

// detect names the dialect of a file, or returns "" for one that is not a suite.
func (r *reader) detect(top, cases *node) string {
	isJSON := strings.EqualFold(filepath.Ext(r.path), ".json")
	listed := cases != top && cases.is(list)
	prompts := cases.some(promptKeys...)
	switch {
	case top.get("trigger", "artifact") != nil && (r.inCases || listed || top.get("trigger").get("positive", "negative") != nil),
		r.inCases && top.get("skill_name") != nil && (listed || !prompts):
		r.inCases = true
		return skillsEvals
	case r.isTriggerSet(top, cases), !listed && !prompts && top.get("tools", "tasks", "tasks_from", "graders") != nil:
		return "" // or a tool library, or waza's
	case !r.likely && (!prompts || !listed && !top.is(list) || cases.some("passed", "pass_rate", "score", "output", "grading")):
		return ""
	case cases.some("test_case_id") && cases.get("prompt") == nil && !cases.some("prompt"):
		return skillEval
	case !isJSON && cases.some("expect") && !cases.some("task"):
		return sdk
	case listed && spelling.Fold(cases.key) == "cases" && (isJSON && hasLensChecks(cases) || !isJSON && (cases.some("task") || !prompts || hasLensChecks(cases))):
		return skillLens
	case prompts && (listed || top.is(list) || r.certain || top.get(slices.Concat(statementKeys, expectedKeys)...) != nil),
		listed && (r.certain || spelling.Fold(cases.key) == "evals"):
		return evalsDialect(top, cases)
	case r.certain, top.kind != scalar && len(top.items) == 0 && layout.IsSuiteName(filepath.Base(r.path)),
		slices.ContainsFunc(top.items, func(n *node) bool { return spelling.Fold(n.key) == "cases" || n.is(list) && n.some("task", "prompt") }):
		r.errorf(top, "holds no list of cases; put them under %q, each with its prompt", words.Either(isJSON, "evals", "cases"))
	}
	return ""
}

func hasLensChecks(cases *node) bool {
	return slices.ContainsFunc(cases.each(), func(c *node) bool {
		return c.get("assertions").some("kind") && c.get("assertions").some("value", "file") || c.get("trajectory").is(mapping) || c.get("judge").get("rubric") != nil
	})
}

func (r *reader) isTriggerSet(top, cases *node) bool {
	if top.some("queries", "should_trigger_prompts") {
		return true
	}
	meant := cases.some(wantKeys...) || cases.some("query") && isTriggerName(filepath.Base(r.path))
	return meant && !cases.some(statementKeys...) && !cases.some(expectedKeys...) && !cases.some("task")
}

func evalsDialect(top, cases *node) string {
	asserts := func(types ...string) bool {
		return slices.ContainsFunc(cases.each(), func(c *node) bool {
			return slices.ContainsFunc(c.get("assertions").each(), func(a *node) bool {
				t := a.get("type")
				return t != nil && slices.Contains(types, t.text) && a.get("text", "description") == nil
			})
		})
	}
	later := top.get("codebase") != nil || cases.some("codebase", "files_root", "responder") || asserts("command_check", "diff_scope")
	powers := cases.some("skill_should_trigger") || asserts("llm_judge", "transcript_check")
	switch {
	case cases == top || spelling.Fold(cases.key) != "evals" || !cases.some("prompt") && len(cases.items) > 0:
		return variant
	case later || powers && cases.some("turns", "runs", "isolation"):
		return evalMagic
	case powers:
		return slowPowers
	case cases.some("expectations"):
		return skillCreator
	}
	return agentSkills
}
