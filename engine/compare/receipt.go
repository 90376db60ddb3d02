package compare

import (
	"slices"

	"lens/engine/eval"
)

// Receipt is the proof that a pair of trials tested what it was meant to.
type Receipt struct {
	OwnRevision   eval.Known // each arm saw its own revision and no other
	AnswersUnread eval.Known
	StayedInside  eval.Known
	Details       []string // what was seen, for each No
}

// Receipt combines the receipts of trials of the case. One No makes a no; else one unknown makes an unknown.
func (c *Case) Receipt(run *eval.Run, results ...eval.Result) Receipt {
	var own, unread, inside []eval.Known
	var details []string
	for _, r := range results {
		own = append(own, r.Receipt.NoOther)
		unread = append(unread, r.Receipt.AnswersUnread)
		inside = append(inside, r.Receipt.StayedInside)
		if r.Receipt.Detail != "" {
			details = append(details, r.Receipt.Detail)
		}
		if slices.ContainsFunc(run.Arms, func(a eval.Arm) bool { return a.Name == r.Arm && a.Revision.Hash != "" }) {
			own = append(own, c.loadedAsMeant(r))
		}
	}
	return Receipt{all(own), all(unread), all(inside), details}
}

func (c *Case) loadedAsMeant(r eval.Result) eval.Known {
	switch {
	case r.Receipt.Loaded == eval.Unknown || r.Error != "" && r.Receipt.Loaded == eval.No:
		return eval.Unknown
	case !c.Negative:
		return r.Receipt.Loaded
	case r.Receipt.Loaded == eval.Yes && c.Inputs.Offered:
		return eval.No
	default:
		return eval.Yes
	}
}

func all(answers []eval.Known) eval.Known {
	switch {
	case slices.Contains(answers, eval.No):
		return eval.No
	case len(answers) == 0 || slices.Contains(answers, eval.Unknown):
		return eval.Unknown
	default:
		return eval.Yes
	}
}
