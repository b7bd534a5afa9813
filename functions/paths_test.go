package functions_test

import (
	"slices"
	"strings"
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

const showsRunning = "running: instance.status.version"

var _ = Describe("On an upgrade path", func() {
	const hops = "1.31.9 1.32.5"

	DescribeTable("a wave goes on without a member whose next hop", func(rollout string, reason v1alpha1.Reason) {
		w := newWorld(offeringWith("step: Minor", hops), "onMinorFailure: Rollback", strings.Replace(testFirst, "{", "{"+rollout+", ", 1))
		w.broken["1.31.9"] = true
		w.add("old", inTest, on("1.30.9"))
		w.add("test", inTest, on("1.32.1"))
		w.add("prod", on("1.32.1"))
		w.settle()
		w.after(7 * day)
		w.after(7 * day)
		Expect(w.status("old")).To(wait(reason))
		Expect(w.version("test")).To(Equal("1.32.5"))
		Expect(w.version("prod")).To(Equal("1.32.5"), "the fleet says %q", w.fleet().Message)
	},
		Entry("is blocked", "haltAfter: 2", v1alpha1.ReasonRolledBack),
		Entry("is halted", "halt: [{target: 1.31.9}]", v1alpha1.ReasonRolloutHalted),
	)

	It("the fleet names a primary that waits for a replica whose next hop is blocked", func() {
		w := newWorld(offeringWith("step: Minor", hops), "onMinorFailure: Rollback", spreading(", haltAfter: 2", byPair))
		w.broken["1.31.9"] = true
		w.addPair("db", on("1.30.9"))
		w.patch("db-primary", on("1.32.1"))
		w.react()
		w.settle()
		w.after(7 * day)
		Expect(w.status("db-replica")).To(wait(v1alpha1.ReasonRolledBack))
		Expect(w.status("db-primary")).To(wait(v1alpha1.ReasonEarlierInGroup))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutStalled))
	})

	DescribeTable("a fleet takes the hop before a fix together", func(advisories string) {
		w := newDefaultWorld(offeringWith(showsRunning+`, stops: ["7.2.9"]`+advisories, "7.2.9 7.2.10"), "rollout: {maxConcurrent: 100%}")
		all := w.addMany("db", 20)
		w.during(150 * time.Minute)
		Expect(w.on("7.2.10")).To(HaveLen(len(all)))
	},
		Entry("without an advisory", ""),
		Entry("with a deadline", ", advisories: {"+flaw+"}"),
		Entry("with a shorter soak", ", advisories: {"+flaw+", expedite: {soak: 10m}}"),
		Entry("with a fix that skips the waves", ", advisories: {"+flaw+", expedite: {skip: [Waves]}}"),
	)

	DescribeTable("a hop that crashes after 45 minutes does not pass the first wave", func(path string) {
		w := newDefaultWorld(offeringWith(showsRunning+", "+path, "7.2.10 7.2.11"), testFirst)
		w.add("test", inTest, wanting("7.2.11"))
		w.addMany("db", 4, wanting("7.2.10"))
		w.crashAfter(45 * time.Minute)
		w.during(75 * time.Minute)
		w.now = w.now.Add(2 * day)
		w.during(time.Hour)
		Expect(w.on("7.2.10")).To(ConsistOf("test"))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonRolloutHalted))
	},
		Entry("under stops", "stops: [7.2.10]"),
		Entry("where the others want no more than that hop", "desired: instance.spec.wanted, stops: [7.2.10]"),
		Entry("under when", `when: "candidate == '7.2.10' || current == '7.2.10'"`),
	)

	It("a wave stays on a hop for its soak, and says so", func() {
		w := newWorld(offeringWith("step: Minor", hops), testFirst)
		w.add("test", inTest, on("1.30.9"))
		w.add("prod", on("1.30.9"))
		w.settle()
		Expect(w.status("test")).To(And(wait(v1alpha1.ReasonCanarySoaking), say("1.31.9"), HaveField("NotBefore", Not(BeNil()))))
		Expect([]int{w.watch("test"), w.tick()}).To(HaveEach(0), "the writes of a watch and of a tick")
		w.after(2 * day)
		Expect([]string{w.version("test"), w.version("prod")}).To(HaveExactElements("1.32.5", "1.31.9"))
	})
})
