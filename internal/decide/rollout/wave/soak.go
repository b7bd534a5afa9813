package wave

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/failure"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// soak follows a target through the waves, up to the first that has not finished with it.
func (f *follower) soak(name string, use *targetUse, members map[string][]*plan.Item) {
	if failure.AllHeld(f.plan, f.policy) {
		return // That says nothing about any wave.
	}
	var waves []v1alpha1.WaveStatus
	reached := true
	for i, wave := range f.policy.Rollout.Waves {
		progress := Status(f.status(name), wave.Name)
		// A wave that has proved the target stays finished. One that passed without proof is judged again, because it may have a new member.
		if reached && !health.Proved(progress) {
			tally := waveTally{follower: f, name: name, wave: wave, last: i == len(f.policy.Rollout.Waves)-1, track: use.track,
				empty: len(members[wave.Name]) == 0}
			// A member for which the target is a larger change must not keep it from those for which it is a patch.
			patchWaits := bySize(wave) && f.wantedAsPatch(name, use.track, i)
			for _, item := range members[wave.Name] {
				if !patchWaits || use.track.Standing(item, name) != target.Behind || f.Unapproved(item, name) == nil {
					tally.count(item)
				}
			}
			// A wave whose only member stands in for an earlier wave must not finish before that one's soak.
			if canary := f.CanaryOf(wave.Name, name); canary != nil && !canary.Soaked {
				tally.pending = cmp.Or(tally.pending, canary.Instance)
			}
			tally.conclude(&progress, use.top)
			if use.top {
				tally.tellStall(progress)
			}
		}
		progress.LargerPending = bySize(wave) && progress.Soaked && i < len(f.policy.Rollout.Waves)-1 &&
			slices.ContainsFunc(members[wave.Name], func(item *plan.Item) bool { return f.provesLarger(item, wave, name, use.track) })
		progress.Unapproved = reached && (progress.Pending != "" || progress.LargerPending) &&
			slices.ContainsFunc(members[wave.Name], func(item *plan.Item) bool { return f.WaveToApprove(item, name) != "" })
		if reached || progress.Ran {
			waves = append(waves, progress)
		}
		reached = reached && progress.Soaked
	}
	f.plan.KeepTarget(name).Waves = waves
}

// wantedAsPatch tells whether an instance after a wave could take a target as a change that this wave would not have approved.
func (f *follower) wantedAsPatch(name string, track target.Track, wave int) bool {
	return slices.ContainsFunc(f.plan.Items, func(item *plan.Item) bool {
		return f.Of(item) > wave && !f.NeedsApproval(item, f.policy.Rollout.Waves[wave], name) &&
			slices.Contains(track.Choose(item).Upgrades, name)
	})
}

// provesLarger is true of a member that has yet to take a target, or to soak on it, as a change that needs an approval.
func (f *follower) provesLarger(item *plan.Item, wave policy.Wave, name string, track target.Track) bool {
	if run := item.Status.Run; run != nil && run.To.Version == name {
		return f.isLarge(wave, run.From.Version, name)
	}
	if change := item.Upgraded(); change != nil && change.To.Version == name {
		return item.Soaking(f.plan.Now) && f.isLarge(wave, change.From.Version, name)
	}
	return f.NeedsApproval(item, wave, name) && slices.Contains(track.Choose(item).Upgrades, name) &&
		(f.ApprovalOf(wave.Name, name) == nil || item.Suspension(nil) == nil &&
			f.members.Trouble(item, plan.Scheduled(f.plan.ValuesOf(name))) == nil)
}

// A waveTally finds how the members of one wave stand to one target.
type waveTally struct {
	*follower
	name  string
	wave  policy.Wave
	last  bool
	track target.Track
	// empty is true of a wave without members.
	empty bool

	proof, beyond, suspended, failed, unchanged int
	// pending names a member that the wave must wait for.
	pending string
	// stuck names one that needs a person. The wave waits for it only while it has no other proof.
	stuck string
	// resting is true if a member that it may go on without needs only time.
	resting bool
	// unproven is a member whose upgrade was inconclusive.
	unproven *plan.Item
	// since is when the last member got the target, or now where that is not known.
	since time.Time
	// blind is true if an outage or a missing metric hides the health of a member in its soak.
	blind bool
	// drained is true if a member may be without traffic. That time is no soak, unless another member is proof.
	drained bool
}

