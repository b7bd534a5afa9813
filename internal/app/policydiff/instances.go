package policydiff

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// AtOnce is how soon after the edit a run must start to count as starting at once.
const AtOnce = 10 * time.Minute

// An Outlook sums up what a forecast says of an instance.
type Outlook string

// The outlooks. Later is after the end of the forecast, and Never is until a person acts.
const (
	NothingDue Outlook = "NothingDue"
	Scheduled  Outlook = "Scheduled"
	Later      Outlook = "Later"
	Never      Outlook = "Never"
)

// A Prospect is what one side has in store for an instance.
type Prospect struct {
	Outlook Outlook `json:"outlook"`
	// Reason is set for Later and Never.
	Reason v1alpha1.Reason `json:"reason,omitempty"`
	Wave   string          `json:"wave,omitempty"`
	// Targets are those of its runs, or else the one that it waits for.
	Targets []string `json:"targets,omitempty"`
	// Starts has one time for each run.
	Starts []time.Time `json:"starts,omitempty"`
}

// Prospects are by instance, for those that a policy covers.
type Prospects map[string]*Prospect

// Foreseen reads a forecast, and the plan that it started from.
func Foreseen(start *plan.Plan, f *forecast.Forecast) Prospects {
	all := covered(start)
	for _, run := range f.Runs {
		// A run in flight is none of the edit's doing. One that its window's end calls off changes nothing, and comes again.
		if p := all[run.Instance]; p != nil && !run.Start.Before(f.From) && run.Outcome != v1alpha1.OutcomeCancelled {
			if p.Outlook != Scheduled {
				p.Outlook, p.Targets = Scheduled, nil
			}
			p.Targets, p.Starts = append(p.Targets, cmp.Or(plan.Describe(run.To), string(run.Kind))), append(p.Starts, run.Start)
		}
	}
	for outlook, unfinished := range map[Outlook][]forecast.Unfinished{Later: f.Later, Never: f.Never} {
		for _, u := range unfinished {
			if p := all[u.Instance]; p != nil {
				p.Outlook, p.Reason = outlook, u.Reason
			}
		}
	}
	return all
}

// Observed is for a policy with mode: Observe, which a forecast would take to be enforced.
func Observed(start *plan.Plan) Prospects {
	all := covered(start)
	for _, p := range all {
		p.Outlook, p.Reason = Never, v1alpha1.ReasonObserving
	}
	return all
}

func covered(start *plan.Plan) Prospects {
	all := Prospects{}
	for _, item := range start.Selected() {
		if item.Gone() {
			continue
		}
		p := &Prospect{Outlook: NothingDue, Wave: item.Status.Wave}
		if target := plan.Describe(v1alpha1.Values{Version: item.Status.Version.Target, Revision: item.Status.Revision.Target}); target != "" {
			p.Targets = []string{target}
		}
		for _, order := range item.Due {
			p.Targets = append(p.Targets, plan.Describe(order.To))
		}
		all[item.Key()] = p
	}
	return all
}

// A Shift is one way in which an edit affects an instance.
type Shift string

// The shifts.
const (
	StartsAtOnce          Shift = "StartsAtOnce"
	NeverMaintained       Shift = "NeverMaintained"
	Leaves                Shift = "Leaves"
	Joins                 Shift = "Joins"
	AwaitsApproval        Shift = "AwaitsApproval"
	NoLongerHeld          Shift = "NoLongerHeld"
	GetsOtherTarget       Shift = "OtherTarget"
	GetsOtherWave         Shift = "OtherWave"
	StartsEarlier         Shift = "Earlier"
	StartsLater           Shift = "Later"
	WaitsForAnotherReason Shift = "OtherReason"
)

// Shifts are in the order in which they are told.
var Shifts = []Shift{StartsAtOnce, NeverMaintained, Leaves, Joins, AwaitsApproval, NoLongerHeld, GetsOtherTarget, GetsOtherWave,
	StartsEarlier, StartsLater, WaitsForAnotherReason}

