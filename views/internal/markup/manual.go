package markup

import (
	"bufio"
	"context"
	"io"
	"regexp"
	"strings"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"lens/internal/link"
)

// Manual is a page of lens's own manual. Unlike other people's text, it keeps its headings, its images
// and its links to other pages.
type Manual struct {
	source []byte
	root   ast.Node
}

// Entry is a line of a contents list.
type Entry struct{ Title, Address string }

// Chapter is a second-level heading, with what is below it.
type Chapter struct {
	Entry
	Text  string
	Links []Entry
}

func manualFormat(nodes ...util.PrioritizedValue) goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(nodes...)))
}

// ReadManual parses a page.
func ReadManual(source []byte) Manual {
	return Manual{source, manualFormat().Parser().Parse(text.NewReader(source))}
}

// Title is the page's first heading.
func (m Manual) Title() string { return m.words(m.root.FirstChild()) }

// Chapters divides the page. What comes before the first is one too, with the page's title and no address.
func (m Manual) Chapters() []Chapter {
	chapters := []Chapter{{Entry: Entry{Title: m.Title()}}}
	for n := m.root.FirstChild(); n != nil; n = n.NextSibling() {
		if h, ok := n.(*ast.Heading); ok && h.Level == 2 {
			chapters = append(chapters, Chapter{Entry: Entry{m.words(h), "#" + anchor(h)}})
		}
		c := &chapters[len(chapters)-1]
		c.Text, c.Links = c.Text+m.words(n)+" ", append(c.Links, m.links(n)...)
	}
	return chapters
}

func (m Manual) links(n ast.Node) (all []Entry) {
	if l, ok := n.(*ast.Link); ok {
		return []Entry{{m.words(l), manualAddress(l.Destination)}}
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		all = append(all, m.links(child)...)
	}
	return all
}

// words is a node's text, on one line.
func (m Manual) words(n ast.Node) string {
	var b strings.Builder
	_ = ast.Walk(n, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // nothing here fails
		switch t, isText := n.(*ast.Text); {
		case isText && entering:
			b.Write(t.Value(m.source))
		case n.Kind() == ast.KindFencedCodeBlock && entering:
			b.Write(n.Lines().Value(m.source))
		case isText && t.SoftLineBreak(), n.Type() == ast.TypeBlock:
			b.WriteByte(' ')
		}
		return ast.WalkContinue, nil
	})
	return strings.Join(strings.Fields(b.String()), " ")
}

func anchor(h *ast.Heading) string {
	id, _ := h.AttributeString("id")
	return string(id.([]byte))
}

// manualAddress returns where a link leads in the dashboard, or "" for a file that only lens's source has.
func manualAddress(destination []byte) string {
	switch to := string(destination); {
	case strings.HasPrefix(to, "../"):
		return ""
	case strings.HasPrefix(to, "#"), strings.HasPrefix(to, "https://"):
		return to
	default:
		return link.Help(to)
	}
}

// Render writes the page as HTML.
func (m Manual) Render(_ context.Context, w io.Writer) error {
	p := manualPen{&pen{w: bufio.NewWriter(w), source: string(m.source), colourBudget: maxColoured}, m}
	return manualFormat(util.Prioritized(p, 100)).Renderer().Render(p.w, m.source, m.root)
}

type manualPen struct {
	*pen
	page Manual
}

func (p manualPen) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	register(r, map[ast.NodeKind]func(ast.Node, bool){
		ast.KindFencedCodeBlock: p.example, ast.KindCodeSpan: p.code, ast.KindLink: p.link, ast.KindImage: p.image, east.KindTable: p.table,
	})
}

var fileTitle = regexp.MustCompile(`title="(.+)"`)

func (p manualPen) example(n ast.Node, entering bool) {
	if info := n.(*ast.FencedCodeBlock).Info; entering && info != nil {
		if title := fileTitle.FindSubmatch(info.Value(p.page.source)); title != nil {
			p.put(`<p class="file-name">` + templ.EscapeString(string(title[1])) + "</p>")
		}
	}
	p.codeBlock(n, entering)
}

// code keeps a flag or a short command on one line, where a browser would break it at a hyphen.
func (p manualPen) code(n ast.Node, entering bool) {
	const short = 32
	open := "<code>"
	if len(p.page.words(n)) <= short {
		open = `<code class="whole">`
	}
	p.wrap(open, "</code>")(n, entering)
}

func (p manualPen) link(n ast.Node, entering bool) {
	destination := n.(*ast.Link).Destination
	open, shut := `<a href="`, "</a>"
	address := manualAddress(destination)
	switch {
	case address == "":
		open, shut = `<span class="unlinked" title="In lens's source, at `, "</span>"
		address = strings.TrimPrefix(string(destination), "../")
	case strings.HasPrefix(address, "https://"):
		open = outsideLink
	}
	p.wrap(open+templ.EscapeString(address)+`">`, shut)(n, entering)
}

// image shows its description as a caption.
func (p manualPen) image(n ast.Node, entering bool) {
	address := templ.EscapeString(manualAddress(n.(*ast.Image).Destination))
	p.wrap(`<a href="`+address+`"><img src="`+address+`" alt="A screenshot, to open at full size"></a><span class="sub">`, "</span>")(n, entering)
}
