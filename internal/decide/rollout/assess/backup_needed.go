package assess

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	define(v1alpha1.GateBackup, lacksBackup)
}

// lacksBackup holds a change of the release line until the policy says how to back up, or that it will not.
func lacksBackup(c *candidate) *plan.Hold {
	from := c.item.Current(c.order.To)
	if !c.Policy.LacksBackupFor(from, c.order.To) {
		return nil
	}
	return plan.NewHold(v1alpha1.GateBackup, v1alpha1.ReasonBackupNeeded, fmt.Sprintf(
		"The upgrade to %s waits, because the policy takes no backup. It is of another release line than %s, "+
			"which may be unable to read the data afterwards. The platform team must %s",
		c.order.To.Version, from.Version, advice.SetBackup))
}
