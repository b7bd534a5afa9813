package failure

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A service that keeps crashing may never be down for stableFor. A drained node explains one short spell, or two.
const (
	crashLoopSpells = 3
	crashLoopWithin = time.Hour
)

// crashLoops stays true until the next change, because the write that counts it on the fleet may be lost.
func crashLoops(item *plan.Item) bool { return len(spellsSinceChange(item)) >= crashLoopSpells }

// Watch holds ill health after an upgrade against its target, in any wave. So it does with a revert.
func (c *Counter) Watch(items []*plan.Item) {
	defer c.countReverts(items)
	for _, item := range items {
		judged := item.Watched(c.plan.Now) && !item.Untouched && !item.Changing() && !item.Moved && !c.policy.Observe && !item.Stopped() &&
			(item.Status.Failure == nil || item.HookFailed()) && !item.Reconfigured(item.Record.Change.FinishedAt)
		if signal := health.Of(item, health.InSoak); judged && signal.Verdict == plan.Unhealthy && !signal.Rolling {
			c.noteUnhealthy(item, signal)
		} else {
			c.clearUnhealthySince(item)
		}
		c.watchPastHotfix(item)
		c.watchPastTask(item)
		if item.Upgraded() != nil && crashLoops(item) {
			at := spellsSinceChange(item)[crashLoopSpells-1].Time
			c.failInWatch(item, at, fmt.Sprintf("turned unhealthy %d times within an hour of its %s", crashLoopSpells, period(item, at)))
		}
	}
}

// watchPastHotfix blames an upgrade in whose watch an unchanged hotfix has left the instance down. It is the likelier cause of the two.
func (c *Counter) watchPastHotfix(item *plan.Item) {
	hotfix, earlier := item.Record.Change, item.Record.Earlier
	if earlier == nil || !hotfix.Unchanged || item.Status.Failure == nil || item.Inconclusive() || item.FailedInUpkeep() || item.Changing() || item.Stopped() {
		return
	}
	if isDown(item) && item.Runs(earlier.To) && c.plan.Now.Before(earlier.WatchEndsAt()) {
		c.countFailure(item, earlier.To, ofRun(earlier.Run, hotfix.FinishedAt, "turned unhealthy in its watch, during an unchanged hotfix"))
	}
}

// watchPastTask blames an upgrade too, if a task in its watch has left the instance down. Nothing tells which of the two is the cause.
func (c *Counter) watchPastTask(item *plan.Item) {
	if !item.FailedInUpkeep() || item.Record.Failed.New.Task == "" || !item.Watched(c.plan.Now) || item.Changing() || item.Stopped() {
		return
	}
	change, at := item.Record.Change, item.Status.Failure.At.Time
	if item.Inconclusive() {
		// The restart that the task has asked for may only now begin.
		at = plan.Latest(at, item.Facts.DownSince).Add(c.policy.Verify.Timeout)
	}
	if isDown(item) && item.Runs(change.To) && !c.plan.Now.Before(at) && !item.Reconfigured(change.FinishedAt) {
		c.countFailure(item, change.To, ofRun(change.Run, at, "turned unhealthy in its watch, during or after a task"))
	}
}

// isDown leaves out the record's failure. That alone is no evidence, because it may be of a smoke test or of a removal.
func isDown(item *plan.Item) bool {
	return health.Judge(item.Facts.Health, health.InSoak).Verdict == plan.Unhealthy && !item.Facts.InOutage && item.Facts.Neighbour == ""
}

