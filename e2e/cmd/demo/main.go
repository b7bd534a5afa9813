// Command demo tells the product's story on a real control plane. It exits 0 only if all that it tells has happened.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/text"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	env, err := harness.Start(ctx, controlplane.Options{Progress: os.Stdout})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, env.Stop()) }()
	d := &demo{Env: env, began: time.Now(), told: map[string]string{}}
	for _, act := range []func(context.Context) error{d.mixedFleet, d.liveSuspension, d.hotfix, d.brokenRelease, d.fixedRelease} {
		if err := act(ctx); err != nil {
			return errors.Join(err, d.showRecords(ctx))
		}
	}
	d.heading("The fleets and their records")
	return d.showRecords(ctx)
}

// A demo narrates what the records say.
type demo struct {
	*harness.Env
	began time.Time
	// told is the last state printed for each instance.
	told map[string]string
}

type records = map[string]v1alpha1.MaintenanceRecord

func (*demo) heading(title string) { fmt.Printf("\n== %s\n", title) }

func (d *demo) say(format string, args ...any) {
	fmt.Printf("%4.0fs  %s\n", time.Since(d.began).Seconds(), fmt.Sprintf(format, args...))
}

// until prints each change of a policy's records until they are in the wanted states, given as "Phase Reason version".
func (d *demo) until(ctx context.Context, policy string, want map[string]string) (records, error) {
	var now records
	err := d.Await(ctx, "the records of "+policy, func(ctx context.Context) (err error) {
		if now, err = d.Records(ctx, policy); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(now)) {
			s := now[name].Status
			if state := string(s.Phase) + string(s.Reason); d.told[name] != state && s.Reason != v1alpha1.ReasonQueued {
				d.told[name] = state
				d.say("%-10s %-7s %-11s %s", name, s.Version.Current, s.Phase, text.Clip(s.Message, 110))
			}
		}
		for name, wanted := range want {
			s := now[name].Status
			if got := strings.Join(strings.Fields(fmt.Sprint(s.Phase, " ", s.Reason, " ", s.Version.Current)), " "); got != wanted {
				return fmt.Errorf("%s is %q, not %q", name, got, wanted)
			}
		}
		return nil
	})
	return now, err
}

func (d *demo) cli(ctx context.Context, args ...string) error {
	d.say("$ kubectl maintenance %s", strings.Join(args, " "))
	out, err := d.CLI(ctx, args...)
	fmt.Print(out)
	return err
}

// untouched checks that we never wrote to instances.
func (d *demo) untouched(ctx context.Context, instances ...demoservice.Instance) error {
	for _, instance := range instances {
		live, err := d.Service.Get(ctx, instance)
		if err != nil {
			return err
		}
		if _, stamped := live.GetAnnotations()[v1alpha1.AnnotationLastWrite]; stamped || cluster.String(live, "spec", "version") != instance.Version {
			return fmt.Errorf("%s was written to", instance.Name)
		}
	}
	return nil
}

func (d *demo) showRecords(ctx context.Context) error {
	if d.Kubectl == "" {
		return d.cli(ctx, "plan")
	}
	for _, args := range [][]string{{"get", "maintenancefleets"}, {"get", "maintenancerecords", "-A"}} {
		out, err := d.RunKubectl(ctx, args...)
		if err != nil {
			return err
		}
		fmt.Printf("\n$ kubectl %s\n%s", strings.Join(args, " "), out)
	}
	return nil
}
