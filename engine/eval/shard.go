package eval

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxShards is as many jobs as a matrix of GitHub's may have.
const MaxShards = 256

// Shards says which parts of a run that was spread over machines are here.
type Shards struct {
	Of    int           `json:"of"`
	Batch string        `json:"batch,omitempty"` // the user's name for shards that belong together
	Key   string        `json:"key"`             // equal for shards of the same work
	Parts map[int]Shard `json:"parts"`           // from 1
}

// Shard is one machine's part of a run.
type Shard struct {
	Run   string   `json:"run"`   // the UID that it ran under
	Cases []string `json:"cases"` // keys
	Done  bool     `json:"done"`
}

// Missing says which shards have not finished here. It is empty if all have, or the run has none.
func (s *Shards) Missing() string {
	if s == nil {
		return ""
	}
	var missing []string
	for i := 1; i <= min(s.Of, MaxShards); i++ { // a merged history may claim any number
		if !s.Parts[i].Done {
			missing = append(missing, strconv.Itoa(i))
		}
	}
	switch len(missing) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("shard %s of %d is missing", missing[0], s.Of)
	default:
		return fmt.Sprintf("shards %s of %d are missing", strings.Join(missing, ", "), s.Of)
	}
}
