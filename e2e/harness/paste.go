package harness

import (
	"context"
	"fmt"
	"strings"
)

// OfferedCommand returns the first "kubectl maintenance VERB" of a text. It runs to the next "; ", or to the end of its line.
func OfferedCommand(message, verb string) (string, error) {
	start := strings.Index(message, "kubectl maintenance "+verb+" ")
	if start < 0 {
		return "", fmt.Errorf("the message offers no %s command: %s", verb, message)
	}
	line, _, _ := strings.Cut(message[start:], "\n")
	command, _, _ := strings.Cut(line, "; ")
	return command, nil
}

// ExplainedCommand pastes the explain that a record's message offers, and returns the command that this offers in turn.
func (u User) ExplainedCommand(ctx context.Context, message, verb string) (string, error) {
	explain, err := OfferedCommand(message, "explain")
	if err != nil {
		return "", err
	}
	explanation, err := u.Paste(ctx, explain)
	if err != nil {
		return "", err
	}
	return OfferedCommand(explanation, verb)
}
