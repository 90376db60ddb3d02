// Package web serves the dashboard. Handlers load, then render: SQL is in store and markup in views.
package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"lens/engine"
	"lens/engine/eval"
	"lens/static"
	"lens/store"
)

// Options say how the dashboard is served.
type Options struct {
	// Token must be shown by every request. Without one, only loopback host names are answered.
	Token   string
	Demo    bool
	Root    string         // the folder whose project gets the free checks; empty for none
	Skipped []eval.Problem // what the import at start-up could not read
}

// Server is the dashboard over one history.
type Server struct {
	engine  *engine.Engine
	store   *store.Store
	options Options
	echo    *echo.Echo

	checkups checkups
}

// maxRequest is far above the longest note.
const maxRequest = "2M"

// New returns the dashboard. The engine's history must be the store.
func New(e *engine.Engine, history *store.Store, options Options) *Server {
	s := &Server{engine: e, store: history, options: options, echo: echo.New()}
	s.echo.HTTPErrorHandler = s.showError
	s.echo.Pre(secureHeaders, s.admit, echo.WrapMiddleware(http.NewCrossOriginProtection().Handler))
	s.echo.Use(middleware.Recover(), middleware.BodyLimit(maxRequest))
	s.routes()
	return s
}

func (s *Server) routes() {
	e := s.echo
	e.GET("/", s.showHome)
	e.GET("/static/*", echo.WrapHandler(static.Handler()))
	e.GET("/files/:hash", s.showFile)
	e.POST(loginPath, s.login)

	e.GET("/skills/:skill", s.showSkill)
	e.GET("/skills/:skill/revision", s.showRevision)
	e.GET("/skills/:skill/revision/note", s.newNote)
	e.GET("/skills/:skill/notes", s.listNotes)
	e.GET("/skills/:skill/agreement", s.showAgreement)
	e.GET("/skills/:skill/compare", s.showCompare)
	e.GET("/runs/:run", s.showRun)
	e.GET("/runs/:run/note", s.newNote)
	// A comparison is reviewed just as a run is.
	for _, review := range []string{"/runs/:run", "/skills/:skill/compare"} {
		e.GET(review+"/next", s.goToNext)
		e.GET(review+"/cases/:case", s.showCase)
		e.POST(review+"/cases/:case/reviewed", s.markReviewed)
	}

	e.GET("/checks", s.showCheckup)
	e.GET("/checks/file", s.showArtifact)
	e.GET("/skills/:skill/checks", s.showSkillCheckup)

	e.GET("/notes/:note", s.goToNote)
	e.POST("/notes/:note", s.saveNote)
	e.POST("/overrules", s.addOverrule)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

// Serve answers on the listener until ctx ends, and then lets the requests under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// A browser opens spare connections that Shutdown would wait five seconds for.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
