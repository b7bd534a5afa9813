package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
)

const defaultTimerImage = "registry.k8s.io/pause:3.10"

// TimerImage is named by the Jobs that own a rehearsal's copy or a hook's object.
func (p *Policy) TimerImage() string {
	if p.Rehearsal != nil {
		return p.Rehearsal.TimerImage
	}
	return defaultTimerImage
}

// Fill gives a new copy what the template says.
func (r *Rehearsal) Fill(o, instance *cluster.Object, vars expr.Vars) error {
	rendered, err := r.Copy.Render(vars)
	if err != nil {
		return err
	}
	fields, _ := rendered.(map[string]any)
	template := &cluster.Object{Object: fields}
	if tie := tieTo(instance, template); tie != "" {
		return fmt.Errorf("spec.rehearsal.copy gives it %s, so it could change the original; correct the policy", tie)
	}
	for _, part := range []string{"labels", "annotations"} {
		given, _ := cluster.Field(template, "metadata", part).(map[string]any)
		for key, value := range given {
			// Crossplane finds a composite's resources and claim by its own labels.
			if !strings.HasPrefix(key, v1alpha1.Group+"/") && key != "crossplane.io/composite" && !strings.HasPrefix(key, "crossplane.io/claim-") {
				cluster.Set(o, value, "metadata", part, key)
			}
		}
	}
	o.Object["spec"] = fields["spec"]
	return nil
}

// tieTo names what a copy would share with its original, or nothing.
func tieTo(instance, copied *cluster.Object) string {
	external := []string{"metadata", "annotations", AnnotationExternalName}
	name := cluster.String(copied, external...)
	if name != "" && (name == cluster.String(instance, external...) || name == instance.GetName()) {
		return "the original's external name"
	}
	for _, field := range []string{"writeConnectionSecretToRef", "publishConnectionDetailsTo"} {
		if name := cluster.String(copied, "spec", field, "name"); name != "" && name == cluster.String(instance, "spec", field, "name") {
			return "the original's connection Secret"
		}
	}
	for _, path := range [][]string{{"spec", "resourceRef"}, {"spec", "resourceRefs"}, {"spec", "crossplane", "resourceRefs"}} {
		if cluster.Field(copied, path...) != nil {
			return strings.Join(path, ".")
		}
	}
	return ""
}

// Inputs are the values that the template reads of an instance.
func (r *Rehearsal) Inputs(instance *cluster.Object) []any {
	values := make([]any, len(r.inputs))
	for i, path := range r.inputs {
		values[i] = cluster.Field(instance, path...)
	}
	return values
}

const fieldStep = `\s*\.\??\s*(\w+)|\[\??['"]([^'"]*)['"]\]`

var (
	oneStep       = regexp.MustCompile(fieldStep)
	readsInstance = regexp.MustCompile(`[^\w.'"/]instance\b((?:` + fieldStep + `)*)(\()?`)
)

// instanceFields finds what a string of a template reads of the instance. A path ends at a list, a call or a computed key,
// and then stands for all that is below it.
func instanceFields(source string) (paths [][]string) {
	_, expressions, _ := strings.Cut(source, "$")
	for _, read := range readsInstance.FindAllStringSubmatch(expressions, -1) {
		var path []string
		for _, step := range oneStep.FindAllStringSubmatch(read[1], -1) {
			path = append(path, step[1]+step[2])
		}
		if isCall := read[len(read)-1] != ""; isCall && len(path) > 0 {
			path = path[:len(path)-1]
		}
		// The whole of an object or its metadata changes with each write, so no pass would ever count.
		if len(path) == 0 || slices.Equal(path, []string{"metadata"}) {
			path = []string{"spec"}
		}
		paths = append(paths, path)
	}
	return paths
}
