package lint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/unicode/norm"

	"lens/engine/internal/spelling"
	"lens/engine/skill"
	"lens/internal/words"
)

// Who reads a SKILL.md, as findings name them.
const (
	reference   = "skills-ref" // the specification's own validator
	upload      = "claude.ai"
	creator     = "skill-creator"
	claudeCode  = "Claude Code"
	skillsEvals = "skills-evals"
	sdk         = "agentskills-sdk"
	skillLens   = "skill-lens"
)

const (
	maxName          = 64
	maxCompatibility = 500
	maxListing       = 1536 // description and when_to_use together, in Claude Code
)

var (
	specKeys   = []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
	vendorKeys = []string{"when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable", "disallowed-tools",
		"model", "effort", "context", "agent", "background", "hooks", "paths", "shell"}
)

// skill checks the Agent Skills specification, and the fields that agents add to it.
func (c *checker) skill() {
	header := c.a.Header
	if base := filepath.Base(c.a.Path); base != "SKILL.md" {
		c.report(should("file-name", "rename it to SKILL.md"), 0, "the file is called %s, which most agents do not look for", base)
	}
	c.name()
	c.description(must("no-description", "say what the skill does and when to use it"), skill.MaxDescription)
	if d := header.Get("description"); strings.ContainsAny(d.Text, "<>") {
		c.report(note("angle-brackets", "reword it, if you package the skill with skill-creator", creator), d.Line, "the description holds < or >")
	}
	c.text(header.Get("license"))
	c.compatibility(header.Get("compatibility"))
	c.metadata(header.Get("metadata"))
	if tools := header.Get("allowed-tools"); tools.Shape == skill.Mapping {
		c.text(tools)
	} else if tools.Shape == skill.List {
		c.report(note("tools-list", "join them with spaces, if other agents must read them"), tools.Line, "allowed-tools is a list, which Claude Code reads, but the specification asks for text")
	}
	c.keys()
	c.vendorValues()
}

func (c *checker) name() {
	f, dir := c.a.Header.Get("name"), c.inv.Abs(c.a.Dir())
	name, folder := norm.NFKC.String(f.Text), norm.NFKC.String(filepath.Base(dir))
	switch {
	case !c.text(f):
		return
	case name == "":
		c.report(must("no-name", "add name: "+skill.Slug(folder), reference, creator, skillsEvals, sdk), max(f.Line, 1), "there is no name")
		return
	case utf8.RuneCountInString(name) > maxName:
		c.report(must("name-too-long", "shorten it, and the folder's name with it"), f.Line, "the name has %d characters, and the limit is %d", utf8.RuneCountInString(name), maxName)
	case !isSpecName(name):
		c.report(must("not-kebab", "use small letters, digits and single hyphens, as in "+skill.Slug(words.Either(isSpecName(folder), folder, name))), f.Line, "%q is not a valid name", name)
	case name != skill.Slug(name):
		c.report(note("name-not-ascii", "use a to z, if you package the skill with skill-creator", creator, skillsEvals), f.Line, "the name has letters outside ASCII")
	}
	if name == folder {
		return
	}
	r := must("name-mismatch", "rename the folder or the skill", reference, skillsEvals, sdk)
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || skill.IsPacked(c.inv.Root) && c.a.Dir() == filepath.Clean(c.inv.Root) {
		// Whoever clones or unpacks it chooses this folder's name.
		r = note(r.code, "install it in a folder called "+name, r.rejectedBy...)
	}
	c.report(r, f.Line, "the name is %s, but the folder is called %s", name, folder)
}

