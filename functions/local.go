package functions

import (
	"context"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A carrier takes the plan from one step to the next.
type carrier interface {
	equip(*step.Call)
	pack(*step.Call) (data string, err error)
	unpack(data string) (*plan.Plan, error)
	policy(*plan.Plan) (*policy.Policy, error)
}

// inContext carries the plan as Crossplane needs it: the next step may run on another replica.
type inContext struct{ policies *policy.Cache }

func (inContext) equip(*step.Call)                       {}
func (inContext) pack(c *step.Call) (string, error)      { return plan.Encode(c.Plan) }
func (inContext) unpack(data string) (*plan.Plan, error) { return plan.Decode(data) }

func (in inContext) policy(p *plan.Plan) (*policy.Policy, error) {
	return in.policies.Compile(p.Policy.Name, p.Policy.Spec)
}

// A Local runs the same steps for a simulation, which runs thousands of pipelines, one at a
// time. It keeps the plan in memory, and reads objects without asking for them first.
type Local struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	// Reader never returns cluster.ErrPending. The steps do not change what it gives them.
	Reader cluster.Reader
	memo   step.Memo
	// RehearsalEnds puts the steps on a forecast's clock, on which a rehearsal passes at that time.
	RehearsalEnds func(*plan.Item) time.Time
	// Plan is that of the last pipeline.
	Plan *plan.Plan

	function *Function
	compiled *policy.Policy
}

// Local returns a way to call f's steps that reads from reader.
func (f *Function) Local(reader cluster.Reader) *Local { return &Local{Reader: reader, function: f} }

// RunFunction implements Crossplane's function service.
func (l *Local) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return l.function.serve(ctx, req, l), nil
}

// Memoize keeps later ticks from reading again what has not changed. The policy must stay as it is from now on.
func (l *Local) Memoize() { l.memo = step.Memo{} }

func (l *Local) equip(c *step.Call) {
	c.Direct, c.Memo, c.RehearsalEnds = l.Reader, l.memo, l.RehearsalEnds
}

func (l *Local) pack(c *step.Call) (string, error) {
	l.Plan, l.compiled = c.Plan, c.Policy
	return "", nil
}

func (l *Local) unpack(string) (*plan.Plan, error)         { return l.Plan, nil }
func (l *Local) policy(*plan.Plan) (*policy.Policy, error) { return l.compiled, nil }
