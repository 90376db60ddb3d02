// Package scripted is an OpenAI-compatible endpoint whose answers come from a function, not a model.
// It serves the tests and the demo.
package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"lens/internal/plainjson"
)

// Server answers POST …/chat/completions and records each request.
type Server struct {
	script   func(Request) Reply
	mu       sync.Mutex
	requests []Request
}

// New returns a server that asks script for every answer, from many goroutines at once.
func New(script func(Request) Reply) *Server { return &Server{script: script} }

// Requests returns what has been asked so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Reply is one answer.
type Reply struct {
	Text      string
	Reasoning string
	Calls     []Call
	Truncated bool          // it hit the output cap
	Usage     *Usage        // nil estimates it from the lengths
	NoUsage   bool          // leaves usage out
	Delay     time.Duration // cut short when the client hangs up

	// A Status or a Body is sent instead of a completion.
	Status int
	Body   string
	Header http.Header
}

// Call is a tool call. Its arguments need not be valid JSON.
type Call struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Usage is what a reply says it cost.
type Usage struct {
	Input, Cached, Output int
	CostUSD               *float64
}

// CallTool is a reply that makes one call, with its arguments given as name, value, name, value…
func CallTool(name string, arguments ...string) Reply {
	object := map[string]string{}
	for pair := range slices.Chunk(arguments, 2) {
		object[pair[0]] = pair[1]
	}
	return Reply{Calls: []Call{{name, plainjson.Compact(object)}}}
}

// Fault is an error in the shape that OpenAI sends.
func Fault(status int, code, message string) Reply {
	return Reply{Status: status, Body: plainjson.Compact(object{"error": object{"code": code, "message": message}})}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/chat/completions") {
		http.NotFound(w, r)
		return
	}
	request := Request{Header: r.Header, URL: r.URL}
	var err error
	if request.Body, err = io.ReadAll(r.Body); err == nil {
		err = json.Unmarshal(request.Body, &request)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	request.Number = len(s.requests) + 1
	s.requests = append(s.requests, request)
	s.mu.Unlock()

	reply := s.script(request)
	select {
	case <-time.After(reply.Delay):
	case <-r.Context().Done():
		return
	}
	if reply.Status == 0 && reply.Body == "" {
		reply.Body = completion(request, reply)
	}
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.WriteString(w, reply.Body) // a client that has left needs no answer
}

type object = map[string]any

func completion(request Request, reply Reply) string {
	message, finish := object{"role": "assistant", "content": reply.Text}, "stop"
	if reply.Reasoning != "" {
		message["reasoning_content"] = reply.Reasoning
	}
	written := len(reply.Text) + len(reply.Reasoning)
	var calls []object
	for i, call := range reply.Calls {
		written += len(call.Name) + len(call.Arguments)
		calls = append(calls, object{"id": fmt.Sprintf("call_%d_%d", len(request.Messages), i), "type": "function", "function": call})
	}
	if calls != nil {
		message["tool_calls"], finish = calls, "tool_calls"
	}
	if reply.Truncated {
		finish = "length"
	}
	body := object{
		"id": "scripted", "object": "chat.completion", "model": request.Model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
	}
	if !reply.NoUsage {
		const bytesPerToken = 4
		u := cmp.Or(reply.Usage, &Usage{Input: len(request.Body)/bytesPerToken + 1, Output: written/bytesPerToken + 1})
		body["usage"] = object{
			"prompt_tokens": u.Input, "completion_tokens": u.Output, "total_tokens": u.Input + u.Output,
			"prompt_tokens_details": object{"cached_tokens": u.Cached}, "cost": u.CostUSD,
		}
	}
	return plainjson.Compact(body)
}
