package functions_test

import (
	"encoding/json"
	"os"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("The example policy for RDS", func() {
	const (
		arn     = "arn:aws:rds:eu-west-1:111111111111:db:"
		current = `engine: postgres, engineVersion: "16.4", applyImmediately: true`
	)
	rds := v1alpha1.TypeRef{APIVersion: "rds.aws.m.upbound.io/v1beta1", Kind: "Instance"}
	var w *world
	asked := func(name string) string {
		return cluster.String(Must(w.Store.Get(rds, name, name)), "spec", "forProvider", "engineVersion")
	}
	// The provider reports no generation, and stays Ready while RDS upgrades.
	reports := func(name, version string) {
		o := Must(w.Store.Get(rds, name, name))
		cluster.Set(o, version, "status", "atProvider", "engineVersionActual")
		w.Store.Put(o)
	}
	// AWS picks a maintenanceWindow for each instance, and the provider copies it into the spec.
	add := func(name, settings, running, observed string) {
		w.Store.Put(parse(`{apiVersion: %[1]s, kind: Instance, metadata: {namespace: %[2]s, name: %[2]s},
  spec: {forProvider: {maintenanceWindow: "tue:12:00-tue:12:30", %[3]s}},
  status: {atProvider: {%[4]s}, conditions: [{type: Ready, status: "True", lastTransitionTime: "2027-01-01T00:00:00Z"},
    {type: Synced, status: "True", lastTransitionTime: "2027-01-01T00:00:00Z"}]}}`, rds.APIVersion, name, settings, observed))
		reports(name, running)
	}
	sunday := time.Date(2027, time.March, 7, 3, 0, 0, 0, time.UTC)

	BeforeEach(func() {
		w = newWorld()
		w.spec = map[string]any{}
		w.edit(string(Must(json.Marshal(parse("%s", Must(os.ReadFile("../operations/examples/rds/policy.yaml"))).Object["spec"]))))
	})

	Context("with single instances", func() {
		BeforeEach(func() {
			add("orders", `engine: postgres, engineVersion: "16", applyImmediately: true`, "16.4", "")
			add("ahead", current, "16.10", "")
			add("deferred", `engine: postgres, engineVersion: "16.4"`, "16.4", "")
			add("mysql", `engine: mysql, engineVersion: "16.4", applyImmediately: true`, "16.4", "")
			w.settle()
			Expect(w.status("orders")).To(And(wait(v1alpha1.ReasonWindowClosed), haveNextWindow("2027-03-07T03:00:00Z")))
			w.now = sunday
			w.until("orders", beIn(v1alpha1.PhaseVerifying))
		})

		It("upgrades PostgreSQL in the policy's window, and waits until RDS reports the version", func() {
			Expect([]string{asked("orders"), asked("ahead"), asked("deferred"), asked("mysql")}).To(
				HaveExactElements("16.9", "16.4", "16.4", "16.4"))
			for range 20 {
				w.tick()
			}
			Expect(w.status("orders")).To(beIn(v1alpha1.PhaseVerifying))
			reports("orders", "16.9")
			w.settle()
			Expect(w.status("orders")).To(And(beUpToDateOn("16.9"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		})

		It("writes nothing back after a failure", func() {
			w.settle()
			Expect(w.status("orders")).To(beIn(v1alpha1.PhaseFailed))
			Expect(asked("orders")).To(Equal("16.9"))
		})
	})

	Context("with read replicas", func() {
		// upgraded plays RDS through one window, and lists the instances in the order of their upgrades.
		upgraded := func(all ...string) (order []string) {
			spec := &cluster.Object{Object: w.spec}
			cluster.Set(spec, int64(4), "rollout", "maxConcurrent")
			cluster.Set(spec, false, "rollout", "slowStart")
			w.edit()
			for w.now = sunday; w.now.Before(sunday.Add(time.Hour)); w.now = w.now.Add(time.Minute) {
				w.tick()
				for _, name := range all {
					if asked(name) == "16.9" && !slices.Contains(order, name) {
						order = append(order, name)
						reports(name, "16.9")
					}
				}
			}
			return order
		}
		BeforeEach(func() { add("a", current, "16.4", `arn: "`+arn+`a", replicas: [b], replicateSourceDb: ""`) })

		DescribeTable("upgrades the replica before its source", func(settings, observed string) {
			add("b", settings, "16.4", observed)
			Expect(upgraded("a", "b")).To(HaveExactElements("b", "a"))
		},
			Entry("in one region", current, `arn: "`+arn+`b", replicateSourceDb: a`),
			Entry("across regions", current, `arn: "arn:aws:rds:us-east-1:111111111111:db:b", replicateSourceDb: "`+arn+`a"`),
			Entry("where only the status names the engine", `engineVersion: "16.4", applyImmediately: true`,
				`engine: postgres, arn: "`+arn+`b", replicateSourceDb: a`))

		It("upgrades the replica of a replica first of all", func() {
			add("b", current, "16.4", `arn: "`+arn+`b", replicateSourceDb: a, replicas: [c]`)
			add("c", current, "16.4", `arn: "`+arn+`c", replicateSourceDb: b`)
			Expect(upgraded("a", "b", "c")).To(HaveExactElements("c", "b", "a"))
		})

		It("holds the source of a replica that lacks applyImmediately, but not its namesake in another account", func() {
			add("b", `engine: postgres, engineVersion: "16.4"`, "16.4", `arn: "`+arn+`b", replicateSourceDb: a`)
			add("other", current, "16.4", `arn: "arn:aws:rds:eu-west-1:222222222222:db:a"`)
			Expect(upgraded("a", "b", "other")).To(HaveExactElements("other"))
			Expect(w.status("a")).To(wait(v1alpha1.ReasonEarlierInGroup))
		})
	})
})
