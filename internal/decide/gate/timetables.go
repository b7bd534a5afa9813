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
	policy *policy.Policy
	now    time.Time
	known  map[string]*timetable
	found  map[search]*metav1.Time

	lastChances map[plan.Deadline]time.Time
}

// A search is all that Next depends on.
type search struct {
	window                          plan.Fact
	overdue, skipWindow, skipFreeze bool
	from                            int64
}

// NewTimetables returns the timetables of a policy's instances at one time.
func NewTimetables(pol *policy.Policy, now time.Time) *Timetables {
	return &Timetables{policy: pol, now: now, known: map[string]*timetable{}, found: map[search]*metav1.Time{},
		lastChances: map[plan.Deadline]time.Time{}}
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

func (c *Timetables) of(own string) *timetable {
	return lookup.Cached(c.known, own, func() *timetable {
		table := &timetable{Timetable: c.policy.Timetable}
		if own != "" {
			table.Always = false
			table.Windows, table.err = schedule.ParseWindows(own, c.policy.Zone)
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
		return c.policy.Timetable
	}
	if table := c.of(item.Facts.Window.Value); table.err == nil && item.Facts.Window.Known() {
		return table.Timetable
	}
	return schedule.Timetable{}
}

// Next is the first instant, from a time on, at which windows and freezes let an order start. It is nil if there is none.
func (c *Timetables) Next(item *plan.Item, skip []v1alpha1.Gate, from time.Time) *metav1.Time {
	key := search{item.Facts.Window, item.Overdue, slices.Contains(skip, v1alpha1.GateWindow), slices.Contains(skip, v1alpha1.GateFreeze), from.UnixNano()}
	return lookup.Cached(c.found, key, func() *metav1.Time {
		table := c.Of(item)
		if key.skipWindow {
			table = schedule.Timetable{Always: true, Freezes: c.policy.Timetable.Freezes}
		}
		if key.skipFreeze {
			table.Freezes = nil
		}
		return found(table.Next(from))
	})
}

func found(t time.Time, ok bool) *metav1.Time {
	if !ok {
		return nil
	}
	return &metav1.Time{Time: t.UTC()}
}
