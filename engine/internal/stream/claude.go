// Package stream reads the event streams that coding agents write.
package stream

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"lens/engine/eval"
)

// Session is what a stream says of one run. It lacks the prompt, which is not streamed.
type Session struct {
	Transcript   eval.Transcript
	Model        string
	Version      string
	Skills       []string // those that were loaded without an error
	Usage        eval.Usage
	Milliseconds *int
	Ended        bool   // the stream reached its result
	Error        string // why the run failed, if it did
	OutOfTurns   bool
	BadLines     []int // lines, from 1, that are not events
}

type event struct {
	Type      string  `json:"type"`
	Subtype   string  `json:"subtype"`
	Model     string  `json:"model"`
	Version   string  `json:"claude_code_version"`
	Synthetic bool    `json:"isSynthetic"`
	Parent    *string `json:"parent_tool_use_id"`
	// Message is an object in a turn, and text in some system events.
	Message json.RawMessage `json:"message"`

	Result   string   `json:"result"`
	IsError  bool     `json:"is_error"`
	Errors   []string `json:"errors"`
	Duration *int     `json:"duration_ms"`
	CostUSD  *float64 `json:"total_cost_usd"`
	Usage    *struct {
		Input      int `json:"input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
	} `json:"usage"`
}

type block struct {
	Type     string          `json:"type"`
	Text     string          `json:"text"`
	Thinking string          `json:"thinking"`
	ID       string          `json:"id"`
	Name     string          `json:"name"`
	Input    json.RawMessage `json:"input"`
	CallID   string          `json:"tool_use_id"`
	Content  content         `json:"content"`
	IsError  bool            `json:"is_error"`
}

// content is a list of blocks, or text that stands for one.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	texts := make([]string, len(c))
	for i, b := range c {
		if texts[i] = b.Text; b.Type != "text" {
			texts[i] = "[" + b.Type + "]"
		}
	}
	return strings.Join(texts, "\n")
}

// Claude reads Claude Code's stream-json. A stream that was cut short gives what it holds.
func Claude(text string) Session {
	var s Session
	calls := map[string]block{}
	n := 0
	for line := range strings.Lines(text) {
		n++
		if strings.TrimSpace(line) == "" {
			continue
		}
		var e event
		err := json.Unmarshal([]byte(line), &e)
		switch {
		case e.Type == "system" && e.Subtype == "init":
			s.Model, s.Version = cmp.Or(s.Model, e.Model), e.Version
		case err == nil && (e.Type == "assistant" || e.Type == "user"):
			err = s.addTurn(e, calls)
		case err == nil && e.Type == "result":
			s.end(e)
		case e.Type != "" && e.Type != "assistant" && e.Type != "user" && e.Type != "result":
			err = nil // other events use the same keys for other things
		}
		if err != nil {
			s.BadLines = append(s.BadLines, n)
		}
	}
	return s
}

func (s *Session) addTurn(e event, calls map[string]block) error {
	var message struct {
		Model   string  `json:"model"`
		Content content `json:"content"`
	}
	if err := json.Unmarshal(e.Message, &message); err != nil {
		return err
	}
	// The CLI words its own errors as replies of this model.
	fromCLI := message.Model == "<synthetic>"
	if message.Model != "" && !fromCLI && e.Parent == nil {
		s.Model = message.Model
	}
	for _, b := range message.Content {
		part := eval.Part{Kind: eval.PartReply, Text: b.Text}
		switch {
		case b.Type == "tool_use":
			calls[b.ID] = b
			part = eval.Part{Kind: eval.PartCall, Tool: b.Name, CallID: b.ID, Text: string(b.Input), Skill: b.Name == "Skill"}
		case b.Type == "tool_result":
			call := calls[b.CallID]
			part = eval.Part{Kind: eval.PartResult, Tool: call.Name, CallID: b.CallID, Text: b.Content.text(), Failed: b.IsError, Skill: call.Name == "Skill"}
			var input struct{ Skill string }
			if part.Skill && !b.IsError && json.Unmarshal(call.Input, &input) == nil {
				s.Skills = append(s.Skills, input.Skill)
			}
		case b.Type == "thinking" && b.Thinking != "":
			part = eval.Part{Kind: eval.PartReasoning, Text: b.Thinking}
		case b.Type != "text" || b.Text == "":
			continue
		case fromCLI:
			part.Kind, part.Tool, part.Failed = eval.PartEvent, "Error", true
		case e.Synthetic:
			part.Kind, part.Tool, part.Skill = eval.PartEvent, "Added by Claude Code", len(s.Skills) > 0
		case e.Parent != nil:
			part.Kind, part.Tool = eval.PartEvent, "Subagent"
		case e.Type == "user":
			part.Kind = eval.PartUser
		}
		s.Transcript = append(s.Transcript, part)
	}
	return nil
}

// end takes usage from the result alone: that of each message is repeated and incomplete.
func (s *Session) end(e event) {
	s.Ended, s.Milliseconds, s.Usage.CostUSD = true, e.Duration, e.CostUSD
	if u := e.Usage; u != nil {
		input := u.Input + u.CacheWrite + u.CacheRead
		s.Usage.InputTokens, s.Usage.CachedTokens, s.Usage.OutputTokens, s.Usage.Tokens = &input, &u.CacheRead, &u.Output, new(input+u.Output)
	}
	// A failed request has the subtype "success".
	if s.OutOfTurns = e.Subtype == "error_max_turns"; e.IsError || strings.HasPrefix(e.Subtype, "error") {
		s.Error = cmp.Or(strings.Join(e.Errors, "; "), e.Result, e.Subtype)
	}
}
