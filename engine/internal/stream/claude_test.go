package stream

import (
	"reflect"
	"testing"

	"lens/engine/eval"
)

func TestClaudeSession(t *testing.T) {
	s := Claude(`{"type":"system","subtype":"permission_denied","message":"no"}
{"type":"system","subtype":"init","model":"first","claude_code_version":"2.1"}
{"type":"assistant","message":{"model":"fallback","usage":{"input_tokens":999},"content":[{"type":"thinking","thinking":"hm"},{"type":"tool_use","id":"a","name":"Skill","input":{"skill":"gone"}},{"type":"tool_use","id":"b","name":"Skill","input":{"skill":"notes"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"unknown"},{"type":"tool_result","tool_use_id":"b","content":[{"type":"text","text":"ok"},{"type":"image"}]}]}}
{"type":"user","isSynthetic":true,"message":{"content":"body"}}
{"type":"assistant","message":{"cont
{"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}}
{"type":"assistant","parent_tool_use_id":"c","message":{"model":"small","content":[{"type":"text","text":"aside"}]}}
{"type":"result","subtype":"success","usage":{"input_tokens":10,"cache_read_input_tokens":5,"cache_creation_input_tokens":2,"output_tokens":3}}
`)
	var kinds []eval.PartKind
	for _, p := range s.Transcript {
		kinds = append(kinds, p.Kind)
	}
	got := []any{kinds, s.Transcript[4].Text, s.Transcript.Output(), s.Model, s.Skills, *s.Usage.Tokens, s.Usage.CostUSD == nil, s.BadLines, s.Ended, s.Error}
	want := []any{
		[]eval.PartKind{"reasoning", "call", "call", "result", "result", "event", "reply", "event"},
		"ok\n[image]", "Done.", "fallback", []string{"notes"}, 20, true, []int{6}, true, "",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestClaudeErrorIsNoReply(t *testing.T) {
	s := Claude(`{"type":"assistant","message":{"model":"<synthetic>","content":[{"type":"text","text":"API Error: 400"}]}}
{"type":"result","subtype":"success","is_error":true,"result":"API Error: 400"}`)
	if s.Error != "API Error: 400" || s.Transcript.Final() >= 0 || s.Model != "" || s.Usage.Tokens != nil {
		t.Errorf("got %+v", s)
	}
}
