package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/policy"
	"github.com/function-maintenance/function-maintenance/internal/target"
)

// maxTargets bounds the fleet's status.targets.
const maxTargets = 200

// interest is what a fleet has to do with one target.
type interest struct {
	track target.Track
	// top is true if the target is some instance's best, and so the one that a first wave takes.
	top bool
	// runs is true if an instance has the target.
	runs bool
	// succeeded counts the instances that we brought to it.
	succeeded int32
}

func (j *Judge) interests(items []*plan.Item) map[string]*interest {
	found := map[string]*interest{}
	for _, track := range j.catalog.Tracks {
		note := func(name string) *interest {
			if found[name] == nil {
				found[name] = &interest{track: track}
			}
			return found[name]
		}
		for _, item := range items {
			for i, name := range track.Choose(item).Upgrades {
				note(name).top = note(name).top || i == 0
			}
			for _, order := range item.Orders {
				if name := track.Get(order.To); name != "" && order.Kind == v1alpha1.RunUpgrade {
					note(name).top = true
				}
			}
			current := track.Get(item.Facts.Values)
			note(current).runs = true
			if change := item.Record.Change; change != nil && change.Outcome == v1alpha1.OutcomeSucceeded && track.Get(change.To) == current {
				note(current).succeeded++
			}
		}
	}
	delete(found, "")
	return found
}

// review brings the fleet's targets up to date with its instances.
func (j *Judge) review(items []*plan.Item) {
	members := map[string][]*plan.Item{}
	for _, item := range items {
		members[item.Status.Wave] = append(members[item.Status.Wave], item)
	}
	ailing := map[*plan.Item]bool{}
	interests := j.interests(items)
	for _, name := range slices.Sorted(maps.Keys(interests)) {
		if in := interests[name]; in.top || j.status(name) != nil || in.runs && len(j.policy.Rollout.Waves) > 0 {
			j.track(name).Succeeded = 0
			if j.policy.Rollout.SlowStart {
				j.track(name).Succeeded = min(in.succeeded, j.plan.Fleet.Status.Budget)
			}
			j.soak(name, in, members, ailing)
		}
	}
	for _, item := range items {
		if !ailing[item] {
			item.Status.UnhealthySince = nil
		}
	}
	j.prune(interests)
}

func (j *Judge) prune(interests map[string]*interest) {
	fleet := &j.plan.Fleet.Status
	for i := range fleet.Targets {
		fleet.Targets[i].Halted = j.halted(fleet.Targets[i].Target)
	}
	fleet.Targets = slices.DeleteFunc(fleet.Targets, func(t v1alpha1.TargetStatus) bool {
		in := interests[t.Target]
		// A failure outlives its target's absence: the source may be down, or the policy edited for a moment.
		if len(t.Failures) > 0 || t.WithdrawnAt != nil {
			return in == nil && !j.exists(t)
		}
		if in == nil {
			return fleet.SourceError == ""
		}
		progress := slices.ContainsFunc(t.Waves, func(w v1alpha1.WaveStatus) bool { return w.Ran || w.SoakingSince != nil })
		return !progress && (!in.top || t.Halted == "" && t.Succeeded == 0 && len(t.Waves) == 0)
	})
	if len(fleet.Targets) > maxTargets {
		slices.SortStableFunc(fleet.Targets, func(a, b v1alpha1.TargetStatus) int {
			return cmp.Compare(importance(b, interests[b.Target]), importance(a, interests[a.Target]))
		})
		fleet.Targets = fleet.Targets[:maxTargets]
	}
	slices.SortFunc(fleet.Targets, func(a, b v1alpha1.TargetStatus) int { return cmp.Compare(a.Target, b.Target) })

	fleet.Reason, fleet.Message = "", ""
	for _, t := range fleet.Targets {
		if in := interests[t.Target]; t.Halted != "" && in != nil && in.top {
			fleet.Reason, fleet.Message = v1alpha1.ReasonRolloutHalted, t.Halted
		}
	}
}

func importance(t v1alpha1.TargetStatus, in *interest) int {
	return slices.Index([]bool{in == nil, in != nil && !in.top && t.Halted == "", true}, true)
}

func (j *Judge) exists(t v1alpha1.TargetStatus) bool {
	_, isRevision := j.plan.Revision(t.Target)
	return isRevision || slices.ContainsFunc(j.plan.Fleet.Status.Versions, func(v v1alpha1.AvailableVersion) bool { return v.Version == t.Target })
}

