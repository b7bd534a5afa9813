package setup

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Application is Argo CD's kind.
var Application = v1alpha1.TypeRef{APIVersion: "argoproj.io/v1alpha1", Kind: "Application"}

const (
	argoTrackingID  = "argocd.argoproj.io/tracking-id"
	argoSyncOptions = "argocd.argoproj.io/sync-options"
	// Without argoRespectRules, ignored fields are left out of the diff, but each sync still writes them.
	argoRespectRules = "RespectIgnoreDifferences=true"
	argoForce        = "Force=true"
)

type application struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		IgnoreDifferences []argoRule      `json:"ignoreDifferences"`
		SyncPolicy        *argoSyncPolicy `json:"syncPolicy"`
	} `json:"spec"`
	Status struct {
		ReconciledAt metav1.Time `json:"reconciledAt"`
		Sync         struct {
			Status string `json:"status"`
		} `json:"sync"`
	} `json:"status"`
}

type argoSyncPolicy struct {
	SyncOptions []string `json:"syncOptions"`
}

// An argoRule has glob patterns for its group and kind.
type argoRule struct {
	Group             string   `json:"group,omitempty"`
	Kind              string   `json:"kind"`
	Namespace         string   `json:"namespace,omitempty"`
	Name              string   `json:"name,omitempty"`
	JSONPointers      []string `json:"jsonPointers,omitempty"`
	JQPathExpressions []string `json:"jqPathExpressions,omitempty"`
}

func (r argoRule) matches(o *cluster.Object) bool {
	group, _ := path.Match(r.Group, o.GroupVersionKind().Group)
	kind, _ := path.Match(r.Kind, o.GetKind())
	return group && kind && (r.Namespace == "" || r.Namespace == o.GetNamespace()) && (r.Name == "" || r.Name == o.GetName())
}

var jqBrackets = strings.NewReplacer(`."`, "[", `["`, "[", `"]`, "]", `"`, "]")

var jqSelect = regexp.MustCompile(`\[\]\??\s*\|\s*select\(\s*\.(\w+)\s*==\s*"([^"]*)"\s*\)\s*\|?\s*`)

// jq is a field as a jq expression.
func jq(field policy.FieldPath) string {
	var out strings.Builder
	for _, part := range field {
		if key, value := policy.Selector(part); key != part {
			fmt.Fprintf(&out, "[]? | select(.%s == %q) | ", key, value)
		} else if strings.ContainsAny(part, "./-") {
			fmt.Fprintf(&out, ".%q", part)
		} else {
			out.WriteString("." + part)
		}
	}
	return out.String()
}

// paths are JSON pointers into an instance. Of the jq expressions, only plain paths and a select by one key count.
func (r argoRule) paths(instance *cluster.Object) []string {
	all := slices.Clone(r.JSONPointers)
	for _, expression := range r.JQPathExpressions {
		if expression = strings.TrimSpace(expression); expression == ".spec" {
			all = append(all, "/spec")
		} else if field, err := policy.ParseFieldPath(jqBrackets.Replace(jqSelect.ReplaceAllString(expression, "[$1=$2]"))); err == nil {
			all = append(all, pointer(instance, field))
		}
	}
	return all
}

func (a *application) String() string { return "Application " + names.Key(a.Namespace, a.Name) }

func (a *application) syncOptions() []string {
	return cmp.Or(a.Spec.SyncPolicy, &argoSyncPolicy{}).SyncOptions
}

func (a *application) applies(instance *cluster.Object) bool {
	// The id is APP:GROUP/KIND:NAMESPACE/NAME. One that names another kind has been copied, as from a claim to its composite.
	app, object, _ := strings.Cut(cluster.String(instance, "metadata", "annotations", argoTrackingID), ":")
	if gvk := instance.GroupVersionKind(); app != "" && !strings.HasPrefix(object, gvk.Group+"/"+gvk.Kind+":") {
		return false
	}
	app = cmp.Or(app, cluster.String(instance, "metadata", "labels", "app.kubernetes.io/instance"))
	return app == a.Name || app == a.Namespace+"_"+a.Name
}

// hides tells whether a field is left out of the diff.
func (a *application) hides(instance *cluster.Object, field policy.FieldPath) bool {
	return slices.ContainsFunc(a.Spec.IgnoreDifferences, func(r argoRule) bool { return r.matches(instance) && covers(r.paths(instance), instance, field) })
}

func (a *application) ignores(instance *cluster.Object, field policy.FieldPath) bool {
	return slices.Contains(a.syncOptions(), argoRespectRules) && a.hides(instance, field)
}

func (a *application) syncedSince(instance *cluster.Object, field policy.FieldPath, since time.Time) bool {
	return a.Status.Sync.Status == "Synced" && a.Status.ReconciledAt.After(since.Add(time.Second)) && !a.hides(instance, field)
}

func (a *application) recreates(instance *cluster.Object) (Finding, bool) {
	const danger = "a sync may delete an instance and create it anew on Git's version"
	own := strings.Split(strings.ReplaceAll(cluster.String(instance, "metadata", "annotations", argoSyncOptions), " ", ""), ",")
	switch {
	case slices.Contains(a.syncOptions(), argoForce):
		return Finding{
			Object: a.String(), Problem: "with the sync option " + argoForce + ", " + danger,
			Cure: "take " + argoForce + " out of spec.syncPolicy.syncOptions",
		}, true
	case slices.Contains(own, argoForce):
		return Finding{
			Object:  a.String(),
			Problem: names.Key(instance.GetNamespace(), instance.GetName()) + " has the sync option " + argoForce + ", with which " + danger,
			Cure:    "take " + argoForce + " out of the annotation " + argoSyncOptions + " of the instances in Git",
		}, true
	}
	return Finding{}, false
}

func (a *application) ignoreRule(pol *policy.Policy, fields []policy.FieldPath, example *cluster.Object) Finding {
	gvk := cluster.GVK(pol.Spec.Instances.TypeRef)
	rule := argoRule{Group: gvk.Group, Kind: gvk.Kind}
	for _, field := range fields {
		if field.ThroughList() {
			rule.JQPathExpressions = append(rule.JQPathExpressions, jq(field))
		} else {
			rule.JSONPointers = append(rule.JSONPointers, pointer(example, field))
		}
	}
	steps := appendTo("/spec/ignoreDifferences", a.Spec.IgnoreDifferences, rule)
	if a.Spec.SyncPolicy == nil {
		steps = append(steps, create("/spec/syncPolicy", struct{}{})...)
	}
	if !slices.Contains(a.syncOptions(), argoRespectRules) {
		steps = append(steps, appendTo("/spec/syncPolicy/syncOptions", a.syncOptions(), argoRespectRules)...)
	}
	return Finding{Cure: "add a rule to spec.ignoreDifferences, which counts only with the sync option " + argoRespectRules}.
		runs(jsonPatch("applications.argoproj.io", a.ObjectMeta, steps...)...)
}
