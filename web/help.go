package web

import (
	"cmp"
	"context"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"lens/docs"
	"lens/internal/link"
	"lens/views"
)

const helpIndex = "README"

// showHelp renders a page of the manual when it is asked for, so that the manual costs nothing at start-up.
func (s *Server) showHelp(c echo.Context) error {
	name := cmp.Or(c.Param("page"), helpIndex)
	if file, err := docs.Files.ReadFile(name); err == nil && path.Ext(name) != ".md" {
		return c.Blob(http.StatusOK, http.DetectContentType(file), file)
	}
	source, err := docs.Files.ReadFile(name + ".md")
	if err != nil {
		return notFound("the manual has no such page")
	}
	index, err := docs.Files.ReadFile(helpIndex + ".md")
	if err != nil {
		return err
	}
	frame, err := s.frame(c, "Help", nil)
	if err != nil {
		return err
	}
	return render(c, views.Help(frame, index, source))
}

var helpChapters = sync.OnceValue(func() (all []views.Hit) {
	names, _ := fs.Glob(docs.Files, "*.md") // embedded, so they are there
	for _, name := range names {
		source, _ := docs.Files.ReadFile(name)
		all = append(all, views.HelpChapters(name, source)...)
	}
	return all
})

// helpHits puts first the chapters that use the words most, and last the commands, many of which share a flag.
func helpHits(_ context.Context, q query, from int) (hits []views.Hit, next int, err error) {
	for _, chapter := range helpChapters() {
		if q.inAll(chapter.Text) {
			chapter.Found = q.find(chapter.Text)
			hits = append(hits, chapter)
		}
	}
	weight := func(h views.Hit) int {
		if strings.HasPrefix(h.Address, link.Help("commands.md")) {
			return 0
		}
		return len(h.Found)
	}
	slices.SortStableFunc(hits, func(a, b views.Hit) int { return weight(b) - weight(a) })
	hits, next = hitsFrom(hits, from)
	return hits, next, nil
}
