package simulation_test

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// This file has the calendars, and the people who edit them.

// calendarNames are sorted, so the order of the first wins.
var calendarNames = []string{"company", "team"}

// calendarZone has no summer time, so the oracle needs no database of zones.
var calendarZone = time.FixedZone("Asia/Tokyo", 9*60*60)

// A calendar is a MaintenanceCalendar, in a form that the oracle can read without the product's help.
type calendar struct {
	name                    string
	frozenFrom, frozenUntil time.Time
	rest                    time.Duration
	by                      grouping
	order                   []string
	// spares is a tenant whom its instanceSelector leaves out. With onlyRedis, its policySelector leaves out the siblings.
	spares    string
	onlyRedis bool
	// invalid has a freeze that ends before it begins, and whose name is an instance's.
	invalid bool
}

// A grouping is the name of a spread.
type grouping string

const byTenant, byPair, bySite grouping = "tenant", "pair", "site"

// company is what a world with calendars has besides.
type company struct {
	calendars map[string]calendar
	// stored has each version of a calendar that a cache may still hold.
	stored map[*cluster.Object]calendar
	// checkFails is true while the last check of the calendars has failed, or there is none.
	checkFails bool
	// calendarsEditedAt and checkChangedAt are true times.
	calendarsEditedAt, checkChangedAt time.Time
	siblings                          []*sibling
}

func (c calendar) selectsPolicy(policy string) bool { return !c.onlyRedis || !isSibling(policy) }

func (c calendar) binds(policy, tenant string) bool {
	return !c.invalid && c.selectsPolicy(policy) && tenant != c.spares
}

func (c calendar) isFrozen(at time.Time) bool {
	return !at.Before(c.frozenFrom) && at.Before(c.frozenUntil)
}

// groupOf is empty for an instance that is in none.
func (c calendar) groupOf(policy, tenant string) string {
	if c.by == "" || !c.binds(policy, tenant) {
		return ""
	}
	return fmt.Sprint(c.name, " ", c.by, " ", map[grouping]string{byTenant: tenant, byPair: min(tenant, partnerOf(tenant))}[c.by])
}

func without(key, value string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: []string{value}},
	}}
}

func (c calendar) spec() v1alpha1.CalendarSpec {
	spec := v1alpha1.CalendarSpec{TimeZone: calendarZone.String()}
	local := func(t time.Time) string { return t.In(calendarZone).Format("2006-01-02T15:04") }
	if !c.frozenFrom.IsZero() {
		spec.Freezes = []v1alpha1.Freeze{{Name: "launch", From: local(c.frozenFrom), Until: local(c.frozenUntil)}}
	}
	if c.invalid {
		spec.Freezes = append(spec.Freezes, v1alpha1.Freeze{Name: "r1/r1", From: "2029-12-24", Until: "2029-12-01"})
	}
	if c.rest > 0 {
		spec.Rest = v1alpha1.Duration(c.rest.String())
	}
	if c.by != "" {
		by := map[grouping]v1alpha1.Expression{byTenant: "instance.metadata.namespace", byPair: pairs.By, bySite: "'main'"}[c.by]
		spec.Spread = []v1alpha1.CalendarSpread{{Name: string(c.by), By: by, Order: c.order}}
	}
	if c.spares != "" {
		spec.InstanceSelector = without("name", c.spares)
	}
	if c.onlyRedis {
		spec.PolicySelector = without(labelTeam, otherTeam)
	}
	return spec
}

// foundCompany comes after populate.
func (w *world) foundCompany() {
	w.calendars, w.stored = map[string]calendar{}, map[*cluster.Object]calendar{}
	w.dealSiblings()
	w.checkCalendars(true)
	for _, name := range calendarNames[:pick(w, 1, 1, 2)] {
		c := w.dealCalendar(name)
		if !w.weeks && w.chance(15) {
			w.freeze(&c, pick(w, 3*time.Minute, 10*time.Minute))
		}
		w.storeCalendar(c)
	}
	w.catchUp(w.now)
}

func (w *world) dealCalendar(name string) calendar {
	c := calendar{name: name, by: pick(w, byTenant, byTenant, byTenant, byPair, byPair, bySite, ""), onlyRedis: w.chance(8)}
	if c.rest = pick(w, 0, 0, 0, 10*time.Minute, 3*time.Hour, 48*time.Hour); w.weeks {
		c.rest = pick(w, 0, 10*time.Hour, 30*time.Hour)
	}
	if w.chance(25) {
		c.spares = pick(w, w.instances...)
	}
	if c.by == "" || w.chance(35) {
		return c
	}
	c.order = w.activePolicies()
	if w.chance(25) {
		c.order = append(c.order, "stray")
	}
	w.Shuffle(len(c.order), func(i, j int) { c.order[i], c.order[j] = c.order[j], c.order[i] })
	if first := w.calendars[calendarNames[0]]; name != first.name && first.order != nil && w.chance(60) {
		c.order = slices.Clone(first.order)
		slices.Reverse(c.order)
	}
	return c
}

