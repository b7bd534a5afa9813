package files_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/files"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = Describe("A policy in a file", func() {
	It("has text where the API has strings, and keeps its other numbers and booleans", func() {
		spec := Must(files.Read([]string{"-"}, strings.NewReader(`
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: postgres, generation: 3}
spec:
  version: {parts: 2, exclude: [16.10]}
  rollout: {maxConcurrent: 2, haltAfter: 1, slowStart: yes, approve: [{target: 17}]}
  backup: {k8up: {stop: {value: {replicas: 0}}}}
  verify: {smokeTest: {spec: {backoffLimit: 0}}}
`))).Policies[0].Spec
		Expect(spec.Version.Exclude).To(ConsistOf("16.10"))
		Expect(spec.Rollout.Approve).To(ConsistOf(HaveField("Target", "17")))
		Expect(spec.Rollout.MaxConcurrent.IntVal).To(BeEquivalentTo(2))
		Expect(spec.Backup.K8up.Stop.Value.Raw).To(MatchJSON(`{"replicas": 0}`))
		Expect(spec.Verify.SmokeTest.Spec.Raw).To(MatchJSON(`{"backoffLimit": 0}`))
	})
})
