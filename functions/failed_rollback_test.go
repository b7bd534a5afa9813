package functions_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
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
		Expect(w.explain("cart")).To(And(Not(offerRestore), say("no command can restore it"), say(cure)))
	},
		Entry(nil, withK8up, "spec.backup.k8up.stop"),
		Entry(nil, "backup: {velero: {volumes: FileSystem}}", "spec.backup.velero.volumes"),
		Entry(nil, "backup: {cloudNativePG: {cluster: instance.metadata.name, method: plugin, plugin: other.example.org}}", "spec.backup.custom"),
		Entry(nil, "backup: {custom: {apiVersion: backup.example.org/v1, kind: Dump, spec: {}, succeeded: 'true'}}", "spec.backup.custom.restore"))

	It("the restore is offered as soon as the policy has one", func() {
		fail(withK8up)
		Expect(w.explain("cart")).NotTo(offerRestore)
		w.edit(withStop)
		w.settle()
		Expect(w.explain("cart")).To(say("kubectl maintenance restore redis cart/cart --backup " + w.status("cart").LastBackup.Name + " --confirm cart\n"))
	})

	It("the restore is offered without a safety backup once that has failed", func() {
		fail(withStop)
		w.k8up = func(o *cluster.Object) { w.complete(o, "Failed", "the service is down") }
		w.request("{instances: [cart/cart], restore: {confirm: cart}}")
		w.settle()
		Expect(w.explain("cart")).To(say("--confirm cart --skip Backup\n"))
	})

	It("the offered hotfix goes forward past the block, a halt, a closed window and the backup", func() {
		fail(withStop)
		Expect(w.explain("cart")).To(say("run: kubectl maintenance hotfix redis cart/cart --version 7.2.10 --skip Backup,Halt,Health,Waves,Window --reason TEXT"))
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
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonVerificationFailed),
			say("it was already down on 7.2.8"), say(first+" (taken on 7.2.8)"), Not(say("maintenance rollback"))))
	})

	It("a hotfix to any other target may not skip Halt", func() {
		fail(withStop)
		Expect(w.request(strings.Replace(forward, "7.2.10", "7.2.9", 1)).LeftOutInstances).To(ConsistOf(HaveField("Why", ContainSubstring("skips Halt"))))
	})

	It("the way forward is still offered after a restore has not helped", func() {
		fail(withStop)
		w.request("{name: back, instances: [cart/cart], restore: {confirm: cart}}")
		w.settle()
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRestoreFailed), say("hotfix redis cart/cart --version 7.2.10")))
		Expect(w.request(forward).Covered).To(Equal(1))
	})

	It("what must be cleared first is never cut from a long message", func() {
		fail(withStop)
		record := w.list(cluster.Record)[0]
		cluster.Set(record, strings.Repeat("x", text.MaxMessage), "status", "failure", "cause")
		w.Store.Put(record)
		w.edit(`suspendWhen: [{reason: disk full, expression: "true"}]`)
		w.settle()
		Expect(w.status("cart")).To(say("or take it out of the policy. To see"))
		Expect(w.explain("cart")).To(And(offerRestore, say("--reason TEXT")))
	})

	It("a failure that was stored with a restore that cannot run loses that offer", func() {
		fail(withK8up)
		record := w.list(cluster.Record)[0]
		cluster.Set(record, "", "status", "failure", "cause")
		cluster.Set(record, "it failed; to restore backup b, run: kubectl maintenance restore redis cart/cart --backup b", "status", "failure", "message")
		w.Store.Put(record)
		w.settle()
		Expect(w.explain("cart")).To(And(say("It failed. The platform team should first look for a pod"),
			say(". Backup cart/"), Not(offerRestore)))
	})

	It("no hotfix is offered to a version that the policy refuses", func() {
		fail(withStop)
		w.edit(offering("7.2.8"))
		w.settle()
		Expect(w.explain("cart")).To(And(Not(say("hotfix")), say("It cannot go forward to 7.2.10 again: the source does not list it")))
	})

	It("the offered hotfix skips what a calendar holds, and one that is invalid is named as being in the way", func() {
		fail(withStop)
		w.calendar("company", spring+", rest: 14d, spread: [%s]", byTenant)
		w.settle()
		Expect(w.explain("cart")).To(say("--skip Backup,Freeze,Halt,Health,Rest,Spread,Waves,Window "))
		w.calendar("company", "rest: soon")
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), say("is invalid, so only rollbacks")))
		Expect(w.explain("cart")).To(And(offerRestore, Not(say("no command can change the instance"))))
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
