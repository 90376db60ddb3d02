package run

import (
	"fmt"
	"sync"

	"lens/engine/eval"
	"lens/internal/words"
)

// Budget caps what one command spends over all its runs.
type Budget struct {
	limit *float64

	mu       sync.Mutex
	changed  *sync.Cond
	spent    float64
	unpriced bool
	active   int
	finished int
}

// NewBudget returns a budget of limit US dollars, or an unlimited one for nil.
func NewBudget(limit *float64) *Budget {
	b := &Budget{limit: limit}
	b.changed = sync.NewCond(&b.mu)
	return b
}

// BudgetError says that a run stopped to stay within its budget. It can be resumed.
type BudgetError struct {
	message string
}

func (e *BudgetError) Error() string { return e.message }

// begin waits until one more job of average cost fits beside those under way. The first goes alone,
// since nothing says yet what a job costs.
func (b *Budget) begin() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.limit != nil && !b.fits() {
		switch {
		case b.unpriced:
			return &BudgetError{"the endpoint reports no token counts, so --max-cost cannot be kept"}
		case b.active == 0:
			return &BudgetError{fmt.Sprintf("%s is spent, and another trial would pass the limit of %s",
				words.Dollars(&b.spent), words.Dollars(b.limit))}
		}
		b.changed.Wait()
	}
	b.active++
	return nil
}

func (b *Budget) fits() bool {
	if b.finished == 0 {
		return b.active == 0 && *b.limit > 0
	}
	return !b.unpriced && b.spent+float64(b.active+1)*b.spent/float64(b.finished) <= *b.limit
}

// end records the requests of one job. One that broke before any answer has none.
func (b *Budget) end(usages []eval.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.active--
	if len(usages) > 0 {
		b.finished++
	}
	for _, u := range usages {
		if u.CostUSD == nil {
			b.unpriced = true
		} else {
			b.spent += *u.CostUSD
		}
	}
	b.changed.Broadcast()
}

// Spent is the cost so far, or nil if some request had no known price.
func (b *Budget) Spent() *float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unpriced {
		return nil
	}
	return new(b.spent)
}

// Spend makes one request that belongs to no run, if it fits.
func (b *Budget) Spend(request func() (eval.Usage, error)) error {
	if err := b.begin(); err != nil {
		return err
	}
	usage, err := request()
	if err != nil {
		b.end(nil)
		return err
	}
	b.end([]eval.Usage{usage})
	return nil
}
