package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/names"
)

const benchFleet = 5000

// figures are written to bin/bench.json. Nothing here asserts a speed.
type figures map[string]float64

func (f figures) note(name string, value float64) {
	f[name] = math.Round(value*1000) / 1000
	GinkgoWriter.Printf("%s: %g\n", name, f[name])
	Expect(os.WriteFile(filepath.Join(controlplane.Root(), "bin", "bench.json"), append(must(json.MarshalIndent(f, "", "  ")), '\n'), 0o600)).To(Succeed())
}

func seconds(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

func quantile(samples []float64, q float64) float64 {
	return slices.Sorted(slices.Values(samples))[int(math.Ceil(q*float64(len(samples))))-1]
}

func medianSeconds(do func()) float64 {
	var samples []float64
	for range 5 {
		samples = append(samples, seconds(do))
	}
	return quantile(samples, 0.5)
}

// peakMiB is a process's high-water mark of resident memory. Only Linux tells it.
func peakMiB(pid int) (float64, bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0, false
	}
	return must(strconv.ParseFloat(string(match[1]), 64)) / 1024, true
}

var _ = Describe("Benchmarks", Label("bench"), Ordered, func() {
	f := figures{}
	var s *scene
	BeforeAll(func() {
		s = newScene("bench", widgetPolicy+fmt.Sprintf("schedule: {windows: [%q]}", harness.Window(48*time.Hour)))
		s.addWidgets(benchFleet)
		s.runWithoutTicks(ticksOnly)
	})

	It("tick over 5,000 instances that wait for their window", func() {
		var slowest float64
		for len(list(cluster.Record, client.MatchingLabels{v1alpha1.LabelPolicy: s.name})) < benchFleet {
			slowest = max(slowest, seconds(s.tick))
		}
		f.note("busiest_tick_seconds", slowest)
		s.tick()
		Expect(s.fleet().Reasons).To(Equal(map[v1alpha1.Reason]int32{v1alpha1.ReasonWindowClosed: benchFleet}))

		before := s.versions()
		f.note("idle_tick_seconds", medianSeconds(s.tick))
		after := s.versions()
		maps.DeleteFunc(after, func(key, version string) bool { return before[key] == version })
		f.note("idle_writes", float64(len(after)))
		f.note("list_seconds", medianSeconds(func() {
			list(widget, client.MatchingLabels{"scene": s.name})
			list(cluster.Record, client.MatchingLabels{v1alpha1.LabelPolicy: s.name})
		}))
		if peak, ok := peakMiB(env.Function.PID()); ok {
			f.note("peak_rss_mib", peak)
		}
	})

	It("suspend one of 200 watched instances", func(ctx SpecContext) {
		small := newScene("bench-watch", widgetPolicy+offering("7.2.8"))
		Expect(env.Client.DeleteAllOf(ctx, cluster.Update(widget, "", "", "", ""), client.InNamespace(s.name))).To(Succeed())
		if env.HasControllerManager {
			Expect(env.Client.DeleteAllOf(ctx, &v1alpha1.MaintenanceRecord{}, client.InNamespace(s.name))).To(Succeed())
		}
		small.addWidgets(200)
		small.runWithoutTicks()
		small.tick()
		ofWatch := client.MatchingLabels{"ops.crossplane.io/watchoperation": names.Operation(small.name, "instances")}
		Eventually(func() int { return len(list(cluster.Operation, ofWatch)) }).WithPolling(time.Second).WithTimeout(10 * time.Minute).MustPassRepeatedly(5).Should(BeNumerically("<=", 4))

		shown := make(chan string, 200)
		follow(cluster.Record, map[string]string{v1alpha1.LabelPolicy: small.name}, func(record *cluster.Object) {
			if cluster.String(record, "status", "phase") == string(v1alpha1.PhaseSuspended) {
				shown <- cluster.String(record, "spec", "instance", "name")
			}
		})
		var samples []float64
		for i := range 20 {
			time.Sleep(2 * time.Second)
			samples = append(samples, seconds(func() {
				Expect(env.Patch(ctx, small.newWidget(small.name, widgetName(i)), fmt.Sprintf(`{"metadata": {"annotations": {%q: "true"}}}`, v1alpha1.AnnotationSuspend))).To(Succeed())
				Eventually(shown).WithPolling(time.Millisecond).Should(Receive(Equal(widgetName(i))))
			}))
		}
		f.note("suspend_p95_seconds", quantile(samples, 0.95))
	})
})
