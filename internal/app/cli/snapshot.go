package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// snapshotFlags say where a command that changes nothing reads its objects, and at what time.
type snapshotFlags struct {
	paths []string
	now   string
	// policiesOnly is true of a command that nobody expects to read the other objects.
	policiesOnly bool
}

func (w *snapshotFlags) bindFiles(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&w.paths, "filename", "f", nil, "Read all objects from this file or directory, or - for standard input, and use no cluster")
}

func (w *snapshotFlags) bind(cmd *cobra.Command) {
	w.bindFiles(cmd)
	cmd.Flags().StringVar(&w.now, "now", "", "Decide as of this time, such as 2027-01-05T22:00:00Z")
}

// A snapshot is a copy of the objects in files or in a cluster, with the steps ready to run on it.
type snapshot struct {
	runner.Runner
	function *functions.Function
	now      time.Time
	// Either files or kube is set.
	files *files.Set
	kube  *kube
	ahead forecast.Ahead
	// atPresent is true of a cluster as it is now, whose fleets are up to date.
	atPresent bool
	warn      func(warning string)
}

func (a *app) open(cmd *cobra.Command, flags snapshotFlags) (*snapshot, error) {
	w := &snapshot{now: time.Now().UTC().Truncate(time.Second)}
	w.atPresent = flags.now == "" && len(flags.paths) == 0
	w.ahead, w.warn = forecast.Ahead{}, warnOnce(cmd.ErrOrStderr())
	var err error
	if flags.now != "" {
		if w.now, err = schedule.ParseInstant(flags.now, time.UTC); err != nil {
			return nil, fmt.Errorf("--now: %w", err)
		}
	}
	clock := func() time.Time { return w.now }
	// A command has no next tick to pick up a slow source's answer, so it waits for it.
	sources := source.NewCache(nil)
	sources.Wait = source.FetchTimeout
	w.function = functions.New(functions.Options{Now: clock, Sources: sources, Preview: true})
	w.Function = w.function
	if len(flags.paths) > 0 {
		if w.files, err = files.Read(flags.paths, cmd.InOrStdin()); err != nil {
			return nil, err
		}
		warnings := append(w.files.UnquotedWarnings(), files.Summarize(w.files.Warnings)...)
		if !flags.policiesOnly {
			warnings = append(warnings, w.files.Unread()...)
		}
		for _, warning := range warnings {
			say(cmd.ErrOrStderr(), "warning: %s", warning)
		}
		w.Store, w.Secret = runner.NewStore(clock, nil), w.files.Secret
		for _, object := range w.files.Objects() {
			w.assumeCalendarsRead(object)
			w.Store.Add(object)
		}
		return w, nil
	}
	if w.kube, err = a.connect(); err != nil {
		return nil, err
	}
	ctx := cmd.Context()
	w.reload(ctx)
	w.Secret = func(namespace, name string) (map[string][]byte, error) { return w.kube.secret(ctx, namespace, name) }
	return w, nil
}

// reload forgets what was read from the cluster.
func (w *snapshot) reload(ctx context.Context) {
	w.Store = runner.NewStore(func() time.Time { return w.now }, func(t v1alpha1.TypeRef) ([]*cluster.Object, error) {
		if t == cluster.Calendar {
			return w.listCalendars(ctx)
		}
		return w.kube.list(ctx, t, metav1.ListOptions{})
	})
}

// policies compiles the policy of this name or, without a name, all.
func (w *snapshot) policies(name string) ([]*policy.Policy, error) {
	stored, err := w.stored(name)
	policies := make([]*policy.Policy, len(stored))
	for i := range stored {
		if policies[i], err = w.compile(stored[i]); err != nil {
			return nil, err
		}
	}
	return policies, err
}

func (w *snapshot) compile(stored *v1alpha1.MaintenancePolicy) (*policy.Policy, error) {
	if w.files != nil {
		return compile(stored, w.files.Source(stored.Name))
	}
	return compile(stored, "")
}

// stored is policies without the check that they are valid.
func (w *snapshot) stored(name string) ([]*v1alpha1.MaintenancePolicy, error) {
	objects, err := w.Store.List(cluster.Policy, "", nil)
	if err != nil {
		return nil, err
	}
	var policies []*v1alpha1.MaintenancePolicy
	var others []string
	for _, object := range objects {
		if name != "" && object.GetName() != name {
			others = append(others, object.GetName())
			continue
		}
		stored, err := cluster.As[v1alpha1.MaintenancePolicy](object)
		if err != nil {
			return nil, err
		}
		policies = append(policies, stored)
	}
	switch {
	case len(policies) > 0:
		return policies, nil
	case len(others) > 0:
		return nil, fmt.Errorf("there is no MaintenancePolicy %q; there are: %s", name, text.Join(others))
	case w.files != nil:
		return nil, errors.New("the files hold no MaintenancePolicy; add one with -f")
	}
	return nil, errors.New("the cluster has no MaintenancePolicy")
}

// openPolicy is open for a command about one policy.
func (a *app) openPolicy(cmd *cobra.Command, flags snapshotFlags, name string) (*snapshot, *policy.Policy, error) {
	if strings.TrimSpace(name) == "" {
		return nil, nil, errors.New("the policy's name is empty")
	}
	w, err := a.open(cmd, flags)
	if err != nil {
		return nil, nil, err
	}
	policies, err := w.policies(strings.TrimSpace(name))
	if err != nil {
		return nil, nil, err
	}
	return w, policies[0], nil
}
