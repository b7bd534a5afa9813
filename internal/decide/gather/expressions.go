package gather

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// askAboutTargets tries spec.rehearsal.when, and the prechecks that read no metrics.
func (g *Gatherer) askAboutTargets(item *plan.Item, s subject, record *v1alpha1.MaintenanceRecord) {
	if !g.Plan.Can.SeeFleet || g.granted(item) {
		item.Record.Next = g.nextTarget(item, record)
	}
	if len(g.Policy.Spec.Preflight) == 0 && g.Policy.Rehearsal == nil {
		return
	}
	for _, to := range g.targetsInQuestion(item, record) {
		answer := plan.Answer{To: to}
		for _, check := range g.Policy.Preflight.Checks {
			if passed, err := check.Test.Bool(s.vars.With(expr.Target, targetVariable(item, to))); !passed {
				answer.Failed = failedPrecheck(g.Plan, to, check.Name, "", err)
				break
			}
		}
		if rules := g.Policy.Rehearsal; rules != nil {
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
func (g *Gatherer) targetsInQuestion(item *plan.Item, record *v1alpha1.MaintenanceRecord) (targets []v1alpha1.Values) {
	if !g.Policy.ReadsTarget() {
		return []v1alpha1.Values{{}}
	}
	next, failed := g.nextTarget(item, record), cmp.Or(item.Status.Preflight, &v1alpha1.Notice{})
	for _, to := range []v1alpha1.Values{{Version: failed.Version}, {Version: next.Version}, {Revision: next.Revision}, next} {
		if to != (v1alpha1.Values{}) && !slices.ContainsFunc(targets, func(other v1alpha1.Values) bool { return plan.SameTarget(other, to) }) {
			targets = append(targets, to)
		}
	}
	asked := len(item.Record.Requests) > 0 && len(g.Policy.Tasks) > 0
	if run := item.Status.Run; asked || plan.AwaitsUpkeep(&item.Status) || run != nil && plan.IsUpkeep(run.To) {
		targets = append(targets, plan.AnyUpkeep)
	}
	return targets
}

func targetVariable(item *plan.Item, to v1alpha1.Values) map[string]string {
	return health.Expectation{Current: item.Facts.Values(), Changed: to}.Target()
}

// nextTarget is that of the run, of the slot, or of the record.
func (g *Gatherer) nextTarget(item *plan.Item, record *v1alpha1.MaintenanceRecord) v1alpha1.Values {
	switch {
	case item.Changing() && !plan.IsUpkeep(item.Status.Run.To):
		return item.Status.Run.To
	case g.granted(item) && !plan.IsUpkeep(g.slotsOf[item.UID][0].To):
		return g.slotsOf[item.UID][0].To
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
func (ms *Metrics) answerByMetrics(item *plan.Item, m *measured, answer *plan.Answer) {
	checks, stored := metricQuestions(ms.Policy), item.Status.Preflight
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
	case !m.hadTarget && !item.Changing() && !ms.granted(item):
		answer.Unasked = true
		return
	}
	for _, check := range checks {
		switch values, unknown, err := m.Try(check, targetVariable(item, answer.To)); {
		case values != "" || err != nil:
			answer.Failed = failedPrecheck(ms.Plan, answer.To, check.Name, values, err)
			return
		case unknown != "" && stored != nil && stored.Name == check.Name:
			answer.Failed = stored
			return
		case unknown != "" && answer.Unknown == "":
			answer.Unknown = text.Clip(fmt.Sprintf("the precheck %q is unknown: %s", check.Name, unknown), text.MaxMessage)
		}
	}
}

// maxGroupName is as long as a label's value.
const maxGroupName = 63

func groupName(evaluated string) string {
	name := strings.TrimSpace(evaluated)
	if len(name) > maxGroupName {
		return text.Clip(name, maxGroupName/2) + "-" + names.Hash(name)
	}
	return name
}

// readGroups finds the instance's group and its place there, for each spread. A group that cannot be read stays as the record has it.
func (g *Gatherer) readGroups(item *plan.Item, s subject) {
	stored := item.Status.Groups
	item.Status.Groups = nil
	for i, spread := range g.Policy.Rollout.Spread {
		group, err := spread.By.String(s.vars)
		group = groupName(group)
		var place int64
		if err != nil {
			group = stored[spread.Name]
		} else if group != "" {
			place, err = spread.Place.Int(s.vars)
		}
		if err != nil && item.Facts.GroupFault == "" {
			item.Facts.GroupFault = err.Error()
		}
		if group != "" {
			if item.Status.Groups == nil {
				item.Status.Groups = map[string]string{}
			}
			item.Status.Groups[spread.Name] = group
		}
		if place != 0 {
			item.Facts.Places = append(append(item.Facts.Places, make([]int64, i-len(item.Facts.Places))...), place)
		}
	}
}

// readNotices raises and clears the policy's notices. Only a tick does, which alone can send a lost Event again.
func (g *Gatherer) readNotices(item *plan.Item, s subject) {
	if !g.Plan.Can.Oversee() {
		return
	}
	before := item.Status.Notices
	item.Status.Notices = nil
	if len(g.Policy.Notices) == 0 || item.Facts.Unselected {
		return
	}
	age := func(t *metav1.Time) time.Duration { return g.Plan.Now.Sub(cmp.Or(t, g.Plan.Time()).Time) }
	s.vars[expr.Record] = map[string]any{
		"phase": string(item.Record.Phase), "reason": string(item.Record.Reason),
		"suspendedFor": age(item.Status.SuspendedSince), "behindFor": age(item.Status.BehindSince),
	}
	for _, rule := range g.Policy.Notices {
		raised, err := rule.Test.Bool(s.vars)
		at := slices.IndexFunc(before, func(n v1alpha1.Notice) bool { return n.Name == rule.Name })
		switch {
		case !raised && err == nil:
		case at >= 0 && (err != nil || !before[at].Unreadable):
			item.Status.Notices = append(item.Status.Notices, before[at])
		default:
			notice := v1alpha1.Notice{Name: rule.Name, Message: noticeMessage(rule, s.vars, err), Since: *g.Plan.Time(), Unreadable: err != nil}
			item.Status.Notices = append(item.Status.Notices, notice)
			item.AddEvent(plan.Event{Kind: v1alpha1.NewsNotice, Reason: "MaintenanceNotice", Subject: rule.Name,
				Message: notice.Message, Warning: true})
		}
	}
}

// noticeMessage tells of a rule that fails too: a warning that silently never comes is worse than none.
func noticeMessage(rule policy.NoticeRule, vars expr.Vars, err error) string {
	var message string
	if err == nil {
		message, err = rule.Message.String(vars)
	}
	if err != nil {
		return text.Clip(rule.Name+": "+err.Error(), 2*text.MaxQuoted)
	}
	return text.Clip(cmp.Or(strings.TrimSpace(message), rule.Name), text.MaxQuoted)
}
