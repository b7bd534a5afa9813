package observe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// askAboutTargets tries spec.rehearsal.when, and the prechecks that read no metrics.
func (o *Observer) askAboutTargets(item *plan.Item, s subject, record *v1alpha1.MaintenanceRecord) {
	if !o.Plan.Can.SeeFleet {
		item.Record.Next = nextTarget(o.Plan, item, record)
	}
	if len(o.Policy.Spec.Preflight) == 0 && o.Policy.Rehearsal == nil {
		return
	}
	for _, to := range o.targetsInQuestion(item, record) {
		answer := plan.Answer{To: to}
		for _, check := range o.Policy.Preflight.Checks {
			if passed, err := check.Test.Bool(s.vars.With(expr.Target, targetVariable(item, to))); !passed {
				answer.Failed = failedPrecheck(o.Plan, to, check.Name, "", err)
				break
			}
		}
		if rules := o.Policy.Rehearsal; rules != nil {
			current, target := item.Facts.Rehearsed(item.Facts.Values(), to)
			needed, err := rules.When.Bool(s.vars.With(expr.Current, current).With(expr.Target, target))
			answer.Rehearse = needed || rules.When == nil
			if err != nil {
				answer.RehearseFault = err.Error()
			}
		}
		item.Facts.Answers = append(item.Facts.Answers, answer)
	}
}

// targetsInQuestion has each field alone too, because each may have a run of its own.
// A version that has failed a precheck stays in question while the instance takes a lower one.
func (o *Observer) targetsInQuestion(item *plan.Item, record *v1alpha1.MaintenanceRecord) (targets []v1alpha1.Values) {
	if !o.Policy.ReadsTarget() {
		return []v1alpha1.Values{{}}
	}
	next, failed := nextTarget(o.Plan, item, record), cmp.Or(item.Status.Preflight, &v1alpha1.Notice{})
	for _, to := range []v1alpha1.Values{{Version: failed.Version}, {Version: next.Version}, {Revision: next.Revision}, next} {
		if to != (v1alpha1.Values{}) && !slices.ContainsFunc(targets, func(other v1alpha1.Values) bool { return plan.SameTarget(other, to) }) {
			targets = append(targets, to)
		}
	}
	return targets
}

func targetVariable(item *plan.Item, to v1alpha1.Values) map[string]string {
	return health.Expectation{Current: item.Facts.Values(), Changed: to}.Target()
}

// nextTarget is that of the run, of the slot, or of the record.
func nextTarget(p *plan.Plan, item *plan.Item, record *v1alpha1.MaintenanceRecord) v1alpha1.Values {
	slots := p.Fleet.Status.Slots
	switch {
	case item.Changing():
		return item.Status.Run.To
	case p.Granted(item):
		return slots[slices.IndexFunc(slots, func(s v1alpha1.Slot) bool { return s.UID == item.UID })].To
	case record == nil:
		return v1alpha1.Values{}
	}
	return v1alpha1.Values{Version: record.Status.Version.Target, Revision: record.Status.Revision.Target}
}

func failedPrecheck(p *plan.Plan, to v1alpha1.Values, name, values string, err error) *v1alpha1.Notice {
	failed := &v1alpha1.Notice{Name: name, Version: to.Version, Since: *p.Time(), Unreadable: err != nil}
	failed.Message = fmt.Sprintf("the precheck %q is false", name)
	if err != nil {
		failed.Message = fmt.Sprintf("the precheck %q: %s", name, err)
	} else if values != "" {
		failed.Message += " (at " + text.Time(p.Now) + ", " + text.Clip(values, text.MaxQuoted) + ")"
	}
	return failed
}

// metricQuestions are the checks of an answer that read metrics.
func metricQuestions(pol *policy.Policy) []policy.MetricTest { return pol.Preflight.MetricChecks }

// answerByMetrics adds those checks. A failure stands until a query shows that it is over.
func (o *Observer) answerByMetrics(item *plan.Item, m *measured, answer *plan.Answer) {
	checks, stored := metricQuestions(o.Policy), item.Status.Preflight
	// The finding that a record shows is that of its target, whichever version it remembers.
	if stored != nil && stored.Version != "" && stored.Version != answer.To.Version && item.Record.Reason != v1alpha1.ReasonPreflightFailed {
		stored = nil
	}
	switch {
	case len(checks) == 0, answer.Failed != nil:
		return
	case m.Answers == nil:
		answer.Unasked, answer.Unknown = true, m.heldFor
		if stored != nil && slices.ContainsFunc(checks, func(c policy.MetricTest) bool { return c.Name == stored.Name }) {
			answer.Failed = stored
		}
		return
	case !m.hadTarget && !item.Changing() && !o.Plan.Granted(item):
		answer.Unasked = true
		return
	}
	for _, check := range checks {
		switch values, unknown, err := m.Try(check, targetVariable(item, answer.To)); {
		case values != "" || err != nil:
			answer.Failed = failedPrecheck(o.Plan, answer.To, check.Name, values, err)
			return
		case unknown != "" && stored != nil && stored.Name == check.Name:
			answer.Failed = stored
			return
		case unknown != "" && answer.Unknown == "":
			answer.Unknown = text.Clip(fmt.Sprintf("the precheck %q is unknown: %s", check.Name, unknown), text.MaxMessage)
		}
	}
}
