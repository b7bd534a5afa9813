package functions_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const onRevisions = "{version: null, revision: {minimumAge: 7d}}"

func (w *world) revision(name string, number int, age time.Duration, set string) {
	w.Store.Put(parse(`{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision, spec: {revision: %d},
  metadata: {name: %s, creationTimestamp: %q, labels: {crossplane.io/composition-name: %s, %s}}}`,
		number, name, text.Time(monday.Add(-age)), strings.Split(name, "-")[0], set))
}

func pinnedTo(revision string) string {
	return fmt.Sprintf("spec: {crossplane: {compositionUpdatePolicy: Manual, compositionRef: {name: %s}, compositionRevisionRef: {name: %s}}}", strings.Split(revision, "-")[0], revision)
}

func (w *world) revisionOfCart() string {
	return cluster.String(w.instance("cart"), "spec", "crossplane", "compositionRevisionRef", "name")
}

// serve answers with body on loopback until the spec ends, or with an error while it is empty.
func serve(body *atomic.Value, asked *atomic.Int64) string {
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		content, _ := body.Load().(string)
		if content == "" {
			rw.WriteHeader(http.StatusBadGateway)
		}
		_, _ = io.WriteString(rw, content)
	}))
	DeferCleanup(server.Close)
	return server.URL
}

var _ = Describe("A version", Label("concurrent"), func() {
	DescribeTable("moves to the highest that the rules allow", func(current, rules, want string, offered ...string) {
		w := newWorld(strings.Replace(offering(offered...), "{", "{"+rules+" ", 1))
		w.add("cart", fmt.Sprintf("{spec: {version: %q}, status: {running: %q}}", current, "15.6"))
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn(want))
		Expect(w.version("cart")).To(Equal(want))
	},
		Entry("by numbers", "7.2.8", "", "7.2.10", "7.2.10", "7.2.9", "7.4.0"),
		Entry("within allow", "7.2.8", "allow: minor,", "7.4.0", "7.2.10", "7.4.0", "8.0.0"),
		Entry("within the constraint", "7.2.8", `allow: Major, constraint: "<8",`, "7.4.0", "7.4.0", "8.0.0"),
		Entry("past an excluded one", "7.2.8", "exclude: [7.2.10],", "7.2.9", "7.2.9", "7.2.10"),
		Entry("never to a prerelease", "1.0.0", "", "1.0.0", "1.0.0", "1.0.1-rc9"),
		Entry("to a prerelease if asked", "1.0.0", "prereleases: true,", "1.0.1-rc10", "1.0.1-rc9", "1.0.1-rc10"),
		Entry("in its variant", "7.2.4-debian-12-r8", "", "7.2.4-debian-12-r10", "7.2.4-debian-12-r9", "7.2.4-debian-12-r10", "7.2.4-debian-13-r0"),
		Entry("in the source's spelling", "1.2.3", "", "v1.2.4", "v1.2.4"),
		Entry("from a short one to its line, with parts", "7.2", "parts: 3,", "7.2.10", "7.2", "7.4", "7.2.10", "7.4.1"),
		Entry("never backwards", "7.2.10", "", "7.2.10", "7.2.9"),
		Entry("never below what is running", "15.4", "allow: Minor, running: instance.status.running,", "15.4", "15.4", "15.5"),
	)

	It("waits for its minimum age, from its date or else from when the fleet first saw it", func() {
		w := newWorld(`version: {fieldPath: spec.version, minimumAge: 3d, source: {list: [{version: 7.2.9, released: 27 Feb 2027}, {version: 7.2.10}]}}`)
		w.add("cart")
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonTooYoung), HaveField("Version.Target", ""), say("7.2.9 reaches its minimum age at 2027-03-02T00:00:00Z")))
		Expect(w.fleet().Versions[0]).To(And(HaveField("Version", "7.2.10"), HaveField("FirstSeen.Time", BeTemporally("==", monday))))
		w.after(day)
		Expect(w.version("cart")).To(Equal("7.2.9"))
		w.after(2 * day)
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("is capped for each release line by upTo", func() {
		w := newWorld(strings.Replace(offering("7.2.9", "7.2.10", "7.2.9-alpine", "7.4.2"), "{", "{upTo: [7.2.9], ", 1))
		w.add("plain")
		w.add("alpine", "spec: {version: 7.2.8-alpine}")
		w.add("other", "spec: {version: 7.4.1}")
		w.settle()
		Expect([]string{w.version("plain"), w.version("alpine"), w.version("other")}).To(Equal([]string{"7.2.9", "7.2.9-alpine", "7.4.1"}))
		Expect(w.status("other")).To(wait(v1alpha1.ReasonCapped))
	})

	It("is looked up once per cache period, and a run in flight outlives the source", func() {
		var index atomic.Value
		var asked atomic.Int64
		index.Store("entries: {redis: [{version: 7.2.10, created: 2027-01-01T00:00:00Z}]}")
		w := newWorld(fmt.Sprintf("version: {fieldPath: spec.version, source: {cacheFor: 1h, helm: {url: %q, chart: redis}}}", serve(&index, &asked)), "rollout: {maxConcurrent: 1}")
		all := w.addMany("cache", 2)
		for w.tick(); w.fleet().Counts.InFlight == 0; {
			w.tick()
		}
		if w.status(all[0]).Run == nil {
			slices.Reverse(all)
		}
		Expect(asked.Load()).To(BeEquivalentTo(1))

		index.Store("")
		w.edit(strings.Replace(string(Must(yaml.Marshal(w.spec))), "cacheFor: 1h", "cacheFor: 1s", 1))
		w.settle()
		Expect(w.status(all[0])).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
		Expect(w.status(all[1])).To(And(wait(v1alpha1.ReasonSourceUnavailable), HaveField("Version.Current", "7.2.8")))
		Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonSourceUnavailable))
	})
})

