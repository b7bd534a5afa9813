package runner

import (
	"context"
	"encoding/json"
	"fmt"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// StoreRequests runs the policy's one-off Operations that the runner's store holds, as Crossplane would once they are applied.
// It returns a line for each, which says what became of it.
func StoreRequests(ctx context.Context, r Runner, pol *policy.Policy) (notes []string, _ error) {
	objects, err := r.Store.List(cluster.Operation, "", nil)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		op, err := cluster.As[opsv1alpha1.Operation](object)
		if err != nil {
			return nil, err
		}
		if op.IsComplete() || !isRequest(op, pol.Name) {
			continue
		}
		pipeline.WithoutProbes(&op.Spec)
		result, err := r.Run(ctx, op.Spec)
		if err != nil {
			notes = append(notes, fmt.Sprintf("Operation %s is left out, because it would fail: %s", op.Name, err))
			continue
		}
		for _, write := range result.Writes {
			if err := r.Store.Apply(write); err != nil {
				return nil, err
			}
		}
		notes = append(notes, "Operation "+op.Name+" "+describeRequest(result.Output.Request))
	}
	return notes, nil
}

func isRequest(op *opsv1alpha1.Operation, policy string) bool {
	var input v1alpha1.Select
	steps := op.Spec.Pipeline
	return len(steps) > 0 && steps[0].Input != nil && json.Unmarshal(steps[0].Input.Raw, &input) == nil &&
		input.Kind == v1alpha1.KindSelect && input.Policy == policy && input.Request != nil
}

func describeRequest(out *report.RequestOutput) string {
	switch {
	case out == nil:
		return "is left out, because its pipeline has no Report step"
	case out.State == report.Closed:
		return "starts nothing, because its request has expired or ended"
	case out.State == report.Cancelled:
		return "is taken as applied now, and cancels request " + out.Name
	}
	return fmt.Sprintf("is taken as applied now: request %s covers %d and leaves out %d", out.Name, out.Covered, out.LeftOut)
}
