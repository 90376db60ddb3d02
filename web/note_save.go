package web

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"

	"lens/engine/eval"
	"lens/internal/words"
	"lens/views"
)

const maxNoteBytes = 100_000

var noteID = regexp.MustCompile(`^[0-9a-f-]{32,36}$`)

// newNote sends an empty note on what the reviewer has selected. Nothing is stored until they type.
func (s *Server) newNote(c echo.Context) error {
	n, err := s.noteTarget(c)
	if err != nil {
		return err
	}
	n.ID = eval.NewID()
	return render(c, views.NewNote(n))
}

// savedNote is what the page needs to go on from: the note as the history now has it.
type savedNote struct {
	Edition int    `json:"edition"`
	Text    string `json:"text"`
}

func (s *Server) saveNote(c echo.Context) error {
	ctx, id := c.Request().Context(), c.Param("note")
	stored, err := s.store.Note(ctx, id)
	if errors.Is(err, eval.ErrNotFound) && noteID.MatchString(id) {
		stored, err = s.noteTarget(c)
	}
	if err != nil {
		return err
	}
	n := stored
	n.ID, n.Edition = id, number(c.FormValue("edition"), 0)
	n.Text = strings.ToValidUTF8(strings.ReplaceAll(c.FormValue("text"), "\r\n", "\n"), "\uFFFD")
	n.Resolved, n.Deleted = c.FormValue("resolved") == "true", c.FormValue("deleted") == "true"
	if len(n.Text) > maxNoteBytes {
		return badRequest("a note may hold at most %s bytes", words.Number(maxNoteBytes))
	}
	// A save whose answer was lost is sent again, and is no conflict with itself.
	if n.Text == stored.Text && n.Resolved == stored.Resolved && n.Deleted == stored.Deleted {
		return c.JSON(http.StatusOK, savedNote{stored.Edition, stored.Text})
	}
	status := http.StatusOK
	if err = s.store.SaveNote(ctx, &n); errors.Is(err, eval.ErrConflict) {
		status = http.StatusConflict
		n, err = s.store.Note(ctx, id)
	}
	if err != nil {
		return err
	}
	return c.JSON(status, savedNote{n.Edition, n.Text})
}
