package views

import (
	"strconv"

	"lens/internal/link"
)

// Window is the part of a long list that one request shows.
type Window struct {
	Address string // of the page, with its filters
	From    int
	Size    int
}

func cut[T any](w Window, items []T) []T {
	from := min(w.From, len(items))
	return items[from:min(from+w.Size, len(items))]
}

func (w Window) next() string { return link.With(w.Address, "from", strconv.Itoa(w.From+w.Size)) }

func (w Window) left(total int) int { return max(total-w.From-w.Size, 0) }

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }
