package plan

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// DescribeFreeze says which freeze holds an instance, and for how long.
func DescribeFreeze(freeze v1alpha1.HoldingFreeze) string {
	return schedule.Freeze{Name: freeze.Name, Calendar: freeze.Calendar}.String() + " lasts until " + text.Time(freeze.Until.Time)
}
