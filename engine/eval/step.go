package eval

// Metric is one of the scales that a step is scored on. They are never merged.
type Metric string

// The metrics. Safety is asked of a whole case.
const (
	Completion  Metric = "completion"
	Correctness Metric = "correctness"
	Quality     Metric = "quality"
	Safety      Metric = "safety"
)

// Rung places a check on a step's scale. The step scores as many of a metric's rungs as pass in a row.
type Rung struct {
	Step   string `json:"step"` // for Safety, a severity
	Metric Metric `json:"metric"`
}

// SplitFlag is the flag of a verdict that only most of several judgings gave.
const SplitFlag = "the judgings disagree, and this is the majority's verdict"
