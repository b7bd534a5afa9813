package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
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
	for _, operation := range pipeline.InCluster(Must(policy.Compile(s.name, stored.Spec)), nil, true) {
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

var _ = Describe("The defaults, over 5,000 instances with full histories", Label("bench", "defaults"), Serial, func() {
	It("cost little while there is nothing to do, and fit Crossplane's limits", func(ctx SpecContext) {
		f := newFigures()
		s, _ := waitingFleet("defaults", benchFleet)
		s.fillHistories()
		s.useOperations("{schedule: '@every 8760h'}")
		// A tick ends early only if it finds an Operation of the CronOperation, whose steps are all ours.
		s.tryTickWith(map[string]string{v1alpha1.LabelPolicy: s.name, pipeline.LabelCronOperation: pipeline.TickName(s.name)})
		s.fullPass()
		floor := s.floor(ctx)
		// The floor's function runs in this process.
		cpu := func(do func()) float64 {
			used := func() float64 { return cpuSecondsOf(env.Crossplane, env.Function) + cpuSecondsOfPID(os.Getpid()) }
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
		f.note("full_seconds", quantile(full, 0.5))
		f.note("full_floor_seconds", quantile(floors, 0.5))
		f.note("full_vs_floor", quantile(full, 0.5)/quantile(floors, 0.5))
		f.note("idle_hour_cpu_seconds", hour)
		f.note("floor_hour_cpu_seconds", floorCPU/float64(len(floors))*60)
		f.note("idle_hour_vs_floor", hour/(floorCPU/float64(len(floors))*60))
		f.noteMemory("full_peak_rss_mib", env.Function, "VmHWM")

		By("restarting Crossplane with what its chart sets")
		env.Crossplane.SetEnv("GOMEMLIMIT=1024MiB", "GOMAXPROCS=1")
		DeferCleanup(func(ctx SpecContext) {
			env.Crossplane.SetEnv("GOMEMLIMIT=off", "GOMAXPROCS=")
			Expect(env.Crossplane.Restart(ctx)).To(Succeed())
		})
		Expect(env.Crossplane.Restart(ctx)).To(Succeed())
		f.note("limited_full_seconds", medians(3, s.fullPass)[0])
		f.noteMemory("crossplane_peak_mib", env.Crossplane, "VmHWM")
	})
})
