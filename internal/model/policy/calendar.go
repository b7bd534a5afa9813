package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// The limits of a calendar, beside maxSpreads.
const (
	maxRest    = 366 * 24 * time.Hour
	maxOrder   = 64
	maxFreezes = 200
)

// A Calendar is a MaintenanceCalendar. It is shared between calls and never changed.
type Calendar struct {
	plan.Calendar
	Spec v1alpha1.CalendarSpec
	// Digest stands for the name and the spec.
	Digest string
	// Fault is nil for a valid calendar. Of an invalid one, only the name, the digest and the selectors count.
	Fault error

	Policies, Instances labels.Selector
	Spreads             []SharedSpread
}

// A SharedSpread divides the instances of several policies into groups.
type SharedSpread struct {
	// Key is "calendar/spread".
	Key   string
	By    *expr.Program
	Order []string
}

// CompileCalendar checks a calendar. Its Fault names every field that is wrong.
func CompileCalendar(name string, spec v1alpha1.CalendarSpec) *Calendar {
	var f faults
	c := &Calendar{Spec: spec, Digest: plan.Fingerprint([]any{name, spec})}
	// Nobody can tell whom a broken selector was meant to spare.
	if c.Policies = f.selector("spec.policySelector", spec.PolicySelector); len(f) > 0 {
		c.Policies = labels.Everything()
	}
	if len(name) > validation.DNS1123LabelMaxLength || len(validation.IsDNS1123Subdomain(name)) > 0 {
		f.add("metadata.name", "must be at most 63 lower-case letters, digits, hyphens and dots")
	}
	c.Name, c.Instances = name, f.selector("spec.instanceSelector", spec.InstanceSelector)
	c.Freezes = f.freezes("spec.freezes", spec.Freezes, f.zone("spec.timeZone", spec.TimeZone))
	for i := range c.Freezes {
		c.Freezes[i].Calendar = name
	}
	if c.Rest = f.duration("spec.rest", spec.Rest, 0); c.Rest > maxRest {
		f.add("spec.rest", "must be at most "+schedule.FormatDuration(maxRest))
	}
	c.Spreads = f.sharedSpreads(name, spec.Spread)
	c.Fault = f.err()
	return c
}

func (f *faults) zone(field, name string) *time.Location {
	zone, err := schedule.LoadZone(name)
	if err != nil {
		f.check(field, err)
		return time.UTC // Only so that the other fields can be checked.
	}
	return zone
}

func (f *faults) freezes(field string, specs []v1alpha1.Freeze, zone *time.Location) (freezes []schedule.Freeze) {
	if len(specs) > maxFreezes {
		f.add(field, fmt.Sprintf("must be at most %d; remove those that are over", maxFreezes))
		return nil
	}
	for i, spec := range specs {
		freeze, err := schedule.ParseFreeze(spec.Name, spec.From, spec.Until, zone)
		f.check(index(field, i), err)
		freezes = append(freezes, freeze)
	}
	return freezes
}

func (f *faults) sharedSpreads(calendar string, specs []v1alpha1.CalendarSpread) (spreads []SharedSpread) {
	if len(specs) > maxSpreads {
		f.add("spec.spread", fmt.Sprintf("must be at most %d", maxSpreads))
		return nil
	}
	for i, spec := range specs {
		at, name := index("spec.spread", i), strings.TrimSpace(spec.Name)
		s := SharedSpread{Key: calendar + "/" + name, By: f.required(at+".by", spec.By, expr.String), Order: f.order(at+".order", spec.Order)}
		switch f.present(at+".name", name); {
		case strings.Contains(name, "/"):
			f.add(at+".name", "must have no slash")
		case slices.ContainsFunc(spreads, func(other SharedSpread) bool { return other.Key == s.Key }):
			f.add(at+".name", "another spread is named "+text.Quote(name))
		}
		if s.By.Reads(expr.Now) {
			f.add(at+".by", "must not read now, because all policies must find the same group at any time")
		}
		spreads = append(spreads, s)
	}
	return spreads
}

