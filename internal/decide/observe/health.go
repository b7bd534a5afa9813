package observe

import (
	"cmp"
	"slices"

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
	want, f := o.expectation(item, s), &item.Facts
	reading := health.Read(objects, want, o.Policy.Verify)
	f.Health, f.Arrived, f.Away, f.DownSince = reading.Signals, reading.Arrived, reading.Away, reading.DownSince
	f.FellInWatch = !want.Since.IsZero() && !f.DownSince.Before(want.Since) && f.DownSince.Before(want.Until)
	if last := o.lastChanges[item]; last != nil && last.Evidence.Generation != 0 && item.Watched(o.Plan.Now) {
		f.Edited = s.instance.GetGeneration() != last.Evidence.Generation
	}
	if item.Status.Failure != nil || item.Watched(o.Plan.Now) || o.Plan.Fleet.AwaitsCanary(item) {
		f.ComposesWorkload = health.HasWorkload(health.ResourceNames(s.real()))
	}
	isNew := item.Status.NotYetHealthy || !item.Record.Exists() || item.Record.OfNamesake
	item.Status.NotYetHealthy = isNew && o.Policy.Verify.Outage.Enabled && health.Judge(reading.Signals, health.ByConditions).Verdict != plan.Healthy
	// What only a run needs is dropped for the others, which are most of a fleet.
	for i, signal := range reading.Signals {
		reading.Signals[i].Says = ""
		if item.Status.Run != nil {
			reading.Signals[i].Says = text.Redact(signal.Says)
		}
	}
	if item.Status.Run != nil || item.Status.Failure != nil {
		f.LastTransition, f.Stuck = reading.LastTransition, stuckPods(cmp.Or(s.holder, s.instance))
	}
	if item.Status.Run != nil || o.hasSlot(item) {
		f.State, f.LastTransition, f.Generation = reading.State, reading.LastTransition, s.instance.GetGeneration()
		f.Objecting, f.Composed = health.Objecting(objects, reading.Signals), health.ResourceNames(s.real())
	}
}

func (o *Observer) hasSlot(item *plan.Item) bool {
	return slices.ContainsFunc(o.Plan.Fleet.Status.Slots, func(slot v1alpha1.Slot) bool { return slot.UID == item.UID })
}

// expectation has a change once the write of the instance's run has landed.
func (o *Observer) expectation(item *plan.Item, s subject) health.Expectation {
	want := health.Expectation{Current: item.Facts.Values()}
	run, failed, last := item.Status.Run, item.Record.Failed, o.lastChanges[item]
	switch {
	case run != nil && run.Phase != v1alpha1.PhaseBackingUp && item.Has(plan.Expected(run)):
		want.Changed, want.Before, want.Since, want.Noted = plan.Expected(run), run.From, run.EvidenceFrom.Time, run.Evidence
		if run.Phase == v1alpha1.PhaseRollingBack {
			want.Before = run.To
		}
	case item.Changing(), failed == nil:
	case item.Has(failed.New):
		want.Before = failed.Old
	case item.Has(failed.Old):
		want.Before = failed.New
	}
	if last != nil && !item.Changing() && item.Has(last.To) {
		want.Since, want.Until, want.Noted.FailedBefore = last.StartedAt.Time, last.WatchEndsAt.Time, last.Evidence.FailedBefore
		if last.VerifiedAt != nil {
			want.Noted.FailedBefore = health.StillExcused(last.Evidence.FailedBefore)
		}
	}
	if s.version != nil {
		want.Field, want.Pattern = s.version.Field, s.version.Pattern
	}
	want.Current.Version = cmp.Or(s.spelled, want.Current.Version)
	if want.Changed.Version != "" {
		want.Changed.Version = want.Current.Version
	}
	return want
}
