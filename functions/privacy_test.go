package functions_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// bank begins the namespace and the name of each instance that the tenant shop must not hear of.
const bank = "acme-bank"

// A tenantView collects, after each tick, all that the tenant shop can read.
type tenantView struct {
	*post
	read strings.Builder
}

func asShop(specs ...string) *tenantView {
	w := newWorld(append([]string{offering("7.2.10"), "verify: {timeout: 3m}"}, specs...)...)
	return &tenantView{post: w.notifying("{name: shop, format: CloudEvents, digestEvery: 0s, selector: {matchLabels: {team: shop}}}",
		"{name: chat, format: Slack, digestEvery: 0s, selector: {matchLabels: {team: shop}}}")}
}

func (v *tenantView) addShop(patches ...string) {
	v.world.add("shop", append(patches, "metadata: {labels: {team: shop}}")...)
}

func (v *tenantView) watchFor(minutes int) {
	for range minutes {
		v.minutes(1)
		for _, kind := range []v1alpha1.TypeRef{cluster.Record, cluster.Event, redis} {
			for _, o := range Must(v.world.Store.List(kind, "shop", nil)) {
				v.read.Write(Must(json.Marshal(Unpacked(o))))
			}
		}
	}
}

// words are what was read, cut up so that a failure shows only the place.
func (v *tenantView) words() []string {
	all := strings.Split(v.read.String()+text.Join(v.Bodies("/shop"))+text.Join(v.Bodies("/chat")), `","`)
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

var _ = Describe("A tenant learns nothing of another", func() {
	const bankFirst = "rollout: {maxConcurrent: 100%, waves: [{name: first, selector: {matchLabels: {env: test}}, soak: 1h}, {name: rest}]}"
	failAtBank := func(v *tenantView) {
		v.world.add(bank, "metadata: {labels: {env: test}}")
		v.addShop()
		v.world.broken["7.2.10"] = true
		v.watchFor(20)
	}
	paired := func(v *tenantView, patch string) {
		v.world.add(bank, "spec: {pair: p, role: replica}", patch)
		v.addShop("spec: {pair: p, role: primary}")
	}

	DescribeTable("from a record, an Event or its receivers' news", func(spec string, play func(*tenantView), tenantReads, operatorReads string) {
		v := asShop(spec)
		play(v)
		v.watchFor(3)
		read := v.words()
		Expect(read).To(ContainElement(ContainSubstring(tenantReads)))
		Expect(slices.DeleteFunc(read, func(part string) bool { return !strings.Contains(part, bank) })).To(BeEmpty())
		Expect(string(Must(json.Marshal(Must(v.world.Store.Get(cluster.Fleet, "", "redis")))))).To(ContainSubstring(operatorReads))
	},
		Entry("of a halt by a failure", bankFirst, failAtBank, "halted, because it failed on an instance", "failed on acme-bank/acme-bank"),
		Entry("of a halt that calls its run off", withK8up, func(v *tenantView) {
			good := v.world.k8up
			v.world.k8up = func(o *cluster.Object) {
				if o.GetNamespace() == bank {
					good(o)
				}
			}
			failAtBank(v)
			Expect(v.texts()).To(ContainElement(MatchRegexp("CalledOff.*is halted")))
		}, "is halted", "failed on acme-bank/acme-bank"),
		Entry("of a halt by a person", "suspend: false", func(v *tenantView) {
			v.addShop()
			v.watchFor(1)
			v.world.decide("halt: [{target: 7.2.10, by: ada, reason: it has broken acme-bank}]")
		}, "7.2.10 was halted by ada", "it has broken acme-bank"),
		Entry("of an exported halt", `rollout: {exported: {halt: [{target: 7.2.10, reason: "it failed on acme-bank/db"}]}}`, func(v *tenantView) { v.addShop() },
			"7.2.10 is halted. This halt is in spec.rollout.exported.halt", "it failed on acme-bank/db"),
		Entry("of a promoted halt", `rollout: {promoted: {halt: [{target: 7.2.10, reason: "it broke acme-bank/db"}]}}`,
			func(v *tenantView) { v.addShop() }, "7.2.10 is halted by promote, in spec.rollout.promoted.halt", "it broke acme-bank/db"),
		Entry("of the reason for a resume", bankFirst, func(v *tenantView) {
			failAtBank(v)
			delete(v.world.broken, "7.2.10")
			v.world.decide(`resume: [{target: 7.2.10, at: %q, by: ada, reason: "the disk of acme-bank/acme-bank was full"}]`, text.Time(v.world.now))
			v.watchFor(75)
			Expect(v.world.status("shop").History[0].Actions).To(ConsistOf(HaveField("By", "ada")))
		}, "only the fleet has the reason", "was full"),
		Entry("of the reason for a request, where a watch starts the run", `schedule: {windows: ["03:00-04:00"]}`, func(v *tenantView) {
			v.world.add(bank)
			v.addShop()
			v.watchFor(2)
			v.world.request(`{hotfix: {versions: [7.2.10]}, skip: [Window], reason: "Acme-Bank has lost data."}`)
			for len(v.world.fleet().Slots) == 0 {
				v.watchFor(1)
			}
			Expect(v.world.status("shop").Run).To(BeNil())
			v.world.watch("shop")
			Expect(v.world.status("shop").Run.Justification).To(Equal("(only the fleet has the reason)"))
		}, "only the fleet has the reason", "has lost data"),
		Entry("of an outage", `schedule: {windows: ["12:05-14:00"]}`, func(v *tenantView) {
			v.addShop()
			all := v.world.addMany(bank, 4, on("7.2.10"))
			v.watchFor(2)
			for _, name := range all {
				v.world.broken[name] = true
			}
			v.watchFor(5)
		}, "There is an outage since", "such as acme-bank-000/"),
		Entry("of a rollback for its failure in a soak", "rollout: {maxConcurrent: 100%, onSoakFailure: Rollback, waves: [{name: first, selector: {matchLabels: {env: test}}, soak: 1d}, {name: rest}]}",
			func(v *tenantView) {
				v.world.add(bank, "metadata: {labels: {env: test}}")
				v.addShop("metadata: {labels: {env: test}}")
				v.watchFor(12)
				v.world.broken[bank] = true
				v.watchFor(15)
			}, "because another instance failed in its soak", "acme-bank/acme-bank, which stayed unhealthy"),
		Entry("of a member that comes first in its group", spreading("", byPair), func(v *tenantView) { paired(v, "spec: {}") }, "another member comes first", bank),
		Entry("of an unhealthy member of its group", spreading("", "{name: pair, by: instance.spec.pair}"), func(v *tenantView) {
			v.world.broken[bank] = true
			paired(v, "spec: {}")
		}, "another member is not healthy", "GroupBusy"),
		Entry("of a member whose order cannot be read", spreading("", `{name: pair, by: instance.spec.pair, order: "{'primary': 0}[instance.spec.role]"}`),
			func(v *tenantView) { paired(v, "spec: {role: "+bank+"}") }, "one of its members cannot be read", "GroupBusy"),
		Entry("of a wave or a slot that it holds", "rollout: {maxConcurrent: 1, waves: [{name: first, selector: {matchLabels: {env: test}}}, {name: rest}]}", func(v *tenantView) {
			v.world.add(bank, "metadata: {labels: {env: test}}")
			v.world.addMany(bank, 2)
			v.addShop()
			v.watchFor(40)
		}, "Wave first has not finished", "7.2.10"),
		Entry("of a namespace that holds the volumes of both", `backup: {k8up: {namespace: "'storage'"}}`, func(v *tenantView) {
			v.addShop()
			v.world.Store.Put(parse(`{apiVersion: k8up.io/v1, kind: Schedule, metadata: {namespace: storage, name: daily}, spec: {backend: {s3: {bucket: b}}, backup: {schedule: "@daily"}}}`))
			v.world.claim("storage", "data", "metadata: {labels: {crossplane.io/composite: shop}}")
			v.world.claim("storage", bank, "status: {phase: Pending}")
			v.watchFor(5)
		}, "may be another tenant's", "BackupFailed"))

	It("but keeps a reason that names nobody else", func() {
		v := asShop(`schedule: {windows: ["03:00-04:00"]}`)
		v.world.add(bank)
		v.addShop()
		v.watchFor(2)
		v.world.request(`{instances: [shop/shop], hotfix: {versions: [7.2.10]}, skip: [Window], reason: "shop has asked"}`)
		v.world.settle()
		Expect(v.world.status("shop").History[0].Justification).To(Equal("shop has asked"))
	})

	It("but is told the name of a member of its group in its own namespace", func() {
		w := newWorld(offering("7.2.10"), spreading("", byPair))
		w.add("shop", "spec: {pair: p, role: primary}")
		w.Store.Put(parse(`{apiVersion: db.example.org/v1, kind: Redis, metadata: {namespace: shop, name: standby}, spec: {version: 7.2.8, pair: p, role: replica}}`))
		w.react()
		w.until("shop", And(wait(v1alpha1.ReasonEarlierInGroup), say("shop/standby comes first")))
	})
})

var _ = Describe("A target that has removed composed resources", func() {
	It("is halted by one such failure until it is resumed, and other tenants read only the kinds", func() {
		w := newWorld(offering("7.2.10"), "rollout: {haltAfter: 5}", `schedule: {windows: ["13:00-14:00"]}`)
		w.add("shop")
		w.settle()
		fleet := Must(w.Store.Get(cluster.Fleet, "", "redis"))
		cluster.Set(fleet, parse(`targets: [{target: 7.2.10, failures: [{instance: %s/db, run: r, at: %q, removed: [Secret, Bucket]}]}]`,
			bank, text.Time(w.now)).Object["targets"], "status", "targets")
		w.Store.Put(fleet)
		w.after(time.Hour)
		Expect(w.status("shop")).To(And(wait(v1alpha1.ReasonRolloutHalted), say("removed composed resources (Bucket, Secret) from an instance"), Not(say(bank))))
		Expect(w.fleet().Message).To(ContainSubstring(fmt.Sprintf("(Bucket, Secret) from %s/db", bank)))
		w.decide("resume: [{target: 7.2.10, at: %q}]", text.Time(w.now))
		w.settle()
		Expect(w.status("shop")).To(beUpToDateOn("7.2.10"))
	})
})
