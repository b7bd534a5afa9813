package e2e_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// benchTasks are the names of fourOfEach's tasks. All but the last come weekly.
var benchTasks = []string{"vacuum", "reindex", "analyze", "certificate"}

func fourOfEach() string {
	var settings, tasks []string
	for i, name := range benchTasks {
		settings = append(settings, fmt.Sprintf(
			"{name: %[1]s, desired: instance.spec.parameters.%[1]s, fieldPath: spec.applied.%[1]s, running: instance.status.%[1]s}",
			fmt.Sprintf("setting%02d", i)))
		tasks = append(tasks, "{name: "+name+", every: 7d, job: {spec: {template: {spec: {containers: [{name: task, image: psql}]}}}}}")
	}
	const expiry = "timestamp(instance.metadata.creationTimestamp) + duration('2160h')"
	tasks[len(tasks)-1] = fmt.Sprintf(`{name: certificate, when: "%[1]s - now < duration('720h')", deadline: %[1]q,
  set: {fieldPath: spec.restartedAt, value: "${string(now)}"}}`, expiry)
	return fmt.Sprintf("settings: [%s]\ntasks: [%s]", strings.Join(settings, ", "), strings.Join(tasks, ", "))
}

// afterTasks gives the first widget's record one run of each task. Only a policy with tasks keeps their turns.
func (s *scene) afterTasks() {
	GinkgoHelper()
	at, record := metav1.NewTime(time.Now().Add(-time.Hour)), s.records()[widgetName(0)]
	record.Status.Tasks = nil
	for _, name := range benchTasks {
		record.Status.History = append(record.Status.History, v1alpha1.PastRun{FinishedAt: at, Outcome: v1alpha1.OutcomeSucceeded,
			Message: "the task " + name + " is done, and the instance is healthy",
			RunSummary: v1alpha1.RunSummary{ID: names.Hash(record.Name, name), Kind: v1alpha1.RunTask, StartedAt: at, WrittenAt: &at,
				RequestedBy: v1alpha1.BySchedule, To: v1alpha1.Values{Task: name},
				Phases: []v1alpha1.PhaseStart{{Phase: v1alpha1.PhaseApplying, At: at}, {Phase: v1alpha1.PhaseVerifying, At: at}}}})
		if s.spec["tasks"] != nil {
			record.Status.Tasks = append(record.Status.Tasks, v1alpha1.TaskStatus{Name: name, SucceededAt: &at})
		}
	}
	Expect(env.Client.Update(context.Background(), &record)).To(Succeed())
}

var observedGenerations = regexp.MustCompile(`"observedGeneration":\d+`)

// multiply copies the only widget and its record, with their managed fields. That takes half the writes that the ticks would need.
func (s *scene) multiply(count int) {
	GinkgoHelper()
	instance, record := &list(widget, client.InNamespace(s.name))[0], &list(cluster.Record, client.InNamespace(s.name))[0]
	create := func(original *cluster.Object, pairs ...string) (*cluster.Object, error) {
		manifest := strings.NewReplacer(pairs...).Replace(string(Must(original.MarshalJSON())))
		o := &cluster.Object{}
		if err := o.UnmarshalJSON([]byte(observedGenerations.ReplaceAllString(manifest, `"observedGeneration":1`))); err != nil {
			return nil, err
		}
		o.SetUID("")
		o.SetResourceVersion("")
		return o, env.Client.Create(context.Background(), o)
	}
	var group errgroup.Group
	group.SetLimit(8)
	for i := 1; i < count; i++ {
		group.Go(func() error {
			copied, err := create(instance, widgetName(0), widgetName(i))
			if err == nil {
				_, err = create(record, widgetName(0), widgetName(i), string(instance.GetUID()), string(copied.GetUID()))
			}
			return err
		})
	}
	Expect(group.Wait()).To(Succeed())
}

func writesSoFar() float64 { return requests(ofMaintenance, `verb="APPLY"`) }

// settle ticks until two ticks in a row write nothing.
func (s *scene) settle() {
	GinkgoHelper()
	Eventually(func() float64 {
		before := writesSoFar()
		s.tick()
		return writesSoFar() - before
	}).WithTimeout(20 * time.Minute).MustPassRepeatedly(2).Should(BeZero())
}

var _ = Describe("Four settings and four tasks, over 5,000 instances", Label("bench", "upkeep"), Serial, func() {
	It("add little to a full pass, which writes nothing", func() {
		f := figures.Open()
		without, _ := waitingFleet("no-upkeep", 1)
		with, _ := waitingFleet("upkeep", 1)
		with.set(fourOfEach())
		for _, s := range []*scene{with, without} {
			By("filling the scene " + s.name)
			s.afterTasks()
			s.runWithoutTicks(ticksOnly)
			s.settle()
			s.multiply(benchFleet)
			s.settle()
			out, _ := report.OutputOf(s.tryTick())
			Expect(out.Idle).To(BeFalse())
			Expect(out.Counts.Instances).To(BeEquivalentTo(benchFleet))
			Expect(s.records()).To(HaveEach(HaveField("Status", And(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonWindowClosed),
				HaveField("History", HaveLen(4)), HaveField("Pending", BeEmpty())))))
		}
		Expect(with.records()).To(HaveEach(HaveField("Status.Tasks", And(HaveLen(4),
			HaveEach(And(HaveField("SucceededAt", Not(BeNil())), HaveField("DueSince", BeNil()), HaveField("Unreadable", BeEmpty())))))))
		for _, w := range list(widget, client.InNamespace(with.name)) {
			Expect(cluster.Field(&w, "spec", "applied")).To(HaveLen(4), w.GetName())
		}

		before := writesSoFar()
		compare(f, "upkeep", unchanged(with), unchanged(without))
		f.Note("upkeep_idle_writes", writesSoFar()-before)
		Expect(f).To(HaveKeyWithValue("upkeep_idle_writes", 0.0))
	})
})
