package suite

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/spelling"
)

// The spellings met in real files.
var (
	promptKeys = []string{"prompt", "question", "task", "query", "user_prompt", "user_message", "user_query", "user_input", "task_prompt",
		"input", "instruction", "request", "messages"}
	expectedKeys = []string{"expected_output", "ground_truth", "expected", "expected_result", "expected_outcome", "expected_answer",
		"expected_response", "reference_answer", "ideal_answer", "ideal", "reference"}
	statementKeys = []string{"assertions", "expectations", "expected_behavior", "expected_behaviors", "expected_behaviour", "expected_behaviours",
		"checks", "criteria", "success_criteria", "grading_criteria", "acceptance_criteria", "rubric", "rubrics", "statements", "asserts", "assert", "expect"}
)

// evalsSuite reads evals.json in all its forms, and skills-evals' files, whose cases are the same.
func (r *reader) evalsSuite(f *fields, cases *node) {
	if r.dialect == skillsEvals {
		f.all("trigger", "invocation")
		r.kind = kindOf(r.text(f.take("kind")))
		r.otherKind = cmp.Or(r.kind, eval.KindSkill) != eval.KindSkill
	}
	codebase := f.take("codebase")
	for i, n := range cases.each() {
		r.evalsCase(r.fields(n, "a case"), i, codebase)
	}
}

func kindOf(text string) eval.Kind { return eval.Kind(strings.ToLower(strings.TrimSpace(text))) }

func (r *reader) strict() bool { return r.dialect == slowPowers || r.dialect == evalMagic }

func (r *reader) flavor() eval.Flavor {
	return cmp.Or(map[string]eval.Flavor{slowPowers: eval.JavaScript, skillsEvals: eval.JavaScript, evalMagic: eval.Rust}[r.dialect], eval.Python)
}

// closeKeys deals with the keys of f that were not read, as the dialect's own tool would.
func (r *reader) closeKeys(f *fields) {
	if r.strict() {
		f.refuseRest()
	} else {
		f.noteRest()
	}
}

func (r *reader) evalsCase(f *fields, index int, codebase *node) {
	said := f.take("skill", "skill_name")
	if expected := f.get("expected_skill"); said == nil && r.suiteSkill == nil && expected.is(scalar) && len(r.named(expected.text)) == 1 {
		said = expected
	}
	d := r.begin(f, said)
	d.Name = r.prose(f.take("name", "eval_name", "title"))
	d.ID = cmp.Or(strings.TrimSpace(r.text(f.take("id", "eval_id", "case_id", "test_id"))), d.Name, strconv.Itoa(index+1))
	for _, n := range f.all("tags", "category") {
		d.Tags = append(d.Tags, r.texts(n)...)
	}
	f.all("description", "note", "notes", "isolation")
	d.Repeat = r.repeat(f.take("runs", "repeat"))
	d.Threshold = r.threshold(f.take("threshold"))
	d.Inputs.Workspace = true
	r.conversation(d, f)
	r.evalsFiles(d, f, codebase)
	d.Provisional = spelling.Fold(r.text(f.take("trust_level"))) == "provisional" || r.dialect == skillsEvals && len(f.get("files").each()) == 0

	switch n := f.take(expectedKeys...); {
	case n.is(mapping):
		d.Expected = n.content()
	case n != nil:
		var lines []string
		for _, item := range n.each() {
			lines = append(lines, r.prose(&node{kind: scalar, key: item.key, line: item.line, text: item.content()}))
		}
		d.Expected = strings.Join(lines, "\n")
	}
	r.statements(d, f)
	r.triggering(d, f)
	r.closeKeys(f)
	r.finish(d)
}

