package report

import "lens/engine"

// Snapshots is what lens snapshot prints.
type Snapshots struct {
	Schema    int        `json:"schema"`
	Revisions []Snapshot `json:"revisions"`
}

// Snapshot is a skill's working folder as a revision.
type Snapshot struct {
	Skill    string  `json:"skill"`
	Version  string  `json:"version"`
	Revision string  `json:"revision"`
	Label    *string `json:"label"`
	New      bool    `json:"new"`
}

// ListSnapshots reports what was recorded.
func ListSnapshots(snapshots []engine.Snapshot) *Snapshots {
	list := &Snapshots{Schema: Schema, Revisions: []Snapshot{}}
	for _, s := range snapshots {
		list.Revisions = append(list.Revisions, Snapshot{s.Skill.Name, s.Revision.Name(), s.Revision.Hash, known(s.Revision.Label), s.New})
	}
	return list
}
