package controlplane

import (
	"context"
	"errors"
	"fmt"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
)

// InstallCalendars applies the shipped right to read calendars and its check, and returns once ticks read them.
func (cp *ControlPlane) InstallCalendars(ctx context.Context) error {
	if err := cp.applyFiles(ctx, "operations/chart/install/calendars.yaml"); err != nil {
		return err
	}
	return cp.AwaitCalendars(ctx)
}

// AwaitCalendars runs the check of calendars until it succeeds. Its schedule would take a minute, and then change the fleets
// in the middle of some spec. The next check comes a whole period later.
func (cp *ControlPlane) AwaitCalendars(ctx context.Context) error {
	cron := &opsv1alpha1.CronOperation{}
	if err := cp.Client.Get(ctx, client.ObjectKey{Name: pipeline.CalendarCheck}, cron); err != nil {
		return fmt.Errorf("cannot find the check of calendars: %w", err)
	}
	var check *opsv1alpha1.Operation
	return cp.Await(ctx, "the check of calendars", func(ctx context.Context) error {
		if check == nil {
			next := &opsv1alpha1.Operation{Spec: cron.Spec.OperationTemplate.Spec}
			next.Name, next.Labels = fmt.Sprint(cron.Name, "-", time.Now().UnixMilli()), pipeline.CalendarCheckLabels()
			if err := controllerutil.SetOwnerReference(cron, next, cp.Client.Scheme()); err != nil {
				return err
			}
			if err := cp.Client.Create(ctx, next); err != nil {
				return err
			}
			check = next
		}
		err := cp.Client.Get(ctx, client.ObjectKeyFromObject(check), check)
		failure := errors.Join(err, isTrue(check.GetCondition(opsv1alpha1.TypeSucceeded)))
		if err != nil || check.IsComplete() {
			check = nil
		}
		return failure
	})
}