func (r *waveTally) count(item *plan.Item) {
	standing, run := r.standing(item), item.Status.Run
	// To the revision that it leaves, an unchanged hotfix is no move.
	moving := run != nil && r.track.Get(run.To) != "" && (!item.MovingUnchanged() || run.To.Revision == r.name)
	if standing == target.Unrelated {
		// An instance whose line cannot be read may well be on this one.
		if fault := r.track.Choose(item).Fault; fault != nil && item.Suspension(nil) == nil {
			r.stuck = cmp.Or(r.stuck, because(item, fault.Reason))
		}
		return
	}
	switch failure := r.failureOn(item, standing); {
	case failure != nil:
		r.failed++
		if !r.halts.Forgiven(r.name, failure.At.Time) {
			r.stuck = cmp.Or(r.stuck, because(item, v1alpha1.ReasonVerificationFailed))
		}
	case moving && (standing != target.Beyond || r.track.Get(run.From) != r.name):
		r.pending = cmp.Or(r.pending, item.Key())
	case moving:
		r.beyond++ // It is leaving the target for a newer one, whose run answers for its health.
	case standing == target.At && r.provesNothing(item):
		r.unchanged++
	case run != nil && run.Restore != nil && item.Sleeps():
		r.pending = cmp.Or(r.pending, item.Key()) // It is we who have stopped it, and only for its restore.
	case item.Status.Failure != nil && item.Status.Failure.RunningValue != nil && item.Sleeps():
		r.stuck = cmp.Or(r.stuck, because(item, item.Status.Failure.Reason)) // Our restore has left it stopped.
	case standing == target.Behind:
		r.behind(item)
	default:
		r.arrived(item, standing)
	}
}

func because(item *plan.Item, reason v1alpha1.Reason) string {
	return item.Key() + " (" + string(reason) + ")"
}

// failureOn is the failure that keeps a member from proving the target, if there is one.
func (r *waveTally) failureOn(item *plan.Item, standing target.Standing) *v1alpha1.TargetFailure {
	blocked, isBlocked := item.Blocked(r.name)
	isBlocked = isBlocked && blocked.Reason != v1alpha1.ReasonReverted && standing != target.Beyond
	change, status := item.Record.Change, r.status(r.name)
	// A failure of an earlier attempt, which a resume may have forgiven, must not stand in for the rollback of this one.
	var attempt time.Time
	if change != nil && leaves(item, r.track, r.name, change.From, change.To) {
		attempt = change.UpgradedAt
	}
	for i, failure := range slices.Backward(status.Failures) {
		if failure.Instance == item.Key() && (isBlocked && !failure.At.Time.Before(attempt) ||
			standing == target.At && change != nil && failure.Run == change.Run) {
			return &status.Failures[i]
		}
	}
	if !isBlocked || r.last || change == nil || change.Kind != v1alpha1.RunRollback {
		return nil
	}
	if change.By == v1alpha1.BySoak {
		return r.failures.FailAfterRun(item, r.plan.ValuesOf(r.name), change.FinishedAt, "was rolled back with its wave")
	}
	// A person has rolled it back while later waves were waiting for it.
	return r.failures.FailAfterRun(item, r.plan.ValuesOf(r.name), change.FinishedAt, "was rolled back on request in its soak")
}

// watched is true of a member that we brought to the target, and whose ill health still counts against it.
func (r *waveTally) watched(item *plan.Item, standing target.Standing) bool {
	return standing == target.At && r.isOurs(item) && item.Watched(r.plan.Now) && !item.FailedInUpkeep()
}

func (r *waveTally) isOurs(item *plan.Item) bool {
	change := item.Record.Change
	return change != nil && r.track.Get(change.To) == r.inEffect(item)
}

func (r *waveTally) arrived(item *plan.Item, standing target.Standing) {
	r.drained = r.drained || r.mayBeDrained(item) || item.Sleeps()
	switch run := item.Status.Run; {
	case item.Stopped():
		r.suspended++
		return
	case health.Is(plan.Unhealthy, item, health.InSoak):
		// In a run, its health is that run's business.
		if member := because(item, v1alpha1.ReasonUnhealthy); item.Changing() || r.watched(item, standing) {
			r.pending = cmp.Or(r.pending, member)
		} else {
			r.stuck = cmp.Or(r.stuck, member)
		}
		return
	case health.Is(plan.Unknown, item, health.InSoak):
		// It is no proof, and no failure.
		signal, member := health.Of(item, health.InSoak), item.Key()+" (its health is unknown)"
		if item.ReleaseInconclusive() && run == nil {
			r.unproven = cmp.Or(r.unproven, item)
		}
		// After its watch, the wave waits for it only while it has no other proof.
		awaited := r.watched(item, standing) && !item.Status.Accepted || item.ReleaseInconclusive()
		if run != nil || signal.Excused || awaited && item.Record.Change != nil && r.plan.Now.Before(item.Record.Change.WatchEndsAt()) {
			hidden := (signal.Excused || signal.Declared || signal.Source == plan.FromMetric) && !signal.Unasked
			r.pending, r.blind = cmp.Or(r.pending, member), r.blind || hidden || item.ReleaseInconclusive()
		} else {
			r.stuck = cmp.Or(r.stuck, member)
		}
		return
	case r.mayBeDrained(item):
		r.stuck = cmp.Or(r.stuck, because(item, v1alpha1.ReasonHookFailed))
		return
	case item.Status.Accepted:
		r.stuck = cmp.Or(r.stuck, item.Key()+" (accepted without its metrics)")
		return
	case item.Facts.ScaledToZero:
		r.suspended++ // It is Ready without running the release.
		return
	case standing == target.At:
		r.proof++
	default:
		r.beyond++
	}
	at := r.plan.Now
	if r.isOurs(item) {
		at = cmp.Or(item.Record.Change.VerifiedAt(), item.Record.Change.FinishedAt)
	}
	r.since = plan.Latest(r.since, at)
}

