package functions_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("An empty upTo", func() {
	It("holds every version, also against a hotfix", func() {
		w := newWorld(offeringWith("upTo: []", "7.2.9 7.2.11"))
		w.add("cart")
		w.settle()
		Expect(w.request("hotfix: {versions: [7.2.9]}").LeftOutInstances).To(ConsistOf(HaveField("Why", ContainSubstring("upTo"))))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonCapped), HaveField("Version.Current", "7.2.8")))
	})

	It("holds every revision", func() {
		w := newWorld("{version: null, revision: {upTo: []}}")
		w.twoRevisions()
		w.add("cart", followingRevision("Manual"))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonCapped), HaveField("Revision.Current", "redis-1")))
	})
})

func (w *world) twoRevisions() {
	for number := 1; number <= 2; number++ {
		w.Store.Put(parse(`{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision,
  metadata: {name: redis-%[1]d, labels: {crossplane.io/composition-name: redis}}, spec: {revision: %[1]d}}`, number))
	}
}

func followingRevision(updatePolicy string) string {
	return "spec: {crossplane: {compositionRef: {name: redis}, compositionRevisionRef: {name: redis-1}, compositionUpdatePolicy: " + updatePolicy + "}}"
}

var _ = Describe("Aurora's own version", func() {
	aurora := func(numbers string) string { return "8.0.mysql_aurora." + numbers }
	offered := aurora("3.04.4") + " " + aurora("3.05.2") + " " + aurora("3.10.1")

	DescribeTable("has minors", func(rules, rollout, want string) {
		w := newWorld(offeringWith(rules, offered), rollout)
		w.add("cart", on(aurora("3.04.0")))
		w.settle()
		Expect(w.version("cart")).To(Equal(aurora(want)))
	},
		Entry("that Patch keeps", "allow: Patch", "{}", "3.04.4"),
		Entry("that Minor leaves", "allow: Minor", "{}", "3.10.1"),
		Entry("that a step does not skip", "step: Minor", "{}", "3.05.2"),
		Entry("that have a cap each", "upTo: ["+aurora("3.10.1")+"]", "{}", "3.04.0"),
		Entry("that a cap of bare numbers covers", `upTo: ["8.0"]`, "{}", "3.04.4"),
		Entry("that need an approval, which a patch does not", "allow: Minor", "rollout: {waves: [{name: all, approvalFor: Minor}]}", "3.04.4"),
	)

	It("takes one hotfix for each minor", func() {
		w := newWorld(offeringWith("onRequestOnly: true", offered))
		w.add("old", on(aurora("3.04.0")))
		w.add("new", on(aurora("3.10.0")))
		w.settle()
		w.request(fmt.Sprintf("hotfix: {versions: [%s, %s]}", aurora("3.04.4"), aurora("3.10.1")))
		w.settle()
		Expect([]string{w.version("old"), w.version("new")}).To(Equal([]string{aurora("3.04.4"), aurora("3.10.1")}))
	})
})

var _ = Describe("An image of another repository than the source's", func() {
	const other = "registry.example.org/valkey/valkey"

	It("waits, also for a hotfix, until the policy has the line that the record gives", func() {
		oci := registry("7.2.5", "7.2.11")
		own, line := strings.Split(oci, `"`)[1], `repositories: ["`+other+`"]`
		w := newWorld("version: {fieldPath: spec.version, source: {oci: {" + oci + "}}}")
		w.add("own", on(own+":7.2.5"))
		w.add("other", on(other+":7.2.5"))
		w.settle()
		Expect(w.version("own")).To(Equal(own + ":7.2.11"))
		Expect(w.status("other")).To(And(wait(v1alpha1.ReasonOtherRepository), say(line)))
		Expect(w.request("{instances: [other/other], hotfix: {versions: [7.2.11]}}").LeftOutInstances).To(ConsistOf(HaveField("Why", HaveSuffix(line))))
		w.settle()
		Expect(w.version("other")).To(Equal(other + ":7.2.5"))

		w.edit("version: {fieldPath: spec.version, " + line + ", source: {oci: {" + oci + "}}}")
		w.settle()
		Expect(w.version("other")).To(Equal(other + ":7.2.11"))
	})

	DescribeTable("is told from another spelling of the same one", func(repository, want string) {
		w := newWorld(offeringWith("repositories: [docker.io/library/redis]", "7.2.11"))
		w.add("cart", on(repository+":7.2.5"))
		w.settle()
		Expect(w.version("cart")).To(Equal(repository + ":" + want))
	}, Entry(nil, "redis", "7.2.11"), Entry(nil, "registry-1.docker.io/library/redis", "7.2.11"),
		Entry(nil, "bitnami/redis", "7.2.5"), Entry(nil, "registry.example.org/library/redis", "7.2.5"))
})

var _ = Describe("A suspended instance that is not pinned yet", func() {
	const applied = "fieldPath: spec.applied, desired: instance.spec.version, running: instance.status.version"
	fromGit := "version: {" + applied + ", source: {list: [{version: 7.2.8}, {version: 8.0.0}]}}"
	pinOf := func(w *world) string { return cluster.String(w.instance("cart"), "spec", "applied") }
	suspensions := []TableEntry{
		Entry("by its tenant", "{}", annotation("suspend", "true")),
		Entry("by an annotation that cannot be read", "{}", annotation("suspend", "soon")),
		Entry("by a rule", `suspendWhen: [{expression: "true", reason: frozen}]`, "{}"),
	}

	DescribeTable("is pinned, so that it does not follow Git", func(spec, patch string) {
		w := newWorld(fromGit, spec)
		w.add("cart", patch)
		w.settle()
		w.patch("cart", on("8.0.0"))
		w.settle()
		Expect(pinOf(w)).To(Equal("7.2.8"))
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseSuspended))
	}, suspensions, Entry("by a rule for the version", `suspendWhen: [{expression: "true", reason: frozen, only: Version}]`, "{}"))

	DescribeTable("is adopted, so that it does not follow its Composition", func(spec, patch string) {
		w := newWorld("{version: null, revision: {adopt: true}}", spec)
		w.twoRevisions()
		w.add("cart", followingRevision("Automatic"), patch)
		w.settle()
		Expect(cluster.String(w.instance("cart"), "spec", "crossplane", "compositionUpdatePolicy")).To(Equal("Manual"))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseSuspended), HaveField("Revision.Current", "redis-1")))
	}, suspensions, Entry("by a rule for the revision", `suspendWhen: [{expression: "true", reason: frozen, only: Revision}]`, "{}"))

	DescribeTable("says what it risks where nothing may be written", func(spec, patch string) {
		w := newWorld(fromGit, spec)
		w.add("cart", patch)
		w.settle()
		Expect(pinOf(w)).To(BeEmpty())
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseSuspended), say("it is not pinned meanwhile")))
	}, Entry("under a suspended policy", "suspend: true", "{}"), Entry("while paused", "{}", `metadata: {annotations: {crossplane.io/paused: "true"}}`))
})
