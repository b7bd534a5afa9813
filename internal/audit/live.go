package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/names"
	"github.com/function-maintenance/function-maintenance/internal/plan"
	"github.com/function-maintenance/function-maintenance/internal/policy"
	"github.com/function-maintenance/function-maintenance/internal/text"
)

// settleTime is how long Crossplane may take to notice a new object.
const settleTime = 30 * time.Second

// CheckLive finds what a tick's status shows. Operations are those that it has made.
func (p *Pipeline) CheckLive(operations []*cluster.Object, now time.Time) []Finding {
	created := p.object.GetCreationTimestamp().Time
	scheduling, reconciled := cluster.ConditionOf(p.object, "Scheduling")
	lastSuccess, _ := time.Parse(time.RFC3339, cluster.String(p.object, "status", "lastSuccessfulTime"))
	gap, _ := p.gap(now)
	nudge := "change its spec, for example successfulHistoryLimit, which makes Crossplane look at it again"
	switch {
	case p.object.GetAnnotations()["crossplane.io/paused"] == "true" || reconciled && !scheduling.True():
		return []Finding{p.finding("it is paused, or was: Crossplane does not notice when the annotation goes",
			"remove crossplane.io/paused and "+nudge+"; to stop maintenance, set spec.suspend on the policy")}
	case !reconciled && now.Sub(created) > settleTime:
		return []Finding{p.finding("Crossplane has never looked at it", EnableOperations)}
	}
	for _, op := range operations {
		// A lost race is routine, and the next attempt settles it.
		if synced, ok := cluster.ConditionOf(op, "Synced"); ok && !synced.True() && op.GetCreationTimestamp().After(lastSuccess) &&
			!strings.Contains(synced.Message, "the object has been modified") {
			return []Finding{p.finding("its Operations fail: "+text.Clip(synced.Message, text.MaxMessage), "mend what the error names")}
		}
	}
	if since := cmp.Or(lastSuccess, created); now.Sub(since) > 3*gap+plan.LateWriteGrace {
		return []Finding{p.finding("it has stalled: none of its Operations has succeeded since "+plan.Stamp(since),
			"see kubectl get events -n default --field-selector involvedObject.kind=Operation; delete an Operation that stays Running; if there is none, "+nudge)}
	}
	return nil
}

// EnableOperations is the cure for a Crossplane without the feature gate.
const EnableOperations = "start Crossplane with --enable-operations (the Helm value args={--enable-operations})"

// Gate checks the arguments of Crossplane's Deployments, where there are any to be seen.
func Gate(deployments []*cluster.Object) []Finding {
	for _, deployment := range deployments {
		containers, _ := json.Marshal(cluster.Field(deployment, "spec", "template", "spec", "containers")) //nolint:errchkjson // It came from JSON.
		if core := string(containers); strings.Contains(core, `"core","start"`) && (!strings.Contains(core, "--enable-operations") || strings.Contains(core, "--enable-operations=false")) {
			return []Finding{{Object: "Deployment " + deployment.GetName(), Problem: "Operations are turned off", Cure: EnableOperations}}
		}
	}
	return nil
}

// Function checks the revisions of the Function that a pipeline calls.
func Function(name string, revisions []*cluster.Object) []Finding {
	object := "Function " + name
	for _, revision := range revisions {
		if revision.GetLabels()["pkg.crossplane.io/package"] != name || cluster.String(revision, "spec", "desiredState") != "Active" {
			continue
		}
		capabilities, _ := cluster.Field(revision, "status", "capabilities").([]any)
		for _, health := range []string{"RevisionHealthy", "RuntimeHealthy"} {
			if c, ok := cluster.ConditionOf(revision, health); ok && !c.True() {
				return []Finding{{object, c.String(), "see kubectl describe functionrevision " + revision.GetName()}}
			}
		}
		if cluster.String(revision, "status", "endpoint") == "" || !slices.Contains(capabilities, any("operation")) {
			return []Finding{{object, "it has no endpoint, or lacks the capability operation", "install the package that make package builds"}}
		}
		return nil
	}
	return []Finding{{object, "it is not installed, or has no active revision", "apply operations/install, with spec.package set to where you pushed it"}}
}

// GitOps finds maintained fields that a GitOps controller would put back.
func GitOps(pol *policy.Policy, instances []*cluster.Object) []Finding {
	var fields []policy.FieldPath
	if v := pol.Version; v != nil && v.Holder == nil {
		fields = append(fields, v.Field)
	}
	if r := pol.Revision; r != nil {
		for _, legacy := range []bool{false, true} {
			fields = append(fields, cluster.Machinery(legacy, "compositionRevisionRef", "name"), cluster.Machinery(legacy, "compositionRevisionSelector", "matchLabels", r.PinLabel))
			if r.Adopt {
				fields = append(fields, cluster.Machinery(legacy, "compositionUpdatePolicy"))
			}
		}
	}
	if b := pol.Backup; b != nil && b.K8up != nil && b.K8up.Stop != nil {
		fields = append(fields, b.K8up.Stop.Field)
	}
	var findings []Finding
	for _, field := range fields {
		count, first := 0, ""
		for _, instance := range instances {
			if owner := gitOpsOwner(instance, field); owner != "" && pol.Selector.Matches(labels.Set(instance.GetLabels())) {
				count, first = count+1, cmp.Or(first, owner+" on "+names.Key(instance.GetNamespace(), instance.GetName()))
			}
		}
		if count > 0 {
			findings = append(findings, Finding{
				Object:  "MaintenancePolicy " + pol.Name,
				Problem: fmt.Sprintf("Git sets %s of %s (%s), so what we write there may be reverted", field, text.Count(count, "instance"), first),
				Cure:    "take the field out of Git, or have the controller ignore it as operations/gitops does; if it already does, pass --gitops=false",
			})
		}
	}
	return findings
}

func gitOpsOwner(instance *cluster.Object, field policy.FieldPath) string {
	owned := make([]string, len(field))
	for i, name := range field {
		owned[i] = "f:" + name
	}
	for _, entry := range instance.GetManagedFields() {
		set := &cluster.Object{}
		gitOps := strings.HasPrefix(entry.Manager, "argocd") || entry.Manager == "kustomize-controller" || entry.Manager == "helm-controller"
		if gitOps && entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.Raw, &set.Object) == nil && cluster.Field(set, owned...) != nil {
			return entry.Manager
		}
	}
	// Argo CD applies on the client by default, and then remembers Git's fields here even after we take them over.
	annotations, applied := instance.GetAnnotations(), &cluster.Object{}
	if annotations["argocd.argoproj.io/tracking-id"] != "" &&
		json.Unmarshal([]byte(annotations[corev1.LastAppliedConfigAnnotation]), &applied.Object) == nil && cluster.Field(applied, field...) != nil {
		return "Argo CD"
	}
	return ""
}
