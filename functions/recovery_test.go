package functions_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = Describe("After a failed rollback", func() {
	const forward = "{instances: [cart/cart], hotfix: {versions: [7.2.10]}, skip: [Backup, Halt, Health, Window]}"
	var w *world
	fail := func(specs ...string) {
		GinkgoHelper()
		w = newWorld(specs...)
		w.says = "Can't handle RDB format version 12"
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.broken["7.2.8"], w.broken["7.2.10"] = true, true
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed))
	}
	offerRestore := say("kubectl maintenance restore")

	DescribeTable("no restore is offered where the policy has none, and the message says what to set", func(spec, cure string) {
		fail(withK8up)
		w.edit(spec)
		w.settle()
		Expect(w.status("cart")).To(And(Not(offerRestore), say("no command can restore it"), say(cure)))
	},
		Entry(nil, withK8up, "spec.backup.k8up.stop"),
		Entry(nil, "backup: {velero: {volumes: FileSystem}}", "spec.backup.velero.volumes"),
		Entry(nil, "backup: {cloudNativePG: {cluster: instance.metadata.name, method: plugin, plugin: other.example.org}}", "spec.backup.custom"),
		Entry(nil, "backup: {custom: {apiVersion: backup.example.org/v1, kind: Dump, spec: {}, succeeded: 'true'}}", "spec.backup.custom.restore"))

	It("the restore is offered as soon as the policy has one", func() {
		fail(withK8up)
		Expect(w.status("cart").History[0]).NotTo(offerRestore)
		w.edit(withStop)
		w.settle()
		Expect(w.status("cart")).To(say("kubectl maintenance restore redis cart/cart --backup " + w.status("cart").LastBackup.Name + " --confirm cart;"))
	})

	It("the restore is offered without a safety backup once that has failed", func() {
		fail(withStop)
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "the service is down") }
		w.request("{instances: [cart/cart], restore: {confirm: cart}}")
		w.settle()
		Expect(w.status("cart")).To(say("--confirm cart --skip Backup;"))
	})

	It("the offered hotfix goes forward past the block, a halt, a closed window and the backup", func() {
		fail(withStop)
		Expect(w.status("cart")).To(say("run: kubectl maintenance hotfix redis cart/cart --version 7.2.10 --skip Backup,Halt,Health,Waves,Window --reason TEXT"))
		w.edit(onSundays)
		w.decide("halt: [{}]")
		w.add("other")
		w.k8up, w.broken["7.2.10"] = hang, false
		Expect(w.request(strings.Replace(forward, "cart/cart", "cart/cart, other/other", 1))).To(And(HaveField("Covered", 1), HaveField("LeftOut", 1)))
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), HaveField("Blocked", BeEmpty())))
		Expect(w.status("other")).To(And(wait(v1alpha1.ReasonRolloutHalted), HaveField("Version.Current", "7.2.8")))
	})

	It("that hotfix is not rolled back to the version that was down, and the first backup is still offered", func() {
		fail(withStop)
		first := w.status("cart").LastBackup.Name
		w.request(forward)
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.10"))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonVerificationFailed),
			say("it was already down on 7.2.8"), say(first+" (taken on 7.2.8)")))
	})

	It("a hotfix to any other target may not skip Halt", func() {
		fail(withStop)
		Expect(w.request(strings.Replace(forward, "7.2.10", "7.2.9", 1)).LeftOutInstances).To(ConsistOf(HaveField("Why", ContainSubstring("skips Halt"))))
	})

	It("the way forward is still offered after a restore has not helped", func() {
		fail(withStop)
		w.request("{name: back, instances: [cart/cart], restore: {confirm: cart}}")
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed), say("hotfix redis cart/cart --version 7.2.10")))
		Expect(w.request(forward).Covered).To(Equal(1))
	})

	It("what must be cleared first is never cut from a long message", func() {
		fail(withStop)
		record := w.list(cluster.Record)[0]
		cluster.Set(record, strings.Repeat("x", text.MaxMessage), "status", "failure", "cause")
		w.Store.Put(record)
		w.edit(`suspendWhen: [{reason: disk full, expression: "true"}]`)
		w.settle()
		Expect(w.status("cart")).To(And(say("or take it out of the policy;"), offerRestore, say("--reason TEXT")))
	})

	It("a failure that was stored with a restore that cannot run loses that offer", func() {
		fail(withK8up)
		record := w.list(cluster.Record)[0]
		cluster.Set(record, "", "status", "failure", "cause")
		cluster.Set(record, "it failed; to restore backup b, run: kubectl maintenance restore redis cart/cart --backup b", "status", "failure", "message")
		w.Store.Put(record)
		w.settle()
		Expect(w.status("cart")).To(And(say("it failed; first look for a pod"), say("; backup cart/"), Not(offerRestore)))
	})

	It("no hotfix is offered to a version that the policy refuses", func() {
		fail(withStop)
		w.edit(offering("7.2.8"))
		w.settle()
		Expect(w.status("cart")).To(And(Not(say("hotfix")), say("it cannot go forward to 7.2.10 again: the source does not list it")))
	})

	It("a retry leaves the instance Failed until it is healthy", func() {
		fail(withStop)
		w.retry("cart")
		w.after(day)
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed))
		Expect(w.fleet().Counts.Failed).To(BeEquivalentTo(1))
		w.broken["7.2.8"] = false
		w.until("cart", wait(v1alpha1.ReasonRolloutHalted))
	})

	It("the record keeps the message of the condition", func() {
		fail(withStop)
		Expect(w.status("cart")).To(And(say("Ready is False"), haveQuoted("Can't handle RDB format version 12")))
	})
})

