package assess

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/wave"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

type targetInWave struct {
	target string
	wave   int
}

// status is that of a target, with the shorter soak that the next tick may be the first to store.
func (d *Dates) status(name string) *v1alpha1.TargetStatus {
	return lookup.Cached(d.statuses, name, func() *v1alpha1.TargetStatus {
		status := *cmp.Or(d.Plan.Fleet.Target(name), &v1alpha1.TargetStatus{})
		status.SoakAtMost = cmp.Or(status.SoakAtMost, d.ShortestSoak(name, d.Plan.Items))
		return &status
	})
}

// shortestRun is less than any upgrade takes.
func (d *Dates) shortestRun() time.Duration { return d.Policy.Verify.StableFor }

// awaitRollout puts a date off until the earlier waves, the canary, the notice and those who come first in a group let it come.
func (d *Dates) awaitRollout(date *Date, item *plan.Item) {
	order := date.Order
	for _, name := range plan.Targets(order.To) {
		if order.Skips(v1alpha1.GateWaves) || (&candidate{d.Assessor, item, order}).asksForLess(name) {
			continue
		}
		opens := d.opening(name, d.Waves.Of(item))
		date.putOff(v1alpha1.GateWaves, opens.At)
		date.Unless = cmp.Or(date.Unless, opens.Unless)
		if d.Waves.WaitsForCanary(order) {
			date.putOff(v1alpha1.GateWaves, d.canaryEnds(item, name))
		}
	}
	d.awaitNotice(date, item)
	if order.Skips(v1alpha1.GateSpread) || item.Changing() {
		return
	}
	for _, member := range d.Groups.Ahead(item, order) {
		if first := d.Of(member); first.Known() && member.Finished == nil {
			date.putOff(v1alpha1.GateSpread, first.At.Add(d.shortestRun()))
			date.Waits = true
		}
	}
}

// canaryEnds is when another instance's soak as the canary ends at the earliest. It is zero if there is no such instance.
func (d *Dates) canaryEnds(item *plan.Item, name string) time.Time {
	canary := d.Waves.CanaryOf(item.Status.Wave, name)
	soak, needed := d.Policy.CanarySoakIn(item.Status.Wave, d.status(name))
	if !needed || canary == nil || canary.Instance == item.Key() {
		return time.Time{}
	}
	if since := canary.SoakingSince; since != nil {
		return d.soakEnds(since.Time, soak, canary.Soaked)
	}
	return lookup.Cached(d.canaries, targetInWave{name, d.Waves.Of(item)}, func() time.Time {
		first := lookup.First(d.Plan.Items, func(other *plan.Item) bool { return other.Key() == canary.Instance })
		if first == nil {
			return time.Time{}
		}
		if start := d.towards(*first, name).At; !start.IsZero() {
			return start.Add(d.shortestRun() + soak)
		}
		d.soakBegins = d.soakBegins || justTook(*first, name)
		return time.Time{}
	})
}

// towards is the date of an instance's upgrade to a target, or the zero Date.
func (d *Dates) towards(item *plan.Item, name string) Date {
	dates := slices.DeleteFunc(slices.Clone(d.all(item)), func(date Date) bool { return !date.isOf(name) })
	afterLower := func(track target.Track) bool { return slices.Index(track.Choose(item).Upgrades, name) == 0 }
	if len(dates) == 0 && len(d.all(item)) > 0 && !item.Changing() && slices.ContainsFunc(d.Catalog.Tracks, afterLower) {
		return d.date(item, d.expedited(item, plan.Scheduled(d.Plan.ValuesOf(name))))
	}
	return soonest(dates...)
}

// justTook is true of an instance whose run to a target has ended in this Operation.
func justTook(item *plan.Item, name string) bool {
	return item.Finished != nil && slices.Contains(plan.Targets(item.Finished.To), name)
}

// soakEnds is zero for a soak that is over ahead of its time.
func (d *Dates) soakEnds(since time.Time, soak time.Duration, over bool) time.Time {
	if ends := since.Add(soak); !over || !ends.After(d.Plan.Now) {
		return ends
	}
	return time.Time{}
}

