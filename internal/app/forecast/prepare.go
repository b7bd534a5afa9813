package forecast

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// prepare gives the policy and its instances the state that the forecast assumes at the start.
func (s *simulator) prepare() error {
	stored, err := s.store.Get(cluster.Policy, "", s.policy.Name)
	if err == nil {
		err = cluster.SetJSON(stored, "spec", s.policy.Spec)
	}
	if err != nil {
		return err
	}
	s.store.Put(stored)
	if !s.sharesKind() {
		s.local.Memoize() // What is remembered of an instance leaves out the runs of other policies.
	}
	for _, planned := range s.start.Items {
		item := *planned
		item.Writes = nil // The plan's writes were not applied, so the first tick makes them again.
		if err := cmp.Or(s.prepareRecord(&item), s.prepareInstance(&item)); err != nil {
			return err
		}
	}
	return nil
}

func (s *simulator) prepareInstance(item *plan.Item) error {
	instance, err := s.store.Get(s.policy.Spec.Instances.TypeRef, item.Namespace, item.Name)
	if instance == nil {
		return err
	}
	mark := func(key, value string) {
		cluster.Set(instance, value, "metadata", "annotations", key)
		s.store.Put(instance.DeepCopy())
	}
	if failed := item.Status.Preflight; failed != nil {
		mark(s.marks.precheck, failed.Name)
	}
	run, now := item.Status.Run, health.Judge(item.Facts.Health, health.BeforeRun)
	switch {
	case instance.GetAnnotations()[plan.AnnotationFromGit] != "":
		if version := cmp.Or(item.Facts.Version.Value, item.Facts.Desired.Value); version != "" {
			mark(s.marks.running, version)
		}
		return s.reconcile(s.start, item, false)
	case run != nil && run.Task.Object != "" && run.WrittenAt != nil:
		if run.Phase == v1alpha1.PhaseApplying {
			return s.runTask(s.start, item, run.WrittenAt.Time)
		}
		return s.reconcile(s.start, item, false)
	case run != nil && run.WrittenAt != nil && run.HealthySince == nil && run.Phase == v1alpha1.PhaseVerifying:
		return s.restart(s.start, item, run.WrittenAt.Time)
	case run != nil && (run.Phase != v1alpha1.PhaseBackingUp || !plan.Is(run.Kind, plan.Routine) && now.Verdict != plan.Unhealthy):
		return s.reconcile(s.start, item, false)
	case item.Facts.Reserved:
		// The other policy's run brings it back.
	case now.Declared, now.Verdict == plan.Unknown && now.Source == plan.FromCheck:
		mark(s.marks.health, unknown)
	case failsCheck(item):
		mark(s.marks.health, failing)
	case now.Verdict != plan.Healthy && s.sharesKind():
		// The stand-ins mend all conditions after another policy's run, also those that it does not wait for.
		mark(s.marks.health, map[bool]string{true: failing, false: unknown}[now.Verdict == plan.Unhealthy])
	}
	return nil
}

func storedRecord(store *runner.Store, pol *policy.Policy, item *plan.Item) (*cluster.Object, error) {
	return runner.View{Store: store}.Get(cluster.Record, pol.RecordNamespaceOf(item.Namespace), names.Record(pol.Name, item.Name))
}

func (s *simulator) prepareRecord(item *plan.Item) error {
	doubted := item.Inconclusive() && item.Status.Failure.AwaitsArrival
	if !doubted && item.Record.Run == "" {
		return nil
	}
	stored, err := storedRecord(s.store, s.policy, item)
	if stored == nil {
		return err
	}
	record := stored.DeepCopy()
	// An instance whose arrival is in doubt must not recover on the evidence that a forecast assumes.
	if doubted && cluster.Field(record, "status", "failure") != nil {
		cluster.Set(record, false, "status", "failure", "recoverable")
	}
	// The backup or the hook that a run waits for is asked for again, of a stand-in.
	unstructured.RemoveNestedField(record.Object, "status", "run", "sent")
	unstructured.RemoveNestedField(record.Object, "status", "run", "attempt", "seen")
	if hooks, _ := cluster.Field(record, "status", "run", "hooks").([]any); len(hooks) > 0 {
		if last, _ := hooks[len(hooks)-1].(map[string]any); last["state"] == string(v1alpha1.HookRunning) {
			delete(last, "seen")
		}
	}
	s.store.Put(record)
	return nil
}
