package main

import (
	"fmt"

	"lens/engine"
	"lens/engine/compare"
	"lens/engine/eval"
	"lens/engine/run"
	"lens/internal/words"
)

func (p *printer) plan(plan *engine.Plan) {
	for _, r := range plan.Runs {
		p.planned(r)
	}
	if len(plan.Runs) > 1 {
		var estimates []eval.Usage
		for _, r := range plan.Runs {
			estimates = append(estimates, eval.Usage{CostUSD: r.Estimate.Agent}, eval.Usage{CostUSD: r.Estimate.Judge})
		}
		p.line("%s in all; estimated cost %s", words.Count(len(plan.Runs), "run"), words.Dollars(eval.Total(estimates...).CostUSD))
	}
	for _, name := range plan.NoCases {
		p.line("%s has no cases", name)
	}
	for _, notice := range plan.Notices {
		p.line("%s %s", p.paint(yellow, "!"), notice)
	}
}

func (p *printer) planned(plan *run.Plan) {
	r := plan.Run
	heading := runTitle(r) + " alone"
	if baseline := r.Arm(eval.Baseline); baseline != nil {
		heading = runTitle(r) + " against " + compare.ArmWords(r, *baseline)
	}
	p.line("%s", p.paint(bold, heading))
	var rows [][]painted
	add := func(name, value string) { rows = append(rows, []painted{p.paint(dim, name), p.paint(plain, value)}) }
	if r.ID != 0 {
		add("run", fmt.Sprint(r.ID))
	}
	for _, fact := range plan.Facts() {
		add(fact[0], fact[1])
	}
	p.table("  ", rows)
	p.line("")
}
