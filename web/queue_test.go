package web_test

import (
	"strings"
	"testing"
)

func TestARunListsFirstWhatRegressedSinceTheRevisionBefore(t *testing.T) {
	_, dashboard := startDemo(t)
	page := ask(dashboard, "GET", "http://localhost/runs/3", "").Body.String()
	_, first, _ := strings.Cut(page, "data-item")
	first, _, _ = strings.Cut(first, "</tbody>")
	if !strings.Contains(first, "Worse than v2") {
		t.Errorf("the first case is %s", first)
	}
}
