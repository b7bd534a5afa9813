package pipeline

import (
	"cmp"
	"hash/crc32"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	// MaxEachMinute is the number of policies up to which each gets a tick a minute, and its watches.
	// More of them would keep Crossplane's one core busy, and each watch costs it a hundred workers.
	MaxEachMinute = 100
	// MaxHurried is how many policies with work to do tick each minute in a larger cluster.
	MaxHurried = 50
	// largeFleet is the size above which a policy keeps its usual Operations. Its idle ticks end early.
	largeFleet = 500
	// drift lets ticks that have once come together, as after a restart of Crossplane, move apart again.
	drift = 30
)

// A Share is one policy's part of Crossplane's time. The zero value is that in a cluster with few policies.
type Share struct {
	// Sparing is true of a policy that has only the watches which it asks for, and whose tick asks the API server for little.
	Sparing bool
	// Every is the time between its ticks, unless it has a schedule. It is zero for the default.
	Every time.Duration
}

// The urgencies of a fleet's work.
const (
	repairing = iota
	requested
	running
	starting
	resting
)

// urgencyOf takes nil for a policy that has yet to tick.
func urgencyOf(fleet *v1alpha1.FleetStatus) int {
	switch {
	case fleet == nil:
		return starting
	case plan.StandsStill(fleet.Reason) && len(fleet.Slots) == 0:
		return resting
	case slices.ContainsFunc(fleet.Slots, func(slot v1alpha1.Slot) bool { return plan.Is(slot.Kind, plan.Repair) }):
		return repairing
	case slices.ContainsFunc(fleet.Requests, func(r v1alpha1.Request) bool { return r.Progress.InFlight+r.Progress.Pending > 0 }):
		return requested
	case len(fleet.Slots)+len(fleet.Rehearsals) > 0:
		return running
	case fleet.Reasons[v1alpha1.ReasonQueued] > 0, fleet.Reason == v1alpha1.ReasonShortOfTime:
		return starting
	}
	return resting
}

// A Load is all that Shares needs of a fleet.
type Load struct {
	urgency int
	large   bool
}

// LoadOf reduces a fleet.
func LoadOf(fleet *v1alpha1.FleetStatus) Load {
	return Load{urgency: urgencyOf(fleet), large: fleet.Counts.Instances > largeFleet}
}

// Shares spaces the ticks out so that Crossplane keeps up. Policies are those that tick, and loads has those with a fleet.
func Shares(policies []string, loads map[string]Load) map[string]Share {
	if len(policies) <= MaxEachMinute {
		return nil
	}
	loadOf := func(name string) Load {
		if load, known := loads[name]; known {
			return load
		}
		return Load{urgency: urgencyOf(nil)}
	}
	small := slices.DeleteFunc(slices.Clone(policies), func(name string) bool { return loadOf(name).large })
	slices.SortFunc(small, func(a, b string) int { return cmp.Or(loadOf(a).urgency-loadOf(b).urgency, cmp.Compare(a, b)) })
	gap := min(time.Duration((len(policies)+MaxEachMinute-1)/MaxEachMinute)*time.Minute, MaxGap)
	shares := map[string]Share{}
	for i, name := range small {
		share := Share{Sparing: true}
		if i >= MaxHurried || loadOf(name).urgency == resting {
			share.Every = gap - time.Duration(crc32.ChecksumIEEE([]byte(name))%drift)*time.Second
		}
		shares[name] = share
	}
	return shares
}

func (s Share) applyTo(o Options) Options {
	if o.Sparing = s.Sparing; o.Schedule == "" && s.Every > 0 {
		o.Schedule = "@every " + s.Every.String()
	}
	return o
}

// Fitting keeps the ticks frequent enough for a policy's windows.
func (s Share) Fitting(pol *policy.Policy, now time.Time) Share {
	if s.Every == 0 {
		return s
	}
	if window := ShortestWindow(pol, now); window > 0 {
		s.Every = min(s.Every, max((window/TicksPerRun).Truncate(time.Minute), time.Minute))
	}
	return s
}
