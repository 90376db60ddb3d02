package testdir

import "regexp"

var scalarValue = regexp.MustCompile(`[:\[] ?("(?:[^"\\]|\\.)*"|[\w.]+)`)

// Odd returns a JSON or YAML sample, and then that with each odd value in each place in turn. These
// make seeds that a fuzzer would take long to reach by changing bytes.
func Odd(sample string) []string {
	texts := []string{sample}
	for _, at := range scalarValue.FindAllStringSubmatchIndex(sample, -1) {
		for _, odd := range []string{`null`, `" "`, `-1`, `9223372036854775807`, `[{}]`} {
			texts = append(texts, sample[:at[2]]+odd+sample[at[3]:])
		}
	}
	return texts
}
