package health_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = DescribeTable("A workload's counts after a change", func(kind, spec, status string, verdict plan.Verdict, says string) {
	o := &cluster.Object{}
	manifest := fmt.Appendf(nil, "{apiVersion: apps/v1, kind: %s, metadata: {generation: 2}, spec: {%s}, status: {%s}}", kind, spec, status)
	Expect(utiljson.Unmarshal(Must(yaml.YAMLToJSON(manifest)), &o.Object)).To(Succeed())
	reading := health.Read(health.Subject{Instance: o}, health.Expectation{Changed: v1alpha1.Values{Version: "2"}}, policy.Verify{Conditions: []string{"Ready", "Synced"}, DefaultConditions: true})
	signal := health.Judge(reading.Signals, health.AfterChange)
	Expect(signal).To(And(HaveField("Verdict", verdict), HaveField("Message", ContainSubstring(says))))
},
	Entry("of a Deployment that is rolled out", "Deployment", "replicas: 3", "observedGeneration: 2, replicas: 3, availableReplicas: 3, updatedReplicas: 3", plan.Healthy, ""),
	Entry("of a Deployment whose new pod crashes beside the old ones", "Deployment", "replicas: 3",
		"observedGeneration: 2, replicas: 4, availableReplicas: 3, updatedReplicas: 1", plan.Unhealthy, "3 of 4 pods ready"),
	Entry("of a paused Deployment", "Deployment", "replicas: 3, paused: true", "observedGeneration: 2, replicas: 3, availableReplicas: 3", plan.Unknown, "paused"),
	Entry("of a Deployment whose new pod is refused", "Deployment", "replicas: 1",
		`observedGeneration: 2, replicas: 1, availableReplicas: 1, conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate}]`, plan.Unknown, "FailedCreate"),
	Entry("from before the change", "StatefulSet", "replicas: 3", "observedGeneration: 1, replicas: 3", plan.Unknown, "has not seen"),
	Entry("that no controller has written", "StatefulSet", "", "", plan.Unknown, "has not seen"),
	Entry("of one pod by default", "StatefulSet", "", "observedGeneration: 2", plan.Unhealthy, "0 of 1 pods ready"),
	Entry("of no pods", "StatefulSet", "replicas: 0", "observedGeneration: 2", plan.Unknown, "no pods"),
	Entry("with a pod that a rollback has left stuck", "StatefulSet", "replicas: 3",
		"observedGeneration: 2, replicas: 3, readyReplicas: 2, updatedReplicas: 2, currentRevision: a, updateRevision: a", plan.Unhealthy, "2 of 3 pods ready"),
	Entry("behind a partition", "StatefulSet", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}",
		"observedGeneration: 2, replicas: 3, readyReplicas: 3, updatedReplicas: 1", plan.Unknown, "partition"),
	Entry("under OnDelete, once all pods are replaced", "StatefulSet", "replicas: 1, updateStrategy: {type: OnDelete}",
		"observedGeneration: 2, replicas: 1, readyReplicas: 1, updatedReplicas: 1, currentRevision: a, updateRevision: b", plan.Healthy, ""),
	Entry("of a DaemonSet that is rolled out", "DaemonSet", "", "observedGeneration: 2, desiredNumberScheduled: 2, numberAvailable: 2, updatedNumberScheduled: 2", plan.Healthy, ""),
	Entry("of a DaemonSet with a pod down", "DaemonSet", "", "observedGeneration: 2, desiredNumberScheduled: 2, numberAvailable: 1, updatedNumberScheduled: 1", plan.Unhealthy, "1 of 2"),
)
