package gate

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Calendars parses and searches each set of windows once, because many instances share one.
type Calendars struct {
	policy *policy.Policy
	now    time.Time
	known  map[string]*calendar
	found  map[search]*metav1.Time

	lastChances map[plan.Deadline]time.Time
}

// A search is all that Next depends on.
type search struct {
	window                          plan.Fact
	overdue, skipWindow, skipFreeze bool
	from                            int64
}

// NewCalendars returns the calendars of a policy's instances at one time.
func NewCalendars(pol *policy.Policy, now time.Time) *Calendars {
	return &Calendars{policy: pol, now: now, known: map[string]*calendar{}, found: map[search]*metav1.Time{},
		lastChances: map[plan.Deadline]time.Time{}}
}

// A calendar is one set of windows as it stands now.
type calendar struct {
	schedule.Calendar
	err  error
	open bool
	// closes is zero unless an open window has an end.
	closes time.Time
	// next is nil if no window is usable within the search's horizon.
	next *metav1.Time
}

func (c *Calendars) of(own string) *calendar {
	return lookup.Cached(c.known, own, func() *calendar {
		cal := &calendar{Calendar: c.policy.Calendar}
		if own != "" {
			cal.Always = false
			cal.Windows, cal.err = schedule.ParseWindows(own, c.policy.Zone)
		}
		if cal.err == nil {
			cal.closes, cal.open = cal.Open(c.now)
			cal.next = found(cal.Next(c.now))
		}
		return cal
	})
}

// Of is the calendar that applies to an instance. It is never open if the instance's own window is unreadable.
func (c *Calendars) Of(item *plan.Item) schedule.Calendar {
	if item.Overdue {
		return c.policy.Calendar
	}
	if cal := c.of(item.Facts.Window.Value); cal.err == nil && item.Facts.Window.Known() {
		return cal.Calendar
	}
	return schedule.Calendar{}
}

// Next is the first instant, from a time on, at which windows and freezes let an order start. It is nil if there is none.
func (c *Calendars) Next(item *plan.Item, skip []v1alpha1.Gate, from time.Time) *metav1.Time {
	key := search{item.Facts.Window, item.Overdue, slices.Contains(skip, v1alpha1.GateWindow), slices.Contains(skip, v1alpha1.GateFreeze), from.UnixNano()}
	return lookup.Cached(c.found, key, func() *metav1.Time {
		cal := c.Of(item)
		if key.skipWindow {
			cal = schedule.Calendar{Always: true, Freezes: c.policy.Calendar.Freezes}
		}
		if key.skipFreeze {
			cal.Freezes = nil
		}
		return found(cal.Next(from))
	})
}

func found(t time.Time, ok bool) *metav1.Time {
	if !ok {
		return nil
	}
	return &metav1.Time{Time: t.UTC()}
}
