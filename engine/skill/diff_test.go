package skill

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lens/engine/eval"
)

func wordsAt(text string, ranges []Range) []string {
	var found []string
	for _, r := range ranges {
		found = append(found, text[r.Start:r.End])
	}
	return found
}

func TestDiffMarksTheWordsThatChanged(t *testing.T) {
	d := DiffText("# A\nAlways call lookup before you answer.\nKeep.\n", "# A\nUse lookup before you answer.\nKeep.\nNew line.\n")
	if got := wordsAt(d.Before, d.Cut); !slices.Equal(got, []string{"Always call"}) {
		t.Errorf("cut %q", got)
	}
	if got := wordsAt(d.After, d.Inserted); !slices.Equal(got, []string{"Use", "New line.\n"}) {
		t.Errorf("inserted %q", got)
	}
	if hunks, _ := d.Hunks(0); len(hunks) != 2 || hunks[0].Heading != "# A" || d.Gained != 2 || d.Lost != 1 {
		t.Errorf("got %+v, +%d −%d", hunks, d.Gained, d.Lost)
	}
}

func TestDiffFilesListsEveryChangedFile(t *testing.T) {
	file := func(name, text string) eval.File { return eval.NewFile(name, []byte(text)) }
	diffs := DiffFiles(
		[]eval.File{file("SKILL.md", "a\n"), file("Gone.md", "x"), file("same", "s"), file("logo", "\x00\x01"), file("saved", "a\nb\n")},
		[]eval.File{file("SKILL.md", "b\n"), file("new.md", "y"), file("same", "s"), file("logo", "\x00\x02"), file("saved", "a\r\nb\r\n")})
	var names []string
	for _, d := range diffs {
		names = append(names, d.Path)
	}
	if !slices.Equal(names, []string{"SKILL.md", "Gone.md", "logo", "new.md", "saved"}) {
		t.Fatalf("got %q", names)
	}
	if !diffs[1].Removed || !diffs[2].Binary || !diffs[3].Added || diffs[4].Gained+diffs[4].Lost != 0 {
		t.Errorf("got %+v", diffs)
	}
}

func TestDiffHoldsBothTexts(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "bé", " ", "\n", "\n", "# h\n", "語", ",", "\xff"}), 0, 40).Draw(t, "parts"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		wantBothTexts(t, DiffText(text.Draw(t, "before"), text.Draw(t, "after")), rapid.IntRange(0, 3).Draw(t, "context"))
	})
}

func wantBothTexts(t rapid.TB, d TextDiff, context int) {
	without := func(text string, ranges []Range) string {
		for _, r := range slices.Backward(ranges) {
			text = text[:r.Start] + text[r.End:]
		}
		return text
	}
	var before, after []string
	for _, line := range d.Lines {
		if line.Old != 0 {
			before = append(before, d.Text(line))
		}
		if line.New != 0 {
			after = append(after, d.Text(line))
		}
	}
	if strings.Join(before, "\n") != strings.TrimSuffix(d.Before, "\n") || strings.Join(after, "\n") != strings.TrimSuffix(d.After, "\n") {
		t.Fatalf("the lines give %q and %q", before, after)
	}
	if a, b := without(d.Before, d.Cut), without(d.After, d.Inserted); a != b {
		t.Fatalf("the unmarked words differ: %q and %q", a, b)
	}
	hunks, counted := d.Hunks(context)
	changed := 0
	for _, h := range hunks {
		counted += h.Skipped + len(h.Lines)
		changed += len(slices.DeleteFunc(slices.Clone(h.Lines), func(l DiffLine) bool { return !l.Changed() }))
	}
	if counted != len(d.Lines) || changed != d.Gained+d.Lost {
		t.Fatalf("the hunks cover %d of %d lines and %d changes", counted, len(d.Lines), changed)
	}
}

func TestALongDiffMarksWholeLines(t *testing.T) {
	padding := strings.Repeat("x", maxWordDiff)
	d := DiffText("a b\n=\n"+padding+" c", "a B\n=\n"+padding+" C")
	if got := wordsAt(d.After, d.Inserted); !slices.Equal(got, []string{"B", padding + " C"}) {
		t.Errorf("marked %.20q", got)
	}
}
