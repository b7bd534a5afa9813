package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// CheckSuspension holds every instance that is suspended, the strongest cause first.
func CheckSuspension(p *plan.Plan, pol *policy.Policy) {
	for _, item := range p.Items {
		f := item.Facts
		switch {
		case f.Deleting:
			item.Hold(v1alpha1.GateSuspension, v1alpha1.ReasonDeleting, "the instance is being deleted")
		case pol.Spec.Suspend:
			item.Hold(v1alpha1.GateSuspension, v1alpha1.ReasonPolicySuspended, "policy "+pol.Name+" has spec.suspend set")
		case f.Paused:
			item.Hold(v1alpha1.GateSuspension, v1alpha1.ReasonPaused, "the annotation crossplane.io/paused is set")
		}
		if f.SuspendedBy != "" {
			item.Hold(v1alpha1.GateSuspendWhen, v1alpha1.ReasonSuspendedByRule, f.SuspendedBy)
		}
		if f.Suspend != nil {
			if reason, message := SuspendedByAnnotation(*f.Suspend, p.Now, pol.Zone); reason != "" {
				if f.SuspendReason != "" {
					message += ": " + f.SuspendReason
				}
				item.Hold(v1alpha1.GateTenantSuspension, reason, message)
			}
		}
		// A suspension says more than the faults that Select found in an instance.
		slices.SortStableFunc(item.Holds, func(a, b plan.Hold) int { return cmp.Compare(rank(a), rank(b)) })
	}
}

func rank(h plan.Hold) int {
	switch {
	case h.Gate == v1alpha1.GateSelection:
		return 0
	case h.Phase() == v1alpha1.PhaseSuspended:
		return 1
	}
	return 2
}

// SuspendedByAnnotation reads a value of the suspend annotation. The reason is empty if it does not suspend now.
func SuspendedByAnnotation(value string, now time.Time, zone *time.Location) (v1alpha1.Reason, string) {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "false":
		return "", ""
	case "true":
		return v1alpha1.ReasonSuspended, "suspended by annotation"
	}
	until, err := schedule.ParseUntil(value, zone)
	switch {
	case err != nil:
		return v1alpha1.ReasonInvalidSuspension, fmt.Sprintf("suspended, because the annotation %s is %s, which is not true, false, a date or a time (%s)",
			v1alpha1.AnnotationSuspend, text.Quote(value), err)
	case now.Before(until):
		return v1alpha1.ReasonSuspended, "suspended by annotation until " + text.Time(until)
	}
	return "", ""
}
