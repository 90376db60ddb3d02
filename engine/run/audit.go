package run

import (
	"slices"
	"strings"

	"lens/engine/eval"
)

// telltale is the length from which text cannot turn up in a transcript by chance.
const telltale = 24

// audit corrects the agent's receipt from the transcript. The agent cannot know that a case's own
// files hold a copy of the skill or of the suite.
func (x *execution) audit(j *job, trial *eval.Trial) {
	for _, part := range trial.Transcript {
		if part.Skill || part.Kind != eval.PartResult && part.Kind != eval.PartUser {
			continue
		}
		if x.showsOtherRevision(j, part.Text) {
			trial.Receipt.NoOther, trial.Receipt.Detail = eval.No, "the skill's text reached it through "+origin(part)
		}
		if part.Kind == eval.PartResult && showsAnswers(j.c.Case, part.Text) {
			trial.Receipt.AnswersUnread, trial.Receipt.Detail = eval.No, "it read the case's own checks through "+origin(part)
		}
	}
}

func (x *execution) showsOtherRevision(j *job, text string) bool {
	return slices.ContainsFunc(x.spec.Arms, func(arm Arm) bool {
		return arm.Skill != nil && holds(text, arm.Skill.Body) && (j.arm.Skill == nil || !holds(j.arm.Skill.Body, arm.Skill.Body))
	})
}

// showsAnswers wants the prompt as well, since an input file may fairly hold the words that are expected.
func showsAnswers(c eval.Case, text string) bool {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(c.Inputs.Prompt), "\n")
	return strings.Contains(text, firstLine) && (holds(text, c.Expected) ||
		slices.ContainsFunc(c.Checks, func(check eval.Check) bool { return check.Rubric != nil && holds(text, check.Text) }))
}

func holds(text, secret string) bool {
	secret = strings.TrimSpace(secret)
	return len(secret) >= telltale && strings.Contains(strings.ReplaceAll(text, "\r\n", "\n"), secret)
}

func origin(part eval.Part) string {
	if part.Kind == eval.PartUser {
		return "the prompt"
	}
	return "a tool's result"
}
