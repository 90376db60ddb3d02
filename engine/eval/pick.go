package eval

// Pick is the better of two answers, chosen without knowing their arms. It never changes a score.
type Pick struct {
	Pair   string // from PairID
	Judge  string // empty for the reviewer
	Winner string // a trial's id; empty for a tie
	Split  bool   // the judge chose differently in the two orders, which counts as a tie
	Reason string
}

// PairID names two trials, in either order.
func PairID(a, b string) string {
	if Hash([]byte(a+b)) > Hash([]byte(b+a)) {
		a, b = b, a
	}
	return Fingerprint([]string{"pair", a, b})
}
