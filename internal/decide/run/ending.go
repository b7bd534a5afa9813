package run

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// An ending puts a run that is over on its record, and tells of it.
type ending struct {
	*driver
	v1alpha1.Ending
}

func (e *ending) record() {
	item, run, now := e.item, e.run, *e.Plan.Time()
	// A service that a restore has left stopped may well be Ready, so no other kind of run ends or replaces that failure.
	leftStopped := item.Status.Failure != nil && item.Status.Failure.RunningValue != nil && run.Kind != v1alpha1.RunRestore
	e.Message = withRollbackHook(e.Policy, e.run, e.Message)
	if e.Failure != nil {
		e.Failure.Cause = withRollbackHook(e.Policy, e.run, e.Failure.Cause)
	}
	if failure := e.Failure; failure != nil && (leftStopped || e.failsAsBefore()) {
		e.Message = failure.Cause
	} else if failure != nil {
		failure.At, failure.Cause, failure.Deselected = now, text.Clip(failure.Cause, text.MaxMessage), item.Facts.Unselected
		item.Status.Failure, item.Record.Failed = failure, plan.NewFailedRun(run.RunSummary, item.Record.Failed)
		failure.Message = WaysOut(e.Policy, e.catalog(), item).Message(e.Policy, item)
		e.Message = failure.Message
	}
	e.Message = text.Clip(e.Message, text.MaxMessage)
	switch setback := (&v1alpha1.Setback{At: now, Reason: e.Setback, Message: e.Message}); {
	case e.Setback == "", run.Unchanged(): // That would cost the instance's other upgrades their window.
	case plan.Is(run.Kind, plan.Routine):
		item.Status.BackupSetback = setback
	case plan.Is(run.Kind, plan.Planned):
		item.SetSetback(run.To, setback)
		item.AddHold(plan.SetbackHold(setback, plan.GoalOf(run.To)))
	}
	item.Finished = &v1alpha1.PastRun{RunSummary: run.RunSummary, FinishedAt: now, Outcome: e.Outcome, Message: e.Message}
	e.noteChange()
	if run.WrittenAt != nil {
		rulesOf(run.Kind).ended(e)
	}
	item.Status.Run, item.Moved = nil, true
	item.SetMessage("", "")
	if !e.Policy.Names(run.Field) {
		item.Status.Version.Current = "" // The next Operation reads the policy's field, and must not take its value for a change.
	}
	e.tellEnded()
	// Someone else's change has no hooks, so it does not make up for one that has failed. A run that changes nothing mends nothing.
	if e.Healthy && !leftStopped && !run.Unchanged() && (!item.HookFailed() || !plan.Is(run.Kind, plan.Foreign)) {
		clearFailure(e.item)
	}
	e.failForHooks()
	if e.Outcome != v1alpha1.OutcomeCancelled {
		e.closeOrder()
	}
}

// failsAsBefore is true of upkeep that has not cured the failure of a release. That failure stays, with its ways out.
func (e *ending) failsAsBefore() bool {
	item := e.item
	return plan.IsUpkeep(e.run.To) && e.run.Inconclusive && e.Failure.Reason == v1alpha1.ReasonVerificationFailed &&
		item.Status.Failure != nil && !item.FailedInUpkeep() && !item.Inconclusive() && !item.HookFailed()
}

// noteChange makes the run that has just ended the last change, if it has written. It keeps only the evidence that is read later.
func (e *ending) noteChange() {
	item, noted := e.item, e.run.Evidence
	item.Finished.Evidence = v1alpha1.Evidence{FailedBefore: noted.FailedBefore, ArrivedAt: noted.ArrivedAt, Redated: noted.Redated,
		Removed: noted.Removed, ServingSince: noted.ServingSince}
	if e.run.Unchanged() && e.run.WrittenAt != nil {
		item.Record.Unchanged = new(plan.ChangeOf(*item.Finished))
	}
	if e.run.Unchanged() && item.Has(e.run.To) {
		item.NoteUnchanged()
	}
	if plan.IsChange(*item.Finished) {
		item.Finished.Evidence.Generation = item.Facts.Generation
		change := plan.ChangeOf(*item.Finished)
		change.Follow(&e.Plan.Fleet, e.Policy.SoakAndWatch, item.Status.Wave)
		item.Record.Change, item.Status.UnhealthySince = &change, nil
	}
}

