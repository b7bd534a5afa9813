package run

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Expire looks after the runs that need a step which the policy does not, such as Restore, where the tick lacks it.
// The only error is cluster.ErrPending.
func Expire(c work.Context) (pending error) {
	driverOf := drivers(c)
	for _, item := range c.Plan.Items {
		if !c.Plan.Can.Oversee() || item.Status.Run == nil || item.Untouched || item.Moved {
			continue
		}
		d := driverOf(item)
		if s := d.stage(); !slices.Contains(c.Plan.Steps, s.step) {
			r, err := d.standStill(s, "the tick's pipeline lacks the step "+s.step)
			d.apply(r)
			pending = cmp.Or(err, pending)
		}
	}
	return pending
}

// RestartClock gives a run the time of its stage anew, because it has lost that time through no fault of its instance.
func RestartClock(c work.Context, item *plan.Item) {
	d := drivers(c)(item)
	timeout := d.stage().timeout(c.Policy)
	if current := runningHook(d.run); current != nil && c.Policy.HookNamed(current.Name) != nil {
		timeout = c.Policy.HookNamed(current.Name).Timeout
	}
	// A shorter time could pass before the next tick.
	if deadline := c.Plan.Now.Add(max(timeout, plan.ApplyTimeout)); deadline.After(d.run.Deadline.Time) {
		d.run.Deadline.Time = deadline
	}
}

// standStill says why a run cannot move, and ends its stage at the deadline.
func (d *driver) standStill(s *stage, why string) (result, error) {
	if d.late() && s.expire != nil {
		return s.expire(d, why)
	}
	d.item.SetMessage(v1alpha1.ReasonPipelineIncomplete, advice.LeftToTeam(advice.AfterPipelineFault(d.Plan, why, "this run stands still")))
	return stay, nil
}

// noRights is the error of a read that is never made. To the stages it is a read that is still pending.
type noRights struct{ kind v1alpha1.TypeRef }

func (e noRights) Error() string { return advice.NoRights(e.kind) }
func (noRights) Unwrap() error   { return cluster.ErrPending }

func lacksRights(err error) bool { return errors.As(err, &noRights{}) }

// A probedReader refuses the kinds that the tick has no probe for. Asking for one would hang the Operation.
type probedReader struct {
	cluster.Reader
	unprobed []v1alpha1.TypeRef
}

func (r probedReader) Get(t v1alpha1.TypeRef, namespace, name string) (*cluster.Object, error) {
	if r.refuses(t) {
		return nil, noRights{t}
	}
	return r.Reader.Get(t, namespace, name)
}

func (r probedReader) List(t v1alpha1.TypeRef, namespace string, matchLabels map[string]string) (iter.Seq[*cluster.Object], error) {
	if r.refuses(t) {
		return slices.Values([]*cluster.Object{}), noRights{t}
	}
	return r.Reader.List(t, namespace, matchLabels)
}

func (r probedReader) OwnedFields(o *cluster.Object) []any {
	if owners, ok := r.Reader.(cluster.OwnerReader); ok {
		return owners.OwnedFields(o)
	}
	return nil
}

func (r probedReader) refuses(t v1alpha1.TypeRef) bool {
	return slices.ContainsFunc(r.unprobed, func(other v1alpha1.TypeRef) bool { return cluster.SameKind(t, other) })
}
