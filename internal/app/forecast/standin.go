package forecast

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// react has the stand-ins take up what an Operation has written for an instance.
func (s *simulator) react(p *plan.Plan, item *plan.Item) error {
	run := item.Status.Run
	for _, write := range item.Writes {
		if cluster.TypeOf(write) != simulatedWork {
			return s.restart(p, item, s.now)
		}
		if run != nil && run.Task.Object == names.Key(write.GetNamespace(), write.GetName()) {
			return s.runTask(p, item, s.now)
		}
		made, err := s.store.Get(simulatedWork, write.GetNamespace(), write.GetName())
		if made == nil || run == nil {
			return err
		}
		// The first object takes the time of all that go with it.
		done := run.StartedAt.Add(s.pace.before(item, run))
		if run.WrittenAt != nil {
			done = run.WrittenAt.Add(s.pace.after(item, run))
		}
		if run.WrittenAt != nil && run.Ending == nil {
			done = done.Add(-s.policy.Verify.StableFor)
		}
		s.answers[item.Key()] = s.inTime(done, run.Deadline.Time)
		cluster.Set(made, s.answers[item.Key()].Format(time.RFC3339Nano), "status", "doneAt")
		s.store.Put(made)
	}
	return nil
}

// inTime keeps an answer ahead of a deadline, because the forecast assumes success.
func (s *simulator) inTime(answer, deadline time.Time) time.Time {
	return plan.Latest(s.now, earliest(answer, deadline.Add(-time.Second)))
}

// restart has an instance be down from its write until only its verification and its hooks are left of the run.
func (s *simulator) restart(p *plan.Plan, item *plan.Item, written time.Time) error {
	run, verify := item.Status.Run, s.policy.Verify
	if run == nil || run.Unchanged() {
		return s.reconcile(p, item, false)
	}
	s.answers[item.Key()] = s.inTime(written.Add(s.workTime(item, written)), written.Add(verify.Timeout))
	return s.reconcile(p, item, s.answers[item.Key()].After(s.now))
}

// workTime is how long a restart or a task takes.
func (s *simulator) workTime(item *plan.Item, written time.Time) time.Duration {
	run := item.Status.Run
	down := s.pace.after(item, run) - s.policy.Verify.StableFor
	switch hooked := !run.Skips(v1alpha1.GateHooks); {
	case hooked && (s.policy.HasHooks(policy.After) || s.policy.HasHooks(policy.Finally) && s.policy.HasHooks(policy.Before)):
		down = min(down, s.pace.upgrade)
	case !written.After(run.StartedAt.Time) && run.Backup == nil:
		down += s.pace.before(item, run) // No object has taken that time.
	}
	return down
}

// answer brings the instances back whose restart is over.
func (s *simulator) answer() error {
	for _, key := range slices.Sorted(maps.Keys(s.answers)) {
		if s.answers[key].After(s.now) {
			continue
		}
		delete(s.answers, key)
		namespace, name := names.Split(key)
		instance, err := s.store.Get(s.policy.Spec.Instances.TypeRef, namespace, name)
		if err != nil {
			return err
		}
		if instance != nil && instance.GetAnnotations()[s.marks.health] == restarting {
			unstructured.RemoveNestedField(instance.Object, "metadata", "annotations", s.marks.health)
			s.store.Put(instance)
		}
	}
	return nil
}

// reconcile plays Crossplane and the providers: the instance runs what it asks for, and is healthy unless it restarts.
func (s *simulator) reconcile(p *plan.Plan, item *plan.Item, restarts bool) error {
	instance, err := s.store.Get(s.policy.Spec.Instances.TypeRef, item.Namespace, item.Name)
	if instance == nil {
		return err
	}
	unstructured.RemoveNestedField(instance.Object, "metadata", "annotations", s.marks.health)
	if restarts {
		cluster.Set(instance, restarting, "metadata", "annotations", s.marks.health)
	}
	objects := []*cluster.Object{instance}
	if kind := p.Fleet.Status.Composite; kind != nil && item.Facts.Composite != "" {
		composite, err := s.store.Get(kind.TypeRef, "", item.Facts.Composite)
		if err != nil {
			return err
		}
		if v := s.policy.Version; v != nil && v.Holder == nil {
			value, _ := v.Field.Get(instance)
			v.Field.Set(composite, instance, nil, value)
		}
		objects = append(objects, composite)
	}
	expected := plan.Expected(cmp.Or(item.Status.Run, &v1alpha1.Run{}))
	if expected.Version != "" && (len(item.Writes) > 0 || item.Has(expected)) {
		cluster.Set(instance, expected.Version, "metadata", "annotations", s.marks.running)
	}
	if expected.Revision != "" && (len(item.Writes) > 0 || item.Has(expected)) {
		cluster.Set(instance, expected.Revision, "metadata", "annotations", s.marks.revision)
		for _, o := range objects {
			run.SetRevision(o, s.policy, item.Facts.Legacy, v1alpha1.Values{Revision: expected.Revision})
		}
	}
	if run := item.Status.Run; run != nil && (len(item.Writes) > 0 || run.WrittenAt != nil && item.Has(expected)) {
		s.showUpkeep(objects, expected)
	} else if instance.GetAnnotations()[plan.AnnotationFromGit] != "" {
		s.showUpkeep(objects, v1alpha1.Values{Settings: item.Facts.Applied})
	}
	if h := item.Facts.Holder; h != nil {
		holder, err := s.store.Get(s.policy.Version.Holder.Type, h.Namespace, h.Name)
		if err != nil {
			return err
		}
		objects = append(objects, holder)
	}
	// A condition without a generation is never stale.
	for _, o := range objects {
		var conditions []any
		for _, name := range s.conditions() {
			conditions = append(conditions, map[string]any{"type": name, "status": "True"})
		}
		cluster.Set(o, conditions, "status", "conditions")
		unstructured.RemoveNestedField(o.Object, "status", "observedGeneration")
		if s.store.Put(o); cluster.IsWorkload(cluster.TypeOf(o)) {
			stored, err := s.store.Get(cluster.TypeOf(o), o.GetNamespace(), o.GetName())
			if stored == nil {
				return err
			}
			cluster.SetRolledOut(stored)
			s.store.Put(stored)
		}
	}
	return nil
}

// conditions are those that any of the policies waits for.
func (w *world) conditions() (all []string) {
	for _, s := range w.simulators {
		all = append(all, s.policy.Verify.Conditions...)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func failsCheck(item *plan.Item) bool {
	return slices.ContainsFunc(item.Facts.Health, func(s plan.Signal) bool { return s.Source == plan.FromCheck })
}
