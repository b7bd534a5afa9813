package schedule

import (
	"math"
	"time"
)

const (
	// Horizon is how far ahead Next looks.
	Horizon = 2 * 366 * day
	// LookAhead is how far Open follows windows that run into one another,
	// unless MinRemaining is longer.
	LookAhead = 8 * day

	retryWhenAlwaysOpen = time.Hour
)

// A Timetable says when runs may start. The zero Timetable is never open.
type Timetable struct {
	// Always is open at all times; Windows and MinRemaining then do not count.
	Always  bool
	Windows Windows
	Freezes []Freeze
	// MinRemaining is how much of a window must be left for a run to start.
	MinRemaining time.Duration
}

// Open reports whether t is in a window, whatever the freezes and MinRemaining
// say, and when that window ends. Windows that touch or overlap count as one.
// Under Always the end is zero.
func (c Timetable) Open(t time.Time) (end time.Time, ok bool) {
	if c.Always {
		return time.Time{}, true
	}
	s := newSweep(c.Windows)
	if s.opening(t.Unix()) > t.Unix() {
		return time.Time{}, false
	}
	return s.closing(t, max(LookAhead, c.MinRemaining)), true
}

// Opened is when the window began that is open at t. It is zero if none is, and under Always.
func (c Timetable) Opened(t time.Time) time.Time {
	if start := newSweep(c.Windows).opening(t.Unix()); !c.Always && start <= t.Unix() {
		return time.Unix(start, 0).UTC()
	}
	return time.Time{}
}

// Last is the last time between from and until at which a window becomes usable. It reports false if there is none.
func (c Timetable) Last(from, until time.Time) (last time.Time, found bool) {
	for next, ok := c.Next(from); ok && !next.After(until); next, ok = c.NextAfterCurrent(next) {
		last, found = next, true
	}
	return last, found
}

// Frozen returns the freeze that covers t; of several, the one that ends last.
func (c Timetable) Frozen(t time.Time) (freeze Freeze, ok bool) {
	for _, f := range c.Freezes {
		if !t.Before(f.Start) && t.Before(f.End) && (!ok || f.End.After(freeze.End)) {
			freeze, ok = f, true
		}
	}
	return freeze, ok
}

// Next returns the earliest instant, from t on, at which a run may start: open,
// not frozen, and at least MinRemaining before the window's end. It reports
// false if there is none within Horizon.
func (c Timetable) Next(t time.Time) (time.Time, bool) {
	s, needed := newSweep(c.Windows), max(c.MinRemaining, 0)
	for limit := t.Add(Horizon); !t.After(limit); {
		if f, ok := c.Frozen(t); ok {
			t = f.End.UTC()
			continue
		}
		if c.Always {
			return t, true
		}
		if len(s) == 0 {
			break
		}
		if start := s.opening(t.Unix()); start > t.Unix() {
			t = time.Unix(start, 0).UTC()
			continue
		}
		end := s.closing(t, needed)
		if end.Sub(t) >= needed {
			return t, true
		}
		t = end
	}
	return time.Time{}, false
}

// NextAfterCurrent is Next from the first time after t that a window starts,
// which is when a failed attempt may be repeated. Under Always it is Next from
// an hour after t.
func (c Timetable) NextAfterCurrent(t time.Time) (time.Time, bool) {
	if c.Always {
		return c.Next(t.Add(retryWhenAlwaysOpen))
	}
	s := newSweep(c.Windows)
	if len(s) == 0 {
		return time.Time{}, false
	}
	first := int64(math.MaxInt64)
	for _, o := range s {
		o.seek(t.Unix())
		for o.start <= t.Unix() {
			o.advance()
		}
		first = min(first, o.start)
	}
	return c.Next(time.Unix(first, 0).UTC())
}

// An occurrence is one opening of a window, in Unix times.
type occurrence struct {
	window          *Window
	day, start, end int64
}

func (o *occurrence) advance() {
	o.day = o.window.days.next(o.day + 1)
	o.start, o.end = o.window.on(o.day)
}

// seek moves on to the first occurrence that ends after t.
func (o *occurrence) seek(t int64) {
	for o.end <= t {
		// No zone is a whole day from UTC, so earlier days can be skipped.
		o.day = max(o.day, (t-o.window.start-o.window.length)/secondsPerDay-2)
		o.advance()
	}
}

// A sweep walks forward through several windows at once, so that each
// occurrence is worked out only once. Its callers never go back in time.
type sweep []occurrence

func newSweep(windows Windows) sweep {
	s := make(sweep, 0, len(windows))
	for i := range windows {
		if windows[i].zone != nil { // The zero Window has no day to find.
			s = append(s, occurrence{window: &windows[i], day: math.MinInt64, end: math.MinInt64})
		}
	}
	return s
}

// opening returns the earliest start of an occurrence that ends after t.
func (s sweep) opening(t int64) int64 {
	first := int64(math.MaxInt64)
	for i := range s {
		s[i].seek(t)
		first = min(first, s[i].start)
	}
	return first
}

// closing returns when the windows that are open at t close. It stops early,
// at the first end of an occurrence that lies after t+enough.
func (s sweep) closing(t time.Time, enough time.Duration) time.Time {
	end, limit := t.Unix(), t.Add(min(enough, Horizon)).Unix()
	for end <= limit && s.opening(end) <= end {
		from := end
		for _, o := range s {
			if o.start <= from {
				end = max(end, o.end)
			}
		}
	}
	return time.Unix(end, 0).UTC()
}
