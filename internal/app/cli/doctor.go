package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var (
	deployment   = v1alpha1.TypeRef{APIVersion: "apps/v1", Kind: "Deployment"}
	accessReview = v1alpha1.TypeRef{APIVersion: "authorization.k8s.io/v1", Kind: "SubjectAccessReview"}
)

// A doctor examines a live cluster.
type doctor struct {
	*kube
	serviceAccount string
	gitOps         bool
	prometheusURL  string
	findings       []setup.Finding
	advisor        setup.Advisor
	// appliers are the cluster's Kustomizations and Applications.
	appliers []*cluster.Object
	load     setup.Load
	// peakMiB is the estimate of Crossplane's memory. It is 0 for a small fleet.
	peakMiB float64
	// queries counts those that were sent.
	queries int
}

func (a installer) doctorCommand() *cobra.Command {
	var d doctor
	var output format
	cmd := &cobra.Command{
		Use:   "doctor [POLICY]",
		Short: "Check a live cluster: Crossplane, the function, RBAC, ticks, fleets, calendars, backups, checks, pins, metrics and GitOps",
		Long: `Doctor checks a live cluster: Crossplane, the function, RBAC, ticks, fleets, calendars, backups, checks, pins, metrics and GitOps.
It changes nothing. Each finding has its cause and its cure, and makes the exit code 1 unless it is a warning.

It reports a Function that is missing, paused or unhealthy, and one whose pod is refused, fits on no node, cannot pull its image or crashes.
It also reports a package that cannot be fetched or is not the active one. The old package may run all the while.

It reports a fleet that has any reason, which includes a halt, an outage and ApprovalNeeded. Behind that reason, it also
finds a source or metrics that cannot be read, and writes that are rejected.

It needs to read Functions, their revisions and the fleets.
If you may not list pods and ReplicaSets, it warns that it has not examined them.`,
		Example: "  kubectl maintenance doctor\n  kubectl maintenance doctor redis --service-account upbound-system/crossplane",
		Args:    args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) (err error) {
			if d.kube, err = a.connect(); err != nil {
				return err
			}
			checked, err := d.examine(cmd.Context(), arg(given, 0))
			if err != nil {
				return err
			}
			findings := d.advisor.InCluster(d.findings, clusterFlags(cmd))
			summary := fmt.Sprintf("policies: %d", checked)
			if d.queries > 0 {
				summary += fmt.Sprintf(", queries: %d", d.queries)
			}
			if d.peakMiB > 0 {
				summary += fmt.Sprintf(", Crossplane's memory: about %.0f MiB", d.peakMiB)
			}
			return printFindings(cmd.OutOrStdout(), output, findings, summary)
		},
	}
	cmd.Flags().StringVar(&d.serviceAccount, "service-account", "crossplane-system/crossplane", "Crossplane's, as namespace/name")
	cmd.Flags().BoolVar(&d.gitOps, "gitops", true, "Look for maintained fields that Flux or Argo CD would revert")
	cmd.Flags().StringVar(&d.prometheusURL, "prometheus-url", "", "Send the policies' queries here, such as to a forwarded port")
	output.bind(cmd, "Print the findings as data")
	return cmd
}

// clusterFlags are the given flags that choose a cluster and a user. Those that hold a secret are not repeated.
func clusterFlags(cmd *cobra.Command) (flags []string) {
	for _, name := range []string{"kubeconfig", "context", "cluster", "server", "user", "as"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed {
			flags = append(flags, "--"+name+"="+flag.Value.String())
		}
	}
	return flags
}

func (d *doctor) find(object, problem, cure string) {
	d.findings = append(d.findings, setup.Finding{Object: object, Problem: problem, Cure: cure})
}

// has notes a kind that the cluster lacks.
func (d *doctor) has(t v1alpha1.TypeRef, cure string) (bool, error) {
	_, err := d.mapping(t)
	if errors.Is(err, errNoKind) {
		d.find("CustomResourceDefinition", "the cluster has no "+t.Kind+" in "+t.APIVersion, cure)
		return false, nil
	}
	return err == nil, err
}

