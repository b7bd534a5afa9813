package gate

import (
	"fmt"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// CheckSuspension holds every instance that is suspended.
func CheckSuspension(p *plan.Plan, pol *policy.Policy) {
	for _, item := range p.Items {
		f := item.Facts
		switch {
		case f.Deleting:
			item.Hold(v1alpha1.GateSuspension, v1alpha1.ReasonDeleting, "the instance is being deleted")
		case pol.Spec.Suspend:
			item.Hold(v1alpha1.GateSuspension, v1alpha1.ReasonPolicySuspended, "policy "+pol.Name+" has spec.suspend set")
		case f.Paused != "":
			item.Hold(v1alpha1.GateSuspension, v1alpha1.ReasonPaused, f.Paused)
		}
		if f.SuspendedBy != "" {
			item.Hold(v1alpha1.GateSuspendWhen, v1alpha1.ReasonSuspendedByRule, f.SuspendedBy)
		}
		if f.Suspend != nil {
			if hold := SuspendedByAnnotation(*f.Suspend, p.Now, pol.Zone); hold != nil {
				if f.SuspendReason != "" {
					hold.Message += ": " + f.SuspendReason
				}
				item.AddHold(*hold)
			}
		}
	}
}

// SuspendedByAnnotation reads a value of the suspend annotation. It returns nil if that does not suspend now.
func SuspendedByAnnotation(value string, now time.Time, zone *time.Location) *plan.Hold {
	hold := plan.NewHold(v1alpha1.GateTenantSuspension, v1alpha1.ReasonSuspended, "suspended by annotation")
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "false":
		return nil
	case "true":
		return hold
	}
	switch until, err := schedule.ParseUntil(value, zone); {
	case err != nil:
		hold.Reason, hold.Mistake = v1alpha1.ReasonInvalidSuspension, true
		hold.Message = fmt.Sprintf("suspended, because the annotation %s is %s, which is not true, false, a date or a time. %s",
			v1alpha1.AnnotationSuspend, text.Quote(value), text.Sentences(err.Error()))
	case now.Before(until):
		hold.WaitsFor, hold.Until, hold.Message = plan.Time, until.UTC(), hold.Message+" until "+text.Time(until)
	default:
		return nil
	}
	return hold
}
