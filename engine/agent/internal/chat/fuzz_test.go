package chat

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"lens/engine/internal/testdir"
)

func FuzzReply(f *testing.F) {
	const key = "not-a/real-key"
	for _, body := range []string{
		`{"choices": [{"message": {"content": "<think>a</think> ` + key + `", "tool_calls": [{"function": {"name": "b", "arguments": {"c": 1}}}]}, "finish_reason": "length"}],
			"usage": {"prompt_tokens": 2, "completion_tokens": 1, "total_tokens": 4, "prompt_tokens_details": {"cached_tokens": 1}, "cost": 0.1}}`,
		`{"choices": [{"message": {"content": [{"text": "a"}], "reasoning": "b", "reasoning_details": [1]}}]}`,
		`{"choices": [{"message": {}}], "usage": {"prompt_tokens": 9223372036854775807, "completion_tokens": 1}}`,
		`{"choices": [{"message": {}}], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": -1}}}`,
		`{"error": {"message": "no such model, ` + key + `"}}`, "<html>",
	} {
		for _, odd := range testdir.Odd(body) {
			f.Add([]byte(odd), uint16(http.StatusTooManyRequests), "1.5")
		}
	}
	address, err := ParseAddress("http://model.test/v1", key)
	if err != nil {
		f.Fatal(err)
	}
	c := New(Config{Address: address, Model: "m"})
	f.Fuzz(func(t *testing.T, body []byte, status uint16, wait string) {
		reply, fault := c.read(body)
		texts := []string{reply.Text, reply.Reasoning, c.refusal(int(status), http.Header{"Retry-After": {wait}}, body).Message}
		if fault != nil {
			texts = append(texts, fault.Message)
		} else if _, err := json.Marshal(reply.Message.param); err != nil || !json.Valid(body) {
			t.Fatalf("it was read, and cannot be sent back: %v", err)
		}
		for _, call := range reply.Calls {
			if texts = append(texts, call.ID, call.Name, call.Arguments); call.ID == "" {
				t.Fatalf("no result can be matched to %+v", call)
			}
		}
		for _, text := range texts {
			if !utf8.ValidString(text) || strings.Contains(text, key) {
				t.Fatalf("%q is not fit to store", text)
			}
		}
		for _, n := range []*int{reply.Usage.Tokens, reply.Usage.InputTokens, reply.Usage.CachedTokens, reply.Usage.OutputTokens} {
			if n != nil && *n < 0 {
				t.Fatalf("it counts %d tokens", *n)
			}
		}
	})
}
