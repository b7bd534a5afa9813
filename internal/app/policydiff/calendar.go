package policydiff

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A calendar only ever adds holds, so it is the safer the more it selects.
var widerIsSafer = selection(Strengthened, Weakened)

// calendarRules are to a calendar what rules are to a policy.
var calendarRules = map[string]rule{
	"spec.policySelector":   {safeguard: "the choice of policies", judge: widerIsSafer},
	"spec.instanceSelector": {safeguard: "the choice of instances", judge: widerIsSafer},
	"spec.timeZone":         {safeguard: "the time zone of the freezes", judge: zoneOfFreezes},
	"spec.freezes[]":        rules["spec.schedule.freezes[]"],
	"spec.rest":             {safeguard: "the rest between changes", judge: longerIsSafer},
	"spec.spread[]":         {safeguard: "a division into groups across policies", judge: guard},
	"spec.spread[].by":      {},
	"spec.spread[].order":   {safeguard: "the order of policies in a group", judge: limit(longerOrder), whole: true},
}

// CompareCalendars lists the differences between two calendars, the worst first. Before is nil for a new one, and may be invalid.
func CompareCalendars(before, after *policy.Calendar, now time.Time) []Change {
	c := &comparer{after: sideOfCalendar(after), rules: calendarRules, now: now, changes: []Change{}}
	spec := effectiveCalendar(after)
	switch {
	case before == nil:
		c.before.timetable = &schedule.Timetable{}
		c.add(Change{Safeguard: "the whole calendar", Effect: Added, Field: "spec", Edit: FieldAdded})
		return c.specs(v1alpha1.CalendarSpec{PolicySelector: spec.PolicySelector, InstanceSelector: spec.InstanceSelector,
			TimeZone: spec.TimeZone, Rest: duration(0)}, spec)
	case before.Fault != nil:
		c.add(Change{Safeguard: "the standstill under a calendar that is invalid now", Effect: Removed, Field: "spec", Edit: FieldEdited})
		return c.specs(before.Spec, after.Spec)
	}
	c.before = sideOfCalendar(before)
	return c.specs(effectiveCalendar(before), spec)
}

func sideOfCalendar(c *policy.Calendar) side {
	return side{written: c.Spec.Freezes, timetable: &schedule.Timetable{Freezes: c.Freezes}}
}

func effectiveCalendar(c *policy.Calendar) v1alpha1.CalendarSpec {
	s := c.Spec.DeepCopy()
	tidy(reflect.ValueOf(s))
	s.PolicySelector = cmp.Or(s.PolicySelector, &metav1.LabelSelector{})
	s.InstanceSelector = cmp.Or(s.InstanceSelector, &metav1.LabelSelector{})
	if zone, err := schedule.LoadZone(s.TimeZone); err == nil {
		s.TimeZone = zone.String()
	}
	s.Rest = duration(c.Rest)
	for i, spread := range c.Spreads {
		s.Spread[i].Name, s.Spread[i].Order = strings.TrimSpace(s.Spread[i].Name), spread.Order
	}
	return *s
}

func zoneOfFreezes(e edit) Effect {
	if e.before.timetable != nil && len(e.before.written) == 0 {
		return Harmless
	}
	return Changed
}

// longerOrder is safer where it keeps all that the shorter one says.
func longerOrder(e edit) Effect {
	old, _ := e.old.([]string)
	edited, _ := e.new.([]string)
	keeps := func(all, some []string) bool {
		return slices.Equal(some, slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(some, name) }))
	}
	return bySets(!keeps(edited, old), !keeps(old, edited))
}

// Relabelled lists the calendars that a policy leaves or comes under by an edit of its labels.
// What an edit of a selector does alone is among the calendar's own changes.
func Relabelled(before, after policy.Calendars, oldLabels, newLabels map[string]string) (changes []Change) {
	was, is := before.Selecting(oldLabels).Names(), after.Selecting(newLabels).Names()
	withOldLabels := after.Selecting(oldLabels).Names()
	for _, name := range after.Names() {
		switch bound := slices.Contains(is, name); {
		case bound == slices.Contains(was, name), bound == slices.Contains(withOldLabels, name):
		case bound:
			changes = append(changes, Change{Safeguard: "a calendar", Effect: Added, Field: "metadata.labels", Edit: FieldEdited,
				Old: "outside calendar " + name, New: "under it"})
		default:
			changes = append(changes, Change{Safeguard: "a calendar", Effect: Removed, Dangerous: true, Field: "metadata.labels",
				Edit: FieldEdited, Old: "under calendar " + name, New: "outside it"})
		}
	}
	return changes
}
