package web

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"lens/engine/eval"
	"lens/internal/link"
	"lens/views"
)

// partialHeader is how htmx asks for a piece of a page. Going back asks for the whole without it.
const partialHeader = "HX-Request-Type"

func partial(c echo.Context) bool { return c.Request().Header.Get(partialHeader) == "partial" }

func render(c echo.Context, page templ.Component) error { return renderStatus(c, http.StatusOK, page) }

// renderStatus finishes the page before sending any of it, so that an error never leaves half a page.
func renderStatus(c echo.Context, status int, page templ.Component) error {
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	if err := page.Render(c.Request().Context(), buffer); err != nil {
		return err
	}
	return c.HTMLBlob(status, buffer.Bytes())
}

func badRequest(format string, args ...any) error {
	return echo.NewHTTPError(http.StatusBadRequest, fmt.Sprintf(format, args...))
}

func notFound(format string, args ...any) error {
	return echo.NewHTTPError(http.StatusNotFound, fmt.Sprintf(format, args...))
}

// showError gives the cause in full, since whoever reads it runs the server too.
func (s *Server) showError(err error, c echo.Context) {
	status, message := http.StatusInternalServerError, err.Error()
	if known, ok := errors.AsType[*echo.HTTPError](err); ok {
		status, message = known.Code, fmt.Sprint(known.Message)
	} else if errors.Is(err, eval.ErrNotFound) {
		status = http.StatusNotFound
	} else if errors.Is(err, eval.ErrConflict) {
		status = http.StatusConflict
	}
	if errors.Is(err, echo.ErrNotFound) {
		message = "there is no page at this address"
	}
	if c.Response().Committed {
		return
	}
	// Nobody is left to tell if the error cannot be sent.
	if c.Request().Header.Get(partialHeader) != "" {
		_ = c.String(status, message)
		return
	}
	frame, _ := s.frame(c, http.StatusText(status), nil)
	_ = renderStatus(c, status, views.ErrorPage(frame, message))
}

// number reads a parameter that is not negative, or returns fallback.
func number(text string, fallback int) int {
	if n, err := strconv.ParseInt(text, 10, 32); err == nil && n >= 0 {
		return int(n)
	}
	return fallback
}

// window is the part of a list that the request asks for.
func window(c echo.Context, size int) views.Window {
	return views.Window{Address: link.With(c.Request().URL.RequestURI(), "from", ""), From: number(c.QueryParam("from"), 0), Size: size}
}