var _ = Describe("A failed instance", func() {
	It("has its condition's message as bounded text without secrets, and its commands whole", func() {
		w := newWorld(withStop, "onFailure: Halt")
		w.says = "a\u202eb\u2028c redis://app:hunter2@db password=hunter2 " + strings.Repeat("x", 5000)
		name := strings.Repeat("n", 63)
		w.add(name)
		w.broken["7.2.10"] = true
		w.settle()
		message := w.status(name).Message
		Expect(message).To(HaveSuffix("--confirm " + name))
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
			`first make the suspendWhen rule "disk full" .* false .* kubectl maintenance resume redis cart/cart; .* kubectl maintenance rollback redis cart/cart`))
		Expect(w.apply(w.oneOff("{instances: [cart/cart], rollback: {}, expires: '2027-03-01T14:00:00Z'}")).Warnings).To(ConsistOf(ContainSubstring("covers no instance")))

		w.now = w.now.Add(day)
		w.patch("cart", "spec: {full: false}")
		w.unannotate("cart", "suspend")
		w.settle()
		Expect(w.status("cart")).To(And(Not(say("first")), say("kubectl maintenance rollback")))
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

var _ = It("A halt from a soak names the check, counts who runs the target, and offers the rollback first", func() {
	w := newWorld(testFirst, offering("7.2.9"), `verify: {checks: [{name: hit rate, expression: "!instance.spec.?slow.orValue(false)"}]}`)
	w.addMany("canary", 2, inTest)
	w.add("prod")
	w.settle()
	w.patch("canary-000", "spec: {slow: true}")
	w.until("prod", wait(v1alpha1.ReasonRolloutHalted))
	Expect(w.fleet()).To(say(`check "hit rate" is false; it still runs on 2 instances; `))
	Expect([]string{w.fleet().Message, w.status("prod").Message}).To(HaveEach(MatchRegexp(
		`.* run: kubectl maintenance rollback redis --target 7.2.9 --reason TEXT; .* run: kubectl maintenance rollout resume redis 7.2.9$`)))
})

var _ = DescribeTable("A hotfix that is reverted says so on the record and in the request, where only requests upgrade", func(later time.Duration) {
	w := newWorld(strings.Replace(offering("7.2.9"), "{", "{onRequestOnly: true, ", 1))
	w.add("cart")
	w.settle()
	w.request("hotfix: {versions: [7.2.9]}")
	w.settle()
	w.after(later)
	w.patch("cart", "spec: {version: 7.2.8}")
	w.settle()
	Expect(w.status("cart")).To(wait(v1alpha1.ReasonReverted))
	Expect(w.fleet().Requests[0].Progress).To(Equal(v1alpha1.RequestProgress{Failed: 1, Reverted: 1}))

	if w.retry("cart"); later < time.Hour {
		Must(w.resume("7.2.9")) // Nobody had kept it through a soak.
	}
	w.settle()
	Expect(w.status("cart")).To(beUpToDateOn("7.2.9"))
	Expect(w.fleet().Requests[0].Progress).To(Equal(v1alpha1.RequestProgress{Succeeded: 1}))
},
	Entry("at once", time.Minute),
	Entry("days later", 3*day))

var _ = It("A backup is labelled with its version, and a restore onto another warns of that first", func() {
	w := newWorld(withStop)
	w.add("cart")
	w.settle()
	taken := w.list(policy.K8upBackup)[0]
	Expect(taken.GetLabels()).To(HaveKeyWithValue(v1alpha1.AnnotationVersion, "7.2.8"))
	const warning = "was taken on 7.2.8, but the instance has 7.2.10"
	Expect(w.request(w.namingBackup("cart", "{instances: [cart/cart], restore: {confirm: cart}}")).Warning).To(ContainSubstring(warning))
	w.settle()
	Expect(w.status("cart").History[0]).To(And(HaveField("Note", ContainSubstring(warning)),
		HaveField("RestoredFrom.Name", taken.GetName()), HaveField("Backup.Version", "7.2.10"), HaveField("Backup.Name", Not(Equal(taken.GetName())))))
	Expect(Must(w.Store.Get(policy.K8upBackup, "cart", taken.GetName()))).To(Equal(taken))
})
