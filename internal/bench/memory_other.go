//go:build !unix

package main

import "os"

// The system does not say, and an impossible figure cannot be taken for a good one.
func peakBytes(*os.ProcessState) int64 { return 1 << 62 }
