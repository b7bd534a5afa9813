package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// MaxTicks is enough to write each record of the largest fleet three times.
const MaxTicks = 3*plan.MaxInstances/report.MaxWrites + 10

// A Preview is a fleet and its records as they would be stored.
type Preview struct {
	Fleet   *v1alpha1.MaintenanceFleet
	Records []*v1alpha1.MaintenanceRecord
	// Started is true, by "namespace/name", of the records whose run would start now.
	Started map[string]bool
	// Warnings name the records that cannot be read.
	Warnings []string
}

// Plan repeats the tick at one instant, until each instance that gets a slot is in its first phase.
// Only the fleet and the records are written, and only to the runner's store.
func Plan(ctx context.Context, r Runner, pol *policy.Policy) (*Preview, error) {
	ours := map[string]string{v1alpha1.LabelPolicy: pol.Name}
	before, err := r.Store.List(cluster.Record, "", ours)
	if err != nil {
		return nil, err
	}
	running := map[string]bool{}
	for _, record := range before {
		running[runID(record)] = true
	}
	p := &Preview{Started: map[string]bool{}}
	spec := pipeline.Tick(pol, pipeline.Options{}).Spec.OperationTemplate.Spec
	pipeline.WithoutProbes(&spec)
	for range MaxTicks {
		wrote, err := p.tick(ctx, r, spec, running)
		if err != nil {
			return nil, err
		}
		if !wrote {
			break
		}
	}
	return p, p.collect(r.Store, pol)
}

func runID(record *cluster.Object) string { return cluster.String(record, "status", "run", "id") }

func (p *Preview) tick(ctx context.Context, r Runner, spec opsv1alpha1.OperationSpec, running map[string]bool) (wrote bool, _ error) {
	result, err := r.Run(ctx, spec)
	if err != nil {
		return false, err
	}
	for _, write := range result.Writes {
		if t := cluster.TypeOf(write); t != cluster.Record && t != cluster.Fleet {
			continue
		}
		if id := runID(write); id != "" && !running[id] && cluster.String(write, "status", "run", "kind") != string(v1alpha1.RunExternal) {
			// Mark the record as just advanced by a watch. Later ticks then leave it alone, so the run stays in its first phase.
			cluster.Set(write, map[string]any{"at": text.Time(r.Store.Now()), "instanceVersion": ""}, "status", "watched")
			p.Started[names.Key(write.GetNamespace(), write.GetName())] = true
		}
		if err := r.Store.Apply(write); err != nil {
			return false, err
		}
		wrote = true
	}
	return wrote, nil
}

func (p *Preview) collect(store *Store, pol *policy.Policy) error {
	fleet, err := store.Get(cluster.Fleet, "", pol.Name)
	if fleet == nil {
		return cmp.Or(err, fmt.Errorf("policy %s is being deleted", pol.Name))
	}
	if p.Fleet, err = cluster.As[v1alpha1.MaintenanceFleet](fleet); err != nil {
		return err
	}
	p.Fleet.ManagedFields = nil
	if p.Fleet.Status.Reason == v1alpha1.ReasonFleetTooLarge {
		return errors.New(p.Fleet.Status.Message)
	}
	objects, err := store.List(cluster.Record, "", map[string]string{v1alpha1.LabelPolicy: pol.Name})
	for _, object := range objects {
		record, err := cluster.As[v1alpha1.MaintenanceRecord](object)
		if err != nil {
			p.Warnings = append(p.Warnings, err.Error())
			continue
		}
		if record.ManagedFields = nil; p.Started[names.Key(record.Namespace, record.Name)] {
			record.Status.Watched = nil
		}
		p.Records = append(p.Records, record)
	}
	return err
}
