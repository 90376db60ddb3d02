package store

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"lens/engine/eval"
)

// Each fixture holds the same scripted history: a skill run as v1 and v2 on one case, a note and an
// overrule on v2's trial, and an imported iteration.
func TestEveryFormatOpensWhole(t *testing.T) {
	formats, err := fs.Glob(embedded, "migrations/*.sql")
	if err != nil {
		t.Fatal(err)
	}
	for version := 1; version <= len(formats); version++ {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) {
			data, err := os.ReadFile(fmt.Sprintf("testdata/format-%d.db", version))
			must(t, err)
			path := filepath.Join(t.TempDir(), "lens.db")
			must(t, os.WriteFile(path, data, 0o644))

			merged := openAt(t, filepath.Join(t.TempDir(), "lens.db"))
			_, err = merged.Merge(t.Context(), path)
			must(t, err)
			wantFixture(t, merged)
			if after, _ := os.ReadFile(path); !bytes.Equal(data, after) {
				t.Error("merging changed the file that was merged")
			}

			s := openAt(t, path)
			wantFixture(t, s)
			if tablesOf(t, s) != tablesOf(t, nil) {
				t.Error("after its migrations, the fixture's tables differ from a new history's; a format that has a fixture is never edited")
			}
		})
	}
}

func wantFixture(t *testing.T, s *Store) {
	t.Helper()
	ctx := t.Context()
	revisions, err := s.Revisions(ctx, 1)
	must(t, err)
	must(t, s.Fill(ctx, revisions[1].Files))
	cases, err := s.Cases(ctx, 2)
	must(t, err)
	result := cases[0].In("with_skill")[0]
	work, err := s.Work(ctx, result.TrialID)
	must(t, err)
	verdicts, err := s.Verdicts(ctx, result.TrialID)
	must(t, err)
	notes, err := s.Notes(ctx, 1)
	must(t, err)
	imported, err := s.Run(ctx, 3)
	must(t, err)
	got := fmt.Sprintf("%s %q|%s %s %d|%s|%s %s|%s", revisions[1].Name(), revisions[1].Files[0].Data,
		result.Marks[0].Machine, result.Status(), *result.Usage.Tokens, verdicts[result.TrialID][0].Spans[0].Quote,
		notes[0].Text, notes[0].Span.Quote, imported.Arm(eval.Candidate).Revision.Name())
	want := `v2 "---\nname: greeter\ndescription: Greets.\n---\nMAGIC, warmly.\n"|pass failed 300|hello|Too long. Some filler|iteration-1`
	if got != want || work.Transcript.Final() != notes[0].Span.Part {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// tablesOf lists the columns of a history or, for nil, of a new one.
func tablesOf(t *testing.T, s *Store) string {
	var err error
	if s == nil {
		if s, err = OpenToRead(t.Context(), filepath.Join(t.TempDir(), "none.db")); err != nil {
			t.Fatal(err)
		}
		defer s.Close()
	}
	var columns string
	err = s.db.Get(&columns, `SELECT group_concat(m.name || '.' || c.name ORDER BY m.name, c.name)
		FROM sqlite_schema m, pragma_table_info(m.name) c WHERE m.type = 'table'`)
	if err != nil {
		t.Fatal(err)
	}
	return columns
}
