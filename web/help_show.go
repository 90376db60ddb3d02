package web

import (
	"cmp"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"

	"lens/docs"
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
