package engine

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"lens/engine/eval"
	"lens/internal/words"
)

// withholds reports whether an endpoint gets no key, because only a file that anyone can commit names it.
func withholds(url string, fromFile bool) bool {
	return fromFile && !strings.HasPrefix(url, "https://api.openai.com/")
}

func (s *Settings) keyFor(url string, fromFile bool) string {
	if withholds(url, fromFile) {
		return ""
	}
	return s.key
}

// keyNotice says why a key that is set will not be sent, or returns "".
func (s *Settings) keyNotice() string {
	flag := "--base-url"
	switch {
	case s.Agent != openAIAgent && s.judgeAgent() != openAIAgent:
		return ""
	case s.key != "" && withholds(s.BaseURL, s.urlFromFile):
	case s.key+s.judgeKey != "" && withholds(s.JudgeBaseURL, s.judgeURLFromFile):
		flag = "--judge-base-url"
	default:
		return ""
	}
	return fmt.Sprintf("Your key is not sent to an endpoint that only %s names. To send it, give that endpoint with %s.", filepath.Base(s.File), flag)
}

// shortestKey is above the placeholders that local servers are given, which any text may hold.
const shortestKey = 20

// refuseKeysIn keeps a suite from sending the key as an input, such as the user's .env.
func (c *cast) refuseKeysIn(in eval.Case) error {
	for _, f := range in.Inputs.Files {
		if c.keyless[f.Hash] {
			continue
		}
		for _, key := range []string{c.settings.key, c.settings.judgeKey} {
			if len(key) >= shortestKey && bytes.Contains(f.Data, []byte(key)) {
				return eval.Problem{Path: in.Suite, Line: in.Line, Message: fmt.Sprintf(
					"the input %s of the case %s holds your key, which would be sent and stored; give the case a file without it", f.Path, words.Quote(in.Title()))}
			}
		}
		c.keyless[f.Hash] = true
	}
	return nil
}
