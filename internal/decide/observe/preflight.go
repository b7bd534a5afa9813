package observe

import (
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// readPreflight tries the prechecks that read no metrics. Only Select has the objects, and the target is chosen after it,
// so they see the target of the run, of the slot, or of the record.
func (o *Observer) readPreflight(item *plan.Item, s subject, record *v1alpha1.MaintenanceRecord) {
	rules, found := o.Policy.Preflight, &item.Facts.Preflight
	if rules.ReadsTarget {
		if found.For = o.nextTarget(item, record); found.For == (v1alpha1.Values{}) {
			return
		}
	}
	if len(rules.Checks) == 0 {
		return
	}
	vars := s.vars.With(expr.Target, preflightTarget(item))
	for _, check := range rules.Checks {
		if passed, err := check.Test.Bool(vars); !passed {
			found.Failed = o.failedPrecheck(check.Name, "", err)
			return
		}
	}
}

func preflightTarget(item *plan.Item) map[string]string {
	return health.Expectation{Current: item.Facts.Values(), Changed: item.Facts.Preflight.For}.Target()
}

func (o *Observer) nextTarget(item *plan.Item, record *v1alpha1.MaintenanceRecord) v1alpha1.Values {
	slots := o.Plan.Fleet.Status.Slots
	switch {
	case item.Changing():
		return item.Status.Run.To
	case o.Plan.Granted(item):
		return slots[slices.IndexFunc(slots, func(s v1alpha1.Slot) bool { return s.UID == item.UID })].To
	case record == nil:
		return v1alpha1.Values{}
	}
	return v1alpha1.Values{Version: record.Status.Version.Target, Revision: record.Status.Revision.Target}
}

func (o *Observer) failedPrecheck(name, values string, err error) *v1alpha1.Notice {
	failed := &v1alpha1.Notice{Name: name, Since: *o.Plan.Time(), Unreadable: err != nil, Message: fmt.Sprintf("the precheck %q is false", name)}
	if err != nil {
		failed.Message = fmt.Sprintf("the precheck %q: %s", name, err)
	} else if values != "" {
		failed.Message += " (at " + text.Time(o.Plan.Now) + ", " + text.Clip(values, text.MaxQuoted) + ")"
	}
	return failed
}

// readMetricPrechecks adds the prechecks that read metrics. A failure stands until an answer shows that it is over.
func (o *Observer) readMetricPrechecks(item *plan.Item, m *measured) {
	checks, found, stored := o.Policy.Preflight.MetricChecks, &item.Facts.Preflight, item.Status.Preflight
	if len(checks) == 0 || found.Failed != nil || o.Policy.Preflight.ReadsTarget && found.For == (v1alpha1.Values{}) {
		return
	}
	if found.Unasked = m.Answers == nil; found.Unasked {
		found.Unknown = m.heldFor
		if stored != nil && slices.ContainsFunc(checks, func(c policy.MetricTest) bool { return c.Name == stored.Name }) {
			found.Failed = stored
		}
		return
	}
	if !m.hadTarget && !item.Changing() && !o.Plan.Granted(item) {
		found.Unasked = true
		return
	}
	for _, check := range checks {
		switch values, unknown, err := m.Precheck(check, preflightTarget(item)); {
		case values != "" || err != nil:
			found.Failed = o.failedPrecheck(check.Name, values, err)
			return
		case unknown != "" && stored != nil && stored.Name == check.Name:
			found.Failed = stored
			return
		case unknown != "" && found.Unknown == "":
			found.Unknown = text.Clip(fmt.Sprintf("the precheck %q is unknown: %s", check.Name, unknown), text.MaxMessage)
		}
	}
}
