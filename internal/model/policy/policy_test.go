package policy_test

import (
	"maps"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func compile(name, fields string) (*policy.Policy, error) {
	GinkgoHelper()
	spec := map[string]any{}
	for _, layer := range []string{`{instances: {apiVersion: db.example.org/v1, kind: Redis}, schedule: {always: true}, revision: {}}`, fields} {
		var top map[string]any
		Expect(yaml.Unmarshal([]byte(layer), &top)).To(Succeed())
		maps.Copy(spec, top)
	}
	var typed v1alpha1.PolicySpec
	Expect(wire.Strict(spec, &typed)).To(Succeed())
	return policy.Compile(name, typed)
}

var _ = Describe("A policy", func() {
	It("has the documented defaults", func() {
		p, err := compile("redis", "{version: {fieldPath: spec.v, source: {list: [{version: 1.0.0}]}}, backup: {k8up: {}}}")
		Expect(err).NotTo(HaveOccurred())
		Expect(p).To(And(HaveField("Zone", time.UTC), HaveField("Version.Rules.Allow", version.Patch), HaveField("Backup.Timeout", time.Hour),
			HaveField("Rollout.MaxConcurrent", policy.Share{N: 10, Percent: true}), HaveField("Rollout.HaltAfter", 1),
			HaveField("Verify.Conditions", []string{"Ready", "Synced"}), HaveField("Verify.StableFor", 2*time.Minute), HaveField("Verify.Timeout", 15*time.Minute),
			HaveField("OnFailure", v1alpha1.FailureActionRollback), HaveField("OnMajorFailure", v1alpha1.FailureActionHalt), HaveField("Announce", 15*time.Minute)))
	})

	It("has no dot in its name", func() { Expect(compile("a.b", "")).Error().To(MatchError(HavePrefix("metadata.name"))) })

	const list = "source: {list: [{version: 1.0.0}]}"
	DescribeTable("that is invalid names each field", func(fields string, want ...string) {
		_, err := compile("redis", fields)
		for _, field := range want {
			Expect(err).To(MatchError(ContainSubstring(field + ":")))
		}
	},
		Entry(nil, "schedule: {}", "spec.schedule"),
		Entry(nil, "notifications: {secretRef: {namespace: a, name: b}, receivers: [{name: c, format: Slack, summary: Mon-Fri}]}",
			"spec.notifications.receivers[0].summary"),
		Entry(nil, `schedule: {timeZone: Mars/Olympus, windows: ["Mon 02:00+1h", "0 2 * * *"], minRemaining: soon}`,
			"spec.schedule.timeZone", "spec.schedule.windows[1]", "spec.schedule.minRemaining"),
		Entry(nil, `schedule: {always: true, freezes: [{from: "2027-02-01", until: "2027-01-01"}]}`, "spec.schedule.freezes[0]"),
		Entry(nil, "instances: {apiVersion: a/b/c, kind: '', selector: {matchExpressions: [{key: a, operator: Is}]}}",
			"spec.instances.apiVersion", "spec.instances.kind", "spec.instances.selector"),
		Entry(nil, "revision: null", "spec.version"),
		Entry(nil, "version: {fieldPath: 'spec.pods[0].image', allow: All, "+list+"}", "spec.version.fieldPath", "spec.version.allow"),
		Entry(nil, "version: {fieldPath: status.version, constraint: newest, "+list+"}", "spec.version.fieldPath", "spec.version.constraint"),
		Entry(nil, "version: {fieldPath: metadata.name, exclude: [1.0.0, bad], "+list+"}", "spec.version.fieldPath", "spec.version.exclude[1]"),
		Entry(nil, "version: {fieldPath: spec.v, source: {list: [{version: latest, released: 01/02/2027}]}}",
			"spec.version.source.list[0].version", "spec.version.source.list[0].released"),
		Entry(nil, "suspendWhen: [{reason: r, expression: 'spec.replicas == 0'}, {reason: r, expression: '1 + 1'}]",
			"spec.suspendWhen[0].expression", "spec.suspendWhen[1].expression"),
		Entry(nil, "rollout: {maxConcurrent: 0%, waves: [{name: a}, {name: a}]}", "spec.rollout.maxConcurrent", "spec.rollout.waves[1].name", "spec.rollout.waves[1]"),
		Entry(nil, "verify: {conditions: []}", "spec.verify.conditions"),
		Entry(nil, "backup: {timeout: 0s}", "spec.backup", "spec.backup.timeout"),
		Entry(nil, "backup: {cloudNativePG: {cluster: 'a b', method: plugin}}", "spec.backup.cloudNativePG.cluster", "spec.backup.cloudNativePG.plugin"),
		Entry(nil, "backup: {k8up: {stop: {fieldPath: spec.replicas, value: 0, stopped: 'true'}}}", "spec.backup.k8up.paths"),
		Entry(nil, "backup: {custom: {apiVersion: a/v1, kind: B, spec: {x: '${instance'}, succeeded: ''}}", "spec.backup.custom.spec", "spec.backup.custom.succeeded"),
	)
})
