package cluster

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A Condition is an entry of status.conditions.
type Condition struct {
	Type, Status, Reason, Message string
	// ObservedGeneration is 0 where the controller reports none.
	ObservedGeneration int64
	LastTransition     time.Time
}

func conditionEntries(o *Object) []any {
	list, _ := Field(o, "status", "conditions").([]any)
	return list
}

func entryText(entry any, key string) string {
	fields, _ := entry.(map[string]any)
	value, _ := fields[key].(string)
	return value
}

// generationIn also reads a number in quotes, which some controllers write.
func generationIn(parent any) int64 {
	fields, _ := parent.(map[string]any)
	generation, _ := fields["observedGeneration"].(int64)
	if quoted, ok := fields["observedGeneration"].(string); ok {
		generation, _ = strconv.ParseInt(quoted, 10, 64)
	}
	return generation
}

// ConditionOf finds the last condition of a type, whatever its case.
func ConditionOf(o *Object, conditionType string) (Condition, bool) {
	for _, entry := range slices.Backward(conditionEntries(o)) {
		if !strings.EqualFold(entryText(entry, "type"), conditionType) {
			continue
		}
		c := Condition{Type: entryText(entry, "type"), Status: entryText(entry, "status"), Reason: entryText(entry, "reason"), Message: entryText(entry, "message"),
			ObservedGeneration: cmp.Or(generationIn(entry), generationIn(Field(o, "status")))}
		c.LastTransition, _ = time.Parse(time.RFC3339, entryText(entry, "lastTransitionTime"))
		return c, true
	}
	return Condition{}, false
}

// ConditionTypes lists the types of an object's conditions, in their order.
func ConditionTypes(o *Object) (types []string) {
	for _, entry := range conditionEntries(o) {
		types = append(types, entryText(entry, "type"))
	}
	return types
}

// PresentState is the last entry that is True, of conditions that are a log. They are one if they repeat a type.
func PresentState(o *Object) (_ Condition, isLog bool) {
	list := conditionEntries(o)
	for i := 1; i < len(list) && !isLog; i++ {
		isLog = slices.ContainsFunc(list[:i], func(earlier any) bool { return entryText(earlier, "type") == entryText(list[i], "type") })
	}
	for _, entry := range slices.Backward(list) {
		if isLog && entryText(entry, "status") == string(metav1.ConditionTrue) {
			return ConditionOf(o, entryText(entry, "type"))
		}
	}
	return Condition{}, false
}

// ObservedGeneration is the newest generation that an object's status reports, in any place. It is 0 if there is none.
func ObservedGeneration(o *Object) int64 {
	newest := generationIn(Field(o, "status"))
	for _, entry := range conditionEntries(o) {
		newest = max(newest, generationIn(entry))
	}
	return newest
}

// True tells whether the condition holds.
func (c Condition) True() bool { return c.Status == string(metav1.ConditionTrue) }

// False is not the opposite of True, because a status may be Unknown.
func (c Condition) False() bool { return c.Status == string(metav1.ConditionFalse) }

// Stale tells whether the condition is about an earlier spec of its object.
func (c Condition) Stale(of *Object) bool {
	return c.ObservedGeneration != 0 && c.ObservedGeneration < of.GetGeneration()
}

// String leaves out the message, which may change on each reconcile or hold a secret.
func (c Condition) String() string {
	s := text.Clip(c.Type, 64) + " is " + text.Clip(cmp.Or(c.Status, "empty"), 16)
	if c.Reason != "" {
		s += " (" + text.Clip(c.Reason, 64) + ")"
	}
	return s
}

// IgnoresUpdates is true of a managed resource whose managementPolicies keep its provider from applying a change.
func IgnoresUpdates(o *Object) bool {
	policies, set := Field(o, "spec", "managementPolicies").([]any)
	return set && !slices.Contains(policies, any("Update")) && !slices.Contains(policies, any("*"))
}
