package markup

import (
	"embed"
	"sort"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/a-h/templ"
	"github.com/alecthomas/chroma/v2"
)

// maxColoured is how many bytes of code in one text get syntax colours. The rest is shown plain.
const maxColoured = 12_000

// colourTime ends the colouring of code that a lexer takes cubic time on, such as thousands of blank lines.
const colourTime = time.Second

// A few of chroma's lexers, since importing them all would slow every start of the program.
//
//go:embed lexers/*.xml
var definitions embed.FS

// languages maps a file's extension or a fence's tag to a lexer. Java's does for comments,
// strings and numbers in the whole C family.
var languages = map[string]string{
	"py": "python", "python": "python", "js": "javascript", "jsx": "javascript", "mjs": "javascript", "javascript": "javascript",
	"ts": "typescript", "tsx": "typescript", "typescript": "typescript", "json": "json", "jsonl": "json", "yaml": "yaml", "yml": "yaml",
	"sh": "bash", "bash": "bash", "shell": "bash", "zsh": "bash", "sql": "sql", "rs": "rust", "rust": "rust", "toml": "toml",
	"xml": "xml", "html": "xml", "svg": "xml", "java": "java", "go": "java", "c": "java", "cpp": "java", "cs": "java", "kt": "java",
}

var lexers = func() map[string]func() chroma.Lexer {
	lazy := map[string]func() chroma.Lexer{}
	for _, name := range languages {
		lazy[name] = sync.OnceValue(func() chroma.Lexer { return chroma.MustNewXMLLexer(definitions, "lexers/"+name+".xml") })
	}
	return lazy
}()

// Code writes source[from:to] as it is, for a <pre>. The language may be empty or unknown.
func Code(source string, from, to int, language string, marks []Mark) templ.Component {
	return component(source, marks, func(p *pen) error {
		p.text(from, to, p.colours(from, to, language))
		return nil
	})
}

type token struct {
	end   int
	class string
}

// colours returns a writer of any stretch within source[from:to].
func (p *pen) colours(from, to int, language string) func(start, end int) {
	lexer := lexers[languages[strings.ToLower(language)]]
	if lexer == nil || to-from > p.colourBudget || !utf8.ValidString(p.source[from:to]) {
		return p.verbatim
	}
	p.colourBudget -= to - from
	next, err := lexer().Tokenise(&chroma.TokeniseOptions{State: "root"}, p.source[from:to])
	if err != nil {
		return p.verbatim
	}
	var tokens []token
	at := from
	began := time.Now()
	for t := next(); t != chroma.EOF; t = next() {
		if time.Since(began) > colourTime {
			p.colourBudget = 0
			break
		}
		at += len(t.Value)
		if class := classOf(t.Type); len(tokens) > 0 && tokens[len(tokens)-1].class == class {
			tokens[len(tokens)-1].end = at
		} else {
			tokens = append(tokens, token{at, class})
		}
	}
	// The text comes from the source, never from the lexer, so a lexer that drops some loses only colour.
	tokens = append(tokens, token{max(at, to) + 1, ""})
	return func(start, end int) {
		for i := sort.Search(len(tokens), func(i int) bool { return tokens[i].end > start }); start < end; i++ {
			stop := min(tokens[i].end, end)
			if tokens[i].class == "" {
				p.verbatim(start, stop)
			} else {
				p.put(`<i class="` + tokens[i].class + `">`)
				p.verbatim(start, stop)
				p.put("</i>")
			}
			start = stop
		}
	}
}

func classOf(t chroma.TokenType) string {
	switch {
	case t.InCategory(chroma.Comment):
		return "c"
	case t.InCategory(chroma.Keyword), t == chroma.NameTag:
		return "k"
	case t.InSubCategory(chroma.LiteralString):
		return "s"
	case t.InSubCategory(chroma.LiteralNumber):
		return "n"
	default:
		return ""
	}
}
