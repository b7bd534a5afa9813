package rollout

import (
	"cmp"
	"fmt"
	"slices"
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

// noteUnhealthy counts an instance against the target once it has been unhealthy for stableFor, or keeps turning so.
func (r *waveTally) noteUnhealthy(item *plan.Item) {
	s := &item.Status
	r.unhealthy[item] = true
	if s.UnhealthySince == nil {
		s.UnhealthySince = r.plan.Time()
		s.UnhealthySpells = append(r.recentOutages(item), *s.UnhealthySince)
	}
	switch tooLong := s.UnhealthySince.Add(max(r.policy.Verify.StableFor, time.Second)); {
	case crashLoops(item):
		r.failCrashLoop(item)
	case !r.plan.Now.Before(tooLong):
		r.fail(item, tooLong, "stayed unhealthy in its soak from "+text.Time(s.UnhealthySince.Time))
	}
}

func (r *waveTally) failCrashLoop(item *plan.Item) *v1alpha1.TargetFailure {
	at := outagesSinceChange(item)[crashLoopOutages-1]
	return r.fail(item, at.Time, fmt.Sprintf("turned unhealthy %d times within an hour of its soak", crashLoopOutages))
}

// fail dates a failure by the record, so that a resume forgives it even if the fleet has no room to list it.
func (r *waveTally) fail(item *plan.Item, at time.Time, cause string) *v1alpha1.TargetFailure {
	if signal := health.Judge(item.Facts.Health, health.InSoak); signal.Verdict == plan.Unhealthy {
		cause += "; the last reading was that " + text.Clip(signal.Message, text.MaxQuoted)
	}
	failure := v1alpha1.TargetFailure{Instance: item.Key(), UID: item.UID, Run: item.Record.Change.Run, At: metav1.NewTime(at), Cause: cause,
		Wave: r.countsIn(item), InSoak: item.Record.Change.Kind == v1alpha1.RunUpgrade}
	r.storeFailure(r.name, failure)
	return &failure
}

// clearUnhealthySince stops the timer of an instance that no soak found unhealthy.
// While the whole policy is held, no soak is judged, so an unhealthy instance keeps its timer.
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

// unhealthyInSoak is the finding about an instance that turned unhealthy in the soak of our last change, and still is.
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
	if change.Kind == v1alpha1.RunUpgrade && change.From != (v1alpha1.Values{}) && !d.policy.Observe {
		offers = append(offers, advice.Offer{Purpose: "roll it back to " + plan.Describe(change.From),
			Command: advice.Plugin("rollback", d.policy.Name, item.Key(), "--reason", "TEXT")})
	}
	return &plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonUnhealthyInSoak, StartOnly: true,
		Message: advice.Message(fmt.Sprintf("it turned unhealthy in the soak of %s: %s", plan.Describe(change.To), signal.Message), offers...)}
}

func (d *Decider) countedAgainstTarget(item *plan.Item, change *plan.Change) bool {
	return slices.ContainsFunc(plan.Targets(change.To), func(name string) bool {
		return slices.ContainsFunc(cmp.Or(d.status(name), &v1alpha1.TargetStatus{}).Failures, func(f v1alpha1.TargetFailure) bool {
			return f.Instance == item.Key() && f.Run == change.Run
		})
	})
}

// showUnhealthyInSoak puts that finding before every hold, unless the instance is suspended or no longer the policy's.
// One that would be up to date also says when its health is unknown.
func (d *Decider) showUnhealthyInSoak(item *plan.Item) {
	if hold := d.unhealthyInSoak(item); hold != nil && item.Suspension(nil) == nil && !item.HeldBy(v1alpha1.GateSelection) {
		item.ShownHold = hold
	}
	if shown := item.ShownHold; shown != nil && shown.Rule().Phase != v1alpha1.PhaseUpToDate || item.Finished != nil {
		return
	}
	if signal := health.Of(item, health.InSoak); signal.Blind() && health.Soaking(d.plan, d.policy, item) {
		var offers []advice.Offer
		if signal.Excused {
			signal.Message = cmp.Or(item.Facts.Neighbour, "there is, or has just been, an outage")
		} else if !item.Status.Accepted && d.plan.Fleet.Status.MetricsError == "" {
			offers = []advice.Offer{{Purpose: "let its wave go on without it, once another member has proven the target", Command: advice.Retry(d.policy, item)}}
		}
		item.ShownHold = &plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonUnknownInSoak, StartOnly: true,
			Message: advice.Message("it proves nothing about "+plan.Describe(item.Record.Change.To)+" for now, because "+signal.Message, offers...)}
	}
}
