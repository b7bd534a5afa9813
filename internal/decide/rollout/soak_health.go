package rollout

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A service that keeps crashing may never be down for stableFor. A drained node explains one short spell, or two.
const (
	crashLoopSpells = 3
	crashLoopWithin = time.Hour
)

// crashLoops stays true until the next change, because the write that counts it on the fleet may be lost.
func crashLoops(item *plan.Item) bool { return len(spellsSinceChange(item)) >= crashLoopSpells }

// ail counts an instance against the target once it has been unhealthy for stableFor, or keeps turning so.
func (r *waveTally) ail(item *plan.Item) {
	s := &item.Status
	r.ailing[item] = true
	if s.UnhealthySince == nil {
		s.UnhealthySince = r.plan.Time()
		s.UnhealthySpells = append(r.recentSpells(item), *s.UnhealthySince)
	}
	switch tooLong := s.UnhealthySince.Add(max(r.policy.Verify.StableFor, time.Second)); {
	case crashLoops(item):
		r.failCrashLoop(item)
	case !r.plan.Now.Before(tooLong):
		r.fail(item, tooLong, "stayed unhealthy in its soak from "+text.Time(s.UnhealthySince.Time))
	}
}

func (r *waveTally) failCrashLoop(item *plan.Item) *v1alpha1.TargetFailure {
	at := spellsSinceChange(item)[crashLoopSpells-1]
	return r.fail(item, at.Time, fmt.Sprintf("turned unhealthy %d times within an hour of its soak", crashLoopSpells))
}

// fail dates a failure by the record, so that a resume forgives it even if the fleet has no room to list it.
func (r *waveTally) fail(item *plan.Item, at time.Time, cause string) *v1alpha1.TargetFailure {
	if signal := health.Judge(item.Facts.Health, health.InSoak); signal.Verdict == plan.Unhealthy {
		cause += "; the last reading was that " + text.Clip(signal.Message, text.MaxQuoted)
	}
	failure := v1alpha1.TargetFailure{Instance: item.Key(), Run: item.Record.Change.Run, At: metav1.NewTime(at), Cause: cause}
	r.storeFailure(r.name, failure)
	return &failure
}

// recovered ends the spell of an instance that ails in no soak, unless that is only because no soak was looked at.
func (d *Decider) recovered(item *plan.Item) {
	if !d.allHeld() || !health.Is(plan.Unhealthy, item, health.InSoak) {
		item.Status.UnhealthySince, item.Status.UnhealthySpells = nil, d.recentSpells(item)
	}
}

func (d *Decider) recentSpells(item *plan.Item) []metav1.Time {
	spells := spellsSinceChange(item)
	if len(spells) >= crashLoopSpells {
		return spells
	}
	return slices.DeleteFunc(spells, func(at metav1.Time) bool { return d.plan.Now.Sub(at.Time) >= crashLoopWithin })
}

func spellsSinceChange(item *plan.Item) []metav1.Time {
	return slices.DeleteFunc(slices.Clone(item.Status.UnhealthySpells), func(at metav1.Time) bool {
		return item.Record.Change == nil || at.Time.Before(item.Record.Change.FinishedAt)
	})
}
