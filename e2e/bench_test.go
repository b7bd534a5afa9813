package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// ofMaintenance matches the requests that maintenance can cause.
const ofMaintenance = `group="(ops.crossplane.io|pkg.crossplane.io|maintenance.fn.crossplane.io|test.example.org)"|resource="events"`

const smallFleet = bench.SmallFleet

var benchFleet = bench.FleetSize

// writesByHand is the least that a tick writes whose Operation is not the CronOperation's. It never learns the cluster's pace.
const writesByHand = 450

// waitingFleet is a scene of widgets whose window is closed. It returns once all have records, with the slowest tick.
func waitingFleet(name string, count int) (*scene, float64) {
	s := newScene(name, widgetPolicy+fmt.Sprintf("schedule: {windows: [%q]}", harness.Window(48*time.Hour)))
	s.addWidgets(count)
	s.runWithoutTicks(ticksOnly)
	return s, s.record(count)
}

// record ticks until each of so many waiting instances has its record, and returns the slowest tick.
func (s *scene) record(count int) (slowest float64) {
	for range count/writesByHand + 2 {
		slowest = max(slowest, seconds(s.tick))
	}
	Expect(s.records()).To(HaveLen(count))
	Expect(s.fleet().Reasons).To(HaveKeyWithValue(v1alpha1.ReasonWindowClosed, BeNumerically(">", count-100)))
	return slowest
}

func (s *scene) patchWidget(i int, patch string) {
	GinkgoHelper()
	Expect(env.Patch(context.Background(), cluster.Update(widget, s.name, widgetName(i), "", ""), patch)).To(Succeed())
}

// suspensions times annotations from the patch to the record, 10 seconds apart.
func (s *scene) suspensions(first, count int) (samples []float64) {
	shown := make(chan string, 1000)
	follow(cluster.Record, map[string]string{v1alpha1.LabelPolicy: s.name}, func(record *cluster.Object) {
		if cluster.String(record, "status", "phase") == string(v1alpha1.PhaseSuspended) {
			shown <- cluster.String(record, "spec", "instance", "name")
		}
	})
	for i := first; i < first+count; i++ {
		time.Sleep(10 * time.Second)
		samples = append(samples, seconds(func() {
			s.patchWidget(i, fmt.Sprintf(`{"metadata": {"annotations": {%q: "true"}}}`, v1alpha1.AnnotationSuspend))
			Eventually(shown).WithPolling(time.Millisecond).WithTimeout(10 * time.Minute).Should(Receive(Equal(widgetName(i))))
		}))
	}
	return samples
}

// watch starts the watches, and notes how long their first Operations take. It returns a count of the pipelines that have run since.
func (s *scene) watch(f figures.Sheet, prefix string, count int, flags ...string) func() int {
	ofWatch := map[string]string{"ops.crossplane.io/watchoperation": names.Operation(s.name, "instances")}
	before, cpu := pipelinesRun(), cpuSeconds()
	ended := func() int { return pipelinesRun() - before }
	f.Note(prefix+"_seconds", seconds(func() {
		s.runWithoutTicks(flags...)
		Eventually(ended).WithPolling(time.Second).WithTimeout(time.Hour).Should(BeNumerically(">=", count))
	}))
	f.Note(prefix+"_operations", float64(ended()))
	f.Note(prefix+"_cpu_seconds", cpuSeconds()-cpu)
	// It has settled once its Operations are collected.
	Eventually(func() int { return len(list(cluster.Operation, client.MatchingLabels(ofWatch), client.Limit(10))) }).
		WithPolling(2 * time.Second).WithTimeout(time.Hour).MustPassRepeatedly(5).Should(BeNumerically("<=", 4))
	return ended
}

// churn changes the status of one widget each second, outside the narrowed watch, while some others are suspended.
func (s *scene) churn(f figures.Sheet, prefix string, ended func() int, first int) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		defer GinkgoRecover()
		for i := 0; ; i++ {
			select {
			case <-stop:
				return
			case <-time.After(time.Second):
				s.patchWidget(benchFleet-1-i%100, fmt.Sprintf(`{"status": {"seen": "%s-%d"}}`, prefix, i))
			}
		}
	}()
	var samples []float64
	before, cpu := ended(), cpuSeconds()
	took := seconds(func() { samples = s.suspensions(first, 5) })
	close(stop)
	<-stopped
	f.Note(prefix+"_operations_per_second", float64(ended()-before)/took)
	f.Note(prefix+"_cores", (cpuSeconds()-cpu)/took)
	f.Note(prefix+"_suspend_max_seconds", slices.Max(samples))
}

