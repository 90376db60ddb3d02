package export

import "flag"

// A fixed seed keeps the property tests repeatable; -rapid.seed=0 explores.
func init() { _ = flag.Set("rapid.seed", "1") }
