package engine

import (
	"context"
	"slices"

	"lens/engine/compare"
	"lens/engine/eval"
)

// Point is a revision on a skill's timeline, with the newest finished run of it.
type Point struct {
	Revision eval.Revision
	Overview *Overview // nil if it was never run to the end
	Arm      int       // its position among that run's arms
}

// Totals returns the revision's arm in its run, or nil.
func (p Point) Totals() *compare.Arm {
	if p.Overview == nil {
		return nil
	}
	return &p.Overview.Arms[p.Arm]
}

// Timeline lists a skill's revisions in the order of its story, given the overviews of its runs.
func (e *Engine) Timeline(ctx context.Context, skillID int64, overviews []*Overview) ([]Point, error) {
	revisions, err := e.History.Revisions(ctx, skillID)
	if err != nil {
		return nil, err
	}
	var imported, own []Point
	for _, o := range overviews {
		for _, arm := range slices.Backward(o.Run.Arms) {
			at := slices.IndexFunc(revisions, func(r eval.Revision) bool { return r.Hash == arm.Revision.Hash && r.Number == 0 })
			if at >= 0 && !slices.ContainsFunc(imported, func(p Point) bool { return p.Revision.Hash == arm.Revision.Hash }) {
				imported = append(imported, pointOf(revisions[at], overviews))
			}
		}
	}
	for _, r := range revisions {
		if r.Number > 0 && !r.Proposed {
			own = append(own, pointOf(r, overviews))
		}
	}
	return append(imported, own...), nil
}

// pointOf prefers a run of the whole suite, since a score on a few cases is not the revision's score.
func pointOf(r eval.Revision, overviews []*Overview) Point {
	p := Point{Revision: r}
	for _, o := range overviews {
		i := slices.IndexFunc(o.Run.Arms, func(arm eval.Arm) bool { return arm.Revision.Hash == r.Hash })
		if i >= 0 && o.Run.Status == eval.Done && (p.Overview == nil || p.Overview.Run.Partial || !o.Run.Partial) {
			p.Overview, p.Arm = o, i
		}
	}
	return p
}

// Grid is a skill's cases down and some of its revisions across.
type Grid struct {
	Points []Point
	Rows   []*GridRow
}

// GridRow is one case. It keeps its row through a rename.
type GridRow struct {
	eval.Case             // as the newest of the revisions ran it
	Cells     []*GridCell // one for each point; nil where it did not run
}

// GridCell is a case under one revision.
type GridCell struct {
	eval.Case
	compare.Side
}

// Position returns where the case had the check then, or -1.
func (c *GridCell) Position(check eval.Check) int {
	if c == nil {
		return -1
	}
	want := check.Fingerprint()
	return slices.IndexFunc(c.Case.Checks, func(other eval.Check) bool { return other.Fingerprint() == want })
}

// Check returns how a check fared in the cell.
func (c *GridCell) Check(check eval.Check) compare.Tally {
	if i := c.Position(check); i >= 0 {
		return c.Side.Checks[i]
	}
	return compare.Tally{}
}

// Grid loads the cases of those points that were run.
func (e *Engine) Grid(ctx context.Context, points []Point) (*Grid, error) {
	g := &Grid{Points: slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return p.Overview == nil })}
	byKey, byInputs := map[string]*GridRow{}, map[string]*GridRow{}
	for column, p := range slices.Backward(g.Points) {
		cases, err := e.History.Cases(ctx, p.Overview.Run.ID)
		if err != nil {
			return nil, err
		}
		for i, c := range cases {
			inputs := c.Inputs.Fingerprint()
			row := byKey[c.Key()]
			if row == nil && c.Inputs.Prompt != "" {
				row = byInputs[inputs]
			}
			if row == nil || row.Cells[column] != nil {
				row = &GridRow{Case: c.Case, Cells: make([]*GridCell, len(g.Points))}
				g.Rows, byKey[c.Key()], byInputs[inputs] = append(g.Rows, row), row, row
			}
			row.Cells[column] = &GridCell{c.Case, compare.SideOf(&cases[i], &p.Overview.Run.Arms[p.Arm])}
		}
	}
	return g, nil
}

// Broke returns the revision from which a case's check has passed less often than under the grid's first,
// right up to its last. It is nil if the last is no worse.
func (g *Grid) Broke(key string, check eval.Check) *eval.Revision {
	at := slices.IndexFunc(g.Rows, func(row *GridRow) bool { return row.Key() == key })
	if at < 0 {
		return nil
	}
	cells := g.Rows[at].Cells
	var broke *eval.Revision
	for i := len(cells) - 1; i > 0; i-- {
		if tally := cells[i].Check(check); tally.Graded() > 0 {
			if tally.Rate() >= cells[0].Check(check).Rate() {
				break
			}
			broke = &g.Points[i].Revision
		}
	}
	return broke
}