var _ = Describe("Benchmarks", Label("bench"), Serial, Ordered, ContinueOnFailure, func() {
	var f figures.Sheet
	BeforeAll(func() { f = figures.Open() })

	It("a tick and a hotfix over 500 instances", Label("ticks"), func() {
		noteMemory(f, "crossplane_rss_before_mib", env.Crossplane, "VmRSS")
		s, _ := waitingFleet("small", smallFleet)
		f.Note("instance_bytes", float64(len(Must(list(widget, client.Limit(1))[0].MarshalJSON()))))
		f.Note("idle_tick_500_seconds", profileTicks(f, "idle_tick_500", 9, s.tick))

		ticks := tally(cluster.Operation, map[string]string{pipeline.LabelCronOperation: pipeline.TickName(s.name)}, succeeded)
		s.run(ticksOnly, "--schedule", "@every 2s")
		Eventually(ticks).Should(BeNumerically(">=", 2))
		// The check of calendars has requests of its own, and this puts its next run off for a minute.
		Expect(env.AwaitCalendars(context.Background())).To(Succeed())
		first, before := ticks(), requests(ofMaintenance)
		Eventually(ticks).Should(BeNumerically(">=", first+10))
		perTick := (requests(ofMaintenance) - before) / float64(ticks()-first)
		f.Note("requests_per_idle_tick", perTick)
		f.Note("requests_per_idle_week", perTick*7*24*60)

		written := tally(widget, map[string]string{"scene": s.name}, func(o *cluster.Object) bool { return cluster.String(o, "spec", "version") == "7.2.10" })
		done := tally(cluster.Record, map[string]string{v1alpha1.LabelPolicy: s.name}, func(o *cluster.Object) bool { return cluster.Field(o, "status", "history") != nil })
		applies := requests(ofMaintenance, `verb="APPLY"`)
		hotfix := seconds(func() {
			cli("hotfix", s.name, "--version", "7.2.10", "--skip", "Window", "--concurrency", "100%", "--reason", "benchmark")
			Eventually(written).WithPolling(10 * time.Millisecond).WithTimeout(5 * time.Minute).Should(Equal(smallFleet))
		})
		Eventually(done).WithTimeout(5 * time.Minute).Should(Equal(smallFleet))
		Eventually(s.fleet).Should(And(HaveField("Slots", BeEmpty()), HaveField("Counts.UpToDate", int32(smallFleet))))
		f.Note("writes_per_upgrade", (requests(ofMaintenance, `verb="APPLY"`)-applies)/smallFleet)

		Expect(env.Unmaintain(context.Background(), s.name)).To(Succeed())
		version := 10
		patches := medians(3, func() {
			version++
			for i := range smallFleet {
				s.patchWidget(i, fmt.Sprintf(`{"spec": {"version": "7.2.%d"}}`, version))
			}
		})[0]
		f.Note("hotfix_seconds", hotfix)
		f.Note("patch_seconds", patches)
		f.Note("hotfix_vs_patch", hotfix/patches)
	})

	Describe("over 5,000 instances", func() {
		var s *scene
		BeforeAll(func() {
			var slowest float64
			s, slowest = waitingFleet("bench", benchFleet)
			f.Note("busiest_tick_seconds", slowest)
		})

		It("an idle tick", Label("ticks"), func(ctx SpecContext) {
			before := requests(ofMaintenance, `verb="APPLY"`)
			profileTicks(f, "idle_tick", 3, s.tick)
			noteMemory(f, "crossplane_peak_rss_mib", env.Crossplane, "VmHWM")
			bare := Must(dynamic.NewForConfig(env.Config))
			times := medians(7, s.tick, s.floor(ctx), func() {
				Must(bare.Resource(cluster.GVK(widget).GroupVersion().WithResource("widgets")).List(ctx, metav1.ListOptions{LabelSelector: "scene=" + s.name}))
				Must(bare.Resource(v1alpha1.GroupVersion.WithResource("maintenancerecords")).List(ctx, metav1.ListOptions{LabelSelector: v1alpha1.LabelPolicy + "=" + s.name}))
			})
			f.Note("idle_writes", requests(ofMaintenance, `verb="APPLY"`)-before)
			f.Note("idle_tick_seconds", times[0])
			f.Note("floor_seconds", times[1])
			f.Note("list_seconds", times[2])
			f.Note("idle_vs_floor", times[0]/times[1])
			f.Note("idle_vs_list", times[0]/times[2])
			f.Note("growth_time", times[0]/f["idle_tick_500_seconds"])
			noteMemory(f, "peak_rss_mib", env.Function, "VmHWM")
			Expect(f).To(HaveKeyWithValue("idle_writes", 0.0))
		})

		It("a watch that is narrowed to 100", Label("watches"), func() {
			for i := range 100 {
				s.patchWidget(i, `{"metadata": {"labels": {"watched": "true"}}}`)
			}
			s.churn(f, "narrow_churn", s.watch(f, "narrow_burst", 100, "--watch-labels", "watched=true"), 0)
			Expect(env.Client.DeleteAllOf(context.Background(), &opsv1alpha1.WatchOperation{}, client.MatchingLabels{v1alpha1.LabelPolicy: s.name})).To(Succeed())
			Eventually(func() []cluster.Object {
				return list(v1alpha1.TypeRef{APIVersion: cluster.Operation.APIVersion, Kind: "WatchOperation"})
			}).Should(BeEmpty())
		})

		It("a watch over all", Label("watches"), func() {
			DeferCleanup(env.Client.DeleteAllOf, &opsv1alpha1.WatchOperation{}, client.MatchingLabels{v1alpha1.LabelPolicy: s.name})
			ended := s.watch(f, "watch_burst", benchFleet)
			noteMemory(f, "watch_burst_crossplane_peak_rss_mib", env.Crossplane, "VmHWM")
			f.Note("suspend_p95_seconds", quantile(s.suspensions(200, 20), 0.95))
			s.churn(f, "watch_churn", ended, 300)
		})
	})
})
