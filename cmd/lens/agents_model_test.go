package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// vendorModel is a scripted model behind the four APIs that the coding agents speak.
type vendorModel struct {
	script func(request string, results int) move

	mu       sync.Mutex
	requests []vendorRequest
}

type vendorRequest struct{ headers, body string }

// move is a reply, a call if it has a tool, or an error if it has a status.
type move struct {
	text, tool string
	arguments  obj
	status     int
}

type obj = map[string]any

func encoded(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func (m *vendorModel) seen() []vendorRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

var toolResult = regexp.MustCompile(`"type":\s*"(tool_result|custom_tool_call_output)"|"role":\s*"tool"|"functionResponse"`)

func (m *vendorModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var events func(move, string) []obj
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost:
	case strings.HasSuffix(path, "/messages"):
		events = messagesEvents
	case strings.HasSuffix(path, "/responses"):
		events = responsesEvents
	case strings.HasSuffix(path, "/chat/completions"):
		events = chatEvents
	case strings.HasSuffix(path, ":streamGenerateContent"):
		events = geminiEvents
	}
	if events == nil {
		http.NotFound(w, r)
		return
	}
	data, _ := io.ReadAll(r.Body)
	body := string(data)
	m.mu.Lock()
	m.requests = append(m.requests, vendorRequest{fmt.Sprint(r.Header), body})
	m.mu.Unlock()
	results := len(toolResult.FindAllString(body, -1))
	next := m.script(body, results)
	if next.status != 0 {
		kind := map[int]string{http.StatusUnauthorized: "authentication_error", http.StatusTooManyRequests: "usage_limit_reached"}[next.status]
		http.Error(w, encoded(obj{"type": "error", "error": obj{"type": kind, "code": next.status, "message": "scripted"}}), next.status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events(next, fmt.Sprint("call_", results)) {
		if kind, ok := e["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encoded(e))
	}
	if strings.HasSuffix(r.URL.Path, "/completions") {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

// Each request costs 100 input and 20 output tokens.

func messagesEvents(m move, id string) []obj {
	block, delta, stop := obj{"type": "text", "text": ""}, obj{"type": "text_delta", "text": m.text}, "end_turn"
	if m.tool != "" {
		block, stop = obj{"type": "tool_use", "id": id, "name": m.tool, "input": obj{}}, "tool_use"
		delta = obj{"type": "input_json_delta", "partial_json": encoded(m.arguments)}
	}
	return []obj{
		{"type": "message_start", "message": obj{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": []obj{}, "usage": obj{"input_tokens": 100, "output_tokens": 1},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": obj{"stop_reason": stop}, "usage": obj{"output_tokens": 20}},
		{"type": "message_stop"},
	}
}

func responsesEvents(m move, id string) []obj {
	item := obj{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []obj{{"type": "output_text", "text": m.text}}}
	if m.tool != "" {
		// Codex has one tool, which runs JavaScript that calls the others.
		var argument any = m.arguments
		if patch, ok := m.arguments["patch"]; ok {
			argument = patch
		}
		item = obj{"type": "custom_tool_call", "id": "ctc_" + id, "call_id": id, "name": "exec",
			"input": fmt.Sprintf("text(JSON.stringify(await tools.%s(%s)))", m.tool, encoded(argument))}
	}
	return []obj{
		{"type": "response.created", "response": obj{"id": id}},
		{"type": "response.output_item.added", "output_index": 0, "item": item},
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": obj{"id": id, "usage": obj{"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}}},
	}
}

func chatEvents(m move, id string) []obj {
	delta, stop := obj{"role": "assistant", "content": m.text}, "stop"
	if m.tool != "" {
		stop = "tool_calls"
		delta[stop] = []obj{{"index": 0, "id": id, "type": "function", "function": obj{"name": m.tool, "arguments": encoded(m.arguments)}}}
	}
	chunk := func(choice, usage obj) obj {
		return obj{"id": id, "object": "chat.completion.chunk", "created": 1, "model": "gpt-4.1", "choices": []obj{choice}, "usage": usage}
	}
	return []obj{
		chunk(obj{"index": 0, "delta": delta}, nil),
		chunk(obj{"index": 0, "delta": obj{}, "finish_reason": stop}, obj{"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}),
	}
}

func geminiEvents(m move, _ string) []obj {
	part := obj{"text": m.text}
	if m.tool != "" {
		part = obj{"functionCall": obj{"name": m.tool, "args": m.arguments}}
	}
	return []obj{{
		"candidates":    []obj{{"content": obj{"role": "model", "parts": []obj{part}}, "finishReason": "STOP"}},
		"usageMetadata": obj{"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120},
	}}
}

// at reads a report.
func at(report, path string) string { return gjson.Get(report, path).String() }
