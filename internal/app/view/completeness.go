package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
)

// A Period is open at an end that is zero.
type Period struct {
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// Has is false of what has no time, unless both ends are open.
func (p Period) Has(at time.Time) bool {
	return !at.Before(p.From) && (p.Until.IsZero() || !at.IsZero() && !at.After(p.Until))
}

func (p Period) overlaps(other Period) bool {
	return (p.Until.IsZero() || p.Until.After(other.From)) && (other.Until.IsZero() || other.Until.After(p.From))
}

func (p Period) String() string {
	switch {
	case p.From.IsZero() && p.Until.IsZero():
		return "at any time"
	case p.From.IsZero():
		return "before " + text.Time(p.Until)
	case p.Until.IsZero():
		return "from " + text.Time(p.From) + " on"
	}
	return "from " + text.Time(p.From) + " to " + text.Time(p.Until)
}

// outside lists the times that none of some periods covers, the earliest first.
func outside(periods []Period) (rest []Period) {
	var reached time.Time
	for _, p := range slices.SortedFunc(slices.Values(periods), func(a, b Period) int { return a.From.Compare(b.From) }) {
		if p.From.After(reached) {
			rest = append(rest, Period{reached, p.From})
		}
		if p.Until.IsZero() {
			return rest
		}
		reached = later(reached, p.Until)
	}
	return append(rest, Period{From: reached})
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// A Gap is a time in which a run may have ended that a history lacks.
type Gap struct {
	Policy   string `json:"policy,omitempty"`
	Instance string `json:"instance,omitempty"`
	Period
	Why string `json:"why"`
}

func (g Gap) String() string {
	return strings.TrimSpace(g.Policy+" "+g.Instance) + ", " + g.Period.String() + ": " + g.Why
}

// Completeness says how far a history is known to have every run.
type Completeness struct {
	// Complete is true if the period that was asked for has no gap, and no deleted instance can be missing.
	Complete bool `json:"complete"`
	// Proven is the last span of time without a gap that reaches into that period.
	Proven *Period `json:"proven,omitempty"`
	// OnlyExisting is true where all this is said only of the instances that still have a record.
	OnlyExisting bool   `json:"onlyExisting,omitempty"`
	Summary      string `json:"summary"`
	// Gaps are those in the period, the latest first.
	Gaps []Gap `json:"gaps,omitempty"`
	// ActionsSince is set where a fleet has dropped actions of the period.
	ActionsSince time.Time `json:"actionsSince,omitzero"`
}

// Completeness claims only what a tally, a record or the links between runs show.
func (t Trail) Completeness(scope Scope, within Period) (c Completeness) {
	var gaps []Gap
	if saved := t.savedBy(); later(within.From, within.Until).After(saved) {
		t.horizon = saved
	}
	for _, policy := range scope.Policies {
		found, onlyExisting := t.gapsOf(policy, scope)
		gaps, c.OnlyExisting = append(gaps, found...), c.OnlyExisting || onlyExisting
		if fleet := t.Fleets[policy]; fleet != nil && audit.IsFull(fleet.Spec.Actions) && fleet.Spec.Actions[0].At.After(within.From) {
			c.ActionsSince = later(c.ActionsSince, fleet.Spec.Actions[0].At.UTC())
		}
	}
	if len(scope.Policies) == 0 {
		gaps = []Gap{{Instance: "every instance", Why: "There is no record, no fleet and no archive."}}
	}
	var unknown []Period
	for _, gap := range gaps {
		if unknown = append(unknown, gap.Period); gap.overlaps(within) {
			c.Gaps = append(c.Gaps, gap)
		}
	}
	slices.SortStableFunc(c.Gaps, func(a, b Gap) int {
		return cmp.Or(b.From.Compare(a.From), b.Until.Compare(a.Until), cmp.Compare(a.Instance, b.Instance))
	})
	for _, span := range outside(unknown) {
		if span.overlaps(within) {
			c.Proven = &span
		}
	}
	c.Complete = len(c.Gaps) == 0 && !c.OnlyExisting
	c.Summary = c.summary(t.Saved)
	return c
}

// savedBy is zero for a cluster. Some tools give files a date long past, so what the objects tell of counts too.
func (t Trail) savedBy() time.Time {
	saved := t.Written
	if saved.IsZero() {
		return saved
	}
	for _, fleet := range t.Fleets {
		saved = later(saved, later(fleet.CreationTimestamp.Time, fleet.Status.Tally.Since.Time))
	}
	for _, record := range t.Records {
		saved = later(saved, chain{record: record}.lastRecorded())
	}
	return saved.UTC().Truncate(time.Second)
}

func (c Completeness) summary(saved bool) string {
	if c.Proven == nil {
		return "This history is not known to be complete for any part of the period."
	}
	said := "This history is complete " + c.Proven.String()
	if saved && c.Proven.Until.IsZero() {
		said += ", until its objects were saved"
	}
	if said += "."; c.OnlyExisting {
		said += " That is known only of the instances that still exist."
	}
	if len(c.Gaps) > 0 {
		said += " It may lack runs of other times."
	}
	return said
}
