package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/app/policydiff"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// An entry has at most so many lines, and a line so many names. JSON has them all.
const maxFieldLines, maxGroupLines, maxNamed = 10, 5, 3

func (d *policyDiff) section() section {
	s := section{heading: phrasef("Policy %s", d.Name), entries: changeEntries(d.Changes), notes: d.Forecast.notes()}
	switch {
	case d.New:
		s.heading = phrasef("Policy %s, which is new", d.Name)
	case d.edited():
	case len(d.Calendars) > 0:
		s.heading = phrasef("Policy %s, by calendar %s", d.Name, someOf(d.Calendars, maxNamed))
	case d.inGroups:
		s.heading = phrasef("Policy %s, which shares groups with one that is affected", d.Name)
	default:
		s.heading = phrasef("Policy %s, which shares its kind with an edited one", d.Name)
	}
	for _, r := range d.Requests {
		s.entries = append(s.entries, r.entry())
	}
	if d.Forecast.Unknown != "" {
		s.entries = append(s.entries, entry{dangerous: true, says: phrasef("The effect on the instances is unknown. See the errors above.")})
	}
	for _, shift := range policydiff.Shifts {
		if e, found := shiftEntry(shift, d.Forecast.Affected); found {
			s.entries = append(s.entries, e)
		}
	}
	return s
}

func (r *proposedRequest) entry() entry {
	e := entry{dangerous: !r.spec.Cancel, says: phrasef("New request: Operation %s", r.Operation)}
	if len(r.Skip) > 0 {
		e.lines = append(e.lines, line{says: phrasef("It skips these gates: %s", text.Join(r.Skip))})
	}
	if r.Outcome != "" {
		e.lines = append(e.lines, line{says: phrasef("It %s", r.Outcome)})
	}
	return e
}

// grouped keeps the order in which each key first comes.
func grouped[T any, K comparable](all []T, keyOf func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, one := range all {
		key := keyOf(one)
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], one)
	}
	return groups
}

func changeEntries(changes []policydiff.Change) (entries []entry) {
	for _, alike := range grouped(changes, func(c policydiff.Change) string { return string(c.Effect) + c.Safeguard }) {
		first := alike[0]
		e := entry{dangerous: first.Dangerous, says: phrasef("%s: %s", ours(first.Effect), ours(first.Safeguard))}
		if len(alike) == 1 {
			e.says = phrasef("%s (%s)", e.says, fieldEdit(first))
		} else {
			for _, c := range alike[:min(len(alike), maxFieldLines)] {
				e.lines = append(e.lines, line{says: fieldEdit(c)})
			}
		}
		if more := len(alike) - maxFieldLines; more > 0 {
			e.lines = append(e.lines, line{says: phrasef("and %s more, which -o json lists", more)})
		}
		entries = append(entries, e)
	}
	return entries
}

func fieldEdit(c policydiff.Change) phrase {
	old, edited := text.Clip(c.Old, text.MaxQuoted), text.Clip(c.New, text.MaxQuoted)
	switch {
	case old == edited:
		return phrasef("%s is %s", c.Field, ours(c.Edit))
	case old == "" && c.Edit == policydiff.FieldAdded:
		return phrasef("%s is set to %s", c.Field, edited)
	case edited == "" && c.Edit == policydiff.FieldRemoved:
		return phrasef("%s was %s", c.Field, old)
	}
	return phrasef("%s: %s → %s", c.Field, old, edited)
}

// shiftWords follow "3 instances would".
var shiftWords = map[policydiff.Shift]ours{
	policydiff.StartsAtOnce:          "start at once",
	policydiff.NeverMaintained:       "never be maintained, unless someone acts",
	policydiff.Leaves:                "leave the policy",
	policydiff.Joins:                 "join the policy",
	policydiff.AwaitsApproval:        "wait for an approval",
	policydiff.NoLongerHeld:          "no longer wait for a person",
	policydiff.GetsOtherTarget:       "get another target",
	policydiff.GetsOtherWave:         "be in another wave",
	policydiff.StartsEarlier:         "start earlier",
	policydiff.StartsLater:           "start later",
	policydiff.WaitsForAnotherReason: "still wait for a person, for another reason",
}

