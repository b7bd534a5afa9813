package testkit

import (
	"regexp"
	"strings"
)

// TenantCommands are all the kinds of command that a record, or an Event on an instance, may offer.
// An end-to-end spec runs each with a tenant's rights, and the simulation allows no other.
var TenantCommands = map[string]*regexp.Regexp{
	"explain": regexp.MustCompile(`^kubectl maintenance explain [\w.-]+ ([\w-]+/[\w.-]+|[\w.-]+ -n [\w-]+)$`),
	// It names a kind with its group, because a tenant may not read a policy.
	"resume":  regexp.MustCompile(`^kubectl maintenance resume \w+\.[\w.-]+ [\w./-]+$`),
	"unpause": regexp.MustCompile(`^kubectl annotate [\w.-]+ [\w.-]+( -n [\w-]+)? crossplane\.io/paused-$`),
}

var command = regexp.MustCompile("kubectl [^;\n]*")

// CommandsIn lists the commands in a message, in their order. Each runs to a semicolon, or to the end of its line.
func CommandsIn(message string) []string {
	if !strings.Contains(message, "kubectl ") {
		return nil // This is much faster than the pattern.
	}
	return command.FindAllString(message, -1)
}

// TenantKindOf is a command's key in TenantCommands. It is empty for any other command.
func TenantKindOf(command string) string {
	for kind, pattern := range TenantCommands {
		if pattern.MatchString(command) {
			return kind
		}
	}
	return ""
}

// EachText visits all keys and strings of an object.
func EachText(value any, visit func(string)) {
	switch v := value.(type) {
	case map[string]any:
		for key, child := range v {
			visit(key)
			EachText(child, visit)
		}
	case []any:
		for _, child := range v {
			EachText(child, visit)
		}
	case string:
		visit(v)
	}
}
