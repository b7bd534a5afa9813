// Package advice words the commands that messages offer. Each can be pasted into a shell, and is offered only where it can run.
//
// A fleet, its news and the CLI speak to the platform team, through Message. A record and an instance's Events and news speak to
// a tenant, who may only read the records of one namespace and edit its instance. Those go through the functions of tenant.go.
package advice

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// An Offer is a command and what it is for.
type Offer struct {
	// Purpose completes "to ...".
	Purpose string `json:"purpose"`
	Command string `json:"command"`
	// OnlyReads is true of a command that changes nothing.
	OnlyReads bool `json:"-"`
	// TenantMay is true of a command that needs no more than the right to edit the instance.
	TenantMay bool `json:"-"`
}

func (o Offer) String() string { return "to " + o.Purpose + ", run: " + o.Command }

// leastFacts is the room that offers must leave for what happened.
const leastFacts = text.MaxMessage / 4

// Message puts offers after the facts, the safest first. A command is never cut: the facts are shortened, or the last offers left out.
func Message(facts string, offers ...Offer) string { return withOffers(text.Sentences(facts), offers) }

// withOffers parts two commands by a semicolon, which does no harm if it is pasted along.
func withOffers(facts string, offers []Offer) string {
	tail, reserved := "", min(utf8.RuneCountInString(facts), leastFacts)
	for _, offer := range offers {
		longer := tail + "; " + offer.String()
		if tail == "" {
			longer = ". " + text.Sentences(offer.String())
		}
		if reserved+utf8.RuneCountInString(longer) >= text.MaxMessage {
			break
		}
		tail = longer
	}
	return text.Clip(facts, text.MaxMessage-1-utf8.RuneCountInString(tail)) + tail
}

// offered also matches the offers of earlier releases, which followed a semicolon.
var offered = regexp.MustCompile(`(\. T|; t)o ([^.;]|\.\S)*, run: kubectl .*`)

// Facts is a message without its offers.
func Facts(message string) string {
	// Most have none, and a tick may ask this of every instance.
	if !strings.Contains(message, ", run: kubectl ") {
		return message
	}
	return offered.ReplaceAllString(message, "")
}

// AddFact puts a sentence ahead of a message's offers, unless that would cut a command.
func AddFact(message, fact string) string {
	facts := Facts(message)
	if longer := text.Then(facts, fact) + strings.TrimPrefix(message, facts); utf8.RuneCountInString(longer) <= text.MaxMessage {
		return longer
	}
	return message
}

// Kubectl is a command line, with each word quoted where a shell needs that.
func Kubectl(words ...string) string {
	line := "kubectl"
	for _, word := range words {
		line += " " + quoted(word)
	}
	return line
}

// Plugin is a command line of kubectl maintenance.
func Plugin(words ...string) string { return Kubectl(slices.Concat([]string{"maintenance"}, words)...) }

func needsQuotes(r rune) bool {
	return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./+:,=-", r)
}

func quoted(word string) string {
	if word != "" && !strings.ContainsFunc(word, needsQuotes) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
