package agent

import (
	"os"
	"regexp"
	"slices"
	"strings"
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
