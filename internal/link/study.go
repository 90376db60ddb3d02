package link

import "fmt"

// Improve lists a skill's studies.
func Improve(skillID int64) string { return Skill(skillID) + "/improve" }

// Study is a study's page.
func Study(skillID, id int64) string { return fmt.Sprintf("%s/%d", Improve(skillID), id) }

// Apply shows what writing a revision to the working folder would change.
func Apply(skillID int64, ref string) string { return With(Skill(skillID)+"/apply", "v", ref) }
