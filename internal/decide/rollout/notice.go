package rollout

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

// maxAnnounced bounds the notice periods that run at once on one instance.
const maxAnnounced = 8

func announcement(item *plan.Item, target string) *v1alpha1.Announcement {
	if at := slices.IndexFunc(item.Status.Announced, func(a v1alpha1.Announcement) bool { return a.Target == target }); at >= 0 {
		return &item.Status.Announced[at]
	}
	return nil
}

// noticeEnd is when the last of the targets has had its notice, if those that are unannounced were announced now.
func (d *Decider) noticeEnd(item *plan.Item, targets ...string) (end time.Time) {
	// A policy that only observes announces nothing, and shows what would come after the notice.
	if d.policy.NoticePeriod == 0 || d.policy.Observe {
		return end
	}
	for _, target := range targets {
		from := d.plan.Now
		if a := announcement(item, target); a != nil {
			from = a.At.Time
		}
		if until := from.Add(d.policy.NoticePeriod); until.After(end) {
			end = until
		}
	}
	return end
}

func (d *Decider) notice(item *plan.Item, order plan.Order) *plan.Hold {
	targets := plan.Targets(order.To)
	end := d.noticeEnd(item, targets...)
	if !d.plan.Now.Before(end) || slices.Contains(order.Skip, v1alpha1.GateNotice) {
		return nil
	}
	message := fmt.Sprintf("%s has been announced, and its notice ends at %s", plan.Describe(order.To), text.Time(end))
	if slices.ContainsFunc(targets, func(target string) bool { return announcement(item, target) == nil }) {
		message = fmt.Sprintf("%s has yet to be announced, %s ahead", plan.Describe(order.To), schedule.FormatDuration(d.policy.NoticePeriod))
	}
	return &plan.Hold{Gate: v1alpha1.GateNotice, Reason: v1alpha1.ReasonNoticePeriod, Message: message}
}

// startAfterNotice is when an order may start at the earliest. It is nil until the order is announced, and if no window is usable.
func (d *Decider) startAfterNotice(item *plan.Item, order plan.Order) *metav1.Time {
	targets := plan.Targets(order.To)
	if slices.ContainsFunc(targets, func(target string) bool { return announcement(item, target) == nil }) {
		return nil
	}
	return d.Earliest(item, order)
}

// sooner tells whether a lower target that has been announced can start before a higher one. It then goes
// first: otherwise frequent releases would put the upgrade off for ever. Nothing stands in for a target that has failed.
func (d *Decider) sooner(item *plan.Item, lower, higher string) bool {
	start := func(target string) *metav1.Time {
		return d.Earliest(item, d.expedited(item, plan.Order{To: v1alpha1.Values{Version: target}}))
	}
	return announcement(item, lower) != nil && d.Halted(lower) == "" && d.stopped(item, plan.Order{To: v1alpha1.Values{Version: higher}}) == nil && start(lower).Before(start(higher))
}

// tooLate holds a hotfix that would expire before it could start after its notice, so that nothing is announced that will not come.
func (d *Decider) tooLate(item *plan.Item, order plan.Order) *plan.Hold {
	at := slices.IndexFunc(d.requests, func(r request.Live) bool { return r.By() == order.By })
	if at < 0 || d.notice(item, order) == nil {
		return nil
	}
	if start := d.Earliest(item, order); start != nil && start.Add(plan.ApplyTimeout).Before(d.requests[at].Expires) {
		return nil
	}
	return &plan.Hold{Gate: v1alpha1.GateNotice, Reason: v1alpha1.ReasonNoticePeriod, Message: fmt.Sprintf(
		"request %s expires before it can start: it must wait %s for the notice, then for a window; skip Notice or Window, or set a later expiry",
		d.requests[at].Spec.Name, schedule.FormatDuration(d.policy.NoticePeriod))}
}

// announce starts the notice period of an upgrade that has a date. Only a tick announces, because only a tick can send a lost Event again.
func (c candidate) announce() {
	d, item, order := c.Decider, c.item, c.order
	if d.plan.Mode != plan.Tick || c.waves != nil || d.notice(item, order) == nil ||
		cmp.Or(heldByEarlierStep(c), blockedOrHalted(c), d.tooLate(item, order)) != nil {
		return
	}
	targets := plan.Targets(order.To)
	fresh := slices.DeleteFunc(slices.Clone(targets), func(target string) bool { return announcement(item, target) != nil })
	if len(fresh) == 0 {
		return
	}
	start := d.Earliest(item, order)
	if start == nil {
		return
	}
	s := &item.Status
	for _, target := range fresh {
		if len(s.Announced) >= maxAnnounced {
			// The oldest stay, because their notice ends first.
			s.Announced = slices.Delete(s.Announced, maxAnnounced/2, maxAnnounced/2+1)
		}
		s.Announced = append(s.Announced, v1alpha1.Announcement{Target: target, At: *d.plan.Time()})
	}
	item.AddEvent(plan.Event{Kind: v1alpha1.NewsUpcoming, Reason: "MaintenanceAnnounced", Target: plan.Describe(order.To), Message: fmt.Sprintf(
		"the upgrade from %s to %s starts at %s at the earliest", plan.Describe(item.Current(order.To)), plan.Describe(order.To), text.Time(start.Time))})
}

// forgetAnnouncements drops those of targets that the instance has reached, or that failed on it: another attempt needs a new notice.
func (d *Decider) forgetAnnouncements(item *plan.Item) {
	item.Status.Announced = slices.DeleteFunc(item.Status.Announced, func(a v1alpha1.Announcement) bool {
		_, blocked := item.Blocked(a.Target)
		return d.policy.NoticePeriod == 0 || blocked || slices.ContainsFunc(d.catalog.Tracks, func(track target.Track) bool {
			standing := track.Standing(item, a.Target)
			return standing == target.At || standing == target.Beyond
		})
	})
}
