package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
)

const rehearsingPolicy = `
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: postgresql-15}
spec:
  instances: {apiVersion: db.example.org/v1, kind: PostgreSQL, selector: {matchLabels: {env: old}}}
  schedule: {always: true}
  version: {fieldPath: spec.version, allow: Major, source: {list: [{version: "16.14"}]}}
  backup: {k8up: ` + demoservice.PostgreSQLBackup + `, timeout: 45s}
  rollout: {waves: [{name: all}]}
  rehearsal: {maxConcurrent: 3, ` + demoservice.Rehearsal + `}
`

func oldPostgresTenants() (tenants []tenant) {
	for _, name := range []string{"invoices", "grants", "archive"} {
		tenants = append(tenants, tenant{Instance: demoservice.Instance{
			Kind: demoservice.PostgreSQL, Namespace: name, Name: name, Version: "15.18", PgUpgrade: true, Labels: map[string]string{"env": "old"},
		}})
	}
	return tenants
}

func (d *demo) rehearsal(ctx context.Context) error {
	d.heading("Three tenants go from PostgreSQL 15 to 16, each after a rehearsal on a restored copy")
	if !d.real || !d.HasControllerManager {
		d.say("skipped: this needs real servers, and kube-controller-manager")
		return nil
	}
	grants := d.Databases.Server("grants")
	startedAt := func() (string, error) { return grants.Query(ctx, "--command", "SELECT pg_postmaster_start_time()") }
	_, errTable := grants.Query(ctx, "--command", demoservice.TableOfPrivileges)
	before, errBefore := startedAt()
	d.Databases.Server("archive").DamageDumps()
	d.say("grants has a column of the type aclitem, and the backups of archive are damaged without anyone knowing")
	if err := errors.Join(errTable, errBefore, d.Maintain(ctx, rehearsingPolicy+d.verify(pgUpgradeTimeout, demoservice.PostgreSQLSmokeTest), ticksOnly)); err != nil {
		return err
	}
	now, err := d.until(ctx, "postgresql-15", map[string]string{
		"invoices": "UpToDate 16.14", "grants": "Waiting RehearsalFailed 15.18", "archive": "Waiting RehearsalFailed 15.18",
	})
	after, errAfter := startedAt()
	if err := errors.Join(err, errAfter, d.untouched(ctx, "grants", "archive")); err != nil {
		return err
	}
	if after != before {
		return fmt.Errorf("the server of grants was restarted at %s", after)
	}
	d.say("the server of grants was never restarted; its record says:\n\n%s\n", now["grants"].Status.Message)
	d.say("the record of archive says:\n\n%s\n", now["archive"].Status.Message)
	return nil
}
