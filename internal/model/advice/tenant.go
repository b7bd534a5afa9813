package advice

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Team is what a tenant's message calls those who may steer the policy and its fleet.
const Team = "the platform team"

// InWords is Message for a record or an Event: it says what the platform team can do, and leaves the commands to explain.
func InWords(facts string, offers ...Offer) string {
	var purposes []string
	for _, offer := range offers {
		if !offer.OnlyReads {
			purposes = append(purposes, offer.Purpose)
		}
	}
	if len(purposes) == 0 {
		return text.Sentences(facts)
	}
	return text.Sentences(facts, Team+" can "+strings.Join(purposes, ", or "))
}

// Word gives a hold the message that its record shows, and the one with the commands that explain shows to the platform team.
func Word(hold *plan.Hold, facts string, offers ...Offer) *plan.Hold {
	hold.Message, hold.ForOperator = InWords(facts, offers...), Message(facts, offers...)
	return hold
}

// LeftToTeam makes a message of the fleet fit for a record.
func LeftToTeam(message string) string { return text.Then(Facts(message), Team+" must mend that") }

const seeDetails = "see the details"

// Explain is the first command of every record and Event that has one. It changes nothing, and needs only the right to read the record.
func Explain(pol *policy.Policy, item *plan.Item) Offer {
	return Offer{Purpose: seeDetails, Command: onRecord("explain", pol, item), OnlyReads: true}
}

// Ask requests a version, or else what is due, for the next window.
func Ask(pol *policy.Policy, item *plan.Item, version string) Offer {
	purpose, flags := "ask for what is due", []string{"--at", v1alpha1.NextWindow}
	if version != "" {
		purpose, flags = "ask for that version", append(flags, "--version", version)
	}
	return Offer{Purpose: purpose, Command: onRecord("request", pol, item, flags...), TenantMay: true}
}

// Withdraw removes a tenant's request, whichever annotations it has.
func Withdraw(pol *policy.Policy, item *plan.Item) Offer {
	return Offer{Purpose: "withdraw the request", Command: onRecord("request", pol, item, "--withdraw"), TenantMay: true}
}

// onRecord is a command that finds an instance by its record.
func onRecord(verb string, pol *policy.Policy, item *plan.Item, flags ...string) string {
	words := []string{verb, pol.Name, item.Key()}
	if item.Namespace == "" {
		words = append(words, "-n", pol.RecordNamespaceOf(""))
	}
	return Plugin(append(words, flags...)...)
}

// AddRemark joins a remark to a message. Either may end with commands, and those stay last.
func AddRemark(message, remark string) string {
	if Facts(message) != message {
		return AddFact(message, Facts(remark))
	}
	if Facts(remark) != remark {
		return text.Then(text.Clip(message, max(text.MaxMessage-3-utf8.RuneCountInString(remark), leastFacts)), remark)
	}
	return strings.TrimSuffix(message+"; "+remark, "; ")
}

// WithExplain ends a message that leaves something to the platform team with the command that gives them theirs.
// It is applied last, because one message often becomes a part of another.
func WithExplain(pol *policy.Policy, item *plan.Item, message string) string {
	if !strings.Contains(message, strings.TrimPrefix(Team, "the")) || strings.Contains(message, ", run: kubectl ") {
		return message
	}
	return withOffers(message, []Offer{Explain(pol, item)})
}

// WithoutExplain is a record's message as explain shows it.
func WithoutExplain(message string) string {
	facts, offers, _ := strings.Cut(message, ". To "+seeDetails+", run: ")
	_, others, _ := strings.Cut(offers, "; ")
	return text.Then(facts, others)
}

// ForTenant is a message with explain, and with those of the offers that a tenant may run.
func ForTenant(pol *policy.Policy, item *plan.Item, facts string, offers []Offer) string {
	own := slices.DeleteFunc(slices.Clone(offers), func(o Offer) bool { return !o.TenantMay })
	return Message(facts, append([]Offer{Explain(pol, item)}, own...)...)
}
