package request

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// datedWithin is how far from its date a request for the next window may first be seen. Git may take that long to deliver it.
const datedWithin = 48 * time.Hour

// ForWindow is the value that asks for what is due in the next window. Its date keeps it from counting again for a new record.
func ForWindow(asked time.Time) string { return v1alpha1.NextWindow + " " + text.Time(asked) }

// AskedForWindow undoes ForWindow, and leaves the date as it was typed.
func AskedForWindow(value string) (date string, inWindow bool) {
	word, date, _ := strings.Cut(value, " ")
	return strings.TrimSpace(date), strings.EqualFold(word, v1alpha1.NextWindow)
}

// timeOfDue orders what a request for what is due covers, once its time has come.
func (a annotated) timeOfDue(window *metav1.Time) {
	item, due := a.item, a.due
	if !due.Pending() {
		return
	}
	if pair := item.Status.Request; pair.Pending() {
		a.refuse("the upgrade to " + pair.Version + " on request takes its place")
		return
	}
	item.Orders = append(item.Orders, DueOrders(a.policy, item)...)
	switch {
	case due.Owns(item.Status.Run), due.Begun && due.InWindow:
	case due.Begun && a.plan.Now.After(due.At.Add(a.policy.Grace)):
		a.lapse(due.At.Time)
		a.withdraw()
	case due.Begun:
	case !due.InWindow:
		a.atFixedTime()
	case due.At == nil && a.refusesDate(), a.refusesAsTooNear(window):
	default:
		a.accept(cmp.Or(due.At, window))
	}
}

func (a annotated) refusesDate() bool {
	typed, _ := AskedForWindow(a.due.Time)
	date, err := schedule.ParseInstant(typed, a.policy.Zone)
	if err == nil && a.plan.Now.Sub(date).Abs() <= datedWithin {
		return false
	}
	a.refuse(fmt.Sprintf("%s must be followed by the date on which it is asked for, give or take %s, as in %q",
		v1alpha1.NextWindow, schedule.FormatDuration(datedWithin), v1alpha1.NextWindow+" "+a.plan.Now.Format(time.DateOnly)))
	return true
}

// awaitTime keeps the schedule from doing earlier what a request has a time for. A task with a deadline takes whichever comes first.
func (a annotated) awaitTime(at time.Time) {
	item, held := a.item, map[plan.Goal]bool{}
	for _, order := range item.Orders {
		goal := plan.GoalOf(order.To)
		if !byAnnotation(order) || held[goal] || !order.Deadline.IsZero() {
			continue
		}
		held[goal] = true
		subject := cmp.Or(a.pairSubject(), plan.Subject(order.To))
		hold := plan.Waitf(v1alpha1.GateRequest, v1alpha1.ReasonScheduled, "%s is scheduled on request for %s", subject, text.Time(at))
		hold.Until = at.UTC()
		if goal != plan.Release {
			// It stands in for the window, so the platform team's reconfigure and task pass it.
			hold.Gate, hold.RanksWith, hold.OnlyFor = v1alpha1.GateWindow, v1alpha1.GateRequest, goal
		} else {
			hold.Target = order.To
			item.Status.Version.Target = cmp.Or(order.To.Version, item.Status.Version.Target)
			item.Status.Revision.Target = cmp.Or(order.To.Revision, item.Status.Revision.Target)
		}
		item.AddHold(*hold)
	}
	a.withdraw()
}

// pairSubject is empty for a request for what is due.
func (a annotated) pairSubject() string {
	if a.due != nil {
		return ""
	}
	return "the upgrade to " + a.request().Version
}

// subject names a request in a sentence, before the words "on request".
func (a annotated) subject() string { return cmp.Or(a.pairSubject(), "the maintenance") }
