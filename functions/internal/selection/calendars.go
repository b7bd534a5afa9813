package selection

import (
	"cmp"
	"context"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/gather"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// CheckCalendars is the step whose success tells the ticks that they can ask for the calendars.
func CheckCalendars(_ context.Context, c *step.Call, _ *v1alpha1.CheckCalendars) error {
	_, err := c.List(cluster.Calendar, "", nil)
	return err
}

// readCalendars binds the plan to those that select its policy. The only error is cluster.ErrPending.
func (s Step) readCalendars(c *step.Call, policyLabels map[string]string) (gather.Calendars, error) {
	readable, err := mayListCalendars(c)
	if err != nil {
		return gather.Calendars{}, err
	}
	if !readable {
		gather.MissCalendars(c.Plan)
		return gather.Calendars{Missed: true}, nil
	}
	objects, err := c.List(cluster.Calendar, "", nil)
	if err != nil {
		return gather.Calendars{}, err
	}
	return gather.BindCalendars(c.Plan, s.Policies.ReadCalendars(slices.Collect(objects)), policyLabels), nil
}

// mayListCalendars goes by the last check that has ended. Asking without the CRD would fail the Operation, and without the right hang it.
func mayListCalendars(c *step.Call) (bool, error) {
	switch p := c.Plan; {
	case p.Can.AssumeMetrics:
		// The CLI reads with its user's rights, and must not promise a freeze that the ticks cannot see.
		return p.Fleet.Status.Calendars.Read || !p.Fleet.Counted(), nil
	case !p.Can.Oversee():
		return p.Fleet.Status.Calendars.Read, nil
	}
	checks, given := c.Given(v1alpha1.RequirementCalendarChecks)
	var err error
	if !given {
		// The tick is one of many, or from an earlier release. Crossplane can always read its own Operations.
		checks, err = c.List(cluster.Operation, "", pipeline.CalendarCheckLabels())
	}
	_, succeeded := pipeline.LastEnded(checks)
	return succeeded, err
}

// sharesGroups tells whether the Operation must know what other policies do in the groups of calendars.
// It goes by the last tick too, so that all is asked for in the first call, and the instances cross the wire only once.
func (r *reader) sharesGroups() bool {
	fleet := r.Plan.Fleet.Status
	// Among many policies it is the fleets that should cross the wire only once. The first call has the instances to wait for anyway.
	if r.Plan.Can.SeeFleet && r.Direct == nil && !r.HasAsked() && r.gatherer.Neighbours.Crowded() && fleet.Counts.Instances <= policy.Crowd {
		return false
	}
	// A watch starts nothing without a slot.
	return (fleet.Calendars.SharesGroups || r.calendars.HaveSpreads()) && (r.Plan.Can.SeeFleet || len(fleet.Slots) > 0)
}

// askAboutOthers asks early for what readOthers needs. Crossplane allows a step only five rounds of requirements.
func (r *reader) askAboutOthers() {
	if r.sharesGroups() {
		_, _, _ = gather.ListSharers(r)
	}
	_, _ = r.gatherer.Neighbours.ListOtherRecords()
}

// readOthers adds to the items what other policies mean for their rest and their groups.
func (r *reader) readOthers() error {
	pending := cmp.Or(r.gatherer.Neighbours.ReadRest(), r.inheritCalendars())
	if !r.sharesGroups() {
		return pending
	}
	fleets, inFlight, err := gather.ListSharers(r)
	if err == nil {
		r.gatherer.Neighbours.ReadSharing(fleets, inFlight)
	}
	return cmp.Or(pending, err)
}

// inheritCalendars keeps a policy without a fleet from starting in a freeze that it cannot read.
func (r *reader) inheritCalendars() error {
	if !r.calendars.Missed || !r.Plan.Can.Oversee() || r.Plan.Fleet.Counted() {
		return nil
	}
	fleets, err := r.List(cluster.Fleet, "", nil)
	if err == nil {
		r.gatherer.Neighbours.InheritCalendars(fleets)
	}
	return err
}