func (d *doctor) examine(ctx context.Context, only string) (checked int, _ error) {
	for _, t := range []v1alpha1.TypeRef{cluster.CronOperation, cluster.Policy, cluster.Fleet, cluster.Record} {
		cure := "install the Helm chart, or apply operations/install"
		if t == cluster.CronOperation {
			cure = "install Crossplane " + setup.OldestCrossplane + " or later, and " + setup.EnableOperations
		}
		if _, err := d.has(t, cure); err != nil {
			return 0, err
		}
	}
	deployments, errDeployments := d.list(ctx, deployment, metav1.ListOptions{LabelSelector: "app=crossplane"})
	if len(d.findings) > 0 {
		d.findings = append(setup.TooOld(deployments), d.findings...)
		return 0, nil
	}
	stored, errPolicies := listAs[v1alpha1.MaintenancePolicy](ctx, d.kube, cluster.Policy, metav1.ListOptions{})
	ticks, errTicks := d.list(ctx, cluster.CronOperation, metav1.ListOptions{})
	watches, errWatches := d.list(ctx, cluster.WatchOperation, metav1.ListOptions{})
	fleets, errFleets := listAs[v1alpha1.MaintenanceFleet](ctx, d.kube, cluster.Fleet, metav1.ListOptions{})
	if err := cmp.Or(errPolicies, errTicks, errWatches, errFleets, errDeployments); err != nil {
		return 0, err
	}
	all := slices.Clone(stored)
	stored = slices.DeleteFunc(stored, func(p *v1alpha1.MaintenancePolicy) bool { return only != "" && p.Name != only })
	pipelines := slices.DeleteFunc(readPipelines(append(ticks, watches...)), func(p *setup.Pipeline) bool { return only != "" && p.Policy != only })
	fleets = slices.DeleteFunc(fleets, func(f *v1alpha1.MaintenanceFleet) bool { return only != "" && f.Name != only })
	if only != "" && len(stored)+len(pipelines) == 0 {
		return 0, fmt.Errorf("there is no MaintenancePolicy %q", only)
	}
	policies, ofPolicies := compileAll(stored, func(string) string { return "the policy" })
	d.advisor = setup.Advisor{Policies: policies, Pipelines: pipelines}
	d.findings = slices.Concat(setup.TooOld(deployments), setup.Gate(deployments), ofPolicies,
		setup.Unrun(stored, pipelines), setup.Orphaned(stored, pipelines), setup.Overlaps(policies, stored))

	called := map[string]bool{}
	for _, p := range pipelines {
		called[cmp.Or(p.Function, pipeline.DefaultFunction)] = true
		if err := d.examinePipeline(ctx, p, policies[p.Policy]); err != nil {
			return 0, err
		}
	}
	if len(called) == 0 {
		called[pipeline.DefaultFunction] = true
	}
	for _, name := range slices.Sorted(maps.Keys(called)) {
		if err := d.examineFunction(ctx, name); err != nil {
			return 0, err
		}
	}
	if err := d.readAppliers(ctx); err != nil {
		return 0, err
	}
	for _, name := range slices.Sorted(maps.Keys(policies)) {
		if err := d.examinePolicy(ctx, policies[name]); err != nil {
			return 0, err
		}
	}
	if err := d.examineCalendars(ctx, only, all, fleets, ticks); err != nil {
		return 0, err
	}
	for _, fleet := range fleets {
		orphaned := !slices.ContainsFunc(stored, func(p *v1alpha1.MaintenancePolicy) bool { return p.Name == fleet.Name })
		d.findings = append(d.findings, setup.Fleet(fleet, orphaned)...)
	}
	// The watches of all policies share Crossplane's memory.
	return len(stored), d.examineMemory(ctx, policies, deployments, readPipelines(watches))
}

