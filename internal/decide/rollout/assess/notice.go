package assess

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	define(v1alpha1.GateNotice, inNotice)
}

func inNotice(c *candidate) *plan.Hold {
	if c.Policy.NoticePeriod == 0 {
		return nil
	}
	hold := cmp.Or(c.tooLate(), c.notice())
	if hold != nil && notAdmitted(c) != nil {
		hold.Last = true // Only what the waves let through is announced.
	}
	return hold
}

// maxAnnounced bounds the notice periods that run at once on one instance.
const maxAnnounced = 8

func announcement(item *plan.Item, target string) *v1alpha1.Announcement {
	if at := slices.IndexFunc(item.Status.Announced, func(told v1alpha1.Announcement) bool { return told.Target == target }); at >= 0 {
		return &item.Status.Announced[at]
	}
	return nil
}

// noticeEnd is when the last of the targets has had its notice, if those that are unannounced were announced now.
func (a *Assessor) noticeEnd(item *plan.Item, targets ...string) (end time.Time) {
	// A policy that only observes announces nothing, and shows what would come after the notice.
	if a.Policy.NoticePeriod == 0 || a.Policy.Observe {
		return end
	}
	for _, target := range targets {
		from := a.Plan.Now
		if told := announcement(item, target); told != nil {
			from = told.At.Time
		}
		if until := from.Add(a.Policy.NoticePeriod); until.After(end) {
			end = until
		}
	}
	return end
}

func (c *candidate) notice() *plan.Hold {
	a, item, order := c.Assessor, c.item, c.order
	targets := plan.Targets(order.To)
	end := a.noticeEnd(item, targets...)
	if !a.Plan.Now.Before(end) || order.Skips(v1alpha1.GateNotice) {
		return nil
	}
	message := fmt.Sprintf("%s has been announced, and its notice ends at %s", plan.Describe(order.To), text.Time(end))
	if slices.ContainsFunc(targets, func(target string) bool { return announcement(item, target) == nil }) {
		message = fmt.Sprintf("%s has yet to be announced, %s ahead", plan.Describe(order.To), schedule.FormatDuration(a.Policy.NoticePeriod))
	}
	return plan.Waitf(v1alpha1.GateNotice, v1alpha1.ReasonNoticePeriod, "%s", message)
}

// startAfterNotice is when an order may start at the earliest. It is nil until the order is announced, and if no window is usable.
func (a *Assessor) startAfterNotice(item *plan.Item, order plan.Order) *metav1.Time {
	targets := plan.Targets(order.To)
	if slices.ContainsFunc(targets, func(target string) bool { return announcement(item, target) == nil }) {
		return nil
	}
	return a.Earliest(item, order)
}

// tooLate holds a hotfix that would expire before it could start after its notice, so that nothing is announced that will not come.
func (c *candidate) tooLate() *plan.Hold {
	a, item, order := c.Assessor, c.item, c.order
	at := slices.IndexFunc(a.Requests, func(r request.Live) bool { return r.By() == order.By })
	if at < 0 || c.notice() == nil {
		return nil
	}
	if start := a.Earliest(item, order); start != nil && start.Add(plan.ApplyTimeout).Before(a.Requests[at].Expires) {
		return nil
	}
	return &plan.Hold{Gate: v1alpha1.GateNotice, Reason: v1alpha1.ReasonNoticePeriod, StartOnly: true, Message: fmt.Sprintf(
		"request %s expires before it can start: it must wait %s for the notice, then for a window; skip Notice or Window, or set a later expiry",
		a.Requests[at].Spec.Name, schedule.FormatDuration(a.Policy.NoticePeriod))}
}

// announce starts the notice period of an upgrade that has a date. Only a tick announces, because only a tick can send a lost Event again.
func (c *candidate) announce() {
	a, item, order := c.Assessor, c.item, c.order
	if !a.Plan.Can.Oversee() || order.Kind != v1alpha1.RunUpgrade || a.Policy.NoticePeriod == 0 || c.notice() == nil {
		return
	}
	if held := item.StartHold(order); held != nil && !held.Timing() || cmp.Or(notAdmitted(c), blockedOrHalted(c), c.tooLate()) != nil {
		return
	}
	targets := plan.Targets(order.To)
	fresh := slices.DeleteFunc(slices.Clone(targets), func(target string) bool { return announcement(item, target) != nil })
	if len(fresh) == 0 {
		return
	}
	start := a.Earliest(item, order)
	if start == nil {
		return
	}
	s := &item.Status
	for _, target := range fresh {
		if len(s.Announced) >= maxAnnounced {
			// The oldest stay, because their notice ends first.
			s.Announced = slices.Delete(s.Announced, maxAnnounced/2, maxAnnounced/2+1)
		}
		s.Announced = append(s.Announced, v1alpha1.Announcement{Target: target, At: *a.Plan.Time()})
	}
	item.AddEvent(plan.Event{Kind: v1alpha1.NewsUpcoming, Reason: "MaintenanceAnnounced", Target: plan.Describe(order.To),
		Message: fmt.Sprintf(
			"the upgrade from %s to %s starts at %s at the earliest", plan.Describe(item.Current(order.To)), plan.Describe(order.To),
			text.Time(start.Time))})
}

// forgetAnnouncements drops those of targets that the instance has reached, or that failed on it: another attempt needs a new notice.
func (a *Assessor) forgetAnnouncements(item *plan.Item) {
	item.Status.Announced = slices.DeleteFunc(item.Status.Announced, func(told v1alpha1.Announcement) bool {
		_, blocked := item.Blocked(told.Target)
		return a.Policy.NoticePeriod == 0 || blocked || slices.ContainsFunc(a.Catalog.Tracks, func(track target.Track) bool {
			standing := track.Standing(item, told.Target)
			return standing == target.At || standing == target.Beyond
		})
	})
}
