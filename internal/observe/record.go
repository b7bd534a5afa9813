package observe

import (
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/plan"
)

// outdated is the digest of a record that must be written whatever its status.
const outdated = "outdated"

// readRecord keeps what outlasts an Operation, and clears what each decides anew.
func (o *Observer) readRecord(item *plan.Item, record *v1alpha1.MaintenanceRecord) []v1alpha1.PastRun {
	if record == nil {
		return nil
	}
	stored := record.Status
	item.Record.Stored = plan.Stored{ResourceVersion: record.ResourceVersion, Digest: plan.RecordDigest(stored)}
	if uid := record.Spec.Instance.UID; item.UID != "" && uid != "" && uid != item.UID {
		// The instance was created anew, and inherits nothing from its namesake.
		item.Record.Digest = outdated
		return nil
	}
	if record.Labels[v1alpha1.LabelInFlight] != strconv.FormatBool(stored.Run != nil) || record.Labels[v1alpha1.LabelPolicy] != o.Policy.Name {
		item.Record.Digest = outdated
	}
	item.Record.Phase, item.Record.Reason, item.Record.LastSlot = stored.Phase, stored.Reason, stored.LastSlot
	if stored.Run != nil {
		item.Record.Run = stored.Run.ID
		if at := slices.IndexFunc(stored.History, func(run v1alpha1.PastRun) bool { return run.Kind == v1alpha1.RunRestore }); at >= 0 {
			item.Record.RestoredAt = stored.History[at].FinishedAt.Time
		}
	}
	item.Record.Change = lastChange(stored.History, func(v1alpha1.PastRun) bool { return true })

	item.Record.Spent, item.Record.Asked, item.Untold = o.spent(stored), asked(stored), o.untold(item, stored.News)
	item.Status = stored
	s := &item.Status
	s.Phase, s.Reason, s.Message, s.NextWindow = "", "", "", nil
	s.History, s.News, s.ScheduledBackup = nil, nil, nil
	s.Version.Target, s.Revision.Target = "", ""
	o.retry(item)
	return stored.History
}

func lastChange(history []v1alpha1.PastRun, matches func(v1alpha1.PastRun) bool) *plan.Change {
	for _, run := range history {
		if run.WrittenAt != nil && (run.Kind == v1alpha1.RunUpgrade || run.Kind == v1alpha1.RunRollback) && matches(run) {
			return &plan.Change{Run: run.ID, Kind: run.Kind, From: run.From, To: run.To, Outcome: run.Outcome, FinishedAt: run.FinishedAt.Time}
		}
	}
	return nil
}

// retried tells whether someone has since cleared what went wrong at a time with targets.
func (o *Observer) retried(item *plan.Item, at metav1.Time, targets ...string) bool {
	return slices.ContainsFunc(o.Plan.Fleet.Spec.Retry, func(r v1alpha1.Retry) bool {
		return (r.Instance == "" || r.Instance == item.Key()) && (r.Target == "" || slices.Contains(targets, r.Target)) &&
			!r.At.Before(&at) && !r.At.After(o.Plan.Now)
	})
}

func (o *Observer) retry(item *plan.Item) {
	s := &item.Status
	if len(o.Plan.Fleet.Spec.Retry) == 0 {
		return
	}
	var failedWith []string
	if change := item.Record.Change; change != nil {
		failedWith = plan.Targets(change.To)
	}
	if s.Failure != nil && o.retried(item, s.Failure.At, failedWith...) {
		s.Failure = nil
	}
	if s.Setback != nil && o.retried(item, s.Setback.At) {
		s.Setback = nil
	}
	s.Blocked = slices.DeleteFunc(slices.Clone(s.Blocked), func(b v1alpha1.BlockedTarget) bool { return o.retried(item, b.At, b.Target) })
}

// readRequests notes what the history says about each request that selects the instance.
func (o *Observer) readRequests(item *plan.Item, set labels.Set, history []v1alpha1.PastRun) {
	for _, request := range o.Requests {
		if item.Facts.Unselected || !request.Selects(item.Key(), set) {
			continue
		}
		served := &plan.Served{}
		at := slices.IndexFunc(history, func(run v1alpha1.PastRun) bool {
			// A restore's name is never served twice, even if a lost fleet has stored the request anew.
			current := run.Kind == v1alpha1.RunRestore || !run.StartedAt.Before(&request.Stored.StoredAt)
			return run.RequestedBy == request.By() && run.Outcome != v1alpha1.OutcomeCancelled && current
		})
		if at >= 0 {
			// A retry never repeats a restore, which may overwrite data.
			run := history[at]
			if run.Outcome == v1alpha1.OutcomeSucceeded || run.Kind == v1alpha1.RunRestore || !o.retried(item, run.FinishedAt, plan.Targets(run.To)...) {
				served.Outcome = run.Outcome
			}
		}
		switch spec := request.Spec; {
		case spec.Rollback != nil:
			served.Undo = lastChange(history, func(run v1alpha1.PastRun) bool {
				if wanted := strings.TrimSpace(spec.Rollback.Target); wanted != "" {
					return run.Kind == v1alpha1.RunUpgrade && plan.Meant(wanted, run.To) != ""
				}
				return run.Kind == v1alpha1.RunUpgrade && !run.StartedAt.After(request.Stored.StoredAt.Time)
			})
			if at := slices.IndexFunc(history, func(run v1alpha1.PastRun) bool { return served.Undo != nil && run.ID == served.Undo.Run }); at >= 0 {
				served.Backup = history[at].Backup
			}
		case spec.Restore != nil:
			served.Backup = knownBackup(item.Status.LastBackup, history, strings.TrimSpace(spec.Restore.Backup))
		}
		if item.Record.Requests == nil {
			item.Record.Requests = map[string]*plan.Served{}
		}
		item.Record.Requests[request.By()] = served
	}
}

// knownBackup finds a proven backup by name or, without one, that of the last upgrade.
func knownBackup(last *v1alpha1.Backup, history []v1alpha1.PastRun, name string) *v1alpha1.Backup {
	if last != nil && last.Name == name {
		return last
	}
	for _, run := range history {
		proven := run.Backup != nil && run.Backup.FinishedAt != nil
		lastUpgrade := name == "" && run.Kind == v1alpha1.RunUpgrade && run.WrittenAt != nil
		switch {
		case proven && (lastUpgrade || run.Backup.Name == name):
			return run.Backup
		case lastUpgrade:
			return nil
		}
	}
	return nil
}
