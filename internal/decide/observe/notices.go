package observe

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// readNotices raises and clears the policy's notices. Only a tick does, which alone can send a lost Event again.
func (o *Observer) readNotices(item *plan.Item, s subject) {
	if !o.Plan.Can.Oversee() {
		return
	}
	before := item.Status.Notices
	if item.Status.Notices = nil; len(o.Policy.Notices) == 0 || item.Facts.Unselected {
		return
	}
	age := func(t *metav1.Time) time.Duration { return o.Plan.Now.Sub(cmp.Or(t, o.Plan.Time()).Time) }
	s.vars[expr.Record] = map[string]any{
		"phase": string(item.Record.Phase), "reason": string(item.Record.Reason),
		"suspendedFor": age(item.Status.SuspendedSince), "behindFor": age(item.Status.BehindSince),
	}
	for _, rule := range o.Policy.Notices {
		raised, err := rule.Test.Bool(s.vars)
		at := slices.IndexFunc(before, func(n v1alpha1.Notice) bool { return n.Name == rule.Name })
		switch {
		case !raised && err == nil:
		case at >= 0 && (err != nil || !before[at].Unreadable):
			item.Status.Notices = append(item.Status.Notices, before[at])
		default:
			notice := v1alpha1.Notice{Name: rule.Name, Message: noticeMessage(rule, s.vars, err), Since: *o.Plan.Time(), Unreadable: err != nil}
			item.Status.Notices = append(item.Status.Notices, notice)
			item.AddEvent(plan.Event{Kind: v1alpha1.NewsNotice, Reason: "MaintenanceNotice", Subject: rule.Name, Message: notice.Message, Warning: true})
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