// Dangerous is true where an instance is changed without warning, or is no longer looked after.
func (s Shift) Dangerous() bool { return s == StartsAtOnce || s == NeverMaintained || s == Leaves }

// An Affected instance has other prospects after the edit. Old or New is nil where the policy does not cover it.
type Affected struct {
	Instance string    `json:"instance"`
	Shifts   []Shift   `json:"shifts"`
	Old      *Prospect `json:"old,omitempty"`
	New      *Prospect `json:"new,omitempty"`
}

// Affect compares two sides, and lists the instances by name.
func Affect(before, after Prospects, now time.Time) []Affected {
	instances, approvalIsDue := Prospects{}, false
	maps.Copy(instances, before)
	for key, p := range after {
		instances[key], approvalIsDue = p, approvalIsDue || p.Reason == v1alpha1.ReasonApprovalNeeded
	}
	all := []Affected{}
	for _, key := range slices.Sorted(maps.Keys(instances)) {
		a := Affected{Instance: key, Old: before[key], New: after[key]}
		if a.Shifts = a.shifts(now, approvalIsDue); len(a.Shifts) > 0 {
			all = append(all, a)
		}
	}
	return all
}

func (a Affected) shifts(now time.Time, approvalIsDue bool) (shifts []Shift) {
	if a.New == nil {
		return []Shift{Leaves}
	}
	add := func(shift Shift, applies bool) {
		if applies {
			shifts = append(shifts, shift)
		}
	}
	old, is := a.Old, a.New
	atOnce := is.startsBy(now.Add(AtOnce)) && !old.startsBy(now.Add(AtOnce))
	if add(StartsAtOnce, atOnce); old == nil {
		return append(shifts, Joins)
	}
	held, wasHeld := is.Outlook == Never, old.Outlook == Never
	forApproval := is.Reason == v1alpha1.ReasonApprovalNeeded || is.Reason == v1alpha1.ReasonEarlierWave && approvalIsDue
	add(NeverMaintained, held && !wasHeld && !forApproval)
	add(AwaitsApproval, held && !wasHeld && forApproval)
	add(NoLongerHeld, wasHeld && !held)
	add(GetsOtherTarget, !old.hasSameTargets(is))
	add(GetsOtherWave, old.Wave != is.Wave)
	_, order := a.Moved()
	add(StartsEarlier, order < 0 && !atOnce)
	add(StartsLater, order > 0)
	add(WaitsForAnotherReason, held && wasHeld && old.Reason != is.Reason)
	return shifts
}

func (p *Prospect) startsBy(t time.Time) bool {
	return p != nil && len(p.Starts) > 0 && !p.Starts[0].After(t)
}

// hasSameTargets goes only as far as both forecasts show them. One that ends in a wait may have more to come.
func (p *Prospect) hasSameTargets(other *Prospect) bool {
	short, long := p, other
	if len(short.Targets) > len(long.Targets) {
		short, long = long, short
	}
	return slices.Equal(short.Targets, long.Targets[:len(short.Targets)]) &&
		(len(short.Targets) == len(long.Targets) || short.Outlook == Later || short.Outlook == Never)
}

// Moved finds the first run that has another date. Order is negative if it starts earlier, and 0 if there is none.
// By is 0 where one side has it after the end of the forecast.
func (a Affected) Moved() (by time.Duration, order int) {
	old, is := a.Old.Starts, a.New.Starts
	for i := range min(len(old), len(is)) {
		if !old[i].Equal(is[i]) {
			return is[i].Sub(old[i]).Abs(), is[i].Compare(old[i])
		}
	}
	switch {
	case len(is) > len(old) && a.Old.Outlook == Later:
		return 0, -1
	case len(is) < len(old) && a.New.Outlook == Later:
		return 0, 1
	}
	return 0, 0
}
