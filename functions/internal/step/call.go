// Package step is what the functions share: one call, with its request read and its response in the making.
package step

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Call is one request to one step. It is a cluster.Reader.
type Call struct {
	Now time.Time
	// Clock is for measuring how long something takes. Decisions go by Now.
	Clock func() time.Time
	// Deadline is when Crossplane ends the attempt. It is zero if nothing does.
	Deadline time.Time
	// Plan is nil for Select. Policy is nil too while the plan stands still.
	Plan   *plan.Plan
	Policy *policy.Policy

	// Response is for outputs, results and desired resources.
	Response *fnv1.RunFunctionResponse

	// Direct, if set, is read in place of asking Crossplane.
	Direct cluster.Reader
	// Memo is set only in a simulation.
	Memo Memo
	// RehearsalEnds is set only in a forecast.
	RehearsalEnds func(*plan.Item) time.Time

	request      *fnv1.RunFunctionRequest
	requirements map[string]*fnv1.ResourceSelector
}

// NewCall starts a response that passes on what earlier steps made, and is never cached.
func NewCall(req *fnv1.RunFunctionRequest, clock func() time.Time) *Call {
	return &Call{Now: clock().UTC().Truncate(time.Second), Clock: clock,
		Response: response.To(req, 0), request: req, requirements: map[string]*fnv1.ResourceSelector{}}
}

// Left is the time until the deadline. It is zero only if there is none.
func (c *Call) Left() time.Duration {
	if c.Deadline.IsZero() {
		return 0
	}
	return max(c.Deadline.Sub(c.Clock()), time.Millisecond)
}

// WithinHalf bounds a wait for the network, so that half of the time is left for the rest.
func (c *Call) WithinHalf(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.Deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, c.Left()/2)
}

// Work is the call as the steps that create objects see it.
func (c *Call) Work() work.Context { return work.Context{Plan: c.Plan, Policy: c.Policy, Reader: c} }

// Requirements are all that the step has asked for, fetched or not.
func (c *Call) Requirements() *fnv1.Requirements {
	if len(c.requirements) == 0 {
		return nil
	}
	return &fnv1.Requirements{Resources: c.requirements}
}

// Composite is the composite resource of a Composition's step.
func (c *Call) Composite() *cluster.Object {
	return wire.Resource(c.request.GetObserved().GetComposite())
}

// Credentials are those of the step under a name.
func (c *Call) Credentials(name string) map[string][]byte {
	return c.request.GetCredentials()[name].GetCredentialData().GetData()
}

// Given returns what the pipeline itself required under a name, and whether it required anything.
func (c *Call) Given(name string) (iter.Seq[*cluster.Object], bool) {
	resources, ok := c.request.GetRequiredResources()[name]
	return func(yield func(*cluster.Object) bool) {
		for _, item := range resources.GetItems() {
			if !yield(wire.Resource(item)) {
				return
			}
		}
	}, ok
}

// First is the first of objects, or nil.
func First(objects iter.Seq[*cluster.Object]) *cluster.Object {
	for object := range objects {
		return object
	}
	return nil
}

// Get implements cluster.Reader. What the pipeline was given comes from the
// API server, and is preferred to Crossplane's cache.
func (c *Call) Get(t v1alpha1.TypeRef, namespace, name string) (*cluster.Object, error) {
	if watched, ok := c.Given(v1alpha1.RequirementWatched); ok {
		o := First(watched)
		if o != nil && cluster.GVK(cluster.TypeOf(o)) == cluster.GVK(t) && o.GetName() == name && (o.GetNamespace() == "" || o.GetNamespace() == namespace) {
			return o, nil
		}
	}
	if c.Direct != nil {
		return c.Direct.Get(t, namespace, name)
	}
	objects, err := c.require(t, namespace, "name="+name, &fnv1.ResourceSelector{Match: &fnv1.ResourceSelector_MatchName{MatchName: name}})
	return First(objects), err
}

// OwnedFields implements cluster.OwnerReader.
func (c *Call) OwnedFields(o *cluster.Object) []any {
	for _, resources := range c.request.GetRequiredResources() {
		// Get is answered by a requirement with one item.
		if items := resources.GetItems(); len(items) == 1 && wire.Resource(items[0]).GetUID() == o.GetUID() {
			return wire.OwnedFields(items[0])
		}
	}
	return nil
}

// Managers implements cluster.ManagerReader.
func (c *Call) Managers(t v1alpha1.TypeRef, namespace, name string) (managers []string, _ error) {
	_, err := c.Get(t, namespace, name)
	for _, item := range c.request.GetRequiredResources()[requirementName(t, namespace, "name="+name)].GetItems() {
		managers = wire.Managers(item)
	}
	return managers, err
}

