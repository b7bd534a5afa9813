package cli

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// examineMemory reads each kind whole, because Crossplane caches all of a kind that a tick asks for.
func (d *doctor) examineMemory(ctx context.Context, policies map[string]*policy.Policy, deployments []*cluster.Object, watches []*setup.Pipeline) error {
	if d.load.Instances >= plan.LargeFleet {
		for t := range readWithEachInstance(policies) {
			objects, err := d.list(ctx, t, metav1.ListOptions{})
			if err != nil && !errors.Is(err, errNoKind) && !apierrors.IsForbidden(err) {
				return err
			}
			d.load.Hold(objects)
		}
		d.peakMiB = d.load.PeakMiB(deployments, watches)
	}
	d.findings = append(d.findings, setup.Memory(deployments, watches, &d.load)...)
	return nil
}

func readWithEachInstance(policies map[string]*policy.Policy) sets.Set[v1alpha1.TypeRef] {
	kinds := sets.New(cluster.Record)
	for _, pol := range policies {
		if pol == nil {
			continue
		}
		kinds.Insert(pol.Spec.Instances.TypeRef)
		for _, related := range pol.Related {
			kinds.Insert(related.Type)
		}
	}
	return kinds
}
