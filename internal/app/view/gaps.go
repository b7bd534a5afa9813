package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const addFreshObjects = "To go further, add a fresh output of: kubectl get maintenancefleets,maintenancerecords -A -o yaml"

// A chain is the runs of one instance under one policy, the oldest first.
type chain struct {
	policy, instance string
	runs             []PastRun
	record           *v1alpha1.MaintenanceRecord
}

// gapsOf has two kinds of evidence. Each run names the one before it, which shows a gap in one instance's runs.
// Only a tally shows that the last runs of a deleted instance are missing, or a whole instance.
func (t Trail) gapsOf(policy string, scope Scope) (gaps []Gap, onlyExisting bool) {
	all := t.Runs(Scope{Policies: []string{policy}})
	chains := t.chains(policy, scope, all)
	deleted := slices.ContainsFunc(chains, func(c chain) bool { return c.record == nil })
	// For a part of a fleet the records of the rest may not have been read, and their gaps are beside the point.
	counts := t.counts(policy, all)
	counted := len(counts) > 0 && (scope.Covers == nil || deleted && !scope.Namespace)
	for _, c := range chains {
		gaps = append(gaps, c.brokenLinks()...)
		if !counted && c.record != nil {
			gaps = append(gaps, c.gap(time.Time{}, c.recordedSince(), "Its record begins then."))
			if end := c.knownUntil(t.horizon); !end.IsZero() {
				gaps = append(gaps, c.gap(end, time.Time{}, "Its record was saved before then. "+addFreshObjects))
			}
		}
	}
	switch {
	case counted:
		return slices.Concat(gaps, t.uncounted(policy, counts), t.miscounted(policy, counts, all)), false
	case deleted || len(chains) == 0:
		return append(gaps, Gap{Policy: policy, Why: "Only the fleet's tally can show that no run of a deleted instance is missing, " +
			"and it cannot be compared with what was read."}), false
	}
	return gaps, !scope.OneInstance
}

func (t Trail) chains(policy string, scope Scope, runs []PastRun) (chains []chain) {
	byInstance := map[string]chain{}
	for _, run := range slices.Backward(runs) {
		c := byInstance[run.Instance]
		c.runs = append(c.runs, run)
		byInstance[run.Instance] = c
	}
	for _, record := range t.Records {
		if c := byInstance[InstanceOf(record)]; record.Spec.Policy == policy {
			c.record = record
			byInstance[InstanceOf(record)] = c
		}
	}
	for _, instance := range slices.Sorted(maps.Keys(byInstance)) {
		if c := byInstance[instance]; scope.Has(policy, instance) {
			c.policy, c.instance = policy, instance
			chains = append(chains, c)
		}
	}
	return chains
}

func (c chain) gap(from, until time.Time, why string) Gap {
	return Gap{Policy: c.policy, Instance: c.instance, Period: Period{from.UTC(), until.UTC()}, Why: why}
}

func (c chain) recordedSince() time.Time { return plan.RecordedSince(c.record) }

func (c chain) lastRecorded() time.Time {
	if history := c.record.Status.History; len(history) > 0 {
		return later(c.recordedSince(), history[0].FinishedAt.Time)
	}
	return c.recordedSince()
}

// knownUntil is zero unless the record is known to be an old copy. A later run in the archive shows that, and so does the file's date.
func (c chain) knownUntil(horizon time.Time) time.Time {
	for _, run := range slices.Backward(c.runs) {
		if !run.OnlyEnd && run.FinishedAt.After(c.lastRecorded()) {
			return run.FinishedAt.Time
		}
	}
	return horizon
}

// brokenLinks finds the runs whose predecessor is missing, or not known.
func (c chain) brokenLinks() (gaps []Gap) {
	history := cmp.Or(c.record, &v1alpha1.MaintenanceRecord{}).Status.History
	var before time.Time
	for _, run := range c.runs {
		place := slices.IndexFunc(history, func(kept v1alpha1.PastRun) bool {
			return kept.ID == run.ID && kept.FinishedAt.Equal(&run.FinishedAt)
		})
		inner := place >= 0 && place < len(history)-1
		linked := place >= 0 && plan.FollowsOn(history, place) || run.Previous == v1alpha1.NoPreviousRun ||
			run.Previous != "" && slices.ContainsFunc(c.runs, func(other PastRun) bool { return other.ID == run.Previous })
		// A run that is missing may have ended in the second in which this one began.
		until, why := cmp.Or(run.StartedAt, run.FinishedAt).Add(time.Second), "Run "+text.Clip(run.Previous, 64)+" is missing, and perhaps more."
		switch {
		case linked:
			why = ""
		case run.OnlyEnd:
			why = "An event tells of a run's end, but lacks its approver and its backup."
		case inner:
			why = "Its record has dropped earlier runs of a task, to keep the other runs."
		case place >= 0:
			why = fmt.Sprintf("Its record keeps only its last %d runs.", plan.MaxHistory)
		case run.Previous == "":
			why = "The events of an earlier release do not show whether a run is missing."
		}
		if n := len(gaps); n > 0 && gaps[n-1].Why == why {
			gaps[n-1].Until = until.UTC()
		} else if why != "" {
			gaps = append(gaps, c.gap(before, until, why))
		}
		before = run.FinishedAt.Time
	}
	return gaps
}

