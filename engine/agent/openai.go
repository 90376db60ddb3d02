package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"lens/engine/agent/internal/chat"
	"lens/engine/eval"
)

// DefaultRetries is a good value for Endpoint.Retries.
const DefaultRetries = 3

const (
	// openAIVersion goes up when the prompts, tools or caps change, so that old trials are not reused.
	openAIVersion = "1"

	defaultRequestTime = 5 * time.Minute
	maxOutputTokens    = 16384 // in each reply
)

// Endpoint is a model behind an OpenAI-compatible API.
type Endpoint struct {
	BaseURL string // OpenAI's own if empty
	Key     string // only OpenAI's own endpoint insists on one
	Model   string

	Temperature *float64      // nil leaves it to the server
	Retries     int           // after the first attempt
	Timeout     time.Duration // for each attempt; 0 is five minutes
}

// Address is the base URL as Setup gives it: in one spelling, and without secrets. It is empty if that is no URL.
func (e Endpoint) Address() string {
	address, _ := chat.ParseAddress(e.BaseURL, "")
	return address.String()
}

// OpenAI is a model with tools, behind any OpenAI-compatible endpoint. It is an Agent and a Model.
type OpenAI struct {
	client      *chat.Client
	permissions Permissions
}

// NewOpenAI makes no request. Its error is a *StopError. A missing key is left for Ready to say, since a dry run can do without it.
func NewOpenAI(e Endpoint) (*OpenAI, error) {
	model := strings.TrimSpace(e.Model)
	if model == "" {
		return nil, &StopError{"no model is named; give one with --model"}
	}
	address, err := chat.ParseAddress(e.BaseURL, e.Key)
	if err != nil {
		return nil, &StopError{err.Error()}
	}
	return &OpenAI{client: chat.New(chat.Config{
		Address: address, Model: model, Temperature: e.Temperature, Retries: e.Retries,
		Timeout:   cmp.Or(e.Timeout, defaultRequestTime),
		MaxTokens: maxOutputTokens,
	})}, nil
}

// Ready says, as a *StopError, what keeps it from making requests.
func (o *OpenAI) Ready() error {
	if o.client.Address.LacksKey() {
		return &StopError{"OpenAI's endpoint needs a key; set OPENAI_API_KEY, or name another endpoint with --base-url"}
	}
	return nil
}

// Setup names the endpoint without its credentials or query.
func (o *OpenAI) Setup() eval.Setup {
	var settings []string
	if t := o.client.Temperature; t != nil {
		settings = append(settings, fmt.Sprintf("temperature=%g", *t))
	}
	if o.permissions.Code {
		settings = append(settings, o.permissions.setting())
	}
	return eval.Setup{
		Agent: "openai", AgentVersion: openAIVersion,
		Endpoint: o.client.Address.String(), Model: o.client.Model, Settings: strings.Join(settings, " "),
	}
}

// Meets is true for mock tools, and for a shell where code may run.
func (o *OpenAI) Meets(need eval.Need) bool {
	return need.Kind == eval.NeedMockTools || need.Kind == eval.NeedShell && o.permissions.Code
}

// Allow returns the same agent with other permissions. It has none at first.
func (o *OpenAI) Allow(p Permissions) *OpenAI { return &OpenAI{o.client, p} }

// Permitted says what the agent may do.
func (o *OpenAI) Permitted() string {
	if o.permissions.Code {
		return "read and write files in the trial's folder; run commands " + o.permissions.Commands()
	}
	return "read and write files in the trial's folder; no commands"
}

// Ping finds out, for free, whether the endpoint answers and takes the key.
func (o *OpenAI) Ping(ctx context.Context) error {
	if err := o.Ready(); err != nil {
		return err
	}
	return o.client.Address.Ping(ctx)
}

// Ask puts one question to the model.
func (o *OpenAI) Ask(ctx context.Context, q Question) (Reply, error) {
	if err := o.Ready(); err != nil {
		return Reply{}, err
	}
	reply, err := o.client.Complete(ctx, chat.Request{
		Messages: []chat.Message{chat.System(q.System), chat.User(q.User)},
		Schema:   q.Schema,
	})
	if stop := asStop(err); stop != nil {
		return Reply{}, stop
	}
	return Reply{Text: reply.Text, Truncated: reply.Truncated, Usage: reply.Usage}, err
}

func asStop(err error) *StopError {
	if fault, ok := errors.AsType[*chat.Fault](err); ok && fault.Stop {
		return &StopError{fault.Message}
	}
	return nil
}