// noteUnhealthy counts an instance against the target once it has stayed unhealthy.
func (c *Counter) noteUnhealthy(item *plan.Item, signal plan.Signal) {
	s := &item.Status
	if s.UnhealthySince == nil {
		s.UnhealthySince = c.plan.Time()
		if !signal.Partial {
			s.UnhealthySpells = append(c.recentSpells(item), *s.UnhealthySince)
		}
	}
	if tooLong := s.UnhealthySince.Add(max(health.Patience(c.policy, item, signal), time.Second)); !c.plan.Now.Before(tooLong) &&
		!crashLoops(item) {
		c.failInWatch(item, tooLong, "stayed unhealthy in its "+period(item, tooLong)+" from "+text.Time(s.UnhealthySince.Time)+c.mayBeOutage())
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

// clearUnhealthySince stops the timer of an instance that the watch has not found unhealthy.
// While the whole policy is held, no watch is judged, so an unhealthy instance keeps its timer.
func (c *Counter) clearUnhealthySince(item *plan.Item) {
	if s := &item.Status; (item.Facts.InOutage || item.Facts.Neighbour != "") && s.UnhealthySince != nil && !crashLoops(item) {
		// It was the first to fall in the outage.
		s.UnhealthySpells = slices.DeleteFunc(slices.Clone(s.UnhealthySpells), func(at metav1.Time) bool { return at.Equal(s.UnhealthySince) })
	}
	if found := item.Status.Metrics; found != nil && found.WasUnhealthy && !item.Facts.InOutage {
		return // A query without an answer does not end a spell.
	}
	if !AllHeld(c.plan, c.policy) || !health.Is(plan.Unhealthy, item, health.InSoak) {
		item.Status.UnhealthySince, item.Status.UnhealthySpells = nil, c.recentSpells(item)
	}
}

// AllHeld is true while no instance can move, which says nothing about any of them.
func AllHeld(p *plan.Plan, pol *policy.Policy) bool {
	return pol.Spec.Suspend || pol.Observe || p.Fleet.Status.SourceError != ""
}

func (c *Counter) recentSpells(item *plan.Item) []metav1.Time {
	spells := spellsSinceChange(item)
	if len(spells) >= crashLoopSpells {
		return spells
	}
	return slices.DeleteFunc(spells, func(at metav1.Time) bool { return c.plan.Now.Sub(at.Time) >= crashLoopWithin })
}

func spellsSinceChange(item *plan.Item) []metav1.Time {
	return slices.DeleteFunc(slices.Clone(item.Status.UnhealthySpells), func(at metav1.Time) bool {
		return item.Record.Change == nil || at.Time.Before(item.Record.Change.FinishedAt)
	})
}

// Counted tells whether a change has been held against its target.
func (c *Counter) Counted(item *plan.Item, change *plan.Change) bool {
	return slices.ContainsFunc(plan.Targets(change.To), func(name string) bool {
		return slices.ContainsFunc(cmp.Or(c.plan.Fleet.Target(name), &v1alpha1.TargetStatus{}).Failures, func(f v1alpha1.TargetFailure) bool {
			return f.Instance == item.Key() && f.Run == change.Run
		})
	})
}

// failInWatch also blames an upgrade of the other field that is still in its watch, because nothing tells which of the two is the cause.
func (c *Counter) failInWatch(item *plan.Item, at time.Time, cause string) {
	c.FailAfterRun(item, item.Record.Change.To, at, cause)
	if earlier := item.Record.Earlier; earlier != nil && item.Runs(earlier.To) && at.Before(earlier.WatchEndsAt()) {
		c.countFailure(item, c.plan.ValuesOf(plan.Targets(earlier.To)[0]), ofRun(earlier.Run, at, cause))
	}
}

// FailAfterRun dates a failure by the record, so that a resume forgives it even if the fleet has no room to list it.
func (c *Counter) FailAfterRun(item *plan.Item, to v1alpha1.Values, at time.Time, cause string) *v1alpha1.TargetFailure {
	if signal := health.Judge(item.Facts.Health, health.InSoak); signal.Verdict == plan.Unhealthy {
		cause += "; the last reading was that " + text.Clip(signal.Message, text.MaxQuoted)
	}
	failure := ofRun(item.Record.Change.Run, at, cause)
	failure.InSoak = item.Upgraded() != nil && period(item, at) == "soak"
	return new(c.countFailure(item, to, failure))
}
