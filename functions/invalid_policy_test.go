package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const mistypedFreeze = `schedule: {always: true, freezes: [{name: easter, from: "2027-03-26", until: "2027-03-32"}]}`

var _ = Describe("A mistake in the policy", func() {
	It("does not stop a rollback, and lets no upgrade start", func() {
		w, first, second := verifyingABadVersion("rollout: {maxConcurrent: 1, haltAfter: 5}")
		tick := w.tickSpec()
		w.edit(mistypedFreeze)
		w.tickWith(tick, 40)
		Expect(w.status(first)).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(w.runningOn("7.2.8")).To(Equal(2))
		Expect(w.status(second)).To(And(wait(v1alpha1.ReasonInvalidPolicy), HaveField("History", BeEmpty()), Not(say("2027-03-32"))))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonInvalidPolicy), say("spec.schedule.freezes[0]"), HaveField("Slots", BeEmpty())))
		Expect(w.apply(tick).Writes).To(BeEmpty())

		w.edit("schedule: {always: true}")
		w.until(second, beIn(v1alpha1.PhaseVerifying))
		Expect(w.fleet().Reason).To(BeEmpty())
	})

	It("calls off an upgrade that has yet to write", func() {
		w := newWorld("backup: {k8up: {}}")
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseBackingUp))
		tick := w.tickSpec()
		w.edit(mistypedFreeze)
		w.tickWith(tick, 10)
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeCancelled))
		Expect(w.version("cart")).To(Equal("7.2.8"))
	})

	DescribeTable("leaves in force what stops every write", func(stop string) {
		w, first, _ := verifyingABadVersion()
		tick := w.tickSpec()
		w.edit(mistypedFreeze, stop)
		w.tickWith(tick, 25)
		Expect(w.version(first)).To(Equal("7.2.10"))
	}, Entry(nil, "suspend: true"), Entry(nil, "mode: Observe"))

	It("leaves a halt beside it in force", func() {
		w, _, _ := verifyingABadVersion()
		tick := w.tickSpec()
		w.edit(mistypedFreeze, "rollout: {halt: [{target: 7.2.10, reason: loses writes}]}")
		w.tickWith(tick, 1)
		Expect(w.fleet().Targets).To(ContainElement(HaveField("Halted", ContainSubstring("loses writes"))))
	})

	It("refuses a new request", func() {
		w, _, _ := verifyingABadVersion()
		request := w.oneOff("{rollback: {target: 7.2.10}}")
		w.edit(mistypedFreeze)
		Expect(w.Run(context.Background(), request)).Error().To(MatchError(ContainSubstring("is invalid")))
	})

	It("does not keep lost Operations from being made again", func() {
		w, first, _ := verifyingABadVersion("operations: {}")
		w.edit(mistypedFreeze)
		var makeOperations opsv1alpha1.OperationSpec
		Expect(yaml.UnmarshalStrict([]byte(`pipeline: [{step: make, input: {apiVersion: `+v1alpha1.APIVersion+`, kind: MakeOperations}}]`), &makeOperations)).To(Succeed())
		w.apply(makeOperations)
		made := pipeline.OperationsIn(Must(w.Store.Get(cluster.OperationSet, "", "redis")))
		w.tickWith(Must(cluster.As[opsv1alpha1.CronOperation](made[0])).Spec.OperationTemplate.Spec, 30)
		Expect(w.status(first)).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
	})

	It("keeps the stored versions, and the source's address off the fleet", func() {
		charts := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(rw, "apiVersion: v1\nentries:\n  redis:\n  - version: 7.2.10\n")
		}))
		DeferCleanup(charts.Close)
		w, first, _ := verifyingABadVersion(fmt.Sprintf("version: {fieldPath: spec.version, source: {helm: {url: %q, chart: redis}}}", charts.URL+"/t0ken"))
		tick := w.tickSpec()
		w.edit(mistypedFreeze)
		w.tickWith(tick, 30)
		Expect(w.status(first)).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(w.fleet()).To(And(HaveField("SourceError", BeEmpty()), HaveField("Versions", HaveLen(1))))
		Expect(string(Must(json.Marshal(w.fleet())))).NotTo(ContainSubstring("t0ken"))
	})

	It("stops all runs if the last valid spec was too large to store", func() {
		rule := fmt.Sprintf(`{reason: never, expression: "instance.metadata.name == '%s'"}`, strings.Repeat("x", 4060))
		w, first, _ := verifyingABadVersion("suspendWhen: [" + strings.Repeat(rule+",", 32) + "]")
		tick := w.tickSpec()
		w.edit(mistypedFreeze)
		w.tickWith(tick, 3)
		Expect(w.fleet()).To(And(HaveField("LastValidPolicy.Spec", BeEmpty()), say("nothing is changed")))
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseVerifying, v1alpha1.ReasonInvalidPolicy), say("This run stands still")))
	})
})

