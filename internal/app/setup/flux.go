package setup

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Kustomization is Flux's kind.
var Kustomization = v1alpha1.TypeRef{APIVersion: fluxGroup + "/v1", Kind: "Kustomization"}

const (
	fluxGroup   = "kustomize.toolkit.fluxcd.io"
	fluxManager = "kustomize-controller"
)

type kustomization struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Force  bool       `json:"force"`
		Ignore []fluxRule `json:"ignore"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		// History has the newest sync first.
		History []struct {
			LastReconciledDuration metav1.Duration `json:"lastReconciledDuration"`
		} `json:"history"`
	} `json:"status"`
}

type fluxRule struct {
	Target fluxTarget `json:"target"`
	Paths  []string   `json:"paths"`
}

// A fluxTarget has regular expressions, apart from its two selectors. An empty field matches all.
type fluxTarget struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	Name               string `json:"name,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

func (t fluxTarget) matches(o *cluster.Object) bool {
	fits := func(pattern, value string) bool {
		if pattern == "" || pattern == value {
			return true
		}
		matched, _ := regexp.MatchString("^(?:"+pattern+")$", value)
		return matched
	}
	selects := func(selector string, set labels.Set) bool {
		parsed, err := labels.Parse(selector)
		return err == nil && parsed.Matches(set)
	}
	gvk := o.GroupVersionKind()
	return fits(t.Group, gvk.Group) && fits(t.Version, gvk.Version) && fits(t.Kind, gvk.Kind) &&
		fits(t.Namespace, o.GetNamespace()) && fits(t.Name, o.GetName()) &&
		selects(t.LabelSelector, o.GetLabels()) && selects(t.AnnotationSelector, o.GetAnnotations())
}

// fluxOption tells whether an object has one of Flux's options, which may be an annotation or a label.
func fluxOption(o *cluster.Object, option, value string) bool {
	key := fluxGroup + "/" + option
	return strings.EqualFold(cluster.String(o, "metadata", "annotations", key), value) ||
		strings.EqualFold(cluster.String(o, "metadata", "labels", key), value)
}

// fluxSkips is true of an object that Flux does not update.
func fluxSkips(o *cluster.Object) bool {
	return fluxOption(o, "reconcile", "disabled") || fluxOption(o, "ssa", "IfNotPresent") || fluxOption(o, "ssa", "Ignore")
}

func (k *kustomization) String() string { return "Kustomization " + names.Key(k.Namespace, k.Name) }

func (k *kustomization) applies(instance *cluster.Object) bool {
	label := func(key string) string { return cluster.String(instance, "metadata", "labels", fluxGroup+"/"+key) }
	// Crossplane copies a claim's labels to its composite, which Flux does not apply.
	return label("name") == k.Name && label("namespace") == k.Namespace &&
		slices.ContainsFunc(instance.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == fluxManager })
}

func (k *kustomization) ignores(instance *cluster.Object, field policy.FieldPath) bool {
	return fluxSkips(instance) ||
		slices.ContainsFunc(k.Spec.Ignore, func(rule fluxRule) bool { return covers(rule.Paths, instance, field) && rule.Target.matches(instance) })
}

func (k *kustomization) syncedSince(_ *cluster.Object, _ policy.FieldPath, since time.Time) bool {
	ready := meta.FindStatusCondition(k.Status.Conditions, "Ready")
	if ready == nil || ready.Status != metav1.ConditionTrue {
		return false
	}
	// Ready turns True at the end of each sync, which may have waited long for its health checks.
	began := ready.LastTransitionTime.Time
	if len(k.Status.History) > 0 {
		began = began.Add(-k.Status.History[0].LastReconciledDuration.Duration)
	}
	// The API server cuts its times to whole seconds.
	return began.After(since.Add(time.Second))
}

func (k *kustomization) recreates(instance *cluster.Object) (Finding, bool) {
	const danger = "Flux deletes an instance and creates it anew on Git's version, " +
		"if an admission policy or a schema rule refuses that version as invalid"
	switch {
	case fluxSkips(instance):
		return Finding{}, false
	case k.Spec.Force:
		f := Finding{Object: k.String(), Problem: "with force: true, " + danger, Cure: "set spec.force to false, and commit the same to Git"}
		return f.runs(k.patch(patchStep{"add", "/spec/force", false})...), true
	case fluxOption(instance, "force", "enabled"):
		return Finding{
			Object:  k.String(),
			Problem: names.Key(instance.GetNamespace(), instance.GetName()) + " has " + fluxGroup + "/force: enabled, with which " + danger,
			Cure:    "take " + fluxGroup + "/force off the instances in Git",
		}, true
	}
	return Finding{}, false
}

func (k *kustomization) ignoreRule(pol *policy.Policy, fields []policy.FieldPath, example *cluster.Object) Finding {
	gvk := cluster.GVK(pol.Spec.Instances.TypeRef)
	// With the policy's selector in the rule, an instance that lost a label would be downgraded.
	rule := fluxRule{Target: fluxTarget{Group: gvk.Group, Kind: gvk.Kind}}
	for _, field := range fields {
		rule.Paths = append(rule.Paths, pointer(example, field))
	}
	f := Finding{Cure: "add a rule to spec.ignore, which needs kustomize-controller 1.9"}
	if slices.ContainsFunc(fields, policy.FieldPath.ThroughList) {
		f.Cure = "give the entry the same place in the list of every instance, because Flux finds it by its place; then " + f.Cure
	}
	return f.runs(k.patch(appendTo("/spec/ignore", k.Spec.Ignore, rule)...)...)
}

// patch writes under a name of its own, because Flux removes the fields that kubectl has added to an object from Git.
func (k *kustomization) patch(steps ...patchStep) []string {
	return append(jsonPatch("kustomizations."+fluxGroup, k.ObjectMeta, steps...), "--field-manager=flux-client-side-apply")
}
