package plan

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// An Answer is what a policy's expressions say about an upgrade to one target. Only Select has the objects that they read,
// and the target is chosen after it. So it asks about the targets that the record and the fleet name, and a new one waits a tick.
type Answer struct {
	// To is empty where no expression reads the target.
	To v1alpha1.Values `json:"to,omitzero"`
	// Failed is the first check that is false, or cannot be evaluated.
	Failed *FailedCheck `json:"failed,omitempty"`
	// Unknown says which metric a check lacks. Unasked is true if this Operation has not sent its query.
	Unknown string `json:"unknown,omitempty"`
	Unasked bool   `json:"unasked,omitempty"`
	// Rehearse is spec.rehearsal.when, and RehearseFault says why that cannot be evaluated.
	Rehearse      bool   `json:"rehearse,omitempty"`
	RehearseFault string `json:"rehearseFault,omitempty"`
}

// AnyUpkeep is the target about which Select asks for the settings and the tasks. To a check, it is what the instance has.
var AnyUpkeep = v1alpha1.Values{Task: "*"}

// A FailedCheck is stored in the form of a notice. Unlike one, it holds the upgrade.
type FailedCheck = v1alpha1.Notice

// About is the answer for a target, or nil if Select has not asked.
func (f *Facts) About(to v1alpha1.Values) *Answer {
	for i, answer := range f.Answers {
		if answer.To == (v1alpha1.Values{}) || SameTarget(answer.To, to) {
			return &f.Answers[i]
		}
	}
	return nil
}
