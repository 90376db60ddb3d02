package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const checkout = "../.."

// page is what the tests need of a Markdown file.
type page struct {
	name                  string // from the checkout's top
	blocks                []block
	spans, links, anchors []string
}

type block struct{ language, info, text string }

// pages reads the README, the manual, and the skill that teaches an agent to use lens.
func pages(t *testing.T) (all []page) {
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/using-lens/*.md", "examples/using-lens/references/*.md"} {
		paths, err := filepath.Glob(filepath.Join(checkout, pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s (%v)", pattern, err)
		}
		for _, path := range paths {
			all = append(all, readPage(t, path))
		}
	}
	return all
}

func readPage(t *testing.T, path string) page {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := page{name: strings.TrimPrefix(filepath.ToSlash(path), checkout+"/")}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	_ = ast.Walk(markdown.Parser().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			if n.Info == nil {
				t.Fatalf("%s has a block that names no language", p.name)
			}
			p.blocks = append(p.blocks, block{string(n.Language(source)), string(n.Info.Value(source)), string(n.Lines().Value(source))})
		case *ast.CodeBlock:
			t.Errorf("%s has an indented block, which no test would read", p.name)
		case *ast.CodeSpan:
			first, last := n.FirstChild().(*ast.Text), n.LastChild().(*ast.Text)
			p.spans = append(p.spans, string(source[first.Segment.Start:last.Segment.Stop]))
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			id, _ := n.AttributeString("id")
			p.anchors = append(p.anchors, fmt.Sprintf("%s", id))
		}
		return ast.WalkContinue, nil
	})
	return p
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, p := range pages(t) {
		for _, to := range p.links {
			if strings.HasPrefix(to, "https://") {
				continue
			}
			file, anchor, _ := strings.Cut(to, "#")
			path := filepath.Join(checkout, p.name)
			if file != "" {
				path = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(path); err != nil || anchor != "" && !slices.Contains(readPage(t, path).anchors, anchor) {
				t.Errorf("%s: %s leads nowhere", p.name, to)
			}
		}
	}
}

func TestEveryPageIsListed(t *testing.T) {
	readme, index := readPage(t, checkout+"/README.md"), readPage(t, checkout+"/docs/README.md")
	for _, p := range pages(t) {
		name, inManual := strings.CutPrefix(p.name, "docs/")
		if inManual && p.name != index.name && (!slices.Contains(index.links, name) || !slices.Contains(readme.links, p.name)) {
			t.Errorf("README.md and docs/README.md must both list %s", name)
		}
	}
}

// invocation finds lens's arguments in a line of shell.
var invocation = regexp.MustCompile(`(?:^|<\(|-- )(?:lens|go run \./cmd/lens) ([^|&#)]*)`)

func TestEveryCommandLineParses(t *testing.T) {
	text := new(app).command().Example
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			if b.language == "sh" {
				text += "\n" + b.text
			}
		}
	}
	for line := range strings.Lines(text) {
		if found := invocation.FindStringSubmatch(strings.TrimSpace(line)); found != nil {
			if err := parse(t, found[1]); err != nil {
				t.Errorf("lens %s: %v", found[1], err)
			}
		}
	}
}

// find returns the command that a line names, with its other arguments.
func find(line string) (*cobra.Command, []string, error) {
	args, err := shellquote.Split(line)
	if err != nil {
		return nil, nil, err
	}
	root := new(app).command()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	cmd, args, err := root.Find(args)
	cmd.InitDefaultHelpFlag()
	return cmd, args, err
}

// parse does all that a command does with its line before it starts work.
func parse(t *testing.T, line string) error {
	cmd, args, err := find(line)
	if err == nil {
		err = cmd.ParseFlags(args)
	}
	if err != nil {
		return err
	}
	if err := cmd.ValidateArgs(cmd.Flags().Args()); err != nil {
		return err
	}
	if _, err := settings(cmd, t.TempDir()); err != nil {
		return err
	}
	return cmd.ValidateFlagGroups()
}

var (
	flagName = regexp.MustCompile(`(?:^|\s)--([a-z-]+)`)
	// otherFlags belong to servers and tools that the manual speaks of.
	otherFlags = []string{"jinja", "enable-auto-tool-choice", "tool-call-parser", "keep-temp", "legacy"}
)

// In a sentence a command may lack arguments or have placeholders, so only the names are checked.
func TestEveryQuotedCommandAndFlagExists(t *testing.T) {
	anyCommands := slices.Clone(otherFlags)
	root := new(app).command()
	for _, cmd := range append(root.Commands(), root) {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { anyCommands = append(anyCommands, f.Name) })
	}
	for _, p := range pages(t) {
		for _, span := range p.spans {
			exists := func(name string) bool { return slices.Contains(anyCommands, name) }
			switch line, isOurs := strings.CutPrefix(span, "lens "); {
			case isOurs && !strings.HasPrefix(line, "COMMAND"):
				cmd, _, err := find(line)
				if err != nil {
					t.Errorf("%s: %s: %v", p.name, span, err)
				}
				exists = func(name string) bool { return cmd.Flag(name) != nil }
			case !strings.HasPrefix(span, "--") || p.name == "docs/coming-from.md":
				continue
			}
			for _, name := range flagName.FindAllStringSubmatch(span, -1) {
				if !exists(name[1]) {
					t.Errorf("%s: %s: there is no such flag", p.name, span)
				}
			}
		}
	}
}
