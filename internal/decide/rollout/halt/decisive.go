package halt

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// Decisive are the failures of a target that must stay when a fleet is short of room: the newest that are enough to halt it,
// or all that count if it has too few. The last one always stays, and so does each removal that nobody has accepted.
func (h Halts) Decisive(t v1alpha1.TargetStatus) []v1alpha1.TargetFailure {
	all := t.Failures
	first := max(len(all)-1, 0)
	for ; first > 0 && !h.Forgiven(t.Target, all[first-1].At.Time); first-- {
		if t.Failures = all[first:]; h.TooMany(&t) != nil {
			break
		}
	}
	removals := slices.DeleteFunc(slices.Clone(all[:first]), func(f v1alpha1.TargetFailure) bool {
		return len(f.Removed) == 0 || h.Forgiven(t.Target, f.At.Time)
	})
	return append(removals, all[first:]...)
}
