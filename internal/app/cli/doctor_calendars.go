package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// examineCalendars is given all policies, because an order names others too. Only narrows it to the calendars of one.
func (d *doctor) examineCalendars(
	ctx context.Context, only string, all []*v1alpha1.MaintenancePolicy, fleets []*v1alpha1.MaintenanceFleet, crons []*cluster.Object,
) error {
	objects, err := d.list(ctx, cluster.Calendar, metav1.ListOptions{})
	parts := setup.CalendarParts{HasCRD: !errors.Is(err, errNoKind)}
	if at := slices.IndexFunc(crons, func(o *cluster.Object) bool { return o.GetName() == pipeline.CalendarCheck }); at >= 0 {
		parts.Check = crons[at]
	}
	switch {
	case apierrors.IsForbidden(err):
		d.findings = append(d.findings, setup.Finding{Object: v1alpha1.KindCalendar, Problem: "the calendars were not examined: " + err.Error(),
			Cure: askForCalendars, Warning: true})
	case err != nil && parts.HasCRD:
		return err
	}
	calendars := policy.ReadCalendars(objects)
	for _, stored := range all {
		if stored.Name == only {
			calendars = calendars.Selecting(stored.Labels)
		}
		ignores := func(f *v1alpha1.MaintenanceFleet) bool {
			return f.Name == stored.Name && view.IgnoresCalendars(f.Status)
		}
		if len(calendars.Selecting(stored.Labels)) > 0 && slices.ContainsFunc(fleets, ignores) {
			parts.Unread = append(parts.Unread, stored.Name)
		}
	}
	parts.InUse = len(objects) > 0 ||
		slices.ContainsFunc(fleets, func(f *v1alpha1.MaintenanceFleet) bool { return len(f.Status.Calendars.Names) > 0 })
	if err := d.readCalendarParts(ctx, &parts); err != nil {
		return err
	}
	found := setup.Calendars{All: calendars, Policies: all, Compiled: d.advisor.Policies,
		Source: func(string) string { return "the calendar" }}
	d.findings = slices.Concat(d.findings, parts.Missing(time.Now()), found.Check())
	return nil
}

func (d *doctor) readCalendarParts(ctx context.Context, parts *setup.CalendarParts) error {
	var errRights, errOperations error
	resource := schema.GroupResource{Group: v1alpha1.Group, Resource: pipeline.Resource(cluster.Calendar)}
	parts.Denied, errRights = d.denied(ctx, resource, []string{"get", "list", "watch"})
	ofCheck := metav1.ListOptions{LabelSelector: labels.FormatLabels(pipeline.CalendarCheckLabels())}
	parts.Operations, errOperations = d.list(ctx, cluster.Operation, ofCheck)
	return cmp.Or(errRights, errOperations)
}
