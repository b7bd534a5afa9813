package cli_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = Describe("A restore beside an instance", func() {
	It("is named by restore --wait", func() {
		const operations = "/apis/ops.crossplane.io/v1alpha1/operations"
		operation := `{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation,
  status: {conditions: [{type: Succeeded, status: "True"}], pipeline: [{step: report, output: {request: {name: copy, covered: 1}}}]}}`
		out, err := runAgainst(map[string]string{
			ourAPI + "maintenancepolicies": "{apiVersion: v1, kind: List, items: [" + string(Must(yaml.YAMLToJSON([]byte(policyFile)))) + "]}",
			operations:                     operation,
			operations + "/maintenance-postgres.request-copy": operation,
			ourAPI + "maintenancefleets/postgres": `{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet,
  status: {requests: [{name: copy, expires: "2999-01-01", restore: {}, progress: {succeeded: 1}}]}}`,
			ourAPI + "namespaces/shop/maintenancerecords/postgres.db": recordWith(`history: [{kind: Restore, requestedBy: request/other, message: not this one},
  {kind: Restore, requestedBy: request/copy, outcome: Succeeded, message: restored backup b into Cluster shop/restore-db-1}]`),
		}, "restore", "postgres", "shop/db", "--name", "copy", "--wait")
		Expect(err).NotTo(HaveOccurred())
		Expect(out).To(HaveSuffix("restored backup b into Cluster shop/restore-db-1\n"))
	})

	It("that has failed is counted by status", func() {
		record := recordWith(`phase: UpToDate, history: [{kind: Restore, outcome: Failed, finishedAt: "2999-01-01T00:00:00Z", message: the copy is unrecoverable}]`)
		Expect(output(policyFile+"---\n"+record, "status")).To(And(ContainSubstring("1 failed restore"), MatchRegexp("shop/db +RestoreFailed +the copy is unrecoverable")))
	})
})
