// Package operationsstep is the steps MakeOperations and ComposeOperations, which keep each policy's Operations in the cluster.
//
// An Operation cannot delete an object or remove a field, and a Composition can. So the first step only writes
// the wanted Operations into a composite, and the second composes them.
package operationsstep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/edge/roster"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// maxSets is how many sets one Operation writes. Crossplane composes each at once, so more would keep it from the ticks.
const maxSets = 100

// Make runs MakeOperations.
type Make struct {
	Policies *policy.Cache
	Roster   *roster.Roster
}

// Run brings the MaintenanceOperationSet of the watched policy up to date. Without a watch it does so for every policy.
func (m Make) Run(ctx context.Context, c *step.Call, _ *v1alpha1.MakeOperations) (err error) {
	found := &pipeline.Cluster{Sets: map[string]*cluster.Object{}, Now: c.Now}
	if found.Role, err = rightsOf(c); err != nil {
		return err
	}
	if watched, isWatch := c.Given(v1alpha1.RequirementWatched); isWatch {
		return m.makeOne(ctx, c, found, step.First(watched))
	}
	return m.makeAll(c, found)
}

// makeOne leaves a cluster with many policies to the CronOperation, because a watch fires for all of them at once.
func (m Make) makeOne(ctx context.Context, c *step.Call, found *pipeline.Cluster, watched *cluster.Object) error {
	if watched == nil {
		return nil // Its set goes with it.
	}
	policies, err := c.Policies(ctx, m.Roster, roster.Need{InBurst: true})
	if err != nil || policies.Crowded() {
		return err
	}
	stored, err := cluster.As[v1alpha1.MaintenancePolicy](watched)
	if err != nil {
		return nil //nolint:nilerr // It keeps the Operations that it has, and its tick says why.
	}
	set, errSet := c.Get(cluster.OperationSet, "", stored.Name)
	if err := cmp.Or(errSet, readOperations(c, found)); err != nil {
		return err
	}
	found.Sets[stored.Name] = set
	write, err := m.writeFor(c, found, stored)
	if err != nil || write == nil {
		return err
	}
	return c.Desire(write)
}

func (m Make) makeAll(c *step.Call, found *pipeline.Cluster) error {
	objects, errPolicies := c.List(cluster.Policy, "", nil)
	sets, errSets := c.List(cluster.OperationSet, "", nil)
	if err := cmp.Or(errPolicies, errSets, readOperations(c, found)); err != nil {
		return err
	}
	policies := roster.Read(objects, c.Now)
	m.Roster.Store(policies)
	for set := range sets {
		found.Sets[set.GetName()] = set
	}
	if err := share(c, found, policies); err != nil {
		return err
	}
	writes := found.EmptyOrphans(policies.Names)
	var pending error
	for _, stored := range policies.Policies {
		switch write, err := m.writeFor(c, found, stored); {
		case errors.Is(err, cluster.ErrPending):
			pending = err
		case err != nil:
			return err
		case write != nil:
			writes = append(writes, write)
		}
	}
	return cmp.Or(pending, c.Desire(firstThatFit(c, found, writes)...))
}

func readOperations(c *step.Call, found *pipeline.Cluster) error {
	crons, errCrons := c.List(cluster.CronOperation, "", nil)
	watches, errWatches := c.List(cluster.WatchOperation, "", nil)
	if err := cmp.Or(errCrons, errWatches); err != nil {
		return err
	}
	found.NoteOperations(crons)
	found.NoteOperations(watches)
	return nil
}

// share reads the fleets only where the policies are too many for a tick a minute each.
func share(c *step.Call, found *pipeline.Cluster, policies *roster.List) error {
	made, all := found.Ticking(policies.Names, policies.Policies)
	if all <= pipeline.MaxEachMinute {
		return nil
	}
	fleets, errFleets := c.List(cluster.Fleet, "", nil)
	inFlight, errRecords := c.List(cluster.Record, "", map[string]string{v1alpha1.LabelInFlight: "true"})
	rollsBack := map[string]bool{}
	for record := range inFlight {
		if cluster.String(record, "status", "run", "phase") == string(v1alpha1.PhaseRollingBack) {
			rollsBack[cluster.String(record, "spec", "policy")] = true
		}
	}
	loads := map[string]pipeline.Load{}
	for object := range fleets {
		if fleet, err := cluster.As[v1alpha1.MaintenanceFleet](object); err == nil {
			loads[fleet.Name] = pipeline.LoadOf(&fleet.Status, rollsBack[fleet.Name])
		}
	}
	found.Shares = pipeline.Shares(made, all, loads, c.Now)
	return cmp.Or(errFleets, errRecords)
}

// writeFor is nil if the policy's set is up to date.
func (m Make) writeFor(c *step.Call, found *pipeline.Cluster, stored *v1alpha1.MaintenancePolicy) (write *cluster.Object, err error) {
	compiled, _ := m.Policies.Compile(stored.Name, stored.Spec)
	if compiled == nil && stored.Spec.Operations != nil && !found.HasOperations(stored.Name) {
		if compiled, err = m.lastValid(c, stored); err != nil {
			return nil, err
		}
	}
	if write, err = found.SetFor(stored, compiled); err != nil {
		return nil, fmt.Errorf("cannot make the Operations of policy %s: %w", stored.Name, err)
	}
	return write, nil
}

// firstThatFit leaves to the next Operation what the response has no room for, or the attempt no time. Policies that tick each
// minute go first. The order of the others changes with time, so that sets which are refused cannot keep them out.
func firstThatFit(c *step.Call, found *pipeline.Cluster, writes []*cluster.Object) (fitting []*cluster.Object) {
	turn := func(o *cluster.Object) string { return names.Hash(o.GetName(), text.Time(c.Now)) }
	slowed := func(o *cluster.Object) time.Duration { return min(found.Shares[o.GetName()].Every, 1) }
	slices.SortFunc(writes, func(a, b *cluster.Object) int {
		return cmp.Or(cmp.Compare(slowed(a), slowed(b)), cmp.Compare(turn(a), turn(b)))
	})
	size, count := c.Room(), maxSets
	if left := c.Left(); left > 0 {
		count = min(count, max(ledger.Pace{}.Writes(left, c.Now), 1))
	}
	for _, write := range writes {
		if bytes := size.Of(write); bytes <= size.Room && len(fitting) < count {
			size.Room, fitting = size.Room-bytes, append(fitting, write)
		}
	}
	if left := len(writes) - len(fitting); left > 0 {
		response.Normalf(c.Response, "put off %s to the next Operation", text.Count(left, v1alpha1.KindOperationSet))
	}
	return fitting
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
