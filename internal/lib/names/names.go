// Package names derives the names of the objects that the functions create.
// A name depends only on its inputs, so a retry finds what it already made.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// maxWork keeps K8up's Job names, which add up to 17 characters, within 63.
	maxWork = 46
	// maxSGCluster is the longest name that StackGres accepts.
	maxSGCluster = 44
)

// Hash is 12 hex digits that stand for parts.
func Hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// Key is "namespace/name", or the name alone for a cluster-scoped object.
func Key(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "/" + name
}

// Split undoes Key.
func Split(key string) (namespace, name string) {
	if namespace, name, ok := strings.Cut(key, "/"); ok {
		return namespace, name
	}
	return "", key
}

// Record is the name of an instance's record under a policy.
func Record(policy, instance string) string {
	name := policy + "." + instance
	if len(name) <= validation.DNS1123SubdomainMaxLength && !strings.ContainsFunc(instance, foreign) {
		return name
	}
	return withHash(policy+"."+label(instance), validation.DNS1123SubdomainMaxLength, instance)
}

// Work is the name of a backup, a restore or a Job made for one run.
func Work(purpose, instance string, identity ...string) string {
	return withHash(purpose+"-"+label(instance), maxWork, identity...)
}

// Copy is the name of the object of a kind that a run restores a backup into.
func Copy(kind, instance, run string) string {
	limit := maxWork
	if kind == "SGCluster" {
		limit = maxSGCluster
	}
	return withHash("restore-"+label(instance), limit, run)
}

// RehearsalPrefix begins the name of each rehearsal's copy.
const RehearsalPrefix = "rehearse-"

// Rehearsal is the name of a rehearsal's copy, and of the Job that owns it.
func Rehearsal(instance, id string) string {
	return withHash(RehearsalPrefix+label(instance), maxSGCluster, id)
}

// Event is the name of an Event about an object.
func Event(object string, identity ...string) string {
	return withHash(label(object), validation.DNS1123LabelMaxLength, identity...)
}

// Operation is the name of one of a policy's Operations. Crossplane uses it as a label value.
func Operation(policy, role string) string {
	name := "maintenance-" + policy + "." + role
	if len(name) <= validation.LabelValueMaxLength {
		return name
	}
	return withHash("maintenance-"+policy, validation.LabelValueMaxLength, policy, role)
}

func withHash(stem string, limit int, identity ...string) string {
	hash := Hash(identity...)
	stem = stem[:min(len(stem), limit-len(hash)-1)]
	return strings.TrimLeft(strings.TrimRight(stem, "-.")+"-"+hash, "-")
}

func foreign(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '.'
}

// label makes a name of any kind fit into a DNS label.
func label(name string) string {
	return strings.Trim(strings.Map(func(r rune) rune {
		if r == '.' || foreign(r) {
			return '-'
		}
		return r
	}, strings.ToLower(name)), "-")
}
