package chat

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"
)

// Request is a conversation so far.
type Request struct {
	Messages []Message
	Tools    []Tool
	Schema   json.RawMessage // of the reply, for servers that take one
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

// Message is one turn of a conversation.
type Message struct {
	param openai.ChatCompletionMessageParamUnion
}

// System is the system prompt.
func System(text string) Message { return Message{openai.SystemMessage(text)} }

// User is a message from the user.
func User(text string) Message { return Message{openai.UserMessage(text)} }

// Assistant is words put in the model's mouth.
func Assistant(text string) Message { return Message{openai.AssistantMessage(text)} }

// Result is what a tool returned.
func Result(callID, text string) Message { return Message{openai.ToolMessage(text, callID)} }

// dialect is how a server wants to be asked.
type dialect struct {
	completionTokens bool // it wants max_completion_tokens, not max_tokens
	noCap            bool // the model's own limit is below ours
	noSchema         bool
}

var aboutTheCap = regexp.MustCompile(`max_tokens|max_completion_tokens|in the completion`)

// adapt changes d to meet a complaint, and reports whether there was anything left to change.
func (d *dialect) adapt(fault *Fault, request Request) bool {
	switch {
	case fault.Stop, fault.status != http.StatusBadRequest && fault.status != http.StatusUnprocessableEntity:
		return false
	case !d.completionTokens && strings.Contains(fault.Message, "max_completion_tokens"):
		d.completionTokens = true
	case !d.noCap && aboutTheCap.MatchString(fault.Message):
		d.noCap = true
	case !d.noSchema && request.Schema != nil:
		d.noSchema = true
	default:
		return false
	}
	return true
}

func (c *Client) params(request Request, d dialect) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: c.Model}
	for _, m := range request.Messages {
		params.Messages = append(params.Messages, m.param)
	}
	for _, tool := range request.Tools {
		// The typed form takes the schema as a map, which would reorder its properties.
		function := param.Override[shared.FunctionDefinitionParam](tool)
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(function))
	}
	if c.Temperature != nil {
		params.Temperature = openai.Float(*c.Temperature)
	}
	switch {
	case d.noCap:
	case d.completionTokens:
		params.MaxCompletionTokens = openai.Int(int64(c.MaxTokens))
	default:
		params.MaxTokens = openai.Int(int64(c.MaxTokens))
	}
	if request.Schema != nil && !d.noSchema {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Strict: openai.Bool(true), Schema: request.Schema},
		}
	}
	return params
}
