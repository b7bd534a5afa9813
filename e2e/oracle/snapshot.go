// Package oracle judges what diff predicts by what Crossplane then does. It knows the product only by its JSON, and
// shares no code with it. It finds what was composed by owner references, and compares whole live objects.
//
// A prediction must have exactly the creations, deletions, fields and values that differ, and must mark a restart exactly where pods
// were replaced. Where the oracle disagrees, mend the product. diff runs as a ServiceAccount of its own. The API server's audit log
// must have no write from that account, and the output no Secret's value.
//
// e2e/diff_test.go tries 200 seeded edits from the table in e2e/diff_edits_test.go, of which half have the label slow. It also spoils
// each prediction in ten ways, and the oracle must catch each. DIFF_SEED=2 make e2e LABEL='diff && !node' makes other edits.
// e2e/pods/diff_test.go adds real pods and volumes, a port-forward, random output, a function that is down, missing rights,
// and hotfix --unchanged.
//
// The edits avoid fields that the API server fills with a default, because diff does not predict those. A temporary value that is
// predicted must be seen in a watch. One that is not predicted is caught only if it raises the generation of an object that
// ends up unchanged.
package oracle

import (
	"cmp"
	"context"
	"fmt"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/apps"
	"github.com/function-maintenance/function-maintenance/e2e/script"
)

type object = unstructured.Unstructured

const resourceName = "crossplane.io/composition-resource-name"

// A Snapshot has the instances of each Composition, by the names of both. A nested composite is also an instance of its own.
type Snapshot map[string]map[string]Instance

// An Instance is a composite, under the empty name, and all that it has composed.
type Instance map[Key]Live

// A Key names a composed resource. One of a nested composite is called parent/child.
type Key struct{ Name, APIVersion, Kind string }

// Live is what counts of an object.
type Live struct {
	UID     types.UID
	Content map[string]any
	// Earlier has its content since the last snapshot, if it was watched.
	Earlier []map[string]any
	// Generation shows a change that was undone again. A composite has none, as each round raises it.
	Generation int64
	// Pods are a StatefulSet's, by name.
	Pods map[string]types.UID
}

// A world is one reading of a scene's objects.
type world struct {
	all   []*object
	owned map[types.UID][]*object
}

var allKinds = append([]schema.GroupVersionKind{{Version: "v1", Kind: "Pod"}}, apps.Kinds...)

func (s *Scene) where(kind schema.GroupVersionKind) client.ListOption {
	if kind.Kind == apps.Cluster || kind.Kind == apps.Legacy {
		return client.MatchingLabels{apps.SceneLabel: s.Namespace}
	}
	return client.InNamespace(s.Namespace)
}

func (s *Scene) read(ctx context.Context, kinds []schema.GroupVersionKind) (w world, _ error) {
	w.owned = map[types.UID][]*object{}
	for _, kind := range kinds {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(kind)
		if err := s.Client.List(ctx, &list, s.where(kind)); err != nil {
			return w, fmt.Errorf("cannot list %s: %w", kind.Kind, err)
		}
		for i := range list.Items {
			o := &list.Items[i]
			if owner := metav1.GetControllerOf(o); owner != nil {
				w.owned[owner.UID] = append(w.owned[owner.UID], o)
			}
			w.all = append(w.all, o)
		}
	}
	return w, nil
}

func (w world) roots() (roots []*object) {
	for _, o := range w.all {
		if apps.IsComposite(o.GetKind()) && metav1.GetControllerOf(o) == nil {
			roots = append(roots, o)
		}
	}
	return roots
}

func (w world) snapshot() Snapshot {
	snapshot := Snapshot{}
	for _, composite := range w.all {
		if !apps.IsComposite(composite.GetKind()) {
			continue
		}
		composition, instance := compositionOf(composite), Instance{}
		w.collect(instance, "", composite)
		if snapshot[composition] == nil {
			snapshot[composition] = map[string]Instance{}
		}
		snapshot[composition][nameOf(composite)] = instance
	}
	return snapshot
}

func (w world) collect(into Instance, name string, o *object) {
	live := Live{UID: o.GetUID(), Content: contentOf(o), Pods: map[string]types.UID{}}
	if name == "" {
		// Its spec is its user's, and has the revision that we have just changed.
		delete(live.Content, "spec")
		delete(live.Content, "metadata")
	}
	if !apps.IsComposite(o.GetKind()) {
		live.Generation = o.GetGeneration()
	}
	for _, child := range w.owned[o.GetUID()] {
		switch composed := child.GetAnnotations()[resourceName]; {
		case composed != "":
			w.collect(into, path.Join(name, composed), child)
		case child.GetKind() == "Pod":
			live.Pods[child.GetName()] = child.GetUID()
		case child.GetKind() == "Secret" && child.Object["data"] != nil:
			live.Content["connectionDetails"] = child.Object["data"]
		}
	}
	into[Key{name, o.GetAPIVersion(), o.GetKind()}] = live
}

// contentOf leaves out the status, and what the API server and Crossplane note for themselves. A composite has a report instead.
func contentOf(o *object) map[string]any {
	content := o.DeepCopy().Object
	noise := [][]string{{"status"}, {"metadata", "resourceVersion"}, {"metadata", "generation"}, {"metadata", "managedFields"}}
	if apps.IsComposite(o.GetKind()) {
		noise = append(noise, []string{"spec", "round"},
			[]string{"spec", "crossplane", "resourceRefs"}, []string{"spec", "crossplane", "compositionRevisionRef"})
	}
	for _, field := range noise {
		unstructured.RemoveNestedField(content, field...)
	}
	if apps.IsComposite(o.GetKind()) {
		addReport(content, o)
	}
	return content
}

// addReport adds what a composite tells its user.
func addReport(content map[string]any, composite *object) {
	if facts := field(composite, "status", "facts"); facts != nil {
		content["status"] = map[string]any{"facts": facts}
	}
	conditions := map[string]any{"Ready": condition(composite, "Ready")["status"] == "True"}
	if c := condition(composite, script.Condition); c != nil {
		conditions[script.Condition] = fmt.Sprintf("%t (%s)", c["status"] == "True", c["reason"])
	}
	content["conditions"] = conditions
}

func field(o *object, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...) // A path through a scalar has no value.
	return value
}

func text(o *object, path ...string) string {
	value, _ := field(o, path...).(string)
	return value
}

func condition(o *object, conditionType string) map[string]any {
	conditions, _ := field(o, "status", "conditions").([]any)
	for _, entry := range conditions {
		if c, _ := entry.(map[string]any); c["type"] == conditionType {
			return c
		}
	}
	return nil
}

// machinery reads one of Crossplane's own references, which a legacy composite has directly in its spec.
func machinery(composite *object, reference string) string {
	return cmp.Or(text(composite, "spec", "crossplane", reference, "name"), text(composite, "spec", reference, "name"))
}

func compositionOf(composite *object) string { return machinery(composite, "compositionRef") }

// handle is the object that a user changes: the claim, where there is one.
func handle(composite *object) *object {
	o := &object{}
	o.SetGroupVersionKind(composite.GroupVersionKind())
	o.SetNamespace(composite.GetNamespace())
	o.SetName(composite.GetName())
	if claim := text(composite, "spec", "claimRef", "name"); claim != "" {
		o.SetKind(apps.Claim)
		o.SetNamespace(text(composite, "spec", "claimRef", "namespace"))
		o.SetName(claim)
	}
	return o
}

func nameOf(composite *object) string {
	o := handle(composite)
	return path.Join(o.GetNamespace(), o.GetName())
}
