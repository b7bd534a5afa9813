package run

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// drift compares a record with what others have made of its instance, and ends or begins a run where the two differ.
type drift struct{ *driver }

// CheckDrift finds what others have changed since each record was written: the instance, or the policy. It runs before any gate.
func CheckDrift(c work.Context) {
	driverOf := drivers(c)
	for _, item := range c.Plan.Items {
		switch d := (drift{driverOf(item)}); {
		case item.Untouched:
		case item.Status.Run != nil && c.Plan.Can.Write:
			d.checkRun()
		case item.Record.LostGoingBack:
			d.resume(*c.Plan.Slot(item.Record.LostRun))
			d.resumeRollback()
		case item.Record.LostRun != "" && item.Has(c.Plan.Slot(item.Record.LostRun).To):
			d.resume(*c.Plan.Slot(item.Record.LostRun))
		case item.Status.Run == nil && item.Facts.ChangedFrom != v1alpha1.Values{}:
			d.checkIdle()
		case hasNoRecord(item) && (d.Policy.HasHooks(policy.Finally) || len(d.Policy.Tasks) > 0):
			d.callOffLostRun()
		}
	}
}

func (d drift) checkIdle() {
	item, was := d.item, d.item.Facts.ChangedFrom
	switch undone := d.undone(was); {
	case item.Facts.Unselected, item.Record.Phase == v1alpha1.PhaseUnmanaged, !d.verifiable(was):
	case item.Record.Unconfirmed != nil && item.Has(item.Record.Unconfirmed.To):
		// The change is ours after all, so it is verified and rolled back as ours.
		again := *item.Record.Unconfirmed
		again.ID, again.Phases, item.Status.Setback = names.Hash(again.ID, "landed"), nil, nil
		d.beginWritten(again)
	case undone != nil:
		d.beginExternal(was) // The history tells of the revert as a run.
		d.reverted(undone.To, undone.From)
	default:
		d.verifyExternal(was)
	}
}

// undone is what we had changed, if a change from was puts back what our last run replaced, soon after that run. Otherwise it is nil.
// An unchanged hotfix can be undone alone, or along with the change before it.
func (d drift) undone(was v1alpha1.Values) *plan.Change {
	item := d.item
	recent := func(last *plan.Change) bool {
		return last != nil && !last.OtherField && last.From != v1alpha1.Values{} && (!last.VerifiedAt().IsZero() || item.ReleaseInconclusive()) &&
			d.Plan.Now.Sub(last.FinishedAt) < plan.RevertWithin
	}
	switch last, hotfix := item.Record.Change, item.Record.Unchanged; {
	case recent(last) && item.Has(last.From) && overlap(was, last.To):
		return last
	case recent(last) && item.Has(last.From) && overlap(item.InEffect(was), last.To),
		recent(hotfix) && overlap(was, hotfix.To) && item.InEffect(item.Facts.Values()).Revision == item.InEffect(was).Revision:
		return &plan.Change{From: item.Current(was), To: was}
	}
	return nil
}

func overlap(a, b v1alpha1.Values) bool {
	return a.Version != "" && a.Version == b.Version || a.Revision != "" && a.Revision == b.Revision
}

func (d drift) checkRun() {
	item, run, pol := d.item, d.run, d.Policy
	switch {
	case item.Gone() && run.Ending != nil:
		d.apply(result{end: run.Ending})
	case item.Gone():
		d.apply(finish(v1alpha1.OutcomeCancelled, plan.GoneMessage))
	case !plan.SetsFields(run.To) || run.Ending != nil:
		d.putOff(item.Facts.ChangedFrom)
	case run.To.Version != "" && pol.Version == nil || run.To.Revision != "" && pol.Revision == nil:
		d.apply(finish(v1alpha1.OutcomeCancelled, "the policy no longer maintains the field that this run moves"))
	case versionUnknown(d.item, d.run) == "":
		d.dropRevertedSettings()
		d.checkValues()
	}
	// Such a policy's pipeline may have no BackupTrigger.
	if item.Finished == nil && StageOf(pol, run) == BackingUp && pol.Backup == nil {
		d.apply(cancel("the policy no longer has a backup"))
	}
}

// putOff keeps the old values on the record, so that someone's change is noticed once this run is over.
func (d drift) putOff(was v1alpha1.Values) {
	s := &d.item.Status
	s.Version.Current, s.Revision.Current = cmp.Or(was.Version, s.Version.Current), cmp.Or(was.Revision, s.Revision.Current)
}

func (d drift) checkValues() {
	item, run, changed := d.item, d.run, d.item.Facts.ChangedFrom
	otherField := changed.Version != "" && run.To.Version == "" || changed.Revision != "" && run.To.Revision == ""
	old, updated := run.From != v1alpha1.Values{} && item.Has(run.From), item.Has(run.To)
	if run.Phase == v1alpha1.PhaseRollingBack || run.RecordLost && item.Stamped(plan.Back) {
		old = run.From != v1alpha1.Values{} && item.Has(plan.WayBack(run.From, run.To))
	}
	switch {
	case otherField, !old && !updated, run.Phase == v1alpha1.PhaseBackingUp && !old, plan.Is(run.Kind, plan.Foreign) && !updated:
		d.supersede()
	case run.Phase == v1alpha1.PhaseVerifying && !updated && run.RecordLost && plan.Is(run.Kind, plan.Planned) && item.Stamped(plan.Back):
		d.resumeRollback() // It was on its way when the record was lost.
	case run.Phase == v1alpha1.PhaseVerifying && !updated,
		run.Phase == v1alpha1.PhaseApplying && !updated && (item.Stamped(plan.Forward) || item.Stamped(plan.Back)):
		d.reverted(run.To, run.From)
	case run.Phase == v1alpha1.PhaseRollingBack && !old && (run.RolledBackAt != nil || item.Stamped(plan.Back)):
		cause := fmt.Sprintf("%s; the rollback was undone by someone who set %s again", run.Cause, plan.Describe(run.To))
		d.apply(fail(v1alpha1.Failure{Reason: v1alpha1.ReasonRollbackFailed, Cause: cause, Recoverable: true}))
	}
}

