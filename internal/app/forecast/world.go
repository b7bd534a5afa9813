package forecast

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A world is a copy of the objects and one clock, for a policy and for the others that change its instances or share their groups.
type world struct {
	store     *runner.Store
	from, now time.Time
	// simulators has the policy in question first.
	simulators []*simulator
	// policies has theirs, and those that cannot be simulated.
	policies []neighbour
}

func newWorld(ctx context.Context, f *functions.Function, r runner.Runner, pol *policy.Policy, start *plan.Plan, o Options) (*world, error) {
	w := &world{from: start.Now, now: start.Now}
	w.store = r.Store.Fork(func() time.Time { return w.now })
	w.store.Declare(simulatedWork)
	if err := w.add(pol, start, o); err != nil {
		return nil, err
	}
	w.policies = []neighbour{{MaintenancePolicy: &v1alpha1.MaintenancePolicy{ObjectMeta: metav1.ObjectMeta{Name: pol.Name}, Spec: pol.Spec}}}
	// A neighbour's dates depend on its own neighbours in turn.
	seen := sets.New(pol.Name)
	for i := 0; i < len(w.simulators); i++ {
		others, err := w.neighbours(w.simulators[i], seen)
		if err != nil {
			return nil, err
		}
		for _, n := range others {
			seen.Insert(n.Name)
			other, err := policy.Compile(n.Name, n.Spec)
			var itsStart *plan.Plan
			if err == nil {
				r.Store = r.Store.Fork(r.Store.Now)
				itsStart, err = runner.DryTick(ctx, f, r, other)
			}
			if err == nil {
				err = w.add(other, itsStart, Options{Approve: o.Approve, Takes: o.Takes})
			}
			if n.still = err != nil; n.still {
				if err := w.leaveGroups(n.Name); err != nil {
					return nil, err
				}
			}
			w.policies = append(w.policies, n)
		}
	}
	for _, s := range w.simulators {
		if err := s.prepare(); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (w *world) add(pol *policy.Policy, start *plan.Plan, o Options) error {
	s, err := newSimulator(w, pol, start, o)
	if err == nil {
		w.simulators = append(w.simulators, s)
	}
	return err
}

// live runs until a time.
func (w *world) live(ctx context.Context, until time.Time) error {
	// In a cluster, the first name wins where two policies grant a slot at once.
	byName := slices.SortedFunc(slices.Values(w.simulators), func(a, b *simulator) int { return cmp.Compare(a.policy.Name, b.policy.Name) })
	for w.now.Before(until) {
		for _, s := range byName {
			if err := cmp.Or(ctx.Err(), s.step(ctx)); err != nil {
				return err
			}
		}
		next := until
		for _, s := range w.simulators {
			next = earliest(next, s.nextStep())
		}
		w.now = next
	}
	return nil
}

// freeInstance has every policy tick soon after a run has ended.
func (w *world) freeInstance() {
	for _, s := range w.simulators {
		s.ended = true
	}
}
