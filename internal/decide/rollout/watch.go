package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A service that keeps crashing may never be down for stableFor. A drained node explains one short outage, or two.
const (
	crashLoopOutages = 3
	crashLoopWithin  = time.Hour
)

// crashLoops stays true until the next change, because the write that counts it on the fleet may be lost.
func crashLoops(item *plan.Item) bool { return len(outagesSinceChange(item)) >= crashLoopOutages }

// watch holds ill health after an upgrade against its target, in any wave.
func (d *Decider) watch(items []*plan.Item) {
	for _, item := range items {
		judged := item.Watched(d.plan.Now) && !item.Untouched && !item.Changing() && !item.Moved && !d.policy.Observe && !stopped(item) &&
			(item.Status.Failure == nil || item.HookFailed())
		if judged && health.Is(plan.Unhealthy, item, health.InSoak) {
			d.noteUnhealthy(item)
		} else {
			d.clearUnhealthySince(item)
		}
		if item.Upgraded() != nil && crashLoops(item) {
			at := outagesSinceChange(item)[crashLoopOutages-1].Time
			d.failInWatch(item, at, fmt.Sprintf("turned unhealthy %d times within an hour of its %s", crashLoopOutages, period(item, at)))
		}
	}
}

// noteUnhealthy counts an instance against the target once it has stayed unhealthy.
func (d *Decider) noteUnhealthy(item *plan.Item) {
	s := &item.Status
	if s.UnhealthySince == nil {
		s.UnhealthySince = d.plan.Time()
		s.UnhealthySpells = append(d.recentOutages(item), *s.UnhealthySince)
	}
	if tooLong := s.UnhealthySince.Add(max(d.policy.Patience(item.Record.Change.Unarrived), time.Second)); !d.plan.Now.Before(tooLong) && !crashLoops(item) {
		d.failInWatch(item, tooLong, "stayed unhealthy in its "+period(item, tooLong)+" from "+text.Time(s.UnhealthySince.Time))
	}
}

// period names the part of its watch in which an instance fell ill.
func period(item *plan.Item, at time.Time) string {
	if since := item.Status.UnhealthySince; since != nil && since.Time.Before(at) {
		at = since.Time
	}
	if at.Before(item.Record.Change.SoakEndsAt()) {
		return "soak"
	}
	return "watch"
}

func (d *Decider) failInWatch(item *plan.Item, at time.Time, cause string) {
	for _, name := range plan.Targets(item.Record.Change.To) {
		d.failAfterRun(item, name, at, cause)
	}
}

// failAfterRun dates a failure by the record, so that a resume forgives it even if the fleet has no room to list it.
func (d *Decider) failAfterRun(item *plan.Item, name string, at time.Time, cause string) *v1alpha1.TargetFailure {
	if signal := health.Judge(item.Facts.Health, health.InSoak); signal.Verdict == plan.Unhealthy {
		cause += "; the last reading was that " + text.Clip(signal.Message, text.MaxQuoted)
	}
	failure := v1alpha1.TargetFailure{Instance: item.Key(), UID: item.UID, Run: item.Record.Change.Run, At: metav1.NewTime(at), Cause: cause,
		Wave: d.countsIn(item), InSoak: item.Upgraded() != nil && period(item, at) == "soak"}
	d.storeFailure(name, failure)
	return &failure
}

// clearUnhealthySince stops the timer of an instance that the watch has not found unhealthy.
// While the whole policy is held, no watch is judged, so an unhealthy instance keeps its timer.
func (d *Decider) clearUnhealthySince(item *plan.Item) {
	if s := &item.Status; (item.Facts.InOutage || item.Facts.Neighbour != "") && s.UnhealthySince != nil && !crashLoops(item) {
		// It was the first to fall in the outage.
		s.UnhealthySpells = slices.DeleteFunc(slices.Clone(s.UnhealthySpells), func(at metav1.Time) bool { return at.Equal(s.UnhealthySince) })
	}
	if found := item.Status.Metrics; found != nil && found.WasUnhealthy && !item.Facts.InOutage {
		return // A query without an answer does not end a spell.
	}
	if !d.allHeld() || !health.Is(plan.Unhealthy, item, health.InSoak) {
		item.Status.UnhealthySince, item.Status.UnhealthySpells = nil, d.recentOutages(item)
	}
}