var _ = Describe("A revision", func() {
	It("is the newest of the instance's own Composition that is old enough", func() {
		w := newWorld(onRevisions)
		w.revision("redis-a", 1, 30*day, "")
		w.revision("redis-b", 2, 8*day, "")
		w.revision("redis-c", 3, day, "")
		w.revision("other-z", 9, 30*day, "")
		w.add("cart", pinnedTo("redis-a"))
		w.settle()
		Expect(w.revisionOfCart()).To(Equal("redis-b"))
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonTooYoung))
	})

	It("is followed by name when a Composition is reverted", func() {
		w := newWorld(onRevisions)
		w.revision("redis-a", 3, 30*day, "")
		w.revision("redis-b", 2, 8*day, "")
		w.add("cart", pinnedTo("redis-b"))
		w.settle()
		Expect(w.revisionOfCart()).To(Equal("redis-a"))
	})

	DescribeTable("is narrowed", func(rules string) {
		w := newWorld("{version: null, revision: " + rules + "}")
		w.revision("redis-a", 1, day, "")
		w.revision("redis-b", 2, day, "channel: stable")
		w.revision("redis-c", 3, day, "")
		w.add("cart", pinnedTo("redis-a"))
		w.settle()
		Expect(w.revisionOfCart()).To(Equal("redis-b"))
	}, Entry(nil, "{selector: {matchLabels: {channel: stable}}}"), Entry(nil, "{exclude: [redis-c]}"), Entry(nil, "{upTo: [redis-b]}"))

	DescribeTable("moves before the version", func(together bool, writes int) {
		w := newWorld(fmt.Sprintf("{revision: {}, together: %t}", together))
		w.revision("redis-a", 1, day, "")
		w.revision("redis-b", 2, day, "")
		w.add("cart", pinnedTo("redis-a"))
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		Expect(w.revisionOfCart()).To(Equal("redis-b"))
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(w.written["Redis"]).To(Equal(writes))
	}, Entry("in a run of its own", false, 2), Entry("or in the same write", true, 1))

	It("is not written again when Git puts it back during the version's run", func() {
		w := newWorld("revision: {}")
		w.revision("redis-a", 1, day, "")
		w.revision("redis-b", 2, day, "")
		w.add("cart", pinnedTo("redis-a"))
		w.until("cart", And(beIn(v1alpha1.PhaseApplying), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		w.patch("cart", pinnedTo("redis-a"))
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonReverted))
		Expect(w.revisionOfCart()).To(Equal("redis-a"))
	})

	It("holds only the instance that names an impossible Composition", func() {
		w := newWorld("revision: {}")
		w.revision("redis-a", 1, day, "")
		w.add("odd", strings.Replace(pinnedTo("redis-a"), "{name: redis}", `{name: "not a label"}`, 1))
		w.add("cart", pinnedTo("redis-a"))
		w.settle()
		Expect(w.status("odd")).To(wait(v1alpha1.ReasonInvalidRevision))
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})
})