// shiftEntry has one line for the instances that are affected alike, the largest groups first.
func shiftEntry(shift policydiff.Shift, all []policydiff.Affected) (_ entry, found bool) {
	affected := slices.DeleteFunc(slices.Clone(all), func(a policydiff.Affected) bool { return !slices.Contains(a.Shifts, shift) })
	e := entry{dangerous: shift.Dangerous(), says: phrasef("%s would %s", counted(len(affected), "instance"), shiftWords[shift])}
	groups := grouped(affected, func(a policydiff.Affected) string { return shiftDetail(shift, a).markdown() })
	slices.SortStableFunc(groups, func(a, b []policydiff.Affected) int { return len(b) - len(a) })
	rest := len(affected)
	for _, group := range groups[:min(len(groups), maxGroupLines)] {
		instances := make([]string, len(group))
		for i, a := range group {
			instances[i] = a.Instance
		}
		detail := shiftDetail(shift, group[0])
		if shift == policydiff.StartsEarlier || shift == policydiff.StartsLater {
			detail = detail.then(movedBy(group))
		}
		e.lines, rest = append(e.lines, line{says: phrasef("%s: %s", detail, someOf(instances, maxNamed))}), rest-len(group)
	}
	if rest > 0 {
		e.lines = append(e.lines, line{says: phrasef("and %s more, which -o json lists", rest)})
	}
	return e, len(affected) > 0
}

// shiftDetail is what the instances of one line have in common.
func shiftDetail(shift policydiff.Shift, a policydiff.Affected) phrase {
	switch shift {
	case policydiff.Leaves:
		return due(a.Old)
	case policydiff.NeverMaintained, policydiff.AwaitsApproval:
		return phraseOf(a.New.Reason)
	case policydiff.NoLongerHeld:
		return phrasef("now %s", a.Old.Reason)
	case policydiff.WaitsForAnotherReason:
		return phrasef("%s in place of %s", a.New.Reason, a.Old.Reason)
	case policydiff.GetsOtherTarget:
		return phrasef("%s in place of %s", orNone(strings.Join(a.New.Targets, ", then ")), orNone(strings.Join(a.Old.Targets, ", then ")))
	case policydiff.GetsOtherWave:
		return phrasef("%s in place of %s", orNone(a.New.Wave), orNone(a.Old.Wave))
	case policydiff.StartsEarlier, policydiff.StartsLater:
		if by, _ := a.Moved(); by > 0 {
			return phrasef("by ")
		}
		return phrasef(map[bool]ours{true: "before the forecast ends", false: "after the forecast ends"}[shift == policydiff.StartsEarlier])
	default:
		return due(a.New)
	}
}

func orNone(name string) phrase {
	if name == "" {
		return phrasef("none")
	}
	return phraseOf(name)
}

func due(p *policydiff.Prospect) phrase {
	switch {
	case p.Outlook == policydiff.Never:
		return phrasef("held by %s", p.Reason)
	case len(p.Targets) == 0:
		return phrasef("with nothing due")
	}
	return phrasef("on the way to %s", p.Targets[0])
}

// movedBy is the range of a group's moves. It is empty where the forecast has only one of the two dates.
func movedBy(group []policydiff.Affected) phrase {
	moves := make([]time.Duration, len(group))
	for i, a := range group {
		moves[i], _ = a.Moved()
	}
	least, most := ours(schedule.FormatDuration(slices.Min(moves))), ours(schedule.FormatDuration(slices.Max(moves)))
	switch {
	case slices.Max(moves) == 0:
		return nil
	case least == most:
		return phrasef(most)
	}
	return phrasef("%s to %s", least, most)
}

func (f *forecastDiff) notes() (notes []phrase) {
	if f.withheld {
		notes = append(notes, phrasef(secretWithheld+"."))
	}
	if f.Unknown != "" {
		return notes
	}
	until := ours(text.Time(f.Until))
	switch {
	case *f.Instances+len(f.Affected) == 0:
		return append(notes, phrasef("The policy covers no instance here, so there is nothing to foresee."))
	case len(f.Affected) == 0:
		notes = append(notes, phrasef("Until %s, no instance gets another target, wave or date. The policy covers %s.", until, *f.Instances))
	default:
		notes = append(notes, phrasef("Until %s, the change affects %s. The policy then covers %s.",
			until, counted(len(f.Affected), "instance"), *f.Instances))
	}
	return append(notes, phrasef("The forecast assumes that every run succeeds and that no new version appears. -o json has all assumptions."))
}
