package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// version is set when a release is built.
var version string

// ownVersion falls back on what Go stamps into a build from a clone.
func ownVersion() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return cmp.Or(version, built, "(devel)")
}

func versionLine() string { return ownVersion() + " " + runtime.GOOS + "/" + runtime.GOARCH }