func (r *reader) conversation(d *draft, f *fields) {
	d.Inputs.System = r.prose(f.take("system", "system_prompt"))
	r.history(d, f.take("history", "conversation"))
	prompt := f.require(promptKeys...)
	switch {
	case prompt.is(list) && prompt.some("role"):
		r.history(d, prompt)
		last := len(d.Inputs.Earlier) - 1
		if last < 0 || d.Inputs.Earlier[last].Kind != eval.PartUser {
			r.errorf(prompt, "%s must end with a turn of the user's, which is the prompt", prompt.key)
			break
		}
		d.Inputs.Prompt, d.Inputs.Earlier = d.Inputs.Earlier[last].Text, d.Inputs.Earlier[:last]
	case prompt.get(promptKeys...) != nil:
		inner := r.fields(prompt, prompt.key)
		d.Inputs.Prompt = r.prose(inner.require(promptKeys...))
		r.inputFiles(d, inner.take("files"), r.bases(d))
		inner.noteRest()
	default:
		d.Inputs.Prompt = r.prose(prompt)
	}
	for _, n := range r.atMost(maxTurns, f.take("turns", "follow_ups", "follow_up_prompts")) {
		d.Inputs.FollowUps = append(d.Inputs.FollowUps, r.followUp(n, r.flavor()))
	}
	if f.take("responder") != nil {
		d.need(eval.NeedUnsupported, "a model to play the user (responder); script the replies as turns")
	}
}

// evalsBases lists the folders in which the dialect looks for a case's input files.
func (r *reader) evalsBases(d *draft, root *node) []string {
	switch {
	case root != nil:
		return []string{filepath.Join(r.dir(), r.text(root))}
	case r.strict():
		return r.bases(d, r.dir())
	case r.dialect == skillsEvals:
		return r.bases(d, cmp.Or(r.configured(r.home, "skills-evals.config.json", "fixturesDir"), filepath.Join(r.home, "evals", "fixtures")))
	}
	return r.bases(d)
}

func (r *reader) evalsFiles(d *draft, f *fields, codebase *node) {
	root := f.take("files_root")
	for _, n := range f.all("files", "input_files", "fixtures", "attachments") {
		r.inputFiles(d, n, r.evalsBases(d, root))
	}
	if codebase = cmp.Or(f.take("codebase"), codebase); codebase == nil {
		return
	}
	if codebase.get("url") != nil {
		d.need(eval.NeedUnsupported, "a codebase cloned from a URL; check it out in the project and give its path")
		return
	}
	// The case's own files are laid over the codebase.
	under := map[string]eval.File{}
	r.copyIn(d, under, r.fields(codebase, "codebase").require("path"), "", r.bases(d, r.dir()))
	for name, file := range under {
		if _, laid := d.files[name]; !laid {
			d.files[name] = file
		}
	}
}

// inputFiles reads paths, {path, content} entries, or a mapping of paths to content.
func (r *reader) inputFiles(d *draft, n *node, bases []string) {
	if n.is(mapping) && n.get("path") == nil {
		r.inline(d.files, n)
		return
	}
	for _, item := range r.atMost(maxInputFiles, n) {
		if item.is(mapping) {
			f := r.fields(item, "an input file")
			name, content := f.require("path", "name", "filename", "file"), f.take("content", "contents", "text")
			f.noteRest()
			if item = name; name == nil {
				continue
			}
			if content != nil {
				r.place(d.files, name, eval.NewFile(r.workspacePath(name, r.text(name)), []byte(content.content())))
				continue
			}
		}
		as := keptPath(item.text)
		if r.dialect == slowPowers {
			as = path.Join("inputs", path.Base(as))
		}
		r.copyIn(d, d.files, item, as, bases)
	}
}

// triggering reads what a case says about whether the skill should load.
func (r *reader) triggering(d *draft, f *fields) {
	if n := f.take("skill_should_trigger"); n != nil {
		d.Negative = !r.flag(n)
	}
	if n := f.take("should_trigger", "expected_trigger"); n != nil {
		d.Inputs.Offered = true
		if len(d.Checks) == 0 && d.Expected != "" {
			d.check(d.at, expectedCheck(d))
		}
		d.check(n, eval.Check{ID: "should_trigger", Trigger: &eval.Trigger{Want: r.flag(n)}})
	}
	if n := f.take("expected_skill"); n == nil {
		d.Negative = d.Negative || slices.ContainsFunc(f.items, func(n *node) bool { return spelling.Fold(n.key) == "expectedskill" })
	} else if name := n.content(); d.owner.dir != "" && !slices.Contains(r.named(name), d.owner) {
		r.noticef(n, "expected_skill names %q, but the case is run with %q alone", name, d.owner.name)
	}
}
