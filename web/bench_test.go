package web_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lens/engine"
	"lens/internal/link"
	"lens/internal/scripted"
	"lens/store"
	"lens/web"
)

// BenchmarkLargeRun serves the pages of two runs of 2,000 cases × 2 arms × 3 repeats. A first view is
// that of a dashboard which has just started.
func BenchmarkLargeRun(b *testing.B) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	endpoint := httptest.NewServer(scripted.New(func(r scripted.Request) scripted.Reply {
		return scripted.Reply{Text: r.System() + strings.Repeat(" Some more words.", 50)}
	}))
	defer endpoint.Close()
	dir, suite := b.TempDir(), "cases:\n"
	for i := range 2000 {
		suite += fmt.Sprintf("- {name: case %d, task: Question %[1]d, assertions: [{kind: contains, value: hello}, {kind: regex, value: wor.s}]}\n", i)
	}
	check(os.WriteFile(filepath.Join(dir, "big.eval.yaml"), []byte(suite), 0o644))
	open := func() (*engine.Engine, *store.Store) {
		history, err := store.Open(b.Context(), filepath.Join(dir, ".lens", "lens.db"))
		check(err)
		return &engine.Engine{History: history, Project: dir}, history
	}
	e, history := open()
	defer history.Close()
	settings := engine.DefaultSettings()
	settings.Models, settings.BaseURL, settings.Concurrency, settings.Scripted = []string{"scripted"}, endpoint.URL, 16, true
	var last *engine.Review
	for _, body := range []string{"Say hi.", "Say hello."} {
		check(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\nname: big\ndescription: d\n---\n"+body), 0o644))
		plan, err := e.Plan(b.Context(), dir, settings)
		check(err)
		outcome, err := e.Execute(b.Context(), plan, nil)
		check(err)
		last = outcome.Reviews[0]
	}

	view := func(b *testing.B, dashboard *web.Server, path string) {
		w := ask(dashboard, "GET", "http://localhost"+path, "")
		if w.Code != 200 {
			b.Fatal(w.Code)
		}
		b.ReportMetric(float64(w.Body.Len())/1000, "kB")
	}
	b.Run("first view of the run", func(b *testing.B) {
		for b.Loop() {
			e, history := open()
			view(b, web.New(e, history, web.Options{}), link.Page(last.Run))
			history.Close()
		}
	})
	dashboard := web.New(e, history, web.Options{})
	for _, page := range [][2]string{
		{"home", "/"}, {"skill", "/skills/1"}, {"run", link.Page(last.Run)}, {"case", link.Case(last.Run, last.Cases[9].Key)},
		{"compare", link.Page(last.Previous.Run)}, {"compared case", link.Case(last.Previous.Run, last.Cases[9].Key)},
	} {
		b.Run(page[0], func(b *testing.B) {
			for b.Loop() {
				view(b, dashboard, page[1])
			}
		})
	}
}
