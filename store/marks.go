package store

import (
	"fmt"
	"strconv"
	"strings"

	"lens/engine/eval"
)

// marks is a column such as "p12 f13! -0": for each check, the outcome's letter, the verdict's id, and
// "!" if it is flagged. Verdicts never change, so the copy cannot go stale, and a run is totalled
// without reading a row for each of them.
type marks []eval.Mark

var outcomes = map[byte]eval.Outcome{'-': eval.NotGraded, 'p': eval.Pass, 'f': eval.Fail, 'e': eval.Error, 'u': eval.Unverifiable}

func marksOf(verdicts []eval.Verdict) string {
	fields := make([]string, len(verdicts))
	for i, v := range verdicts {
		fields[i] = string(v.Outcome + "-")[:1] + strconv.FormatInt(v.ID, 10)
		if v.Flag != "" {
			fields[i] += "!"
		}
	}
	return strings.Join(fields, " ")
}

func (m *marks) Scan(src any) error {
	text, _ := src.(string)
	*m = nil
	for field := range strings.FieldsSeq(text) {
		digits, flagged := strings.CutSuffix(field[1:], "!")
		id, err := strconv.ParseInt(digits, 10, 64)
		outcome, known := outcomes[field[0]]
		if err != nil || !known {
			return fmt.Errorf("the mark %q: %w", field, errDamaged)
		}
		*m = append(*m, eval.Mark{VerdictID: id, Machine: outcome, Flagged: flagged})
	}
	return nil
}
