package plan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
)

// A Change is a past run that wrote to the instance.
type Change struct {
	Run          string           `json:"run,omitempty"`
	Kind         v1alpha1.RunKind `json:"kind"`
	From         v1alpha1.Values  `json:"from"`
	To           v1alpha1.Values  `json:"to"`
	Outcome      v1alpha1.Outcome `json:"outcome"`
	FinishedAt   time.Time        `json:"at"`
	Inconclusive bool             `json:"inconclusive,omitempty"`
	// VerifiedLateAt is when evidence came for a run that had ended without it. ArrivedLateAt is the same for its arrival alone.
	VerifiedLateAt time.Time `json:"verifiedLateAt,omitzero"`
	ArrivedLateAt  time.Time `json:"arrivedLateAt,omitzero"`
	// Soak and Watch count from FinishedAt.
	Soak  time.Duration `json:"soak,omitempty"`
	Watch time.Duration `json:"watch,omitempty"`
	// Unarrived is true of an inconclusive change while nothing has shown that the service has it.
	Unarrived bool `json:"unarrived,omitempty"`
	// Redated is true of an instance whose conditions get a new time on each reconcile.
	Redated bool `json:"redated,omitempty"`
	// Removed lists the kinds of composed resource that a revision has removed.
	Removed []string `json:"removed,omitempty"`
	// UpgradedAt is set only for a rollback. It is when the upgrade that it undoes began.
	UpgradedAt time.Time `json:"upgradedAt,omitzero"`
	// By is set only where a soak asked for the run.
	By string `json:"by,omitempty"`
	// Backup is set only while onSoakFailure may have to undo the run. Tried is true once it has had its attempt.
	Backup *v1alpha1.Backup `json:"backup,omitempty"`
	Tried  bool             `json:"tried,omitempty"`
	// OtherField is true if the policy no longer names the field that the run wrote.
	OtherField bool `json:"otherField,omitempty"`
	// Unchanged is true of the run of an unchanged hotfix. It has no soak, and is watched only while it stays failed.
	Unchanged bool `json:"unchanged,omitempty"`
}

// IsChange is true of an upgrade or a rollback whose write has landed.
// The run of an unchanged hotfix is one only if it has left the instance Failed, so the change before it keeps its soak and its watch.
func IsChange(run v1alpha1.PastRun) bool {
	return run.WrittenAt != nil && KindOf(run.Kind).MovesRelease && (!run.Unchanged() || run.Outcome == v1alpha1.OutcomeFailed)
}

// CountsAgainstTarget is true of an upgrade or a task whose failure, if it is one, is its target's.
func CountsAgainstTarget(run *v1alpha1.RunSummary) bool {
	return Is(run.Kind, Planned) && run.WrittenAt != nil && !run.Inconclusive && run.To.Settings.IsZero()
}

// ChangeOf has no soak and no watch yet.
func ChangeOf(run v1alpha1.PastRun) Change {
	change := Change{Run: run.ID, Kind: run.Kind, From: run.From, To: run.To, Outcome: run.Outcome, FinishedAt: run.FinishedAt.Time,
		Inconclusive: run.Inconclusive, Unarrived: run.Inconclusive && run.Evidence.ArrivedAt == nil,
		Redated: run.Evidence.Redated, Removed: run.Evidence.Removed, Unchanged: run.Unchanged()}
	if run.RequestedBy == v1alpha1.BySoak {
		change.By = run.RequestedBy
	}
	return change
}

// VerifiedAt is when the change was found to work. It is zero if it never was.
func (c *Change) VerifiedAt() time.Time {
	if c.Outcome == v1alpha1.OutcomeSucceeded {
		return c.FinishedAt
	}
	return c.VerifiedLateAt
}

// SoakEndsAt is the time from which nothing undoes the change by itself.
func (c *Change) SoakEndsAt() time.Time { return c.FinishedAt.Add(c.Soak) }

// WatchEndsAt is the time from which ill health no longer counts against its target.
func (c *Change) WatchEndsAt() time.Time { return c.FinishedAt.Add(c.Watch) }

// Upgraded is the last change, if that is an upgrade whose values the instance still runs. Otherwise it is nil.
func (i *Item) Upgraded() *Change {
	if change := i.Record.Change; change != nil && change.Kind == v1alpha1.RunUpgrade && !i.Facts.Unselected && i.Runs(change.To) {
		return change
	}
	return nil
}

