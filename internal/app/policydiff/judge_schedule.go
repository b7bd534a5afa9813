package policydiff

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

// calendarYears is after how long dates fall on the same weekdays again.
const calendarYears = 28

type span struct{ start, end time.Time }

// windows compares the times at which they are open, so that neither their spelling nor their order counts.
func windows(e edit) Effect {
	if e.before.policy == nil {
		return Changed
	}
	old, edited := e.before.policy.Timetable, e.after.policy.Timetable
	switch {
	case edited.Always:
		return Removed
	case old.Always:
		return Added
	}
	was, is := openings(old.Windows, e.now), openings(edited.Windows, e.now)
	return bySets(!covers(was, is), !covers(is, was))
}

func openings(windows schedule.Windows, from time.Time) (spans []span) {
	timetable, until := schedule.Timetable{Windows: windows}, from.AddDate(calendarYears, 0, 0)
	for t := from; t.Before(until); {
		start, opens := timetable.Next(t)
		if !opens {
			t = t.Add(schedule.Horizon)
			continue
		}
		if t, _ = timetable.Open(start); start.Before(until) {
			spans = append(spans, span{start, slices.MinFunc([]time.Time{t, until}, time.Time.Compare)})
		}
	}
	return spans
}

// covers tells whether all of inner lies in outer. Both are in the order of their starts.
func covers(outer, inner []span) bool {
	var reached time.Time
	for _, s := range inner {
		if reached.Before(s.start) {
			reached = s.start
		}
		for ; len(outer) > 0 && !outer[0].start.After(reached); outer = outer[1:] {
			if outer[0].end.After(reached) {
				reached = outer[0].end
			}
		}
		if reached.Before(s.end) {
			return false
		}
	}
	return true
}

// freeze asks what is still to come of it, and whether another freeze covers that. So a new name, or tidying up, is harmless.
func freeze(e edit) Effect {
	if e.before.timetable == nil {
		return guard(e)
	}
	old, edited := freezeOf(e.old, e.before), freezeOf(e.new, e.after)
	thaws, freezes := !e.frozen(e.after, old), !e.frozen(e.before, edited)
	switch {
	case thaws && e.new == nil:
		return Removed
	case thaws:
		return Weakened
	case freezes && e.old == nil:
		return Added
	case freezes:
		return Strengthened
	case old.Name == edited.Name && old.Start.Equal(edited.Start) && old.End.Equal(edited.End):
		return same
	}
	return Harmless
}

func freezeOf(value any, in side) schedule.Freeze {
	written, _ := value.(v1alpha1.Freeze)
	if at := slices.Index(in.written, written); at >= 0 {
		return in.timetable.Freezes[at]
	}
	return schedule.Freeze{}
}

// frozen tells whether a side's freezes cover what is left of one.
func (c *comparer) frozen(in side, f schedule.Freeze) bool {
	for t := slices.MaxFunc([]time.Time{f.Start, c.now}, time.Time.Compare); t.Before(f.End); {
		covering, ok := in.timetable.Frozen(t)
		if !ok {
			return false
		}
		t = covering.End
	}
	return true
}
