package chat

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"

	"lens/engine/eval"
)

// Reply is one completion. Its text is valid UTF-8 and holds no secret.
type Reply struct {
	Text      string
	Reasoning string
	Calls     []Call
	Truncated bool
	Usage     eval.Usage
	Elapsed   time.Duration // of the attempt that worked
	Message   Message       // to send back in the next request
}

// Call is a tool call, with its arguments as the model wrote them.
type Call struct{ ID, Name, Arguments string }

type completion struct {
	Error   any `json:"error"`
	Choices []struct {
		Message      *message `json:"message"`
		FinishReason string   `json:"finish_reason"`
	} `json:"choices"`
	Usage usage `json:"usage"`
}

// message keeps the reasoning and signatures that some servers insist on getting back.
type message struct {
	Role             string          `json:"role"`
	Content          content         `json:"content"`
	Refusal          string          `json:"refusal,omitempty"`
	Reasoning        content         `json:"reasoning,omitempty"`
	ReasoningContent content         `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []toolCall      `json:"tool_calls,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// content is a string, or a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	err := json.Unmarshal(data, &parts)
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	*c = content(text.String())
	return err
}

// arguments is JSON inside a string or, from some servers, bare.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}

type usage struct {
	Prompt     *int `json:"prompt_tokens"`
	Completion *int `json:"completion_tokens"`
	Total      int  `json:"total_tokens"`
	Details    struct {
		Cached *int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
	Cost any `json:"cost"` // a number from OpenRouter; other shapes are not read
}

func (c *Client) read(body []byte) (Reply, *Fault) {
	var got completion
	err := json.Unmarshal(body, &got)
	passing := func(what string) (Reply, *Fault) {
		return Reply{}, &Fault{Message: "the endpoint sent " + what, passing: true}
	}
	switch {
	case isPage(body):
		return passing("a web page, not a completion; check that " + c.Address.String() + " is the API's base URL")
	case got.Error != nil && got.Error != "":
		return Reply{}, c.refusal(http.StatusOK, nil, body)
	case err != nil:
		return passing("a reply that cannot be read: " + c.Address.excerpt(err.Error()))
	case len(got.Choices) == 0 || got.Choices[0].Message == nil:
		return passing("a reply with no choices")
	case got.Choices[0].FinishReason == "error":
		return passing("a reply that ends in an error")
	case got.Choices[0].FinishReason == "content_filter":
		return Reply{}, &Fault{Message: "the endpoint's content filter withheld the reply"}
	}
	reply := got.Choices[0].Message.reply(c.Address.Clean)
	reply.Truncated = got.Choices[0].FinishReason == "length"
	reply.Usage = got.Usage.known()
	return reply, nil
}

func isPage(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }

func (m *message) reply(clean func(string) string) Reply {
	text, reasoning := cmp.Or(string(m.Content), m.Refusal), string(cmp.Or(m.ReasoningContent, m.Reasoning))
	if rest, ok := strings.CutPrefix(strings.TrimSpace(text), "<think>"); ok && reasoning == "" {
		reasoning, text, _ = strings.Cut(rest, "</think>")
		reasoning, text = strings.TrimSpace(reasoning), strings.TrimSpace(text)
	}
	reply := Reply{Text: clean(text), Reasoning: clean(reasoning)}
	for i := range m.ToolCalls {
		call := &m.ToolCalls[i]
		call.Type = "function"
		if call.ID == "" {
			call.ID = rand.Text()[:9]
		}
		reply.Calls = append(reply.Calls, Call{clean(call.ID), clean(call.Function.Name), clean(string(call.Function.Arguments))})
		// Servers that parse the history would refuse the next request over the model's own slip.
		if !json.Valid([]byte(call.Function.Arguments)) {
			call.Function.Arguments = "{}"
		}
	}
	m.Role = "assistant"
	reply.Message = Message{param.Override[openai.ChatCompletionMessageParamUnion](m)}
	return reply
}

// known treats zeros as missing, which is what servers that do not count mean by them.
func (u usage) known() eval.Usage {
	var known eval.Usage
	if cost, ok := u.Cost.(float64); ok {
		known.CostUSD = &cost
	}
	switch {
	case u.Prompt != nil && u.Completion != nil && *u.Prompt > 0 && *u.Completion >= 0:
		// Gemini counts reasoning, which is billed as output, in the total alone.
		output := max(*u.Completion, u.Total-*u.Prompt)
		known.InputTokens, known.CachedTokens, known.OutputTokens = u.Prompt, u.Details.Cached, &output
		known.Tokens = new(*u.Prompt + output)
	case u.Total > 0:
		known.Tokens = &u.Total
	}
	return known.Plausible()
}
