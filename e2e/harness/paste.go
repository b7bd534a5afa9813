package harness

import (
	"fmt"
	"strings"
)

// OfferedCommand returns the first "kubectl maintenance VERB" of a message. It runs to the next "; ", or to the end.
func OfferedCommand(message, verb string) (string, error) {
	start := strings.Index(message, "kubectl maintenance "+verb+" ")
	if start < 0 {
		return "", fmt.Errorf("the message offers no %s command: %s", verb, message)
	}
	command, _, _ := strings.Cut(message[start:], "; ")
	return command, nil
}
