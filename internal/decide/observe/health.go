package observe

import (
	"cmp"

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
	item.Facts.Health, item.Facts.Undated, item.Facts.DownSince = reading.Signals, reading.Undated, reading.DownSince
	isNew := item.Status.NotYetHealthy || !item.Record.Exists() || item.Record.OfNamesake
	item.Status.NotYetHealthy = isNew && o.Policy.Verify.Outage.Enabled && health.Judge(reading.Signals, health.BeforeRun).Verdict != plan.Healthy
	// What only a run needs is dropped for the others, which are most of a fleet.
	for i, signal := range reading.Signals {
		if reading.Signals[i].Says = ""; item.Status.Run != nil {
			reading.Signals[i].Says = text.Redact(signal.Says)
		}
	}
	if item.Status.Run != nil || item.Status.Failure != nil {
		item.Facts.LastTransition, item.Facts.Stuck = reading.LastTransition, stuckPods(cmp.Or(s.holder, s.instance))
	}
	if item.Status.Run != nil {
		item.Facts.State = reading.State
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

// readSoak keeps what the rollback of onSoakFailure needs.
func (o *Observer) readSoak(item *plan.Item, history []v1alpha1.PastRun) {
	if o.Policy.Rollout.OnSoakFailure != v1alpha1.FailureActionRollback || !health.Soaking(o.Plan, o.Policy, item) {
		return
	}
	change := item.Record.Change
	for _, run := range history {
		if run.ID == change.Run {
			change.Backup = run.Backup
			return
		}
		change.Tried = change.Tried || run.RequestedBy == v1alpha1.BySoak && run.Outcome != v1alpha1.OutcomeCancelled && !o.retried(item, run.FinishedAt)
	}
}
