package functions_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// route is the versions that an instance has been upgraded to, in order.
func (w *world) route(name string) (hops []string) {
	for _, run := range slices.Backward(w.status(name).History) {
		hops = append(hops, run.To.Version)
	}
	return hops
}

var _ = Describe("An upgrade path", func() {
	DescribeTable("is taken one run at a time", func(current, settings, others string, hops ...string) {
		Expect(settledOn(current, settings, others).route("cart")).To(Equal(hops))
	},
		Entry("by Kubernetes", "1.31.4", "step: Minor", "1.31.9 1.32.5 1.33.1", "1.32.5", "1.33.1"),
		Entry("by MongoDB", "5.0.26", "step: Major", "6.0.16 7.0.12", "6.0.16", "7.0.12"),
		Entry("by Elasticsearch", "7.16.3", `allow: Major, stops: ["7.17"]`, "7.17.1 7.17.22 8.14.1", "7.17.22", "8.14.1"),
		Entry("through a stop that names a counter", "2022-CU9", `stops: ["2022-CU12"]`, "2022-CU12 2022-CU14", "2022-CU12", "2022-CU14"),
		Entry("past a stop that is behind", "7.17.1", `allow: Major, stops: ["7.17"]`, "7.17.22 8.14.1", "8.14.1"),
	)

	DescribeTable("is each instance's own, in a fleet on several minor versions", func(waves string, middle ...string) {
		w := newWorld(offeringWith("step: Minor", "1.30.9 1.31.9 1.32.5 1.33.1"), "rollout: {maxConcurrent: 100%, waves: "+waves+"}")
		for name, version := range map[string]string{"old": "1.30.2", "middle": "1.31.4", "new": "1.32.1"} {
			w.add(name, on(version), "metadata: {labels: {name: "+name+"}}")
		}
		w.settle()
		for range 3 {
			w.after(time.Hour) // Without waves, each step has a canary.
		}
		Expect(w.route("old")).To(HaveExactElements("1.31.9", "1.32.5", "1.33.1"))
		Expect(w.route("middle")).To(Equal(middle))
		Expect(w.version("new")).To(Equal("1.33.1"))
	},
		Entry("without waves", "[]", "1.32.5", "1.33.1"),
		Entry("where a later wave takes each version that the first has proven", "[{name: first, selector: {matchLabels: {name: old}}}]", "1.31.9", "1.32.5", "1.33.1"),
	)

	DescribeTable("ends where the source lacks the next hop, and says so", func(settings, why string) {
		w := settledOn("1.31.4", settings, "1.33.1")
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, v1alpha1.ReasonNewerOffPath), say(why), HaveField("History", BeEmpty())))
	},
		Entry(nil, "step: Minor", "does not skip 1.32"),
		Entry(nil, `allow: Minor, stops: ["1.32"]`, "past the stop 1.32"),
	)

	It("keeps a node pool at or below its control plane", func() {
		w := newWorld(offeringWith(`when: "semver(candidate).compareTo(semver(related.plane.data.version)) <= 0"`, "1.31.4 1.31.7"),
			`related: [{name: plane, apiVersion: v1, kind: ConfigMap, objectName: "'plane'"}]`)
		controlPlane := func(version string) {
			w.Store.Put(parse("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: pool, name: plane}, data: {version: %s}}", version))
			w.settle()
		}
		w.add("pool", on("1.31.2"))
		controlPlane("1.31.4")
		Expect(w.status("pool")).To(And(beUpToDateOn("1.31.4"), say("spec.version.when is false")))
		controlPlane("1.31.7")
		Expect(w.route("pool")).To(HaveExactElements("1.31.4", "1.31.7"))
	})

	It("holds only the instance for which when fails", func() {
		w := newWorld(offeringWith(`when: "candidate in instance.spec.validTargets"`, "7.2.9 7.2.10"))
		w.add("cart", "spec: {validTargets: [7.2.9]}")
		w.add("odd")
		w.settle()
		Expect(w.version("cart")).To(Equal("7.2.9"))
		Expect(w.status("odd")).To(And(beIn(v1alpha1.PhaseWaiting), say("spec.version.when"), HaveField("History", BeEmpty())))
	})

	DescribeTable("binds a hotfix and a tenant's request", func(settings, why string) {
		w := newWorld(offeringWith("onRequestOnly: true, allow: Minor, "+settings, "1.32.5 1.33.1"), "requests: {}")
		w.add("cart", on("1.31.4"))
		w.add("asks", on("1.31.4"), annotation("target-version", "1.33.1"), annotation("target-time", "2027-03-01T12:00:00Z"))
		w.settle()
		Expect(w.status("asks")).To(And(wait(v1alpha1.ReasonRequestRefused), say(why)))
		Expect(w.request("hotfix: {versions: [1.33.1]}")).To(HaveField("LeftOutInstances", HaveEach(HaveField("Why", ContainSubstring(why)))))
		w.settle()
		Expect([]string{w.version("cart"), w.version("asks")}).To(HaveEach("1.31.4"))
	},
		Entry(nil, "step: Minor", "does not skip 1.32"),
		Entry(nil, `stops: ["1.32"]`, "past the stop 1.32"),
		Entry(nil, `when: "!candidate.startsWith('1.33')"`, "spec.version.when is false"),
	)

	It("halts where a minor version fails under onMinorFailure, and still rolls a patch back", func() {
		w := newWorld(offeringWith("allow: Minor", "6.2.9 7.4.3"), "onMinorFailure: Halt")
		w.broken["7.4.3"], w.broken["6.2.9"] = true, true
		w.add("minor", on("7.2.7"))
		w.add("patch", on("6.2.7"))
		w.settle()
		Expect(w.status("minor")).To(beIn(v1alpha1.PhaseFailed))
		Expect(w.status("patch")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect([]string{w.version("minor"), w.version("patch")}).To(HaveExactElements("7.4.3", "6.2.7"))
	})

	It("asks for approval only of the changes that a wave names", func() {
		w := newWorld(offeringWith("allow: Major", "8.2.1"), "rollout: {maxConcurrent: 100%, waves: [{name: all, approvalFor: Major}]}")
		w.add("minor", on("8.0.1"))
		w.add("major", on("7.4.1"))
		w.settle()
		Expect(w.status("minor")).To(beUpToDateOn("8.2.1"))
		Expect(w.status("major")).To(wait(v1alpha1.ReasonApprovalNeeded))
		w.decide("approve: [{target: 8.2.1}]")
		w.settle()
		Expect(w.status("major")).To(beUpToDateOn("8.2.1"))
	})
})
