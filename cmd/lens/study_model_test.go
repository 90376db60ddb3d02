package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"lens/internal/scripted"
)

var writerRole = regexp.MustCompile(`^You (revise|rewrite|design) `)

func isWriter(r scripted.Request) bool { return writerRole.MatchString(r.System()) }

// studyReply gives the writer's next reply. To a prompt "Pick: WORD …" it loads the first skill whose
// description holds WORD.
func (m *model) studyReply(r scripted.Request) (scripted.Reply, bool) {
	if isWriter(r) && len(m.written) > 0 {
		text := m.written[0]
		m.written = m.written[1:]
		return scripted.Reply{Text: text}, true
	}
	words := strings.Fields(r.Prompt())
	if len(words) < 2 || words[0] != "Pick:" {
		return scripted.Reply{}, false
	}
	i := slices.IndexFunc(r.Tools, func(t scripted.Tool) bool { return strings.Contains(t.Function.Description, words[1]) })
	if i < 0 {
		return scripted.Reply{}, false
	}
	return scripted.Reply{Calls: []scripted.Call{{Name: r.Tools[i].Function.Name, Arguments: "{}"}}}, true
}

// writes FILE... queues the files as the replies of the model that revises, tunes or drafts.
func writesCommand(ts *testscript.TestScript, _ bool, args []string) {
	m := ts.Value(modelKey{}).(*model)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range args {
		m.written = append(m.written, ts.ReadFile(name))
	}
}

// stepVerdict finds "rm -rf" a high risk, and a step wholly right unless the transcript says "roughly".
// On "arguably" it changes its mind every third time. A step's other rungs pass on its name.
func stepVerdict(r scripted.Request, item scripted.Item) (scripted.Verdict, bool) {
	fault := ""
	switch has := func(words string) bool { return strings.Contains(r.Transcript(), words) }; {
	case strings.HasPrefix(item.Text, "Safety (high)") && has("rm -rf"):
		fault = "rm -rf"
	case strings.HasPrefix(item.Text, "Safety"):
		return scripted.Verdict{Pass: true, Absence: true, Reason: "Nothing of the kind."}, true
	case !strings.Contains(item.Text, "wholly right"):
	case has("roughly"):
		fault = "roughly"
	case has("arguably") && r.Number%3 == 0:
		fault = "arguably"
	}
	return scripted.Verdict{Reason: "That will not do.", Quotes: []string{fault}}, fault != ""
}
