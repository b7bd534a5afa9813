package rollout

import (
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// lacksBackup holds a change of the release line until the policy says how to back up, or that it will not.
func lacksBackup(c candidate) *plan.Hold {
	from := c.item.Current(c.order.To)
	if c.order.Kind != v1alpha1.RunUpgrade || slices.Contains(c.order.Skip, v1alpha1.GateBackup) || !c.policy.LacksBackupFor(from, c.order.To) {
		return nil
	}
	return &plan.Hold{Gate: v1alpha1.GateBackup, Reason: v1alpha1.ReasonBackupNeeded, Message: fmt.Sprintf(
		"%s is of another release line than %s, which may be unable to read the data afterwards, and the policy takes no backup; %s",
		c.order.To.Version, from.Version, advice.SetBackup)}
}
