// Package advice words the commands that messages offer. Each can be pasted into a shell, and is offered only where it can run.
package advice

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// An Offer is a command and what it is for.
type Offer struct {
	// Purpose completes "to ...".
	Purpose string `json:"purpose"`
	Command string `json:"command"`
}

func (o Offer) String() string { return "to " + o.Purpose + ", run: " + o.Command }

// leastFacts is the room that notes and offers must leave for what happened.
const leastFacts = text.MaxMessage / 4

// Message puts offers after the facts. A command is never cut: the facts are shortened, or the last offers left out.
func Message(facts string, offers ...Offer) string { return MessageWithNotes(facts, nil, offers) }

// MessageWithNotes is Message with notes between the facts and the offers.
func MessageWithNotes(facts string, notes []string, offers []Offer) string {
	parts := slices.Clone(notes)
	for _, offer := range offers {
		parts = append(parts, offer.String())
	}
	tail, reserved := "", min(utf8.RuneCountInString(facts), leastFacts)
	for _, part := range parts {
		longer := tail + "; " + part
		if reserved+utf8.RuneCountInString(longer) >= text.MaxMessage {
			break
		}
		tail = longer
	}
	return text.Clip(facts, text.MaxMessage-1-utf8.RuneCountInString(tail)) + tail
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

var plainWord = regexp.MustCompile(`^[\w./+:,=-]+$`)

func quoted(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
