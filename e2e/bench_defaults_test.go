package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// useOperations gives a scene the Operations that the chart would make for it.
func (s *scene) useOperations(operations string) {
	GinkgoHelper()
	s.edit("operations: " + operations)
	stored := &v1alpha1.MaintenancePolicy{}
	Expect(yaml.Unmarshal([]byte(s.policy()), stored)).To(Succeed())
	for _, operation := range pipeline.InCluster(Must(policy.Compile(s.name, stored.Spec)), nil, true, pipeline.Share{}) {
		apply("%s", Must(json.Marshal(Must(pipeline.Manifest(operation)).Object)))
	}
}

// fullPass changes the fleet, so that the tick must read everything.
func (s *scene) fullPass() {
	GinkgoHelper()
	Expect(env.Patch(context.Background(), cluster.Update(cluster.Fleet, "", s.name, "", ""),
		fmt.Sprintf(`{"metadata": {"annotations": {"benchmark": "%d"}}}`, time.Now().UnixNano()))).To(Succeed())
	out, _ := report.OutputOf(s.tryTick())
	Expect(out.Counts.Instances).To(BeEquivalentTo(benchFleet))
}

// underChartLimits restarts Crossplane with what its chart sets, until the spec ends. No cgroup kills it here.
func underChartLimits(ctx context.Context) {
	GinkgoHelper()
	env.Crossplane.SetEnv("GOMEMLIMIT=1024MiB", "GOMAXPROCS=1")
	DeferCleanup(func(ctx SpecContext) {
		env.Crossplane.SetEnv("GOMEMLIMIT=off", "GOMAXPROCS=")
		Expect(env.Crossplane.Restart(ctx)).To(Succeed())
	})
	Expect(env.Crossplane.Restart(ctx)).To(Succeed())
}

var _ = Describe("The defaults, over 5,000 instances with full histories", Label("bench", "defaults"), Serial, Ordered, func() {
	var f figures.Sheet
	var s *scene
	BeforeAll(func() {
		f, s = figures.Open(), newScene("defaults", widgetPolicy+fmt.Sprintf("schedule: {windows: [%q]}\nrollout: null", harness.Window(48*time.Hour)))
		s.runWithoutTicks(ticksOnly)
		s.tick() // Records with a past and no fleet would mean that it was lost.
		bench.Fleet{Client: env.Client, Name: s.name, Unpacked: true}.Add(0, benchFleet)
		s.useOperations("{schedule: '@every 8760h'}")
	})

	It("pack the histories that an earlier release has stored, and lose nothing", func(ctx SpecContext) {
		before := s.records()
		underChartLimits(ctx)
		Eventually(func() int {
			out, _ := report.OutputOf(s.tryTick())
			return out.Writes
		}).WithTimeout(time.Hour).Should(BeZero())
		noteMemory(f, "crossplane_unpacked_peak_mib", env.Crossplane, "VmHWM")
		for name, record := range s.records() {
			Expect(record.Status.History).To(Equal(before[name].Status.History))
		}
		Expect(list(cluster.Record, client.InNamespace(s.name))).To(HaveEach(HaveField("Object", HaveKeyWithValue("status", HaveKey("packed")))))
	})

	It("cost little while there is nothing to do", func(ctx SpecContext) {
		// A tick ends early only if it finds an Operation of the CronOperation, whose steps are all ours.
		s.tryTickWith(map[string]string{v1alpha1.LabelPolicy: s.name, pipeline.LabelCronOperation: pipeline.TickName(s.name)})
		s.fullPass()
		floor := s.floor(ctx)
		// The floor's function runs in this process.
		cpu := func(do func()) float64 {
			used := func() float64 { return cpuSecondsOf(env.Crossplane, env.Function) + bench.CPUSecondsOf(os.Getpid()) }
			before := used()
			do()
			return used() - before
		}

		// An idle hour is six full passes, each followed by nine ticks that end early.
		var full, floors []float64
		var hour, floorCPU float64
		for range 6 {
			hour += cpu(func() {
				full = append(full, seconds(s.fullPass))
				for range 9 {
					out, _ := report.OutputOf(s.tryTick())
					Expect(out.Idle).To(BeTrue())
				}
			})
			floorCPU += cpu(func() { floors = append(floors, seconds(floor), seconds(floor)) })
		}
		f.Note("full_seconds", quantile(full, 0.5))
		f.Note("full_floor_seconds", quantile(floors, 0.5))
		f.Note("full_vs_floor", quantile(full, 0.5)/quantile(floors, 0.5))
		f.Note("idle_hour_cpu_seconds", hour)
		f.Note("floor_hour_cpu_seconds", floorCPU/float64(len(floors))*60)
		f.Note("idle_hour_vs_floor", hour/(floorCPU/float64(len(floors))*60))
		noteMemory(f, "full_peak_rss_mib", env.Function, "VmHWM")
	})

	It("fit Crossplane's limits through a rollout and a restart", func(ctx SpecContext) {
		underChartLimits(ctx)
		f.Note("limited_full_seconds", medians(3, s.fullPass)[0])
		noteMemory(f, "crossplane_waiting_peak_mib", env.Crossplane, "VmHWM")
		said := cli("doctor", s.name)
		estimate := Must(strconv.ParseFloat(regexp.MustCompile(`memory: about (\d+) MiB`).FindStringSubmatch(said)[1], 64))
		f.Note("doctor_estimate_mib", estimate)
		var peak float64
		notePeak := func() error {
			mib, _ := bench.MemoryOf(env.Crossplane.PID(), "VmHWM")
			peak = max(peak, mib)
			return env.Err()
		}
		s.set("schedule: {always: true}")
		s.useOperations("{schedule: '@every 1m'}")
		restart := func() { Expect(env.Crossplane.Restart(ctx)).To(Succeed()) }
		Expect(bench.Fleet{Client: env.Client, Name: s.name}.RollThroughRestart(benchFleet, restart, notePeak)).To(Succeed())
		f.Note("crossplane_peak_mib", peak)
		f.Note("doctor_vs_peak", estimate/peak)
	})
})
