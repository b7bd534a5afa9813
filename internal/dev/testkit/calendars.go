package testkit

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// CalendarCheck is an Operation of the CronOperation that tries to read the calendars, as Crossplane leaves it once it has ended.
func CalendarCheck(succeeded bool, at time.Time) *cluster.Object {
	status := map[bool]string{true: "True", false: "False"}[succeeded]
	check := cluster.Update(cluster.Operation, "", pipeline.CalendarCheck+"-"+at.UTC().Format("20060102150405"), "", "")
	check.SetLabels(pipeline.CalendarCheckLabels())
	check.SetCreationTimestamp(metav1.NewTime(at))
	cluster.Set(check, []any{map[string]any{"type": "Succeeded", "status": status}}, "status", "conditions")
	return check
}
