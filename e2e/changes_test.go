package e2e_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var dial = v1alpha1.TypeRef{APIVersion: "test.example.org/v1", Kind: "Dial"}

// A Dial's schema limits only the applied number of clients, so a tenant can ask for more.
const dialCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dials.test.example.org}
spec:
  group: test.example.org
  scope: Namespaced
  names: {kind: Dial, plural: dials}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                memory: {type: string}
                clients: {type: integer}
                options: &options {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}}
                applied: {type: object, properties: {memory: {type: string}, clients: {type: integer, maximum: 1000}, options: *options}}
`

const dialPolicy = `
instances: {apiVersion: test.example.org/v1, kind: Dial}
version: null
settings:
  - {name: memory, desired: instance.spec.memory, fieldPath: spec.applied.memory, running: instance.status.running.memory}
  - {name: clients, desired: instance.spec.clients, fieldPath: spec.applied.clients, running: instance.status.running.clients}
  - {name: options, desired: instance.spec.options, fieldPath: spec.applied.options, running: instance.status.running.options}
tasks:
  - {name: reindex, when: "false",
     job: {spec: {template: {spec: {containers: [{name: reindex, image: "psql:${instance.metadata.name}"}]}}}}}
verify: {assumeArrival: false, conditions: [], stableFor: 0s, timeout: 5s,
  checks: [{name: starts, expression: "!instance.?status.running.options.unknown.hasValue()"}]}
`

// playDials reports what is applied as running.
func (s *scene) playDials() {
	follow(dial, map[string]string{"scene": s.name}, func(o *cluster.Object) {
		if applied := cluster.Field(o, "spec", "applied"); applied != nil && !cluster.Has(o, applied, "status", "running") {
			cluster.Set(o, applied, "status", "running")
			_ = env.Client.Status().Update(context.Background(), o) // After a conflict, the watch brings the newer object.
		}
	})
}

var _ = Describe("Settings and tasks", Label("changes"), Ordered, func() {
	var s *scene
	live := func(name string) *cluster.Object {
		return &list(dial, client.InNamespace(s.name), client.MatchingFields{"metadata.name": name})[0]
	}
	applied := func(name string) func() any {
		return func() any { return cluster.Field(live(name), "spec", "applied") }
	}
	edit := func(name, spec string) {
		GinkgoHelper()
		Expect(env.Patch(context.Background(), live(name), `{"spec": `+spec+`}`)).To(Succeed())
	}
	values := func(memory string) map[string]any {
		return map[string]any{"memory": memory, "clients": int64(100), "options": map[string]any{"timeout": "5"}}
	}

	BeforeAll(func() {
		apply("%s", dialCRD)
		s = newScene("dials", dialPolicy)
		for _, name := range []string{"greedy", "typo", "idle"} {
			Eventually(func() error {
				return env.Apply(context.Background(), fmt.Appendf(nil, `{apiVersion: test.example.org/v1, kind: Dial,
  metadata: {namespace: %[1]s, name: %[2]s, labels: {scene: %[1]s}},
  spec: {memory: 1Gi, clients: 100, options: {timeout: "5"}}}`, s.name, name))
			}).Should(Succeed())
		}
		s.playDials()
		s.run()
		for _, name := range []string{"greedy", "typo", "idle"} {
			Eventually(applied(name)).Should(Equal(values("1Gi")))
		}
		edit("greedy", `{"memory": "2Gi", "clients": 5000}`)
		edit("typo", `{"options": {"timeout": "9", "unknown": "on"}}`)
	})

	It("hold only the value that the API server refuses, and tell the tenant why", func() {
		const why = "should be less than or equal to 1000"
		Eventually(s.status("greedy")).Should(haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeWriteRejected))
		Expect(applied("greedy")()).To(Equal(values("2Gi")))
		Expect(s.status("greedy")().Pending).To(HaveExactElements(
			And(HaveField("Name", "clients"), HaveField("Reason", v1alpha1.ReasonWriteRejected), say(why))))
		Eventually(func() (messages []string) {
			for _, e := range list(cluster.Event, client.MatchingFields{"involvedObject.uid": string(live("greedy").GetUID()), "type": "Warning"}) {
				messages = append(messages, cluster.String(&e, "message"))
			}
			return messages
		}).Should(ContainElement(And(ContainSubstring("clients"), ContainSubstring(why))))
	})

	It("roll an atomic map back without the key that it has gained", func() {
		Eventually(s.status("typo")).Should(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(s.status("typo")().History[0]).To(say(`check "starts"`))
		Expect(applied("typo")()).To(Equal(values("1Gi")))
		Expect(s.status("typo")().Pending).To(HaveExactElements(
			And(HaveField("Name", "options"), HaveField("Reason", v1alpha1.ReasonRolledBack))))
		Expect(s.fleet().Reason).To(BeEmpty())
	})

	It("run a task that the CLI asks for once, outside the window", func(ctx SpecContext) {
		s.edit(fmt.Sprintf("schedule: {windows: [%q]}", harness.Window(48*time.Hour)))
		jobs := func() []cluster.Object { return list(cluster.Job, client.InNamespace(s.name)) }
		Expect(jobs()).To(BeEmpty())
		asked := env.Command(ctx, "task", s.name, "reindex", s.name+"/idle", "--reason", "after a bulk delete", "--wait")
		session := Must(gexec.Start(asked, GinkgoWriter, GinkgoWriter))
		Eventually(jobs).Should(HaveLen(1))
		Expect(jobs()[0].MarshalJSON()).To(ContainSubstring(`"image":"psql:idle"`))
		Expect(s.status("idle")().History).To(BeEmpty())

		completeJob(&jobs()[0])
		Eventually(session).Should(gexec.Exit(0))
		Expect(string(session.Out.Contents())).To(ContainSubstring("1 succeeded"))
		Expect(s.status("idle")().History).To(HaveExactElements(
			And(HaveField("To.Task", "reindex"), HaveField("Outcome", v1alpha1.OutcomeSucceeded))))
		Expect(jobs()).To(HaveLen(1))
	})
})
