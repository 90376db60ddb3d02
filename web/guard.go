package web

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/labstack/echo/v4"

	"lens/engine/eval"
	"lens/internal/link"
	"lens/views"
)

const pagePolicy = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set("Content-Security-Policy", pagePolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		// Back must show a note as it now is, not as it was when the page was first read.
		h.Set("Cache-Control", "no-store")
		h.Set("Vary", partialHeader)
		return next(c)
	}
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

const (
	loginPath   = "/login"
	tokenCookie = "lens_token"
)

// admit lets in requests with the token or, where there is none, those addressed to loopback: a
// foreign name that resolves here would otherwise let its site read the history.
func (s *Server) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if s.options.Token == "" {
			host, _, err := net.SplitHostPort(r.Host)
			if err != nil {
				host = r.Host
			}
			if !IsLoopback(host) {
				return c.String(http.StatusForbidden, "lens answers only to localhost. To reach it by another name, start it with --token.\n")
			}
			return next(c)
		}
		if r.Method == http.MethodGet && s.isToken(c.QueryParam("token")) {
			s.remember(c)
			return c.Redirect(http.StatusSeeOther, local(link.With(r.URL.RequestURI(), "token", "")))
		}
		if s.hasToken(r) || r.URL.Path == loginPath && r.Method == http.MethodPost || strings.HasPrefix(r.URL.Path, "/static/") {
			return next(c)
		}
		back := "/"
		if r.Method == http.MethodGet && r.URL.Path != loginPath {
			back = link.With(r.URL.RequestURI(), "token", "")
		}
		return renderStatus(c, http.StatusUnauthorized, views.LoginPage(back, false))
	}
}

func (s *Server) hasToken(r *http.Request) bool {
	cookie, err := r.Cookie(tokenCookie)
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return err == nil && equal(cookie.Value, s.cookieValue()) || s.isToken(bearer)
}

func (s *Server) isToken(given string) bool { return given != "" && equal(given, s.options.Token) }

func equal(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// cookieValue is a hash because a token may hold characters that a cookie cannot.
func (s *Server) cookieValue() string { return eval.Hash([]byte(s.options.Token)) }

func (s *Server) remember(c echo.Context) {
	c.SetCookie(&http.Cookie{Name: tokenCookie, Value: s.cookieValue(), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

func (s *Server) login(c echo.Context) error {
	if !s.isToken(c.FormValue("token")) {
		return renderStatus(c, http.StatusUnauthorized, views.LoginPage(c.FormValue("back"), true))
	}
	s.remember(c)
	return c.Redirect(http.StatusSeeOther, local(c.FormValue("back")))
}

// local keeps a redirect on this site. Browsers read a backslash as a slash, and skip tabs.
func local(address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.ContainsAny(address, "\\\t\r\n") {
		return "/"
	}
	return address
}