func (d *Decider) recentOutages(item *plan.Item) []metav1.Time {
	outages := outagesSinceChange(item)
	if len(outages) >= crashLoopOutages {
		return outages
	}
	return slices.DeleteFunc(outages, func(at metav1.Time) bool { return d.plan.Now.Sub(at.Time) >= crashLoopWithin })
}

func outagesSinceChange(item *plan.Item) []metav1.Time {
	return slices.DeleteFunc(slices.Clone(item.Status.UnhealthySpells), func(at metav1.Time) bool {
		return item.Record.Change == nil || at.Time.Before(item.Record.Change.FinishedAt)
	})
}

// unhealthyInSoak is the finding about an instance that turned unhealthy in the watch of our last change, and still is.
func (d *Decider) unhealthyInSoak(item *plan.Item) *plan.Hold {
	change := item.Record.Change
	if change == nil || item.Status.Failure != nil || item.Finished != nil || !item.Has(change.To) {
		return nil
	}
	signal := health.Of(item, health.InSoak)
	if signal.Verdict != plan.Unhealthy || item.Status.UnhealthySince == nil && !d.countedAgainstTarget(item, change) {
		return nil
	}
	var offers []advice.Offer
	if offer, safe := advice.Rollback(d.policy, item, change.From, change.To); safe && change.Kind == v1alpha1.RunUpgrade && !d.policy.Observe {
		offers = append(offers, offer)
	}
	return &plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonUnhealthyInSoak, StartOnly: true,
		Message: advice.Message(fmt.Sprintf("it turned unhealthy in the %s of %s: %s", period(item, d.plan.Now), plan.Describe(change.To), signal.Message), offers...)}
}

func (d *Decider) countedAgainstTarget(item *plan.Item, change *plan.Change) bool {
	return slices.ContainsFunc(plan.Targets(change.To), func(name string) bool {
		return slices.ContainsFunc(cmp.Or(d.status(name), &v1alpha1.TargetStatus{}).Failures, func(f v1alpha1.TargetFailure) bool {
			return f.Instance == item.Key() && f.Run == change.Run
		})
	})
}

// showHealth puts that finding before every hold, unless the instance is suspended or no longer the policy's.
// One that would be up to date also says when it is unhealthy, or when its health is unknown in a watch.
func (d *Decider) showHealth(item *plan.Item) {
	if hold := d.unhealthyInSoak(item); hold != nil && item.Suspension(nil) == nil && !item.HeldBy(v1alpha1.GateSelection) {
		item.ShownHold = hold
	}
	shown := item.ShownHold
	if shown != nil && shown.Rule().Phase != v1alpha1.PhaseUpToDate || item.Finished != nil && item.Finished.Kind != v1alpha1.RunBackup && len(item.Facts.Health) == 0 {
		return
	}
	// An outage or another policy may be the cause, but the instance is down all the same.
	// A status that is merely stale is left out, because each edit of the spec would write the record twice.
	if signal := health.Judge(item.Facts.Health, health.InSoak); signal.Verdict == plan.Unhealthy || signal.Source == plan.FromRunning || signal.AsBefore || item.Facts.Away {
		reason := v1alpha1.ReasonUnhealthy
		if signal.Verdict == plan.Unknown {
			reason = v1alpha1.ReasonHealthUnknown
		}
		item.ShownHold = &plan.Hold{Gate: v1alpha1.GateHealth, Reason: reason, StartOnly: true, UpToDate: true,
			Message: strings.TrimSuffix(signal.Message+"; "+cmp.Or(shown, &plan.Hold{}).Message, "; ")}
	}
	if signal := health.Of(item, health.InSoak); signal.Verdict == plan.Unknown && item.Watched(d.plan.Now) && item.Finished == nil {
		var offers []advice.Offer
		if signal.Excused {
			signal.Message = cmp.Or(item.Facts.Neighbour, "there is, or has just been, an outage")
		} else if signal.Source == plan.FromMetric && !item.Status.Accepted && d.plan.Fleet.Status.MetricsError == "" {
			offers = []advice.Offer{{Purpose: "let its wave go on without it, once another member has proven the target", Command: advice.Retry(d.policy, item)}}
		}
		item.ShownHold = &plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonUnknownInSoak, StartOnly: true,
			Message: advice.Message("it proves nothing about "+plan.Describe(item.Record.Change.To)+" for now, because "+signal.Message, offers...)}
	}
}
