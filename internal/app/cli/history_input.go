package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/archive"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
)

// openTrail reads the records, and the events among the files.
func (a viewer) openTrail(cmd *cobra.Command, flags snapshotFlags) (_ *snapshot, trail view.Trail, _ error) {
	if len(flags.paths) > 0 {
		events, rest, err := archive.Read(flags.paths, cmd.InOrStdin())
		if err != nil {
			return nil, trail, err
		}
		if len(events.Skipped) > 0 {
			say(cmd.ErrOrStderr(), "note: these files hold neither events nor objects, and are left out: %s", some(events.Skipped, 5))
		}
		if events.Foreign > 0 {
			say(cmd.ErrOrStderr(), "note: this leaves out %s of other senders", text.Count(events.Foreign, "event"))
		}
		if len(events.Tallies)+len(rest.Paths) == 0 {
			return nil, trail, errors.New("the files hold no object and no CloudEvent of ours; keep each request's body as it was received")
		}
		// An empty standard input keeps the cluster out where all files are events.
		trail.Archive, trail.Saved, flags.paths = *events, true, slices.Concat(rest.Paths, []string{"-"})
		trail.Written = rest.Written
		cmd.SetIn(bytes.NewReader(rest.Stdin))
	}
	w, err := a.open(cmd, flags)
	if err != nil {
		return nil, trail, err
	}
	trail.Records, err = a.records(cmd.Context(), w, "")
	return w, trail, err
}

// scopeOf reads the arguments: a policy, an instance, or both. A single word is a policy's name if it can be.
func (a viewer) scopeOf(w *snapshot, trail view.Trail, policies []*v1alpha1.MaintenancePolicy, given []string) (scope view.Scope, _ error) {
	instances := map[string][]string{}
	// A fleet outlives its policy and its instances, and has counted their runs. A tenant may read none.
	fleets, _ := w.Store.List(cluster.Fleet, "", nil)
	for _, fleet := range fleets {
		instances[fleet.GetName()] = nil
	}
	for _, pol := range policies {
		instances[pol.Name] = nil
	}
	for name := range trail.Archive.Tallies {
		instances[name] = nil
	}
	for _, record := range trail.Records {
		instances[record.Spec.Policy] = append(instances[record.Spec.Policy], view.InstanceOf(record))
	}
	for _, run := range trail.Archive.Runs {
		instances[run.Policy] = append(instances[run.Policy], run.Instance)
	}
	name, typed := arg(given, 0), arg(given, 1)
	if _, isPolicy := instances[name]; len(given) == 1 && !isPolicy {
		name, typed = "", name
	}
	if scope.OneInstance, scope.Namespace = typed != "", a.overrides.Context.Namespace != ""; scope.OneInstance {
		scope.Covers = func(instance string) bool { return a.means(typed, instance) }
	} else if scope.Namespace {
		// The record of a cluster-scoped instance is in a namespace too.
		recorded := map[string]bool{}
		for _, record := range trail.Records {
			recorded[view.InstanceOf(record)] = true
		}
		scope.Covers = func(instance string) bool { return recorded[instance] || a.inNamespace(instance) }
	}
	for _, candidate := range slices.Sorted(maps.Keys(instances)) {
		named := candidate == name && typed == ""
		if candidate == cmp.Or(name, candidate) && (named || scope.Covers == nil || slices.ContainsFunc(instances[candidate], scope.Covers)) {
			scope.Policies = append(scope.Policies, candidate)
		}
	}
	if len(given) > 0 && len(scope.Policies) == 0 {
		return scope, fmt.Errorf("there is no record of %s; see kubectl get maintenancerecords -A, "+
			"or for a deleted instance give an archive with -f",
			text.Quote(strings.Join(given, " ")))
	}
	return scope, nil
}

// readFleets goes without a fleet that may not be read. A tenant, who may read no policy either, is not warned of that.
func readFleets(cmd *cobra.Command, w *snapshot, policies []*v1alpha1.MaintenancePolicy,
	scope view.Scope) (map[string]*v1alpha1.MaintenanceFleet, error) {
	fleets := map[string]*v1alpha1.MaintenanceFleet{}
	for _, name := range scope.Policies {
		object, err := w.Store.Get(cluster.Fleet, "", name)
		if err != nil && (len(policies) > 0 || !apierrors.IsForbidden(err)) {
			say(cmd.ErrOrStderr(), "warning: the actions on fleet %s are missing: %s", name, err)
		}
		if object == nil {
			continue
		}
		if fleets[name], err = cluster.As[v1alpha1.MaintenanceFleet](object); err != nil {
			return nil, err
		}
	}
	return fleets, nil
}

// actionsOf lists what people did that concerns a scope, by policy.
func actionsOf(trail view.Trail, policies []*v1alpha1.MaintenancePolicy, scope view.Scope) map[string][]v1alpha1.Action {
	actions := map[string][]v1alpha1.Action{}
	for _, name := range scope.Policies {
		var spec v1alpha1.PolicySpec
		if at := slices.IndexFunc(policies, func(pol *v1alpha1.MaintenancePolicy) bool { return pol.Name == name }); at >= 0 {
			spec = policies[at].Spec
		}
		fleet := cmp.Or(trail.Fleets[name], &v1alpha1.MaintenanceFleet{})
		// The runs of an instance bring the requests that were about it.
		actions[name] = slices.DeleteFunc(audit.Actions(spec, fleet.Spec, fleet.Status.Requests), func(action v1alpha1.Action) bool {
			return action.Instance != "" && !scope.Has(name, action.Instance) || scope.Covers != nil && action.Request != ""
		})
	}
	return actions
}
