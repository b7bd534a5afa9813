package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/e2e/standin"
)

const redisPolicy = `
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: redis}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Redis}
  schedule: {windows: [%q]}
  version:
    fieldPath: spec.version
    source:
      list: [{version: 7.2.8}, {version: 7.2.9}, {version: 7.2.10}]
  backup: {k8up: {}, timeout: 30s}
  rollout: {maxConcurrent: 3}
  verify: {stableFor: 2s}
`

const postgresPolicy = `
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: postgresql}
spec:
  instances: {apiVersion: db.example.org/v1, kind: PostgreSQL}
  schedule: {always: true}
  version:
    fieldPath: spec.version
    allow: Minor
    source:
      list: [%s]
  rollout:
    maxConcurrent: 3
    waves:
      - {name: canary, size: 1, soak: 3s}
      - {name: rest}
  verify: {stableFor: 2s, timeout: 10s}
`

func redis(name string, annotations map[string]string) demoservice.Instance {
	return demoservice.Instance{Namespace: name, Name: name, Version: "7.2.8", Annotations: annotations}
}

func databases() []demoservice.Instance {
	var all []demoservice.Instance
	for _, name := range []string{"accounts", "catalog", "ledger", "orders"} {
		all = append(all, demoservice.Instance{Kind: demoservice.PostgreSQL, Namespace: "data", Name: name, Version: "16.4"})
	}
	return all
}

func (d *demo) mixedFleet(ctx context.Context) error {
	d.heading("Five Redis composites are on 7.2.8, and 7.2.10 is out")
	left := []demoservice.Instance{
		redis("billing", map[string]string{v1alpha1.AnnotationSuspend: "true", v1alpha1.AnnotationSuspendReason: "year-end close"}),
		redis("search", map[string]string{v1alpha1.AnnotationWindow: harness.Window(48 * time.Hour)}),
		redis("reports", nil),
	}
	fleet := append([]demoservice.Instance{redis("cart", nil), redis("sessions", nil)}, left...)
	if err := d.Service.Create(ctx, append(databases(), fleet...)...); err != nil {
		return err
	}
	for _, instance := range fleet {
		if err := d.K8up.CreateSchedule(ctx, instance.Namespace); err != nil {
			return err
		}
	}
	d.K8up.SetBehavior("reports", standin.Behavior{Outcome: standin.Fail})
	d.say("billing is suspended, search has a window of its own, and the backups of reports fail (a stand-in plays K8up)")
	if err := d.Service.AwaitReady(ctx, fleet...); err != nil {
		return err
	}
	d.say("applying the policy and what kubectl maintenance init prints for it")
	if err := d.Maintain(ctx, fmt.Sprintf(redisPolicy, harness.Window(-time.Hour))); err != nil {
		return err
	}
	now, err := d.until(ctx, "redis", map[string]string{
		"cart": "UpToDate 7.2.10", "sessions": "UpToDate 7.2.10",
		"billing": "Suspended Suspended 7.2.8", "search": "Waiting WindowClosed 7.2.8", "reports": "Waiting BackupFailed 7.2.8",
	})
	if err != nil {
		return err
	}
	for _, name := range []string{"cart", "sessions"} {
		run := now[name].Status.History[0]
		if run.Backup == nil || run.Backup.FinishedAt == nil || run.WrittenAt.Before(run.Backup.FinishedAt) {
			return fmt.Errorf("%s was changed without a backup before it", name)
		}
	}
	d.say("cart and sessions were backed up, bumped and verified; the other three were not touched")
	return d.untouched(ctx, left...)
}

func (d *demo) liveSuspension(ctx context.Context) error {
	d.heading("A tenant suspends an instance")
	if err := d.cli(ctx, "suspend", "redis", "sessions/sessions", "--until", "7d", "--reason", "launch"); err != nil {
		return err
	}
	_, err := d.until(ctx, "redis", map[string]string{"sessions": "Suspended Suspended 7.2.10"})
	return err
}

func (d *demo) hotfix(ctx context.Context) error {
	d.heading("A hotfix reaches search outside its window")
	if err := d.cli(ctx, "hotfix", "redis", "search/search", "billing/billing", "--version", "7.2.9", "--skip", "Window", "--reason", "security", "--wait"); err != nil {
		return err
	}
	_, err := d.until(ctx, "redis", map[string]string{"search": "Waiting WindowClosed 7.2.9", "billing": "Suspended Suspended 7.2.8"})
	return err
}

func (d *demo) brokenRelease(ctx context.Context) error {
	d.heading("PostgreSQL 16.5 is broken, and is released to four claims in waves")
	d.Service.Break("16.5")
	if err := d.Service.AwaitReady(ctx, databases()...); err != nil {
		return err
	}
	if err := d.Maintain(ctx, fmt.Sprintf(postgresPolicy, `{version: "16.4"}, {version: "16.5"}`)); err != nil {
		return err
	}
	canary := ""
	err := d.Await(ctx, "a canary", func(ctx context.Context) error {
		now, err := d.Records(ctx, "postgresql")
		for name, record := range now {
			if record.Status.Wave == "canary" {
				canary = name
				return nil
			}
		}
		return cmp.Or(err, errors.New("no record is in that wave"))
	})
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(databases(), func(i demoservice.Instance) bool { return i.Name == canary })
	want := map[string]string{canary: "Waiting RolledBack 16.4"}
	for _, other := range others {
		want[other.Name] = "Waiting RolloutHalted 16.4"
	}
	if _, err := d.until(ctx, "postgresql", want); err != nil {
		return err
	}
	d.say("the canary, %s, took it and was rolled back; the rollout halted, and no other instance was written", canary)
	if err := cmp.Or(d.cli(ctx, "status", "postgresql"), d.cli(ctx, "explain", "search/search")); err != nil {
		return err
	}
	return d.untouched(ctx, others...)
}

func (d *demo) fixedRelease(ctx context.Context) error {
	d.heading("16.6 has the fix")
	if err := d.Apply(ctx, fmt.Appendf(nil, postgresPolicy, `{version: "16.4"}, {version: "16.5"}, {version: "16.6"}`)); err != nil {
		return err
	}
	want := map[string]string{}
	for _, database := range databases() {
		want[database.Name] = "UpToDate 16.6"
	}
	if _, err := d.until(ctx, "postgresql", want); err != nil {
		return err
	}
	// A watch may have ended the last runs, and the counts are the next tick's.
	return d.Await(ctx, "the fleet's counts", func(ctx context.Context) error {
		var fleet v1alpha1.MaintenanceFleet
		if err := d.Client.Get(ctx, client.ObjectKey{Name: "postgresql"}, &fleet); err != nil || int(fleet.Status.Counts.UpToDate) == len(want) {
			return err
		}
		return fmt.Errorf("they are %+v", fleet.Status.Counts)
	})
}
