package testkit

import (
	"regexp"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// TenantCommands are all the kinds of command that a record, or an Event on an instance, may offer.
// An end-to-end spec runs each with a tenant's rights, and the simulation allows no other.
var TenantCommands = map[string]*regexp.Regexp{
	"explain": regexp.MustCompile(`^kubectl maintenance explain [\w.-]+ ([\w-]+/[\w.-]+|[\w.-]+ -n [\w-]+)$`),
	// It names a kind with its group, because a tenant may not read a policy.
	"resume":  regexp.MustCompile(`^kubectl maintenance resume \w+\.[\w.-]+ [\w./-]+$`),
	"unpause": regexp.MustCompile(`^kubectl annotate [\w.-]+ [\w.-]+( -n [\w-]+)? crossplane\.io/paused-$`),
	"request": regexp.MustCompile(`^kubectl maintenance request [\w.-]+ ([\w-]+/[\w.-]+|[\w.-]+ -n [\w-]+) ` +
		`(--withdraw|--at next-window( --version \S+)?)$`),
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

// ExpectOnlyTenantCommands checks the message of a write to a record, or of an Event on an instance.
func ExpectOnlyTenantCommands(write *cluster.Object) {
	ginkgo.GinkgoHelper()
	var message string
	if t := cluster.TypeOf(write); t == cluster.Record {
		message = cluster.String(write, "status", "message")
	} else if t == cluster.Event && cluster.String(write, "involvedObject", "kind") != v1alpha1.KindPolicy {
		message = cluster.String(write, "message")
	}
	for _, command := range CommandsIn(message) {
		gomega.Expect(TenantKindOf(command)).NotTo(gomega.BeEmpty(), "a tenant may not run %q, in: %s", command, message)
	}
}
