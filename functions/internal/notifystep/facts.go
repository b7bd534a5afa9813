package notifystep

import (
	"iter"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/summary"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// readFacts decodes one record at a time. What cannot be read is nil, and the Summary says that it is not known.
func readFacts(pol *policy.Policy, now time.Time, fleet *cluster.Object, records, instances iter.Seq[*cluster.Object]) *summary.Facts {
	var stored *v1alpha1.MaintenanceFleet
	if fleet != nil {
		stored, _ = cluster.As[v1alpha1.MaintenanceFleet](fleet)
	}
	facts := summary.NewFacts(pol, stored, now)
	for instance := range instances {
		if selected, _ := pol.Selects(instance, now); selected && instance.GetDeletionTimestamp() == nil {
			facts.Add(names.Key(instance.GetNamespace(), instance.GetName()), nil)
		}
	}
	for object := range records {
		record, _ := cluster.As[v1alpha1.MaintenanceRecord](object)
		facts.Add(names.Key(instanceOf(object)), record)
	}
	return facts
}
