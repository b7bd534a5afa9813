package report

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/names"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/text"
)

const maxHistory = 10

// mistakes are the reasons that a tenant can mend, and so is warned of.
var mistakes = []v1alpha1.Reason{v1alpha1.ReasonInvalidWindow, v1alpha1.ReasonInvalidVersion, v1alpha1.ReasonInvalidSuspension, v1alpha1.ReasonPolicyConflict}

func (r *reporter) recordName(item *plan.Item) (namespace, name string) {
	return r.Policy.RecordNamespaceOf(item.Namespace), cmp.Or(item.Record.Name, names.Record(r.Policy.Name, item.Name))
}

func begin(t v1alpha1.TypeRef, namespace, name string, stored plan.Stored) *cluster.Object {
	if stored.Exists() {
		return cluster.Update(t, namespace, name, stored.UID, stored.ResourceVersion)
	}
	return cluster.Create(t, namespace, name)
}

func setJSON(o *cluster.Object, field string, value any) error {
	encoded, err := cluster.From(value)
	if err == nil {
		o.Object[field] = encoded.Object
	}
	return err
}

// record is the write that brings a stored record, or a missing one, to the item's status.
// It sends only what changes, because each field that is sent again adds to managedFields.
func (r *reporter) record(item *plan.Item, stored *v1alpha1.MaintenanceRecord) (*cluster.Object, error) {
	namespace, name := r.recordName(item)
	o := begin(cluster.Record, namespace, name, item.Record.Stored)
	o.SetUID(stored.UID)
	status := item.Status
	if status.LastBackup != nil && status.LastBackup.Name == "" {
		status.LastBackup = stored.Status.LastBackup
	}
	status.History = stored.Status.History
	if item.UID != "" && stored.Spec.Instance.UID != item.UID {
		if stored.Spec.Instance.UID != "" {
			status.History = nil
		}
		t := r.Policy.Spec.Instances
		o.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: t.APIVersion, Kind: t.Kind, Name: item.Name, UID: item.UID}})
		spec := v1alpha1.RecordSpec{Policy: r.Policy.Name, Instance: v1alpha1.InstanceRef{APIVersion: t.APIVersion, Kind: t.Kind, Name: item.Name, UID: item.UID}}
		if err := setJSON(o, "spec", spec); err != nil {
			return nil, err
		}
	}
	// Scheduled backups would soon push the upgrades out of the history.
	if past := item.Finished; past != nil && past.Kind != v1alpha1.RunBackup {
		status.History = append([]v1alpha1.PastRun{*past}, status.History[:min(len(status.History), maxHistory-1)]...)
	}
	if r.Plan.Mode == plan.Watch {
		status.Watched = &v1alpha1.Watched{At: *r.Plan.Time(), InstanceVersion: item.ResourceVersion}
	}
	for key, value := range map[string]string{v1alpha1.LabelPolicy: r.Policy.Name, v1alpha1.LabelInFlight: strconv.FormatBool(status.Run != nil)} {
		if stored.Labels[key] != value {
			cluster.Set(o, value, "metadata", "labels", key)
		}
	}
	return o, setJSON(o, "status", status)
}

func (r *reporter) events(item *plan.Item, stored *v1alpha1.MaintenanceRecord) ([]*cluster.Object, error) {
	if item.UID == "" || item.Facts.Deleting || r.Policy.Observe {
		return nil, nil
	}
	if s := item.Status; slices.Contains(mistakes, s.Reason) && (s.Reason != stored.Status.Reason || s.Message != stored.Status.Message) {
		item.Warn("Maintenance"+string(s.Reason), s.Message)
	}
	t := r.Policy.Spec.Instances
	about := corev1.ObjectReference{APIVersion: t.APIVersion, Kind: t.Kind, Namespace: item.Namespace, Name: item.Name, UID: item.UID}
	var objects []*cluster.Object
	for _, e := range item.Events {
		o, err := r.event(about, e, item.Record.ResourceVersion)
		if err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// event is named after the write that it goes with, so that a retry repeats it instead of adding another.
func (r *reporter) event(about corev1.ObjectReference, e plan.Event, occasion string) (*cluster.Object, error) {
	eventType := corev1.EventTypeNormal
	if e.Warning {
		eventType = corev1.EventTypeWarning
	}
	return cluster.From(corev1.Event{
		TypeMeta: metav1.TypeMeta{APIVersion: cluster.Event.APIVersion, Kind: cluster.Event.Kind},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cmp.Or(about.Namespace, metav1.NamespaceDefault),
			Name:      names.Event(about.Name, string(about.UID), r.Plan.Policy.Name, e.Reason, occasion),
		},
		InvolvedObject: about, Type: eventType, Reason: e.Reason, Message: text.Clip(e.Message, text.MaxMessage),
		Source: corev1.EventSource{Component: "function-maintenance"}, ReportingController: "function-maintenance",
		FirstTimestamp: *r.Plan.Time(), LastTimestamp: *r.Plan.Time(), Count: 1,
	})
}

// fleet is the write to the fleet, and an Event on the policy when the fleet gets a new reason.
func (r *reporter) fleet() ([]*cluster.Object, error) {
	p := r.Plan
	fleet := p.Fleet
	if plan.Digest(fleet.Status) == fleet.Digest || p.Mode == plan.OneOff && !p.Admitted {
		return nil, nil
	}
	// The fleet has no owner: its halts and approvals must outlive a policy that GitOps creates anew.
	o := begin(cluster.Fleet, "", p.Policy.Name, fleet.Stored)
	if err := setJSON(o, "status", fleet.Status); err != nil {
		return nil, err
	}
	if fleet.Status.Reason == "" || fleet.Status.Message == fleet.StoredMessage || r.Policy != nil && r.Policy.Observe {
		return []*cluster.Object{o}, nil
	}
	about := corev1.ObjectReference{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindPolicy, Name: p.Policy.Name, UID: p.Policy.UID}
	event, err := r.event(about, plan.Event{Reason: string(fleet.Status.Reason), Message: fleet.Status.Message, Warning: true}, fleet.ResourceVersion)
	return []*cluster.Object{o, event}, err
}
