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
	if run := item.Status.Run; s.holder == nil || run != nil && run.To.Version != "" {
		objects.Missing = item.Facts.Version.Fault
	}
	if s.version != nil && s.version.Running != nil {
		objects.Running = &item.Facts.Running
	}
	reading := health.Read(objects, expectation(item, s), o.Policy.Verify)
	item.Facts.Health, item.Facts.Undated = reading.Signals, reading.Undated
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
func expectation(item *plan.Item, s subject) health.Expectation {
	want := health.Expectation{Current: item.Facts.Values()}
	switch run, failed := item.Status.Run, item.Record.Failed; {
	case run != nil && run.Phase != v1alpha1.PhaseBackingUp && item.Has(plan.Expected(run)):
		want.Changed, want.Before, want.Since = plan.Expected(run), run.From, run.EvidenceFrom.Time
		if run.Phase == v1alpha1.PhaseRollingBack {
			want.Before = run.To
		}
	case run != nil, failed == nil:
	case item.Has(failed.New):
		want.Before = failed.Old
	case item.Has(failed.Old):
		want.Before = failed.New
	}
	if s.version != nil {
		want.Field, want.Pattern = s.version.Field, s.version.Pattern
	}
	return want
}