var _ = Describe("Another policy's rollback", func() {
	var w *world
	var addon opsv1alpha1.OperationSpec
	const ofAddon = "version: {fieldPath: spec.addon, source: {list: [{version: 1.0.1}]}}"
	const mistyped = "schedule: {always: true, timeZone: Nowhere/Land}"
	BeforeEach(func() {
		w = newWorld()
		w.add("cart", "spec: {addon: 1.0.0}")
		w.settle()
		addon = w.copyPolicy("addon", ofAddon)
		for len(w.fleetOf("addon").Slots) == 0 {
			w.tickAll(1, addon)
		}
	})
	expectRollback := func(minutes int, others ...opsv1alpha1.OperationSpec) {
		GinkgoHelper()
		w.request("{rollback: {}, instances: [cart/cart]}")
		w.tickAll(minutes, append(others, w.tickSpec())...)
		Expect(w.version("cart")).To(Equal("7.2.8"))
	}

	It("is not blocked by the slot of an invalid policy", func() {
		w.putPolicy("addon", ofAddon, mistyped)
		expectRollback(10, addon)
		Expect(cluster.String(w.instance("cart"), "spec", "addon")).To(Equal("1.0.0"))
	})

	It("is not blocked by the slot of a policy whose tick is gone", func() { expectRollback(10) })

	It("waits for the run of a policy whose tick is gone, until an hour after its deadline", func() {
		w.tickAll(3, addon)
		Expect(w.statusUnder("addon", "cart")).To(beIn(v1alpha1.PhaseVerifying))
		w.request("{rollback: {}, instances: [cart/cart]}")
		w.during(time.Hour)
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonInstanceBusy))
		w.during(30 * time.Minute)
		Expect(w.version("cart")).To(Equal("7.2.8"))
	})

	It("is not blocked by an invalid policy that selects too much", func() {
		rival := w.copyPolicy("rival", "instances: {apiVersion: db.example.org/v1, kind: Redis, where: 'false'}")
		w.putPolicy("rival", "instances: {apiVersion: db.example.org/v1, kind: Redis, where: 'false &&'}")
		w.tickAll(1, rival)
		expectRollback(10, rival)
	})
})

var _ = Describe("A missing Secret", func() {
	const ref = "secretRef: {namespace: ops, name: reader}"
	secret := func() *cluster.Object {
		return parse("{apiVersion: v1, kind: Secret, metadata: {namespace: ops, name: reader}, data: {username: bWU=, password: c2VzYW1l}}")
	}
	guardedSource := func() string {
		charts := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "sesame" {
				rw.WriteHeader(http.StatusUnauthorized)
				return
			}
			_, _ = fmt.Fprint(rw, "apiVersion: v1\nentries:\n  redis:\n  - version: 7.2.10\n")
		}))
		DeferCleanup(charts.Close)
		return fmt.Sprintf("version: {fieldPath: spec.version, source: {helm: {url: %q, chart: redis}, %s}}", charts.URL, ref)
	}

	DescribeTable("does not stop a rollback", func(specs func() []string, fault string) {
		w := newWorld(specs()...)
		w.broken["7.2.10"] = true
		w.Store.Put(secret())
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.Store.Delete(secret())
		w.tick()
		Expect(w.fleet().Message).To(And(ContainSubstring("the Secret ops/reader"), ContainSubstring(fault)))
		w.during(time.Hour)
		Expect(w.version("cart")).To(Equal("7.2.8"))
		Expect(w.status("cart").Run).To(BeNil())
		Expect(w.tickSpec().Pipeline).To(HaveEach(HaveField("Credentials", BeEmpty())))
	},
		Entry("of the source", func() []string { return []string{guardedSource()} }, "spec.version.source.secretRef"),
		Entry("of the metrics", func() []string {
			return []string{strings.Replace(querying(errorsQuery), "{url:", "{"+ref+", url:", 1), "verify: {checks: [" + errorsCheck + "]}"}
		}, "spec.metrics.prometheus.secretRef"),
	)

	It("is warned of in a tick that passes it as credentials, which works while it is there", func() {
		w := newWorld(guardedSource())
		w.add("cart")
		w.Secret = func(string, string) (map[string][]byte, error) {
			return map[string][]byte{"username": []byte("me"), "password": []byte("sesame")}, nil
		}
		cron := pipeline.Tick(w.policy(), pipeline.Options{})
		findings := func() []setup.Finding {
			return setup.ReadPipeline(Must(pipeline.Manifest(cron)), functions.New(functions.Options{}).Input).Check(w.policy(), w.now)
		}
		Expect(findings()).To(BeEmpty())
		tick := cron.Spec.OperationTemplate.Spec
		step := &tick.Pipeline[2]
		step.Requirements = nil
		Expect(yaml.UnmarshalStrict([]byte("[{name: source, source: Secret, "+ref+"}]"), &step.Credentials)).To(Succeed())
		w.tickWith(tick, 10)
		Expect(w.version("cart")).To(Equal("7.2.10"))
		Expect(findings()).To(ConsistOf(HaveField("Problem", ContainSubstring("passes a Secret as credentials"))))
	})
})
