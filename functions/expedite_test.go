package functions_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("The shorter soak of a fix", func() {
	releasing := func(versions string) string {
		return offeringWith("advisories: {"+flaw+", expedite: {soak: 1h}}", versions)
	}
	expectWholeSoak := func(w *world) {
		GinkgoHelper()
		w.settle()
		w.after(47 * time.Hour)
		Expect([]string{w.version("test"), w.version("prod")}).To(HaveExactElements("7.2.11", "7.2.10"))
		w.after(time.Hour)
		Expect(w.version("prod")).To(Equal("7.2.11"))
	}
	// oneExposed has a single release, which is a fix only for the instance "exposed".
	oneExposed := func(patch string) *world {
		w := newWorld(releasing("7.2.11"), longSoak, `suspendWhen: [{reason: asleep, expression: "instance.spec.replicas == 0"}]`)
		w.add("test", inTest, on("7.2.10"))
		w.add("prod", on("7.2.10"))
		w.add("exposed", patch)
		return w
	}

	DescribeTable("is not for an exposed instance that cannot take it", func(patch string, broken bool) {
		w := oneExposed(patch)
		w.broken["exposed"] = broken
		w.react()
		expectWholeSoak(w)
	},
		Entry("because its tenant has suspended it", annotation("suspend", "true"), false),
		Entry("because of suspendWhen", "spec: {replicas: 0}", false),
		Entry("because it is paused", `metadata: {annotations: {crossplane.io/paused: "true"}}`, false),
		Entry("because its window is invalid", annotation("window", "never"), false),
		Entry("because it is unhealthy", "{}", true),
	)

	It("applies once the exposed instance is no longer suspended", func() {
		w := oneExposed(annotation("suspend", "true"))
		w.settle()
		w.after(2 * time.Hour)
		Expect(w.version("prod")).To(Equal("7.2.10"))
		w.unannotate("exposed", "suspend")
		w.settle()
		Expect(w.version("exposed")).To(Equal("7.2.11"))
	})

	DescribeTable("is for the first fix, and not for the next release", func(patch string) {
		w := newWorld(releasing("7.2.10"), longSoak)
		w.add("test", inTest)
		w.add("prod")
		w.add("exposed", patch)
		w.settle()
		w.after(time.Hour)
		Expect(w.on("7.2.10")).To(ConsistOf("test", "prod"))
		w.edit(releasing("7.2.10 7.2.11"))
		expectWholeSoak(w)
	},
		Entry("while an exposed instance is suspended", annotation("suspend", "true")),
		Entry("while an exposed instance waits for its window, and could take the proven fix", annotation("window", "Thu 12:00+4h")),
	)
})

var _ = Describe("A fix with a deadline", func() {
	It("skips the waves as expedite says, although a lower release without the fix is admitted", func() {
		w := newWorld(offering("7.2.9"), testFirst, `schedule: {windows: ["Sun 02:00+2h"]}`)
		w.add("test", inTest, annotation("window", "Mon 12:00+2h"))
		w.add("prod")
		w.settle()
		w.after(2*day + time.Hour)
		w.edit(offeringWith("advisories: {"+flaw+", expedite: {skip: [Waves, Window]}}", "7.2.9 7.2.10"))
		w.during(time.Hour)
		Expect(w.version("test")).To(Equal("7.2.10"))
		Expect(w.status("prod")).To(beUpToDateOn("7.2.10"))
	})

	DescribeTable("does not let an instance whose backup hangs take every window", func(advisories string) {
		w := newWorld(offeringWith(advisories, "7.2.10 7.4.1"), "backup: {k8up: {}}", "rollout: {}", `schedule: {windows: ["12:00+1h"]}`)
		w.k8up = func(o *cluster.Object) {
			if o.GetNamespace() != "hangs" {
				w.complete(o, "Succeeded", "", "/data/data")
			}
		}
		w.add("hangs")
		w.add("cart", on("7.4.0"))
		for days := range 5 {
			w.now = monday.Add(time.Duration(days) * day)
			w.during(75 * time.Minute)
		}
		Expect(w.status("cart")).To(beUpToDateOn("7.4.1"))
	}, Entry("if it is not exposed", ""), Entry("if it is exposed", "advisories: {"+flaw+"}"))
})
