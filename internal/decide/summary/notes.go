package summary

import (
	"cmp"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	// longWeek is more than any change of the clocks makes of seven days.
	longWeek   = 7*24*time.Hour + 3*time.Hour
	maxFreezes = 3
)

// addNotes says what no single record shows.
func (f *Facts) addNotes(r *Report, scope Scope) {
	if scope.First {
		r.note("No earlier Summary is known to have reached this receiver, so what ended before this period may be in none.")
	}
	if scope.Until.Sub(scope.From) > longWeek {
		r.note("This period is longer than a week, because a Summary was missed or its day has changed.")
	}
	if scope.Covers == nil {
		f.noteFleet(r, scope)
	} else {
		// Only the fleet's tally could show that none is missing, and that counts the runs of all tenants.
		r.Complete = false
		r.note("The runs of instances that were deleted, or no longer match the selector, are not included.")
	}
	switch {
	case f.exposures == nil:
		r.ExposureKnown = false
	case f.fleet == nil || f.exposures.Doubt != "":
		r.ExposureKnown = false
		r.note("The advisories may not be all, so more may be exposed.")
	}
	if f.fleet == nil || plan.StandsStill(f.fleet.Status.Reason) {
		r.ExposureKnown = false
		r.note("Maintenance stands still, so the records may be out of date.")
	}
	if f.policy.Observe {
		r.note("The policy has mode: Observe, so it changes nothing.")
	}
	f.noteFreezes(r, scope)
}

func (r *Report) note(sentence string) { r.Notes = append(r.Notes, sentence) }

// noteFleet is only for a receiver that gets all instances.
func (f *Facts) noteFleet(r *Report, scope Scope) {
	switch lost, counted := f.lostRuns(scope); {
	case lost > 0:
		r.Complete = false
		r.note("On the days of this period, the fleet has counted " + text.Count(lost, "run") + " that no record has any more.")
	case !counted:
		r.Complete = false
		r.note("The fleet has not counted the runs of this whole period, so those of deleted instances may be missing.")
	}
	if f.fleet == nil {
		return
	}
	status := f.fleet.Status
	if missing := int(status.Counts.Instances) - r.Instances; missing > 0 {
		r.Instances, r.Complete, r.ExposureKnown = r.Instances+missing, false, false
		r.note("There is no record of " + text.Count(missing, "instance") + ".")
	}
	if status.Reason != "" {
		r.note(advice.Message("the fleet needs attention: "+word(status.Reason), advice.Status(f.policy.Name, "see why")))
	}
}

// noteFreezes tells of those that have yet to begin. They are in the records' dates, but are no record's reason.
func (f *Facts) noteFreezes(r *Report, scope Scope) {
	told := 0
	tell := func(freeze schedule.Freeze, forWhom string) {
		if wait := freeze.Start.Sub(f.now); wait > 0 && wait <= lookAhead && told < maxFreezes {
			r.note("From " + text.Time(freeze.Start) + " until " + text.Time(freeze.End) + " there is " + freeze.String() + forWhom + ".")
			told++
		}
	}
	for _, freeze := range f.policy.Timetable.Freezes {
		tell(freeze, "")
	}
	for _, coming := range cmp.Or(f.fleet, &v1alpha1.MaintenanceFleet{}).Status.Calendars.Freezes {
		freeze := schedule.Freeze{Calendar: coming.Calendar, Name: coming.Name, Start: coming.From.Time, End: coming.Until.Time}
		if !coming.Partial {
			tell(freeze, "")
		} else if scope.Covers == nil { // It may be another tenant's.
			tell(freeze, ", for the instances that it selects")
		}
	}
}
