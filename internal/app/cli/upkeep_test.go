package cli_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
)

const (
	vacuuming = `  tasks: [{name: vacuum, every: 7d, job: {spec: {template: {spec: {containers: [{name: vacuum, image: postgres}]}}}}}]
`
	upkeepPolicy = `apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: postgres}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Postgres}
  schedule: {windows: ["Tue 22:00-04:00"]}
  settings: [{name: memory, desired: instance.spec.memory, fieldPath: spec.applied.memory, running: instance.status.memory}]
` + vacuuming
	// The tenant of orders has asked for more memory. That of stock has no desired value.
	upkeepInstances = `---
{apiVersion: db.example.org/v1, kind: Postgres, metadata: {namespace: shop, name: orders}, spec: {memory: 2Gi, applied: {memory: 1Gi}},
 status: {memory: 1Gi, conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}]}}
---
{apiVersion: db.example.org/v1, kind: Postgres, metadata: {namespace: shop, name: stock}, spec: {applied: {memory: 1Gi}},
 status: {memory: 1Gi, conditions: [{type: Ready, status: "True"}, {type: Synced, status: "True"}]}}
`
)

var _ = Describe("A pending setting and a due task", func() {
	const fleet, dayBefore, window = upkeepPolicy + upkeepInstances, "--now=2027-01-04T12:00:00Z", "2027-01-05T22:00:00Z"
	withRecords := func() string { return fleet + "---\n" + output(fleet, "plan", dayBefore, "-o", "yaml") }

	It("show in plan", func() {
		Expect(output(fleet, "plan", dayBefore)).To(MatchRegexp(`orders +Waiting +WindowClosed +- +memory=2Gi, task vacuum +` + window))
	})

	It("show in status, with the instance whose value is held", func() {
		Expect(output(withRecords(), "status")).To(And(MatchRegexp(`setting memory +1 +1 +`+window), MatchRegexp(`task vacuum +2 +0 +`+window),
			MatchRegexp(`shop/stock +InvalidSetting +The setting memory is not applied`)))
	})

	It("show in explain, with the command that does not wait", func() {
		Expect(output(fleet, "explain", "orders", dayBefore)).To(And(MatchRegexp(`Pending: +memory from 1Gi to 2Gi, not before `+window),
			MatchRegexp(`Task: +vacuum, due since \S+, not before `+window), ContainSubstring("kubectl maintenance reconfigure postgres shop/orders")))
		Expect(output(fleet, "explain", "stock", dayBefore)).To(And(MatchRegexp(`Pending: +memory, held`),
			ContainSubstring("kubectl maintenance task postgres vacuum shop/stock")))
	})

	It("show in simulate, with each later turn of the task", func() {
		Expect(output(fleet, "simulate", dayBefore, "--for", "10d")).To(And(MatchRegexp(`2027-01-05T\S+ +shop/orders +- +memory=1Gi → memory=2Gi`),
			MatchRegexp(`2027-01-12T\S+ +shop/orders +- +task vacuum`), MatchRegexp(`5 runs.* at 2027-01-05T\S+, apart from the later turns`)))
	})

	It("show in diff", func() {
		proposed := strings.NewReplacer("every: 7d", "every: 1d", "running: instance.status.memory", "oneWay: true").Replace(upkeepPolicy)
		Expect(diffOf(fleet, proposed)).To(ends(1, "spec.settings[memory].oneWay is set to true", "spec.tasks[vacuum].every: 7d → 1d"))
	})

	It("can be asked for now", func() {
		Expect(output(fleet, "task", "postgres", " VACUUM", "shop/orders", "--reason", "bloat", "--dry-run", dayBefore)).To(
			And(ContainSubstring("1 covered"), MatchRegexp(`shop/orders +yes +- +task vacuum +Queued`)))
		Expect(output(fleet, "reconfigure", "postgres", "--reason", "load", "--dry-run", dayBefore)).To(
			And(MatchRegexp(`shop/orders +yes +memory=1Gi +memory=2Gi +Queued`), MatchRegexp(`shop/stock +no`)))
		Expect(run(fleet, "task", "postgres", "vacum", "--reason", "bloat", "--dry-run")).Error().To(MatchError(ContainSubstring(`has no task "vacum"`)))
	})
})

var _ = Describe("The history of settings and tasks", func() {
	It("names what each run did", func() {
		record := strings.NewReplacer("r0, kind: Upgrade", "r0, kind: Task, to: {task: vacuum}",
			"r1, kind: Upgrade", "r1, kind: Reconfigure, from: {settings: [{name: memory, fieldPath: spec.applied.memory, value: 1Gi}]}, "+
				"to: {settings: [{name: memory, fieldPath: spec.applied.memory, value: 2Gi}]}").Replace(recordOfRuns(2))
		Expect(output(record, "history", "cart")).To(And(MatchRegexp(`task vacuum +Succeeded`), MatchRegexp(`memory=1Gi → memory=2Gi +Succeeded`)))
		Expect(listed[view.PastRun](record, "cart")).To(HaveLen(2))
	})

	It("says where a record has dropped the runs of a task", func() {
		record := strings.Replace(recordOfRuns(10), "r4, kind: Upgrade", "r4, previous: dropped, kind: Upgrade", 1)
		Expect(output(record, "history", "cart")).To(ContainSubstring("to 2026-12-14T10:00:01Z: Its record has dropped earlier runs of a task"))
	})
})
