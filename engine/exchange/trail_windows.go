package exchange

import "os"

func stateOf(path string) state {
	info, err := os.Lstat(path)
	if err != nil {
		return state{}
	}
	return state{info.Size(), info.ModTime().UnixNano(), info.ModTime().UnixNano()}
}
