//go:build unix

package exchange

import "golang.org/x/sys/unix"

// stateOf takes the time of the last change too, which no program can set back as it can the other.
func stateOf(path string) state {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return state{}
	}
	return state{info.Size, info.Mtim.Nano(), info.Ctim.Nano()}
}
