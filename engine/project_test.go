package engine_test

import (
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"lens/engine"
	"lens/engine/internal/testdir"
	"lens/internal/scripted"
	"lens/store"
)

// project is one skill with a history. Its agent greets if the skill says so, and its judge fails everything.
type project struct {
	*engine.Engine
	t        *testing.T
	store    *store.Store
	model    *scripted.Server
	settings engine.Settings
}

func newProject(t *testing.T, cases string) *project {
	p := &project{t: t, settings: engine.DefaultSettings(), model: scripted.New(func(r scripted.Request) scripted.Reply {
		switch {
		case r.IsJudge():
			return r.Judge(func(scripted.Item) scripted.Verdict { return scripted.Verdict{Reason: "No."} })
		case strings.Contains(r.System(), "Greet"):
			return scripted.Reply{Text: "Hello."}
		default:
			return scripted.Reply{Text: "Yes?"}
		}
	})}
	endpoint := httptest.NewServer(p.model)
	t.Cleanup(endpoint.Close)
	var err error
	if p.store, err = store.Open(t.Context(), filepath.Join(t.TempDir(), "lens.db")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.store.Close() })
	p.Engine = &engine.Engine{History: p.store, Project: testdir.New(t, testdir.Files{"evals/cases.yaml": cases})}
	p.settings.Models, p.settings.BaseURL, p.settings.Repeat = []string{"scripted"}, endpoint.URL, 1
	return p
}

// run gives the skill a body, and runs it.
func (p *project) run(body string) *engine.Review {
	p.t.Helper()
	testdir.Write(p.t, p.Project, testdir.Files{"SKILL.md": "---\nname: s\ndescription: d\n---\n" + body})
	return p.execute(p.Plan(p.t.Context(), p.Project, p.settings))
}

func (p *project) execute(plan *engine.Plan, err error) *engine.Review {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
	outcome, err := p.Execute(p.t.Context(), plan, nil)
	if err != nil {
		p.t.Fatal(err)
	}
	return outcome.Reviews[0]
}
