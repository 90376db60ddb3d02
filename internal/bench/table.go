package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// figure is a measurement in its unit.
type figure struct {
	value float64
	unit  string
}

func (f figure) String() string {
	format := "%.3g %s"
	if f.value >= 100 {
		format = "%.0f %s"
	}
	return strings.TrimSpace(fmt.Sprintf(format, f.value, f.unit))
}

// median sums up the samples of one measurement.
func median[T any](samples []T, of func(T) figure) figure {
	figures := make([]figure, len(samples))
	for i, s := range samples {
		figures[i] = of(s)
	}
	slices.SortFunc(figures, func(a, b figure) int { return cmp.Compare(a.value, b.value) })
	return figures[len(figures)/2]
}

// table prints rows as Markdown, and counts the targets that hold.
type table struct {
	held, missed int
}

func (t *table) section(title, baseline string) {
	fmt.Printf("\n| %s | lens | %s | Ratio | Target |\n|---|--:|--:|--:|---|\n", title, baseline)
}

// note is a figure with no target.
func (t *table) note(what string, f figure) { fmt.Printf("| %s | %s | | | |\n", what, f) }

func (t *table) atMost(what string, f figure, most float64) {
	fmt.Printf("| %s | %s | | | %s |\n", what, f, t.target(f.value, figure{most, f.unit}))
}

func (t *table) ratio(what string, f, baseline figure, most float64) {
	ratio := f.value / baseline.value
	fmt.Printf("| %s | %s | %s | %.2f | %s |\n", what, f, baseline, ratio, t.target(ratio, figure{most, "×"}))
}

func (t *table) target(value float64, most figure) string {
	if value > most.value {
		t.missed++
		return fmt.Sprintf("≤ %s **missed**", most)
	}
	t.held++
	return fmt.Sprintf("≤ %s", most)
}
