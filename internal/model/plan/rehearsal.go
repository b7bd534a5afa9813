package plan

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// A Copy is one that a rehearsal has made, and that still exists.
type Copy struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Of is the original.
	Of types.UID `json:"of"`
}

// CopyOf is "namespace/name" of the copy that a slot allows.
func CopyOf(slot v1alpha1.RehearsalSlot) string {
	namespace, name := names.Split(slot.Instance)
	return names.Key(namespace, names.Rehearsal(name, slot.ID))
}

// A RehearsalNeed is what spec.rehearsal.when says of one target. To is empty where it says the same of all.
type RehearsalNeed struct {
	To     v1alpha1.Values `json:"to,omitzero"`
	Needed bool            `json:"needed,omitempty"`
	Fault  string          `json:"fault,omitempty"`
}

// SameTarget leaves out the digest and the pin, which follow from the rest.
func SameTarget(a, b v1alpha1.Values) bool { return a.Version == b.Version && a.Revision == b.Revision }

// Rehearsed finds the last rehearsal of a target, or returns nil.
func (i *Item) Rehearsed(to v1alpha1.Values) *v1alpha1.PastRehearsal {
	return i.findRehearsal(func(r v1alpha1.PastRehearsal) bool { return SameTarget(r.To, to) })
}

// RehearsedIn finds the result of a slot, or returns nil.
func (i *Item) RehearsedIn(slot string) *v1alpha1.PastRehearsal {
	return i.findRehearsal(func(r v1alpha1.PastRehearsal) bool { return r.ID == slot })
}

// RehearsedFor finds the result of a request, or returns nil.
func (i *Item) RehearsedFor(by string) *v1alpha1.PastRehearsal {
	return i.findRehearsal(func(r v1alpha1.PastRehearsal) bool { return r.RequestedBy == by })
}

func (i *Item) findRehearsal(matches func(v1alpha1.PastRehearsal) bool) *v1alpha1.PastRehearsal {
	if at := slices.IndexFunc(i.Status.Rehearsed, matches); at >= 0 {
		return &i.Status.Rehearsed[at]
	}
	return nil
}

// RehearsalFailures words each outcome but a pass.
var RehearsalFailures = map[v1alpha1.RehearsalOutcome]string{
	v1alpha1.RehearsalRestoreFailed: "the backup does not restore",
	v1alpha1.RehearsalUpgradeFailed: "the upgrade fails on this data",
	v1alpha1.RehearsalCopyFailed:    "the copy could not be made",
}

// DescribeRehearsal names a rehearsal by its target.
func DescribeRehearsal(to v1alpha1.Values) string {
	if to == (v1alpha1.Values{}) {
		return "the restore drill"
	}
	return "the rehearsal of " + Describe(to)
}

// DescribeFailedRehearsal says what failed, and why.
func DescribeFailedRehearsal(past v1alpha1.PastRehearsal) string {
	return fmt.Sprintf("%s failed, because %s: %s", DescribeRehearsal(past.To), RehearsalFailures[past.Outcome], past.Cause)
}

// FailedDrill describes a restore drill that has failed, or is empty if there is none or a backup has been restored since.
func FailedDrill(s *v1alpha1.RecordStatus) string {
	at := slices.IndexFunc(s.Rehearsed, func(r v1alpha1.PastRehearsal) bool { return r.To == v1alpha1.Values{} })
	if at < 0 || s.Rehearsed[at].Outcome == v1alpha1.RehearsalPassed || s.LastRestored != nil && s.LastRestored.At.After(s.Rehearsed[at].At.Time) {
		return ""
	}
	return DescribeFailedRehearsal(s.Rehearsed[at])
}

// Rehearsed gives the variables current and target of a rehearsal's expressions. They have an image only where the field holds one.
func (f *Facts) Rehearsed(from, to v1alpha1.Values) (current, target map[string]any) {
	if to.Version == "" {
		to.Version, to.Digest = from.Version, from.Digest
	}
	current = map[string]any{"version": from.Version, "revision": from.Revision, "pin": from.Pin}
	target = map[string]any{"version": to.Version, "revision": cmp.Or(to.Revision, from.Revision)}
	if f.Repository != "" {
		current["image"], target["image"] = f.FieldValue(from), f.FieldValue(to)
	}
	return current, target
}
