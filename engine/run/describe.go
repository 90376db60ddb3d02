package run

import (
	"fmt"
	"slices"

	"lens/internal/words"
)

// Shape describes the plan's size, as in "4 cases × 2 arms × 3 repeats = 24 trials".
func (p *Plan) Shape() string {
	var repeats []int
	inEveryArm := 0
	for _, c := range p.Run.Cases {
		if c.Skipped == "" {
			repeats, inEveryArm = append(repeats, c.Repeats), inEveryArm+c.Repeats*len(p.Run.Arms)
		}
	}
	cases, arms, trials := words.Count(len(repeats), "case"), words.Count(len(p.Run.Arms), "arm"), words.Count(p.Trials, "trial")
	if len(repeats) == 0 {
		return "no case can run"
	}
	each := words.Count(slices.Max(repeats), "repeat")
	if slices.Min(repeats) < slices.Max(repeats) {
		each = "up to " + each
	}
	if inEveryArm > p.Trials {
		arms = "up to " + arms
	}
	return fmt.Sprintf("%s × %s × %s = %s", cases, arms, each, trials)
}

// Work describes what is left to do and what is cached.
func (p *Plan) Work() string {
	work := words.Count(p.Trials-p.Cached, "trial") + " to run"
	if p.Judgings > 0 {
		work += fmt.Sprintf(", %s to judge", words.Number(p.Judgings))
	}
	if p.Cached > 0 {
		work += fmt.Sprintf("; %s cached, the oldest from %s", words.Number(p.Cached), words.Ago(p.CachedSince))
	}
	return work
}

// Cost describes the estimate. An unknown price is said to be unknown.
func (p *Plan) Cost() string {
	cost := func(usd *float64, model string) string {
		if usd == nil {
			return "unknown (no price for " + model + ")"
		}
		return "roughly " + words.Dollars(usd)
	}
	agent, judge := cost(p.Estimate.Agent, p.Run.Setup.Model), cost(p.Estimate.Judge, p.Run.Judge.Model)
	switch {
	case p.Run.Setup.Agent == "manual" && (p.Judgings == 0 || p.Run.Judge.Model == "manual"):
		return "nothing here: the tasks are carried out elsewhere"
	case p.Free():
		return "nothing: no request is needed"
	case p.Judgings == 0 || p.Estimate.Agent == nil && agent == judge:
		return agent
	case p.Cached == p.Trials:
		return judge + " for the judge"
	default:
		return agent + " for the agent, " + judge + " for the judge"
	}
}
