package suite

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/frontmatter"
	"lens/engine/internal/layout"
	"lens/engine/internal/textfile"
)

// pluginCaseFiles make a folder a case of `claude plugin eval`. With both, the first wins.
var pluginCaseFiles = []string{"prompt.md", "case.yaml"}

func (s *search) pluginCaseFile(dir string) string {
	for _, want := range pluginCaseFiles {
		if file := s.fileIn(dir, want); file != "" {
			return file
		}
	}
	return ""
}

func (s *search) fileIn(dir, want string) string {
	for _, name := range s.disk.Names(dir) {
		if strings.EqualFold(name, want) {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// part is a mapping, and the file it came from.
type part struct {
	*fields
	path string
}

// open reads a YAML file, or a Markdown file's front matter and body. It returns no part if it cannot.
func (r *reader) open(path, what string) (parts []part, body *node) {
	r.within(path, func() {
		text, err := textfile.Read(path, maxSuiteBytes)
		if r.report(err) {
			return
		}
		if strings.EqualFold(filepath.Ext(path), ".md") {
			split, err := frontmatter.Split(text)
			if err != nil {
				r.errorf(&node{line: 1}, "%v", err)
				return
			}
			if text = split.Header; strings.TrimSpace(split.Body) != "" {
				body = &node{kind: scalar, key: "the body", line: split.BodyLine, text: strings.TrimSpace(split.Body)}
				r.refusePlaceholders(body)
			}
		}
		top, err := parseYAML(text)
		if r.report(err) {
			return
		}
		if top.kind == null {
			top = &node{kind: mapping, line: 1}
		}
		r.refusePlaceholders(top)
		parts = []part{{r.fields(top, what), path}}
	})
	return parts, body
}

// pluginCase reads the folder that the source lies in as a suite of one case.
func (r *reader) pluginCase() {
	r.dialect = pluginEval
	dir := filepath.Dir(r.path)
	var settings, header []part
	var prompt *node
	if file := r.fileIn(dir, "case.yaml"); file != "" {
		settings, _ = r.open(file, "the case")
	}
	if file := r.fileIn(dir, "prompt.md"); file != "" {
		header, prompt = r.open(file, "the front matter")
	}
	graders := r.graders(dir, settings)

	d := r.begin(r.fields(&node{kind: mapping, line: 1}, "the case"), r.skillOfGraders(graders))
	d.ID = filepath.Base(r.dir())
	d.Inputs.Offered, d.Inputs.Workspace = true, true
	for _, p := range settings {
		r.within(p.path, func() { r.caseFile(d, p.fields) })
	}
	for _, p := range header {
		r.within(p.path, func() {
			r.pluginLabels(d, p.fields)
			r.execution(d, p.fields)
			p.refuseRest()
			d.Inputs.Prompt = cmp.Or(r.prose(prompt), d.Inputs.Prompt)
		})
	}
	if d.Inputs.Prompt == "" && len(r.errors) == 0 {
		r.errorf(nil, "the case has no prompt; write it below the front matter of prompt.md, or as execution.prompt in case.yaml")
	}
	for _, mocks := range []string{filepath.Join(r.dir(), "mocks"), filepath.Join(r.dir(), "..", "mocks")} {
		if len(layout.Names(mocks)) > 0 {
			d.need(eval.NeedUnsupported, "the MCP servers that its mocks folder fakes")
		}
	}
	for _, g := range graders {
		r.within(g.path, func() { r.grader(d, g) })
	}
	r.finish(d)
}

func (r *reader) caseFile(d *draft, f *fields) {
	f.all("schema_version", "graders")
	r.pluginLabels(d, f)
	execution := r.fields(f.take("execution"), "execution")
	d.Inputs.Prompt = r.prose(execution.take("prompt"))
	r.execution(d, execution)
	execution.noteRest()

	context := r.fields(f.take("context"), "context")
	if context.take("scaffold_script") != nil {
		d.need(eval.NeedShell, "a shell, to run its scaffold_script")
		d.need(eval.NeedUnsupported, "its scaffold_script, which lens does not run; keep the files it makes under add_dirs")
	}
	if context.take("history_file") != nil {
		d.need(eval.NeedUnsupported, "a Claude Code session to resume (history_file)")
	}
	for _, n := range r.atMost(maxInputFiles, context.take("add_dirs")) {
		r.copyIn(d, d.files, n, keptPath(n.text), r.bases(d, r.dir()))
	}
	context.noteRest()
	f.noteRest()
}

func (r *reader) pluginLabels(d *draft, f *fields) {
	f.all("schema_version", "description", "expected_outcome", "plugins") // none is graded
	d.ID = cmp.Or(r.prose(f.take("name")), d.ID)
	if tags := f.take("tags"); tags != nil {
		d.Tags = r.texts(tags)
	}
	d.Repeat = cmp.Or(r.repeat(f.take("runs")), d.Repeat)
}

func (r *reader) execution(d *draft, f *fields) {
	in := &d.Inputs
	in.MaxSteps = cmp.Or(r.positive(f.take("max_turns")), in.MaxSteps)
	in.TimeoutSeconds = cmp.Or(r.positive(f.take("timeout_seconds")), in.TimeoutSeconds)
	in.System = cmp.Or(r.prose(f.take("append_system_prompt")), in.System)
	if slices.ContainsFunc(r.texts(f.take("allowed_tools")), func(tool string) bool { return strings.Contains(tool, "Bash") }) {
		d.need(eval.NeedShell, "a shell, since allowed_tools has Bash")
	}
	for _, n := range f.all("model", "disallowed_tools", "env") {
		r.noticef(n, "%s is not applied; the run's agent and model are used as they are", n.key)
	}
}
