package cli_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = Describe("explain in a cluster", func() {
	const ticks = "/apis/ops.crossplane.io/v1alpha1/cronoperations"
	listOf := func(items ...string) string {
		return "{apiVersion: v1, kind: List, items: [" + strings.Join(items, ", ") + "]}"
	}
	tick := func(annotations string, lastSuccess time.Duration) string {
		return fmt.Sprintf(`{apiVersion: ops.crossplane.io/v1alpha1, kind: CronOperation,
  metadata: {name: maintenance-postgres.tick, creationTimestamp: "2020-01-01T00:00:00Z", annotations: {%s}},
  spec: {schedule: "@every 1m", operationTemplate: {spec: {pipeline: [
    {step: select, input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: Select, policy: postgres}}]}}},
  status: {lastSuccessfulTime: %q, conditions: [{type: Scheduling, status: "True"}]}}`,
			annotations, text.Time(time.Now().Add(-lastSuccess)))
	}
	// Of three instances, the last finds the only slot given to another.
	explained := func(cronOperations string) string {
		GinkgoHelper()
		var all []string
		for i, o := range objects(instances(3)) {
			o.Object["metadata"] = map[string]any{"namespace": "shop", "name": o.GetName(), "uid": fmt.Sprint("uid-", i)}
			all = append(all, string(Must(o.MarshalJSON())))
		}
		pol := strings.NewReplacer("  backup: {k8up: {}}\n", "", "maxConcurrent: 2", "maxConcurrent: 1, waves: [{name: all}]").Replace(policyFile)
		answers := map[string]string{
			ourAPI + "maintenancepolicies":                listOf(string(Must(yaml.YAMLToJSON([]byte(pol))))),
			ourAPI + "maintenancefleets":                  listOf(),
			ourAPI + "maintenancerecords":                 listOf(),
			"/apis/db.example.org/v1/postgreses":          listOf(all...),
			"/apis/ops.crossplane.io/v1alpha1/operations": listOf(),
			ticks: cronOperations,
			"/apis/apiextensions.crossplane.io/v1/compositeresourcedefinitions": listOf(),
		}
		return Must(runAgainst(answers, "explain", "shop/db-2", now))
	}

	DescribeTable("names the tick as the reason", func(cronOperations func() string, cause, command string) {
		Expect(explained(cronOperations())).To(And(
			ContainSubstring(": Waiting, NoTick\n"), MatchRegexp(`Tick +Hold +.*`+cause), MatchRegexp(`To unblock it:\n +kubectl .*`+command)))
	},
		Entry("if there is none", func() string { return listOf() }, "no CronOperation runs it", "init -f"),
		Entry("if it is paused", func() string { return listOf(tick(`crossplane.io/paused: "true"`, 0)) },
			"maintenance-postgres.tick.*paused", "patch cronoperation"),
		Entry("if it has stalled", func() string { return listOf(tick("", 24*time.Hour)) },
			"maintenance-postgres.tick.*stalled", "get events"))

	DescribeTable("leaves the reason to the gates", func(cronOperations func() string) {
		Expect(explained(cronOperations())).To(And(ContainSubstring(": Waiting, BudgetFull\n"), Not(ContainSubstring("Tick"))))
	},
		Entry("while the tick runs", func() string { return listOf(tick("", -time.Hour)) }),
		Entry("for someone who may not read ticks", func() string { return "" }))
})