func (d drift) reverted(wrote, found v1alpha1.Values) {
	d.blockLeft(wrote, found, v1alpha1.ReasonReverted)
	if d.item.Inconclusive() && d.item.FailedInUpkeep() == plan.IsUpkeep(wrote) {
		d.item.Status.Failure = nil // The change that was in doubt is gone.
	}
	d.run.WrittenAt = cmp.Or(d.run.WrittenAt, d.Plan.Time())
	// The old version may be unable to read what the new one has written.
	d.apply(finish(v1alpha1.OutcomeReverted, d.revertMessage(wrote, found)))
	if d.item.Status.Run == nil {
		d.verifyRevert(wrote)
	} else {
		d.putOff(wrote) // Its Finally hooks come first.
	}
	asked := d.item.Status.Request
	if asked != nil && asked.State == v1alpha1.RequestFinished && version.Matches(asked.Version, wrote.Version) {
		asked.Message = "the run ended as " + string(v1alpha1.OutcomeReverted)
	}
}

func (d drift) revertMessage(wrote, found v1alpha1.Values) string {
	return advice.InWords(advice.AfterRevert(d.Policy, d.item, plan.GoalOf(wrote),
		fmt.Sprintf("someone else has put %s back after %s was written", plan.Describe(found), plan.Describe(wrote))))
}

func (d drift) supersede() {
	item, was := d.item, cmp.Or(d.item.Facts.ChangedFrom, d.run.From)
	if d.run.Phase == v1alpha1.PhaseApplying && item.Stamped(plan.Forward) {
		d.run.WrittenAt = cmp.Or(d.run.WrittenAt, d.Plan.Time()) // Its write had landed before the other one.
	}
	d.apply(finish(v1alpha1.OutcomeSuperseded, fmt.Sprintf("someone else set %s during the run to %s",
		cmp.Or(plan.Describe(item.Current(was)), "an empty value"), plan.Describe(d.run.To))))
	if item.Status.Run != nil {
		d.putOff(was) // Its Finally hooks come first.
		return
	}
	if last := d.undone(was); last != nil {
		d.blockLeft(last.To, last.From, v1alpha1.ReasonReverted)
		item.AddEvent(plan.Event{Kind: v1alpha1.NewsFailed, Reason: "Maintenance" + string(v1alpha1.OutcomeReverted),
			Target: plan.Describe(last.To), Message: d.revertMessage(last.To, last.From), Warning: true})
	}
	if d.verifiable(was) {
		d.verifyExternal(was)
	}
}

// verifiable is false if someone has set a value that is no version. The record then says what is wrong with it.
// It is also false if the field of a setting was removed, which is pinned again.
func (d drift) verifiable(was v1alpha1.Values) bool {
	to := d.item.Current(was)
	if slices.ContainsFunc(to.Settings.List(), func(v v1alpha1.SettingValue) bool { return v.Value == nil }) {
		return false
	}
	_, err := d.Policy.Pattern().Parse(to.Version)
	return to != v1alpha1.Values{} && (was.Version == "" || err == nil)
}

// verifyExternal starts a run that only watches what someone else's change does.
func (d drift) verifyExternal(was v1alpha1.Values) {
	d.beginExternal(was)
	d.item.AddEvent(plan.Event{Reason: "MaintenanceExternalChange",
		Message: fmt.Sprintf("someone else changed %s to %s; verifying it", plan.Describe(was), plan.Describe(d.run.To))})
}

// verifyRevert watches what the old value does, in a run that follows the one which the revert has ended.
func (d drift) verifyRevert(was v1alpha1.Values) {
	d.beginWritten(v1alpha1.RunSummary{ID: names.Hash(d.run.ID, "reverted"), Kind: v1alpha1.RunExternal,
		RequestedBy: v1alpha1.ByExternal, From: was, To: d.item.Current(was)})
}

func (d drift) beginExternal(was v1alpha1.Values) {
	// The change may be on another object than the instance. Only one write to the record succeeds at this resourceVersion.
	d.beginWritten(v1alpha1.RunSummary{ID: names.Hash(string(d.item.UID), d.item.ResourceVersion, d.item.Record.ResourceVersion),
		Kind: v1alpha1.RunExternal, RequestedBy: v1alpha1.ByExternal, From: was, To: d.item.Current(was)})
}

// beginWritten starts a run whose change is already on the instance.
func (d drift) beginWritten(summary v1alpha1.RunSummary) {
	summary.WrittenAt = d.Plan.Time()
	d.apply(begin(&v1alpha1.Run{RunSummary: summary, EvidenceFrom: metav1.NewTime(d.Plan.Now.Add(-plan.LateWriteGrace))}, Verifying))
	// Select read the instance's health without knowing of this change, so it is no proof yet.
	f := &d.item.Facts
	f.Arrived, f.Away = false, false
	f.Health = slices.DeleteFunc(slices.Clone(f.Health), func(s plan.Signal) bool { return s.Source != plan.FromCondition })
	f.Health = append(f.Health, plan.Signal{Source: plan.FromCondition, Verdict: plan.Unknown, Message: "the change has only just been seen"})
}
