package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/database"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	rowsPerTenant = 1000

	// A server that cannot start fails its verification only at the timeout, so the parts of the story that wait for
	// one have a short timeout. The other parts leave time for a busy machine.
	shortTimeout, longTimeout = 20 * time.Second, time.Minute
	pgUpgradeTimeout          = 40 * time.Second
)

// A tenant has one instance, in a namespace of the same name.
type tenant struct {
	demoservice.Instance
	function database.Function
	// written is what the demo put into its server at the start.
	written database.Rows
}

func (d *demo) tenant(name string) tenant {
	return d.tenants[slices.IndexFunc(d.tenants, func(t tenant) bool { return t.Name == name })]
}

// chooseServers falls back on simulated servers where the real ones cannot be installed, except in CI.
func (d *demo) chooseServers(ctx context.Context) error {
	err := d.InstallDatabases(ctx)
	if d.real = err == nil; d.real || os.Getenv("CI") != "" || ctx.Err() != nil {
		return err
	}
	fmt.Printf("\nThe servers of this demo are SIMULATED and hold no data, because it %v.\n", err)
	fmt.Println("With micromamba or conda on the PATH, it runs real Redis, PostgreSQL and restic.")
	return nil
}

// verify returns that part of a policy. A simulated server has nothing to run a smoke test against.
func (d *demo) verify(timeout time.Duration, smokeTest string) string {
	common := fmt.Sprintf("  verify:\n    stableFor: 2s\n    timeout: %s\n    checks: [%s]\n", timeout, demoservice.RunsTarget)
	if !d.real {
		return common
	}
	return common + "    conditions: " + demoservice.RealConditions + "\n    smokeTest: " + smokeTest + "\n"
}

func (d *demo) moveIn(ctx context.Context) error {
	d.heading("Twelve tenants move in")
	d.tenants = slices.Concat(redisTenants(), postgresTenants(), oldPostgresTenants())
	for _, t := range d.tenants {
		t.Real = d.real
		if err := d.Service.Create(ctx, t.Instance); err != nil {
			return err
		}
		if err := d.K8up.CreateSchedule(ctx, t.Namespace, t.Name); err != nil {
			return err
		}
	}
	for i := range d.tenants {
		if err := d.settle(ctx, &d.tenants[i]); err != nil {
			return err
		}
	}
	if d.real {
		d.say("each has a real Redis or PostgreSQL, with %d rows of random data", rowsPerTenant)
		d.say("a stand-in for K8up backs them up with restic, and a stand-in for the kubelet runs the commands of smoke tests")
	} else {
		d.say("each has a simulated server, and a stand-in plays K8up")
	}
	return nil
}

// settle waits for a tenant's server, and gives it its data.
func (d *demo) settle(ctx context.Context, t *tenant) (err error) {
	if err := d.Service.AwaitReady(ctx, t.Instance); err != nil || !d.real {
		return err
	}
	server := d.Databases.Server(t.Namespace)
	if t.written, err = server.Fill(ctx, rowsPerTenant); err != nil || t.function == "" {
		return err
	}
	return server.StoreFunction(ctx, t.function)
}

func (d *demo) compareData(ctx context.Context) (damage error) {
	d.heading("Every tenant's data, read from its server and compared with what was written")
	if !d.real {
		d.say("skipped: simulated servers hold no data")
		return nil
	}
	const row = "%-10s %-9s %-8s %8v %8v %10v\n"
	fmt.Printf(row, "TENANT", "SERVER", "RUNS", "WRITTEN", "READ", "DIFFERENT")
	for _, t := range d.tenants {
		server := d.Databases.Server(t.Namespace)
		read, readErr := server.Rows(ctx)
		live, getErr := d.Service.Get(ctx, t.Instance)
		if err := errors.Join(readErr, getErr); err != nil {
			return err
		}
		different := t.written.Differences(read)
		fmt.Printf(row, t.Name, server.Engine, cluster.String(live, "status", "version"), len(t.written), len(read), len(different))
		if len(different) > 0 {
			damage = errors.Join(damage, fmt.Errorf("%d rows of %s differ, such as %s", len(different), t.Name, different[0]))
		}
	}
	if damage == nil {
		d.say("every tenant's data is whole")
	}
	return damage
}

// untouched checks that we never wrote to the instances of these tenants.
func (d *demo) untouched(ctx context.Context, names ...string) error {
	for _, name := range names {
		t := d.tenant(name)
		live, err := d.Service.Get(ctx, t.Instance)
		if err != nil {
			return err
		}
		_, stamped := live.GetAnnotations()[v1alpha1.AnnotationLastWrite]
		if stamped || cluster.String(live, "spec", "version") != t.Version {
			return fmt.Errorf("%s was written to", name)
		}
	}
	return nil
}
