package pods_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maintainWidgets applies a policy with every default but the canary, whose hour no benchmark can wait for.
func (s *scene) maintainWidgets(latest, operations string) {
	GinkgoHelper()
	apply("", "%s", bench.PlainCRD("test.example.org", bench.Widget.Kind, "widgets"))
	apply("", `
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: %[1]s}
spec:
  operations: %[3]s
  instances: {apiVersion: test.example.org/v1, kind: Widget, selector: {matchLabels: {scene: %[1]s}}}
  schedule: {always: true}
  version: {fieldPath: spec.version, source: {list: [{version: %[2]s}]}}
  verify: {stableFor: 0s, checks: [{name: written, expression: "instance.spec.version == target.version"}]}
  rollout: {waves: [{name: all}]}`, s.name, latest, operations)
	shell("kubectl maintenance role " + s.name + " | kubectl apply -f -")
}

// awaitFleet comes before the records are made. Records with a past and no fleet would mean that it was lost.
func (s *scene) awaitFleet() {
	GinkgoHelper()
	Eventually(s.fleet).Should(HaveField("Budget", BeNumerically(">", 0)))
}

// peakOf is the highest memory of the process whose command line has a text. The node's processes are the specs' neighbours.
func peakOf(command string) (mib float64) {
	for _, path := range Must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if line, _ := os.ReadFile(path); bytes.Contains(line, []byte(command)) {
			each, _ := bench.MemoryOf(Must(strconv.Atoi(filepath.Base(filepath.Dir(path)))), "VmHWM")
			mib = max(mib, each)
		}
	}
	return mib
}

// killed names a pod of Crossplane or of a function that has been started again by the kubelet.
func killed() error {
	var pods corev1.PodList
	Expect(kube.List(context.Background(), &pods, client.InNamespace(crossplaneNamespace))).To(Succeed())
	for _, pod := range pods.Items {
		for _, container := range pod.Status.ContainerStatuses {
			if last := container.LastTerminationState.Terminated; last != nil {
				return errors.New(pod.Name + " has ended: " + last.Reason)
			}
		}
	}
	return nil
}

func restartCrossplane() {
	GinkgoHelper()
	kubectl("--namespace", crossplaneNamespace, "delete", "pod", "--selector", "app=crossplane")
}

func measureLargestFleet(f figures.Sheet) {
	s, step := newScene("large"), bench.FleetSize/2
	s.maintainWidgets("7.2.10", "{}")
	DeferCleanup(func() {
		kubectl("delete", "maintenancepolicy", s.name)
		restartCrossplane()
	})
	fleet := bench.Fleet{Client: kube, Name: s.name}
	s.awaitFleet()
	f.Note("fleet_within_1gib", 0)
	for have, size := 0, bench.FleetSize; size <= min(3*bench.FleetSize, plan.MaxInstances); have, size = size, size+step {
		fleet.Add(have, size)
		var crossplane, function float64
		err := fleet.RollThroughRestart(size, restartCrossplane, func() error {
			crossplane, function = max(crossplane, peakOf("core\x00start")), max(function, peakOf("function-maintenance\x00"))
			return killed()
		})
		if err != nil {
			GinkgoWriter.Printf("at %d instances: %v\n", size, err)
			return
		}
		f.Note("fleet_within_1gib", float64(size))
		f.Note(fmt.Sprintf("pod_crossplane_peak_%d_mib", size), crossplane)
		f.Note(fmt.Sprintf("pod_function_peak_%d_mib", size), function)
	}
}
