package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// tenantRecords reads the records of one namespace, for someone who was refused the rest.
func (a viewer) tenantRecords(ctx context.Context, w *snapshot, name, namespace string) ([]*v1alpha1.MaintenanceRecord, string, error) {
	namespace = cmp.Or(namespace, w.kube.namespace)
	records, err := w.recordsIn(ctx, namespace, name)
	if err != nil {
		err = fmt.Errorf("%w; name a namespace in which you have rights, with -n", err)
	}
	return records, namespace, err
}

func (a viewer) tenantStatuses(ctx context.Context, w *snapshot, name string) (statuses []view.Status, _ error) {
	records, namespace, err := a.tenantRecords(ctx, w, name, "")
	if err != nil {
		return nil, err
	}
	byPolicy := map[string][]*v1alpha1.MaintenanceRecord{}
	for _, record := range records {
		byPolicy[record.Spec.Policy] = append(byPolicy[record.Spec.Policy], record)
	}
	for _, name := range slices.Sorted(maps.Keys(byPolicy)) {
		pol := &v1alpha1.MaintenancePolicy{}
		pol.Name, pol.Spec.Schedule.TimeZone = name, byPolicy[name][0].Status.TimeZone
		status := view.StatusOf(pol, &v1alpha1.MaintenanceFleet{}, byPolicy[name], w.now)
		// The state of a wave is on the fleet.
		status.Instances, status.FromRecords, status.Waves, status.Targets = explainRecords(byPolicy[name]), true, nil, nil
		statuses = append(statuses, status)
	}
	if len(statuses) == 0 {
		return nil, fmt.Errorf("namespace %s has no maintenance record%s", namespace, strings.TrimSuffix(" of policy "+name, " of policy "))
	}
	return statuses, nil
}

func (a viewer) tenantExplanations(ctx context.Context, w *snapshot, name, typed string) ([]view.Explanation, error) {
	namespace, _ := names.Split(typed)
	records, namespace, err := a.tenantRecords(ctx, w, name, strings.ToLower(namespace))
	records = slices.DeleteFunc(records, func(r *v1alpha1.MaintenanceRecord) bool { return !a.means(typed, view.InstanceOf(r)) })
	if err == nil && len(records) == 0 {
		err = fmt.Errorf("namespace %s has no maintenance record of %s", namespace, text.Quote(typed))
	}
	return explainRecords(records), err
}

func explainRecords(records []*v1alpha1.MaintenanceRecord) (all []view.Explanation) {
	for _, record := range records {
		all = append(all, view.ExplainRecord(record))
	}
	return all
}

func describeWindow(o view.Outlook) string {
	if o.Window == "" || o.Window == "always" {
		return o.Window
	}
	return o.Window + " (" + o.TimeZone + ")"
}

func describeMovement(m v1alpha1.Movement) string {
	return strings.TrimSuffix(m.Current+" → "+m.Target, " → ")
}

func printInstances(out screen, all []view.Explanation) {
	rows := [][]string{{"INSTANCE", "PHASE", "REASON", "VERSION", "NOT BEFORE", "DEFERRAL ENDS", "WINDOW"}}
	for _, e := range all {
		rows = append(rows, []string{e.Instance, string(e.Phase), string(e.Reason), cmp.Or(describeMovement(e.Version), describeMovement(e.Revision)),
			stamp(e.NotBefore), stamp(e.DeferralEndsAt), describeWindow(e.Outlook)})
	}
	out.section(rows)
	upkeep := [][]string{{"INSTANCE", "SETTING OR TASK"}}
	for _, e := range all {
		for _, pending := range e.Pending {
			upkeep = append(upkeep, []string{e.Instance, view.DescribePending(pending)})
		}
		for _, task := range e.Tasks {
			upkeep = append(upkeep, []string{e.Instance, "task " + view.DescribeTask(task)})
		}
	}
	out.section(upkeep)
}
