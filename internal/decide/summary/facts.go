package summary

import (
	"maps"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Facts are what a policy's records say. They are read once, and then serve any number of reports at the same time.
type Facts struct {
	policy *policy.Policy
	now    time.Time
	// fleet is nil if there is none.
	fleet     *v1alpha1.MaintenanceFleet
	exposures *target.Exposures
	// instances has nil for one without a record.
	instances map[string]*instance
}

// NewFacts has no instance yet. Fleet may be nil.
func NewFacts(pol *policy.Policy, fleet *v1alpha1.MaintenanceFleet, now time.Time) *Facts {
	p := &plan.Plan{Now: now}
	if fleet != nil {
		p.Fleet.Status = fleet.Status
	}
	return &Facts{policy: pol, now: now, fleet: fleet, exposures: target.NewExposures(p, pol.Version), instances: map[string]*instance{}}
}

// Add reads the record of an instance, which is "namespace/name". Record is nil if it is missing or cannot be read.
func (f *Facts) Add(key string, record *v1alpha1.MaintenanceRecord) {
	if f.instances[key] = nil; record != nil {
		f.instances[key] = f.read(record)
	}
}

// A Scope is what one Summary is about.
type Scope struct {
	// The period includes From, and excludes Until.
	From, Until time.Time
	// Covers is nil for the whole fleet. Otherwise the report depends on no other instance.
	Covers func(instance string) bool
	// First is true if no earlier Summary is known to have arrived.
	First bool
}

// Report sums up a scope.
func (f *Facts) Report(scope Scope) Report {
	r := Report{From: scope.From, Until: scope.Until, AsOf: f.now.UTC().Truncate(time.Second), Complete: true, ExposureKnown: true}
	var done, failed, calledOff, stands, exposed, coming, unknown tally
	for _, key := range slices.Sorted(maps.Keys(f.instances)) {
		if scope.Covers != nil && !scope.Covers(key) {
			continue
		}
		in := f.instances[key]
		doubt := func(reason string) { unknown.add(key, fact{Topic: Topic{Reason: reason}}) }
		if why := in.whyIncomplete(scope); why != "" {
			r.Complete = false
			doubt(why)
		}
		if in == nil {
			r.Instances, r.ExposureKnown = r.Instances+1, false
			continue
		}
		for _, run := range in.runs {
			switch {
			case run.at.Before(scope.From) || !run.at.Before(scope.Until):
			case run.outcome == v1alpha1.OutcomeSucceeded:
				done.addRun(key, run.Topic)
			case run.outcome == v1alpha1.OutcomeCancelled || run.outcome == v1alpha1.OutcomeSuperseded:
				calledOff.addRun(key, run.Topic)
			default:
				failed.addRun(key, run.Topic)
			}
		}
		if !in.maintained {
			continue
		}
		r.Instances++
		stands.add(key, in.standing...)
		exposed.add(key, in.exposed...)
		coming.add(key, in.next...)
		if f.exposures != nil && !in.exposureKnown {
			r.ExposureKnown = false
			doubt(unknownExposure)
		}
	}
	r.Done, r.Failed, r.CalledOff = done.sorted(largest), failed.sorted(largest), calledOff.sorted(largest)
	r.Standing, r.Next, r.Unknown = stands.sorted(largest), coming.sorted(soonest), unknown.sorted(largest)
	if f.exposures != nil {
		r.Exposed = new(exposed.sorted(worst))
	}
	f.addNotes(&r, scope)
	return r
}

// whyIncomplete is empty if the instance's record has every run of the period.
func (in *instance) whyIncomplete(scope Scope) string {
	switch {
	case in == nil:
		return unknownRecord
	case in.recordedSince.After(scope.From):
		return unknownBefore
	case !in.wholeSince.Before(scope.From):
		return unknownDropped
	}
	return ""
}

// lostRuns counts those in the fleet's tally that no record has, on the days of a period. It is false if the tally begins too late.
func (f *Facts) lostRuns(scope Scope) (lost int, counted bool) {
	if f.fleet == nil {
		return 0, false
	}
	kept := map[string]int{}
	for _, in := range f.instances {
		if in == nil {
			continue
		}
		for _, run := range in.runs {
			if audit.Tallied(run.Kind) {
				kept[audit.DayOf(run.at)]++
			}
		}
	}
	t := audit.SinceCreation(f.fleet.Status.Tally, f.fleet.CreationTimestamp)
	for _, day := range t.Days {
		if start := audit.StartOf(day); start.Before(scope.Until) && start.Add(audit.Day).After(scope.From) {
			lost += max(int(day.Runs)-kept[day.Day], 0)
		}
	}
	return lost, !t.Since.IsZero() && !t.Since.After(scope.From)
}
