package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	maxWarnings = 10
	// maxOwners reaches from a pod through a ReplicaSet and a Deployment to nested composites.
	maxOwners = 6
)

var (
	podKind        = v1alpha1.TypeRef{APIVersion: "v1", Kind: "Pod"}
	replicaSetKind = v1alpha1.TypeRef{APIVersion: "apps/v1", Kind: "ReplicaSet"}
)

// A warningFinder picks the Events that tell why a run's Jobs, or its instance's pods, do not start.
// It goes without whatever it cannot read, because the rest of an explanation does not depend on that.
type warningFinder struct {
	*snapshot
	record *v1alpha1.MaintenanceRecord
	// run is the one in flight, or else the last.
	run v1alpha1.RunSummary
	// ailing is true while the instance's own pods matter.
	ailing bool
	jobs   []*cluster.Object
	read   map[string]*cluster.Object
}

// warnings begins with the record's quotes, which Events must not crowd out.
func (w *snapshot) warnings(ctx context.Context, policy, instance string) []view.Warning {
	namespace, _ := names.Split(instance)
	records, _ := w.recordsIn(ctx, namespace, policy)
	at := slices.IndexFunc(records, func(r *v1alpha1.MaintenanceRecord) bool { return view.InstanceOf(r) == instance })
	if at < 0 {
		return nil
	}
	f := &warningFinder{snapshot: w, record: records[at], read: map[string]*cluster.Object{}}
	var quotes []view.Warning
	for _, q := range f.record.Status.Quotes {
		quotes = append(quotes, view.Warning{At: q.At.UTC(), Object: text.Clip(q.About, text.MaxQuoted), Reason: "ControllerSaid", Message: text.Clip(q.Message, text.MaxMessage)})
	}
	switch s := f.record.Status; {
	case s.Run != nil:
		f.run, f.ailing = s.Run.RunSummary, s.Run.WrittenAt != nil || s.Failure != nil
	case len(s.History) > 0:
		f.run, f.ailing = s.History[0].RunSummary, s.Failure != nil || s.History[0].Outcome == v1alpha1.OutcomeRolledBack
	case s.Rehearsal == nil && len(s.Rehearsed) == 0:
		return quotes
	}
	f.findJobs(ctx)
	var found []view.Warning
	for _, namespace := range f.namespaces() {
		found = append(found, f.in(ctx, namespace)...)
	}
	slices.SortFunc(found, func(a, b view.Warning) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Object, b.Object)) })
	return append(quotes, firstOfEach(found)...)
}

// firstOfEach keeps a few for each object and reason: a failed pull has three, and only one of them names the cause.
func firstOfEach(all []view.Warning) (kept []view.Warning) {
	const alike = 3
	count := map[string]int{}
	for _, warning := range all {
		key := warning.Object + " " + warning.Reason
		if count[key]++; count[key] <= alike && len(kept) < maxWarnings {
			kept = append(kept, warning)
		}
	}
	return kept
}

// findJobs takes the Jobs of the run and of the rehearsals. They may be in any namespace, but a tenant can list only its own.
func (f *warningFinder) findJobs(ctx context.Context) {
	s, policy := f.record.Status, f.record.Spec.Policy
	jobs, err := f.list(ctx, cluster.Job, "", ofPolicy(policy))
	if err != nil {
		jobs, _ = f.list(ctx, cluster.Job, f.record.Namespace, ofPolicy(policy))
	}
	instance := view.InstanceOf(f.record)
	namespace, _ := names.Split(instance)
	copies := []string{cmp.Or(s.Rehearsal, &v1alpha1.Rehearsal{}).Copy}
	for _, past := range s.Rehearsed {
		copies = append(copies, past.Copy)
	}
	f.jobs = slices.DeleteFunc(jobs, func(job *cluster.Object) bool {
		of := job.GetAnnotations()[v1alpha1.AnnotationInstance]
		ofRun := of == instance && !job.GetCreationTimestamp().Time.Before(f.run.StartedAt.Time)
		ofCopy := slices.ContainsFunc(copies, func(name string) bool { return name != "" && of == names.Key(namespace, name) })
		return job.GetLabels()[v1alpha1.LabelPolicy] != policy || !ofRun && !ofCopy
	})
}

