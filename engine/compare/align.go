package compare

import (
	"lens/engine/eval"
	"lens/engine/internal/sequence"
)

// Step is a part of a transcript, by position, and for a call the part that answers it.
type Step struct {
	Part   int
	Result int // -1 if there is none
}

// Row is one turn of two transcripts side by side. A side with no such turn is nil.
type Row struct {
	Sides           [2]*Step
	Same            bool // word for word
	FirstDifference bool // the agents part ways here
}

// Align lines two transcripts up by turn: messages with messages, and calls with calls of the same tool.
func Align(left, right eval.Transcript) []Row {
	a, namesA := steps(left)
	b, namesB := steps(right)
	var rows []Row
	for _, block := range sequence.Diff(namesA, namesB) {
		for i := block.A; i < block.AEnd; i++ {
			row := Row{Sides: [2]*Step{&a[i]}}
			if block.Same {
				row.Sides[1] = &b[block.B+i-block.A]
				row.Same = a[i].words(left) == row.Sides[1].words(right)
			}
			rows = append(rows, row)
		}
		for i := block.B; i < block.BEnd && !block.Same; i++ {
			rows = append(rows, Row{Sides: [2]*Step{1: &b[i]}})
		}
	}
	for i, row := range rows {
		if !row.Same && (row.Sides[0].deed(left) || row.Sides[1].deed(right)) {
			rows[i].FirstDifference = len(left) > 0 && len(right) > 0
			break
		}
	}
	return rows
}

func steps(t eval.Transcript) (all []Step, names []string) {
	open := map[string]int{} // unanswered calls, by id
	final := t.Final()
	for i, part := range t {
		if at, ok := open[part.CallID]; ok && part.Kind == eval.PartResult {
			all[at].Result = i
			delete(open, part.CallID)
			continue
		}
		name := string(part.Kind) + " " + part.Tool
		if part.Kind == eval.PartCall {
			open[part.CallID] = len(all)
		} else if i == final {
			name = "final"
		}
		all, names = append(all, Step{i, -1}), append(names, name)
	}
	return all, names
}

func (s *Step) words(t eval.Transcript) [2]string {
	if s.Result < 0 {
		return [2]string{t[s.Part].Text}
	}
	return [2]string{t[s.Part].Text, t[s.Result].Text}
}

// deed leaves out what differs between arms by design, or is only thinking aloud.
func (s *Step) deed(t eval.Transcript) bool {
	return s != nil && !t[s.Part].Skill && t[s.Part].Kind != eval.PartSystem && t[s.Part].Kind != eval.PartReasoning
}
