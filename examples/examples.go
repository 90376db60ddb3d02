// Package examples holds skills with suites to copy. One of them is embedded to feed the demo.
package examples

import "embed"

// ReleaseNotes holds the folder release-notes.
//
//go:embed release-notes
var ReleaseNotes embed.FS
