package observe

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// outdated is the digest of a record that must be written whatever its status.
const outdated = "outdated"

// amongOthers has the gates of the reasons that only the whole fleet can show.
var amongOthers = map[v1alpha1.Reason]v1alpha1.Gate{
	v1alpha1.ReasonGroupBusy: v1alpha1.GateSpread, v1alpha1.ReasonEarlierInGroup: v1alpha1.GateSpread,
	v1alpha1.ReasonBudgetFull: v1alpha1.GateBudget, v1alpha1.ReasonRolloutStalled: v1alpha1.GateHooks,
	v1alpha1.ReasonCopyLeft: v1alpha1.GateRehearsal,
}

// readRecord keeps what outlasts an Operation, and clears what each decides anew.
func (o *Observer) readRecord(item *plan.Item, record *v1alpha1.MaintenanceRecord, restored bool) []v1alpha1.PastRun {
	if record == nil {
		return nil
	}
	stored := record.Status
	item.Record.Stored = plan.Stored{ResourceVersion: record.ResourceVersion, Digest: plan.RecordDigest(stored)}
	if uid := record.Spec.Instance.UID; item.UID != "" && uid != "" && uid != item.UID {
		// An instance that was created anew inherits nothing from its namesake.
		item.Record.Digest = outdated
		if item.Record.OfNamesake = !restored; item.Record.OfNamesake {
			return nil
		}
	}
	if record.Labels[v1alpha1.LabelInFlight] != strconv.FormatBool(stored.Run != nil) || record.Labels[v1alpha1.LabelPolicy] != o.Policy.Name ||
		stored.Phase == v1alpha1.PhaseFailed && record.Labels[v1alpha1.LabelFailed] != "true" {
		item.Record.Digest = outdated
	}
	item.Record.Phase, item.Record.Reason, item.Record.LastSlot = stored.Phase, stored.Reason, stored.LastSlot
	item.Record.Rehearsing, item.Record.LastRehearsal = rehearsalID(stored.Rehearsal), stored.LastRehearsal
	if stored.Run != nil {
		item.Record.Run = stored.Run.ID
		if at := slices.IndexFunc(stored.History, func(run v1alpha1.PastRun) bool { return run.Kind == v1alpha1.RunRestore }); at >= 0 {
			item.Record.RestoredAt = stored.History[at].FinishedAt.Time
		}
	}
	runs := plan.PastRuns(&stored)
	o.readChange(item, &stored, runs)
	item.Record.FailedUpgrades, item.Record.Failed = failedUpgrades(runs), failedRun(stored.Failure, runs)
	if stored.Reason == v1alpha1.ReasonRolloutHalted && !o.Plan.Fleet.Counted() {
		item.Record.Halted = plan.Targets(v1alpha1.Values{Version: stored.Version.Target, Revision: stored.Revision.Target})
	}
	item.Record.Spent, item.Record.Asked, item.Untold = o.spent(stored), asked(stored), o.untold(item, stored.News)
	if gate := amongOthers[stored.Reason]; gate != "" && stored.Run == nil && !o.Plan.Can.SeeFleet {
		item.Record.Held = plan.NewHold(gate, stored.Reason, stored.Message)
	}
	item.Status = stored
	s := &item.Status
	s.Phase, s.Reason, s.Message, s.NextWindow = "", "", "", nil
	s.History, s.News, s.ScheduledBackup, s.LastChange, s.EarlierUpgrades = nil, nil, nil, nil, nil
	s.Version.Target, s.Revision.Target = "", ""
	s.Failure = withCause(s.Failure)
	o.retry(item)
	return runs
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

func failedUpgrades(history []v1alpha1.PastRun) (failed []plan.Change) {
	for _, run := range history {
		if run.Kind == v1alpha1.RunUpgrade && run.WrittenAt != nil && !run.Inconclusive && (run.Outcome == v1alpha1.OutcomeRolledBack || run.Outcome == v1alpha1.OutcomeFailed) {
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
		changedNothing := run.Kind == v1alpha1.RunRestore && !run.FinishedAt.Equal(&failure.At)
		switch {
		case run.FinishedAt.After(failure.At.Time):
			if failed != nil && run.Kind == v1alpha1.RunRestore {
				failed.NoSafetyBackup = run.Outcome == v1alpha1.OutcomeBackupFailed
			}
		case run.Outcome == v1alpha1.OutcomeFailed && !changedNothing:
			failed = plan.NewFailedRun(run.RunSummary, failed)
		case run.Outcome != v1alpha1.OutcomeFailed && run.WrittenAt != nil:
			failed = nil // The instance was healthy in between.
		}
	}
	return failed
}
