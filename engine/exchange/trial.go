package exchange

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"lens/engine/eval"
	"lens/engine/exchange/internal/loose"
)

var (
	metadataStems = []string{"evalmetadata", "metadata", "meta", "config", "evalconfig"}
	timingStems   = []string{"timing", "timings", "usage", "metrics"}
)

// loaded is all that one run's files say.
type loaded struct {
	draft
	brief   brief
	grading grading
	model   string
	at      time.Time
}

// own returns one of a run's files from wherever the run keeps it.
func (r *run) own(ext string, stems ...string) file {
	f := pick(r.files, ext, stems...)
	for _, d := range r.dirs {
		f = cmp.Or(f, d.file(ext, stems...))
	}
	return f
}

func (r *run) outputs() *folder {
	for _, d := range r.dirs {
		if out := d.outputs(); out != nil {
			return out
		}
	}
	return nil
}

func (rd *reader) loadRun(r *run) loaded {
	l := loaded{draft: draft{Trial: Trial{Arm: r.arm, Repeat: r.repeat}}}
	rd.loadGrading(r, &l)
	timingFile := cmp.Or(r.own(".json", timingStems...), r.outputs().file(".json", "timing"))
	metadataFile, recordFile := r.own(".json", metadataStems...), r.own(".json", "run")
	promptFile := cmp.Or(r.own(".txt", "prompt"), r.own(".md", "prompt"))
	timing, metadata, record := rd.json(timingFile).Object(), rd.json(metadataFile).Object(), rd.json(recordFile).Object()

	l.brief = readBrief(record).or(readBrief(metadata))
	g := l.grading.doc
	l.brief = l.brief.or(brief{id: g.Text("evalid"), name: g.Text("evalname"), prompt: cmp.Or(strings.TrimSpace(rd.text(promptFile)), g.Text("prompt"))})
	figures := slices.Concat(timing, record, g.In("timing"), g.In("executionmetrics"), metadata)
	l.Usage, l.Milliseconds = usageOf(figures), durationOf(figures)
	l.model, l.at = named(figures.Text("model", "executormodel", "agentmodel")), figures.Get(startKeys...).Time()

	used := append([]file{timingFile, metadataFile, recordFile, promptFile}, r.gradings...)
	l.Files = rd.runFiles(r, used)
	l.readRecord(record)
	if prompt := l.readFiles(); l.brief.prompt == "" {
		l.brief.prompt = prompt
	}
	slices.SortFunc(l.Files, func(a, b eval.File) int { return strings.Compare(a.Path, b.Path) })
	return l
}

func (rd *reader) loadGrading(r *run, l *loaded) {
	for _, f := range r.gradings {
		if f.ext != ".json" {
			if len(r.gradings) == 1 {
				l.Error = "the judge's reply was not a valid grading"
				l.Transcript = eval.Transcript{{Kind: eval.PartEvent, Tool: f.name, Text: rd.text(f)}}
			}
			continue
		}
		v := rd.json(f)
		if v.Null() {
			continue
		}
		if section := v.Object().Get(r.section); r.section != "" && !section.Null() {
			v = section
		}
		switch g := readGrading(v); {
		case len(g.items) > maxItems:
			rd.skip(f.path(), 0, "has %d checks, over the limit of %d; the trial is shown ungraded", len(g.items), maxItems)
		case len(l.items) > 0:
			if !slices.EqualFunc(g.items, l.items, func(a, b item) bool { return a.outcome == b.outcome }) {
				rd.skip(f.path(), 0, "is a second, different grading of one run; %s is used", rel(f.in.path, r.gradings[0].path()))
			}
		default:
			l.grading, l.items = g, g.items
			if list := g.doc.Get(itemLists...); len(g.items) == 0 && (!list.IsList() || len(list.List()) > 0) {
				rd.skip(f.path(), 0, `has no list of checks with verdicts, such as "expectations": [{"text": …, "passed": true}]; the trial is shown ungraded`)
			}
		}
	}
	invoked, known := l.grading.doc.In("metasummary").Get("skillinvoked").Bool()
	for _, it := range l.grading.meta {
		if it.id == "__skill_invoked" && it.decided() {
			invoked, known = it.outcome == eval.Pass, true
		}
	}
	if known {
		l.Receipt.Loaded = yesNo(invoked)
	}
}

func yesNo(yes bool) eval.Known {
	if yes {
		return eval.Yes
	}
	return eval.No
}

