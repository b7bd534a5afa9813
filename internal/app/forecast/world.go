package forecast

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A world is a copy of the objects and one clock, for a policy and for the others that change its instances.
type world struct {
	store     *runner.Store
	from, now time.Time
	// simulators has the policy in question first.
	simulators []*simulator
	// still names the other policies that cannot be simulated.
	still []string
}

func newWorld(ctx context.Context, f *functions.Function, r runner.Runner, pol *policy.Policy, start *plan.Plan, o Options) (*world, error) {
	w := &world{from: start.Now, now: start.Now}
	w.store = r.Store.Fork(func() time.Time { return w.now })
	w.store.Declare(simulatedWork)
	if err := w.add(pol, start, o); err != nil {
		return nil, err
	}
	others, err := w.neighbours(pol, start)
	if err != nil {
		return nil, err
	}
	for _, stored := range others {
		other, err := policy.Compile(stored.Name, stored.Spec)
		var itsStart *plan.Plan
		if err == nil {
			r.Store = r.Store.Fork(r.Store.Now)
			itsStart, err = runner.DryTick(ctx, f, r, other)
		}
		if err != nil || w.add(other, itsStart, Options{Approve: o.Approve, Takes: o.Takes}) != nil {
			w.still = append(w.still, stored.Name)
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

// neighbours are the other policies that may change one of a policy's instances.
func (w *world) neighbours(pol *policy.Policy, start *plan.Plan) (others []*v1alpha1.MaintenancePolicy, _ error) {
	view, kind := runner.View{Store: w.store}, pol.Spec.Instances.TypeRef
	objects, err := view.List(cluster.Policy, "", nil)
	for object := range objects {
		other, unreadable := cluster.As[v1alpha1.MaintenancePolicy](object)
		if unreadable != nil || other.Name == pol.Name || policy.Observes(other.Spec) || !cluster.SameKind(other.Spec.Instances.TypeRef, kind) {
			continue
		}
		selector, invalid := metav1.LabelSelectorAsSelector(cmp.Or(other.Spec.Instances.Selector, &metav1.LabelSelector{}))
		if invalid == nil && slices.ContainsFunc(start.Selected(), func(item *plan.Item) bool {
			instance, _ := view.Get(kind, item.Namespace, item.Name) // The plan has read it.
			selected, _ := policy.Selects(selector, nil, cmp.Or(instance, &cluster.Object{}), w.now)
			return selected
		}) {
			others = append(others, other)
		}
	}
	return others, err
}

// live runs until a time, and returns the last plan of the policy in question.
func (w *world) live(ctx context.Context, until time.Time) (*plan.Plan, error) {
	// In a cluster, the first name wins where two policies grant a slot at once.
	byName := slices.SortedFunc(slices.Values(w.simulators), func(a, b *simulator) int { return cmp.Compare(a.policy.Name, b.policy.Name) })
	for w.now.Before(until) {
		for _, s := range byName {
			if err := cmp.Or(ctx.Err(), s.step(ctx)); err != nil {
				return nil, err
			}
		}
		next := until
		for _, s := range w.simulators {
			next = earliest(next, s.nextStep())
		}
		w.now = next
	}
	return w.simulators[0].conclude(ctx)
}

// freeInstance has every policy tick soon after a run has ended.
func (w *world) freeInstance() {
	for _, s := range w.simulators {
		s.ended = true
	}
}
