package mcpserver

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"lens/engine/catalog"
	"lens/engine/eval"
	"lens/engine/skill"
	"lens/internal/words"
)

// Limits on one answer.
const (
	pageBytes    = 64 << 10 // of a tool's text
	maxFileNames = 200
	maxBlobBytes = 10 << 20
)

// The name is in the path, since a URL's host cannot hold every name.
const uriPrefix = "skill:///"

func uriOf(e catalog.Entry) string { return uriPrefix + url.PathEscape(e.Name) + "/SKILL.md" }

// offer makes the entries the skills that can be loaded, and lists each as a resource.
func (s *Server) offer(entries []catalog.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	same := func(a, b catalog.Entry) bool { return a.Name == b.Name && a.Description == b.Description }
	if !slices.EqualFunc(s.entries, entries, same) {
		for _, e := range s.entries {
			s.mcp.RemoveResources(uriOf(e))
		}
		for _, e := range entries {
			s.mcp.AddResource(&mcp.Resource{URI: uriOf(e), Name: e.Name, Description: e.Description, MIMEType: "text/markdown"}, s.readResource)
		}
	}
	s.entries = entries
}

func (s *Server) refresh(ctx context.Context) ([]catalog.Entry, []eval.Problem, error) {
	entries, problems, err := catalog.Read(ctx, s.source, s.filter)
	if err == nil {
		s.offer(entries)
	}
	return entries, problems, err
}

// load reads a skill as it is now, so that an agent sees its own edits.
func (s *Server) load(ctx context.Context, name string) (*skill.Skill, error) {
	s.mu.Lock()
	entries := s.entries
	s.mu.Unlock()
	named := func(e catalog.Entry) bool { return e.Name == name }
	if !slices.ContainsFunc(entries, named) {
		var err error
		if entries, _, err = s.refresh(ctx); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(entries, named); i >= 0 {
		return skill.Load(ctx, s.source, entries[i].ID)
	}
	return nil, fmt.Errorf("there is no skill %q; list_skills names them", name)
}

func (s *Server) file(ctx context.Context, name, file string) (eval.File, error) {
	loaded, err := s.load(ctx, name)
	if err != nil {
		return eval.File{}, err
	}
	if file = path.Clean(file); file == "SKILL.md" {
		file = loaded.File
	}
	found, ok := eval.FindFile(loaded.Files, file)
	if !ok {
		return found, fmt.Errorf("%s has no file %q; load_skill lists its files", name, file)
	}
	return found, nil
}

type skillArgs struct {
	Name string `json:"name" jsonschema:"the skill's name, as list_skills gives it"`
}

type fileArgs struct {
	Name   string `json:"name" jsonschema:"the skill's name"`
	Path   string `json:"path" jsonschema:"the file's path in the skill, such as references/forms.md"`
	Offset int    `json:"offset,omitempty" jsonschema:"the byte to go on from, in a long file"`
}

func text(answer string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer}}}
}

func (s *Server) addSkillTools() {
	mcp.AddTool(s.mcp, readOnly("list_skills", "List each skill's name and description."), s.listSkills)
	mcp.AddTool(s.mcp, readOnly("load_skill", "Get a skill's instructions, and the names of its other files."), s.loadSkill)
	mcp.AddTool(s.mcp, readOnly("read_skill_file", "Read a text file that a skill bundles."), s.readSkillFile)
	s.mcp.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: uriPrefix + "{name}/{+path}", Name: "skill-file", Description: "Any file of a skill."}, s.readResource)
}

func (s *Server) listSkills(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	entries, problems, err := s.refresh(ctx)
	if err != nil {
		return nil, nil, err
	}
	listing, _, err := catalog.XML.Write(entries, 0)
	if len(problems) > 0 {
		listing += "\nLeft out:\n" + eval.Problems(problems).Error()
	}
	return text(listing), nil, err
}

func (s *Server) loadSkill(ctx context.Context, _ *mcp.CallToolRequest, args skillArgs) (*mcp.CallToolResult, any, error) {
	loaded, err := s.load(ctx, args.Name)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, f := range loaded.Files {
		if f.Path != loaded.File {
			names = append(names, f.Path)
		}
	}
	if more := len(names) - maxFileNames; more > 0 {
		names = append(names[:maxFileNames], "and "+words.Count(more, "more file"))
	}
	if len(names) == 0 {
		return text(loaded.Body), nil, nil
	}
	return text(loaded.Body + "\n\n---\nFiles of this skill, for read_skill_file:\n- " + strings.Join(names, "\n- ")), nil, nil
}

func (s *Server) readSkillFile(ctx context.Context, _ *mcp.CallToolRequest, args fileArgs) (*mcp.CallToolResult, any, error) {
	file, err := s.file(ctx, args.Name, args.Path)
	if err != nil {
		return nil, nil, err
	}
	content, isText := skill.TextOf(file)
	if !isText {
		return nil, nil, fmt.Errorf("%s is not text; read it as the resource %s%s/%s", file.Path, uriPrefix, url.PathEscape(args.Name), file.Path)
	}
	return page(content, args.Offset)
}

// page returns as much of content as one answer holds, and says where to go on.
func page(content string, offset int) (*mcp.CallToolResult, any, error) {
	if offset < 0 || offset > len(content) {
		return nil, nil, fmt.Errorf("offset must be from 0 to %d", len(content))
	}
	end := words.CharStart(content, offset+pageBytes)
	if end == len(content) {
		return text(content[offset:]), nil, nil
	}
	return text(fmt.Sprintf("%s\n[%d bytes follow; call again with offset %d]", content[offset:end], len(content)-end, end)), nil, nil
}

func (s *Server) readResource(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	name, rest, _ := strings.Cut(strings.TrimPrefix(uri, uriPrefix), "/")
	name, _ = url.PathUnescape(name)
	rest, _ = url.PathUnescape(rest)
	file, err := s.file(ctx, name, rest)
	if err != nil {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	if file.Size > maxBlobBytes {
		return nil, fmt.Errorf("%s is over %d MiB", file.Path, maxBlobBytes>>20)
	}
	contents := &mcp.ResourceContents{URI: uri, MIMEType: "application/octet-stream", Blob: file.Data}
	if content, isText := skill.TextOf(file); isText {
		contents = &mcp.ResourceContents{URI: uri, MIMEType: "text/plain", Text: content}
		if strings.EqualFold(path.Ext(file.Path), ".md") {
			contents.MIMEType = "text/markdown"
		}
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}
