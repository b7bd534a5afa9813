// Package holds lets a step of another function read a policy's instances, and hold their upgrades.
// Place that step between Select and RolloutGate, in the tick and in each WatchOperation.
package holds

import (
	"errors"
	"fmt"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A Plan is the stable part of what Select has read.
type Plan struct {
	// Now is the same for all steps of an Operation.
	Now time.Time `json:"now"`
	// Mode is Tick, Watch or OneOff. A watch has at most one instance.
	Mode   string `json:"mode"`
	Policy Policy `json:"policy"`
	// Instances is empty while the policy stands still.
	Instances []Instance `json:"instances"`
}

// A Policy is the MaintenancePolicy that the pipeline runs.
type Policy struct {
	Name string              `json:"name"`
	Spec v1alpha1.PolicySpec `json:"spec"`
}

// An Instance is one that the policy maintains.
type Instance struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Status    Status `json:"status"`
}

// Key is "namespace/name", or the name of a cluster-scoped instance.
func (i Instance) Key() string { return names.Key(i.Namespace, i.Name) }

// Status is as on the instance's record. The targets are those of this Operation once VersionCheck has run.
type Status struct {
	Version  v1alpha1.Movement `json:"version"`
	Revision v1alpha1.Movement `json:"revision"`
	Run      *v1alpha1.Run     `json:"run"`
}

// Read takes the plan from a request's context.
func Read(req *fnv1.RunFunctionRequest) (*Plan, error) {
	envelope := step.EnvelopeOf(req.GetContext())
	if envelope == nil {
		return nil, errors.New("the pipeline's context has no plan; put this step between Select and RolloutGate")
	}
	p := &Plan{}
	if err := plan.DecodeInto(envelope.Data, p); err != nil {
		return nil, err
	}
	return p, nil
}

// All is the Instance of a Hold on every instance.
const All = "*"

// A Hold stops an instance's upgrade, but no rollback. It lasts for one Operation.
type Hold struct {
	// Instance is an instance's Key, or All.
	Instance string
	// Reason and Message show on the instance's record, which its tenant can read.
	Reason, Message string
}

// Add puts holds after those of earlier steps, into a response that response.To has made.
func Add(rsp *fnv1.RunFunctionResponse, holds ...Hold) error {
	earlier, found := rsp.GetContext().GetFields()[step.KeyHolds]
	if found && earlier.GetListValue() == nil {
		return fmt.Errorf("an earlier step has put something other than a list under the context key %s", step.KeyHolds)
	}
	all := earlier.GetListValue().AsSlice()
	for _, hold := range holds {
		if hold.Instance == "" {
			return errors.New("a hold names no instance; give it an instance's Key, or holds.All")
		}
		all = append(all, map[string]any{"instance": hold.Instance, "reason": hold.Reason, "message": hold.Message})
	}
	list, err := structpb.NewList(all)
	if err != nil {
		return fmt.Errorf("cannot encode the holds: %w", err)
	}
	response.SetContextKey(rsp, step.KeyHolds, structpb.NewListValue(list))
	return nil
}