var _ = Describe("An empty upTo", func() {
	It("holds every version, also against a hotfix", func() {
		w := newWorld(offeringWith("upTo: []", "7.2.9 7.2.11"))
		w.add("cart")
		w.settle()
		Expect(w.request("hotfix: {versions: [7.2.9]}").LeftOutInstances).To(ConsistOf(HaveField("Why", ContainSubstring("upTo"))))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonCapped), HaveField("Version.Current", "7.2.8")))
	})

	It("holds every revision", func() {
		w := newWorld("{version: null, revision: {upTo: []}}")
		w.twoRevisions()
		w.add("cart", followingRevision("Manual"))
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonCapped), HaveField("Revision.Current", "redis-1")))
	})
})

func (w *world) twoRevisions() {
	for number := 1; number <= 2; number++ {
		w.Store.Put(parse(`{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision,
  metadata: {name: redis-%[1]d, labels: {crossplane.io/composition-name: redis}}, spec: {revision: %[1]d}}`, number))
	}
}

func followingRevision(updatePolicy string) string {
	return "spec: {crossplane: {compositionRef: {name: redis}, compositionRevisionRef: {name: redis-1}, compositionUpdatePolicy: " + updatePolicy + "}}"
}

var _ = Describe("A suspended instance that is not pinned yet", func() {
	const applied = "fieldPath: spec.applied, desired: instance.spec.version, running: instance.status.version"
	fromGit := "version: {" + applied + ", source: {list: [{version: 7.2.8}, {version: 8.0.0}]}}"
	pinOf := func(w *world) string { return cluster.String(w.instance("cart"), "spec", "applied") }
	suspensions := []TableEntry{
		Entry("by its tenant", "{}", annotation("suspend", "true")),
		Entry("by an annotation that cannot be read", "{}", annotation("suspend", "soon")),
		Entry("by a rule", `suspendWhen: [{expression: "true", reason: frozen}]`, "{}"),
	}

	DescribeTable("is pinned, so that it does not follow Git", func(spec, patch string) {
		w := newWorld(fromGit, spec)
		w.add("cart", patch)
		w.settle()
		w.patch("cart", on("8.0.0"))
		w.settle()
		Expect(pinOf(w)).To(Equal("7.2.8"))
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseSuspended))
	}, suspensions, Entry("by a rule for the version", `suspendWhen: [{expression: "true", reason: frozen, only: Version}]`, "{}"))

	DescribeTable("is adopted, so that it does not follow its Composition", func(spec, patch string) {
		w := newWorld("{version: null, revision: {adopt: true}}", spec)
		w.twoRevisions()
		w.add("cart", followingRevision("Automatic"), patch)
		w.settle()
		Expect(cluster.String(w.instance("cart"), "spec", "crossplane", "compositionUpdatePolicy")).To(Equal("Manual"))
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseSuspended), HaveField("Revision.Current", "redis-1")))
	}, suspensions, Entry("by a rule for the revision", `suspendWhen: [{expression: "true", reason: frozen, only: Revision}]`, "{}"))

	DescribeTable("says what it risks where nothing may be written", func(spec, patch string) {
		w := newWorld(fromGit, spec)
		w.add("cart", patch)
		w.settle()
		Expect(pinOf(w)).To(BeEmpty())
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseSuspended), say("it is not pinned meanwhile")))
	}, Entry("under a suspended policy", "suspend: true", "{}"), Entry("while paused", "{}", `metadata: {annotations: {crossplane.io/paused: "true"}}`))
})
