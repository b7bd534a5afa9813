package failure

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// UndoSoak is the order of onSoakFailure: Rollback. It is for an instance that has failed in its soak and,
// once such failures have halted the target, for all who are in that soak.
func (c *Counter) UndoSoak(item *plan.Item) []plan.Order {
	change := item.Record.Change
	switch {
	case c.policy.Rollout.OnSoakFailure != v1alpha1.FailureActionRollback, c.plan.Fleet.Status.Outage.Lasts(), item.Finished != nil:
		return nil
	case !item.Soaking(c.plan.Now), change.Tried, change.OtherField, change.From == v1alpha1.Values{},
		c.policy.WhyNotUndone(change.From, change.To) != "":
		return nil
	}
	for _, name := range plan.Targets(change.To) {
		status := c.plan.Fleet.Target(name)
		if status == nil {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(status.Failures), func(f v1alpha1.TargetFailure) bool {
			return f.Run != change.Run || c.halts.Forgiven(name, f.At.Time)
		})
		for _, failure := range append(own, c.halts.TooMany(status)...) {
			if failure.InSoak {
				return []plan.Order{{Kind: v1alpha1.RunRollback, To: change.From, By: v1alpha1.BySoak, Backup: change.Backup,
					Justification: whyUndone(item, failure)}}
			}
		}
	}
	return nil
}

// whyUndone keeps another's cause to the fleet, because that names its objects.
func whyUndone(item *plan.Item, failure v1alpha1.TargetFailure) string {
	if failure.Instance != item.Key() {
		return "another instance failed in its soak"
	}
	return text.Clip(failure.Instance+" "+failure.Cause, text.MaxMessage/2)
}
