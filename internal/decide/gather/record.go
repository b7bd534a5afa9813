package gather

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A past reads what a record remembers of an instance, and what people have since asked for or cleared.
type past struct {
	scope
	neighbours *Neighbours
	// unsent indexes the ledger's Events.
	unsent sets.Set[string]
}

// outdated is the fingerprint of a record that must be written whatever its status.
const outdated = "outdated"

// amongOthers has the gates of the reasons that only the whole fleet can show.
var amongOthers = map[v1alpha1.Reason]v1alpha1.Gate{
	v1alpha1.ReasonGroupBusy: v1alpha1.GateSpread, v1alpha1.ReasonEarlierInGroup: v1alpha1.GateSpread,
	v1alpha1.ReasonBudgetFull: v1alpha1.GateBudget, v1alpha1.ReasonRolloutStalled: v1alpha1.GateHooks,
	v1alpha1.ReasonCopyLeft: v1alpha1.GateRehearsal,
}

// readRecord keeps what outlasts an Operation, and clears what each decides anew. It returns the past runs and the last change.
func (p *past) readRecord(item *plan.Item, record *v1alpha1.MaintenanceRecord, restored bool) ([]v1alpha1.PastRun, *v1alpha1.Change) {
	if record == nil {
		return nil, nil
	}
	stored := record.Status
	item.Record.Stored = plan.Stored{ResourceVersion: record.ResourceVersion, Fingerprint: plan.RecordFingerprint(stored)}
	if uid := record.Spec.Instance.UID; item.UID != "" && uid != "" && uid != item.UID {
		// An instance that was created anew inherits nothing from its namesake.
		item.Record.Fingerprint = outdated
		item.Record.OfNamesake = !restored
		if !restored {
			return nil, nil
		}
	}
	if record.Labels[v1alpha1.LabelInFlight] != strconv.FormatBool(stored.Run != nil) ||
		record.Labels[v1alpha1.LabelPolicy] != p.Policy.Name ||
		stored.Phase == v1alpha1.PhaseFailed && record.Labels[v1alpha1.LabelFailed] != "true" {
		item.Record.Fingerprint = outdated
	}
	shown, _ := plan.StandingIn(stored.Conditions)
	if item.Record.UpToDate = shown.UpToDate; shown != plan.StandingOf(&stored) || stored.ObservedGeneration != record.Generation {
		item.Record.Fingerprint = outdated
	}
	item.Record.Phase, item.Record.Reason, item.Record.LastSlot = stored.Phase, stored.Reason, stored.LastSlot
	item.Record.Rehearsing, item.Record.LastRehearsal = cmp.Or(stored.Rehearsal, &v1alpha1.Rehearsal{}).Run.ID, stored.LastRehearsal
	if stored.Run != nil {
		item.Record.Run = stored.Run.ID
	}
	if at := slices.IndexFunc(stored.History, plan.ChangedSomething); at >= 0 {
		item.Record.ChangedAt = stored.History[at].FinishedAt.Time
	}
	runs := plan.PastRuns(&stored)
	last := p.readChange(item, &stored, runs)
	item.Record.FailedTargets, item.Record.Failed = failedTargets(runs), failedRun(stored.Failure, runs)
	if at := slices.IndexFunc(runs, wroteUpgrade); at >= 0 && runs[at].Unchanged() {
		item.Record.Unchanged = p.changeOf(runs[at], runs)
		item.Record.Unchanged.Run = "" // Ids do not compress.
	}
	if stored.Reason == v1alpha1.ReasonRolloutHalted && !p.Plan.Fleet.Counted() {
		item.Record.Halted = plan.Targets(v1alpha1.Values{Version: stored.Version.Target, Revision: stored.Revision.Target})
		item.Record.Halted = append(item.Record.Halted, plan.DueTasks(&stored)...)
	}
	item.Record.Spent, item.Record.Asked, item.Untold = p.spent(stored), asked(stored), p.untold(item, stored.News)
	if !p.Plan.Can.SeeFleet {
		item.Record.Message, item.Record.Window = stored.Message, stored.Window
	}
	if gate := amongOthers[stored.Reason]; gate != "" && stored.Run == nil && !p.Plan.Can.SeeFleet {
		item.Record.Held = plan.NewHold(gate, stored.Reason, stored.Message)
	}
	item.Status = stored
	s := &item.Status
	s.Phase, s.Reason, s.Message, s.NextWindow, s.Freeze = "", "", "", nil, nil
	s.History, s.News, s.ScheduledBackup, s.LastChange, s.EarlierUpgrades = nil, nil, nil, nil, nil
	s.Version.Target, s.Revision.Target, s.Conditioned = "", "", v1alpha1.Conditioned{}
	s.Failure = withCause(s.Failure)
	p.retry(item)
	return runs, last
}

