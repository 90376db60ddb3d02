package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/tidwall/gjson"

	"lens/engine/eval"
	"lens/internal/scripted"
)

// What the tests of faults share. Each runs the program as a process of its own.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// userOf is a user in an empty folder, whose endpoint answers by the script.
func userOf(t *testing.T, script func(scripted.Request) scripted.Reply) *user {
	program, err := exec.LookPath("lens")
	must(t, err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return &user{t: t, program: program, dir: dir, env: []string{
		"OPENAI_BASE_URL=" + listening(t, scripted.New(script)), "LENS_MODEL=scripted",
		"TMPDIR=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"),
	}}
}

func listening(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// greeter answers as a skill that greets would have it, and judges as the scripts' model does.
func greeter(r scripted.Request) scripted.Reply {
	switch {
	case r.IsJudge():
		return judge(r)
	case strings.Contains(r.System(), "good morning"):
		return scripted.Reply{Text: fmt.Sprintf("A good morning to you [%d]", r.Number)}
	default:
		return scripted.Reply{Text: fmt.Sprintf("Hello [%d]", r.Number)}
	}
}

const greets = "Say good morning."

// saveSkill writes a skill whose cases each have the judge look for a good morning.
func (u *user) saveSkill(name, body string, cases int) {
	u.save(name+"/SKILL.md", "---\nname: "+name+"\ndescription: Greets people.\n---\n"+body+"\n")
	suite := "cases:\n"
	for i := range cases {
		suite += fmt.Sprintf("  - {name: guest-%d, task: Greet guest %[1]d of %s., judge: {rubric: ['Says \"good morning\"']}}\n", i, name)
	}
	u.save(name+"/evals/cases.yaml", suite)
}

// saveResults writes a workspace as skill-creator leaves it, with one answer in every trial.
func (u *user) saveResults(iterations, cases int, answer string) {
	for i := range iterations * cases * 2 {
		dir := fmt.Sprintf("old-workspace/iteration-%d/eval-%d/%s/", i/2/cases+1, i/2%cases, []string{"with_skill", "without_skill"}[i%2])
		u.save(dir+"grading.json", `{"expectations": [{"text": "Greets", "passed": true, "evidence": "See the reply."}]}`)
		u.save(dir+"outputs/response.md", answer)
	}
}

func (u *user) path(name string) string { return filepath.Join(u.dir, name) }

func (u *user) read(name string) string {
	u.t.Helper()
	data, err := os.ReadFile(u.path(name))
	must(u.t, err)
	return string(data)
}

// ending is how a command ended.
type ending struct {
	code           int
	stdout, stderr string
}

func (e ending) String() string {
	return fmt.Sprintf("exit code %d\nstdout: %.3000s\nstderr: %.3000s", e.code, e.stdout, e.stderr)
}

// json returns what stdout holds at a gjson path.
func (e ending) json(path string) string { return gjson.Get(e.stdout, path).Get("@ugly").String() }

// start starts a command, and returns a way to wait for its end.
func (u *user) start(cmd *exec.Cmd) (wait func() ending) {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(u.t, cmd.Start())
	u.t.Cleanup(func() { _ = cmd.Process.Kill() }) // it has ended, unless the test failed
	return func() ending {
		_ = cmd.Wait() // the exit code tells
		return ending{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

func (u *user) try(args ...string) ending { return u.start(u.command(args...))() }

// exits runs a command that must end with the code, and say the words on stderr.
func (u *user) exits(code int, words string, args ...string) ending {
	u.t.Helper()
	return u.expect(u.try(args...), code, words)
}

func (u *user) expect(e ending, code int, words string) ending {
	u.t.Helper()
	if e.code != code || !strings.Contains(e.stderr, words) || strings.Contains(e.stderr, "\ngoroutine ") {
		u.t.Fatalf("want exit code %d and %q, got %s", code, words, e)
	}
	return e
}

const historyFile = ".lens/lens.db"

// database opens a history behind the program's back, until done is called.
func (u *user) database(name string) (db *sqlx.DB, done func()) {
	db = sqlx.MustOpen("sqlite", u.path(name)+"?_pragma=busy_timeout(30000)")
	return db, func() { db.Close() }
}

// column returns the first column of a query on the history.
func (u *user) column(query string, args ...any) (values []string) {
	u.t.Helper()
	db, done := u.database(historyFile)
	defer done()
	must(u.t, db.Select(&values, query, args...))
	return values
}

func (u *user) wantSoundHistory() {
	u.t.Helper()
	if faults := u.column(`SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'
		UNION ALL SELECT 'a row of ' || "table" || ' points at nothing' FROM pragma_foreign_key_check
		UNION ALL SELECT 'a trial has no transcript' FROM trials WHERE id NOT IN (SELECT trial_id FROM works)`); faults != nil {
		u.t.Fatalf("the history is damaged: %q", faults)
	}
}

func answered(response *http.Response, err error) (body string, _ error) {
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = cmp.Or(err, errors.New(response.Status))
	}
	return string(data), err
}

// postNote leaves a note on run 1, and returns its id. With no error, the dashboard has acknowledged it.
func postNote(dashboard, text string) (id string, err error) {
	id = eval.NewID()
	_, err = answered(http.PostForm(dashboard+"/notes/"+id+"?run=1", url.Values{"text": {text}}))
	return id, err
}

func fetch(address string) (string, error) {
	return answered(http.Get(address))
}