// namespaces has that of the backup too, because a claim's pods are often there.
func (f *warningFinder) namespaces() []string {
	var all []string
	for _, job := range f.jobs {
		all = append(all, job.GetNamespace())
	}
	if f.ailing {
		all = append(all, f.record.Namespace, cmp.Or(cmp.Or(f.run.Backup, &v1alpha1.Backup{}).Namespace, f.record.Namespace))
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func (f *warningFinder) in(ctx context.Context, namespace string) (found []view.Warning) {
	objects, _ := f.list(ctx, cluster.Event, namespace, metav1.ListOptions{FieldSelector: "type=" + corev1.EventTypeWarning})
	for _, object := range objects {
		event, err := cluster.As[corev1.Event](object)
		// Our own Events on the instance only repeat its record.
		if err != nil || event.Type != corev1.EventTypeWarning || strings.HasPrefix(event.Reason, "Maintenance") {
			continue
		}
		about, at := event.InvolvedObject, lastSeen(event)
		if f.isOfJob(namespace, about) || f.ailing && !at.Before(f.run.StartedAt.Time) && f.isOfInstance(ctx, namespace, about) {
			found = append(found, view.Warning{At: at, Object: text.Clip(about.Kind+" "+names.Key(namespace, about.Name), text.MaxQuoted),
				Reason: text.Clip(event.Reason, text.MaxQuoted), Message: text.Clip(event.Message, text.MaxMessage)})
		}
	}
	return found
}

func lastSeen(event *corev1.Event) time.Time {
	return cmp.Or(cmp.Or(event.Series, &corev1.EventSeries{}).LastObservedTime.Time, event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time).UTC()
}

// isOfJob knows a pod by its name, because a Job deletes its pods at its deadline.
func (f *warningFinder) isOfJob(namespace string, about corev1.ObjectReference) bool {
	return slices.ContainsFunc(f.jobs, func(job *cluster.Object) bool {
		return job.GetNamespace() == namespace &&
			(about.Kind == cluster.Job.Kind && about.Name == job.GetName() || about.Kind == podKind.Kind && strings.HasPrefix(about.Name, job.GetName()+"-"))
	})
}

// isOfInstance is true of the instance's pods, and of the objects that make them, which is where a refused pod shows.
func (f *warningFinder) isOfInstance(ctx context.Context, namespace string, about corev1.ObjectReference) bool {
	kind := v1alpha1.TypeRef{APIVersion: about.APIVersion, Kind: about.Kind}
	if kind != podKind && kind != replicaSetKind && kind != cluster.Job && !cluster.IsWorkload(kind) {
		return false
	}
	object := f.get(ctx, kind, namespace, about.Name)
	// A pod that is gone was named after its owner.
	if cut := strings.LastIndex(about.Name, "-"); object == nil && kind == podKind && cut > 0 {
		return about.Name[:cut] == f.record.Spec.Instance.Name || f.belongs(ctx, f.get(ctx, replicaSetKind, namespace, about.Name[:cut]))
	}
	return f.belongs(ctx, object)
}

// belongs follows an object's owners to the instance or, for a claim, to its composite.
func (f *warningFinder) belongs(ctx context.Context, object *cluster.Object) bool {
	instance := f.record.Spec.Instance
	for i := 0; object != nil && i < maxOwners; i++ {
		claim := names.Key(cluster.String(object, "spec", "claimRef", "namespace"), cluster.String(object, "spec", "claimRef", "name"))
		owner := cmp.Or(metav1.GetControllerOf(object), &metav1.OwnerReference{})
		switch {
		case instance.UID != "" && (object.GetUID() == instance.UID || owner.UID == instance.UID), claim == view.InstanceOf(f.record):
			return true
		case owner.Name == "":
			return false
		}
		object = f.get(ctx, v1alpha1.TypeRef{APIVersion: owner.APIVersion, Kind: owner.Kind}, object.GetNamespace(), owner.Name)
	}
	return false
}

// get and list ask a cluster for no more than is needed, where the store would list each kind whole.
func (f *warningFinder) get(ctx context.Context, t v1alpha1.TypeRef, namespace, name string) *cluster.Object {
	key := t.APIVersion + " " + t.Kind + " " + names.Key(namespace, name)
	object, known := f.read[key]
	switch {
	case known:
	case f.kube != nil:
		object, _ = f.kube.get(ctx, t, namespace, name)
	default:
		object, _ = f.Store.Get(t, namespace, name)
	}
	f.read[key] = object
	return object
}

func (f *warningFinder) list(ctx context.Context, t v1alpha1.TypeRef, namespace string, options metav1.ListOptions) ([]*cluster.Object, error) {
	if f.kube != nil {
		return f.kube.listIn(ctx, t, namespace, options)
	}
	return f.Store.List(t, namespace, nil)
}