// A count is a tally, and the period for which it speaks.
type count struct {
	v1alpha1.Tally
	speaks Period
}

func (t Trail) counts(policy string, runs []PastRun) (counts []count) {
	for _, tally := range t.Archive.Tallies[policy] {
		counts = append(counts, count{tally.Tally, Period{tally.Since.UTC(), tally.Until.UTC()}})
	}
	if fleet := t.Fleets[policy]; fleet != nil && !fleet.Status.Tally.Since.IsZero() {
		c := countOf(fleet, runs)
		if !t.horizon.IsZero() && c.speaks.Has(t.horizon) {
			c.speaks.Until = t.horizon
		}
		counts = append(counts, c)
	}
	return counts
}

func countOf(fleet *v1alpha1.MaintenanceFleet, runs []PastRun) count {
	// A fleet that is back from a dump has not counted what ran after that dump.
	c := count{fleet.Status.Tally, Period{From: later(fleet.Status.Tally.Since.Time, fleet.CreationTimestamp.Time).UTC()}}
	end := c.speaks.From
	if n := len(c.Days); n > 0 {
		end = later(end, audit.StartOf(c.Days[n-1]).Add(audit.Day))
	}
	// A run that it has never heard of shows that it was saved before that.
	if slices.ContainsFunc(runs, func(run PastRun) bool { return isCounted(fleet, run) && !run.FinishedAt.Time.Before(end) }) {
		c.speaks.Until = end
	}
	return c
}

// isCounted is true of a run that has had a slot, and whose slot is free again. Fleet may be nil.
func isCounted(fleet *v1alpha1.MaintenanceFleet, run PastRun) bool {
	return audit.Tallied(run.Kind) &&
		(fleet == nil || !slices.ContainsFunc(fleet.Status.Slots, func(slot v1alpha1.Slot) bool { return slot.ID == run.ID }))
}

func (t Trail) uncounted(policy string, counts []count) (gaps []Gap) {
	var spoken []Period
	for _, c := range counts {
		spoken = append(spoken, c.speaks)
	}
	for _, span := range outside(spoken) {
		why := "There is no tally of that time, so the runs of deleted instances may be missing."
		if span.Until.IsZero() {
			why = "The last tally ends then. " + addFreshObjects
		}
		gaps = append(gaps, Gap{Policy: policy, Period: span, Why: why})
	}
	return gaps
}

// miscounted finds the days whose runs are not those that the fleet has counted.
func (t Trail) miscounted(policy string, counts []count, runs []PastRun) (gaps []Gap) {
	claims := map[Period]v1alpha1.TallyDay{}
	for _, c := range counts {
		for _, day := range c.Days {
			start := audit.StartOf(day)
			if span := (Period{later(start, c.Since.UTC()), start.Add(audit.Day)}); day.Runs > claims[span].Runs {
				claims[span] = day
			}
		}
	}
	byDay := map[string][]PastRun{}
	for _, run := range runs {
		if isCounted(t.Fleets[policy], run) {
			byDay[audit.DayOf(run.FinishedAt.Time)] = append(byDay[audit.DayOf(run.FinishedAt.Time)], run)
		}
	}
	for span, claim := range claims {
		found := v1alpha1.TallyDay{Day: claim.Day}
		for _, run := range byDay[claim.Day] {
			if !run.FinishedAt.Time.Before(span.From) {
				found = audit.With(found, run.ID)
			}
		}
		why := "The runs of that day are not those that the fleet has counted."
		if found.Runs < claim.Runs {
			why = fmt.Sprintf("The fleet has counted %s on that day, and this history has %d.", text.Count(claim.Runs, "run"), found.Runs)
		}
		if found != claim {
			gaps = append(gaps, Gap{Policy: policy, Period: span, Why: why})
		}
	}
	return gaps
}
