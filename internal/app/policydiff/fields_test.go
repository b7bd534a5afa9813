package policydiff_test

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/policydiff"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const dump = `apiVersion: db.example.org/v1, kind: Dump, spec: {}, succeeded: "false"`

// variants are the blocks that testdata/full.yaml cannot have too.
var variants = []string{
	`{}`,
	`{rehearsal: null, backup: {k8up: null, velero: {}}, version: {source: {list: null, oci: {repository: registry.example.org/postgres}}}}`,
	`{backup: {k8up: null, cloudNativePG: {cluster: "'a'"}}, version: {source: {list: null, helm: {url: "https://example.org", chart: a}}}}`,
	`{backup: {k8up: null, cloudNativePG: {cluster: "'a'", method: plugin, plugin: a}}}`,
	`{backup: {k8up: null, stackGres: {cluster: "'a'"}}, hooks: [{name: drain, when: Before, resource: {` + dump + `}}]}`,
	`{backup: {k8up: null, volumeSnapshot: {claim: "'a'"}},
		version: {advisories: {list: [{id: CVE-1, published: "2026-01-01", fixed: [16.9.1]}]}}}`,
	`{backup: {k8up: null, custom: {` + dump + `, restore: {` + dump + `}}}}`,
	`{tasks: [{name: repack, every: 7d, resource: {` + dump + `}}]}`,
	`{tasks: [{name: restart, every: 7d, set: {fieldPath: spec.restartedAt, value: "${string(now)}"}}]}`,
	`{related: [{name: release, apiVersion: v1, kind: ConfigMap, objectName: "'a'"}]}`,
}

// otherValues are tried on each field until one is valid, the usual ones first. A new field that can hold none of them needs one more.
var otherValues = []string{`true`, `false`, `4`, `"3h"`, `"true"`, `"'b'"`, `"other"`, `"16.9.9"`, `"example.org/v2"`,
	`"2027-07-10T00:00:00Z"`,
	`"['/b']"`, `"7"`, `"30%"`, `"spec.other"`, `"https://other.example.org"`, `"Mon 01:00-02:00"`, `"Europe/Zurich"`,
	`"Observe"`, `"Version"`, `"Major"`, `"Halt"`, `"Rollback"`, `"After"`, `"CloudEvents"`, `"Started"`, `"Window"`, `"High"`, `"Reverted"`,
	`"Tue 10:00"`, `"FileSystem"`, `"volumeSnapshot"`, `"release"`, `"prod"`, `"@every 2m"`, `"has(resource.spec)"`,
	`"(?P<major>\\d+)\\.(?P<minor>\\d+)(\\.(?P<patch>\\d+))?"`, `{"spec": {"other": 1}}`,
	`{"step": "ticket", "functionRef": {"name": "other"}}`,
	`{"matchLabels": {"other": "b"}}`}

// leavesOf lists the paths of all values below a type, with [] for an entry.
func leavesOf(t reflect.Type, path []string) (leaves [][]string) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	ours := t.PkgPath() == reflect.TypeFor[v1alpha1.PolicySpec]().PkgPath()
	switch {
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		return leavesOf(t.Elem(), append(slices.Clip(path), "[]"))
	case t.Kind() != reflect.Struct || !ours || t.NumField() == 0:
		return [][]string{path}
	}
	for field := range t.Fields() {
		inner := path
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			inner = append(slices.Clip(path), name)
		}
		leaves = append(leaves, leavesOf(field.Type, inner)...)
	}
	return leaves
}

// put sets a value in the first entry of each list and map. It is false where the block that holds the value is missing.
func put(node any, path []string, value any) bool {
	switch node := node.(type) {
	case []any:
		if len(path) == 1 {
			node[0] = value
			return true
		}
		return put(node[0], path[1:], value)
	case map[string]any:
		key := path[0]
		for name := range node {
			if path[0] == "[]" {
				key = name
			}
		}
		if len(path) == 1 {
			node[key] = value
			return true
		}
		return put(node[key], path[1:], value)
	}
	return false
}

