package e2e_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var gizmo = v1alpha1.TypeRef{APIVersion: "test.example.org/v1", Kind: "Gizmo"}

// A Gizmo has a whole number, a list that the API server merges by a key, and one that it replaces whole.
const gizmoCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gizmos.test.example.org}
spec:
  group: test.example.org
  scope: Namespaced
  names: {kind: Gizmo, plural: gizmos}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                breaksOn: {type: string}
                majorVersion: {type: integer}
                keyed: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: &entry {
                  type: object, required: [name], properties: {name: {type: string}, image: {type: string}, port: {type: integer}}}}
                atomic: {type: array, items: *entry}
`

var _ = Describe("A version that is not a plain text field", Label("fields"), func() {
	const containers = `[{name: proxy, image: "proxy:1.0.0", port: 80}, {name: db, image: "localhost:5000/db:3.9.1", port: 5432}]`

	DescribeTable("is upgraded and rolled back, and nothing else changes", func(name, field, offered string, want any) {
		apply("%s", gizmoCRD)
		s := newScene(name, fmt.Sprintf(`
instances: {apiVersion: test.example.org/v1, kind: Gizmo}
version: {fieldPath: %q, allow: Major, source: {list: [{version: %q}]}}
onMajorFailure: Rollback
backup: {none: {}}
rollout: {maxConcurrent: 2, haltAfter: 2}
verify: {conditions: [], stableFor: 1s, timeout: 10s, checks: [{name: works, expression: "instance.spec.breaksOn == 'none' || instance.metadata.generation != 2"}]}`, field, offered))
		live := func(name string) *cluster.Object {
			return &list(gizmo, client.InNamespace(s.name), client.MatchingFields{"metadata.name": name})[0]
		}
		for instance, breaksOn := range map[string]string{"good": "none", "bad": offered} {
			Eventually(func() error {
				return env.Apply(context.Background(), fmt.Appendf(nil, `{apiVersion: test.example.org/v1, kind: Gizmo, metadata: {namespace: %[1]s, name: %[2]s, labels: {scene: %[1]s}},
  spec: {breaksOn: %[3]q, majorVersion: 15, keyed: %[4]s, atomic: %[4]s}}`, s.name, instance, breaksOn, containers))
			}).Should(Succeed())
		}
		good, bad, path := live("good"), live("bad"), Must(policy.ParseFieldPath(field))
		s.run()

		Eventually(s.status("good")).Should(And(beUpToDateOn(offered), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		Expect(path.Get(live("good"))).To(Equal(want))
		expected := good.DeepCopy()
		path.Set(expected, good, nil, want)
		Expect(live("good").Object["spec"]).To(Equal(expected.Object["spec"]))

		Eventually(s.status("bad")).Should(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(live("bad").GetGeneration()).To(Equal(bad.GetGeneration() + 2))
		Expect(live("bad").Object["spec"]).To(Equal(bad.Object["spec"]))
	},
		Entry("a whole number", "field-integer", "spec.majorVersion", "16", int64(16)),
		Entry("an image in a list with keys", "field-keyed", "spec.keyed[name=db].image", "3.9.2", "localhost:5000/db:3.9.2"),
		Entry("an image in a list without keys", "field-atomic", "spec.atomic[name=db].image", "3.9.2", "localhost:5000/db:3.9.2"),
	)
})
