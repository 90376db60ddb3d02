package chat

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/openai/openai-go/v3/option"
)

const openAIHost = "api.openai.com"

// Address is a base URL with its secrets set apart.
type Address struct {
	base          url.URL
	query         url.Values
	authorization string
	secrets       []string // longest first, since one may hold another
}

// ParseAddress reads a base URL, which is OpenAI's own if empty. Its errors repeat neither argument.
func ParseAddress(baseURL, key string) (Address, error) {
	u, err := url.Parse(cmp.Or(strings.TrimSpace(baseURL), "https://"+openAIHost+"/v1"))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Address{}, errors.New("the base URL is not an http or https address; set --base-url or OPENAI_BASE_URL to one such as http://localhost:11434/v1")
	}
	path := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions")
	a := Address{base: url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: path}, query: u.Query()}

	if u.User != nil {
		password, _ := u.User.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		a.authorization = "Basic " + basic
		a.hide(basic, cmp.Or(password, u.User.Username()))
	}
	switch key = strings.TrimSpace(key); {
	case strings.ContainsFunc(key, unicode.IsControl):
		return Address{}, errors.New("the key holds a line break or a control character; set OPENAI_API_KEY to the key alone")
	case key != "":
		a.authorization = cmp.Or(a.authorization, "Bearer "+key)
		a.hide(key)
	}
	for name, values := range a.query {
		if name != "api-version" { // Azure's is a date, which a reply may well hold
			a.hide(values...)
		}
	}
	slices.SortFunc(a.secrets, func(x, y string) int { return len(y) - len(x) })
	return a, nil
}

// hide notes secrets, in the spellings that an echo may have.
func (a *Address) hide(secrets ...string) {
	for _, s := range secrets {
		a.secrets = append(a.secrets, s, url.QueryEscape(s), strings.ReplaceAll(s, "/", `\/`))
	}
}

// String holds no secret.
func (a Address) String() string { return a.base.String() }

// LacksKey is true for OpenAI's own endpoint with no key. Any other may need none.
func (a Address) LacksKey() bool { return a.isOpenAI() && a.authorization == "" }

func (a Address) isOpenAI() bool { return a.base.Hostname() == openAIHost }

func (a Address) options() []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(a.String() + "/")}
	if a.authorization != "" {
		options = append(options, option.WithHeader("Authorization", a.authorization))
	}
	for name, values := range a.query {
		for _, value := range values {
			options = append(options, option.WithQueryAdd(name, value))
		}
	}
	return options
}

// Clean makes text fit to store in a transcript. A very short key is a placeholder, such as "none"
// or "ollama", and hiding that word would change the answer being graded.
func (a Address) Clean(text string) string { return a.redact(text, 8) }

// excerpt makes a server's words fit for one line of a message.
func (a Address) excerpt(text string) string {
	const limit = 300
	text = strings.Join(strings.FieldsFunc(a.redact(text, 3), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

func (a Address) redact(text string, shortest int) string {
	for _, secret := range a.secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
