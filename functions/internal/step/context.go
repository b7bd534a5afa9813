package step

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// The keys of the pipeline's context.
const (
	KeyPlan  = v1alpha1.Group + "/plan"
	KeyHolds = v1alpha1.Group + "/holds"
)

// An Envelope is the plan as the context holds it.
type Envelope struct {
	// Steps are those that have run.
	Steps []string
	// Busy is false while no instance has a run, a failure, a copy or an adoption, so that the steps for runs need not unpack Data.
	Busy bool
	Data string
}

// Envelope reads the plan from the context. It is nil if Select has not run.
func (c *Call) Envelope() *Envelope { return EnvelopeOf(c.request.GetContext()) }

// EnvelopeOf is Envelope for any pipeline's context.
func EnvelopeOf(pipelineContext *structpb.Struct) *Envelope {
	fields := pipelineContext.GetFields()[KeyPlan].GetStructValue().GetFields()
	if fields == nil {
		return nil
	}
	e := &Envelope{Busy: fields["busy"].GetBoolValue(), Data: fields["data"].GetStringValue()}
	for _, step := range fields["steps"].GetListValue().GetValues() {
		e.Steps = append(e.Steps, step.GetStringValue())
	}
	return e
}

// Wrap makes an envelope of a plan and its encoding.
func Wrap(p *plan.Plan, data string) *Envelope {
	busy := p.Request != nil || len(p.Copies)+len(p.Fleet.Status.Rehearsals) > 0 ||
		slices.ContainsFunc(p.Items, func(i *plan.Item) bool { return i.Status.Run != nil || i.Status.Failure != nil || i.NeedsPin() })
	return &Envelope{Steps: p.Steps, Busy: busy, Data: data}
}

// Pass puts an envelope into the response's context, beside what other functions put there.
func (c *Call) Pass(e *Envelope) {
	steps := &structpb.ListValue{}
	for _, step := range e.Steps {
		steps.Values = append(steps.Values, structpb.NewStringValue(step))
	}
	fields := map[string]*structpb.Value{}
	maps.Copy(fields, c.request.GetContext().GetFields())
	fields[KeyPlan] = structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{
		"steps": structpb.NewListValue(steps), "busy": structpb.NewBoolValue(e.Busy), "data": structpb.NewStringValue(e.Data),
	}})
	c.Response.Context = &structpb.Struct{Fields: fields}
}

// DropPlan takes the plan out of the response's context.
func (c *Call) DropPlan() {
	fields := maps.Clone(c.request.GetContext().GetFields())
	delete(fields, KeyPlan)
	c.Response.Context = &structpb.Struct{Fields: fields}
}

// ForeignHolds reads the holds that other functions have added. One that cannot
// be read is an error: guessing would let through what someone meant to stop.
func (c *Call) ForeignHolds() ([]plan.ForeignHold, error) {
	value, ok := c.request.GetContext().GetFields()[KeyHolds]
	if !ok {
		return nil, nil
	}
	var holds []plan.ForeignHold
	if err := wire.Strict(value.AsInterface(), &holds); err != nil {
		return nil, fmt.Errorf("cannot read the context key %s, a list of {instance, reason, message}: %w", KeyHolds, err)
	}
	for i, hold := range holds {
		if hold.Instance == "" {
			return nil, fmt.Errorf(`context key %s: entry %d names no instance; give "namespace/name" or "*"`, KeyHolds, i)
		}
	}
	return holds, nil
}