func (w *world) freeze(c *calendar, lasts time.Duration) {
	c.frozenFrom = w.now.Truncate(time.Minute).Add(pick(w, 0, 0, 2*time.Minute))
	c.frozenUntil = c.frozenFrom.Add(lasts)
}

func (w *world) storeCalendar(c calendar) {
	w.log("a calendar becomes %+v", c)
	o := cluster.Update(cluster.Calendar, "", c.name, "", "")
	must(0, cluster.SetJSON(o, "spec", c.spec()))
	w.calendars[c.name], w.stored[o], w.calendarsEditedAt = c, c, w.now
	w.put(o)
}

func (w *world) deleteCalendar(name string) {
	w.log("calendar %s is deleted", name)
	delete(w.calendars, name)
	w.calendarsEditedAt = w.now
	w.delete(w.get(cluster.Calendar, "", name))
}

// checkCalendars plays the CronOperation that tries to read them.
func (w *world) checkCalendars(succeeds bool) {
	w.log("the check of the calendars succeeds: %t", succeeds)
	w.checkFails, w.checkChangedAt = !succeeds, w.now
	w.truth.Put(testkit.CalendarCheck(succeeds, w.now))
}

func (w *world) calendarsHoldAll() bool {
	for _, c := range w.calendars {
		if c.invalid || c.frozenUntil.After(w.now) {
			return true
		}
	}
	return w.checkFails
}

// calendarEditIsDue prefers a time when a change is about to be written.
func (w *world) calendarEditIsDue() bool {
	return w.calendared && (w.chance(2) || w.calendarsHoldAll() && w.chance(4) ||
		slices.ContainsFunc(w.instances, w.isAboutToBeWritten) && w.chance(4))
}

func (w *world) editCalendars() {
	if w.calendarsHoldAll() {
		w.mendCalendars()
		return
	}
	name := pick(w, calendarNames[0], calendarNames[0], calendarNames[1])
	switch c, exists := w.calendars[name]; {
	case !exists, w.chance(25):
		w.storeCalendar(w.dealCalendar(name))
	case w.chance(15):
		w.deleteCalendar(name)
	case w.chance(25): //nolint:gocritic // Each case rolls the dice anew.
		w.checkCalendars(false)
	case w.chance(40):
		c.invalid = true
		w.storeCalendar(c)
	default:
		w.freeze(&c, pick(w, 3*time.Minute, time.Hour, 48*time.Hour))
		w.storeCalendar(c)
	}
}

// mendCalendars leaves the rests and the groups.
func (w *world) mendCalendars() {
	if w.checkFails {
		w.checkCalendars(true)
	}
	for _, name := range calendarNames {
		if c := w.calendars[name]; c.invalid || c.frozenUntil.After(w.now) {
			c.invalid, c.frozenFrom, c.frozenUntil = false, time.Time{}, time.Time{}
			w.storeCalendar(c)
		}
	}
}

// calmCompany leaves no rest so long that the ticks of a seed could not outlast it.
func (w *world) calmCompany() {
	w.mendCalendars()
	for _, name := range calendarNames {
		if c := w.calendars[name]; c.rest > 3*time.Hour {
			c.rest = 3 * time.Hour
			w.storeCalendar(c)
		}
	}
	for _, s := range w.siblings {
		s.rules.mornings = false
		w.releaseFor(s)
	}
}

// planCalendarEdit has a freeze of a day, a typing error or a check that fails come in the weeks.
func (w *weeks) planCalendarEdit(in time.Duration) {
	c := w.calendars[calendarNames[0]]
	switch w.IntN(5) {
	case 0:
		c.frozenFrom = w.now.Add(in)
		c.frozenUntil = c.frozenFrom.Add(24 * time.Hour)
		w.storeCalendar(c)
		return
	case 1:
		c.invalid = true
		w.plan(in, func() { w.storeCalendar(c) })
	case 2:
		w.plan(in, func() { w.checkCalendars(false) })
	default:
		return
	}
	w.edits++
	w.plan(in+typoLasts, w.mendCalendars)
}
