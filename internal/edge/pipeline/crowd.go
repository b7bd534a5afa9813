package pipeline

import (
	"cmp"
	"hash/crc32"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	// MaxEachMinute is the number of policies up to which each gets a tick a minute, and its watches.
	// More of them would keep Crossplane's one core busy, and each watch costs it a hundred workers.
	MaxEachMinute = 100
	// MaxHurried is how many policies with work to do tick each minute in a larger cluster.
	MaxHurried = 50
	// drift lets ticks that have once come together, as after a restart of Crossplane, move apart again.
	drift = 30
	// turnLasts is how long equally urgent policies keep their order. Each new order rewrites some of their Operations.
	turnLasts = time.Hour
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
	running
	requested
	starting
	resting
)

func urgencyOf(fleet *v1alpha1.FleetStatus, rollsBack bool) int {
	open := func(r v1alpha1.Request) bool { return r.Progress.InFlight+r.Progress.Pending > 0 }
	switch {
	case plan.StandsStill(fleet.Reason) && len(fleet.Slots) == 0:
		return resting
	case rollsBack, slices.ContainsFunc(fleet.Slots, func(slot v1alpha1.Slot) bool { return plan.Is(slot.Kind, plan.Repair) }),
		slices.ContainsFunc(fleet.Requests, func(r v1alpha1.Request) bool { return open(r) && (r.Rollback != nil || r.Restore != nil) }):
		return repairing
	case len(fleet.Slots)+len(fleet.Rehearsals) > 0:
		return running
	case slices.ContainsFunc(fleet.Requests, open):
		return requested
	case fleet.Reasons[v1alpha1.ReasonQueued] > 0, fleet.Reason == v1alpha1.ReasonShortOfTime:
		return starting
	}
	return resting
}

// A Load is all that Shares needs of a fleet.
type Load struct {
	urgency int
	// large is true of a fleet whose idle ticks end early, so it keeps its usual Operations.
	large bool
}

// LoadOf reduces a fleet. Only its records tell whether a run rolls back, because that keeps the slot of its upgrade.
func LoadOf(fleet *v1alpha1.FleetStatus, rollsBack bool) Load {
	return Load{urgency: urgencyOf(fleet, rollsBack), large: fleet.Counts.Instances > plan.LargeFleet}
}

// Ticking names the policies whose ticks are made in the cluster, and counts all that have a tick.
func (c *Cluster) Ticking(policies []string, readable []*v1alpha1.MaintenancePolicy) (made []string, all int) {
	asks := map[string]bool{}
	for _, stored := range readable {
		asks[stored.Name] = stored.Spec.Operations != nil
	}
	for _, name := range policies {
		switch asked, known := asks[name]; {
		case c.fromGit.Has(maintained{name, cluster.CronOperation.Kind}), !known && c.HasOperations(name):
			all++
		case asked:
			made, all = append(made, name), all+1
		}
	}
	return made, all
}

// Shares spaces the ticks out so that Crossplane keeps up. Made and all are from Ticking, and loads has the policies with a fleet.
func Shares(made []string, all int, loads map[string]Load, now time.Time) map[string]Share {
	if all <= MaxEachMinute {
		return nil
	}
	loadOf := func(name string) Load {
		if load, known := loads[name]; known {
			return load
		}
		return Load{urgency: starting}
	}
	small := slices.DeleteFunc(slices.Clone(made), func(name string) bool { return loadOf(name).large })
	lots := map[string]string{}
	for _, name := range small {
		lots[name] = names.Hash(name, text.Time(now.Truncate(turnLasts)))
	}
	slices.SortFunc(small, func(a, b string) int {
		return cmp.Or(loadOf(a).urgency-loadOf(b).urgency, cmp.Compare(lots[a], lots[b]))
	})
	gap := min(time.Duration((all+MaxEachMinute-1)/MaxEachMinute)*time.Minute, plan.MaxGap)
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
