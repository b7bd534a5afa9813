package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// FindOutage begins and ends the fleet's outage. Only a tick calls it, because a watch sees one instance.
// ByMetrics is not empty if a check of the metrics has turned false for the control group too.
func FindOutage(p *plan.Plan, pol *policy.Policy, controls Controls, byMetrics string) {
	fleet, rules := &p.Fleet.Status, pol.Verify.Outage
	if !rules.Enabled {
		fleet.Outage = nil
		return
	}
	last, began := fleet.Outage, p.Now
	if last.Lasts() || last != nil && last.TimedOut {
		began = last.Since.Time
	}
	switch {
	case len(controls.Watched) > 0:
		byMetrics = "" // The median may be that of the release.
	case last.Lasts() && last.ByMetrics && fleet.MetricsError != "":
		byMetrics = last.Cause // Nothing shows that it is over.
	}
	byConditions := turnedUnhealthy(controls, rules, func(down time.Time) bool { return down.IsZero() || down.After(began.Add(-rules.Timeout)) })
	begin := func(cause string) {
		fleet.Outage = &v1alpha1.Outage{Since: *p.Time(), Cause: text.Clip(cause, text.MaxMessage/2), ByMetrics: byConditions == ""}
	}
	cause := cmp.Or(byConditions, byMetrics)
	if p.Partial() && last != nil && (last.Lasts() || last.TimedOut) {
		cause = cmp.Or(cause, last.Cause) // The instances that show it may be those that were not read.
	}
	switch {
	case last == nil && cause == "":
	case last != nil && last.TimedOut && cause == "":
		fleet.Outage = nil
	case last != nil && last.TimedOut:
		if again := turnedUnhealthy(controls, rules, last.EndedAt.Time.Before); again != "" {
			begin(again)
		}
	case last.Lasts() && cause == "":
		last.EndedAt = p.Time()
	case last.Lasts() && p.Now.Sub(began) >= rules.Timeout:
		last.EndedAt, last.TimedOut = p.Time(), true
	case !last.Lasts() && cause != "":
		begin(cause)
	}
}

// turnedUnhealthy describes an outage of the conditions, if there is one. Who has not turned so lately does not count.
// Neither do the checks, because nothing tells since when one has been false.
func turnedUnhealthy(controls Controls, rules policy.OutageRules, lately func(time.Time) bool) string {
	healthy, turned, example := 0, 0, ""
	for _, item := range controls.Untouched {
		switch signal, down := Judge(item.Facts.Health, ByConditions), item.Facts.DownSince; {
		case signal.Verdict == plan.Healthy:
			healthy++
		case signal.Verdict == plan.Unhealthy && lately(down):
			if turned++; turned == 1 {
				example = item.Key() + ", where " + signal.Message
			}
		}
	}
	if turned < max(rules.Minimum, rules.Share.Of(healthy+turned)) {
		return ""
	}
	return fmt.Sprintf("%d of the %d instances that no run is changing have turned unhealthy, such as %s", turned, healthy+turned, example)
}

// ExcuseOutage marks the instances whose ill health may be the outage's. After its end they have verify.timeout to come back.
// One that has timed out still excuses the runs that it left inconclusive.
func ExcuseOutage(p *plan.Plan, pol *policy.Policy) {
	outage := p.Fleet.Status.Outage
	if outage == nil || !outage.TimedOut && !outage.Lasts() && p.Now.Sub(outage.EndedAt.Time) >= pol.Verify.Timeout {
		return
	}
	for _, item := range p.Items {
		item.Facts.InOutage = (len(item.Facts.Health) > 0 || item.Status.Run != nil) && (!outage.TimedOut || item.Inconclusive())
	}
}

// DescribeOutage says what an outage that lasts means for the fleet. Its cause names an instance, so it is not for records.
func DescribeOutage(outage *v1alpha1.Outage, pol *policy.Policy) string {
	return advice.Message(text.Then(describeOutage(outage, outage.Cause, pol), "a release that fails late can look the same"),
		advice.History(pol.Name, "see whether those instances took one lately"))
}

// OutageHold keeps an upgrade waiting while an outage lasts.
func OutageHold(outage *v1alpha1.Outage, pol *policy.Policy) *plan.Hold {
	cause := "several instances that no run is changing have turned unhealthy"
	if outage.ByMetrics {
		cause = "a check of the metrics fails on instances that no run is changing"
	}
	return &plan.Hold{Gate: v1alpha1.GateHealth, Reason: v1alpha1.ReasonOutage, WaitsFor: plan.Time,
		Message: describeOutage(outage, cause, pol), ForOperator: DescribeOutage(outage, pol)}
}

func describeOutage(outage *v1alpha1.Outage, cause string, pol *policy.Policy) string {
	return text.Sentences(fmt.Sprintf("there is an outage since %s: %s", text.Time(outage.Since.Time), cause),
		"no scheduled run starts and nothing is rolled back",
		"the rollout goes on by itself once those instances are healthy, or after "+schedule.FormatDuration(pol.Verify.Outage.Timeout))
}

// MayBeOutage ends the cause of a failure in a watch, where so many watched instances are down that it may be an outage,
// and too few controls are left to tell. Otherwise it is empty.
func MayBeOutage(p *plan.Plan, pol *policy.Policy) string {
	down := slices.DeleteFunc(ControlGroup(p, pol.Verify.WatchFor).Watched, func(item *plan.Item) bool { return !Is(plan.Unhealthy, item, ByConditions) })
	if !pol.Verify.Outage.Enabled || len(down) < pol.Verify.Outage.Minimum {
		return ""
	}
	return fmt.Sprintf("; %d upgraded instances were down then, and too few others were left to tell a bad release from an outage", len(down))
}

// fewestControls is how many instances a comparison of metrics needs before it can do without those in a watch.
const fewestControls = 3

// Proved is true of a wave that has run a target for its whole soak.
func Proved(w v1alpha1.WaveStatus) bool { return w.Soaked && w.Ran && w.Unproven == "" }

// Controls are the instances against which those that we have changed are compared.
type Controls struct {
	// Untouched are in no run and no watch. Watched make up their number for the metrics, but never show an outage.
	Untouched, Watched []*plan.Item
}

// All are those whose metrics are compared with.
func (c Controls) All() []*plan.Item { return slices.Concat(c.Untouched, c.Watched) }

// ControlGroup leaves out the instances that are down on purpose, or for a reason that is known.
func ControlGroup(p *plan.Plan, watchFor time.Duration) Controls {
	var untouched, watched []*plan.Item
	for _, item := range p.Items {
		f, s := &item.Facts, &item.Status
		switch {
		case item.Untouched, f.Unselected, f.Deleting, f.Paused != "", f.SuspendedBy != "", f.Neighbour != "", s.Failure != nil, s.NotYetHealthy:
		case item.Changing(), f.ChangedFrom != v1alpha1.Values{} && item.Record.Exists():
		case f.ScaledToZero, f.Suspended && len(f.Health) > 0:
		case item.Watched(p.Now), item.Reconfigured(p.Now.Add(-watchFor)):
			watched = append(watched, item)
		default:
			untouched = append(untouched, item)
		}
	}
	if len(untouched) < fewestControls {
		return Controls{untouched, watched}
	}
	return Controls{Untouched: untouched}
}
