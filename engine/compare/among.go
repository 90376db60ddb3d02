package compare

import "math"

// standardErrors is the half-width of a 95% interval when one comparison is made.
const standardErrors = 2

// widthAmong widens it by Bonferroni's rule, so that all of several intervals hold together.
func widthAmong(tests int) float64 {
	return standardErrors * math.Erfinv(1-0.05/float64(max(tests, 1))) / math.Erfinv(0.95)
}

// Among is the review's difference and verdict when it is one of several that are looked at together.
func (r *Review) Among(tests int) (Estimate, Verdict) {
	var samples []sample
	for _, c := range r.Cases {
		samples = append(samples, c.sample)
	}
	e := measure(samples).within(widthAmong(tests))
	if r.Comparison == nil || r.Comparison.Verdict == Incomplete {
		return e, Incomplete
	}
	return e, e.verdict()
}

// Detectable is the smallest difference that so many pairs of trials could show among several tests, if
// there were no noise at all. It is over 1 if they could show none.
func Detectable(pairs, tests int) float64 {
	for points := 1; points <= 100; points++ {
		e := effect{cases: pairs, pairs: float64(pairs), delta: float64(points) / 100}
		if e.within(widthAmong(tests)).verdict() == Better {
			return e.delta
		}
	}
	return math.Inf(1)
}
