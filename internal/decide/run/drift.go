// Package run owns a run.
package run

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// revertWithin is how long after a run the old value counts as its revert.
const revertWithin = 24 * time.Hour

// CheckDrift compares each instance with its record, before any gate decides.
func CheckDrift(p *plan.Plan, pol *policy.Policy) {
	for _, item := range p.Items {
		if item.Untouched || item.Moved || p.Mode == plan.OneOff && item.Status.Run != nil {
			continue
		}
		w := witness{plan: p, policy: pol, item: item}
		if item.Status.Run == nil {
			w.idle()
		} else {
			w.inFlight()
		}
	}
}

type witness struct {
	plan   *plan.Plan
	policy *policy.Policy
	item   *plan.Item
}

func (w witness) idle() {
	item, was := w.item, w.item.Facts.ChangedFrom
	if was == (v1alpha1.Values{}) || item.Facts.Unselected || item.Record.Phase == v1alpha1.PhaseUnmanaged {
		return
	}
	if w.verify(was); item.Status.Run != nil && w.undoes(was) {
		item.Events = item.Events[:len(item.Events)-1] // It is no change to verify after all.
		w.reverted(item.Record.Change.To, item.Record.Change.From)
	}
}

// undoes tells whether a change from was puts back what our last run replaced, soon after that run.
func (w witness) undoes(was v1alpha1.Values) bool {
	last := w.item.Record.Change
	return last != nil && last.Outcome == v1alpha1.OutcomeSucceeded && w.plan.Now.Sub(last.FinishedAt) < revertWithin &&
		overlap(was, last.To) && w.item.Has(last.From)
}

func overlap(a, b v1alpha1.Values) bool {
	return a.Version != "" && a.Version == b.Version || a.Revision != "" && a.Revision == b.Revision
}

func (w witness) inFlight() {
	item, run := w.item, w.item.Status.Run
	if run.Kind == v1alpha1.RunBackup || run.Kind == v1alpha1.RunRestore {
		// The record keeps the old values, so that the change is noticed once this run is over.
		item.Status.Version.Current = cmp.Or(item.Facts.ChangedFrom.Version, item.Status.Version.Current)
		item.Status.Revision.Current = cmp.Or(item.Facts.ChangedFrom.Revision, item.Status.Revision.Current)
		return
	}
	if run.To.Version != "" && w.policy.Version == nil || run.To.Revision != "" && w.policy.Revision == nil {
		item.Finish(v1alpha1.OutcomeCancelled, w.plan.Now, "the policy no longer maintains the field that this run moves")
		return
	}
	changed := item.Facts.ChangedFrom
	otherField := changed.Version != "" && run.To.Version == "" || changed.Revision != "" && run.To.Revision == ""
	old, updated := item.Has(run.From), item.Has(run.To)
	ours := run.Kind != v1alpha1.RunExternal
	switch {
	case otherField, !old && !updated:
		w.supersede()
	case run.Phase == v1alpha1.PhaseBackingUp && !old, !ours && !updated:
		w.supersede()
	case run.Phase == v1alpha1.PhaseVerifying && !updated, run.Phase == v1alpha1.PhaseApplying && !updated && (item.Stamped(plan.Forward) || item.Stamped(plan.Back)):
		w.reverted(run.To, run.From)
	case run.Phase == v1alpha1.PhaseRollingBack && !old && (run.RolledBackAt != nil || item.Stamped(plan.Back)):
		cause := fmt.Sprintf("%s; the rollback was undone by someone who set %s again", run.Cause, plan.Describe(run.To))
		advice.Fail(w.plan, w.policy, item, v1alpha1.Failure{Reason: v1alpha1.ReasonRollbackFailed, Cause: cause, Recoverable: true})
	}
}

func (w witness) reverted(wrote, found v1alpha1.Values) {
	w.item.Block(wrote, v1alpha1.ReasonReverted, w.plan.Now)
	w.item.Finish(v1alpha1.OutcomeReverted, w.plan.Now, w.revertMessage(wrote, found))
	if request := w.item.Status.Request; request != nil && request.State == v1alpha1.RequestFinished && version.Matches(request.Version, wrote.Version) {
		request.Message = "the run ended as " + string(v1alpha1.OutcomeReverted)
	}
}

func (w witness) revertMessage(wrote, found v1alpha1.Values) string {
	return advice.AfterRevert(w.policy, w.item, fmt.Sprintf("%s was written and is %s again", plan.Describe(wrote), plan.Describe(found)))
}

func (w witness) supersede() {
	item, run := w.item, w.item.Status.Run
	was := item.Facts.ChangedFrom
	if was == (v1alpha1.Values{}) {
		was = run.From
	}
	item.Finish(v1alpha1.OutcomeSuperseded, w.plan.Now, fmt.Sprintf("someone else set %s during the run to %s",
		cmp.Or(plan.Describe(item.Current(was)), "an empty value"), plan.Describe(run.To)))
	if w.undoes(was) {
		last := item.Record.Change
		item.Block(last.To, v1alpha1.ReasonReverted, w.plan.Now)
		item.AddEvent(plan.Event{Kind: v1alpha1.NewsFailed, Reason: "Maintenance" + string(v1alpha1.OutcomeReverted), Target: plan.Describe(last.To),
			Message: w.revertMessage(last.To, last.From), Warning: true})
	}
	w.verify(was)
}

// verify starts a run that only watches what someone else's change does.
func (w witness) verify(was v1alpha1.Values) {
	item, now := w.item, w.plan.Now
	to := item.Current(was)
	if _, err := version.Parse(to.Version); was.Version != "" && err != nil || to == (v1alpha1.Values{}) {
		return // The record says what is wrong with the value.
	}
	item.Status.Run = &v1alpha1.Run{
		RunSummary: v1alpha1.RunSummary{
			ID: names.Hash(string(item.UID), item.ResourceVersion), Kind: v1alpha1.RunExternal, RequestedBy: v1alpha1.ByExternal,
			StartedAt: metav1.NewTime(now), WrittenAt: w.plan.Time(), From: was, To: to,
		},
		EvidenceFrom: metav1.NewTime(now.Add(-plan.LateWriteGrace)),
	}
	item.Enter(v1alpha1.PhaseVerifying, now, w.policy.Verify.Timeout)
	// The health in the plan was read without this run's expectations.
	item.Facts.Health = justChanged(item.Facts.Health)
	item.AddEvent(plan.Event{Reason: "MaintenanceExternalChange", Message: fmt.Sprintf("someone else changed %s to %s; verifying it", plan.Describe(was), plan.Describe(to))})
}

// justChanged keeps what the conditions object to. The checks have read a status from before the change.
func justChanged(signals []plan.Signal) []plan.Signal {
	signals = slices.DeleteFunc(slices.Clone(signals), func(s plan.Signal) bool { return s.Source != plan.FromCondition })
	return append(signals, plan.Signal{Source: plan.FromCondition, Verdict: plan.Unknown, Message: "the change has only just been seen"})
}
