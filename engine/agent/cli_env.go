package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"lens/engine/eval"
	"lens/engine/internal/textfile"
)

var (
	secretName  = regexp.MustCompile(`(?i)KEY($|_)|TOKEN($|_)|SECRET|PASSW|_PASS$|_PAT$|CREDENTIAL|AUTH($|_)|COOKIE|_HEADERS$|_DSN$|WEBHOOK`)
	secretValue = regexp.MustCompile(`://[^/\s]*:[^/\s]*@`)
	// neverPassed would point git at the user's repository, or a shell at the user's own start-up files.
	neverPassed = regexp.MustCompile(`^(GIT_(DIR|WORK_TREE|INDEX_FILE)|BASH_ENV|ZDOTDIR|OLDPWD|INIT_CWD)$`)
)

// environment is the user's, without the secrets that the CLI does not need for its model.
func (c *CLI) environment() []string {
	carried := c.carried.json()
	return slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, value, _ := strings.Cut(v, "=")
		switch {
		case neverPassed.MatchString(name), c.drops != nil && c.drops.MatchString(name):
			return true
		case c.own.MatchString(name), strings.Contains(carried, name), strings.HasSuffix(strings.ToUpper(name), "_PROXY"):
			return false
		default:
			return secretName.MatchString(name) || secretValue.MatchString(value)
		}
	})
}

// hider blanks the secrets of an environment wherever they are echoed. A short value is a
// placeholder, and hiding that word would change the answer being graded.
func hider(env []string) *strings.Replacer {
	var pairs []string
	for _, v := range slices.SortedFunc(slices.Values(env), func(a, b string) int { return len(b) - len(a) }) {
		if name, value, _ := strings.Cut(v, "="); len(value) >= 8 && (secretName.MatchString(name) || secretValue.MatchString(value)) {
			pairs = append(pairs, value, "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...)
}

// endpointOf returns the first of the addresses that is set, without its secrets.
func endpointOf(addresses ...string) string {
	u, err := url.Parse(cmp.Or(addresses...))
	if err != nil || u.Host == "" {
		return ""
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// table is another program's settings, which lens passes on and hardly reads.
type table map[string]any

func (t table) json() string {
	data, _ := json.Marshal(t) // it came from JSON or TOML
	return string(data)
}

// at returns the table under the keys, or nil.
func (t table) at(keys ...string) table {
	for _, key := range keys {
		t, _ = t[key].(map[string]any)
	}
	return t
}

func (t table) text(key string) string {
	text, _ := t[key].(string)
	return text
}

// carry keeps some keys of the user's settings.
func (c *CLI) carry(from table, keys ...string) {
	for _, key := range keys {
		if value, ok := from[key]; ok {
			c.carried[key] = value
		}
	}
}

// readSettings reads TOML, or JSON with comments. A file that is not there holds nothing.
func readSettings(path string) (table, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return parseSettings(path, data)
}

func parseSettings(name string, data []byte) (table, error) {
	var t map[string]any
	text, err := textfile.Decode(data)
	switch {
	case err != nil, strings.TrimSpace(text) == "":
	case strings.HasSuffix(name, ".toml"):
		err = toml.Unmarshal([]byte(text), &t)
	default:
		err = textfile.UnmarshalJSON(text, &t)
	}
	if err != nil {
		return nil, eval.Problem{Path: name, Message: fmt.Sprintf("lens reads the agent's login and model from this, and cannot: %v", err)}
	}
	return t, nil
}
