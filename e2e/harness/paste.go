package harness

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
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

// Paste runs a command line in a shell, as a person would who has kubectl and the plugin on the PATH.
func (e *Env) Paste(ctx context.Context, command string) (string, error) {
	if e.Kubectl == "" {
		return "", errors.New("cannot paste a command without kubectl")
	}
	return e.run(ctx, "sh", "", "-c", `PATH="$0:$PATH"; `+command, filepath.Dir(e.cli)+":"+filepath.Dir(e.Kubectl))
}
