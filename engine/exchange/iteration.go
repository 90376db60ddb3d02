package exchange

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lens/engine/eval"
	"lens/engine/exchange/internal/loose"
)

func (it *Iteration) warn(code, format string, args ...any) {
	it.Warnings = append(it.Warnings, eval.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

// warnEach adds a warning for each of the first few messages, and one for the rest.
func (it *Iteration) warnEach(code string, messages []string) {
	const shown = 5
	for _, m := range messages[:min(len(messages), shown)] {
		it.warn(code, "%s", m)
	}
	if len(messages) > shown {
		it.warn(code, "The same holds for %d more.", len(messages)-shown)
	}
}

// loadIteration reads a folder of runs, or the summary of one.
func (s *scanner) loadIteration(src *source) (Iteration, bool) {
	mark := len(s.problems)
	sum := s.loadSummary(src)
	if len(src.runs) == 0 && !sum.isResult() {
		return Iteration{}, false
	}
	w := s.workspaceOf(src.dir)
	it := Iteration{Fragment: src.fragment, Tool: sum.tool(), Subject: w.subject(sum.skill())}
	if src.fragment != "" {
		it.Subject = s.reportSubject(src.dir, src.fragment)
	}
	sum.describe(&it)
	runs := mergeRuns(src.runs)
	if len(runs) > 0 {
		s.loadCases(&it, w, src, runs)
	} else {
		it.Cases = sum.cases(&s.held, w.suite(it.Subject, ""))
	}
	if len(it.Cases) == 0 {
		if slices.ContainsFunc(src.dir.dirs, (*folder).isIteration) {
			s.skip(sum.file.path(), 0, "sums up several iterations, which are read from their own folders")
			return Iteration{}, false
		}
		it.warn("summary-only", "No gradings were found, so there is nothing to recompute or open. %s", sum.says())
		return it, true
	}
	if len(runs) == 0 {
		it.warn("no-transcripts", "No run folders were found. The verdicts come from %s, which holds no outputs.", sum.file.name)
	}
	it.Tool = cmp.Or(it.Tool, "agentskills.io")
	s.addArms(&it, w, src.dir, sum)
	sum.compare(&it)
	s.addFeedback(&it, src.dir, runs)
	var unread []string
	for _, p := range s.problems[mark:] {
		p.Path = rel(src.dir.path, p.Path)
		unread = append(unread, p.Error())
	}
	it.warnEach("file-skipped", slices.Compact(unread))
	return it, true
}

func (s *scanner) loadCases(it *Iteration, w *workspace, src *source, runs []*run) {
	suite := w.suite(it.Subject, src.fragment)
	strayReport := s.json(src.dir.file(".json", "straywrites")).Object()
	strays := map[string][]loose.Object{}
	for _, r := range strayReport.Objects("runs") {
		strays[caseID(r.Text("evalid"))] = append(strays[caseID(r.Text("evalid"))], r)
	}
	prompts := map[string]string{}
	for _, task := range s.json(src.dir.file(".json", "dispatch")).Object().Objects("tasks") {
		id, prompt := task.Text("evalid"), task.Text("userprompt")
		prompts[caseID(id)], prompts[caseID("eval-"+id)] = prompt, prompt
	}
	var disagreements []string
	models := map[string]bool{}
	for rest := runs; len(rest) > 0 && s.ctx.Err() == nil; {
		id, n := caseID(rest[0].caseName), 1
		for n < len(rest) && caseID(rest[n].caseName) == id {
			n++
		}
		group := rest[:n]
		rest = rest[n:]
		slices.SortStableFunc(group, func(a, b *run) int { return cmp.Compare(rank(a.arm), rank(b.arm)) })
		var b brief
		if d := group[0].caseDir; !slices.Contains(group[0].dirs, d) {
			b = readBrief(s.json(d.file(".json", metadataStems...)).Object())
			b.prompt = cmp.Or(b.prompt, strings.TrimSpace(s.text(cmp.Or(d.file(".txt", "prompt"), d.file(".md", "prompt")))))
		}
		drafts := make([]draft, len(group))
		for i, r := range group {
			l := s.loadRun(r)
			drafts[i], b = l.draft, b.or(l.brief)
			if text := l.grading.disagreement(); text != "" && len(l.items) > 0 {
				disagreements = append(disagreements, fmt.Sprintf("%s: %s. The items are used.", rel(src.dir.path, r.gradings[0].path()), text))
			}
			if it.At.IsZero() {
				it.At = l.at
			}
			models[l.model] = true
			it.Tool = cmp.Or(it.Tool, toolOf(r, l.grading))
		}
		b = suite.complete(b.or(brief{prompt: prompts[id]}), id)
		for i := range drafts {
			if findings := strays[id]; findings != nil {
				drafts[i].addStrays(findings)
			} else if strayReport.Has("runs") {
				drafts[i].addStrays(strays[cmp.Or(b.id, strings.TrimPrefix(id, "eval-"))])
			}
		}
		it.Cases = append(it.Cases, b.newCase(&s.held, id, drafts))
	}
	if delete(models, ""); len(models) == 1 && it.Setup.Model == "" {
		for model := range models {
			it.Setup.Model = model
		}
	}
	it.warnEach("summary-disagrees", disagreements)
	copies := s.dropCopies(it, src.dir)
	ids := w.keepIDs(src.dir, it.Cases)
	for _, r := range runs {
		id := caseID(r.caseName)
		r.caseID = ids[cmp.Or(copies[id], id)]
	}
}

func toolOf(r *run, g grading) string {
	switch {
	case r.fragment != "":
		return "skills-evals"
	case r.own(".json", "run").exists(), g.list == "assertionresults" && len(g.items) > 0 && g.items[0].id != "" && g.doc.Has("metaresults", "metasummary"):
		return "slow-powers"
	case g.list == "expectations", r.caseDir.file(".json", "evalmetadata").exists():
		return "skill-creator"
	}
	return ""
}

// addStrays fills a receipt from stray-writes.json, which lists only the runs with findings.
func (d *draft) addStrays(findings []loose.Object) {
	if d.CallsRecorded {
		d.Receipt.StayedInside = eval.Yes
	}
	for _, r := range findings {
		index := r.Text("runindex")
		if r.Text("condition") != d.Arm || index != "" && index != strconv.Itoa(d.Repeat) {
			continue
		}
		var details []string
		for _, v := range r.Objects("violations") {
			details = append(details, strings.TrimSpace(v.Text("tool")+" "+v.Text("path", "command"))+": "+v.Text("reason"))
		}
		if len(details) > 0 {
			d.Receipt.StayedInside, d.Receipt.Detail = eval.No, strings.Join(details, "; ")
		} else if len(r.Objects("warnings")) > 0 {
			d.Receipt.StayedInside = eval.Unknown
		}
	}
}
