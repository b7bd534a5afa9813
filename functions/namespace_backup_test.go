package functions_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("A backup of a whole namespace", func() {
	const madeOf = `spec: {crossplane: {resourceRefs: [{kind: StatefulSet, name: servers}, {kind: Cluster, name: pg}, {kind: Release, name: chart},
  {kind: PersistentVolumeClaim, name: volume}]}}`
	controlledBy := func(kind, name string) string {
		return fmt.Sprintf("ownerReferences: [{apiVersion: example.org/v1, kind: %s, name: %s, uid: u, controller: true}]", kind, name)
	}
	// withOnly leaves one claim in the namespace of cart.
	withOnly := func(spec, claim, metadata string) *world {
		w := newWorld(spec)
		w.add("cart", madeOf)
		w.Store.Delete(w.cartsClaim("data"))
		w.claim("cart", claim, "metadata: {"+metadata+"}")
		w.saves("/data/" + claim)
		w.settle()
		return w
	}

	DescribeTable("is not taken for an instance that has none of its claims", func(claim, metadata string) {
		for spec, field := range map[string]string{withK8up: "spec.backup.k8up.paths", "backup: {velero: {}}": "spec.backup.velero.claims"} {
			w := withOnly(spec, claim, metadata)
			Expect(w.status("cart")).To(beHeldForBackup("known to be this instance's", "set "+field))
			Expect(w.written).NotTo(HaveKey("Backup"))
		}
	},
		Entry("with a claim that shows nothing", "data", ""),
		Entry("with another composite's", "data", "labels: {crossplane.io/composite: ledger}"),
		Entry("with one whose name is only alike", "data-cart-0", "labels: {app.kubernetes.io/instance: cart}"),
		Entry("with that of a StatefulSet whose name ends alike", "data-old-servers-0", ""),
		Entry("with that of a namesake of another kind", "data", "labels: {crossplane.io/composite: cart}, "+controlledBy("PostgreSQL", "cart")))

	DescribeTable("is proof for an instance that has one", func(claim, metadata string) {
		Expect(withOnly(withK8up, claim, metadata).status("cart")).To(beUpToDateOn("7.2.10"))
	},
		Entry("that it owns", "data", controlledBy("Redis", "cart")),
		Entry("that it composes", "volume", ""),
		Entry("that a composed resource owns", "pg-1", controlledBy("Cluster", "pg")),
		Entry("of its StatefulSet", "redis-data-servers-0", ""),
		Entry("of its Helm release", "data", "labels: {app.kubernetes.io/instance: chart}"),
		Entry("with its label", "data", "labels: {crossplane.io/claim-name: cart}"))

	It("is proof in a namespace that was made for the instance", func() {
		w := newWorld(`backup: {k8up: {namespace: "'redis-' + instance.metadata.name"}}`)
		w.add("cart")
		w.Store.Put(parse(`{apiVersion: k8up.io/v1, kind: Schedule, metadata: {namespace: redis-cart, name: daily},
  spec: {backend: {s3: {endpoint: "https://s3.example.org", bucket: redis-cart}}, backup: {schedule: "@daily"}}}`))
		w.claim("redis-cart", "data")
		w.k8up = func(o *cluster.Object) { w.complete(o, "Succeeded", "", "/data/data") }
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), HaveField("LastBackup.Namespace", "redis-cart")))
	})
})
