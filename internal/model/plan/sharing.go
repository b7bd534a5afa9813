package plan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

const (
	// RenewEvery is how often a policy for which others may wait shows that its tick runs. After two such times, it counts as stopped.
	RenewEvery = 15 * time.Minute
	// LongestWindow is the most of a window that counts as one, for a date, a rest and the order in a calendar's group.
	LongestWindow = 12 * time.Hour
)

// Sharing is what Select has found in the groups of calendars, which several policies share.
type Sharing struct {
	// Occupants are the other policies' slots, and the stored runs of all policies.
	Occupants []Occupant `json:"occupants,omitempty"`
	// Unseen has this policy's slots that were not yet among the fleets from which the occupants were read.
	Unseen []string `json:"unseen,omitempty"`
	// Waiting is what other policies have due. Facts.Ahead points into it.
	Waiting []Waiting `json:"waiting,omitempty"`
	// Leads has the spreads, as "calendar/spread", in whose order another policy comes after this one.
	Leads []string `json:"leads,omitempty"`
}

// An Occupant is a slot or a run in some groups.
type Occupant struct {
	Policy string   `json:"policy"`
	ID     string   `json:"id"`
	Groups []string `json:"groups"`
	Run    bool     `json:"run,omitempty"`
	// Abandoned is true where no tick seems to move it any more.
	Abandoned bool `json:"abandoned,omitempty"`
}

// Waiting is work that another policy has due in some groups of one spread.
type Waiting struct {
	Policy string `json:"policy"`
	Spread string `json:"spread"`
	// Earlier is true if that policy comes before this one in the spread's order.
	Earlier bool `json:"earlier,omitempty"`
	// From is zero once it may start.
	From       time.Time `json:"from,omitzero"`
	Since      time.Time `json:"since,omitzero"`
	Soaks      bool      `json:"soaks,omitempty"`
	PassedOver bool      `json:"passedOver,omitempty"`
	// Lagging is true where it is not known yet what that policy has due.
	Lagging bool `json:"lagging,omitempty"`
}

// Renew shows the other policies that this one's tick runs, for as long as they may be waiting for it.
func (p *Plan) Renew() {
	stored := &p.Fleet.Status.Calendars
	stored.RenewedAt = nil
	if slices.ContainsFunc(stored.Due, func(due v1alpha1.DueGroups) bool { return due.From == nil }) ||
		slices.ContainsFunc(p.Fleet.Status.Slots, func(slot v1alpha1.Slot) bool { return len(slot.SharedGroups) > 0 }) {
		stored.RenewedAt = &metav1.Time{Time: p.Now.Truncate(RenewEvery)}
	}
}

// SharedGroupsOf are those that a run on the instance occupies. A scheduled backup occupies none.
func (i *Item) SharedGroupsOf(kind v1alpha1.RunKind) []string {
	if Is(kind, Routine) {
		return nil
	}
	return i.Facts.SharedGroups
}
