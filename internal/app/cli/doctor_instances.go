package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/edge/queries"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
)

// examineInstances finds what would make the upgrades of a policy's instances fail, or undo them.
func (d *doctor) examineInstances(ctx context.Context, pol *policy.Policy) error {
	store := runner.NewStore(time.Now, func(t v1alpha1.TypeRef) ([]*cluster.Object, error) { return d.list(ctx, t, metav1.ListOptions{}) })
	instances, err := store.List(pol.Spec.Instances.TypeRef, "", pol.MatchLabels())
	if err != nil {
		return err
	}
	for _, instance := range instances {
		if covered, _ := pol.Selects(instance, time.Now()); covered {
			d.load.Instances++
		}
	}
	if d.findings = slices.Concat(d.findings, setup.Evidence(pol, nil), setup.Idle(pol), setup.Rehearsal(pol, nil)); d.gitOps {
		d.findings = append(d.findings, setup.GitOps(pol, instances, d.appliers...)...)
	}
	if err := d.tryQueries(ctx, pol, instances); err != nil {
		return err
	}
	if err := d.tryBackupsAndChecks(ctx, store, pol); err != nil && !errors.Is(err, errNoKind) {
		f := setup.OfPolicy(pol.Name, "its backups, checks and revision pins were not tried: "+err.Error(), "run doctor as a user who may read what the policy names")
		f.Warning = true
		d.findings = append(d.findings, f)
	}
	return nil
}

func (d *doctor) tryQueries(ctx context.Context, pol *policy.Policy, instances []*cluster.Object) (err error) {
	if pol.Spec.Metrics == nil {
		return nil
	}
	server := pol.Metrics.Server
	if server.URL, err = prometheus.ParseURL(cmp.Or(d.prometheusURL, server.URL)); err != nil {
		return fmt.Errorf("--prometheus-url %w", err)
	}
	var data map[string][]byte
	if ref := pol.Spec.Metrics.Prometheus.SecretRef; ref != nil {
		if data, err = d.secret(ctx, ref.Namespace, ref.Name); err != nil {
			d.findings = append(d.findings, setup.OfPolicy(pol.Name, "its queries were not tried: "+err.Error(),
				"create the Secret of spec.metrics.prometheus, or run doctor as a user who may read it"))
			return nil //nolint:nilerr // It is a finding.
		}
	}
	d.queries += len(pol.Metrics.Queries)
	answers := queries.Ask(ctx, prometheus.Ask, server, fetch.CredentialsFrom(data), pol.Metrics.Queries)
	d.findings = append(d.findings, setup.Coverage(pol, answers, instances, time.Now())...)
	return nil
}

func (d *doctor) tryBackupsAndChecks(ctx context.Context, store *runner.Store, pol *policy.Policy) error {
	needsPlan := pol.Backup != nil || pol.Revision != nil || len(pol.Rollout.Spread) > 0 || pol.Version != nil && pol.Version.Desired != nil
	if !needsPlan && len(pol.Verify.Checks) == 0 {
		return nil
	}
	// Past backups do not matter here, and there may be many.
	store.Declare(policy.K8upBackup)
	store.Declare(policy.K8upSnapshot)
	store.Declare(cluster.Calendar) // They have findings of their own.
	// The steps hide why a kind cannot be read, so each is read here first.
	for _, t := range instanceFacts(pol) {
		if _, err := store.Get(t, "", ""); err != nil {
			return err
		}
	}
	if needsPlan {
		p, err := selectInstances(ctx, store, pol)
		if err != nil {
			return err
		}
		if d.findings = slices.Concat(d.findings, setup.Waves(p, pol), setup.Desired(p, pol)); pol.Backup != nil {
			d.findings = append(d.findings, setup.Backends(work.Context{Plan: p, Policy: pol, Reader: runner.View{Store: store}})...)
		}
		pins, err := readPins(store, pol)
		if err != nil {
			return err
		}
		d.findings = append(d.findings, pins.Missing(p.Items)...)
		if err := d.examineCalls(store, p, pol); err != nil {
			return err
		}
	}
	// Select tells only of an instance's first failed check, so it is given one at a time.
	for i, check := range pol.Spec.Verify.Checks {
		spec := *pol.Spec.DeepCopy()
		spec.Verify.Checks = spec.Verify.Checks[i : i+1]
		narrowed := cluster.Update(cluster.Policy, "", pol.Name, "", "")
		if err := cluster.SetJSON(narrowed, "spec", spec); err != nil {
			return err
		}
		store.Put(narrowed)
		p, err := selectInstances(ctx, store, pol)
		if err != nil {
			return err
		}
		d.findings = append(d.findings, setup.FailingCheck(p, check.Name)...)
	}
	return nil
}

// instanceFacts are the kinds, beside the instances', on which these findings depend.
func instanceFacts(pol *policy.Policy) []v1alpha1.TypeRef {
	kinds := []v1alpha1.TypeRef{cluster.Record}
	for _, related := range pol.Related {
		kinds = append(kinds, related.Type)
	}
	if pol.Backup != nil && pol.Backup.K8up != nil {
		kinds = append(kinds, policy.K8upSchedule)
	}
	if b := pol.Backup; b != nil && b.Custom != nil && b.Custom.Database != nil {
		kinds = append(kinds, b.Custom.Database.Type)
	}
	return kinds
}

func selectInstances(ctx context.Context, store *runner.Store, pol *policy.Policy) (*plan.Plan, error) {
	local := functions.New(functions.Options{Preview: true}).Local(runner.View{Store: store})
	_, err := runner.Runner{Function: local, Store: store}.Run(ctx, pipeline.SelectOnly(pol))
	return local.Plan, err
}
