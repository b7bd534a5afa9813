package report

import (
	"cmp"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (r *reporter) recordName(item *plan.Item) (namespace, name string) {
	return r.Policy.RecordNamespaceOf(item.Namespace), cmp.Or(item.Record.Name, names.Record(r.Policy.Name, item.Name))
}

// record is the write that brings a stored record, or a missing one, to the item's status.
// It sends only what changes, because each field that is sent again adds to managedFields.
func (r *reporter) record(item *plan.Item, stored *v1alpha1.MaintenanceRecord) (*cluster.Object, error) {
	namespace, name := r.recordName(item)
	o := item.Record.Begin(cluster.Record, namespace, name)
	o.SetUID(stored.UID)
	status := item.Status
	if status.LastBackup != nil && status.LastBackup.Name == "" {
		status.LastBackup = stored.Status.LastBackup
	}
	status.History, status.News, status.ScheduledBackup = stored.Status.History, stored.Status.News, stored.Status.ScheduledBackup
	if was, t := stored.Spec.Instance, r.Policy.Spec.Instances; item.UID != "" && (was.UID != item.UID || was.ClusterScoped != (item.Namespace == "")) {
		if item.Record.OfNamesake {
			status.History, status.News, status.ScheduledBackup = nil, nil, nil
		}
		if needsOwner(item, stored) {
			o.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: t.APIVersion, Kind: t.Kind, Name: item.Name, UID: item.UID}})
		}
		spec := v1alpha1.RecordSpec{Policy: r.Policy.Name, Instance: v1alpha1.InstanceRef{
			APIVersion: t.APIVersion, Kind: t.Kind, Name: item.Name, UID: item.UID, ClusterScoped: item.Namespace == "",
		}}
		if err := cluster.SetJSON(o, "spec", spec); err != nil {
			return nil, err
		}
	}
	if item.Record.OfNamesake || item.Record.Inherited != nil && item.Record.Exists() {
		status.HistorySince = r.Plan.Time()
	}
	keepChanges(&status, item, plan.PastRuns(&stored.Status), stored.Status.LastChange)
	// Scheduled backups would soon push the upgrades out of the history.
	if past := item.Finished; past != nil && !plan.Is(past.Kind, plan.Routine) {
		status.History = withRun(status.History, *past, item.Record.Requests)
	} else if past != nil {
		status.ScheduledBackup = past.DeepCopy()
		status.ScheduledBackup.Backup = nil // lastBackup has it.
	}
	status.News = recordNews(r.Plan, item, status.News)
	status.Quotes = recentQuotes(status.Quotes, r.Plan.Now)
	if !r.Plan.Can.SeeFleet {
		status.Watched = &v1alpha1.Watched{At: *r.Plan.Time(), InstanceVersion: item.ResourceVersion}
	}
	setConditions(&status, stored, r.Plan.Now)
	labels := map[string]string{v1alpha1.LabelPolicy: r.Policy.Name, v1alpha1.LabelInFlight: strconv.FormatBool(status.Run != nil)}
	if failed := status.Phase == v1alpha1.PhaseFailed; failed || stored.Labels[v1alpha1.LabelFailed] != "" {
		labels[v1alpha1.LabelFailed] = strconv.FormatBool(failed)
	}
	for key, value := range labels {
		// Whoever owns the spec must own the labels too, or a retry of the record's creator could remove them.
		// Other policies find a run by its label, so no retry may remove that. All who have sent it lose it when the run ends.
		if stored.Labels[key] != value || o.Object["spec"] != nil || key == v1alpha1.LabelInFlight && status.Run != nil {
			cluster.Set(o, value, "metadata", "labels", key)
		}
	}
	return o, setStatus(o, &status)
}

func setStatus(record *cluster.Object, status *v1alpha1.RecordStatus) error {
	stored, err := status.Pack()
	if err != nil {
		return err
	}
	return cluster.SetJSON(record, "status", stored)
}

// withRun is a history with one more run, which names the one before it.
func withRun(history []v1alpha1.PastRun, run v1alpha1.PastRun, open map[string]*plan.Served) []v1alpha1.PastRun {
	if run.Previous = v1alpha1.NoPreviousRun; len(history) > 0 {
		run.Previous = history[0].ID
	}
	history = slices.Concat([]v1alpha1.PastRun{run}, history)
	if at := repeatedTask(history); at >= 0 && len(history) > plan.MaxHistory {
		history = slices.Delete(history, at, at+1)
	}
	if at := insteadOfRequestedTask(history, open); at >= 0 {
		history = slices.Delete(history, at, at+1)
	}
	return history[:min(len(history), plan.MaxHistory)]
}

// insteadOfRequestedTask is the place of a run that goes in place of the oldest, if that is the task of an open request, or -1.
// Only its run shows that such a task was done, so it would be done again. The changes of a release keep their order.
func insteadOfRequestedTask(history []v1alpha1.PastRun, open map[string]*plan.Served) int {
	needed := func(run v1alpha1.PastRun) bool {
		return run.To.Task != "" && open[run.RequestedBy] != nil && run.Outcome != v1alpha1.OutcomeCancelled
	}
	if len(history) <= plan.MaxHistory || !needed(history[plan.MaxHistory]) {
		return -1
	}
	for at := plan.MaxHistory - 1; at > 0; at-- {
		if !needed(history[at]) && !plan.IsChange(history[at]) {
			return at
		}
	}
	return -1
}

