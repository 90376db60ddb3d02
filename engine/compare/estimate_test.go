package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func pair(baseline, candidate []float64) sample {
	return sample{baseline: baseline, candidate: candidate}
}

func of(scores ...float64) []float64 { return scores }

func times(n int, samples ...sample) []sample { return slices.Repeat(samples, n) }

func TestKnownAnswers(t *testing.T) {
	for i, tt := range []struct {
		samples []sample
		want    Estimate
		verdict Verdict
	}{
		{times(3, pair(of(0, 0, 0), of(1, 1, 1))), Estimate{1, 0.5392, 1}, Better},
		{times(1, pair(of(1), of(1)), pair(of(1), of(1)), pair(of(0), of(1))), Estimate{0.3333, -0.4960, 0.9404}, Inconclusive},
		{times(6, pair(of(0.4), of(0.95))), Estimate{0.55, 0.0760, 0.8040}, Better},
		{times(4, pair(of(1, 1, 1), of(1, 1, 1))), Estimate{0, -0.1814, 0.1814}, Inconclusive},
		{times(1, pair(of(1, 1, 1, 1, 1), of(0, 0.5)), pair(of(1, 0.5, 1, 1, 1), of(0, 0)), pair(of(1, 1, 0, 1, 1), of(0.5, 0))),
			Estimate{-0.7333, -1, -0.1369}, Worse},
		{times(1, pair(of(0, 0, 1), of(1, 1)), pair(of(0, 0.5, 0), of(1)), pair(nil, of(1)), pair(of(1, 1, 1), of(1, 1, 0.5))),
			Estimate{0.4444, -0.1729, 0.8538}, Inconclusive},
		{times(4, pair(of(0, 1, 0), of(1, 1, 0)), pair(of(1, 1, 1), of(1, 1, 1))), Estimate{0.1667, -0.0854, 0.3991}, Inconclusive},
		{times(1, pair(of(0), of(1))), Estimate{1, -0.7593, 1}, Inconclusive},
		{nil, Estimate{0, -1, 1}, Inconclusive},
	} {
		got := measure(tt.samples).estimate()
		off := max(math.Abs(got.Value-tt.want.Value), math.Abs(got.Low-tt.want.Low), math.Abs(got.High-tt.want.High))
		if off > 0.00005 || got.verdict() != tt.verdict {
			t.Errorf("vector %d: got %#v, %s; want %#v, %s", i+1, got, got.verdict(), tt.want, tt.verdict)
		}
	}
}

func TestHint(t *testing.T) {
	if got := measure(times(1, pair(of(1), of(1)), pair(of(1), of(1)), pair(of(0), of(1)))).hint(); got != (Hint{10, 25}) {
		t.Errorf("got %+v, want 10 repeats or 25 more cases", got)
	}
	if got := measure(times(4, pair(of(1, 1, 1), of(1, 1, 1)))).hint(); got != (Hint{}) {
		t.Errorf("no change at all got the hint %+v", got)
	}
}

func TestLabels(t *testing.T) {
	for _, tt := range []struct {
		sample    sample
		want      Label
		confirmed bool
	}{
		{pair(of(0, 0, 0), of(1, 1, 1)), Fixed, false},
		{pair(of(1, 1, 1, 1, 1), of(0, 0, 0, 0, 0)), Regressed, true},
		{pair(of(0.7), of(0.8)), Fixed, false}, // 0.1 less a rounding error
		{pair(of(1, 0, 1), of(1, 1, 1)), Flaky, false},
		{pair(of(0, 1), of(1, 1)), Flaky, false}, // exactly half the spread
		{pair(of(0.9, 1), of(1, 1)), Unchanged, false},
		{pair(nil, of(1)), "", false},
	} {
		if got := tt.sample.label(); got != tt.want || tt.sample.confirmed() != tt.confirmed {
			t.Errorf("%v: got %q, confirmed %v; want %q, %v", tt.sample, got, tt.sample.confirmed(), tt.want, tt.confirmed)
		}
	}
}

func TestSwappingArmsMirrorsTheEstimate(t *testing.T) {
	scores := rapid.SliceOfN(rapid.Float64Range(0, 1), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		var samples, swapped []sample
		var candidates [][]float64
		for range rapid.IntRange(0, 12).Draw(t, "cases") {
			a, b := scores.Draw(t, "baseline"), scores.Draw(t, "candidate")
			samples, swapped, candidates = append(samples, pair(a, b)), append(swapped, pair(b, a)), append(candidates, b)
		}
		got, mirror := measure(samples).estimate(), measure(swapped).estimate()
		if math.Abs(got.Value+mirror.Value) > epsilon || math.Abs(got.Low+mirror.High) > epsilon {
			t.Fatalf("%#v does not mirror %#v", got, mirror)
		}
		for _, e := range []Estimate{got, level(candidates)} {
			if e.Low < -1 || e.Low > e.Value+epsilon || e.High < e.Value-epsilon || e.High > 1 {
				t.Fatalf("%#v is out of order", e)
			}
		}
	})
}

func TestIdenticalArmsAreRarelyCalledBetter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(p float64, n int) []float64 {
		scores := make([]float64, n)
		for i := range scores {
			if random.Float64() < p {
				scores[i] = 1
			}
		}
		return scores
	}
	const suites = 3000
	for _, design := range [][2]int{{3, 3}, {8, 1}, {12, 5}, {50, 1}} {
		better := 0
		for range suites {
			samples := make([]sample, design[0])
			for i := range samples {
				samples[i] = pair(draw(0.5, design[1]), draw(0.5, design[1]))
			}
			if measure(samples).estimate().verdict() == Better {
				better++
			}
		}
		if rate := float64(better) / suites; rate > 0.032 {
			t.Errorf("%d cases × %d repeats: called better in %.1f%% of suites", design[0], design[1], rate*100)
		}
	}
}