// soak follows a target through the waves, up to the first that has not finished with it.
func (j *Judge) soak(name string, in *interest, members map[string][]*plan.Item, ailing map[*plan.Item]bool) {
	var waves []v1alpha1.WaveStatus
	reached := true
	for _, wave := range j.policy.Rollout.Waves {
		progress := waveStatus(j.status(name), wave.Name)
		if reached && !progress.Soaked {
			roll := rollCall{Judge: j, name: name, wave: wave, ailing: ailing}
			for _, item := range members[wave.Name] {
				roll.count(item, in.track)
			}
			roll.conclude(&progress, in.top)
		}
		if reached || progress.Ran || progress.Soaked {
			waves = append(waves, progress)
		}
		reached = reached && progress.Soaked
	}
	j.track(name).Waves = waves
}

// A rollCall finds how the members of one wave stand to one target.
type rollCall struct {
	*Judge
	name   string
	wave   policy.Wave
	ailing map[*plan.Item]bool

	proof, beyond, suspended, failed int
	// pending and unforgiven each name one member that the wave must wait for.
	pending, unforgiven string
	// since is when the last member got the target, or now where that is not known.
	since time.Time
}

func (r *rollCall) count(item *plan.Item, track target.Track) {
	standing, change := track.Standing(item, r.name), item.Record.Change
	blocked, isBlocked := item.Blocked(r.name)
	failedAt, failed := blocked.At, isBlocked && blocked.Reason != v1alpha1.ReasonReverted
	if at := slices.IndexFunc(r.status(r.name).Failures, func(f v1alpha1.TargetFailure) bool {
		return f.Instance == item.Key() && change != nil && f.Run == change.Run
	}); at >= 0 && (failed || standing == target.At) {
		failedAt, failed = r.status(r.name).Failures[at].At, true
	}
	ours := change != nil && track.Get(change.To) == track.Get(item.Facts.Values)
	run := item.Status.Run
	switch {
	case standing == target.Unrelated:
	case standing == target.Beyond:
		r.beyond++
		r.arrived(change, ours)
	case failed:
		if r.failed++; !r.decisions.forgiven(r.name, failedAt.Time) {
			r.unforgiven = cmp.Or(r.unforgiven, item.Key()+" (it failed)")
		}
	case item.Suspension(nil) != nil && run == nil:
		r.suspended++
	case standing == target.Behind, run != nil && run.Kind != v1alpha1.RunBackup && track.Get(run.To) != "":
		r.pending = cmp.Or(r.pending, item.Key())
	case item.Status.Failure != nil || item.Facts.Health.Unhealthy != "" || item.Facts.Health.FailedCheck != "":
		r.pending = cmp.Or(r.pending, item.Key()+" (it is unhealthy)")
		// While another run is changing the instance, its health is that run's business.
		if ours && r.wave.Soak > 0 && (run == nil || run.Kind == v1alpha1.RunBackup) {
			r.ail(item)
		}
	default:
		r.proof++
		r.arrived(change, ours)
	}
}

func (r *rollCall) arrived(change *plan.Change, ours bool) {
	at := r.plan.Now
	if ours {
		at = change.FinishedAt
	}
	if at.After(r.since) {
		r.since = at
	}
}

// ail counts an instance against the target once it has been unhealthy for stableFor.
func (r *rollCall) ail(item *plan.Item) {
	r.ailing[item] = true
	item.Status.UnhealthySince = cmp.Or(item.Status.UnhealthySince, r.plan.Time())
	if r.plan.Now.Sub(item.Status.UnhealthySince.Time) >= max(r.policy.Verify.StableFor, time.Second) {
		r.countFailure(item, item.Record.Change.Run, r.name)
	}
}

func (r *rollCall) conclude(progress *v1alpha1.WaveStatus, top bool) {
	progress.Ran = progress.Ran || r.proof > 0
	progress.Pending = r.pending
	if !progress.Ran {
		progress.Pending = cmp.Or(r.pending, r.unforgiven)
	}
	soak, unproven := r.wave.Soak, ""
	switch {
	case progress.Ran:
	case r.failed > 0:
		unproven = "it failed there, and was resumed"
	case r.beyond > 0 && !top:
		progress.Pending = cmp.Or(progress.Pending, "nobody: the wave went past this target without running it")
	case r.beyond > 0:
		unproven = "its instances run something newer"
	case r.suspended > 0:
		unproven = "all its instances on this release line are suspended"
	default:
		soak, unproven = 0, "it has no instance on this release line"
	}
	if progress.Unproven != "" && unproven == "" || progress.Pending != "" && !progress.Ran {
		progress.SoakingSince = nil // The time without proof does not count.
	}
	if progress.Unproven = ""; progress.Pending != "" {
		return
	}
	progress.Unproven = unproven
	if progress.SoakingSince == nil {
		progress.SoakingSince = &metav1.Time{Time: cmp.Or(r.since, r.plan.Now)}
	}
	progress.Soaked = r.plan.Now.Sub(progress.SoakingSince.Time) >= soak && r.halted(r.name) == ""
}
