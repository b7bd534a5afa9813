package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/app/policydiff"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A calendarDiff is what the files do to one calendar. The effect on the instances is with each policy.
type calendarDiff struct {
	Name    string              `json:"name"`
	New     bool                `json:"new,omitempty"`
	Changes []policydiff.Change `json:"changes"`
	// OldPolicies and NewPolicies are those that it selects on each side.
	OldPolicies []string `json:"oldPolicies,omitempty"`
	NewPolicies []string `json:"newPolicies,omitempty"`

	after *policy.Calendar
}

// compareCalendars compares each calendar in the files with the one of its name. Those that the files lack stay as they are.
func (c *comparison) compareCalendars() (err error) {
	if c.oldCalendars, err = c.old.calendars(); err != nil {
		return err
	}
	var edited policy.Calendars
	for _, written := range c.proposed.Calendars {
		after := policy.CompileCalendar(written.Name, written.Spec)
		if after.Fault != nil {
			c.report.fail(fmt.Errorf("%s: calendar %s is invalid: %w", c.proposed.CalendarSource(after.Name), after.Name, after.Fault))
			continue
		}
		before := *cmp.Or(lookup.First(c.oldCalendars, func(old *policy.Calendar) bool { return old.Name == after.Name }), new(*policy.Calendar))
		if changes := policydiff.CompareCalendars(before, after, c.old.now); len(changes) > 0 {
			edited, c.report.differs = append(edited, after), true
			c.report.Calendars = append(c.report.Calendars, &calendarDiff{Name: after.Name, New: before == nil, Changes: changes, after: after})
		}
	}
	c.newCalendars = c.oldCalendars.With(edited)
	return nil
}

// bindCalendars finds the policies of each edited calendar, and adds its section.
func (c *comparison) bindCalendars(policies []*policyDiff) {
	for _, calendar := range c.report.Calendars {
		for _, d := range policies {
			was := !d.New && slices.Contains(c.oldCalendars.Selecting(d.oldLabels).Names(), calendar.Name)
			is := slices.Contains(c.newCalendars.Selecting(d.newLabels).Names(), calendar.Name)
			if was {
				calendar.OldPolicies = append(calendar.OldPolicies, d.Name)
			}
			if is {
				calendar.NewPolicies = append(calendar.NewPolicies, d.Name)
			}
			if was || is {
				d.Calendars = append(d.Calendars, calendar.Name)
			}
		}
		c.report.sections = append(c.report.sections, calendar.section())
	}
}

// shareGroups is true of two policies that one calendar with a spread selects, before or after the edit.
func (c *comparison) shareGroups(a, b *policyDiff) bool {
	return !a.New && !b.New && c.oldCalendars.Selecting(a.oldLabels).Selecting(b.oldLabels).HaveSpreads() ||
		c.newCalendars.Selecting(a.newLabels).Selecting(b.newLabels).HaveSpreads()
}

func (c *comparison) proposeCalendars(store *runner.Store) error {
	for _, d := range c.report.Calendars {
		object := cluster.Update(cluster.Calendar, "", d.Name, "", "")
		if err := cluster.SetJSON(object, "spec", d.after.Spec); err != nil {
			return err
		}
		store.Put(object)
	}
	return nil
}

func (d *calendarDiff) section() section {
	s := section{heading: phrasef("Calendar %s", d.Name), entries: changeEntries(d.Changes)}
	if d.New {
		s.heading = phrasef("Calendar %s, which is new", d.Name)
	}
	left := slices.DeleteFunc(slices.Clone(d.OldPolicies), func(name string) bool { return slices.Contains(d.NewPolicies, name) })
	if len(left) > 0 {
		s.entries = append(s.entries, entry{dangerous: true, says: phrasef("It would no longer select policy %s", someOf(left, maxFieldLines))})
	}
	if len(d.NewPolicies) == 0 {
		s.notes = append(s.notes, phrasef("It then selects no policy here."))
	} else {
		s.notes = append(s.notes, phrasef("It then selects policy %s.", someOf(d.NewPolicies, maxFieldLines)))
	}
	return s
}
