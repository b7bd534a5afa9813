package preview

import (
	"context"
	"errors"

	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/policy"
	"github.com/function-maintenance/function-maintenance/internal/runner"
)

// Look runs one tick, applies nothing, and returns its finished plan.
func Look(ctx context.Context, f *functions.Function, r runner.Runner, pol *policy.Policy) (*plan.Plan, error) {
	local := f.Local(runner.View{Store: r.Store})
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