// oldAdvice begins the commands in a failure that was stored without a cause.
var oldAdvice = regexp.MustCompile(`; (to do so, run:|to restore backup|no backup was taken).*`)

// withCause gives such a failure its cause, so that its commands are worked out anew.
func withCause(failure *v1alpha1.Failure) *v1alpha1.Failure {
	if failure != nil && failure.Cause == "" {
		failure = failure.DeepCopy()
		failure.Cause = oldAdvice.ReplaceAllString(failure.Message, "")
	}
	return failure
}

func failedTargets(history []v1alpha1.PastRun) (failed []plan.Change) {
	for _, run := range history {
		if plan.CountsAgainstTarget(&run.RunSummary) && (run.Outcome == v1alpha1.OutcomeRolledBack || run.Outcome == v1alpha1.OutcomeFailed) {
			failed = append(failed, plan.ChangeOf(run))
		}
	}
	return failed
}

// failedRun replays the history up to the run that caused the record's failure.
func failedRun(failure *v1alpha1.Failure, runs []v1alpha1.PastRun) *plan.FailedRun {
	if failure == nil {
		return nil
	}
	var failed *plan.FailedRun
	for _, run := range slices.Backward(runs) {
		harmless := (run.Kind == v1alpha1.RunRestore || run.Kind == v1alpha1.RunTask) && !run.FinishedAt.Equal(&failure.At)
		switch {
		case run.FinishedAt.After(failure.At.Time):
			if failed != nil && run.Kind == v1alpha1.RunRestore {
				failed.NoSafetyBackup = run.Outcome == v1alpha1.OutcomeBackupFailed
			}
		case run.Outcome == v1alpha1.OutcomeFailed && !harmless:
			failed = plan.NewFailedRun(run.RunSummary, failed)
		case run.Outcome != v1alpha1.OutcomeFailed && run.WrittenAt != nil:
			failed = nil // The instance was healthy in between.
		}
	}
	return failed
}

// readChange gives the item a summary of the record's last change, because the plan must stay small. It returns the whole change.
func (p *past) readChange(item *plan.Item, stored *v1alpha1.RecordStatus, runs []v1alpha1.PastRun) *v1alpha1.Change {
	last := p.storedChange(stored, runs)
	if last == nil {
		return nil
	}
	change := p.changeOf(last.PastRun, runs)
	change.Soak, change.Watch = last.SoakEndsAt.Sub(change.FinishedAt), last.WatchEndsAt.Sub(change.FinishedAt)
	if last.VerifiedAt != nil && last.Outcome != v1alpha1.OutcomeSucceeded {
		change.VerifiedLateAt = last.VerifiedAt.Time
	}
	if p.Policy.Rollout.OnSoakFailure == v1alpha1.FailureActionRollback && p.Plan.Now.Before(change.SoakEndsAt()) {
		change.Backup, change.Tried = last.Backup, last.UndoTriedAt != nil && !p.retried(item, *last.UndoTriedAt)
	}
	at := slices.IndexFunc(runs, func(run v1alpha1.PastRun) bool {
		return plan.IsChange(run) && !run.Unchanged() && (change.Unchanged || !sameField(run.To, change.To))
	})
	if at >= 0 && runs[at].Kind == v1alpha1.RunUpgrade {
		other := p.changeOf(runs[at], runs)
		other.Follow(&p.Plan.Fleet, p.Policy.SoakAndWatch, stored.Wave)
		if change.FinishedAt.Before(other.WatchEndsAt()) {
			item.Record.Earlier = other
		}
	}
	item.Record.Change = change
	return last
}

func sameField(a, b v1alpha1.Values) bool {
	return a.Version != "" && b.Version != "" || a.Revision != "" && b.Revision != ""
}

