package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func did(kind v1alpha1.ActionKind, by, source string) OmegaMatcher {
	return And(HaveField("Action", kind), HaveField("By", by), HaveField("Source", source))
}

var _ = Describe("The history of a run", func() {
	It("has the approval, the resume and the retry that let it start", func() {
		w := newWorld("rollout: {waves: [{name: all, approval: true}]}")
		w.add("cart")
		w.settle()
		const approval = `approve: [{target: 7.2.10, by: ada, reason: ticket 12, at: "2027-03-01T12:01:00Z"}]`
		w.broken["7.2.10"] = true
		w.decide(approval)
		w.settle()
		Expect(w.status("cart").History[0].Actions).To(ConsistOf(And(did(v1alpha1.ActionApprove, "ada", ""), HaveField("Reason", "ticket 12"))))

		w.broken["7.2.10"] = false
		w.decide(`{%s, resume: [{target: 7.2.10, by: bob, at: %[2]q}], retry: [{instance: cart/cart, by: eve, at: %[2]q}, {instance: other/other, by: max, at: %[2]q}]}`,
			approval, text.Time(w.now))
		w.settle()
		Expect(w.status("cart").History[0].Actions).To(ConsistOf(did(v1alpha1.ActionApprove, "ada", ""), did(v1alpha1.ActionResume, "bob", ""), did(v1alpha1.ActionRetry, "eve", "")))
	})

	It("says what came from Git", func() {
		w := newWorld("rollout: {waves: [{name: all, approval: true}], approve: [{target: 7.2.10}]}", `schedule: {windows: ["Fri 12:00+2h"]}`)
		w.add("cart")
		w.settle()
		w.request("{hotfix: {versions: [7.2.10]}, skip: [Window]}")
		w.settle()
		Expect(w.status("cart").History[0].Actions).To(ConsistOf(did(v1alpha1.ActionRequest, "", v1alpha1.SourceManifest), did(v1alpha1.ActionApprove, "", v1alpha1.SourceGit)))
		Expect(w.status("cart").News[0].RunID).To(Equal(w.status("cart").History[0].ID))
	})
})

var _ = Describe("A record, for its tenant", func() {
	notBefore := func(at string) OmegaMatcher {
		return HaveField("NotBefore.Time", WithTransform(text.Time, HavePrefix(at)))
	}

	It("has the window, and the earliest upgrade after the earlier waves", func() {
		w := newWorld(`schedule: {timeZone: Europe/Zurich, windows: ["22:00+2h"]}`, "rollout: {maxConcurrent: 100%, waves: [{name: canary, selector: {matchLabels: {env: test}}, soak: 36h}, "+
			"{name: empty, selector: {matchLabels: {env: none}}, soak: 9d}, {name: early, selector: {matchLabels: {env: early}}, soak: 12h}, {name: rest}]}")
		w.add("canary", inTest, annotation("window", "Wed 10:00+2h"))
		w.add("early", "metadata: {labels: {env: early}}")
		w.add("cart")
		w.settle()
		Expect(w.status("canary")).To(And(HaveField("Window", "Wed 10:00+2h"), notBefore("2027-03-03T09:00")))
		Expect(w.status("cart")).To(And(HaveField("Window", "22:00+2h"), HaveField("TimeZone", "Europe/Zurich"), notBefore("2027-03-13T21:00")))
		Expect(w.watch("cart")).To(BeZero())
		for w.version("cart") == "7.2.8" && w.now.Before(monday.Add(14*day)) {
			w.after(30 * time.Minute)
		}
		Expect(text.Time(w.status("cart").History[0].StartedAt.Time)).To(HavePrefix("2027-03-13T22:"))
		Expect(w.status("cart").NotBefore).To(BeNil())
	})

	It("is not written as time passes", func() {
		w := newWorld(longSoak, "schedule: {always: true, maxDeferral: 90d}")
		w.add("canary", inTest, annotation("window", "Fri 12:00+2h"))
		w.add("cart")
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonEarlierWave), notBefore("2027-03-07T12:00")))
		clear(w.written)
		for range 9 {
			w.now = w.now.Add(10 * time.Hour)
			w.tick()
			w.watch("cart")
		}
		Expect(w.written).NotTo(HaveKey(v1alpha1.KindRecord))
	})
})
