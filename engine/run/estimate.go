package run

import (
	"lens/engine/eval"
	"lens/engine/grade"
)

// Estimate is roughly what a plan will cost, in US dollars. Nil means that a price is unknown.
type Estimate struct {
	Agent *float64
	Judge *float64
}

// Guesses, in tokens, for what cannot be known beforehand.
const (
	bytesPerToken       = 4
	toolOverhead        = 300
	codingAgentOverhead = 12_000 // its system prompt and tools
	replyTokens         = 600
	toolSteps           = 3
	judgeOverhead       = 700
	verdictTokens       = 100
)

// estimate prices what is left to do in the jobs.
func (p *Plan) estimate(jobs []*job) {
	p.Estimate = Estimate{Agent: new(0.0), Judge: new(0.0)}
	for _, j := range jobs {
		p.estimateJob(j)
	}
}

func (p *Plan) estimateJob(j *job) {
	given := inputTokens(j.c.Inputs)
	if j.TrialID == "" {
		input, steps := given, 1+len(j.c.Inputs.FollowUps)
		if j.arm.Skill != nil {
			input += len(j.arm.Skill.Body) / bytesPerToken
		}
		if p.Run.Setup.Agent != "openai" {
			input, steps = input+codingAgentOverhead, steps*toolSteps
		} else if in := j.c.Inputs; in.Workspace || in.Offered || len(in.Files)+len(in.Tools) > 0 {
			input, steps = input+toolOverhead, steps*toolSteps
		}
		p.add(&p.Estimate.Agent, p.Run.Setup.Endpoint, p.Run.Setup.Model, input*steps, replyTokens)
	}
	for model, checks := range j.unjudged() {
		times := grade.Judgings(j.c.Checks[checks[0]])
		p.Judgings += times
		p.add(&p.Estimate.Judge, p.spec.Grading.Endpoint, model, times*(judgeOverhead+given+replyTokens), times*verdictTokens*len(checks))
	}
}

func (p *Plan) add(total **float64, endpoint, model string, input, output int) {
	usage := eval.Usage{Tokens: new(input + output), InputTokens: &input, OutputTokens: &output}
	if cost := p.spec.Grading.priced(endpoint, model, usage).CostUSD; cost == nil || *total == nil {
		*total = nil
	} else {
		**total += *cost
	}
}

func inputTokens(in eval.Inputs) int {
	size := len(in.Prompt) + len(in.System)
	for _, f := range in.Files {
		size += f.Size
	}
	for _, turn := range in.Earlier {
		size += len(turn.Text)
	}
	return size / bytesPerToken
}
