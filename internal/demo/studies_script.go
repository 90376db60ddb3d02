package demo

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"lens/internal/scripted"
)

// The sentences of support-reply that the scripted model acts on.
const (
	ruleSorry    = "say sorry once"
	ruleAnswer   = "Answer the question that was asked.\n"
	ruleWhen     = "Say what happens next and by when, since that is what they wrote to find out.\n"
	ruleClosing  = `Close with "` + stockClosing + `"`
	ruleNumber   = "End with the ticket's number, so that they have something to quote if they write again."
	stockClosing = "Let us know if there is anything else."
)

var (
	ticket = regexp.MustCompile(`^Reply to ticket (\d+): (.*)`)
	shown  = regexp.MustCompile(`(?m)^<(?:case|note)-\w+ id="(.+)">$`)
)

// withStudies answers for the second skill and its studies, and leaves the rest to next.
func withStudies(next func(scripted.Request) scripted.Reply) func(scripted.Request) scripted.Reply {
	return func(r scripted.Request) scripted.Reply {
		switch {
		case strings.HasPrefix(r.System(), "You revise"):
			return proposeEdits(r.Prompt())
		case strings.HasPrefix(r.System(), "You rewrite"):
			return scripted.Reply{Text: `{"description": "Writes replies to support tickets. Use when the user wants to answer or write back to a customer, whatever the subject."}`}
		case r.HasTool("support_reply"):
			return chooseSkill(r)
		case ticket.MatchString(r.Prompt()):
			return replyToTicket(r)
		default:
			return next(r)
		}
	}
}

func replyToTicket(r scripted.Request) scripted.Reply {
	m, skill := ticket.FindStringSubmatch(r.Prompt()), r.System()
	text := "Thank you for writing. We have passed this to the right team."
	if strings.Contains(skill, ruleSorry) && !strings.HasSuffix(m[2], "?") {
		text = "We are sorry about this. We have passed it to the right team."
	}
	if strings.Contains(skill, ruleWhen) {
		text += " You will hear from them by Friday."
	}
	if strings.Contains(skill, ruleNumber) {
		text += "\n\nIf you write again, quote ticket " + m[1] + "."
	} else {
		text += "\n\n" + stockClosing
	}
	return scripted.Reply{Text: text + "\n\nThe support team"}
}

func proposeEdits(brief string) scripted.Reply {
	type edit struct {
		File      string   `json:"file"`
		Find      string   `json:"find"`
		Replace   string   `json:"replace"`
		Why       string   `json:"why"`
		Addresses []string `json:"addresses"`
	}
	var ids []string
	for _, m := range shown.FindAllStringSubmatch(brief, -1) {
		ids = append(ids, m[1])
	}
	first, last := ids[:min(len(ids), 2)], ids[max(len(ids)-2, 0):]
	edits := []edit{{"SKILL.md", "Keep to a few sentences", "Be thorough, but keep to a few sentences", "The replies are too thin to be of use.", first}}
	if strings.Contains(brief, "<tried-") {
		edits = []edit{
			{"SKILL.md", ruleAnswer, ruleAnswer + ruleWhen, "The skill never asks for a next step, so replies stop at the apology.", first},
			{"SKILL.md", ruleClosing, ruleNumber, "The stock closing invites another message, but gives nothing to refer to.", last},
		}
	}
	text, _ := json.Marshal(map[string][]edit{"edits": edits}) // strings always encode
	return scripted.Reply{Text: string(text)}
}

// chooseSkill picks a skill whose description shares a telling word with the prompt.
func chooseSkill(r scripted.Request) scripted.Reply {
	for _, word := range []string{"customer", "ticket", "outage"} {
		i := slices.IndexFunc(r.Tools, func(t scripted.Tool) bool { return strings.Contains(t.Function.Description, word) })
		if i >= 0 && strings.Contains(r.Prompt(), word) {
			return scripted.Reply{Calls: []scripted.Call{{Name: r.Tools[i].Function.Name, Arguments: "{}"}}}
		}
	}
	return scripted.Reply{Text: "I can do that without a skill."}
}