func fullPolicy(variant string) []byte {
	return patched(patched(Must(os.ReadFile("testdata/full.yaml")), `{requests: {}, verify: {outage: {}}}`), variant)
}

// editOf gives a field another value, in the first variant that takes one. It returns nil if none does.
func editOf(path []string, bases []*policy.Policy, written [][]byte) (before, after *policy.Policy) {
	for i, base := range bases {
		var tree any
		Expect(json.Unmarshal(written[i], &tree)).To(Succeed())
		for _, other := range otherValues {
			if !put(tree, path, json.RawMessage(other)) {
				break
			}
			var spec v1alpha1.PolicySpec
			if json.Unmarshal(Must(json.Marshal(tree)), &spec) != nil || reflect.DeepEqual(spec, base.Spec) || isDefault(path, other) {
				continue
			}
			if edited, err := policy.Compile("postgres", spec); err == nil {
				return base, edited
			}
		}
	}
	return nil, nil
}

// isDefault is true of the few other values that a field has anyway.
func isDefault(path []string, value string) bool {
	return slices.Contains([]string{`enabled true`, `onFailure "Rollback"`, `onMajorFailure "Halt"`, `onSoakFailure "Halt"`},
		path[len(path)-1]+" "+value) || strings.HasSuffix(path[len(path)-1], "elector") && !strings.Contains(value, "matchLabels")
}

var _ = Describe("Every field of a policy's spec", func() {
	It("shows as a difference, at its own path or at that of its entry", func() {
		var bases []*policy.Policy
		var written [][]byte
		for _, variant := range variants {
			written, bases = append(written, fullPolicy(variant)), append(bases, compiled(fullPolicy(variant)))
		}
		entryName := regexp.MustCompile(`\[[^\]]*]`)
		var unproven []string
		leaves := leavesOf(reflect.TypeFor[v1alpha1.PolicySpec](), nil)
		for _, path := range leaves {
			field := strings.ReplaceAll("spec."+strings.Join(path, "."), ".[]", "[]")
			before, after := editOf(path, bases, written)
			if after == nil {
				unproven = append(unproven, field)
				continue
			}
			Expect(policydiff.Compare(before, after, now)).To(ContainElement(Satisfy(func(c policydiff.Change) bool {
				at := entryName.ReplaceAllString(c.Field, "[]")
				return strings.HasPrefix(at, field) || at == field[:strings.LastIndex(field, "[]")+2] || at+"[]" == field
			})), field)
		}
		Expect(len(leaves)).To(BeNumerically(">", 200))
		// The first two are never valid beside what they replace, so policydiff_test.go has them. No valid policy has the third.
		Expect(unproven).To(ConsistOf("spec.schedule.always", "spec.backup.none", "spec.version.advisories.list[].unreadable"),
			"add its block to testdata/full.yaml, or a value to otherValues")
	})

	It("has a rule only if it exists", func() {
		var fields []string
		for _, path := range leavesOf(reflect.TypeFor[v1alpha1.PolicySpec](), nil) {
			fields = append(fields, strings.ReplaceAll("spec."+strings.Join(path, "."), ".[]", "[]"))
		}
		for _, pattern := range policydiff.Patterns() {
			Expect(fields).To(ContainElement(MatchRegexp(`^`+regexp.QuoteMeta(pattern)+`($|[.\[])`)), pattern)
		}
	})

	It("is the same after a trip through the API server", func() {
		for _, variant := range variants {
			written := compiled(fullPolicy(variant))
			stored := Must(json.Marshal(v1alpha1.MaintenancePolicy{ObjectMeta: metav1.ObjectMeta{Name: "postgres"}, Spec: written.Spec}))
			var read v1alpha1.MaintenancePolicy
			Expect(json.Unmarshal(stored, &read)).To(Succeed())
			Expect(policydiff.Compare(Must(policy.Compile("postgres", read.Spec)), written, now)).To(BeEmpty())
		}
	})
})
