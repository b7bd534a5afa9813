package report

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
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
	keepChanges(&status, item, plan.PastRuns(&stored.Status), stored.Status.LastChange)
	// Scheduled backups would soon push the upgrades out of the history.
	if past := item.Finished; past != nil && !plan.Is(past.Kind, plan.Routine) {
		status.History = append([]v1alpha1.PastRun{*past}, status.History[:min(len(status.History), plan.MaxHistory-1)]...)
	} else if past != nil {
		status.ScheduledBackup = past.DeepCopy()
		status.ScheduledBackup.Backup = nil // lastBackup has it.
	}
	status.News = recordNews(r.Plan, item, status.News)
	status.Quotes = recentQuotes(status.Quotes, r.Plan.Now)
	if !r.Plan.Can.SeeFleet {
		status.Watched = &v1alpha1.Watched{At: *r.Plan.Time(), InstanceVersion: item.ResourceVersion}
	}
	labels := map[string]string{v1alpha1.LabelPolicy: r.Policy.Name, v1alpha1.LabelInFlight: strconv.FormatBool(status.Run != nil)}
	if failed := status.Phase == v1alpha1.PhaseFailed; failed || stored.Labels[v1alpha1.LabelFailed] != "" {
		labels[v1alpha1.LabelFailed] = strconv.FormatBool(failed)
	}
	for key, value := range labels {
		// Whoever owns the spec must own the labels too, or a retry of the record's creator could remove them.
		if stored.Labels[key] != value || o.Object["spec"] != nil {
			cluster.Set(o, value, "metadata", "labels", key)
		}
	}
	return o, cluster.SetJSON(o, "status", status)
}

// needsOwner is false of a record that is back from a dump without one. Where OwnerReferencesPermissionEnforcement is on,
// only those who may delete an object can change its owners, so every write to it would be refused.
// A record whose owner is gone has nothing to lose by that: the garbage collector is about to delete it.
func needsOwner(item *plan.Item, stored *v1alpha1.MaintenanceRecord) bool {
	owners := stored.OwnerReferences
	return !item.Record.Exists() || len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == item.UID })
}

// fleet is the write to the fleet, and an Event on the policy when the fleet gets a new reason.
func (r *reporter) fleet() ([]*cluster.Object, error) {
	p := r.Plan
	fleet := p.Fleet
	if plan.Fingerprint(fleet.Status) == fleet.Fingerprint || !p.Can.Write && !p.Admitted {
		return nil, nil
	}
	// The fleet has no owner: its halts and approvals must outlive a policy that GitOps creates anew.
	o := fleet.Begin(cluster.Fleet, "", p.Policy.Name)
	if err := cluster.SetJSON(o, "status", fleet.Status); err != nil {
		return nil, err
	}
	if fleet.Status.Reason == "" || fleet.Status.Message == fleet.StoredMessage || r.Policy != nil && r.Policy.Observe {
		return []*cluster.Object{o}, nil
	}
	about := corev1.ObjectReference{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindPolicy, Name: p.Policy.Name, UID: p.Policy.UID}
	e := plan.Event{Reason: string(fleet.Status.Reason), Message: fleet.Status.Message, Warning: true}
	event, err := newEvent(about, e, names.Hash(string(p.Policy.UID), e.Reason, fleet.ResourceVersion), p.Now)
	return []*cluster.Object{o, event}, err
}
