package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"lens/engine/eval"
	"lens/engine/internal/textfile"
)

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
