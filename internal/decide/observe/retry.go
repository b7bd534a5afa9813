package observe

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// retried tells whether someone has since cleared what went wrong at a time with targets.
func (o *Observer) retried(item *plan.Item, at metav1.Time, targets ...string) bool {
	return slices.ContainsFunc(o.Plan.Fleet.Spec.Retry, func(r v1alpha1.Retry) bool {
		meant := func(name string) bool {
			change := cmp.Or(item.Record.Change, &plan.Change{})
			return target.Match(r.Target, name, target.PinOn(&o.Plan.Fleet.Status, name)) || target.MatchIn(r.Target, change.To) == name
		}
		return (r.Instance == "" || r.Instance == item.Key()) && (r.Target == "" || slices.ContainsFunc(targets, meant)) &&
			!r.At.Before(&at) && !r.At.After(o.Plan.Now)
	})
}

// retry clears the failed attempt, the failed rehearsals and the blocked targets that a person has cleared.
func (o *Observer) retry(item *plan.Item) {
	s := &item.Status
	if len(o.Plan.Fleet.Spec.Retry) == 0 {
		return
	}
	if s.Setback != nil && o.retried(item, s.Setback.At) {
		s.Setback = nil
	}
	s.Rehearsed = slices.DeleteFunc(slices.Clone(s.Rehearsed), func(r v1alpha1.PastRehearsal) bool {
		return r.Outcome != v1alpha1.RehearsalPassed && o.retried(item, r.At, plan.Targets(r.To)...)
	})
	s.Blocked = slices.DeleteFunc(slices.Clone(s.Blocked), func(b v1alpha1.BlockedTarget) bool { return o.retried(item, b.At, b.Target) })
}

// readBlocksInGit gives an instance the blocked targets that its policy lists, unless a person has cleared them since.
func (o *Observer) readBlocksInGit(item *plan.Item) {
	for _, block := range o.Policy.Rollout.Blocked[item.Key()] {
		_, known := item.Blocked(block.Target)
		if !known && !slices.Contains(plan.Targets(item.Facts.Values()), block.Target) && !o.retried(item, block.At, block.Target) {
			item.Block(block)
		}
	}
}

// retryFailure lets rollout retry clear a failure that conditions and checks cannot show, such as a smoke test's or a missing metric's.
// It never ends the failure of an instance that they show to be unhealthy.
func (o *Observer) retryFailure(item *plan.Item, s subject) {
	failure := item.Status.Failure
	if failure == nil || failure.Recoverable && !item.Inconclusive() || item.Status.Run != nil {
		return
	}
	var failedWith []string
	if change := item.Record.Change; change != nil {
		failedWith = plan.Targets(change.To)
	}
	switch {
	case !o.retried(item, failure.At, failedWith...), o.stillStopped(failure, s.instance):
		// A service that a restore has left stopped may well be Ready.
	case health.Is(plan.Healthy, item, health.Recovery):
		item.VerifiedLate(o.Plan.Now, o.Policy.Verify.WatchFor)
		item.Status.Failure, item.Status.Accepted = nil, item.Inconclusive()
	default:
		item.Status.Failure = failure.DeepCopy()
		item.Status.Failure.Recoverable, item.Status.Failure.AwaitsArrival = true, false
	}
}

// stillStopped tells whether a service is as a failed restore has left it.
func (o *Observer) stillStopped(failure *v1alpha1.Failure, instance *cluster.Object) bool {
	if failure.Stop == nil {
		return failure.RunningValue != nil && o.Policy.Stop().IsSetOn(instance)
	}
	var stopping any
	field, err := policy.ParseFieldPath(failure.Stop.FieldPath)
	return err == nil && utiljson.Unmarshal(failure.Stop.Value.Raw, &stopping) == nil && cluster.Has(instance, stopping, field...)
}
