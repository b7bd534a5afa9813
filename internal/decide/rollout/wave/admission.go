// Package wave takes a target through the waves, and past the canary that stands in for a wave without proof.
//
// assign.go puts instances into waves, and admission.go says whether a wave may have a target, and needs an approval for it.
// soak.go says when a wave has proven a target, and unchanged.go which members prove nothing. canary.go and canary_soak.go have the canary.
package wave

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Waves are those of one policy, as its fleet has them.
type Waves struct {
	plan    *plan.Plan
	policy  *policy.Policy
	catalog *target.Catalog
	halts   halt.Halts
}

// New reads the waves from the plan's fleet.
func New(p *plan.Plan, pol *policy.Policy, catalog *target.Catalog, halts halt.Halts) *Waves {
	return &Waves{plan: p, policy: pol, catalog: catalog, halts: halts}
}

// Of is the index of an instance's wave.
func (w *Waves) Of(item *plan.Item) int { return w.policy.Rollout.WaveIndex(item.Status.Wave) }

func (w *Waves) status(name string) *v1alpha1.TargetStatus { return w.plan.Fleet.Target(name) }

// Status is how far a wave is with a target, which may be nil.
func Status(status *v1alpha1.TargetStatus, name string) v1alpha1.WaveStatus {
	progress := lookup.First(cmp.Or(status, &v1alpha1.TargetStatus{}).Waves, func(w v1alpha1.WaveStatus) bool { return w.Name == name })
	return *cmp.Or(progress, &v1alpha1.WaveStatus{Name: name})
}

// PassesAfter is how long a wave keeps a target. An empty one gives people some time to see a typing error in its selector.
func PassesAfter(wave policy.Wave, progress v1alpha1.WaveStatus, status *v1alpha1.TargetStatus) time.Duration {
	if progress.Unproven == noMembers {
		return policy.ShortenedSoak(min(wave.Soak, policy.CanarySoak), status)
	}
	return policy.ShortenedSoak(wave.Soak, status)
}

// Admission holds a target that an instance's wave may not have yet. The note tells of earlier waves that proved nothing.
func (w *Waves) Admission(item *plan.Item, name string) (hold *plan.Hold, note string) {
	waves, wave := w.policy.Rollout.Waves, w.Of(item)
	if len(waves) == 0 {
		return nil, ""
	}
	if wave < 0 {
		return plan.Queued(), ""
	}
	status := w.status(name)
	for _, earlier := range waves[:wave] {
		// The messages leave out who is pending: that changes often, and each change would rewrite every waiting record.
		switch progress := Status(status, earlier.Name); {
		case progress.Soaked && progress.LargerPending && w.NeedsApproval(item, earlier, name):
			return waveHold(v1alpha1.ReasonEarlierWave, "wave %s has not finished with %s where that is so large a change", earlier.Name, name), ""
		case progress.Soaked && progress.Unproven != "":
			note = cmp.Or(note, fmt.Sprintf("wave %s did not prove %s: %s", earlier.Name, name, progress.Unproven))
		case progress.Soaked:
		case progress.Unproven != "":
			return waveHold(v1alpha1.ReasonEarlierWave, "wave %s cannot prove %s (%s), and lets it pass unproven at %s",
				earlier.Name, name, progress.Unproven, text.Time(cmp.Or(progress.SoakingSince,
					w.plan.Time()).Add(PassesAfter(earlier, progress, status)))), ""
		case progress.SoakingSince != nil && progress.Pending == "":
			return waveHold(v1alpha1.ReasonEarlierWave, "%s soaks in wave %s until %s", name, earlier.Name,
				text.Time(progress.SoakingSince.Add(policy.ShortenedSoak(earlier.Soak, status)))), ""
		default:
			return advice.Word(waveHold(v1alpha1.ReasonEarlierWave, ""), "wave "+earlier.Name+" has not finished with "+name,
				advice.Status(w.policy.Name, "see how far it is")), ""
		}
	}
	if hold := w.Unapproved(item, name); hold != nil {
		return hold, ""
	}
	return nil, note
}

// NeedsApproval tells whether an instance's change to a target is as large as those that its wave wants approved.
func (w *Waves) NeedsApproval(item *plan.Item, wave policy.Wave, name string) bool {
	return w.isLarge(wave, item.Version(), name)
}

func bySize(wave policy.Wave) bool {
	return wave.Approval == version.Minor || wave.Approval == version.Major
}

func (w *Waves) isLarge(wave policy.Wave, current, name string) bool {
	if !bySize(wave) {
		return wave.Approval != ""
	}
	from, _ := w.catalog.Parse(current)
	to, err := w.catalog.Parse(name)
	_, isRevision := w.plan.Revision(name)
	return err == nil && !isRevision && (!version.SameMajor(from, to) || wave.Approval == version.Minor && !version.SameMinor(from, to))
}

// AwaitsApproval tells whether an instance's change to a target lacks an approval, in its own wave or in an earlier one.
func (w *Waves) AwaitsApproval(item *plan.Item, name string) bool {
	waves := w.policy.Rollout.Waves
	return slices.ContainsFunc(waves[:min(w.Of(item)+1, len(waves))], func(wave policy.Wave) bool {
		return w.NeedsApproval(item, wave, name) && w.ApprovalOf(wave.Name, name) == nil
	})
}

// Unapproved holds a target that needs an approval for an instance's wave, and has none.
func (w *Waves) Unapproved(item *plan.Item, name string) *plan.Hold {
	wave := w.WaveToApprove(item, name)
	if wave == "" {
		return nil
	}
	return advice.Word(waveHold(v1alpha1.ReasonApprovalNeeded, ""), "wave "+wave+" needs approval for "+name,
		advice.Offer{Purpose: "approve it", Command: advice.Plugin("rollout", "approve", w.policy.Name, name)})
}

// ApprovalOf finds the approval that lets a target into a wave, or returns nil.
func (w *Waves) ApprovalOf(wave, name string) *v1alpha1.Action {
	admits := func(a v1alpha1.Approval) bool {
		return (a.Wave == "" || a.Wave == wave) && w.halts.Matches(a.Target, name)
	}
	if at := slices.IndexFunc(w.plan.Fleet.Spec.Approve, admits); at >= 0 {
		return new(audit.OfApproval(w.plan.Fleet.Spec.Approve[at], "", w.policy.Zone))
	}
	if at := slices.IndexFunc(w.policy.Spec.Rollout.Approve, admits); at >= 0 {
		return new(audit.OfApproval(w.policy.Spec.Rollout.Approve[at], v1alpha1.SourceGit, w.policy.Zone))
	}
	return nil
}

func waveHold(reason v1alpha1.Reason, format string, args ...any) *plan.Hold {
	return plan.Waitf(v1alpha1.GateWaves, reason, format, args...)
}
