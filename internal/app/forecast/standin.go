package forecast

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// prepare gives an instance the state that the forecast assumes at the start.
func (w *simulator) prepare(start *plan.Plan, item *plan.Item) error {
	instance, err := w.Store.Get(w.policy.Spec.Instances.TypeRef, item.Namespace, item.Name)
	if instance == nil {
		return err
	}
	w.keepFailing(instance, item)
	if err := w.keepInconclusive(item); err != nil {
		return err
	}
	run, conditions := item.Status.Run, health.Judge(item.Facts.Health, health.ByConditions).Verdict
	switch {
	case item.Facts.Composite == "" && w.lacksStatus(instance):
		w.unreported++ // It comes from Git, not from a cluster.
		if version := cmp.Or(item.Facts.Version.Value, item.Facts.Desired.Value); version != "" {
			cluster.Set(instance, version, "metadata", "annotations", annotationRunning)
			w.Store.Put(instance)
		}
	case run != nil && (run.Phase != v1alpha1.PhaseBackingUp || !plan.Is(run.Kind, plan.Routine) && conditions != plan.Unhealthy):
	case failsCheck(item) && (item.Status.Failure != nil || conditions == plan.Healthy):
		cluster.Set(instance, "true", "metadata", "annotations", annotationFailing)
		w.Store.Put(instance)
		return nil
	case conditions != plan.Unknown:
		return nil
	}
	return w.reconcile(start, item)
}

// keepInconclusive stops an instance whose arrival is in doubt from recovering on the evidence that a forecast assumes.
func (w *simulator) keepInconclusive(item *plan.Item) error {
	if !item.Inconclusive() || !item.Status.Failure.AwaitsArrival {
		return nil
	}
	record, err := w.Store.Get(cluster.Record, w.policy.RecordNamespaceOf(item.Namespace), names.Record(w.policy.Name, item.Name))
	if record != nil && cluster.Field(record, "status", "failure") != nil {
		cluster.Set(record, false, "status", "failure", "recoverable")
		w.Store.Put(record)
	}
	return err
}

// reconcile plays Crossplane and the providers: the instance runs what it asks for, and is healthy.
func (w *simulator) reconcile(p *plan.Plan, item *plan.Item) error {
	instance, err := w.Store.Get(w.policy.Spec.Instances.TypeRef, item.Namespace, item.Name)
	if instance == nil {
		return err
	}
	unstructured.RemoveNestedField(instance.Object, "metadata", "annotations", annotationFailing)
	objects := []*cluster.Object{instance}
	if kind := p.Fleet.Status.Composite; kind != nil && item.Facts.Composite != "" {
		composite, err := w.Store.Get(kind.TypeRef, "", item.Facts.Composite)
		if err != nil {
			return err
		}
		if v := w.policy.Version; v != nil && v.Holder == nil {
			value, _ := v.Field.Get(instance)
			v.Field.Set(composite, instance, nil, value)
		}
		objects = append(objects, composite)
	}
	expected := plan.Expected(cmp.Or(item.Status.Run, &v1alpha1.Run{}))
	if expected.Version != "" && (len(item.Writes) > 0 || item.Has(expected)) {
		cluster.Set(instance, expected.Version, "metadata", "annotations", annotationRunning)
	}
	if expected.Revision != "" && (len(item.Writes) > 0 || item.Has(expected)) {
		cluster.Set(instance, expected.Revision, "metadata", "annotations", annotationRevision)
		for _, o := range objects {
			run.SetRevision(o, w.policy, item.Facts.Legacy, v1alpha1.Values{Revision: expected.Revision})
		}
	}
	if h := item.Facts.Holder; h != nil {
		holder, err := w.Store.Get(w.policy.Version.Holder.Type, h.Namespace, h.Name)
		if err != nil {
			return err
		}
		objects = append(objects, holder)
	}
	// A condition without a generation is never stale.
	for _, o := range objects {
		var conditions []any
		for _, name := range w.policy.Verify.Conditions {
			conditions = append(conditions, map[string]any{"type": name, "status": "True"})
		}
		cluster.Set(o, conditions, "status", "conditions")
		unstructured.RemoveNestedField(o.Object, "status", "observedGeneration")
		if w.Store.Put(o); cluster.IsWorkload(cluster.TypeOf(o)) {
			stored, err := w.Store.Get(cluster.TypeOf(o), o.GetNamespace(), o.GetName())
			if stored == nil {
				return err
			}
			cluster.SetRolledOut(stored)
			w.Store.Put(stored)
		}
	}
	return nil
}

func (w *simulator) lacksStatus(instance *cluster.Object) bool {
	if cluster.IsWorkload(cluster.TypeOf(instance)) {
		return cluster.ObservedGeneration(instance) == 0
	}
	return cluster.Field(instance, "status", "conditions") == nil && len(w.policy.Verify.Conditions) > 0
}

func failsCheck(item *plan.Item) bool {
	return slices.ContainsFunc(item.Facts.Health, func(s plan.Signal) bool { return s.Source == plan.FromCheck })
}