func isSpecName(name string) bool {
	for part := range strings.SplitSeq(name, "-") {
		if part == "" || strings.ContainsFunc(part, func(r rune) bool { return unicode.IsUpper(r) || !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
			return false
		}
	}
	return true
}

func (c *checker) compatibility(f skill.Field) {
	switch n := utf8.RuneCountInString(f.Text); {
	case f.Shape == skill.Mapping || f.Shape == skill.List:
		c.report(must("wrong-type", "write it as one sentence", reference, creator), f.Line, "compatibility must be text, not %s", f.Shape)
	case n > maxCompatibility:
		c.report(must("compatibility-too-long", "move the detail into the body", reference, creator), f.Line, "compatibility has %d characters, and the limit is %d", n, maxCompatibility)
	case n == 0 && f.Line > 0:
		c.report(should("empty-field", "fill it in, or remove it"), f.Line, "compatibility is empty")
	}
}

func (c *checker) metadata(f skill.Field) {
	if f.Line > 0 && f.Shape != skill.Mapping && f.Shape != skill.Empty {
		c.report(must("wrong-type", "write indented key: value lines under it"), f.Line, "metadata must be a mapping, not %s", f.Shape)
	} else if i := slices.IndexFunc(f.Items, func(item skill.Field) bool { return item.Shape != skill.Text }); i >= 0 {
		c.report(note("metadata-not-text", "put values in quotes, if other agents must read them"), f.Items[i].Line,
			"metadata.%s is %s, but the specification asks for text", f.Items[i].Key, f.Items[i].Shape)
	}
}

// keys reports those outside the specification, in one finding for each sort.
func (c *checker) keys() {
	var vendor, unknown []skill.Field
	for _, f := range c.a.Header.Items {
		switch {
		case slices.Contains(specKeys, f.Key):
		case slices.Contains(vendorKeys, f.Key):
			vendor = append(vendor, f)
		case meantKey(f.Key) != "":
			c.report(should("misspelt-key", "write "+meantKey(f.Key), reference, creator, upload), f.Line, "agents ignore the key %s", f.Key)
		default:
			unknown = append(unknown, f)
		}
	}
	if len(vendor) > 0 {
		c.report(note("vendor-field", "nothing, unless you upload the skill", reference, creator, upload), vendor[0].Line, "%s read by Claude Code, but not in the specification", keysAre(vendor))
	}
	if len(unknown) > 0 {
		r := should("unknown-key", "move under metadata", reference, creator, upload)
		if c.a.Header.Get("version").Shape == skill.Literal {
			r.rejectedBy = append(r.rejectedBy, sdk, skillLens)
		}
		c.report(r, unknown[0].Line, "%s not in the specification", keysAre(unknown))
	}
}

func keysAre(fields []skill.Field) string {
	var keys []string
	for _, f := range fields[:min(len(fields), 10)] {
		keys = append(keys, f.Key)
	}
	return english.WordSeries(keys, "and") + english.PluralWord(len(keys), " is", " are")
}

// meantKey returns the known key that key is a slip for, or "".
func meantKey(key string) string { return spelling.Nearest(key, slices.Concat(specKeys, vendorKeys)) }

var vendorChoices = [][]string{{"effort", "low", "medium", "high", "xhigh", "max"}, {"context", "fork"}, {"shell", "bash", "powershell"}}

func (c *checker) vendorValues() {
	header := c.a.Header
	c.flags("disable-model-invocation", "user-invocable", "background")
	for _, choices := range vendorChoices {
		if f := header.Get(choices[0]); f.Line > 0 && !slices.Contains(choices[1:], f.Text) {
			c.report(should("vendor-value", "use "+english.WordSeries(choices[1:], "or")), f.Line, "Claude Code is not known to take this value of %s", f.Key)
		}
	}
	if f := header.Get("argument-hint"); f.Shape == skill.List {
		c.report(should("vendor-value", "put it in quotes"), f.Line, "argument-hint is read as a list, because of its brackets")
	}
	if f := header.Get("when_to_use"); f.Text != "" && utf8.RuneCountInString(f.Text+c.a.Description) > maxListing {
		c.report(should("listing-too-long", "shorten them"), f.Line, "Claude Code cuts description and when_to_use at %d characters together", maxListing)
	}
	if invocable, set := header.Get("user-invocable").Bool(); set && !invocable && c.a.Explicit {
		c.report(should("unreachable", "remove one of the two"), header.Get("user-invocable").Line, "with disable-model-invocation on and user-invocable off, nobody can invoke the skill")
	}
}
