package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// version is set when a release is built.
var version string

// versionLine falls back on what Go stamps into a build from a clone.
func versionLine() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return cmp.Or(version, built, "(devel)") + " " + runtime.GOOS + "/" + runtime.GOARCH
}
