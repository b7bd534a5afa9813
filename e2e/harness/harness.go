// Package harness drives the product on a real control plane as a user would:
// through the CLI and the manifests that it prints. The demo and the tests share it.
package harness

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/database"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/standin"
)

// An Env is a control plane with the demo service, the stand-ins for K8up and for Jobs, and the CLI.
type Env struct {
	*controlplane.ControlPlane
	User
	Service   *demoservice.Service
	Databases *database.Host
	K8up      *standin.K8up
	Jobs      *standin.Jobs
}

// Start returns an Env that runs until Stop.
func Start(ctx context.Context, o controlplane.Options) (*Env, error) {
	if o.Progress != nil {
		_, _ = fmt.Fprintln(o.Progress, "Building the CLI")
	}
	err := BuildCLI(ctx)
	if err != nil {
		return nil, err
	}
	e := &Env{}
	if e.ControlPlane, err = controlplane.Start(ctx, o); err != nil {
		return nil, err
	}
	e.User = NewUser(e.Kubeconfig, e.Kubectl)
	if err := e.install(ctx); err != nil {
		return nil, errors.Join(err, e.Stop())
	}
	return e, nil
}

func (e *Env) install(ctx context.Context) (err error) {
	if err := v1alpha1.AddToScheme(e.Client.Scheme()); err != nil {
		return err
	}
	e.Databases = database.NewHost(e.ControlPlane)
	if e.Service, err = demoservice.Install(ctx, e.ControlPlane, e.Databases); err != nil {
		return err
	}
	if e.K8up, err = standin.Install(ctx, e.ControlPlane, e.Databases); err != nil {
		return err
	}
	e.Jobs, err = standin.RunJobs(ctx, e.ControlPlane, e.Databases)
	return err
}

// InstallDatabases installs Redis, PostgreSQL and restic from conda-forge. Real instances need them.
func (e *Env) InstallDatabases(ctx context.Context) error {
	if err := e.Databases.Install(ctx); err != nil {
		return err
	}
	return e.K8up.InstallRestic(ctx)
}

// Init is what the CLI's init prints for a policy.
func (e *Env) Init(ctx context.Context, policy string, flags ...string) (string, error) {
	return e.run(ctx, cliPath(), policy, append([]string{"init", "-f", "-"}, flags...)...)
}

// Maintain applies a policy and all that init prints for it,
// with a tick every second and all watches unless flags say otherwise.
func (e *Env) Maintain(ctx context.Context, policy string, flags ...string) error {
	operations, err := e.Init(ctx, policy, append([]string{"--schedule", "@every 1s", "--watches"}, flags...)...)
	if err != nil {
		return err
	}
	// The role comes first, and Apply waits for it only at the end of a stream.
	role, rest, _ := strings.Cut(operations, "\n---\n")
	for _, stream := range []string{role, policy, rest} {
		if err := e.Apply(ctx, []byte(stream)); err != nil {
			return err
		}
	}
	return nil
}

// Unmaintain deletes a policy's Operations and the policy.
func (e *Env) Unmaintain(ctx context.Context, policy string) error {
	ours := client.MatchingLabels{v1alpha1.LabelPolicy: policy}
	return errors.Join(
		e.Client.DeleteAllOf(ctx, &opsv1alpha1.CronOperation{}, ours),
		e.Client.DeleteAllOf(ctx, &opsv1alpha1.WatchOperation{}, ours),
		e.Client.DeleteAllOf(ctx, &opsv1alpha1.Operation{}, ours),
		client.IgnoreNotFound(e.Client.Delete(ctx, &v1alpha1.MaintenancePolicy{ObjectMeta: metav1.ObjectMeta{Name: policy}})))
}

// Records are a policy's, by the name of their instance.
func Records(ctx context.Context, c client.Reader, policy string) (map[string]v1alpha1.MaintenanceRecord, error) {
	var list v1alpha1.MaintenanceRecordList
	if err := c.List(ctx, &list, client.MatchingLabels{v1alpha1.LabelPolicy: policy}); err != nil {
		return nil, fmt.Errorf("cannot list the records: %w", err)
	}
	records := map[string]v1alpha1.MaintenanceRecord{}
	for _, record := range list.Items {
		records[record.Spec.Instance.Name] = record
	}
	return records, nil
}

// Patch merges JSON into an object.
func (e *Env) Patch(ctx context.Context, object client.Object, patch string) error {
	if err := e.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(patch))); err != nil {
		return fmt.Errorf("cannot patch %s: %w", object.GetName(), err)
	}
	return nil
}

// Window is one that opens at an offset from now, in UTC, and lasts two hours.
func Window(offset time.Duration) string {
	return time.Now().UTC().Add(offset).Format("Mon 15:04") + "+2h"
}