func (f *faults) order(field string, typed []string) (order []string) {
	if len(typed) > maxOrder {
		f.add(field, fmt.Sprintf("must be at most %d policies", maxOrder))
		return nil
	}
	for i, name := range typed {
		name = strings.ToLower(strings.TrimSpace(name))
		if f.present(index(field, i), name); name != "" && slices.Contains(order, name) {
			f.add(index(field, i), text.Quote(name)+" is named twice; keep the place that you mean")
		}
		order = append(order, name)
	}
	return order
}

// Calendars are those of a cluster, by name.
type Calendars []*Calendar

// ReadCalendars is CompileCalendar for objects. One that cannot be read is invalid, and selects every policy.
func ReadCalendars(objects []*cluster.Object) Calendars { return readEach(objects, readCalendar) }

// ReadCalendars is the package's ReadCalendars, but compiles each calendar only once.
func (c *Cache) ReadCalendars(objects []*cluster.Object) Calendars {
	return readEach(objects, func(object *cluster.Object) *Calendar {
		key := "calendar\x00" + plan.Fingerprint([]any{object.GetName(), object.Object["spec"]})
		if hit, ok := c.compiled.Get(key); ok {
			return hit.(*Calendar) //nolint:forcetypeassert // Nothing else has such a key.
		}
		calendar := readCalendar(object)
		c.compiled.Put(key, calendar, bytesPerByte*size.Of(object.Object["spec"]))
		return calendar
	})
}

func readEach(objects []*cluster.Object, read func(*cluster.Object) *Calendar) (all Calendars) {
	for _, object := range objects {
		all = append(all, read(object))
	}
	slices.SortFunc(all, func(a, b *Calendar) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

func readCalendar(object *cluster.Object) *Calendar {
	stored, err := cluster.As[v1alpha1.MaintenanceCalendar](object)
	calendar := CompileCalendar(object.GetName(), cmp.Or(stored, &v1alpha1.MaintenanceCalendar{}).Spec)
	if err != nil {
		calendar.Fault, calendar.Instances = err, labels.Nothing()
	}
	return calendar
}

// Selecting are those that select a policy with some labels.
func (cs Calendars) Selecting(policyLabels map[string]string) Calendars {
	return slices.DeleteFunc(slices.Clone(cs), func(c *Calendar) bool { return !c.Policies.Matches(labels.Set(policyLabels)) })
}

// With has some others in place of those of their names.
func (cs Calendars) With(others Calendars) Calendars {
	all := slices.Concat(others, cs)
	slices.SortStableFunc(all, func(a, b *Calendar) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b *Calendar) bool { return a.Name == b.Name })
}

// Names are in the calendars' order.
func (cs Calendars) Names() (names []string) {
	for _, c := range cs {
		names = append(names, c.Name)
	}
	return names
}

// HaveSpreads tells whether the policies that they select share groups.
func (cs Calendars) HaveSpreads() bool {
	return slices.ContainsFunc(cs, func(c *Calendar) bool { return c.Fault == nil && len(c.Spreads) > 0 })
}

// DigestWith stands for a policy and the calendars that select it. It is empty if none does.
func (cs Calendars) DigestWith(spec v1alpha1.PolicySpec) string {
	if len(cs) == 0 {
		return ""
	}
	parts := []any{spec}
	for _, c := range cs {
		parts = append(parts, c.Digest)
	}
	return plan.Fingerprint(parts)
}

// TimetableWith is the policy's, with the freezes of some of a plan's calendars.
func (p *Policy) TimetableWith(in *plan.Plan, calendars plan.CalendarSet) schedule.Timetable {
	table := p.Timetable
	for calendar := range in.CalendarsIn(calendars) {
		table.Freezes = slices.Concat(table.Freezes, calendar.Freezes)
	}
	return table
}
