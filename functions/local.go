package functions

import (
	"context"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/plan"
)

// A carrier takes the plan from one step to the next.
type carrier interface {
	pack(*plan.Plan) (data string, err error)
	unpack(data string) (*plan.Plan, error)
}

// inContext carries the plan as Crossplane needs it: the next step may run on another replica.
type inContext struct{}

func (inContext) pack(p *plan.Plan) (string, error)      { return plan.Encode(p) }
func (inContext) unpack(data string) (*plan.Plan, error) { return plan.Decode(data) }

// A Local runs the same steps for a simulation, which runs thousands of pipelines, one at a
// time. It keeps the plan in memory, and reads objects without asking for them first.
type Local struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	// Reader never returns cluster.ErrPending. The steps do not change what it gives them.
	Reader cluster.Reader
	// Plan is that of the last pipeline.
	Plan *plan.Plan

	function *Function
}

// Local returns a way to call f's steps that reads from reader.
func (f *Function) Local(reader cluster.Reader) *Local { return &Local{Reader: reader, function: f} }

// RunFunction implements Crossplane's function service.
func (l *Local) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return l.function.serve(ctx, req, l.Reader, l), nil
}

func (l *Local) pack(p *plan.Plan) (string, error) {
	l.Plan = p
	return "", nil
}

func (l *Local) unpack(string) (*plan.Plan, error) { return l.Plan, nil }