// Fresh prefers the copy that the pipeline required, which does not come from a cache.
func (c *Call) Fresh(requirement string, t v1alpha1.TypeRef, name string) (*cluster.Object, error) {
	given, ok := c.Given(requirement)
	if !ok {
		return c.Get(t, "", name)
	}
	object := First(given)
	if object != nil && (object.GetKind() != t.Kind || object.GetName() != name) {
		return nil, fmt.Errorf("the step's requirement %q is %s %q, but must be %s %q", requirement, object.GetKind(), object.GetName(), t.Kind, name)
	}
	return object, nil
}

// List implements cluster.Reader.
func (c *Call) List(t v1alpha1.TypeRef, namespace string, matchLabels map[string]string) (iter.Seq[*cluster.Object], error) {
	if c.Direct != nil {
		return c.Direct.List(t, namespace, matchLabels)
	}
	return c.require(t, namespace, "labels="+labels.Set(matchLabels).String(),
		&fnv1.ResourceSelector{Match: &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: matchLabels}}})
}

// HasListed tells whether an earlier call of this step has asked for all objects of a kind.
func (c *Call) HasListed(t v1alpha1.TypeRef) bool { return c.HasListedWith(t, nil) }

// HasListedWith is HasListed for those with some labels.
func (c *Call) HasListedWith(t v1alpha1.TypeRef, matchLabels map[string]string) bool {
	_, given := c.Given(requirementName(t, "", "labels="+labels.Set(matchLabels).String()))
	return given
}

// HasAsked is false in a step's first call. Only the names that require makes have a space.
func (c *Call) HasAsked() bool {
	for name := range c.request.GetRequiredResources() {
		if strings.Contains(name, " ") {
			return true
		}
	}
	return false
}

func requirementName(t v1alpha1.TypeRef, namespace, match string) string {
	return strings.Join([]string{t.APIVersion, t.Kind, namespace, match}, " ")
}

// require names a requirement after its selector, so that an answer is never taken for another's.
func (c *Call) require(t v1alpha1.TypeRef, namespace, match string, selector *fnv1.ResourceSelector) (iter.Seq[*cluster.Object], error) {
	selector.ApiVersion, selector.Kind = t.APIVersion, t.Kind
	if namespace != "" {
		selector.Namespace = &namespace
	}
	name := requirementName(t, namespace, match)
	c.requirements[name] = selector
	objects, fetched := c.Given(name)
	if !fetched {
		return objects, cluster.ErrPending
	}
	return objects, nil
}

const (
	// maxResponse is what Crossplane accepts.
	maxResponse = 4 << 20
	// outputReserve is kept for the step's output and its requirements.
	outputReserve = 512 << 10
	// perWrite is what a write adds beside its object: its key, here and in the ledger.
	perWrite = 64
)

// Room is what the response has left for writes.
func (c *Call) Room() report.Size {
	return report.Size{Room: maxResponse - outputReserve - proto.Size(c.Response), Of: func(o *cluster.Object) int {
		resource, err := structpb.NewStruct(o.Object)
		if err != nil {
			return 0 // Desire reports it.
		}
		return proto.Size(resource) + 3*len(report.Key(o)) + perWrite
	}}
}

// Desire adds writes to those that earlier steps want.
func (c *Call) Desire(writes ...*cluster.Object) error {
	desired := &fnv1.State{Composite: c.Response.GetDesired().GetComposite(), Resources: map[string]*fnv1.Resource{}}
	maps.Copy(desired.Resources, c.Response.GetDesired().GetResources())
	for _, write := range writes {
		resource, err := structpb.NewStruct(write.Object)
		if err != nil {
			return fmt.Errorf("cannot encode %s %q: %w", write.GetKind(), write.GetName(), err)
		}
		desired.Resources[report.Key(write)] = &fnv1.Resource{Resource: resource}
	}
	c.Response.Desired = desired
	return nil
}

// SetFleet puts a stored fleet into the plan. The object is nil if there is none.
func (c *Call) SetFleet(object *cluster.Object) error {
	c.Plan.Fleet = plan.Fleet{}
	if object == nil {
		return nil
	}
	fleet, err := cluster.As[v1alpha1.MaintenanceFleet](object)
	if err != nil {
		return err
	}
	c.Plan.Fleet = plan.Fleet{
		Stored: plan.Stored{UID: fleet.UID, ResourceVersion: fleet.ResourceVersion, Fingerprint: plan.Fingerprint(fleet.Status)},
		Spec:   fleet.Spec, Status: fleet.Status, StoredMessage: fleet.Status.Message, StoredTotals: *fleet.Status.Totals.DeepCopy(),
		Generation: fleet.Generation,
	}
	return nil
}
