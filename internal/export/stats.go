package export

import (
	"math"
	"slices"
)

type stats struct {
	Mean   float64 `json:"mean"`
	Stddev float64 `json:"stddev"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
	N      int     `json:"n"`
}

// statsOf is nil for no values. The variance is divided by their number less spare, where the tools differ.
func statsOf(values []float64, scale float64, spare int) *stats {
	if len(values) == 0 {
		return nil
	}
	var mean, squares float64
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	round := func(v float64) float64 { return math.Round(v*scale*1e4) / 1e4 }
	return &stats{round(mean), round(math.Sqrt(squares / float64(max(len(values)-spare, 1)))), round(slices.Min(values)), round(slices.Max(values)), len(values)}
}

// deltas subtracts one arm's means from another's, where both are known.
func deltas(from, less map[string]*stats) map[string]float64 {
	found := map[string]float64{}
	for name, a := range from {
		if b := less[name]; a != nil && b != nil {
			found[name] = math.Round((a.Mean-b.Mean)*1e4) / 1e4
		}
	}
	return found
}
