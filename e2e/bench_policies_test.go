package e2e_test

import (
	"context"
	"fmt"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// instancesOfTeam is how many widgets each policy has. The first of them is behind.
const instancesOfTeam = 3

// policiesWith counts the policies that have had an object of which something is true. Label names an object's policy.
func policiesWith(t v1alpha1.TypeRef, label string, is func(*cluster.Object) bool) func() int {
	var mu sync.Mutex
	seen := sets.New[string]()
	follow(t, nil, func(o *cluster.Object) {
		mu.Lock()
		defer mu.Unlock()
		if name := o.GetLabels()[label]; name != "" && is(o) {
			seen.Insert(name)
		}
	})
	return func() int {
		mu.Lock()
		defer mu.Unlock()
		return seen.Len()
	}
}

func isTick(op *cluster.Object) bool {
	steps, _ := cluster.Field(op, "spec", "pipeline").([]any)
	return op.GetLabels()[pipeline.LabelCronOperation] != "" && len(steps) == len(pipeline.Kinds)
}

// addTeam creates a namespace with widgets, and returns their policy.
func addTeam(ctx context.Context, name string) (*cluster.Object, error) {
	s := &scene{name: name}
	s.set(basePolicy)
	s.set(widgetPolicy + "operations: {}")
	if err := env.Client.Create(ctx, cluster.Update(v1alpha1.TypeRef{APIVersion: "v1", Kind: "Namespace"}, "", name, "", "")); err != nil {
		return nil, err
	}
	for i := range instancesOfTeam {
		o := s.newWidget(name, widgetName(i))
		if i > 0 {
			cluster.Set(o, "7.2.10", "spec", "version")
		}
		if err := env.Client.Create(ctx, o); err != nil {
			return nil, err
		}
	}
	policy := &cluster.Object{}
	return policy, yaml.Unmarshal([]byte(s.policy()), policy)
}

var _ = Describe("500 policies for one kind, applied at once", Label("bench", "policies"), Serial, func() {
	It("all get their Operations from the chart, tick, and upgrade their instance", func(ctx SpecContext) {
		f, count := figures.Open(), min(benchFleet, 5000)/10
		onEmptyCluster(ctx)
		installCRD("test.example.org", "Widget", "widgets")
		apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: widgets, labels: {%s: "true"}},
  rules: [{apiGroups: [test.example.org], resources: [widgets], verbs: [get, list, watch, patch]}]}`, controlplane.AggregateLabel)
		Expect(env.PreinstallChart(ctx)).To(Succeed())
		By("restarting Crossplane with what its chart sets")
		env.Crossplane.SetEnv("GOMEMLIMIT=1024MiB", "GOMAXPROCS=1")
		Expect(env.Crossplane.Restart(ctx)).To(Succeed())

		policies := make([]*cluster.Object, count)
		inParallel := func(do func(i int) error) {
			var group errgroup.Group
			group.SetLimit(8)
			for i := range count {
				group.Go(func() error { return do(i) })
			}
			Expect(group.Wait()).To(Succeed())
		}
		inParallel(func(i int) (err error) {
			policies[i], err = addTeam(ctx, fmt.Sprintf("team-%03d", i))
			return err
		})
		ticked := func(op *cluster.Object) bool { return isTick(op) && succeeded(op) }
		ticks := tally(cluster.Operation, nil, ticked)
		stages := []struct {
			figure string
			done   func() int
		}{
			{"policies_have_operations_seconds", policiesWith(cluster.CronOperation, v1alpha1.LabelPolicy,
				func(*cluster.Object) bool { return true })},
			{"policies_have_ticked_seconds", policiesWith(cluster.Operation, pipeline.LabelCronOperation, ticked)},
			{"policies_have_upgraded_seconds", policiesWith(cluster.Record, v1alpha1.LabelPolicy, func(record *cluster.Object) bool {
				return cluster.String(record, "spec", "instance", "name") == widgetName(0) &&
					cluster.String(record, "status", "phase") == string(v1alpha1.PhaseUpToDate) &&
					cluster.String(record, "status", "version", "current") == "7.2.10"
			})},
			{"policies_are_idle_seconds", tally(cluster.Fleet, nil, func(fleet *cluster.Object) bool {
				return cluster.Has(fleet, int64(instancesOfTeam), "status", "counts", "upToDate") && cluster.Field(fleet, "status", "slots") == nil
			})},
		}

		processes := map[string]*machine.Process{"crossplane": env.Crossplane, "api_server": env.APIServer, "function": env.Function}
		began, told := time.Now(), time.Now()
		inParallel(func(i int) error { return env.Client.Create(ctx, policies[i]) })
		for _, stage := range stages {
			Eventually(func() int {
				if time.Since(told) > 30*time.Second {
					told = time.Now()
					memory, _ := bench.MemoryOf(env.Crossplane.PID(), "VmRSS")
					GinkgoWriter.Printf("after %.0f s: %d have Operations, %d have ticked, %d have upgraded, %d are idle; %d ticks; "+
						"Crossplane has used %.0f s and has %.0f MiB, the API server %.0f s, the function %.0f s\n",
						time.Since(began).Seconds(), stages[0].done(), stages[1].done(), stages[2].done(), stages[3].done(), ticks(),
						cpuSecondsOf(env.Crossplane), memory, cpuSecondsOf(env.APIServer), cpuSecondsOf(env.Function))
				}
				return stage.done()
			}).WithPolling(time.Second).WithTimeout(time.Hour).Should(Equal(count))
			f.Note(stage.figure, time.Since(began).Seconds())
		}
		for _, o := range list(widget) {
			Expect(cluster.String(&o, "spec", "version")).To(Equal("7.2.10"), o.GetNamespace())
		}

		By("letting each policy tick once more, with nothing to do")
		before, ticksBefore, idleSince := map[string]float64{}, ticks(), time.Now()
		for name, process := range processes {
			before[name] = cpuSecondsOf(process)
		}
		Eventually(ticks).WithPolling(time.Second).WithTimeout(time.Hour).Should(BeNumerically(">=", ticksBefore+count))
		minutes, idleTicks := time.Since(idleSince).Minutes(), float64(ticks()-ticksBefore)
		f.Note("policies", float64(count))
		f.Note("policies_idle_ticks_per_minute", idleTicks/minutes)
		for name, process := range processes {
			used := cpuSecondsOf(process) - before[name]
			f.Note("policies_idle_minute_"+name+"_cpu_seconds", used/minutes)
			f.Note("policies_500_idle_ticks_"+name+"_cpu_seconds", used/idleTicks*500)
		}
		noteMemory(f, "policies_crossplane_peak_mib", env.Crossplane, "VmHWM")
		noteMemory(f, "policies_function_peak_mib", env.Function, "VmHWM")
	})
})