// storedChange takes the change from the history where an earlier release has written the record.
// It does so too once the failure of an unchanged hotfix is over, because the change before that may still be in its watch.
func (p *past) storedChange(stored *v1alpha1.RecordStatus, runs []v1alpha1.PastRun) *v1alpha1.Change {
	at := slices.IndexFunc(runs, func(run v1alpha1.PastRun) bool {
		return plan.IsChange(run) && (!run.Unchanged() || stored.Failure != nil)
	})
	if at < 0 || stored.LastChange != nil && stored.LastChange.ID == runs[at].ID {
		return stored.LastChange
	}
	change := plan.ChangeOf(runs[at])
	change.Follow(&p.Plan.Fleet, p.Policy.SoakAndWatch, stored.Wave)
	if change.Inconclusive && stored.Failure == nil {
		change.VerifiedLateAt = change.FinishedAt
	}
	last := change.Stored(runs[at])
	for _, later := range runs[:at] {
		if plan.TriedUndo(later) {
			last.UndoTriedAt = cmp.Or(last.UndoTriedAt, &metav1.Time{Time: later.FinishedAt.Time})
		}
	}
	return last
}

func (p *past) changeOf(run v1alpha1.PastRun, runs []v1alpha1.PastRun) *plan.Change {
	change := plan.ChangeOf(run)
	change.OtherField = !p.Policy.Names(run.Field)
	if at := slices.IndexFunc(runs, wroteUpgrade); run.Kind == v1alpha1.RunRollback && at >= 0 {
		change.UpgradedAt = runs[at].StartedAt.Time
	}
	return &change
}

func wroteUpgrade(run v1alpha1.PastRun) bool {
	return run.Kind == v1alpha1.RunUpgrade && run.WrittenAt != nil
}

// resendWithin is as long as an Event lives by default.
const resendWithin = time.Hour

// spent finds the run that ended in a slot which the fleet has yet to free.
func (p *past) spent(stored v1alpha1.RecordStatus) *v1alpha1.PastRun {
	if !p.slotIDs.Has(stored.LastSlot) {
		return nil
	}
	for _, run := range slices.Concat(stored.History, []v1alpha1.PastRun{ptr.Deref(stored.ScheduledBackup, v1alpha1.PastRun{})}) {
		if run.ID == stored.LastSlot {
			summary := v1alpha1.RunSummary{Kind: run.Kind, Phases: run.Phases}
			return &v1alpha1.PastRun{RunSummary: summary, FinishedAt: run.FinishedAt, Outcome: run.Outcome}
		}
	}
	return nil
}

// asked lists the upgrades on request whose write has landed, or was rejected.
func asked(stored v1alpha1.RecordStatus) (all []plan.Asked) {
	for _, run := range withRunInFlight(stored) {
		sent := run.WrittenAt != nil || run.Outcome == v1alpha1.OutcomeWriteRejected
		if run.RequestedBy == v1alpha1.ByAnnotation && run.To.Version != "" && sent {
			all = append(all, plan.Asked{From: run.From.Version, To: run.To.Version, Written: run.WrittenAt != nil})
		}
	}
	return all
}

// withRunInFlight is a record's history after its run, which has no outcome and counts as finished at its last move.
func withRunInFlight(stored v1alpha1.RecordStatus) []v1alpha1.PastRun {
	if stored.Run == nil {
		return stored.History
	}
	return append([]v1alpha1.PastRun{{RunSummary: stored.Run.RunSummary, FinishedAt: stored.Run.PhaseSince}}, stored.History...)
}

// untold finds the news that was stored by an attempt which failed before it got to the Event.
func (p *past) untold(item *plan.Item, stored []v1alpha1.News) (untold []v1alpha1.News) {
	if len(p.Plan.Ledger.Unsent) == 0 {
		return nil
	}
	for _, piece := range stored {
		key := ledger.Key(cluster.Event.Kind, cmp.Or(item.Namespace, metav1.NamespaceDefault), names.Event(item.Name, piece.ID))
		if p.unsent.Has(key) && p.Plan.Now.Sub(piece.At.Time) < resendWithin {
			untold = append(untold, piece)
		}
	}
	return untold
}