func (r *waveTally) conclude(progress *v1alpha1.WaveStatus, top bool) {
	if r.proof > 0 && !progress.Ran {
		progress.Ran, progress.SoakingSince = true, nil // The time without proof does not count.
	}
	// A target that has begun to pass goes on with that, or each newer release would undo it.
	top = top || progress.Unproven == runNewer
	proven := progress.Ran && r.proof+r.beyond > 0
	r.blind = r.blind || r.drained && !proven
	r.pause(progress)
	progress.Pending, progress.Without, progress.Unproven, progress.Soaked = r.pending, "", "", false
	soak := policy.ShortenedSoak(r.wave.Soak, r.status(r.name))
	switch {
	case proven:
		progress.Without = r.stuck
	case r.stuck != "":
		progress.Pending, progress.SoakingSince = cmp.Or(r.pending, r.stuck), nil
	case r.failed > 0:
		progress.Ran, progress.Unproven = false, "it failed there, and was resumed"
	case r.beyond > 0 && !top:
		progress.Pending = cmp.Or(r.pending, "no instance of the wave ran this target; they all run something newer")
	case r.beyond > 0:
		progress.Unproven = runNewer
	case r.suspended > 0:
		progress.Unproven = "all its instances on this release line are suspended"
	case progress.Ran:
		progress.Unproven = "the instances that ran it left the wave during the soak"
	case r.unchanged > 0:
		soak, progress.Unproven = 0, changedNothing
	case r.empty:
		progress.Unproven = noMembers
		soak = PassesAfter(r.wave, *progress, r.status(r.name))
	default:
		soak, progress.Unproven = 0, "it has no instance on this release line"
	}
	if progress.Pending != "" {
		progress.Unproven = ""
		if !progress.Ran {
			progress.SoakingSince = nil
		}
		return
	}
	if progress.SoakingSince == nil {
		progress.SoakingSince = &metav1.Time{Time: cmp.Or(r.since, r.plan.Now)}
	}
	progress.Soaked = r.plan.Now.Sub(progress.SoakingSince.Time) >= soak && r.halts.Why(r.name) == ""
}

// pause keeps the time in which a member's health was hidden from counting as soak.
func (r *waveTally) pause(progress *v1alpha1.WaveStatus) {
	switch paused := progress.PausedAt; {
	case r.blind && r.wave.Soak > 0:
		progress.PausedAt = cmp.Or(paused, r.plan.Time())
	case paused == nil, !r.plan.Can.Oversee(), r.pending != "" && progress.SoakingSince == nil:
	case progress.SoakingSince == nil:
		progress.PausedAt, r.since = nil, r.plan.Now
	default:
		progress.PausedAt, progress.SoakingSince = nil, &metav1.Time{Time: progress.SoakingSince.Add(r.plan.Now.Sub(paused.Time))}
	}
}

// behind counts a member that has yet to take the target. The wave waits for it unless it is stuck.
func (r *waveTally) behind(item *plan.Item) {
	choice := r.track.Choose(item)
	none, idle := choice.NoTarget, len(choice.Upgrades) == 0 && !item.HasReleaseOrder() && choice.Fault == nil
	var trouble *plan.Hold
	switch {
	case item.Suspension(nil) != nil, none.Suspends():
		r.suspended++
		return
	case item.Changing() && !plan.IsUpkeep(item.Status.Run.To):
	case idle && staysForGood(none):
		return
	case idle && none.Stuck():
		trouble = none
	default:
		trouble = r.members.Trouble(item, plan.Scheduled(r.plan.ValuesOf(r.name)))
	}
	switch failure := item.Status.Failure; {
	case trouble == nil:
		r.pending = cmp.Or(r.pending, item.Key())
	case failure != nil:
		r.stuck = cmp.Or(r.stuck, because(item, failure.Reason))
	default:
		r.stuck, r.resting = cmp.Or(r.stuck, because(item, trouble.Reason)), r.resting || trouble.Is(v1alpha1.ReasonResting)
	}
}

// staysForGood is true where an instance has no target because of its own rules, so that no wave waits for it.
func staysForGood(noTarget *plan.Hold) bool {
	return noTarget == nil || noTarget.Is(v1alpha1.ReasonNotAllowed) || noTarget.PassesOver && !noTarget.Is(v1alpha1.ReasonNewerOffPath)
}
