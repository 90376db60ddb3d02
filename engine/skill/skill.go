// Package skill reads skills: from a working folder, a git ref or a stored revision.
//
// An error about the user's files is an [eval.Problem].
package skill

import (
	"cmp"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/frontmatter"
	"lens/engine/internal/layout"
	"lens/engine/internal/textfile"
)

// Skill is a skill as an agent meets it.
type Skill struct {
	Name        string      // from the front matter, else the folder's
	Description string      // from the front matter, else the body's first line
	Body        string      // what follows the front matter, with line feeds
	BodyLine    int         // where Body starts in File, from 1
	File        string      // SKILL.md, as it is spelled
	Files       []eval.File // the revision's, sorted by path, File among them
}

const (
	maxHeaderBytes = 256 << 10
	noMainFile     = "holds no SKILL.md; name a skill's folder, or add the file"
)

// Parse reads the skill that a revision's files hold. It is as lenient as agents are: only a
// SKILL.md that cannot be decoded, or whose front matter is beyond repair, is an error.
func Parse(files []eval.File, folderName string) (*Skill, error) {
	return parse(files, folderName, folderName)
}

// parse names dir in its problems.
func parse(files []eval.File, folderName, dir string) (*Skill, error) {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	file, ok := eval.FindFile(files, layout.MainFile(paths))
	if !ok {
		return nil, eval.Problem{Path: dir, Message: noMainFile}
	}
	s := &Skill{File: file.Path, Files: files}
	if err := s.decode(file.Data); err != nil {
		return nil, textfile.Problem(join(dir, file.Path), err)
	}
	s.Name = cmp.Or(s.Name, folderName)
	if s.Description == "" {
		first, _, _ := strings.Cut(s.Body, "\n")
		s.Description = strings.TrimSpace(strings.TrimLeft(first, "#"))
	}
	return s, nil
}

func (s *Skill) decode(data []byte) error {
	text, err := textfile.Decode(data)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		return &textfile.Error{Message: "is empty; write the skill's instructions in it"}
	}
	parts, err := frontmatter.Split(text)
	if err != nil {
		return &textfile.Error{Line: 1, Message: err.Error()}
	}
	// Editors differ on how a file ends, and the agent should not see the difference.
	s.Body, s.BodyLine = strings.TrimRight(parts.Body, " \t\n"), parts.BodyLine
	header, _, fault := parseHeader(parts.Header)
	if fault != nil {
		return &textfile.Error{Line: fault.Line, Message: fault.Message}
	}
	name, description := header.Get("name"), header.Get("description")
	for _, f := range []Field{name, description} {
		if f.Shape == List || f.Shape == Mapping {
			return &textfile.Error{Line: f.Line, Message: f.Key + " must be text; put its value in quotes"}
		}
	}
	s.Name, s.Description = name.Text, description.Text
	return nil
}
