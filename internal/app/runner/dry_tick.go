package runner

import (
	"context"
	"errors"

	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// DryTick runs one tick, applies nothing, and returns its finished plan.
func DryTick(ctx context.Context, f *functions.Function, r Runner, pol *policy.Policy) (*plan.Plan, error) {
	local := f.Local(View{Store: r.Store})
	r.Function = local
	spec := pipeline.Tick(pol, pipeline.Options{}).Spec.OperationTemplate.Spec
	pipeline.WithoutProbes(&spec)
	if _, err := r.Run(ctx, spec); err != nil {
		return nil, err
	}
	if hold := local.Plan.Standstill; hold != nil {
		return nil, errors.New(hold.Message)
	}
	return local.Plan, nil
}
