package web

import (
	"cmp"
	"strconv"

	"github.com/labstack/echo/v4"

	"lens/internal/link"
	"lens/views"
)

// partialHeader is how htmx asks for a piece of a page. Going back asks for the whole without it.
const partialHeader = "HX-Request-Type"

func partial(c echo.Context) bool { return c.Request().Header.Get(partialHeader) == "partial" }

func param(c echo.Context, name string) string { return cmp.Or(c.Param(name), c.QueryParam(name)) }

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

// listWindow is window, on a page where the parameter "list" says which of its lists is being paged.
func listWindow(c echo.Context, list string, size int) views.Window {
	w := window(c, size)
	w.Address = link.With(w.Address, "list", list)
	if c.QueryParam("list") != list {
		w.From = 0
	}
	return w
}
