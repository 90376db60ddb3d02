package exchange

import "lens/engine/exchange/internal/loose"

// reportReader reads the iterations of one tool's report file.
type reportReader func(s *scanner, f file, doc loose.Object) []Iteration

const skillEvalResults = "executionresults"

func readerFor(file, head) reportReader { return nil }
