package main

import (
	"fmt"

	"lens/engine/eval"
)

var (
	thousand        = history{name: "thousand", skills: 1, runs: 10, cases: 25, repeats: 2}
	hundredThousand = history{name: "hundred-thousand", skills: 1, runs: 1000, cases: 25, repeats: 2}
	manySkills      = history{name: "many-skills", skills: 100, runs: 10, cases: 25, repeats: 2}
	largeRuns       = history{name: "large-runs", skills: 1, runs: 2, cases: 2000, repeats: 3}
	longTranscripts = history{name: "long-transcripts", skills: 1, runs: 1, cases: 1, repeats: 1, transcriptMegabytes: 5}
)

type page struct{ name, path string }

var firstCase = "/cases/" + eval.Case{Suite: "evals/cases.yaml", ID: "case 0"}.Key()

// lastRun is the first skill's newest.
func (h history) lastRun() string { return fmt.Sprint("/runs/", (h.runs-1)*h.skills+1) }

func (h history) pages() []page {
	revisions := fmt.Sprintf("?a=v%d&b=v%d", h.runs-1, h.runs)
	return []page{
		{"Home", "/"},
		{"Skill", "/skills/1"},
		{"Run", h.lastRun()},
		{"Case", h.lastRun() + firstCase},
		{"Compare", "/skills/1/compare" + revisions},
		{"Compared case", "/skills/1/compare" + firstCase + revisions},
		{"Blind review", h.lastRun() + "/blind"},
		{"Revision", "/skills/1/revision?v=v1"},
		{"Notes", "/skills/1/notes"},
		{"Judge agreement", "/skills/1/agreement"},
		{"Improve", "/skills/1/improve"},
		{"Search", "/search?q=drain+nodes"},
	}
}

func (b *bench) pages() error {
	dirs := map[history]string{}
	for _, h := range []history{thousand, hundredThousand, manySkills, largeRuns, longTranscripts} {
		var err error
		if dirs[h], err = b.generate(h); err != nil {
			return err
		}
	}
	if err := b.growth(dirs); err != nil {
		return err
	}
	b.section("A dashboard that has just started", "Baseline")
	for _, first := range []struct {
		history
		page
		fromStart bool
		most      float64
	}{
		{hundredThousand, page{"From process start to Home, with 100,000 trials", "/"}, true, 150},
		{manySkills, page{"The same, in 100 skills", "/"}, true, 150},
		{largeRuns, page{"First view of a run of 2,000 cases, with 12,000 trials", largeRuns.lastRun()}, false, 200},
		{longTranscripts, page{"First view of two transcripts of 5 MB each", longTranscripts.lastRun() + firstCase}, false, 200},
	} {
		views, fromStart, err := b.firstViews(dirs[first.history], first.path)
		if err != nil {
			return err
		}
		if first.fromStart {
			b.atMost(first.page.name, median(fromStart, milliseconds), first.most)
		} else {
			b.atMost(first.page.name, median(views, took), first.most)
		}
	}
	return nil
}

// growth sets each page of a long history beside the same page of a short one.
func (b *bench) growth(dirs map[history]string) error {
	views, err := b.browse(dirs, thousand, hundredThousand, manySkills, largeRuns)
	if err != nil {
		return err
	}
	b.section("A page with 100,000 trials: 1,000 runs of one skill", "With 1,000")
	for i, p := range hundredThousand.pages() {
		b.ratio(p.name, median(views[hundredThousand][i], took), median(views[thousand][i], took), 2)
	}
	b.section("The worst of those pages", "Baseline")
	for _, shape := range []struct {
		history
		words string
	}{{hundredThousand, "1,000 runs of one skill"}, {manySkills, "10 runs of each of 100 skills"}, {largeRuns, "2 runs of 2,000 cases"}} {
		for _, limit := range []struct {
			of   func(view) figure
			what string
			most float64
		}{{took, "Slowest", 50}, {size, "Largest", 300}} {
			var worst figure
			var name string
			for i, p := range shape.pages() {
				if f := median(views[shape.history][i], limit.of); f.value > worst.value {
					worst, name = f, p.name
				}
			}
			b.atMost(fmt.Sprintf("%s with %s: %s", limit.what, shape.words, name), worst, limit.most)
		}
	}
	return nil
}

// browse views every page of the histories many times, in turns, so that a busy moment touches them all alike.
func (b *bench) browse(dirs map[history]string, histories ...history) (map[history][][]view, error) {
	dashboards, views := map[history]*dashboard{}, map[history][][]view{}
	for _, h := range histories {
		d, err := b.open(dirs[h])
		if err != nil {
			return nil, err
		}
		defer d.close()
		dashboards[h], views[h] = d, make([][]view, len(h.pages()))
	}
	for range 21 {
		for _, h := range histories {
			for i, p := range h.pages() {
				v, err := dashboards[h].view(p.path)
				if err != nil {
					return nil, err
				}
				views[h][i] = append(views[h][i], v)
			}
		}
	}
	return views, nil
}