// runFiles reads what a run produced: its outputs folder, and the loose files that are not the tool's own.
func (rd *reader) runFiles(r *run, used []file) []eval.File {
	isUsed := func(d *folder, name string) bool {
		return slices.ContainsFunc(used, func(f file) bool { return f.in == d && f.name == name })
	}
	out := r.outputs()
	files := rd.tree(nil, out, "", func(name string) bool { return isUsed(out, name) || name == "timing.json" })
	has := func(name string) bool { _, ok := eval.FindFile(files, name); return ok }
	for _, d := range r.dirs {
		files = rd.tree(files, d, "", func(name string) bool {
			if i := slices.IndexFunc(d.dirs, func(sub *folder) bool { return sub.name == name }); i >= 0 {
				return out != nil || repeatOf(name) >= 0 || name == d.name || name[0] == '.' || d.dirs[i] == d.dir("inputs") || len(r.dirs) > 1
			}
			return has(name) || slices.ContainsFunc(used, func(f file) bool { return f.name == name })
		})
	}
	for _, f := range r.files {
		if name := f.stem + f.ext; !isUsed(f.in, f.name) && !has(name) {
			if data, ok := rd.keep(f); ok {
				files = append(files, eval.NewFile(name, data))
			}
		}
	}
	return files
}

// named drops a placeholder such as <model-name>.
func named(text string) string {
	if strings.HasPrefix(text, "<") || strings.EqualFold(text, "unknown") || strings.EqualFold(text, "unspecified") {
		return ""
	}
	return text
}

// positive returns the first figure above zero. These tools write 0 for what they did not measure.
func positive(o loose.Object, keys ...string) (float64, bool) {
	for _, key := range keys {
		for _, f := range o {
			if f.Key == key {
				if n, ok := f.Number(); ok && n > 0 {
					return n, true
				}
			}
		}
	}
	return 0, false
}

func count(o loose.Object, keys ...string) *int {
	if n, ok := positive(o, keys...); ok {
		return new(int(math.Round(n)))
	}
	return nil
}

func usageOf(o loose.Object) eval.Usage {
	nested := slices.Concat(o.In("usage"), o.In("tokens"), o.In("tokencounts"), o.In("tokenusage"))
	o = slices.Concat(o, nested)
	u := eval.Usage{
		Tokens:       cmp.Or(count(o, "totaltokens", "tokens", "tokensused", "tokencount", "tokenstotal"), count(nested, "total")),
		InputTokens:  cmp.Or(count(o, "inputtokens", "prompttokens", "tokensin"), count(nested, "input")),
		OutputTokens: cmp.Or(count(o, "outputtokens", "completiontokens", "tokensout"), count(nested, "output")),
		CachedTokens: count(o, "cachereadinputtokens", "cachedtokens"),
	}
	// Anthropic counts cached input apart from the rest.
	for _, key := range []string{"cachereadinputtokens", "cachecreationinputtokens"} {
		if n := count(o, key); n != nil && u.InputTokens != nil {
			*u.InputTokens += *n
		}
	}
	if u.Tokens == nil && u.InputTokens != nil && u.OutputTokens != nil {
		u.Tokens = new(*u.InputTokens + *u.OutputTokens)
	}
	if cost, ok := positive(o, "totalcostusd", "costusd", "totalcost", "cost"); ok {
		u.CostUSD = &cost
	}
	return u
}

var (
	startKeys = []string{"executorstart", "startms", "starttime", "startedat", "startiso", "start", "started"}
	endKeys   = []string{"executorend", "endms", "endtime", "endedat", "finishedat", "completedat", "endiso", "end", "ended"}
)

func durationOf(o loose.Object) *int {
	if ms := count(o, "durationms", "totaldurationms", "elapsedms", "latencyms", "timems", "walltimems"); ms != nil {
		return ms
	}
	// The executor's time comes first, since the total may include the grader's.
	if s, ok := positive(o, "executordurationseconds", "totaldurationseconds", "durationseconds", "elapsedseconds", "totalseconds",
		"timeseconds", "walltimeseconds", "wallclockseconds", "durationsec", "durationsecs", "durations", "elapseds", "seconds"); ok {
		return new(int(math.Round(s * 1000)))
	}
	if d, err := time.ParseDuration(strings.ReplaceAll(o.Text("duration", "elapsed"), " ", "")); err == nil && d > 0 {
		return new(int(d.Milliseconds()))
	}
	if start, end := o.Get(startKeys...).Time(), o.Get(endKeys...).Time(); !start.IsZero() && end.After(start) {
		return new(int(end.Sub(start).Milliseconds()))
	}
	return nil
}