// Soaking tells whether the instance is in the soak of our last upgrade.
func (i *Item) Soaking(now time.Time) bool {
	change := i.Upgraded()
	return change != nil && now.Before(change.SoakEndsAt())
}

// Watched tells whether the instance is in the watch of our last upgrade, has been unhealthy since then, or has yet to show its arrival.
func (i *Item) Watched(now time.Time) bool {
	change := i.Upgraded()
	// The fact is about the change that Select has read, and a run may have ended with another since.
	fell := i.Facts.FellInWatch && (i.Finished == nil || !IsChange(*i.Finished))
	return change != nil && (now.Before(change.WatchEndsAt()) || fell || i.Status.UnhealthySince != nil || change.Unarrived && i.ReleaseInconclusive())
}

// Target finds a target on the fleet, or returns nil.
func (f *Fleet) Target(name string) *v1alpha1.TargetStatus { return TargetOn(&f.Status, name) }

// TargetOn is Target for those who have only the status.
func TargetOn(fleet *v1alpha1.FleetStatus, name string) *v1alpha1.TargetStatus {
	return lookup.First(fleet.Targets, func(t v1alpha1.TargetStatus) bool { return t.Target == name })
}

// KeepTarget finds a target on the fleet, and adds it if it is missing. The pointer is good until the next call.
func (p *Plan) KeepTarget(name string) *v1alpha1.TargetStatus {
	if p.Fleet.Target(name) == nil {
		_, isRevision := p.Revision(name)
		p.Fleet.Status.Targets = append(p.Fleet.Status.Targets, v1alpha1.TargetStatus{Target: name, Revision: isRevision})
	}
	return p.Fleet.Target(name)
}

// Follow gives a change its soak and its watch: the longest that one of its targets has in the instance's wave.
func (c *Change) Follow(fleet *Fleet, soakAndWatch func(string, *v1alpha1.TargetStatus) (time.Duration, time.Duration), wave string) {
	for _, name := range Targets(c.To) {
		soak, watch := soakAndWatch(wave, fleet.Target(name))
		c.Soak, c.Watch = max(c.Soak, soak), max(c.Watch, watch)
	}
	if c.Unchanged {
		c.Soak = 0
	}
}

// Stored is the change of a run as a record keeps it. The history has what only people read.
func (c *Change) Stored(run v1alpha1.PastRun) *v1alpha1.Change {
	stored := &v1alpha1.Change{PastRun: Essentials(run), SoakEndsAt: metav1.NewTime(c.SoakEndsAt()), WatchEndsAt: metav1.NewTime(c.WatchEndsAt())}
	if at := c.VerifiedAt(); !at.IsZero() {
		stored.VerifiedAt = &metav1.Time{Time: at}
	}
	if !c.ArrivedLateAt.IsZero() {
		stored.Evidence.ArrivedAt = &metav1.Time{Time: c.ArrivedLateAt}
	}
	return stored
}

// Essentials leaves out of a run what no decision reads.
func Essentials(run v1alpha1.PastRun) v1alpha1.PastRun {
	run.Message, run.Note, run.Justification, run.Hooks, run.Phases, run.Actions = "", "", "", nil, nil, nil
	run.Previous = ""
	return run
}

// TriedUndo is true of a rollback of onSoakFailure that has had its attempt, and has written nothing.
func TriedUndo(run v1alpha1.PastRun) bool {
	return run.RequestedBy == v1alpha1.BySoak && run.Outcome != v1alpha1.OutcomeCancelled && run.WrittenAt == nil
}

// VerifiedLate notes that a change which had failed, or was inconclusive, works after all. Its watch begins anew, but its soak does not.
func (i *Item) VerifiedLate(now time.Time, watchFor time.Duration) {
	if change := i.Record.Change; change != nil && change.Outcome == v1alpha1.OutcomeFailed && change.VerifiedLateAt.IsZero() && i.Has(change.To) &&
		!i.FailedInUpkeep() {
		late := *change
		late.VerifiedLateAt, late.Watch = now, now.Sub(change.FinishedAt)+max(watchFor, change.Soak)
		if late.Unchanged {
			late.Watch = 0
		}
		i.Record.Change = &late
	}
}

// AwaitsCanary tells whether a target waits for this instance as its canary.
func (f *Fleet) AwaitsCanary(item *Item) bool {
	return slices.ContainsFunc(f.Status.Targets, func(t v1alpha1.TargetStatus) bool {
		return slices.ContainsFunc(t.Canaries, func(c v1alpha1.Canary) bool { return !c.Soaked && c.Instance == item.Key() })
	})
}
