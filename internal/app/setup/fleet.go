package setup

import (
	"cmp"
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
)

// fleetCures need not be complete: a newer function may give a reason that this program does not know.
var fleetCures = map[v1alpha1.Reason]string{
	v1alpha1.ReasonInvalidPolicy:      "mend these fields in the policy; if validate accepts them, install the function of this CLI's release",
	v1alpha1.ReasonInvalidCalendar:    "mend these fields in the calendar; the next tick clears the reason",
	v1alpha1.ReasonCalendarUnreadable: "mend what the other findings say about calendars; a tick clears the reason within two minutes",
	v1alpha1.ReasonPolicyMissing:      "wait for the next tick, since the policy exists now",
	v1alpha1.ReasonPipelineIncomplete: "mend Crossplane's rights or the policy's Operations, as the other findings say; the next tick clears the reason",
	v1alpha1.ReasonFleetTooLarge:      "split the instances over several policies by matchLabels",
	v1alpha1.ReasonShortOfTime:        "wait for a few ticks; if it lasts, find what slows the API server or the function, or split the fleet",
	v1alpha1.ReasonSourceUnavailable:  "mend spec.version.source of the policy, its Secret, or the function's way to that server",
	v1alpha1.ReasonMetricsUnavailable: "mend Prometheus, or the query or the Secret in spec.metrics of the policy",
	v1alpha1.ReasonWriteRejected:      "mend what the API server names, such as an admission rule that must let Crossplane's service account through",
	v1alpha1.ReasonStateLost:          "halt each bad target that status does not show as halted, and only then run rollout resume",
	v1alpha1.ReasonRolloutHalted:      "find out why from status and history; exclude a bad target, and resume only one that is good",
	v1alpha1.ReasonCopyLeft:           "find out from its finalizers and Events what keeps the copy from being deleted",
	v1alpha1.ReasonOutage:             "mend the instances that are unhealthy, which no run has touched",
}

// Fleet finds what the functions themselves have reported. Orphaned is true of a fleet whose policy is gone.
func Fleet(fleet *v1alpha1.MaintenanceFleet, orphaned bool) (findings []Finding) {
	s := fleet.Status
	finding := func(problem, message, cure string) Finding {
		// The offers lack the flags that reach the examined cluster, and one of them is doctor itself.
		message = text.Clip(advice.Facts(message), text.MaxMessage)
		return Finding{Object: "MaintenanceFleet " + fleet.Name, Problem: text.Clip(problem, text.MaxQuoted) + ": " + message, Cure: cure}
	}
	if orphaned {
		if s.Reason == "" {
			return nil
		}
		return []Finding{finding(string(s.Reason), s.Message, "its policy is gone; apply that again, or delete the fleet and lose its halts")}
	}
	add := func(reason v1alpha1.Reason, message string) {
		f := finding(string(reason), message, cmp.Or(fleetCures[reason], "do what status says"))
		switch reason {
		case v1alpha1.ReasonWriteRejected:
			f = f.runs("get", "maintenancefleet", fleet.Name, "-o", "jsonpath={.status.rejected}")
		case v1alpha1.ReasonInvalidPolicy, v1alpha1.ReasonPolicyMissing: // Status needs a valid policy.
		default:
			f.plugin = []string{"status", fleet.Name}
		}
		if reason == v1alpha1.ReasonShortOfTime {
			f = f.asWarning()
		}
		findings = append(findings, f)
	}
	// A wave that waits for its approval does as the policy says.
	if s.Reason != "" && s.Reason != v1alpha1.ReasonApprovalNeeded {
		add(s.Reason, s.Message)
	}
	// A fleet has one reason, so a halt hides these.
	if s.SourceError != "" && s.Reason != v1alpha1.ReasonSourceUnavailable {
		add(v1alpha1.ReasonSourceUnavailable, s.SourceError)
	}
	if s.MetricsError != "" && s.Reason != v1alpha1.ReasonMetricsUnavailable {
		add(v1alpha1.ReasonMetricsUnavailable, s.MetricsError)
	}
	if len(s.Rejected) > 0 && s.Reason != v1alpha1.ReasonWriteRejected {
		add(v1alpha1.ReasonWriteRejected, fmt.Sprintf("the API server rejects the write to %s: %s", s.Rejected[0].Object, s.Rejected[0].Message))
	}
	if s.AdvisoriesError != "" {
		findings = append(findings, finding("advisories may be missing", s.AdvisoriesError, "mend spec.version.advisories of the policy, or its feed").asWarning())
	}
	if s.EndOfLifeError != "" {
		findings = append(findings, finding("the end of life cannot be read", s.EndOfLifeError, "mend spec.version.endOfLife of the policy, or its server").asWarning())
	}
	return findings
}
