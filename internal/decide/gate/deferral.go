package gate

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Deferral is when a tenant can put an instance's upgrade off no longer, and how long ahead they are warned.
// The time is zero if they can for ever. Why names what sets it.
func (c *Timetables) Deferral(item *plan.Item) (due time.Time, lead time.Duration, why string) {
	pol := c.policy
	leadOf := func(limit time.Duration) time.Duration { return min(limit/4, 7*24*time.Hour) }
	if pol.MaxDeferral == 0 || item.Status.BehindSince == nil {
		return due, 0, ""
	}
	due = item.Status.BehindSince.Add(pol.MaxDeferral)
	if fix := cmp.Or(item.Exposure, &plan.Exposure{}).Fixable; fix != nil {
		last := c.lastChance(item, *fix)
		// Nothing is announced during a suspension, so the notice period comes after it.
		if item.HeldBy(v1alpha1.GateTenantSuspension) && !slices.Contains(pol.Advisories().Skip, v1alpha1.GateNotice) {
			last = last.Add(-pol.NoticePeriod)
		}
		if last.Before(due) {
			return last, min(leadOf(fix.Within), leadOf(pol.MaxDeferral)), ", because of " + fix.Advisory
		}
	}
	return due, leadOf(pol.MaxDeferral), ""
}

// TimeForFix is what a fix needs before its deadline: for its turn in the queue, its backup and its verification.
const TimeForFix = 2 * time.Hour

// TooLate is true if an order that waits until a time finds no window that leaves it TimeForFix before a deadline.
func (c *Timetables) TooLate(item *plan.Item, skip []v1alpha1.Gate, from, deadline time.Time) bool {
	next := c.Next(item, skip, from)
	return next == nil || next.Add(TimeForFix).After(deadline)
}

// lastChance is when the last of the policy's windows opens in which a fix is in time. Without one, it is the deadline.
func (c *Timetables) lastChance(item *plan.Item, fix plan.Deadline) time.Time {
	return lookup.Cached(c.lastChances, chance{fix, item.Facts.Calendars}, func() time.Time {
		if last, ok := c.usual(item).Last(fix.At.Add(-fix.Within), fix.At.Add(-min(TimeForFix, fix.Within/2))); ok {
			return last
		}
		return fix.At
	})
}

// deferral warns a tenant who has put an upgrade off for long, and later overrules them.
func (c *checker) deferral(item *plan.Item) {
	s, now, told := &item.Status, c.plan.Now, plan.TimeOf(item.Status.DeferralEndsAt)
	tenantsOwn := item.Facts.Window.Value != "" || !item.Facts.Window.Known() || item.Facts.TargetTime != "" ||
		item.Facts.TargetVersion != "" || item.AsksForDueUpgrade() || item.HeldBy(v1alpha1.GateTenantSuspension)
	due, lead, why := c.timetables.Deferral(item)
	s.DeferralEndsAt = nil
	if due.IsZero() || !tenantsOwn {
		return
	}
	if now.Before(due.Add(-lead)) {
		s.DeferralWarnedAt, s.DeferralEndsAt = nil, &metav1.Time{Time: due}
		return
	}
	// A warning of a later end does not count for this one.
	fresh := s.DeferralWarnedAt == nil || plan.Latest(due, now.Add(lead)).Before(told)
	if fresh {
		s.DeferralWarnedAt = c.plan.Time()
	}
	ends := plan.Latest(due, s.DeferralWarnedAt.Add(lead))
	if !fresh {
		ends = plan.Latest(ends, told)
	}
	s.DeferralEndsAt, item.Overdue = &metav1.Time{Time: ends}, !fresh && !now.Before(ends)
	remark := "maxDeferral runs out at " + text.Time(ends) + why + ", and from then the policy's window applies"
	if item.Overdue {
		remark = "maxDeferral has run out" + why + ", so the policy's window applies"
	}
	item.AddRemark(plan.AboutNextChange, remark)
	if fresh {
		item.Warn("MaintenanceDeferralEnding", "an upgrade has been put off since "+text.Time(s.BehindSince.Time)+"; "+remark)
	}
}
