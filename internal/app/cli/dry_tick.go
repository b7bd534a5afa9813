package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A tickResult is what a tick would decide about a policy now.
type tickResult struct {
	policy *policy.Policy
	plan   *plan.Plan
}

func (w *snapshot) dryTick(ctx context.Context, pol *policy.Policy) (*plan.Plan, error) {
	return runner.DryTick(ctx, w.function, w.Runner, pol)
}

// takeInFiles stores the requests among the files, and warns of what the files lack. Of a cluster it checks only the calendars.
func (w *snapshot) takeInFiles(cmd *cobra.Command, pol *policy.Policy) error {
	if err := w.checkCalendars(pol.Name); err != nil || w.files == nil {
		return err
	}
	for _, gap := range w.files.Gaps(pol.Spec.Instances.TypeRef) {
		w.warn(gap)
	}
	fleet, errFleet := w.Store.Get(cluster.Fleet, "", pol.Name)
	records, errRecords := w.Store.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: pol.Name})
	if fleet == nil && len(records) > 0 {
		say(cmd.ErrOrStderr(), "warning: the files hold records of policy %s but not its MaintenanceFleet, so its halts and requests are missing", pol.Name)
	}
	w.assumeFleet(pol.Name)
	errInstances := forecast.AssumeHealthy(w.Store, pol)
	notes, err := runner.StoreRequests(cmd.Context(), w.Runner, pol)
	for _, note := range notes {
		say(cmd.ErrOrStderr(), "note: %s", text.Clip(note, text.MaxMessage))
	}
	return cmp.Or(errFleet, errRecords, errInstances, err)
}

// takeInOthers stores the requests of the other policies for a policy's kind or in its groups, because their runs take turns with its own.
func (w *snapshot) takeInOthers(cmd *cobra.Command, pol *policy.Policy) error {
	if w.files == nil {
		return nil
	}
	all, _ := w.stored("") // A forecast leaves out a policy that cannot be read.
	for _, stored := range all {
		sameKind := cluster.SameKind(stored.Spec.Instances.TypeRef, pol.Spec.Instances.TypeRef)
		if stored.Name == pol.Name || !sameKind && !w.sharesGroups(pol.Name, stored) {
			continue
		}
		if other, invalid := w.compile(stored); invalid == nil {
			if err := w.takeInOther(cmd, other); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *snapshot) takeInOther(cmd *cobra.Command, other *policy.Policy) error {
	if w.files == nil {
		return nil
	}
	for _, gap := range w.files.Gaps(other.Spec.Instances.TypeRef) {
		w.warn(gap)
	}
	w.assumeFleet(other.Name)
	errInstances := forecast.AssumeHealthy(w.Store, other)
	_, err := runner.StoreRequests(cmd.Context(), w.Runner, other)
	return cmp.Or(errInstances, err)
}

// noteAssumptions is for a command that does not look ahead. A forecast lists these with its own.
func (w *snapshot) noteAssumptions(cmd *cobra.Command, pol *policy.Policy) {
	for _, assumption := range forecast.OfPresent(w.Store, pol) {
		say(cmd.ErrOrStderr(), "assumed for policy %s: %s", pol.Name, assumption)
	}
}

// assumeFleet keeps files that tell of earlier runs from reading as a lost fleet. Whoever saved them just left it out.
func (w *snapshot) assumeFleet(name string) {
	if w.files == nil || !slices.ContainsFunc(w.files.Objects(), showsEarlierRun) {
		return
	}
	if given, _ := w.Store.Get(cluster.Fleet, "", name); given == nil { // Files cannot fail to be read a second time.
		fleet := cluster.Update(cluster.Fleet, "", name, "", "")
		cluster.Set(fleet, int64(1), "status", "budget")
		cluster.Set(fleet, true, "status", "calendars", "read")
		w.Store.Add(fleet)
	}
}

func showsEarlierRun(object *cluster.Object) bool {
	return cluster.TypeOf(object) == cluster.Record || object.GetAnnotations()[v1alpha1.AnnotationLastWrite] != ""
}

// dryTicks looks at the policy of this name or, without a name, at all.
func (a *app) dryTicks(cmd *cobra.Command, flags snapshotFlags, name string) (*snapshot, []tickResult, error) {
	w, err := a.open(cmd, flags)
	if err != nil {
		return nil, nil, err
	}
	policies, err := w.policies(name)
	for _, pol := range policies {
		if err = w.takeInFiles(cmd, pol); err == nil && name != "" {
			err = w.takeInOthers(cmd, pol)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	ticks := make([]tickResult, len(policies))
	for i, pol := range policies {
		ticks[i].policy = pol
		if ticks[i].plan, err = w.dryTick(cmd.Context(), pol); err != nil {
			return nil, nil, err
		}
	}
	return w, ticks, err
}

// inNamespace tells whether -n, if it is given, covers an instance.
func (a *app) inNamespace(instance string) bool {
	namespace, _ := names.Split(instance)
	return a.overrides.Context.Namespace == "" || namespace == a.overrides.Context.Namespace
}

// records reads those of a policy, or of all. With -n it asks only for that namespace's, which is all that a tenant may.
func (a *app) records(ctx context.Context, w *snapshot, name string) ([]*v1alpha1.MaintenanceRecord, error) {
	return w.recordsIn(ctx, a.overrides.Context.Namespace, name)
}

func (w *snapshot) recordsIn(ctx context.Context, namespace, name string) ([]*v1alpha1.MaintenanceRecord, error) {
	var objects []*cluster.Object
	var err error
	if w.kube != nil && namespace != "" {
		objects, err = w.kube.listIn(ctx, cluster.Record, namespace, metav1.ListOptions{})
	} else {
		objects, err = w.Store.List(cluster.Record, namespace, nil)
	}
	var records []*v1alpha1.MaintenanceRecord
	for _, object := range objects {
		if name != "" && cluster.String(object, "spec", "policy") != name {
			continue
		}
		record, err := cluster.As[v1alpha1.MaintenanceRecord](object)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, err
}
