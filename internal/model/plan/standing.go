package plan

import (
	"cmp"
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A State is one of the three that kstatus tells apart.
type State uint8

// The states.
const (
	// AtRest is up to date, or waiting as the policy says. That may last for weeks, so nothing should wait for it to end.
	AtRest State = iota
	Working
	Broken
)

// A Standing is all that the conditions of a record or a fleet say.
type Standing struct {
	State    State
	UpToDate bool
	Reason   v1alpha1.Reason
}

// standstills are the reasons that stop even a run in flight.
var standstills = sets.New(v1alpha1.ReasonInvalidPolicy, v1alpha1.ReasonPolicyMissing, v1alpha1.ReasonPipelineIncomplete,
	v1alpha1.ReasonFleetTooLarge)

// StandsStill tells whether a reason is one for which a tick decides nothing.
func StandsStill(reason v1alpha1.Reason) bool { return standstills.Has(reason) }

// troubles are the reasons for which an idle instance needs a person. A halt or an outage is the fleet's trouble, and not its own.
// The reason decides and not the hold, because a watch knows less of a hold than a tick, and the two must agree.
var troubles = sets.New(
	v1alpha1.ReasonInvalidSuspension, v1alpha1.ReasonInvalidWindow, v1alpha1.ReasonInvalidVersion, v1alpha1.ReasonInvalidRevision,
	v1alpha1.ReasonPolicyConflict, v1alpha1.ReasonExpressionFailed, v1alpha1.ReasonRelatedAmbiguous, v1alpha1.ReasonOtherRepository,
	v1alpha1.ReasonDesiredIsLower, v1alpha1.ReasonDesiredRefused, v1alpha1.ReasonFollowsRevisions, v1alpha1.ReasonExposed,
	v1alpha1.ReasonRequestRefused, v1alpha1.ReasonRequestLapsed, v1alpha1.ReasonBackupNeeded, v1alpha1.ReasonPreflightFailed,
	v1alpha1.ReasonUnhealthy, v1alpha1.ReasonUnhealthyInSoak, v1alpha1.ReasonMetricsFailing, v1alpha1.ReasonStateLost,
	v1alpha1.ReasonRehearsalFailed, v1alpha1.ReasonCopyLeft, v1alpha1.ReasonBackupFailed, v1alpha1.ReasonHookFailed,
	v1alpha1.ReasonWriteRejected, v1alpha1.ReasonReverted, v1alpha1.ReasonRolledBack, v1alpha1.ReasonVerificationFailed,
	v1alpha1.ReasonInconclusive, v1alpha1.ReasonResourcesRemoved, v1alpha1.ReasonRollbackFailed, v1alpha1.ReasonRestoreFailed,
	v1alpha1.ReasonInvalidSetting, v1alpha1.ReasonTaskFailed,
)

// Troubled tells whether a hold's reason is one for which an idle instance needs a person. It is false for nil.
func (h *Hold) Troubled() bool { return h != nil && troubles.Has(h.Reason) }

// conditionReason is what the API server accepts. The reason of a foreign step may be any text.
var conditionReason = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$`)

// StandingOf reads nothing but the record, so its conditions tell no more than it does, and change only when it does.
func StandingOf(s *v1alpha1.RecordStatus) Standing {
	// A scheduled backup hides the phase for a while, and changes nothing about the instance.
	if before, known := StandingIn(s.Conditions); known && s.Run != nil && Is(s.Run.Kind, Routine) {
		// A target may turn up in the meantime.
		if before.UpToDate && (s.Version.Target+s.Revision.Target != "" || AwaitsUpkeep(s)) {
			before.UpToDate = false
			if before.State == AtRest {
				before.Reason = v1alpha1.Reason(v1alpha1.PhaseWaiting)
			}
		}
		return before
	}
	out := Standing{UpToDate: s.Phase == v1alpha1.PhaseUpToDate, Reason: cmp.Or(s.Reason, v1alpha1.Reason(s.Phase))}
	if s.Reason != "" && !conditionReason.MatchString(string(s.Reason)) {
		out.Reason = v1alpha1.ReasonHeld
	}
	switch {
	case s.Phase == v1alpha1.PhaseFailed, standstills.Has(s.Reason):
		out.State = Broken
	case s.Run != nil && s.Run.CalledOff == nil:
		out.State, out.Reason = Working, v1alpha1.Reason(s.Phase)
	case s.Reason == v1alpha1.ReasonUnhealthy && s.NotYetHealthy:
		out.State = Working // It is still being made.
	case troubles.Has(s.Reason):
		out.State = Broken
	}
	return out
}

// StandingIn reads conditions back.
func StandingIn(conditions []metav1.Condition) (s Standing, known bool) {
	ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil:
		return s, false
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled):
		s.State = Broken
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReconciling):
		s.State = Working
	}
	s.Reason, s.UpToDate = v1alpha1.Reason(ready.Reason), meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionUpToDate)
	return s, true
}

// Show returns the conditions of a standing. One whose status is as before keeps its time.
// None repeats status.message, because thousands of records pass through Crossplane's memory in each tick.
func (s Standing) Show(before v1alpha1.Conditioned, generation int64, now time.Time) v1alpha1.Conditioned {
	out := v1alpha1.Conditioned{ObservedGeneration: generation}
	add := func(kind string, holds bool, message string) {
		c := metav1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: string(s.Reason), Message: message,
			ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(now)}
		if holds {
			c.Status = metav1.ConditionTrue
		}
		if was := meta.FindStatusCondition(before.Conditions, kind); was != nil && was.Status == c.Status {
			c.LastTransitionTime = was.LastTransitionTime
		}
		out.Conditions = append(out.Conditions, c)
	}
	add(v1alpha1.ConditionReady, s.State == AtRest, "")
	add(v1alpha1.ConditionUpToDate, s.UpToDate, "")
	// kstatus passes on the message, and not the reason.
	switch s.State {
	case Working:
		add(v1alpha1.ConditionReconciling, true, string(s.Reason))
	case Broken:
		add(v1alpha1.ConditionStalled, true, string(s.Reason)+": a person is needed. The rest of this status says why.")
	case AtRest:
	}
	return out
}
