package pipeline

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// OptionsOf reads spec.operations.
func OptionsOf(pol *policy.Policy) Options {
	asked := pol.Spec.Operations
	if asked == nil {
		return Options{}
	}
	return Options{Schedule: strings.TrimSpace(asked.Schedule), WatchLabels: maps.Clone(asked.WatchLabels), OwnSteps: pol.OwnSteps}
}

// StepsHash stands for the user's own steps. It is empty if there are none.
func StepsHash(steps []opsv1alpha1.PipelineStep) string {
	if len(steps) == 0 {
		return ""
	}
	// Inputs are left out, because the same JSON can be written in several ways.
	var all []string
	for _, step := range steps {
		all = append(all, step.Step, step.FunctionRef.Name)
	}
	return names.Hash(all...)
}

// InCluster are the Operations that spec.operations asks for.
func InCluster(pol *policy.Policy, missing []v1alpha1.Right, watches bool, share Share) []any {
	o := share.applyTo(OptionsOf(pol))
	o.MissingRights, watches = missing, watches && (!share.Sparing || o.WatchLabels != nil)
	objects := All(pol, o, false)[1:]
	for _, watch := range Watches(pol, o) {
		if !watches || !o.wants(pol, watch) {
			continue
		}
		// A running watch keeps the spec that it started with, so another spec needs another name.
		role := watch.Name[strings.LastIndex(watch.Name, ".")+1:]
		watch.Name = names.Operation(pol.Name, role+"-"+plan.Fingerprint(watch.Spec)[:6])
		objects = append(objects, watch)
	}
	return objects
}

// Manifest leaves out the empty fields that Go's types add.
func Manifest(value any) (*cluster.Object, error) {
	object, err := cluster.From(value)
	if err == nil {
		delete(object.Object, "status")
		unstructured.RemoveNestedField(object.Object, "spec", "operationTemplate", "metadata")
	}
	return object, err
}

// MadeInCluster is true of an Operation that a MaintenanceOperationSet has composed.
func MadeInCluster(operation *cluster.Object) bool {
	owner := metav1.GetControllerOf(operation)
	return owner != nil && owner.Kind == v1alpha1.KindOperationSet
}

// OperationsIn lists what a MaintenanceOperationSet asks for.
func OperationsIn(set *cluster.Object) (objects []*cluster.Object) {
	listed, _ := cluster.Field(set, "spec", "operations").([]any)
	for _, entry := range listed {
		if fields, ok := entry.(map[string]any); ok {
			objects = append(objects, &cluster.Object{Object: fields})
		}
	}
	return objects
}

// A Cluster is what decides which Operations a policy gets, beside the policy.
type Cluster struct {
	// Sets are by name.
	Sets map[string]*cluster.Object
	// Role has Crossplane's rights. It is nil where they are not known.
	Role   *rbacv1.ClusterRole
	Shares map[string]Share
	Now    time.Time

	fromGit sets.Set[maintained]
}

// maintained is a policy, and a kind of Operation that runs it.
type maintained struct{ policy, kind string }

// NoteOperations finds the CronOperations and the WatchOperations that come from Git.
func (c *Cluster) NoteOperations(operations iter.Seq[*cluster.Object]) {
	if c.fromGit == nil {
		c.fromGit = sets.New[maintained]()
	}
	for o := range operations {
		if !MadeInCluster(o) {
			c.fromGit.Insert(maintained{selects(o), o.GetKind()})
		}
	}
}

// HasOperations tells whether a policy's MaintenanceOperationSet lists any.
func (c *Cluster) HasOperations(policy string) bool {
	return c.Sets[policy] != nil && len(OperationsIn(c.Sets[policy])) > 0
}

// SetFor is the write that brings a policy's MaintenanceOperationSet up to date, or nil. Compiled is nil for an invalid policy.
func (c *Cluster) SetFor(stored *v1alpha1.MaintenancePolicy, compiled *policy.Policy) (write *cluster.Object, _ error) {
	set, listed := c.Sets[stored.Name], []any{}
	for _, value := range c.wanted(stored, compiled) {
		object, err := Manifest(value)
		if err != nil {
			return nil, err
		}
		listed = append(listed, object.Object)
	}
	switch {
	case stored.DeletionTimestamp != nil, set == nil && len(listed) == 0:
	case set == nil:
		write = cluster.Create(cluster.OperationSet, "", stored.Name)
		write.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindPolicy, Name: stored.Name, UID: stored.UID}})
	case set.GetDeletionTimestamp() != nil, compiled == nil && len(OperationsIn(set)) > 0:
		// An invalid policy keeps the Operations that it has.
	case !cluster.Has(set, listed, "spec", "operations"):
		write = updateOf(set)
	}
	if write != nil {
		cluster.Set(write, listed, "spec", "operations")
	}
	return write, nil
}

// updateOf keeps a set's owners, which a retry of the Operation that created it would otherwise remove.
// It adds none, because under OwnerReferencesPermissionEnforcement that takes the right to delete the set.
func updateOf(set *cluster.Object) *cluster.Object {
	write := cluster.Update(cluster.OperationSet, "", set.GetName(), set.GetUID(), set.GetResourceVersion())
	write.SetOwnerReferences(set.GetOwnerReferences())
	return write
}

// EmptyOrphans are the writes that remove the Operations of the sets which have neither a policy nor an owner, as after a restore.
func (c *Cluster) EmptyOrphans(policies []string) (writes []*cluster.Object) {
	for name, set := range c.Sets {
		hasPolicy := slices.Contains(policies, name)
		if !hasPolicy && len(set.GetOwnerReferences()) == 0 && set.GetDeletionTimestamp() == nil && len(OperationsIn(set)) > 0 {
			write := updateOf(set)
			cluster.Set(write, []any{}, "spec", "operations")
			writes = append(writes, write)
		}
	}
	return writes
}

func (c *Cluster) wanted(stored *v1alpha1.MaintenancePolicy, compiled *policy.Policy) []any {
	fromGit := func(t v1alpha1.TypeRef) bool { return c.fromGit.Has(maintained{stored.Name, t.Kind}) }
	switch {
	case stored.Spec.Operations == nil, fromGit(cluster.CronOperation):
		return nil
	case compiled == nil:
		// This tick only puts the policy's fault on the fleet.
		spec := build(stored.Name, Options{}, Kinds, nil)
		require(&spec, v1alpha1.KindSelect, probes([]v1alpha1.TypeRef{cluster.Record})...)
		return []any{cronOperation(stored.Name, TickName(stored.Name), c.Shares[stored.Name].applyTo(Options{}), spec)}
	}
	// A tick from Git that came after ours has the same name, and so only the watches show it.
	watches := !fromGit(cluster.WatchOperation)
	return InCluster(compiled, MissingRights(compiled, c.Role), watches, c.Shares[stored.Name].Fitting(compiled, c.Now))
}

// selects names the policy that a CronOperation or a WatchOperation maintains, whatever its name and its labels.
func selects(operation *cluster.Object) string {
	template, _ := cluster.As[opsv1alpha1.CronOperation](operation)
	for _, step := range cmp.Or(template, &opsv1alpha1.CronOperation{}).Spec.OperationTemplate.Spec.Pipeline {
		var input v1alpha1.Select
		if step.Input != nil && json.Unmarshal(step.Input.Raw, &input) == nil && input.APIVersion == v1alpha1.APIVersion && input.Kind == v1alpha1.KindSelect {
			return input.Policy
		}
	}
	return ""
}
