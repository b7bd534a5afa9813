package setup

import (
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A LiveField is a value that Git should have.
type LiveField struct {
	Path  policy.FieldPath
	Value any
}

// A Component is kustomize's. No API server has that kind, so nothing can take a patch in it for a whole object.
type Component struct {
	metav1.TypeMeta
	// Patches is written even if it is empty, because kustomize refuses a file with only a kind.
	Patches []componentPatch `json:"patches"`
}

type componentPatch struct {
	Target *patchTarget `json:"target,omitempty"`
	Patch  string       `json:"patch"`
}

// A patchTarget holds regular expressions, which kustomize anchors.
type patchTarget struct {
	Group     string `json:"group,omitempty"`
	Version   string `json:"version"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// NewComponent patches nothing yet.
func NewComponent() *Component {
	return &Component{TypeMeta: metav1.TypeMeta{APIVersion: "kustomize.config.k8s.io/v1alpha1", Kind: "Component"}, Patches: []componentPatch{}}
}

// Set adds a JSON patch that gives Git's copy of a live object some fields, and leaves the rest of it alone.
func (c *Component) Set(live *cluster.Object, fields ...LiveField) error {
	if len(fields) == 0 {
		return nil
	}
	var operations []patchOperation
	for _, field := range fields {
		// Unlike replace, add does not need the field to be in Git.
		operations = append(append(operations, testsOfKeys(live, field.Path)...), patchOperation{"add", pointer(live, field.Path), field.Value})
	}
	outline, err := yaml.Marshal(outlineOf(live, fields))
	if err != nil {
		return err
	}
	values, err := yaml.Marshal(operations)
	if err != nil {
		return err
	}
	gvk := live.GroupVersionKind()
	target := &patchTarget{Group: regexp.QuoteMeta(gvk.Group), Version: gvk.Version, Kind: gvk.Kind, Namespace: live.GetNamespace(), Name: regexp.QuoteMeta(live.GetName())}
	c.Patches = append(c.Patches, componentPatch{Patch: string(outline)}, componentPatch{Target: target, Patch: string(values)})
	return nil
}

// testsOfKeys fail the build where Git has a list in another order, because a JSON patch finds an entry only by its place.
func testsOfKeys(live *cluster.Object, path policy.FieldPath) (tests []patchOperation) {
	for i, place := range path.Places(live) {
		if place != path[i] {
			key, _ := policy.Selector(path[i])
			keyPath := append(slices.Clone(path[:i+1]), key)
			value, _ := keyPath.Get(live)
			tests = append(tests, patchOperation{"test", pointer(live, keyPath), value})
		}
	}
	return tests
}

// outlineOf is a merge patch without values, for two things that a JSON patch cannot do. It creates the parents that Git
// lacks, and it fails the build if Git lacks the object, where a target that matches nothing would leave a stale version unnoticed.
func outlineOf(live *cluster.Object, fields []LiveField) map[string]any {
	outline := &cluster.Object{Object: map[string]any{}}
	for _, field := range fields {
		// A merge would replace the list.
		if parent := field.Path[:len(field.Path)-1]; !field.Path.ThroughList() && cluster.Field(outline, parent...) == nil {
			cluster.Set(outline, map[string]any{}, parent...)
		}
	}
	outline.SetGroupVersionKind(live.GroupVersionKind())
	outline.SetNamespace(live.GetNamespace())
	outline.SetName(live.GetName())
	// This is kustomize's default. As an unknown field, it makes kubectl refuse an outline that was copied out.
	outline.Object["$patch"] = "merge"
	return outline.Object
}
