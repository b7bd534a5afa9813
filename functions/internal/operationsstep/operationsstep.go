// Package operationsstep is the steps MakeOperations and ComposeOperations, which keep each policy's Operations in the cluster.
//
// An Operation cannot delete an object or remove a field, and a Composition can. So the first step only writes
// the wanted Operations into a composite, and the second composes them.
package operationsstep

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Make runs MakeOperations.
type Make struct{ Policies *policy.Cache }

// Run brings the MaintenanceOperationSet of every policy up to date.
func (m Make) Run(_ context.Context, c *step.Call, _ *v1alpha1.MakeOperations) error {
	policies, errPolicies := c.List(cluster.Policy, "", nil)
	sets, errSets := c.List(cluster.OperationSet, "", nil)
	crons, errCrons := c.List(cluster.CronOperation, "", nil)
	watches, errWatches := c.List(cluster.WatchOperation, "", nil)
	if err := cmp.Or(errPolicies, errSets, errCrons, errWatches); err != nil {
		return err
	}
	found := pipeline.Cluster{Sets: slices.Collect(sets), Operations: slices.AppendSeq(slices.Collect(crons), watches)}
	var err error
	if found.Role, err = rightsOf(c); err != nil {
		return err
	}
	all := slices.Collect(policies)
	var pending error
	for _, object := range all {
		// The watched copy may be newer than the cache's.
		if watched, _ := c.Given(v1alpha1.RequirementWatched); step.First(watched) != nil && step.First(watched).GetUID() == object.GetUID() {
			object = step.First(watched)
		}
		stored, err := cluster.As[v1alpha1.MaintenancePolicy](object)
		if err != nil {
			continue // It keeps the Operations that it has, and its tick says why.
		}
		compiled, _ := m.Policies.Compile(stored.Name, stored.Spec)
		if compiled == nil && stored.Spec.Operations != nil && !found.HasOperations(stored.Name) {
			compiled, err = m.lastValid(c, stored)
			pending = cmp.Or(pending, err)
		}
		write, err := found.SetFor(stored, compiled)
		if err == nil && write != nil {
			err = c.Desire(write)
		}
		if err != nil {
			return fmt.Errorf("cannot make the Operations of policy %s: %w", stored.Name, err)
		}
	}
	return cmp.Or(pending, c.Desire(found.EmptyOrphans(all)...))
}

// lastValid is what an invalid policy's Operations are made from if they were lost, so that its runs still end. It may be nil.
func (m Make) lastValid(c *step.Call, invalid *v1alpha1.MaintenancePolicy) (*policy.Policy, error) {
	object, pending := c.Get(cluster.Fleet, "", invalid.Name)
	fleet, err := cluster.As[v1alpha1.MaintenanceFleet](cmp.Or(object, &cluster.Object{}))
	if err != nil {
		return nil, pending
	}
	return m.Policies.LastValid(invalid.Name, fleet.Status, invalid.Spec), pending
}

// rightsOf joins Crossplane's own role and the one that we bind to it. Without the first, its rights are not known.
func rightsOf(c *step.Call) (*rbacv1.ClusterRole, error) {
	own, _ := c.Given(v1alpha1.RequirementRole)
	if step.First(own) == nil {
		return nil, nil //nolint:nilnil // As documented.
	}
	bound, _ := c.Given(v1alpha1.RequirementBoundRole)
	rights := &rbacv1.ClusterRole{}
	for _, object := range slices.AppendSeq(slices.Collect(own), bound) {
		role, err := cluster.As[rbacv1.ClusterRole](object)
		if err != nil {
			return nil, err
		}
		rights.Rules = append(rights.Rules, role.Rules...)
	}
	return rights, nil
}

// Compose makes the Operations that a MaintenanceOperationSet lists.
func Compose(_ context.Context, c *step.Call, _ *v1alpha1.ComposeOperations) error {
	if c.Composite().GetKind() != v1alpha1.KindOperationSet {
		return fmt.Errorf("%s belongs in the Composition of a %s", v1alpha1.KindComposeOperations, v1alpha1.KindOperationSet)
	}
	if err := c.Desire(pipeline.OperationsIn(c.Composite())...); err != nil {
		return err
	}
	// No Operation has a condition Ready.
	for _, resource := range c.Response.GetDesired().GetResources() {
		resource.Ready = fnv1.Ready_READY_TRUE
	}
	return nil
}
