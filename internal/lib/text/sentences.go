package text

import (
	"strings"
)

// Sentences makes a sentence of each clause that is not empty. The last has no full stop, so that a command or more text can follow.
func Sentences(clauses ...string) string { return Then("", clauses...) }

// Then is Sentences after a beginning that stays as it is, because it may be someone else's text.
func Then(message string, clauses ...string) string {
	for _, clause := range clauses {
		switch {
		case clause == "":
		case message == "":
			message = capitalized(clause)
		case strings.ContainsAny(message[len(message)-1:], ".!?"):
			message += " " + capitalized(clause)
		default:
			message += ". " + capitalized(clause)
		}
	}
	return message
}

// capitalized leaves a field path, a version or a namespace/name alone, which must keep their spelling.
func capitalized(clause string) string {
	end := strings.IndexFunc(clause, func(r rune) bool { return r < 'a' || r > 'z' })
	if end <= 0 || clause[end] != ' ' && clause[end] != ',' {
		return clause
	}
	return strings.ToUpper(clause[:1]) + clause[1:]
}
