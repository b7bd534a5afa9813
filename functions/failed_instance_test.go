package functions_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = Describe("A failed instance", func() {
	It("has its condition's message as bounded text without secrets, and its commands whole", func() {
		w := newWorld(withStop, "onFailure: Halt")
		w.says = "a\u202eb\u2028c redis://app:hunter2@db password=hunter2 " + strings.Repeat("x", 5000)
		name := strings.Repeat("n", 63)
		w.add(name)
		w.broken["7.2.10"] = true
		w.settle()
		message := w.status(name).Message
		Expect(message).To(HaveSuffix("explain redis " + name + "/" + name))
		Expect(w.explain(name)).To(say("--confirm " + name + "\n"))
		Expect(w.status(name)).To(And(haveQuoted("a b c redis://"), Not(haveQuoted("hunter2"))))
		Expect(len([]rune(w.status(name).Quotes[0].Message))).To(BeNumerically("<=", text.MaxQuoted))
		Expect(len([]rune(message))).To(BeNumerically("<=", text.MaxMessage))
	})

	It("is told what to clear before the rollback can run, for as long as that stands", func() {
		w := newWorld(`suspendWhen: [{reason: disk full, expression: "instance.spec.?full.orValue(false)"}]`)
		w.add("cart")
		w.broken["7.2.10"] = true
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.patch("cart", "spec: {full: true}")
		w.patch("cart", annotation("suspend", "true"))
		w.settle()
		Expect(w.status("cart").Message).To(MatchRegexp(
			`first make the suspendWhen rule "disk full" .* false .* kubectl maintenance resume redis.db.example.org cart/cart$`))
		Expect(CommandsIn(w.explain("cart").Message)[:2]).To(HaveExactElements(ContainSubstring(" resume "), ContainSubstring(" rollback ")))
		Expect(w.apply(w.oneOff("{instances: [cart/cart], rollback: {}, expires: '2027-03-01T14:00:00Z'}")).Warnings).To(ConsistOf(ContainSubstring("covers no instance")))

		w.now = w.now.Add(day)
		w.patch("cart", "spec: {full: false}")
		w.unannotate("cart", "suspend")
		w.settle()
		Expect(w.explain("cart")).To(And(Not(say("first")), say("kubectl maintenance rollback")))
	})

	It("whose smoke test failed is cleared by a retry, since its conditions are healthy", func() {
		w := newWorld("onFailure: Halt", "verify: {smokeTest: {spec: {template: {spec: {containers: [{name: a, image: b}]}}}}}")
		w.add("cart")
		w.passFirstSmokeTest()
		w.until("cart", say("has not finished"))
		job := w.list(cluster.Job)[0]
		job.Object["status"] = parse(`conditions: [{type: Failed, status: "True"}]`).Object
		w.Store.Put(job)
		w.after(day)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed))
		w.retry("cart")
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("whose smoke test failed after someone else's change is offered that retry", func() {
		w := newWorld(offering("7.2.8"), "verify: {smokeTest: {spec: {template: {spec: {containers: [{name: a, image: b}]}}}}}")
		w.add("cart")
		w.settle()
		w.patch("cart", on("7.2.9"))
		w.until("cart", say("has not finished"))
		w.setStatus(w.list(cluster.Job)[0], `conditions: [{type: Failed, status: "True"}]`)
		w.after(day)
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("rollout retry redis cart/cart")))
		w.retry("cart")
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUpToDate))
	})

	It("that a restore left stopped stays Failed after a retry, although it is Ready", func() {
		w := newWorld(withStop)
		w.add("cart")
		w.settle()
		w.k8up = func(o *cluster.Object) {
			w.complete(o, map[string]string{"Backup": "Succeeded", "Restore": "Failed"}[o.GetKind()], "", "/data/data")
		}
		w.request(w.namingBackup("cart", "{instances: [cart/cart], restore: {confirm: cart}}"))
		w.settle()
		w.retry("cart")
		w.after(day)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed))
	})
})
