package eval

// Entry puts a trial in its place in a run.
type Entry struct {
	CaseKey string
	Arm     string
	Repeat  int
	TrialID string
	Trial   *Trial // nil if it is already stored
	Cached  bool
	CostUSD *float64 // at the run's prices, which may know a model that the trial's did not
	// Verdicts has one for each of the case's checks, or none before grading. Those with no ID are new,
	// and get one when they are stored.
	Verdicts []Verdict
}

// Import is a whole run of another tool, ready to store.
type Import struct {
	Run      *Run // its arms' revisions carry their files, where known
	Entries  []Entry
	Notes    []Note
	Reviewed []string // keys of the cases whose feedback says that they are fine
}
