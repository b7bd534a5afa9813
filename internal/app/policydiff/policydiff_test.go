package policydiff_test

import (
	"encoding/json"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/policydiff"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var now = time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC)

const smallest = `
instances: {apiVersion: db.example.org/v1, kind: Postgres}
schedule: {windows: ["Tue 22:00-04:00"]}
version: {fieldPath: spec.version, source: {list: [{version: 16.9.1}]}}`

// patched applies a merge patch, and returns JSON.
func patched(base []byte, patch string) []byte {
	GinkgoHelper()
	var into, from map[string]any
	Expect(yaml.Unmarshal(base, &into)).To(Succeed())
	Expect(yaml.Unmarshal([]byte(patch), &from)).To(Succeed())
	merge(into, from)
	return Must(json.Marshal(into))
}

func merge(into, from map[string]any) {
	for key, value := range from {
		have, isBlock := into[key].(map[string]any)
		switch block, patchesBlock := value.(map[string]any); {
		case value == nil:
			delete(into, key)
		case isBlock && patchesBlock:
			merge(have, block)
		default:
			into[key] = value
		}
	}
}

func specOf(written []byte) (spec v1alpha1.PolicySpec) {
	GinkgoHelper()
	Expect(yaml.UnmarshalStrict(written, &spec)).To(Succeed())
	return spec
}

func compiled(written []byte) *policy.Policy {
	GinkgoHelper()
	return Must(policy.Compile("postgres", specOf(written)))
}

func with(patch string) *policy.Policy {
	GinkgoHelper()
	return compiled(patched([]byte(smallest), "{"+patch+"}"))
}

func told(changes []policydiff.Change) (all []string) {
	for _, c := range changes {
		all = append(all, fmt.Sprintf("%s: %s", c.Effect, c.Safeguard))
	}
	return all
}

func dangerous(c policydiff.Change) bool { return c.Dangerous }

const (
	twoWaves = `rollout: {waves: [{name: test, size: 1, soak: 1d}, {name: prod, %s}]}`
	receiver = `notifications: {secretRef: {namespace: a, name: b}, receivers: [{name: chat, format: Slack, %s}]}`
	summer   = `schedule: {freezes: [{name: summer, from: "2027-07-01", until: "2027-07-31"}]}`
	backedUp = `backup: {velero: {}}`
	helm     = `version: {source: {list: null, helm: {chart: postgres, url: "%s"}}}`
)

var _ = Describe("Compare", func() {
	DescribeTable("names the safeguard that goes, and finds nothing dangerous in its return", func(safer, riskier, want string) {
		changes := policydiff.Compare(with(safer), with(riskier), now)
		Expect(told(changes)).To(HaveExactElements(HavePrefix(want)))
		Expect(changes[0].Dangerous).To(BeTrue())
		Expect(policydiff.Compare(with(riskier), with(safer), now)).To(And(HaveLen(1), Not(ContainElement(Satisfy(dangerous)))))
	},
		func(_, _, want string) string { return want },
		Entry(nil, backedUp, ``, "Removed: the backup"),
		Entry(nil, backedUp, `backup: {none: {}}`, "Removed: the backup"),
		Entry(nil, ``, `backup: {none: {}}`, "Weakened: the backup"),
		Entry(nil, backedUp, `backup: {velero: {volumes: none}}`, "Removed: the backup of volumes"),
		Entry(nil, backedUp, `backup: {velero: {}, reuseWithin: 1d}`, "Weakened: the freshness of the backup"),
		Entry(nil, ``, `verify: {watchFor: 0s}`, "Removed: the watch after a run"),
		Entry(nil, ``, `verify: {assumeArrival: true}`, "Removed: the evidence that a change has arrived"),
		Entry(nil, ``, `verify: {conditions: [Ready]}`, "Removed: a condition of health"),
		Entry(nil, summer, ``, "Removed: a freeze"),
		Entry(nil, summer, `schedule: {freezes: [{name: summer, from: "2027-07-01", until: "2027-07-30"}]}`, "Weakened: a freeze"),
		Entry(nil, ``, `schedule: {windows: ["Tue 22:00-04:01"]}`, "Weakened: the limit to windows"),
		Entry(nil, ``, `schedule: {windows: ["Tue 22:00-04:00", "5th Sun 02:00+1h"]}`, "Weakened: the limit to windows"),
		Entry(nil, ``, `schedule: {windows: null, always: true}`, "Removed: the limit to windows"),
		Entry(nil, `schedule: {notice: 7d}`, `schedule: {notice: 100h}`, "Weakened: the notice"),
		Entry(nil, `version: {minimumAge: 7d}`, ``, "Removed: the minimum age of a version"),
		Entry(nil, ``, `version: {allow: minor}`, "Weakened: the limit on the size of an upgrade"),
		Entry(nil, `version: {constraint: "<17"}`, `version: {constraint: "<=17.0.0"}`, "Weakened: the constraint"),
		Entry(nil, `version: {constraint: "~16.9"}`, `version: {constraint: "^16.9"}`, "Weakened: the constraint"),
		Entry(nil, `version: {constraint: "<17"}`, ``, "Removed: the constraint"),
		Entry(nil, `version: {exclude: [16.9.2, 16.9.3]}`, `version: {exclude: [16.9.3]}`, "Removed: the exclusion of a version"),
		Entry(nil, `version: {upTo: []}`, ``, "Removed: the cap on versions"),
		Entry(nil, `version: {upTo: [16.9.2]}`, `version: {upTo: [16.9.10]}`, "Weakened: the cap on versions"),
		Entry(nil, `version: {upTo: [16.9.2]}`, `version: {upTo: [16.9.2, 15.1.1]}`, "Weakened: the cap on versions"),
		Entry(nil, `revision: {upTo: []}`, `revision: {}`, "Removed: the cap on revisions"),
		Entry(nil, ``, `rollout: {maxConcurrent: 11%}`, "Weakened: the limit on concurrent runs"),
		Entry(nil, `rollout: {maxConcurrent: 1}`, ``, "Weakened: the limit on concurrent runs"),
		Entry(nil, ``, `rollout: {haltAfter: 2}`, "Weakened: the halt after failures"),
		Entry(nil, `rollout: {spread: [{name: pair, by: "'a'"}]}`, ``, "Removed: a division into groups"),
		Entry(nil, fmt.Sprintf(twoWaves, "soak: 2d"), fmt.Sprintf(twoWaves, "soak: 1d"), "Weakened: the soak of a wave"),
		Entry(nil, fmt.Sprintf(twoWaves, "approvalFor: Major"), fmt.Sprintf(twoWaves, ""), "Removed: the need for an approval"),
		Entry(nil, fmt.Sprintf(twoWaves, "approval: true"), fmt.Sprintf(twoWaves, "approvalFor: Major"), "Weakened: the need for an approval"),
		Entry(nil, `rollout: {halt: [{reason: incident}]}`, ``, "Removed: a halt"),
		Entry(nil, `rollout: {promoted: {halt: [{cause: Person}]}}`, `rollout: {promoted: {halt: []}}`, "Removed: a halt"),
		Entry(nil, `verify: {checks: [{name: a, expression: "true"}]}`, ``, "Removed: a check"),
		Entry(nil, `verify: {checks: [{name: a, expression: "true"}, {name: a, expression: "false"}]}`,
			`verify: {checks: [{name: a, expression: "true"}]}`, "Removed: a check"),
		Entry(nil, `preflight: [{name: a, expression: "true"}]`, ``, "Removed: a precheck"),
		Entry(nil, `hooks: [{name: a, when: Before, job: {spec: {}}}]`, ``, "Removed: a hook"),
		Entry(nil, backedUp+`, rehearsal: {copy: {spec: {}}, restored: has(resource.status)}`, backedUp, "Removed: the rehearsal"),
		Entry(nil, fmt.Sprintf(receiver, ""), ``, "Removed: the notifications"),
		Entry(nil, fmt.Sprintf(receiver, "news: [Failed, Summary]"), fmt.Sprintf(receiver, "news: [Failed]"), "Removed: the weekly summary"),
		Entry(nil, fmt.Sprintf(receiver, ""), fmt.Sprintf(receiver, "selector: {matchLabels: {a: b}}"), "Weakened: the reach of notifications"),
		Entry(nil, `instances: {selector: {matchLabels: {env: test}}}`,
			`instances: {selector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}}`, "Weakened: the choice of instances"),
		Entry(nil, ``, `onMajorFailure: Rollback`, "Weakened: the ban on an automatic rollback across major versions"),
		Entry(nil, ``, `onMinorFailure: Rollback`, "Weakened: the ban on an automatic rollback across minor versions"),
		Entry(nil, ``, `onFailure: Halt`, "Removed: the rollback after a failure"),
		Entry(nil, `suspend: true`, ``, "Removed: the suspension"),
		Entry(nil, `mode: Observe`, `mode: Enforce`, "Removed: observe mode"))

	DescribeTable("judges", func(before, after string, want ...string) {
		Expect(told(policydiff.Compare(with(before), with(after), now))).To(HaveExactElements(want))
	},
		Entry("one wave for all", ``, `rollout: {waves: [{name: all}]}`, "Removed: the default canary", "Harmless: a wave"),
		Entry("no more waves", `rollout: {waves: [{name: all}]}`, ``, "Added: the default canary", "Harmless: a wave"),
		Entry("a first wave without a soak", ``, `rollout: {waves: [{name: test, size: 1}]}`, "Weakened: the default canary", "Added: a wave"),
		Entry("a canary of one's own", ``, fmt.Sprintf(twoWaves, ""), "Added: a wave", "Harmless: the default canary", "Harmless: a wave"),
		Entry("a wave that jumps the queue", `rollout: {waves: [{name: test, size: 1}]}`,
			`rollout: {waves: [{name: rush, size: 99%}, {name: test, size: 1}]}`, "Changed: a wave"),
		Entry("the last wave with its soak", fmt.Sprintf(twoWaves, "soak: 2d"), `rollout: {waves: [{name: test, size: 1, soak: 1d}]}`,
			"Removed: a wave"),
		Entry("a wave that takes instances from the last one's soak", `rollout: {waves: [{name: prod, soak: 2d}]}`,
			`rollout: {waves: [{name: most, size: 99%}, {name: prod, soak: 2d}]}`, "Changed: a wave"),
		Entry("waves in another order", `rollout: {waves: [{name: a, size: 1}, {name: b, size: 9}]}`,
			`rollout: {waves: [{name: b, size: 9}, {name: a, size: 1}]}`, "Changed: the order of a list"),
		Entry("an edited expression", `preflight: [{name: a, expression: "'a b' == ''"}]`, `preflight: [{name: a, expression: "'a  b' == ''"}]`,
			"Changed: a precheck"),
		Entry("a count in place of a percentage", ``, `rollout: {maxConcurrent: 5}`, "Changed: the limit on concurrent runs"),
		Entry("a window on another day", ``, `schedule: {windows: ["Wed 22:00-04:00"]}`, "Changed: the limit to windows"),
		Entry("another backend", backedUp, `backup: {k8up: {}}`, "Changed: the backup", "Changed: the backup"),
		Entry("a freeze that is over", `schedule: {freezes: [{from: "2026-12-20", until: "2027-01-04"}]}`, ``, "Harmless: a freeze"),
		Entry("a freeze with a new name", summer, `schedule: {freezes: [{name: july, from: "2027-07-01", until: "2027-07-31"}]}`,
			"Harmless: a freeze", "Harmless: a freeze"),
		Entry("new advisories that skip a gate", ``,
			`version: {advisories: {list: [{id: a, published: "2026-01-01", fixed: [16.9.1]}],
			fixWithin: {High: 1d}, expedite: {skip: [freeze]}}}`,
			"Removed: a gate before a security fix", "Changed: the deadline of a security fix", "Added: an advisory"))

	DescribeTable("finds no difference in", func(before, after string) {
		Expect(policydiff.Compare(with(before), with(after), now)).To(BeEmpty())
	},
		Entry("durations", `schedule: {notice: 60m}, version: {minimumAge: 1w}`, `schedule: {notice: 1h}, version: {minimumAge: 168h}`),
		Entry("defaults that are written out", backedUp+`, operations: {}`, `mode: enforce, onFailure: rollback, onMajorFailure: Halt,
			instances: {recordNamespace: crossplane-system, selector: {}, plural: postgreses}, schedule: {timeZone: UTC, notice: 0s},
			version: {allow: Patch, source: {cacheFor: 15m}}, requests: {announce: 15m, grace: 1h, announceReason: MaintenanceAnnounced},
			backup: {timeout: 1h, velero: {serverNamespace: velero, volumes: snapshot}}, operations: {schedule: "@every 1m"},
			rollout: {maxConcurrent: 10%, haltAfter: 1, onSoakFailure: Halt, waves: [], exported: {halt: []}},
			verify: {conditions: [Synced, Ready], stableFor: 2m, timeout: 15m, watchFor: 24h,
			outage: {enabled: true, share: 50%, minimum: 3, timeout: 6h}}`),
		Entry("windows", `schedule: {windows: ["Mon-Tue 22:00-04:00"]}`, `schedule: {windows: ["tuesday 22:00-04:00", "Mon 10pm-4am"]}`),
		Entry("freezes", summer, `schedule: {freezes: [{name: summer, from: "2027-07-01T00:00:00Z", until: "2027-08-01 00:00"}]}`),
		Entry("selectors", `instances: {selector: {matchLabels: {a: b}}}`,
			`instances: {selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}}`),
		Entry("constraints and lists", `version: {constraint: "16.x", exclude: [16.9.2, 16.9.3]}`,
			`version: {constraint: ">=16, <17", exclude: [" 16.9.3", 16.9.2]}`),
		Entry("the layout of an expression", `instances: {where: "has(instance.spec) && 'a' != ''"}`,
			`instances: {where: "has( instance.spec )\n  && \"a\" != '' // why"}`),
		Entry("addresses", fmt.Sprintf(helm, "https://example.org"), fmt.Sprintf(helm, "https://EXAMPLE.org/index.yaml")))

	It("finds no difference in the order of a template's keys", func() {
		before, after := with(`verify: {smokeTest: {spec: {a: 1, b: 2}}}`), with(`verify: {smokeTest: {spec: {a: 1, b: 2}}}`)
		after.Spec.Verify.SmokeTest.Spec.Raw = []byte(`{"b": 2, "a": 1}`)
		Expect(policydiff.Compare(before, after, now)).To(BeEmpty())
	})

	DescribeTable("shows nothing secret of", func(block, field string) {
		before, after := with(fmt.Sprintf(block, "hunter2")), with(fmt.Sprintf(block, "hunter3"))
		changes := policydiff.Compare(before, after, now)
		Expect(changes).To(ConsistOf(And(HaveField("Field", field), HaveField("Dangerous", true))))
		changes = append(changes, policydiff.Compare(with(``), after, now)...)
		changes = append(changes, policydiff.CompareWithInvalid(before.Spec, with(``), now)...)
		Expect(string(Must(json.Marshal(changes)))).NotTo(ContainSubstring("hunter"))
	},
		Entry("a URL's path", fmt.Sprintf(helm, "https://example.org/%s/charts"), "spec.version.source.helm.url"),
		Entry("a URL's query", fmt.Sprintf(helm, "https://example.org?k=%s"), "spec.version.source.helm.url"),
		Entry("a repository's path", `version: {source: {list: null, oci: {repository: example.org/%s/db}}}`,
			"spec.version.source.oci.repository"),
		Entry("a header", `metrics: {prometheus: {url: "https://example.org", tenant: %s}, queries: [{name: a, query: up}]}`,
			"spec.metrics.prometheus.tenant"),
		Entry("a Job's env", `hooks: [{name: a, when: Before, job: {spec: {env: [{name: K, value: %s}]}}}]`,
			"spec.hooks[a].job.spec.env[0].value"),
		Entry("a step's input", `operations: {steps: [{step: a, functionRef: {name: b}, input: {header: %s}}]}`,
			"spec.operations.steps[a].input.header"),
		Entry("a URL in an expression", `instances: {where: "instance.spec.url == 'https://me:%s@example.org'"}`, "spec.instances.where"))
})

var _ = Describe("A new policy", func() {
	It("is harmless when it is the smallest, and else names what it opts out of", func() {
		Expect(told(Must(policydiff.OfNew(with(``), now)))).To(HaveExactElements("Added: the whole policy"))
		Expect(told(Must(policydiff.OfNew(with(summer+`, rollout: {waves: [{name: all}]}`), now)))).To(
			HaveExactElements("Removed: the default canary", "Added: the whole policy"))
	})
})

var _ = Describe("The repair of an invalid policy", func() {
	It("is dangerous, and lists the other edits as they are written", func() {
		invalid := specOf(patched([]byte(smallest), `{schedule: {notice: soon, windows: [never]}, `+backedUp+`}`))
		Expect(told(policydiff.CompareWithInvalid(invalid, with(`schedule: {notice: 1d}`), now))).To(HaveExactElements(
			"Removed: the standstill of a policy that is invalid now", "Removed: the backup", "Changed: the limit to windows",
			"Changed: the notice"))
	})
})

var _ = DescribeTable("A proposed source gets the Secret", func(address, secret string, want bool) {
	source := func(address, secret string) *policy.Policy {
		return with(fmt.Sprintf(`version: {source: {list: null, helm: {chart: a, url: %q}, secretRef: {namespace: a, name: %s}}}`, address,
			secret))
	}
	inForce := []*policy.Policy{with(``), source("https://example.org/a", "charts")}
	Expect(policydiff.MaySendSecret(source(address, secret), inForce)).To(Equal(want))
},
	Entry("that its host gets now", "https://example.org/b", "charts", true),
	Entry("not on another host", "https://example.org.example.net/a", "charts", false),
	Entry("not on another port", "https://example.org:8443/a", "charts", false),
	Entry("not without TLS", "http://example.org/a", "charts", false),
	Entry("not of another name", "https://example.org/a", "admin", false))
