package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lens/engine"
	"lens/internal/browsertest"
	"lens/internal/demo"
	"lens/internal/scripted"
	"lens/web"
)

// openStudies opens the whole demo: skill 2 has triggers, an ablation and a revising, as studies 1 to 3.
func openStudies(t *testing.T) (skillFile string, b *browsertest.Tab) {
	d := must[*demo.Demo](t)(demo.StartWhole(t.Context()))
	t.Cleanup(func() { d.Close() })
	dashboard := web.New(d.Engine, d.Store, web.Options{Demo: true, Settings: func(string) (engine.Settings, error) { return d.Settings, nil }})
	t.Cleanup(dashboard.Close)
	return filepath.Join(d.Engine.Project, "support-reply", "SKILL.md"), browsertest.Open(t, serve(t, dashboard))
}

func TestStudyPages(t *testing.T) {
	_, b := openStudies(t)
	b.Go("/skills/2")
	b.See("[aria-labelledby=revisions]", "v4")
	b.NotSee("[aria-labelledby=revisions]", "v3")
	b.Follow(".sidebar a", "Improve")
	b.Audit()
	b.Follow("main a", "Triggers of v1")
	b.See("h1", "Precision 67%, recall 40%")
	b.See(".probes", "status-update ×3")
	b.Audit()
	b.Follow(".probes a", "asked about the outage")
	b.See("main", "status_update")

	b.Go("/skills/2/improve/2")
	b.See("h1", "The score depends on “Apologies”")
	b.Audit()
	b.Follow(".ablated a", "+22 points")
	b.See(".warnings", "enters no comparison or trend")

	b.Go("/skills/2")
	b.Follow("main a", "Revise from notes")
	b.See(".plan", "1 open note")
	b.Audit()
	b.Follow("button", "Start")
	b.See("h1", "v4 is accepted")
	b.See(".proposed", "Screened out")
	b.Audit()
}

func TestHunksExplainThemselvesAndApply(t *testing.T) {
	file, b := openStudies(t)
	read := func() string { return string(must[[]byte](t)(os.ReadFile(file))) }
	original := read()
	b.Go("/skills/2/compare?a=v1&b=v3")
	b.See(".hunk-foot", "passes 0 of 3 in screening")
	b.Go("/skills/2/compare?a=v1&b=v4")
	b.See(".hunk-foot", "passes 5 of 5")
	b.See(".hunk-foot", "Note: Let us know how?")
	b.Audit()
	b.Click(".hunk-foot label", "Keep")
	b.Follow("button", "Make a revision")
	b.See(".origin", "Untested")
	b.See(".diff", "ticket's number")
	b.NotSee(".diff", "what happens next")
	b.Follow(".origin a", "Test it")
	b.See(".plan", "support-reply v5")

	b.Go("/skills/2/apply?v=v5")
	b.See(".warnings", "v5 is untested")
	b.Audit()
	if read() != original {
		t.Fatal("the file changed before it was applied")
	}
	edited := original + "\nAdded meanwhile.\n"
	if err := os.WriteFile(file, []byte(edited), 0o644); err != nil {
		t.Fatal(err)
	}
	b.Follow("button", "Write 1 file")
	b.See("[role=alert]", "changed since you last saw it")
	b.Follow("button", "Write 1 file")
	b.See("h1", "The working folder is v5")
	if text := read(); !strings.Contains(text, "ticket's number") || strings.Contains(text, "what happens next") {
		t.Fatalf("applied:\n%s", text)
	}
	b.Follow("main a", "Undo")
	b.Follow("button", "Write 1 file")
	if read() != edited {
		t.Fatal("undoing did not restore the file")
	}
}

func TestStepGrid(t *testing.T) {
	const steps = `"expected_results": {"per_step": [{"step": "Read", "expected_action": "reads"}, {"step": "Total", "expected_output": "3"}]}`
	e, history := project(t, map[string]string{
		"sums/SKILL.md": "Add it up.\n",
		"sums/evals/cases.json": fmt.Sprintf(`{"cases": [{"test_case_id": "easy", "input": {"user_query": "3"}, %s},
			{"test_case_id": "hard", "input": {"user_query": "4"}, %[1]s}]}`, steps),
	})
	settings := engine.DefaultSettings()
	settings.Models, settings.BaseURL = []string{"any"}, serve(t, scripted.New(func(r scripted.Request) scripted.Reply {
		if !r.IsJudge() {
			return scripted.Reply{Text: "The total is " + r.Prompt()}
		}
		return r.Judge(func(item scripted.Item) scripted.Verdict {
			wrong := strings.Contains(item.Text, `"Total" has a result`) && r.Output() == "The total is 4"
			return scripted.Verdict{Pass: !wrong, Reason: "Going by the sum.", Quotes: []string{r.Output()}}
		})
	}))
	must[*engine.Outcome](t)(e.Execute(t.Context(), must[*engine.Plan](t)(e.Plan(t.Context(), e.Project, settings)), nil))
	b := browsertest.Open(t, serve(t, web.New(e, history, web.Options{})))
	b.Go("/runs/1")
	b.See("[aria-labelledby=steps] header", "In progress")
	b.See(".step-grid tbody tr:first-child", "hard")
	b.Audit()
	b.Follow(".step-faults a", "Total: correctness 0")
	b.See("mark", "The total is 4")
}
