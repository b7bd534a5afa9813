package functions_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("A setting, at its edges,", func() {
	var w *world
	begin := func(specs ...string) {
		GinkgoHelper()
		w = newUpkeepWorld(append([]string{withSettings(memorySetting, clientsSetting), "schedule: {always: true}"}, specs...)...)
		w.add("cart", sized)
		w.settle()
	}

	It("goes back to the value of the last run when the tenant asks for that during the next", func() {
		begin()
		w.tenantEdits("cart", "{memory: 2Gi}")
		w.settle()
		w.tenantEdits("cart", "{memory: 3Gi}")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.tenantEdits("cart", "{memory: 2Gi}")
		w.settle()
		Expect(w.applied("cart", "memory")).To(Equal("2Gi"))
		Expect(w.toldCart("MaintenanceReverted")).To(BeEmpty())
	})

	Context("whose field is removed, as by kubectl replace,", func() {
		replace := func() {
			o := w.instance("cart")
			unstructured.RemoveNestedField(o.Object, "spec", "applied")
			w.Store.Put(o)
			w.settle()
		}

		It("is pinned again if that ends a run", func() {
			begin()
			w.tenantEdits("cart", "{memory: 2Gi}")
			w.until("cart", beIn(v1alpha1.PhaseVerifying))
			replace()
			Expect(w.applied("cart", "memory")).To(Equal("2Gi"))
			Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns("Reconfigure Superseded")))
		})

		It("gets its last value back while the desired one is blocked", func() {
			begin()
			w.tenantEdits("cart", "{memory: 1Mi}")
			w.settle()
			replace()
			Expect(w.applied("cart", "memory")).To(Equal("1Gi"))
			Expect(w.status("cart")).To(And(havePending("memory RolledBack"), haveRuns("Reconfigure RolledBack")))
			w.expectQuiet()
		})
	})

	It("is held while the list on the way to its field is absent", func() {
		begin(withSettings(`{name: memory, desired: instance.spec.memory, fieldPath: "spec.pods[name=db].memory"}`))
		Expect(cluster.Field(w.instance("cart"), "spec", "pods")).To(BeNil())
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonInvalidSetting), say("spec.pods has no entry with name=db")))
	})

	DescribeTable("is not promised for a window on an instance", func(spec, memory string, status OmegaMatcher) {
		begin(spec)
		w.tenantEdits("cart", "{memory: "+memory+"}")
		w.settle()
		w.broken["cart"] = true
		w.until("cart", status)
		w.tenantEdits("cart", "{memory: 4Gi}")
		Expect(w.toldCart("MaintenancePending")).To(ContainElement(ContainSubstring("to 4Gi. The instance is not known to be healthy")))
	},
		Entry("that has failed", "onFailure: Halt", "1Mi", beIn(v1alpha1.PhaseFailed)),
		Entry("that is unhealthy", "{}", "2Gi", HaveField("Reason", v1alpha1.ReasonUnhealthy)),
	)

	It("leaves the ways out of a failed upgrade open if it does not cure that", func() {
		begin(tuesdayNight, upgrading, stoppableBackup, "onFailure: Halt")
		offers := func() any {
			p := w.dryTick()
			return view.Explain(p, w.policy(), p.Items[0]).Offers
		}
		w.broken["7.2.10"] = true
		w.inNextWindow()
		before := offers()
		Expect(before).To(ContainElement(HaveField("Command", ContainSubstring("maintenance restore"))))
		w.tenantEdits("cart", "{memory: 2Gi}")
		w.request("{reconfigure: {}, skip: [Health]}")
		w.settle()
		Expect(w.status("cart")).To(And(haveRuns("Reconfigure Failed", "Upgrade Failed"), say("7.2.10 failed verification")))
		Expect(offers()).To(Equal(before))
	})

	It("is not blamed on the version's field when Git puts it back", func() {
		begin(upgrading)
		w.tenantEdits("cart", "{memory: 2Gi}")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.patch("cart", "spec: {applied: {memory: 1Gi}}")
		w.settle()
		Expect(w.toldCart("MaintenanceReverted")).To(HaveExactElements(
			And(ContainSubstring("taken out of Git"), Not(ContainSubstring("spec.version")))))
	})

	It("succeeds where the operator spells a duration in its own way", func() {
		begin()
		report := w.others
		w.others = func() {
			if w.applied("cart", "clients") == "1h" {
				w.patch("cart", "spec: {applied: {clients: 1h0m0s}}")
			}
			report()
		}
		w.tenantEdits("cart", "{clients: 1h}")
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, ""), haveRuns("Reconfigure Succeeded")))
	})

	It("tells two letters apart that are also units", func() {
		begin()
		for _, size := range []string{"M", "G"} {
			w.tenantEdits("cart", "{memory: "+size+"}")
			w.settle()
			Expect(w.applied("cart", "memory")).To(Equal(size))
		}
	})

	DescribeTable("that gets a new name", func(memory string, when OmegaMatcher, run string) {
		begin()
		w.tenantEdits("cart", "{memory: "+memory+"}")
		w.until("cart", when)
		w.edit(withSettings(strings.Replace(memorySetting, "name: memory", "name: ram", 1)))
		w.settle()
		Expect(w.status("cart")).To(haveRuns(run))
	},
		Entry("keeps its block", "1Mi", haveRuns("Reconfigure RolledBack"), "Reconfigure RolledBack"),
		Entry("keeps its evidence in a run", "2Gi", beIn(v1alpha1.PhaseVerifying), "Reconfigure Succeeded"),
	)

	DescribeTable("keeps a password off the record and out of the Events", func(patch string) {
		begin()
		w.others = nil
		w.patch("cart", patch)
		w.during(5 * time.Minute)
		Expect(w.status("cart").Pending).To(HaveLen(1))
		Expect(string(Must(json.Marshal([]any{w.status("cart"), w.fleet(), w.list(cluster.Event)})))).NotTo(ContainSubstring("hunter2"))
	},
		Entry("in a configuration file", `spec: {memory: "maxmemory 1gb\nrequirepass hunter2"}`),
		Entry("in arguments", `spec: {memory: [--requirepass, hunter2]}`),
		Entry("in a command line", `spec: {memory: "--port 1 --masterauth=hunter2"}`),
		Entry("under RabbitMQ's key", `spec: {memory: {default_pass: hunter2}}`),
		Entry("under a key of OAuth", `spec: {memory: {clientSecret: hunter2}}`),
		Entry("in what the service reports", `{spec: {memory: 2Gi}, status: {memory: {requirepass: hunter2}}}`),
		Entry("in a long URL that it reports", `{spec: {memory: 2Gi}, status: {memory: "db://a:hunter2`+strings.Repeat("x", 60)+`@host"}}`),
	)

	It("is not blamed for the refusal of another write", func() {
		w = newUpkeepWorld(withSettings(memorySetting), "schedule: {always: true}",
			`version: {fieldPath: spec.pinned, desired: instance.spec.version, source: {list: [{version: 7.2.8}]}}`)
		w.add("cart", sized)
		random := rand.New(rand.NewPCG(1, 2))
		for minute := range 65 {
			if minute == 45 {
				w.patch("cart", "spec: {memory: 2Gi}")
			}
			w.tickRefusing(random, func(write *cluster.Object) string {
				if cluster.String(write, "spec", "pinned") != "" {
					return `Redis.db.example.org "cart" is invalid: spec.pinned: Unsupported value`
				}
				return ""
			})
		}
		Expect(w.status("cart")).To(haveRuns("Reconfigure Succeeded"))
	})

	It("keeps a restore that names no backup from taking that of an older upgrade", func() {
		begin(upgrading, stoppableBackup)
		w.request("{name: back, instances: [cart/cart], rollback: {}}")
		w.settle()
		w.after(20 * day)
		w.tenantEdits("cart", "{memory: 2Gi}")
		const restore = "{instances: [cart/cart], restore: {confirm: cart}}"
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		Expect(w.refusal(restore)).To(MatchError(ContainSubstring("is in flight")))
		w.settle()
		Expect(w.refusal(restore)).To(MatchError(ContainSubstring("--backup " + w.status("cart").History[0].Backup.Name)))
	})

	DescribeTable("does not take the stop of a restore for an edit", func(outcome string, replicas int) {
		begin(stoppableBackup, withSettings(
			`{name: replicas, desired: instance.spec.clients, fieldPath: spec.replicas, running: instance.status.replicas}`))
		backup := w.status("cart").History[0].Backup.Name
		w.k8up = func(o *cluster.Object) {
			w.complete(o, map[string]string{"Backup": "Succeeded", "Restore": outcome}[o.GetKind()], "", "/data/data")
		}
		w.request("{name: back, instances: [cart/cart], restore: {confirm: cart, backup: " + backup + "}}")
		w.settle()
		Expect(cluster.Field(w.instance("cart"), "spec", "replicas")).To(BeEquivalentTo(replicas))
		Expect(w.status("cart")).To(havePending())
		Expect(w.toldCart("MaintenanceReverted")).To(BeEmpty())
	},
		Entry("that succeeds", "Succeeded", 100), Entry("that fails, and leaves the service stopped", "Failed", 0),
	)

	DescribeTable("that is a list with keys", func(env string, status OmegaMatcher) {
		begin(withSettings(`{name: env, desired: "instance.spec.?env", fieldPath: spec.applied.env, running: instance.status.env}`))
		w.Store.Put(parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: redis.db.example.org},
  spec: {versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {applied: {properties: {env:
    {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object}}}}}}}}}}]}}`))
		for _, edit := range []string{"[{name: LEVEL, value: info}]", env} {
			w.tenantEdits("cart", "{env: "+edit+"}")
			w.settle()
		}
		Expect(w.status("cart")).To(status)
	},
		Entry("is applied if an entry gets another value", "[{name: LEVEL, value: debug}]", haveRuns("Reconfigure Succeeded")),
		Entry("is held if it gets another key", "[{name: MODE, value: info}]", wait(v1alpha1.ReasonInvalidSetting)),
		Entry("is held if it loses a field", "[{name: LEVEL}]", wait(v1alpha1.ReasonInvalidSetting)),
	)

	It("is not rolled back once the policy says in its run that it goes one way", func() {
		begin()
		w.tenantEdits("cart", "{memory: 1Mi}")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.edit(withSettings(strings.Replace(memorySetting, "}", ", oneWay: true}", 1)))
		w.settle()
		Expect(w.applied("cart", "memory")).To(Equal("1Mi"))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("oneWay: true")))
	})

	DescribeTable("stays ours to verify when Git puts another value of its run back", func(when v1alpha1.Phase, memory, ends, run string) {
		begin()
		w.tenantEdits("cart", "{memory: "+memory+", clients: 5}")
		w.until("cart", And(beIn(when), Satisfy(func(v1alpha1.RecordStatus) bool { return w.applied("cart", "memory") == memory })))
		w.patch("cart", "spec: {applied: {clients: 100}}")
		w.settle()
		Expect(w.applied("cart", "memory")).To(Equal(ends))
		Expect(w.status("cart")).To(And(haveRuns(run), HaveField("Pending", ContainElement(HaveField("Reason", v1alpha1.ReasonReverted)))))
		Expect(w.toldCart("MaintenanceReverted")).To(HaveExactElements(ContainSubstring("clients=5")))
	},
		Entry("and succeeds", v1alpha1.PhaseVerifying, "2Gi", "2Gi", "Reconfigure Succeeded"),
		Entry("and is rolled back", v1alpha1.PhaseVerifying, "1Mi", "1Gi", "Reconfigure RolledBack"),
		Entry("before a tick has seen the write", v1alpha1.PhaseApplying, "1Mi", "1Gi", "Reconfigure RolledBack"),
	)
})
