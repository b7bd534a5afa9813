package rollout

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/internal/plan"
)

// A service that keeps crashing may never be down for stableFor. A drained node explains one short spell, or two.
const (
	crashLoopSpells = 3
	crashLoopWithin = time.Hour
)

// ail counts an unhealthy instance against the target once that has lasted for stableFor, or keeps coming back.
func (r *rollCall) ail(item *plan.Item) {
	s := &item.Status
	r.ailing[item] = true
	if s.UnhealthySince == nil {
		s.UnhealthySince = r.plan.Time()
		spells := append(r.recentSpells(item), *s.UnhealthySince)
		s.UnhealthySpells = spells[max(0, len(spells)-crashLoopSpells):]
	}
	if len(s.UnhealthySpells) >= crashLoopSpells || r.plan.Now.Sub(s.UnhealthySince.Time) >= max(r.policy.Verify.StableFor, time.Second) {
		r.countFailure(item, item.Record.Change.Run, r.name)
	}
}

// recovered ends the spell of an instance that ails in no soak.
func (j *Judge) recovered(item *plan.Item) {
	item.Status.UnhealthySince, item.Status.UnhealthySpells = nil, j.recentSpells(item)
}

// recentSpells leaves out those from before the last change, which say nothing about it.
func (j *Judge) recentSpells(item *plan.Item) []metav1.Time {
	return slices.DeleteFunc(slices.Clone(item.Status.UnhealthySpells), func(at metav1.Time) bool {
		return j.plan.Now.Sub(at.Time) >= crashLoopWithin || item.Record.Change == nil || at.Time.Before(item.Record.Change.FinishedAt)
	})
}
