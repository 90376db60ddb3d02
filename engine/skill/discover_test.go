package skill

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lens/engine/eval"
	"lens/engine/internal/testdir"
)

func TestDiscover(t *testing.T) {
	dir := testdir.New(t, testdir.Files{
		".git": "", "AGENTS.md": "a", "CLAUDE.md": "-> AGENTS.md", "web/AGENTS.md": "b", "docs/agents.md": "a page",
		".github/copilot-instructions.md":         "c",
		".github/instructions/ts.instructions.md": "---\napplyTo: '**/*.{ts,tsx}, *.js'\n---\nd",
		".github/agents/README.md":                "", ".github/agents/docs.md": "---\nname: Docs Writer\n---\n", ".github/prompts/notes.prompt.md": "",
		".claude/agents/tester.md": "", ".claude/commands/ship.md": "", ".claude/rules/go.md": "---\npaths:\n  - '*.go'\n---\n",
		".cursor/rules/deep/api.mdc":     "---\ndescription: d\nglobs: *.php\nalwaysApply: true\n---\n",
		"kit/.claude-plugin/plugin.json": "{}", "kit/agents/scout.md": "", "other/agents/page.md": "",
		"skills/build/SKILL.md": "", "skills/build/assets/AGENTS.md": "a template", "skills/build/loop": "-> ../..", ".claude/skills": "-> ../skills",
		"skills/old/SKILL.md": "", "dist/pdf/SKILL.md": "", "node_modules/x/AGENTS.md": "",
	})
	artifacts, problems := Discover(dir, func(path string) bool { return strings.Contains(path[len(dir):], "old") })
	var got []string
	for _, a := range artifacts {
		got = append(got, fmt.Sprint(a.Key(), " ", a.Routing, a.Globs))
	}
	want := []string{
		"claude-agent:tester description[]", "prompt:ship manual[]", "instructions:go glob[*.go]", "cursor-rule:api always[]",
		"copilot-agent:Docs Writer description[]", "instructions:copilot-instructions always[]", "instructions:ts glob[**/*.{ts,tsx} *.js]",
		"prompt:notes manual[]", "instructions:AGENTS always[]", "claude-agent:scout description[]", "skill:build description[]", "instructions:web/AGENTS always[]",
	}
	if !slices.Equal(got, want) || len(problems) > 0 {
		t.Errorf("got\n%s\n%v", strings.Join(got, "\n"), problems)
	}
}

func TestALinkOutOfTheProjectIsNotRead(t *testing.T) {
	dir := testdir.New(t, testdir.Files{"private.md": "private", "project/.git": "", "project/AGENTS.md": "-> ../private.md"})
	if artifacts, _ := Discover(dir+"/project", nil); len(artifacts) != 1 || artifacts[0].Fault == nil || artifacts[0].Text != "" {
		t.Errorf("got %+v", artifacts)
	}
}

func TestCursorGlobsInEverySpelling(t *testing.T) {
	for _, globs := range []string{" *.ts, src/**", "*.ts,src/**", ` "*.ts, src/**"`, ` "*.ts", "src/**"`, ` ["*.ts", 'src/**']`, " [*.ts, src/**]", "\n  - *.ts\n  - \"src/**\"", "\n- '*.ts'\n- src/**"} {
		a := ParseArtifact(eval.KindCursorRule, "api", "api.mdc", []byte("---\ndescription: >\n  Use for: the\n  API\nglobs:"+globs+"\nalwaysApply: false # for now\n---\nBody"))
		if !slices.Equal(a.Globs, []string{"*.ts", "src/**"}) || a.Description != "Use for: the API" || a.Body != "Body" {
			t.Errorf("globs:%s gave %q and %q", globs, a.Globs, a.Description)
		}
	}
}

func TestAPlainHeaderIsReadAsYAMLWould(t *testing.T) {
	piece := rapid.SampledFrom([]string{"name", "Fills forms", "Fills forms", " ", ":", "#", "'", `"`, "-", "é", "true", "null", "1", "\t", "\u2028", "\u0085", "\u00a0", "[", "&a", "|", "%", "\n", "\n  "})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 3), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		header := "\nname" + rapid.OneOf(rapid.Just(""), text).Draw(t, "key") + ": " + rapid.SampledFrom([]string{"", "Fills "}).Draw(t, "start") + text.Draw(t, "value") + "\n"
		wantPlainAsYAML(t, header)
	})
}

func wantPlainAsYAML(t rapid.TB, header string) {
	got, ok := parsePlain(header)
	if !ok {
		return
	}
	doc, fault := parseYAML(header)
	if fault != nil {
		t.Fatalf("%q was read, but YAML says %v", header, fault)
	}
	if want := new(expansion).field(doc.Content[0], 0); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q gave %+v, want %+v", header, got, want)
	}
}