// closeOrder tells whoever asked for the run that it has been served.
func (e *ending) closeOrder() {
	item, by := e.item, e.run.RequestedBy
	item.Orders = slices.DeleteFunc(item.Orders, func(o plan.Order) bool { return o.By == by })
	if e.Setback == "" {
		item.Due = slices.DeleteFunc(item.Due, func(o plan.Order) bool { return o.Kind == e.run.Kind && o.To == e.run.To })
	}
	if asked := item.Status.Request; item.Status.DueRequest.Owns(e.run) {
		request.Served(e.Plan, e.Policy, item, e.run, e.Outcome)
	} else if asked != nil && by == v1alpha1.ByAnnotation && version.Matches(asked.Version, e.run.To.Version) {
		asked.State, asked.Message = v1alpha1.RequestFinished, "the run ended as "+string(e.Outcome)
	}
	if served := item.Record.Requests[by]; served != nil {
		served.Outcome = e.Outcome
	}
}

// failForHooks leaves an instance Failed whose run has ended with a failed After or Finally hook. The run's outcome stays.
func (e *ending) failForHooks() {
	hook := failedHook(e.Policy, e.run, policy.After, policy.Finally)
	if hook == nil {
		return
	}
	item, cause := e.item, describeHook(hook)
	if earlier := item.Status.Failure; earlier != nil && !item.HookFailed() {
		// Its checks cannot show that the hook's work has been done.
		earlier.Cause, earlier.Recoverable = text.Then(text.Clip(earlier.Cause, text.MaxMessage/2), cause), false
		return
	}
	item.Status.Failure = &v1alpha1.Failure{At: *e.Plan.Time(), Reason: v1alpha1.ReasonHookFailed,
		Cause: text.Sentences(cause, "that changes nothing about the run, whose outcome is "+string(item.Finished.Outcome))}
	item.Status.Failure.Message = WaysOut(e.Policy, e.catalog(), item).Message(e.Policy, item)
	item.AddEvent(plan.Event{Kind: v1alpha1.NewsFailed, Reason: "MaintenanceHookFailed", Subject: hook.Name,
		Target: plan.Describe(e.run.To), Message: item.Status.Failure.Message, Warning: true})
}

// withRollbackHook adds a failed Rollback hook to what is said of a run's end.
func withRollbackHook(pol *policy.Policy, run *v1alpha1.Run, message string) string {
	if hook := failedHook(pol, run, policy.Rollback); hook != nil {
		return text.Then(text.Clip(message, text.MaxMessage/2), describeHook(hook))
	}
	return message
}

// tellEnded says nothing of a scheduled backup that went well.
func (e *ending) tellEnded() {
	bad := e.Outcome != v1alpha1.OutcomeSucceeded && e.Outcome != v1alpha1.OutcomeCancelled
	kind := newsOf(e.run.Kind, e.Outcome)
	if e.Outcome == v1alpha1.OutcomeCancelled && e.Plan.Fleet.Status.Outage.Lasts() {
		kind = "" // The fleet's news of the outage stands for all of these.
	}
	if !plan.Is(e.run.Kind, plan.Routine) || bad {
		e.item.AddEvent(plan.Event{Kind: kind, Reason: "Maintenance" + string(e.Outcome),
			Run: e.run.ID, Target: plan.Describe(e.run.To), Message: e.Message, Warning: bad})
	}
}

func newsOf(kind v1alpha1.RunKind, outcome v1alpha1.Outcome) v1alpha1.NewsKind {
	switch {
	case plan.RolledBack(kind, outcome):
		return v1alpha1.NewsRolledBack
	case outcome == v1alpha1.OutcomeSucceeded:
		return v1alpha1.NewsSucceeded
	case outcome == v1alpha1.OutcomeCancelled, outcome == v1alpha1.OutcomeSuperseded:
		return v1alpha1.NewsCalledOff
	}
	return v1alpha1.NewsFailed
}
