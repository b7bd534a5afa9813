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
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func init() {
	define(v1alpha1.GateNotice, inNoticePeriod)
}

func inNoticePeriod(c *candidate) *plan.Hold {
	end := c.noticePeriodEnd(c.item, c.order)
	if !c.Plan.Now.Before(end) {
		return nil
	}
	state := "has been announced, and its notice ends at " + text.Time(end)
	if len(c.unannounced()) > 0 {
		state = "has yet to be announced, " + schedule.FormatDuration(c.Policy.NoticePeriod) + " ahead"
	}
	hold := cmp.Or(c.tooLate(), plan.Waitf(v1alpha1.GateNotice, v1alpha1.ReasonNoticePeriod, "%s %s", plan.Describe(c.order.To), state))
	hold.Last = notAdmitted(c) != nil // Only what the waves let through is announced.
	return hold
}

// maxAnnounced bounds the notice periods that run at once on one instance.
const maxAnnounced = 8

func announcement(item *plan.Item, target string) *v1alpha1.Announcement {
	return lookup.First(item.Status.Announced, func(told v1alpha1.Announcement) bool { return told.Target == target })
}

func (c *candidate) unannounced() []string {
	return slices.DeleteFunc(plan.Targets(c.order.To), func(target string) bool { return announcement(c.item, target) != nil })
}

// noticePeriodEnd is that of the last of an order's targets, if those that are unannounced were announced now. It is zero without one.
func (a *Assessor) noticePeriodEnd(item *plan.Item, order plan.Order) (end time.Time) {
	// A policy that only observes announces nothing, and shows what would come after the notice period.
	if a.Policy.NoticePeriod == 0 || a.Policy.Observe || order.Skips(v1alpha1.GateNotice) {
		return end
	}
	for _, target := range plan.Targets(order.To) {
		from := a.Plan.Now
		if told := announcement(item, target); told != nil {
			from = told.At.Time
		}
		end = plan.Latest(end, from.Add(a.Policy.NoticePeriod))
	}
	return end
}

// announcedStart is when an order may start at the earliest. It is nil until the order is announced, and if no window is usable.
func (c *candidate) announcedStart() *metav1.Time {
	if len(c.unannounced()) > 0 {
		return nil
	}
	return c.Earliest(c.item, c.order)
}

// tooLate holds a hotfix in its notice period that would expire before it could start, so that nothing is announced that will not come.
func (c *candidate) tooLate() *plan.Hold {
	asked := lookup.First(c.Requests, func(r request.Live) bool { return r.By() == c.order.By })
	if asked == nil {
		return nil
	}
	if start := c.Earliest(c.item, c.order); start != nil && start.Add(plan.ApplyTimeout).Before(asked.Expires) {
		return nil
	}
	return &plan.Hold{Gate: v1alpha1.GateNotice, Reason: v1alpha1.ReasonNoticePeriod, StartOnly: true, Message: fmt.Sprintf(
		"request %s expires before it can start: it must wait %s for the notice, then for a window; skip Notice or Window, or set a later expiry",
		asked.Spec.Name, schedule.FormatDuration(c.Policy.NoticePeriod))}
}

// beginNotice starts the notice period of an upgrade that has a date, which Tell then announces.
// Only a tick does so, because only a tick can send a lost Event again.
func (c *candidate) beginNotice() {
	a, item, order := c.Assessor, c.item, c.order
	if !a.Plan.Can.Oversee() || order.Kind != v1alpha1.RunUpgrade || !a.Plan.Now.Before(a.noticePeriodEnd(item, order)) {
		return
	}
	if asked, _ := item.OrderBy(v1alpha1.ByAnnotation); asked.To == order.To {
		return // The tenant's request has an announcement of its own.
	}
	fresh, held, start := c.unannounced(), item.StartHold(order), a.Earliest(item, order)
	if len(fresh) == 0 || start == nil || held != nil && !held.Timing() || cmp.Or(notAdmitted(c), blockedOrHalted(c), c.tooLate()) != nil {
		return
	}
	s := &item.Status
	for _, target := range fresh {
		if len(s.Announced) >= maxAnnounced {
			// The oldest stay, because their notice periods end first.
			s.Announced = slices.Delete(s.Announced, maxAnnounced/2, maxAnnounced/2+1)
		}
		s.Announced = append(s.Announced, v1alpha1.Announcement{Target: target, At: *a.Plan.Time()})
	}
}

// forgetAnnouncements drops those of targets that the instance has reached, or that failed on it: another attempt is announced anew.
func (a *Assessor) forgetAnnouncements(item *plan.Item) {
	item.Status.Announced = slices.DeleteFunc(item.Status.Announced, func(told v1alpha1.Announcement) bool {
		_, blocked := item.Blocked(told.Target)
		return a.Policy.NoticePeriod == 0 || blocked || slices.ContainsFunc(a.Catalog.Tracks, func(track target.Track) bool {
			standing := track.Standing(item, told.Target)
			return standing == target.At || standing == target.Beyond
		})
	})
}
