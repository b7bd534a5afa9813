package run

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/task"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Verify moves each run that has made its change one step on, and notices failed instances that recover.
func Verify(c task.Context) error {
	if c.Plan.Mode == plan.OneOff {
		return nil
	}
	return task.Each(c.Plan.Items, func(item *plan.Item) error {
		v := verifier{Context: c, item: item, run: item.Status.Run}
		switch {
		case item.Untouched:
		case v.run == nil && !item.Moved:
			v.recover()
		case v.run != nil && (v.run.Phase == v1alpha1.PhaseVerifying || v.run.RolledBackAt != nil):
			return v.verify()
		}
		return nil
	})
}

type verifier struct {
	task.Context
	item *plan.Item
	run  *v1alpha1.Run
}

// steady starts, keeps or resets a healthy spell, and tells whether it has lasted for stableFor.
func (v verifier) steady(since **metav1.Time, problem string) bool {
	// A condition that changed between two readings was not True all along.
	if transition := v.item.Facts.LastTransition; *since != nil && transition.After((*since).Time) && !transition.After(v.Plan.Now) {
		*since = nil
	}
	if problem != "" {
		*since = nil
		return false
	}
	*since = cmp.Or(*since, v.Plan.Time())
	return v.Plan.Now.Sub((*since).Time) >= v.Policy.Verify.StableFor
}

func (v verifier) verify() error {
	item, run := v.item, v.run
	problem, visible := health.Of(item, health.AfterChange).Message, true
	if problem == "" {
		var err error
		if problem, _, err = v.composed(); err != nil {
			return err
		}
		visible = problem == ""
	}
	// After an outage a healthy instance gets one more spell, but one that flaps cannot go on for ever.
	spentGrace := run.HealthySince != nil && !run.HealthySince.Before(&run.Deadline)
	before := run.HealthySince
	steady := v.steady(&run.HealthySince, problem)
	if spentGrace && problem == "" && !run.HealthySince.Equal(before) {
		problem = "its conditions keep changing"
	}
	smoke := task.Succeeded
	if problem == "" && !item.Moved {
		var err error
		if smoke, problem, err = v.smokeTest(); err != nil {
			return err
		}
		visible = smoke == task.Succeeded
	}
	switch {
	case item.Moved:
		v.say(problem)
	case smoke == task.Failed:
		v.fail(problem, false)
	case problem == "" && steady:
		v.succeed()
	case problem != "" && item.Late(v.Plan.Now):
		said, err := v.controllersSay()
		if err != nil {
			return err
		}
		v.fail(fmt.Sprintf("after %s, %s%s", schedule.FormatDuration(v.Policy.Verify.Timeout), problem, said), visible)
	default:
		v.say(problem)
	}
	return nil
}

// controllersSay quotes the message of the condition that is not True. It may change on each
// reconcile, so only the end of a run keeps it. A composite only names what is not ready, so its resources are asked too.
func (v verifier) controllersSay() (string, error) {
	_, composed, err := v.composed()
	var said string
	for _, message := range slices.Compact([]string{composed, health.Of(v.item, health.AfterChange).Says}) {
		if message != "" && !strings.Contains(v.run.Cause, strconv.Quote(message)) {
			said += ": " + strconv.Quote(message)
		}
	}
	return said, err
}

func (v verifier) say(problem string) {
	what := "verifying " + cmp.Or(plan.Describe(plan.Expected(v.run)), "the restore")
	if v.run.Phase == v1alpha1.PhaseRollingBack {
		what = v.run.Cause + "; rolled back, " + what
	}
	if problem == "" {
		problem = "healthy; it must stay so for " + schedule.FormatDuration(v.Policy.Verify.StableFor)
	}
	if hold := v.item.Suspension(v.run.SkippedGates); hold != nil {
		v.item.SetMessage(hold.Reason, fmt.Sprintf("%s; verification goes on, but nothing more is written to the instance, not even a rollback; %s: %s", hold.Message, what, problem))
		return
	}
	v.item.SetMessage("", what+": "+problem)
}

