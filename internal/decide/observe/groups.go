package observe

import (
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maxGroupName is as long as a label's value.
const maxGroupName = 63

// readGroups finds the instance's group and its place there, for each spread. A group that cannot be read stays as the record has it.
func (o *Observer) readGroups(item *plan.Item, s subject) {
	stored := item.Status.Groups
	item.Status.Groups = nil
	for i, spread := range o.Policy.Rollout.Spread {
		group, err := spread.By.String(s.vars)
		if group = strings.TrimSpace(group); len(group) > maxGroupName {
			group = text.Clip(group, maxGroupName/2) + "-" + names.Hash(group)
		}
		var order int64
		if err != nil {
			group = stored[spread.Name]
		} else if group != "" {
			order, err = spread.Order.Int(s.vars)
		}
		if err != nil && item.Facts.GroupFault == "" {
			item.Facts.GroupFault = err.Error()
		}
		if group != "" {
			if item.Status.Groups == nil {
				item.Status.Groups = map[string]string{}
			}
			item.Status.Groups[spread.Name] = group
		}
		if order != 0 {
			item.Facts.Places = append(append(item.Facts.Places, make([]int64, i-len(item.Facts.Places))...), order)
		}
	}
}