// unclaimedSoak is that of a canary which has yet to be chosen. The first instance that gets a slot is chosen.
func (d *Dates) unclaimedSoak(item *plan.Item, order plan.Order) (longest time.Duration) {
	for _, name := range plan.Targets(order.To) {
		soak, needed := d.Policy.CanarySoakIn(item.Status.Wave, d.status(name))
		if needed && d.FleetSize() > 1 && d.Waves.WaitsForCanary(order) && d.Waves.CanaryOf(item.Status.Wave, name) == nil {
			longest = max(longest, soak)
		}
	}
	return longest
}

// opening is when the waves before one can have finished with a target, at the earliest.
func (d *Dates) opening(name string, index int) Date {
	if index <= 0 {
		return Date{}
	}
	return lookup.Cached(d.openings, targetInWave{name, index}, func() Date {
		opens, earlier, status := d.opening(name, index-1), d.Policy.Rollout.Waves[index-1], d.status(name)
		progress := wave.Status(status, earlier.Name)
		soak := wave.PassesAfter(earlier, progress, status)
		if progress.Soaked || progress.SoakingSince != nil && progress.Pending == "" {
			opens.putOff(v1alpha1.GateWaves, d.soakEnds(plan.TimeOf(progress.SoakingSince), soak, progress.Soaked))
			return opens
		}
		last := d.lastStart(earlier.Name, name)
		opens.Unless = cmp.Or(opens.Unless, last.Unless)
		if progress.SoakingSince != nil {
			opens.putOff(v1alpha1.GateWaves, d.soakEnds(progress.SoakingSince.Time, soak, progress.Soaked))
		} else if !last.At.IsZero() {
			opens.putOff(v1alpha1.GateWaves, last.At.Add(max(d.owedSoak(name, index-1), soak)))
		}
		return opens
	})
}

// owedSoak is that of the empty waves just before one, which its first instance serves.
func (d *Dates) owedSoak(name string, index int) (owed time.Duration) {
	for _, earlier := range slices.Backward(d.Policy.Rollout.Waves[:index]) {
		if slices.ContainsFunc(d.Plan.Items, func(item *plan.Item) bool { return item.Status.Wave == earlier.Name }) {
			break
		}
		owed = max(owed, policy.ShortenedSoak(earlier.Soak, d.status(name)))
	}
	return owed
}

// lastStart is when the last member that a wave waits for can start with a target. At is zero if there is none.
func (d *Dates) lastStart(waveName, name string) (last Date) {
	var stuck *plan.Hold
	var ended, proof bool
	var rested Date
	for _, member := range d.Plan.Items {
		if member.Status.Wave != waveName || member.Suspension(nil) != nil {
			continue
		}
		change := member.Upgraded()
		ended = ended || justTook(member, name)
		proof = proof || change != nil && slices.Contains(plan.Targets(change.To), name)
		switch date := d.towards(member, name); {
		case date.Unless != nil && date.Unless.WaitsFor == plan.Operator:
			last.Unless = date.Unless
			last.putOff(v1alpha1.GateWaves, date.At)
		case date.Unless != nil:
			stuck = &plan.Hold{Gate: v1alpha1.GateWaves, Reason: v1alpha1.ReasonEarlierWave}
		case date.Known() && (date.Because == v1alpha1.GateRest || !d.restEnds(member, date.Order).IsZero()):
			rested = soonest(rested, date)
		case !member.ShownHold.Stuck() && !date.Order.Unchanged():
			last.putOff(v1alpha1.GateWaves, date.At)
		}
	}
	d.soakBegins = d.soakBegins || ended && last.At.IsZero()
	switch {
	case !last.At.IsZero() || proof || ended:
	case rested.Known():
		last.putOff(v1alpha1.GateWaves, rested.At) // The first to end its rest is the wave's proof.
	default:
		last.Unless = cmp.Or(last.Unless, stuck)
	}
	return last
}
