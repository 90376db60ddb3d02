package markup

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/a-h/templ"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

type fataler interface{ Fatal(...any) }

func render(t fataler, c templ.Component) string {
	var out strings.Builder
	if err := c.Render(context.Background(), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var tags = regexp.MustCompile(`<[^>]*>`)

func marked(page string) string {
	var words string
	for _, m := range regexp.MustCompile(`(?s)<mark [^>]*>(.*?)</mark>`).FindAllStringSubmatch(page, -1) {
		words += html.UnescapeString(tags.ReplaceAllString(m[1], ""))
	}
	return words
}

func TestMarksSurviveRendering(t *testing.T) {
	const source = "---\nname: x\n---\n# Title\n\nUse **the `--fast` flag** here.\n\n| a | b |\n|---|---|\n| cell one | 2 |\n\n" +
		"- item\n  ```py\n  print(\"hi\")\n  x = 1\n  ```\n"
	for quote, want := range map[string]string{
		"name: x": "name: x", "Title": "Title", "Use **the `--fa": "Use the --fa", "cell one": "cell one", "\"hi\")\n  x": "\"hi\")\nx",
	} {
		at := strings.Index(source, quote)
		if got := marked(render(t, Markdown(source, []Mark{{at, at + len(quote), "v", "evidence"}}))); got != want {
			t.Errorf("marking %q marked %q, want %q", quote, got, want)
		}
	}
}

func TestTagsStayText(t *testing.T) {
	page := render(t, Markdown("<thinking>\n**List<String>**\n</thinking>", nil))
	if text := html.UnescapeString(tags.ReplaceAllString(page, "")); !strings.Contains(text, "<thinking>List<String></thinking>") || !strings.Contains(page, "<strong>") {
		t.Errorf("got %s", page)
	}
}

func TestSlowMarkdownIsRefused(t *testing.T) {
	for _, unit := range []string{"- ", ">", "[a](", "1. ", "*a_ "} {
		if Renders(strings.Repeat(unit, 8000)) {
			t.Errorf("%q repeated is rendered", unit)
		}
	}
	if Renders(strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + strings.Repeat("\na", 1000)) {
		t.Error("a table of a million cells is rendered")
	}
	if !Renders("a\n" + strings.Repeat("-", 120) + "\n") {
		t.Error("a long rule is not rendered")
	}
}

func TestNoTextBecomesActiveContent(t *testing.T) {
	pieces := []string{
		"<script>", "<img src=x onerror=a()>", "[a](javascript:a())", "[a](JaVa\tscript:x)", "![i](https://example.com/i.png)", "[r]: vscode://x\n",
		"[r]", "[a](/runs/1)", "\"", "`", "```js\n", "\n", "\r\n", "*", "|a|\n|-|\n", "&lt;", "\\", "é", "# ", "> ", "\x00", "[a](http://x \"\"><b>\")",
	}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 14).Draw(t, "pieces"), "")
		start := rapid.IntRange(0, len(source)).Draw(t, "start")
		marks := []Mark{{start, rapid.IntRange(start, len(source)+3).Draw(t, "end"), `"><b>`, "evidence"}}
		wantInert(t, source, "js", marks)
	})
}

var allowed = regexp.MustCompile(`^(p|span|mark|i|a|em|strong|del|code|pre|br|hr|ul|ol|li|blockquote|div|table|thead|tbody|tr|th|td)$`)

var safeLink = regexp.MustCompile(`(?i)^(https?|mailto):`)

// wantInert checks that code shows as it is, and that neither it nor Markdown gives active content or an offset outside the text.
func wantInert(t rapid.TB, source, language string, marks []Mark) {
	code := render(t, Code(source, 0, len(source), language, marks))
	if text := html.UnescapeString(tags.ReplaceAllString(code, "")); text != source {
		t.Fatalf("code shows %q", text)
	}
	z := html.NewTokenizer(strings.NewReader(render(t, Markdown(source, marks)) + code))
	for z.Next() != html.ErrorToken {
		token := z.Token()
		if token.Type != html.TextToken && !allowed.MatchString(token.Data) {
			t.Fatalf("rendered %s", token)
		}
		for _, a := range token.Attr {
			at, _ := strconv.Atoi(a.Val)
			if strings.HasPrefix(a.Key, "on") || a.Key == "src" || a.Key == "style" || a.Key == "href" && !safeLink.MatchString(a.Val) || a.Key == "data-at" && at >= len(source) {
				t.Fatalf("rendered %s", token)
			}
		}
	}
}

func TestSlowCodeLosesOnlyItsColours(t *testing.T) {
	source := strings.Repeat("\n", maxColoured-10) + "// end"
	if page := render(t, Code(source, 0, len(source), "java", nil)); strings.Contains(page, "<i ") || !strings.Contains(page, source) {
		t.Errorf("the page ends in %q", page[len(page)-40:])
	}
}