func (v verifier) succeed() {
	item, run, now := v.item, v.run, v.Plan.Now
	defer v.recovered()
	from, to := plan.Describe(run.From), plan.Describe(run.To)
	switch {
	case run.Phase == v1alpha1.PhaseRollingBack:
		item.Block(run.To, v1alpha1.ReasonRolledBack, now)
		item.Finish(v1alpha1.OutcomeRolledBack, now, fmt.Sprintf("%s; rolled back to %s", run.Cause, from))
	case run.Kind == v1alpha1.RunRollback:
		item.Block(run.From, v1alpha1.ReasonRolledBack, now)
		item.Finish(v1alpha1.OutcomeSucceeded, now, fmt.Sprintf("rolled back from %s to %s on request", from, to))
	case run.Kind == v1alpha1.RunRestore:
		item.Finish(v1alpha1.OutcomeSucceeded, now, "restored backup "+run.Restore.Source.Name)
	case run.Kind == v1alpha1.RunExternal:
		item.Finish(v1alpha1.OutcomeSucceeded, now, fmt.Sprintf("someone else changed %s to %s, and the instance is healthy", from, to))
	default:
		item.Unblock(run.To) // A hotfix may have gone forward past the block.
		// After a revision, the version that is still due keeps its place in the queue.
		if run.To.Version != "" || item.Status.Version.Target == "" {
			item.Status.BehindSince, item.Status.DeferralWarnedAt = v.Plan.Time(), nil
		}
		item.Finish(v1alpha1.OutcomeSucceeded, now, fmt.Sprintf("upgraded from %s to %s", from, to))
	}
}

// fail ends a verification. Visible problems are those that conditions and checks show, so that their end shows too.
func (v verifier) fail(problem string, visible bool) {
	item, run, now := v.item, v.run, v.Plan.Now
	cause := fmt.Sprintf("%s failed verification: %s", plan.Describe(run.To), problem)
	switch {
	case run.Phase == v1alpha1.PhaseRollingBack:
		v.leaveFailed(v1alpha1.ReasonRollbackFailed, visible, fmt.Sprintf("%s; so did the rollback to %s: %s", run.Cause, plan.Describe(run.From), problem))
	case run.Kind == v1alpha1.RunRollback:
		item.Block(run.From, v1alpha1.ReasonRolledBack, now)
		v.leaveFailed(v1alpha1.ReasonRollbackFailed, visible, "the rollback to "+cause)
	case run.Kind == v1alpha1.RunRestore:
		v.leaveFailed(v1alpha1.ReasonRestoreFailed, false, fmt.Sprintf("the restore of backup %s failed verification: %s", run.Restore.Source.Name, problem))
	case run.Kind == v1alpha1.RunExternal && item.Suspension([]v1alpha1.Gate{v1alpha1.GateTenantSuspension}) != nil:
		item.Finish(v1alpha1.OutcomeCancelled, now, "someone else's change to "+plan.Describe(run.To)+" cannot be verified while the instance is suspended")
	case run.Kind == v1alpha1.RunExternal:
		v.leaveFailed(v1alpha1.ReasonVerificationFailed, visible, "someone else's change to "+cause+"; only our own changes are rolled back")
	default:
		v.failUpgrade(cause, visible)
	}
}

func (v verifier) leaveFailed(reason v1alpha1.Reason, recoverable bool, cause string) {
	advice.Fail(v.Plan, v.Policy, v.item, v1alpha1.Failure{Reason: reason, Cause: cause, Recoverable: recoverable})
}

func (v verifier) failUpgrade(cause string, visible bool) {
	item, run, now := v.item, v.run, v.Plan.Now
	action, because := v.Policy.OnFailure, "spec.onFailure is Halt"
	from, _ := version.Parse(run.From.Version)
	to, _ := version.Parse(run.To.Version)
	if run.To.Version != "" && !version.SameMajor(from, to) {
		action, because = v.Policy.OnMajorFailure, "the major version changed, and the old one may be unable to read the data"
	}
	if earlier := item.Status.Failure; earlier != nil && earlier.Reason != v1alpha1.ReasonVerificationFailed {
		action, because = v1alpha1.FailureActionHalt, "it was already down on "+plan.Describe(run.From)
	}
	item.Block(run.To, v1alpha1.ReasonVerificationFailed, now)
	if action == v1alpha1.FailureActionHalt {
		v.leaveFailed(v1alpha1.ReasonVerificationFailed, visible, cause+"; it was not rolled back, because "+because)
		return
	}
	run.Cause, run.Recoverable = text.Clip(cause, text.MaxMessage/3), visible
	item.Enter(v1alpha1.PhaseRollingBack, now, plan.ApplyTimeout)
	item.AddEvent(plan.Event{Reason: "MaintenanceVerificationFailed", Message: cause, Warning: true})
}

func (v verifier) recover() {
	failure := v.item.Status.Failure
	if failure != nil && failure.Recoverable && v.steady(&failure.HealthySince, health.Of(v.item, health.Recovery).Message) {
		v.recovered()
		v.item.Moved = true
	}
}

func (v verifier) recovered() {
	if v.item.Status.Failure != nil {
		v.item.Status.Failure = nil
		v.item.AddEvent(plan.Event{Kind: v1alpha1.NewsRecovered, Reason: "MaintenanceRecovered", Message: "the instance is healthy again"})
	}
}
