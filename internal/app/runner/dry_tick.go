package runner

import (
	"cmp"
	"context"
	"errors"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// DryTick runs one tick, applies nothing, and returns its finished plan.
func DryTick(ctx context.Context, f *functions.Function, r Runner, pol *policy.Policy) (*plan.Plan, error) {
	p, err := dryTick(ctx, f, r, pol)
	if v := pol.Version; err != nil || v == nil || v.When == nil || v.Source == nil {
		return p, err
	}
	// Select tries spec.version.when only on the versions that the fleet lists, so the copy of the fleet gets them first.
	fleet := cluster.Update(cluster.Fleet, "", pol.Name, "", "")
	stored, err := r.Store.Get(cluster.Fleet, "", pol.Name)
	listing, errListing := cluster.From(v1alpha1.FleetStatus{Versions: p.Fleet.Status.Versions})
	if err := cmp.Or(err, errListing); err != nil {
		return nil, err
	}
	fleet = cmp.Or(stored, fleet)
	cluster.Set(fleet, listing.Object["versions"], "status", "versions")
	r.Store.Put(fleet)
	return dryTick(ctx, f, r, pol)
}

func dryTick(ctx context.Context, f *functions.Function, r Runner, pol *policy.Policy) (*plan.Plan, error) {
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
