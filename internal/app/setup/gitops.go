package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// An applier is a Flux Kustomization or an Argo CD Application.
type applier interface {
	// String is its kind, namespace and name.
	String() string
	// applies tells whether the instance comes from it.
	applies(instance *cluster.Object) bool
	// ignores tells whether a sync leaves a field of the instance as it is.
	ignores(instance *cluster.Object, field policy.FieldPath) bool
	// syncedSince tells whether a field of the instance has been found to agree with Git after a time.
	syncedSince(instance *cluster.Object, field policy.FieldPath, since time.Time) bool
	// recreates gives the problem and the cure if a sync may delete the instance and create it anew.
	recreates(instance *cluster.Object) (Finding, bool)
	// ignoreRule is the cure that makes it ignore fields of the policy's instances. Example is one of them.
	ignoreRule(pol *policy.Policy, fields []policy.FieldPath, example *cluster.Object) Finding
}

// An exposure is some fields that a sync would put back.
type exposure struct {
	applier   applier
	fields    []policy.FieldPath
	instances map[string]bool
	example   *cluster.Object
	// controller sets the field of the example.
	controller string
	// certain is true if Git is known to set one of the fields. Otherwise our own write hides whether it does.
	certain bool
}

// GitOps finds maintained fields that a GitOps controller would put back, and instances that it may delete.
// Objects are the Kustomizations and Applications of the cluster.
func GitOps(pol *policy.Policy, instances []*cluster.Object, objects ...*cluster.Object) (findings []Finding) {
	appliers, fields := readAppliers(objects), maintainedFields(pol)
	exposures, recreations := map[string]*exposure{}, map[string]Finding{}
	stop, stopReverted := pol.Stop(), &exposure{instances: map[string]bool{}}
	for _, instance := range instances {
		if covered, _ := pol.Selects(instance, time.Now()); !covered {
			continue
		}
		var from applier
		holder, owners := "", readOwners(instance)
		if at := slices.IndexFunc(appliers, func(a applier) bool { return a.applies(instance) }); at >= 0 {
			from, holder = appliers[at], appliers[at].String()
			if f, ok := from.recreates(instance); ok && len(fields) > 0 {
				recreations[f.Object+f.Cure] = f
			}
		}
		for _, field := range fields {
			controller, certain := reverter(instance, owners, from, field)
			if controller == "" {
				continue
			}
			e := cmp.Or(exposures[holder], &exposure{applier: from, instances: map[string]bool{}})
			e.add(instance, field, controller, certain)
			exposures[holder] = e
		}
		if stop != nil {
			if controller, certain := reverter(instance, owners, from, stop.Field); certain {
				stopReverted.add(instance, stop.Field, controller, certain)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(recreations)) {
		findings = append(findings, recreations[key])
	}
	for _, key := range slices.Sorted(maps.Keys(exposures)) {
		findings = append(findings, exposures[key].finding(pol))
	}
	// It gets no command, because a lasting rule would end all scaling through Git.
	if len(stopReverted.instances) > 0 {
		findings = append(findings, OfPolicy(pol.Name, "Git sets "+stopReverted.String()+", so a sync would start a service that a restore has stopped",
			"have the controller ignore that field for the time of a restore, or always if nobody changes it through Git").asWarning())
	}
	return findings
}

func readAppliers(objects []*cluster.Object) (appliers []applier) {
	for _, object := range objects {
		switch object.GetKind() {
		case Kustomization.Kind:
			if k, err := cluster.As[kustomization](object); err == nil {
				appliers = append(appliers, k)
			}
		case Application.Kind:
			if a, err := cluster.As[application](object); err == nil {
				appliers = append(appliers, a)
			}
		}
	}
	return appliers
}

func maintainedFields(pol *policy.Policy) (fields []policy.FieldPath) {
	for _, field := range policy.WrittenBy(pol.Spec) {
		if !field.OnHolder {
			fields = append(fields, field.Path)
		}
	}
	if r := pol.Revision; r != nil {
		for _, legacy := range []bool{false, true} {
			fields = append(fields, cluster.MachineryPath(legacy, "compositionRevisionRef", "name"),
				cluster.MachineryPath(legacy, "compositionRevisionSelector", "matchLabels", r.PinLabel))
			if r.Adopt {
				fields = append(fields, cluster.MachineryPath(legacy, "compositionUpdatePolicy"))
			}
		}
	}
	return fields
}

// reverter names the controller that would put a field back, or is "". From is nil if the instance's applier is not at hand.
func reverter(instance *cluster.Object, owners []owner, from applier, field policy.FieldPath) (controller string, certain bool) {
	if from != nil && from.ignores(instance, field) {
		return "", false
	}
	var written time.Time
	for _, o := range owners {
		switch {
		case o.isGitOps() && field.OwnedIn(o.fields, instance):
			return o.Manager, true
		case o.isGitOps():
			controller = o.Manager
		case strings.HasPrefix(o.Manager, "ops.crossplane.io/operation/") && field.OwnedIn(o.fields, instance) && o.Time != nil && o.Time.After(written):
			written = o.Time.Time
		}
	}
	// Argo CD applies on the client by default, and then remembers Git's fields here even after we take them over.
	annotations, applied := instance.GetAnnotations(), &cluster.Object{}
	_, byArgoCD := from.(*application)
	byArgoCD = byArgoCD || annotations[argoTrackingID] != ""
	if byArgoCD && json.Unmarshal([]byte(annotations[corev1.LastAppliedConfigAnnotation]), &applied.Object) == nil {
		if value, _ := field.Get(applied); value == nil {
			return "", false
		}
		return "Argo CD", true
	}
	// Our write took the field from its owner. Only a sync that has since left it alone shows that Git does not set it.
	if written.IsZero() || from != nil && from.syncedSince(instance, field, written) {
		return "", false
	}
	return controller, false
}

// An owner is an entry of managedFields.
type owner struct {
	metav1.ManagedFieldsEntry
	fields map[string]any
}

func readOwners(instance *cluster.Object) (owners []owner) {
	for _, entry := range instance.GetManagedFields() {
		o := owner{ManagedFieldsEntry: entry}
		if entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.Raw, &o.fields) == nil {
			owners = append(owners, o)
		}
	}
	return owners
}

func (o owner) isGitOps() bool {
	return strings.HasPrefix(o.Manager, "argocd") || o.Manager == fluxManager || o.Manager == "helm-controller"
}

func (e *exposure) add(instance *cluster.Object, field policy.FieldPath, controller string, certain bool) {
	if e.example == nil || certain && !e.certain {
		e.example, e.controller, e.certain = instance, controller, certain
	}
	e.instances[names.Key(instance.GetNamespace(), instance.GetName())] = true
	if !slices.ContainsFunc(e.fields, func(known policy.FieldPath) bool { return slices.Equal(known, field) }) {
		e.fields = append(e.fields, field)
	}
}

func (e *exposure) String() string {
	fields := make([]string, len(e.fields))
	for i, field := range e.fields {
		fields[i] = field.String()
	}
	return fmt.Sprintf("%s of %s (%s on %s)", text.Join(fields), text.Count(len(e.instances), "instance"),
		e.controller, names.Key(e.example.GetNamespace(), e.example.GetName()))
}

func (e *exposure) finding(pol *policy.Policy) Finding {
	what := e.String()
	// Flux removes a field that leaves Git, even one that it ignores, and a default may then take its place.
	const caution = "leave the field in Git, or take it out only as docs/gitops.md says, because just deleting it can change the version"
	if e.applier == nil {
		f := OfPolicy(pol.Name, "Git sets "+what+", so what we write there may be reverted",
			"have the controller ignore it, as operations/gitops does; "+caution+
				"; doctor cannot read these rules, so pass --gitops=false once they are in place")
		if !e.certain {
			f.Problem, f.Warning = "we have written "+what+"; if Git sets that too, it may be reverted", true
		}
		return f
	}
	f := e.applier.ignoreRule(pol, e.fields, e.example)
	f.Object, f.Cure = e.applier.String(), f.Cure+", and commit the same to Git; "+caution
	if !pol.Selector.Empty() {
		f.Cure += "; the rule covers the whole kind, so narrow it if Git upgrades instances that the policy does not select"
	}
	f.Cure += "; if the command fails, another has added a rule since, so run doctor again"
	f.Problem = "Git sets " + what + " and no rule ignores that, so a sync reverts what we write there"
	if !e.certain {
		f.Problem = "we have written " + what + " and no rule ignores that; if Git sets it, the next sync reverts it"
	}
	return f
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// pointer is a field of an instance as a JSON pointer.
func pointer(instance *cluster.Object, field policy.FieldPath) string {
	var out strings.Builder
	for _, name := range field.Places(instance) {
		out.WriteString("/" + pointerEscaper.Replace(name))
	}
	return out.String()
}

// covers tells whether one of some JSON pointers leads to a field, or to an object above it.
func covers(pointers []string, instance *cluster.Object, field policy.FieldPath) bool {
	return slices.ContainsFunc(pointers, func(p string) bool { return p != "" && strings.HasPrefix(pointer(instance, field)+"/", p+"/") })
}

// A patchStep is one step of a JSON patch.
type patchStep struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// create adds a field, and fails if it is there by then, because add alone would replace it.
func create(path string, value any) []patchStep {
	return []patchStep{{"test", path, nil}, {"add", path, value}}
}

// appendTo adds an entry to the list at a path, and makes the list if there is none.
func appendTo[T any](path string, list []T, entry T) []patchStep {
	if list == nil {
		return create(path, []T{entry})
	}
	return []patchStep{{"add", path + "/-", entry}}
}

func jsonPatch(resource string, object metav1.ObjectMeta, steps ...patchStep) []string {
	encoded, _ := json.Marshal(steps) //nolint:errchkjson // The values are strings, booleans and structs of them.
	return []string{"patch", resource, object.Name, "-n", object.Namespace, "--type=json", "-p", string(encoded)}
}
