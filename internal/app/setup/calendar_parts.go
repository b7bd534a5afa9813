package setup

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const installCalendars = "upgrade the Helm chart, or apply operations/install"

// CalendarParts are what a cluster has of all that lets its ticks read calendars.
type CalendarParts struct {
	HasCRD bool
	// Denied are the verbs that Crossplane lacks on calendars.
	Denied []string
	// Check is the CronOperation that tries to list them, or nil. Operations are those that it has made.
	Check      *cluster.Object
	Operations []*cluster.Object
	// InUse is true if a calendar exists, or a fleet names one.
	InUse bool
	// Unread names the policies that a calendar selects, and whose last tick has not read the calendars.
	Unread []string
}

// Missing only warns in a cluster that uses no calendar.
func (c CalendarParts) Missing(now time.Time) (findings []Finding) {
	const effect = ", so no tick reads calendars"
	if !c.HasCRD {
		findings = append(findings, Finding{Object: "CustomResourceDefinition",
			Problem: "the cluster has no " + v1alpha1.KindCalendar + " in " + v1alpha1.APIVersion + effect,
			Cure:    installCalendars})
	}
	if len(c.Denied) > 0 {
		findings = append(findings, Finding{Object: "ClusterRole " + pipeline.DefaultFunction + ":calendars",
			Problem: "Crossplane may not " + text.Join(c.Denied) + " maintenancecalendars." + v1alpha1.Group + effect,
			Cure:    installCalendars + "; without Crossplane's RBAC manager, also bind that role to its service account"})
	}
	if c.Check == nil {
		findings = append(findings, Finding{Object: "CronOperation " + pipeline.CalendarCheck, Problem: "it does not exist" + effect,
			Cure: installCalendars})
	}
	if len(findings) == 0 {
		findings = c.failingCheck(now) // It would only repeat the others.
	}
	if len(findings) == 0 {
		for _, name := range c.Unread {
			findings = append(findings, OfPolicy(name, "its last tick has not read the calendars that select it",
				"wait for two minutes; if this stays, see that its tick runs, and install the function of this CLI's release"))
		}
	}
	for i := range findings {
		findings[i].Warning = !c.InUse
	}
	return findings
}

func (c CalendarParts) failingCheck(now time.Time) []Finding {
	check := &Pipeline{object: c.Check, checksCalendars: true}
	if findings := check.CheckLive(c.Operations, now); len(findings) > 0 {
		return findings
	}
	if last, succeeded := pipeline.LastEnded(slices.Values(c.Operations)); last != nil && !succeeded {
		return []Finding{check.finding("its last Operation has failed, so no tick reads calendars",
			"mend what the Operation's Events name; an unknown kind of input means that the function is of an earlier release",
		).runs("describe", "operation", last.Name)}
	}
	return nil
}