// repeatedTask is the place of the oldest scheduled task that went well and has run again since, or -1.
// Those make room first, or a weekly task would soon push the upgrades and the failures out.
func repeatedTask(history []v1alpha1.PastRun) int {
	for at, run := range slices.Backward(history) {
		if run.To.Task != "" && run.RequestedBy == v1alpha1.BySchedule && run.Outcome == v1alpha1.OutcomeSucceeded &&
			slices.ContainsFunc(history[:at], func(later v1alpha1.PastRun) bool { return later.To == run.To && later.WrittenAt != nil }) {
			return at
		}
	}
	return -1
}

// needsOwner is false of a record that is back from a dump without one. Where OwnerReferencesPermissionEnforcement is on,
// only those who may delete an object can change its owners, so every write to it would be refused.
// A record whose owner is gone has nothing to lose by that: the garbage collector is about to delete it.
func needsOwner(item *plan.Item, stored *v1alpha1.MaintenanceRecord) bool {
	owners := stored.OwnerReferences
	return !item.Record.Exists() || len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == item.UID })
}

// fleet is the write to the fleet, with its Events.
func (r *reporter) fleet() ([]*cluster.Object, error) {
	p := r.Plan
	p.Fleet.Fit()
	fleet := p.Fleet
	status, due := fleetStatus(p)
	if !due || !p.Can.Write && !p.Admitted {
		return nil, nil
	}
	// The fleet has no owner: its halts and approvals must outlive a policy that GitOps creates anew.
	o := fleet.Begin(cluster.Fleet, "", p.Policy.Name)
	if err := cluster.SetJSON(o, "status", status); err != nil {
		return nil, err
	}
	events, err := r.policyEvents()
	return append([]*cluster.Object{o}, events...), err
}

// keepChanges stores the last change, and the last upgrade of each field, apart from a history that may drop them.
// Earlier are the record's runs before this write.
func keepChanges(status *v1alpha1.RecordStatus, item *plan.Item, earlier []v1alpha1.PastRun, stored *v1alpha1.Change) {
	change, runs := item.Record.Change, earlier
	if item.Finished != nil {
		runs = slices.Concat([]v1alpha1.PastRun{*item.Finished}, earlier)
	}
	at := slices.IndexFunc(runs, func(run v1alpha1.PastRun) bool {
		return plan.IsChange(run) && (!run.Unchanged() || change != nil && run.ID == change.Run)
	})
	if change == nil || at < 0 {
		return
	}
	if stored != nil && stored.ID == change.Run {
		status.LastChange = change.Stored(stored.PastRun)
		status.LastChange.UndoTriedAt = stored.UndoTriedAt
	} else {
		status.LastChange = change.Stored(runs[at])
	}
	if tried := slices.IndexFunc(runs[:at], plan.TriedUndo); tried >= 0 {
		status.LastChange.UndoTriedAt = &runs[tried].FinishedAt
	}
	if past, noted := item.Finished, &status.LastChange.Evidence; past != nil && past.Unchanged() &&
		past.Outcome == v1alpha1.OutcomeSucceeded && noted.Generation != 0 {
		noted.Generation++ // Our write is no edit that would excuse a restart in the watch.
	}
	var versionKept, revisionKept bool
	for i, run := range runs[at:] {
		if !plan.IsChange(run) || run.Kind != v1alpha1.RunUpgrade || run.Unchanged() {
			continue
		}
		if i > 0 && (run.To.Version != "" && !versionKept || run.To.Revision != "" && !revisionKept) {
			status.EarlierUpgrades = append(status.EarlierUpgrades, plan.Essentials(run))
		}
		versionKept, revisionKept = versionKept || run.To.Version != "", revisionKept || run.To.Revision != ""
	}
}

// witnesses is how many records note that the fleet has a halt. Noting it on all would rewrite the whole fleet at each halt.
const witnesses = 3

// noteHalts leaves a trace of the halts that only the fleet has, so that its loss shows although no instance has had a run.
func noteHalts(p *plan.Plan) {
	fleet, wanted := p.Fleet, 0
	if len(fleet.Spec.Halt) > 0 ||
		slices.ContainsFunc(fleet.Status.InheritedHalts, func(h v1alpha1.InheritedHalt) bool { return !slices.Contains(fleet.Spec.LiftedHalts, h.ID) }) {
		wanted = witnesses
	} else if fleet.Status.StateLostAt != nil {
		return // The write that stores StateLost may fail, so the trace stays until a person has accepted the loss.
	}
	for _, item := range p.Items {
		item.Status.FleetHasHalt = wanted > 0 && !item.Facts.Unselected
		if item.Status.FleetHasHalt {
			wanted--
		}
	}
}
