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

// Timetables parses and searches each set of windows once, because many instances share one.
type Timetables struct {
	plan     *plan.Plan
	policy   *policy.Policy
	now      time.Time
	known    map[source]*timetable
	found    map[search]*metav1.Time
	closings map[search]time.Time

	lastChances map[chance]time.Time
}

// A source is what a timetable is made from, beside the policy: an instance's own window, and its calendars.
type source struct {
	window    string
	calendars plan.CalendarSet
}

// A chance is all that lastChance depends on.
type chance struct {
	plan.Deadline
	calendars plan.CalendarSet
}

// A search is all that Next depends on.
type search struct {
	window                          plan.Fact
	calendars                       plan.CalendarSet
	overdue, skipWindow, skipFreeze bool
	from                            int64
}

// NewTimetables returns the timetables of a policy's instances at the time of a plan.
func NewTimetables(p *plan.Plan, pol *policy.Policy) *Timetables {
	return &Timetables{plan: p, policy: pol, now: p.Now, known: map[source]*timetable{}, found: map[search]*metav1.Time{},
		closings: map[search]time.Time{}, lastChances: map[chance]time.Time{}}
}

// A timetable is one set of windows as it stands now.
type timetable struct {
	schedule.Timetable
	err  error
	open bool
	// closes is zero unless an open window has an end.
	closes time.Time
	// next is nil if no window is usable within the search's horizon.
	next *metav1.Time
}

// own has the instance's windows, and usual has the policy's. Both have the freezes of its calendars.
func (c *Timetables) own(item *plan.Item) *timetable {
	return c.from(source{item.Facts.Window.Value, item.Facts.Calendars})
}

func (c *Timetables) usual(item *plan.Item) *timetable {
	return c.from(source{calendars: item.Facts.Calendars})
}

func (c *Timetables) from(s source) *timetable {
	return lookup.Cached(c.known, s, func() *timetable {
		table := &timetable{Timetable: c.policy.TimetableWith(c.plan, s.calendars)}
		if s.window != "" {
			table.Always = false
			table.Windows, table.err = schedule.ParseWindows(s.window, c.policy.Zone)
		}
		if table.err == nil {
			table.closes, table.open = table.Open(c.now)
			table.next = found(table.Next(c.now))
		}
		return table
	})
}

// Of is the timetable that applies to an instance. It is never open if the instance's own window is unreadable.
func (c *Timetables) Of(item *plan.Item) schedule.Timetable {
	if item.Overdue {
		return c.usual(item).Timetable
	}
	if table := c.own(item); table.err == nil && item.Facts.Window.Known() {
		return table.Timetable
	}
	return schedule.Timetable{}
}

// Next is the first instant, from a time on, at which windows and freezes let an order start. It is nil if there is none.
func (c *Timetables) Next(item *plan.Item, skip []v1alpha1.Gate, from time.Time) *metav1.Time {
	key := search{item.Facts.Window, item.Facts.Calendars, item.Overdue,
		slices.Contains(skip, v1alpha1.GateWindow), slices.Contains(skip, v1alpha1.GateFreeze), from.UnixNano()}
	return lookup.Cached(c.found, key, func() *metav1.Time {
		table := c.Of(item)
		if key.skipWindow {
			table = schedule.Timetable{Always: true, Freezes: c.usual(item).Freezes}
		}
		if key.skipFreeze {
			table.Freezes = nil
		}
		return found(table.Next(from))
	})
}

// WithoutOwnWindow stands for an instance whose tenant is overruled.
func WithoutOwnWindow(item *plan.Item) *plan.Item {
	return &plan.Item{Overdue: true, Facts: plan.Facts{Calendars: item.Facts.Calendars}}
}

// withoutWindows is how long after one change another counts as part of the same window, where there are none.
const withoutWindows = time.Hour

// SameWindow tells whether an earlier time belongs to the window that is open at another.
func (c *Timetables) SameWindow(item *plan.Item, earlier, at time.Time) bool {
	table := c.Of(item)
	if table.Always || at.Sub(earlier) > plan.LongestWindow {
		return at.Sub(earlier) <= withoutWindows
	}
	opened := table.Opened(at)
	return !opened.IsZero() && !earlier.Before(opened)
}

// Closes is the end of an instance's window that is open at a time. It is zero if none is, or if that has no end.
func (c *Timetables) Closes(item *plan.Item, at time.Time) time.Time {
	key := search{window: item.Facts.Window, overdue: item.Overdue, from: at.UnixNano()}
	return lookup.Cached(c.closings, key, func() time.Time {
		closes, _ := c.Of(item).Open(at)
		return closes
	})
}

func found(t time.Time, ok bool) *metav1.Time {
	if !ok {
		return nil
	}
	return &metav1.Time{Time: t.UTC()}
}