// readAppliers passes over a kind that the cluster lacks or the user may not list. The findings then say that no rules were read.
func (d *doctor) readAppliers(ctx context.Context) error {
	if !d.gitOps {
		return nil
	}
	for _, t := range []v1alpha1.TypeRef{setup.Kustomization, setup.Application} {
		objects, err := d.list(ctx, t, metav1.ListOptions{})
		if err != nil && !errors.Is(err, errNoKind) && !apierrors.IsForbidden(err) {
			return err
		}
		d.appliers = append(d.appliers, objects...)
	}
	return nil
}

func (d *doctor) examinePipeline(ctx context.Context, p *setup.Pipeline, pol *policy.Policy) error {
	d.findings = append(d.findings, p.Check(pol, time.Now())...)
	if !p.IsCron() {
		return nil
	}
	operations, err := d.list(ctx, cluster.Operation, metav1.ListOptions{LabelSelector: pipeline.LabelCronOperation + "=" + p.Name()})
	d.findings = append(d.findings, p.CheckLive(operations, time.Now())...)
	return err
}

func (d *doctor) examinePolicy(ctx context.Context, pol *policy.Policy) error {
	for _, need := range pol.Needs() {
		exists, err := d.has(need.Type, "install it, or mend policy "+pol.Name)
		if exists {
			err = d.examineRights(ctx, pol, need)
		}
		if err != nil {
			return err
		}
	}
	if outbox, err := getAs[v1alpha1.MaintenanceOutbox](ctx, d.kube, cluster.Outbox, "", pol.Name); err == nil && outbox.Status.Message != "" && len(pol.Receivers) > 0 {
		d.find("MaintenanceOutbox "+pol.Name, outbox.Status.Message, "mend the receiver or its entry in the Secret; its news is kept for a week")
	}
	if err := d.examineInstances(ctx, pol); !errors.Is(err, errNoKind) { // A missing kind is among the findings.
		return err
	}
	return nil
}

func (d *doctor) examineRights(ctx context.Context, pol *policy.Policy, need policy.Need) error {
	mapping, err := d.mapping(need.Type)
	if err != nil {
		return err
	}
	resource := mapping.Resource.GroupResource()
	denied, err := d.denied(ctx, resource, need.Verbs)
	if err != nil {
		return err
	}
	cure := "apply the policy's ClusterRole"
	if pipeline.Resource(need.Type) != resource.Resource {
		cure = "add plural: " + resource.Resource + " beside that kind in the policy; then " + cure
	}
	if len(denied) > 0 {
		problem := fmt.Sprintf("Crossplane may not %s %s", text.Join(denied), resource)
		d.findings = append(d.findings, setup.OfPolicy(pol.Name, problem, cure).Grants(pol.Name))
	}
	return nil
}

// denied are the verbs that Crossplane lacks.
func (d *doctor) denied(ctx context.Context, resource schema.GroupResource, verbs []string) (denied []string, _ error) {
	reviews, err := d.resource(accessReview, "")
	if err != nil {
		return nil, err
	}
	namespace, name := names.Split(d.serviceAccount)
	for _, verb := range verbs {
		review, err := cluster.From(authorizationv1.SubjectAccessReview{
			TypeMeta: metav1.TypeMeta{APIVersion: accessReview.APIVersion, Kind: accessReview.Kind},
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               "system:serviceaccount:" + namespace + ":" + name,
				Groups:             []string{"system:serviceaccounts", "system:serviceaccounts:" + namespace, "system:authenticated"},
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: resource.Group, Resource: resource.Resource},
			},
		})
		if err == nil {
			review, err = reviews.Create(ctx, review, metav1.CreateOptions{})
		}
		if err != nil {
			return nil, fmt.Errorf("cannot ask for Crossplane's rights: %w", err)
		}
		if allowed, _ := cluster.Field(review, "status", "allowed").(bool); !allowed {
			denied = append(denied, verb)
		}
	}
	return denied, nil
}
