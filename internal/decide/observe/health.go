package observe

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (o *Observer) readHealth(item *plan.Item, s subject) {
	objects := health.Subject{Instance: s.instance, Claim: o.Plan.Fleet.Status.Composite != nil, Composite: s.composite, Vars: s.vars}
	if item.Facts.Holder != nil {
		objects.Holder = s.holder
	}
	reading := health.Read(objects, o.expectation(item), o.Policy.Verify)
	item.Facts.Health = reading.Signals
	// What only a run needs is dropped for the others, which are most of a fleet.
	for i, signal := range reading.Signals {
		if reading.Signals[i].Says = ""; item.Status.Run != nil {
			reading.Signals[i].Says = text.Redact(signal.Says)
		}
	}
	if item.Status.Run != nil || item.Status.Failure != nil {
		item.Facts.LastTransition = reading.LastTransition
	}
}

// expectation has a change once the write of the instance's run has landed.
func (o *Observer) expectation(item *plan.Item) health.Expectation {
	want, run := health.Expectation{Current: item.Facts.Values()}, item.Status.Run
	if run != nil && run.Phase != v1alpha1.PhaseBackingUp && item.Has(plan.Expected(run)) {
		want.Changed, want.Since = plan.Expected(run), run.EvidenceFrom.Time
	}
	if v := o.Policy.Version; v != nil {
		want.Field = v.Field
	}
	return want
}
