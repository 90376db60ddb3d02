package revise

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lens/engine/eval"
	"lens/engine/skill"
)

func TestAnEditKeepsTheWayTheFileWasSaved(t *testing.T) {
	const saved = "\ufeff---\r\nname: a\r\ndescription: |\r\n  Old\r\n\r\n  words.\r\nlicense: MIT\r\n---\r\nOne.\r\nTwo.\r\nTwo.\r\n"
	b := brief{skill: parse(t, saved), notes: []eval.Note{{ID: "n"}}}
	files, made, dropped := b.apply([]Edit{
		{File: "skill.md", Find: "One.\nTwo.", Replace: "1\n2", Addresses: []string{"n"}},
		{Find: "e", Replace: "x", Addresses: []string{"n"}},
		{File: "../other.md", Find: "Two.", Addresses: []string{"n"}},
	}, nil)
	if want := strings.Replace(saved, "One.\r\nTwo.", "1\r\n2", 1); string(files[0].Data) != want || len(made) != 1 || len(dropped) != 2 {
		t.Errorf("got %q, having dropped %q", files[0].Data, dropped)
	}
	tuned, err := WithDescription(b.skill, "New: words")
	if want := strings.Replace(saved, "|\r\n  Old\r\n\r\n  words.", "'New: words'", 1); err != nil || string(tuned.Files[0].Data) != want {
		t.Errorf("got %+v, %v", tuned, err)
	}
}

func TestAnyDescriptionSurvivesTheFrontMatter(t *testing.T) {
	s := parse(t, "---\nname: a\ndescription: old\n---\nBody.\n")
	rapid.Check(t, func(t *rapid.T) {
		want := strings.Join(strings.Fields(rapid.StringMatching(`[a-z:#'"|>&*{\[é-][ -~é]{0,60}`).Draw(t, "description")), " ")
		if got, err := WithDescription(s, want); err != nil || got.Description != want || got.Body != s.Body {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func TestKeepTakesJustTheChosenHunks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, after, want string
		var kept []string
		for i := range rapid.IntRange(1, 5).Draw(t, "hunks") {
			old, now := fmt.Sprintf("old %d\n", i), fmt.Sprintf("new %d\n", i)
			change := rapid.SampledFrom([][2]string{{old, now}, {"", now}, {old, ""}}).Draw(t, "change")
			side, gap := 0, ""
			if rapid.Bool().Draw(t, "keep") {
				side, kept = 1, append(kept, HunkID("a.md", i))
			}
			for line := range 2*HunkContext + 1 {
				gap += fmt.Sprintf("same %d.%d\n", i, line)
			}
			before, after, want = before+gap+change[0], after+gap+change[1], want+gap+change[side]
		}
		file := func(text string) []eval.File { return []eval.File{eval.NewFile("a.md", []byte(text))} }
		got, err := Keep(file(before), file(after), func(id string) bool { return slices.Contains(kept, id) })
		if text, _ := skill.TextOf(got[0]); err != nil || text != want {
			t.Fatalf("got %q, %v; want %q", text, err, want)
		}
	})
}
