package pods_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

const (
	comparedFleet  = 100
	minutesInAWeek = 7 * 24 * 60
)

// nodeCPUSeconds is the processor time of all on the node but these specs. The node's cgroup is the root of what they see.
func nodeCPUSeconds() float64 {
	GinkgoHelper()
	own := bench.CPUSecondsOf(os.Getpid())
	if stat, err := os.ReadFile("/sys/fs/cgroup/cpu.stat"); err == nil {
		return Must(strconv.ParseFloat(regexp.MustCompile(`usage_usec (\d+)`).FindStringSubmatch(string(stat))[1], 64))/1e6 - own
	}
	usage := Must(user.Paste(context.Background(), "cat /sys/fs/cgroup/*cpuacct*/cpuacct.usage"))
	return Must(strconv.ParseFloat(strings.TrimSpace(usage), 64))/1e9 - own
}

// A meter measures processor time, less what the node uses anyway.
type meter struct{ restingCores float64 }

func newMeter() meter {
	const rest = time.Minute
	before := nodeCPUSeconds()
	time.Sleep(rest)
	return meter{(nodeCPUSeconds() - before) / rest.Seconds()}
}

func (m meter) during(do func()) (cpuSeconds float64) {
	began, before := time.Now(), nodeCPUSeconds()
	do()
	return nodeCPUSeconds() - before - m.restingCores*time.Since(began).Seconds()
}

// blindCronJobs are what the product replaces, at its cheapest: no backup, no registry and no verification.
func (s *scene) blindCronJobs(version string) {
	GinkgoHelper()
	manifests := []string{`{apiVersion: v1, kind: ServiceAccount, metadata: {name: upgrade}}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: upgrade},
  rules: [{apiGroups: [test.example.org], resources: [widgets], verbs: [get, patch]}]}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: upgrade},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: upgrade}, subjects: [{kind: ServiceAccount, name: upgrade}]}`}
	for i := range comparedFleet {
		manifests = append(manifests, fmt.Sprintf(`
apiVersion: batch/v1
kind: CronJob
metadata: {name: %[1]s}
spec:
  schedule: "0 0 1 1 *"
  jobTemplate:
    spec:
      template:
        spec:
          serviceAccountName: upgrade
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
          containers:
            - name: upgrade
              image: alpine/kubectl:1.34.2
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
              env: [{name: HOME, value: /tmp}]
              command:
                - sh
                - -ec
                - |
                  version=$(kubectl get widget %[1]s -o jsonpath={.spec.version})
                  [ "$version" = %[2]s ] || kubectl patch widget %[1]s --type merge -p '{"spec": {"version": "%[2]s"}}'`, bench.WidgetName(i), version))
	}
	apply(s.name, "%s", strings.Join(manifests, "\n---\n"))
}

// runCronJobs starts a Job from each, as their controller would, but ten at a time, so that the node has room for the pods.
func (s *scene) runCronJobs(ctx context.Context, round string) {
	GinkgoHelper()
	var all batchv1.CronJobList
	Expect(kube.List(ctx, &all, client.InNamespace(s.name))).To(Succeed())
	for batch := range slices.Chunk(all.Items, 10) {
		for _, cron := range batch {
			Expect(kube.Create(ctx, &batchv1.Job{Spec: cron.Spec.JobTemplate.Spec, ObjectMeta: metav1.ObjectMeta{
				Namespace: s.name, Name: cron.Name + "-" + round, Labels: map[string]string{"batch": batch[0].Name + round}}})).To(Succeed())
		}
		Eventually(func() []batchv1.Job {
			var jobs batchv1.JobList
			Expect(kube.List(ctx, &jobs, client.InNamespace(s.name), client.MatchingLabels{"batch": batch[0].Name + round})).To(Succeed())
			return jobs.Items
		}).WithPolling(2 * time.Second).Should(HaveEach(HaveField("Status.Succeeded", int32(1))))
	}
}

// hurry makes the policy's tick and the chart's two CronOperations come at another interval.
func (s *scene) hurry(interval time.Duration) {
	GinkgoHelper()
	schedule := fmt.Sprintf(`{"schedule": "@every %s"}`, interval)
	for _, name := range []string{"function-maintenance.policies", "function-maintenance.calendars"} {
		kubectl("patch", "cronoperation", name, "--type=merge", "--patch", `{"spec": `+schedule+`}`)
	}
	kubectl("patch", "maintenancepolicy", s.name, "--type=merge", "--patch", `{"spec": {"operations": `+schedule+`}}`)
}

// awaitTicks returns once so many more have succeeded.
func (s *scene) awaitTicks(ctx context.Context, count int) {
	GinkgoHelper()
	ticks := &unstructured.UnstructuredList{}
	ticks.SetGroupVersionKind(cluster.GVK(cluster.Operation))
	ours := client.MatchingLabels{pipeline.LabelCronOperation: pipeline.TickName(s.name)}
	Expect(kube.List(ctx, ticks, ours)).To(Succeed())
	stream := Must(kube.Watch(ctx, ticks, ours, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: ticks.GetResourceVersion()}}))
	defer stream.Stop()
	for done := sets.New[string](); done.Len() < count; {
		var event watch.Event
		Eventually(stream.ResultChan()).WithPolling(50 * time.Millisecond).Should(Receive(&event))
		if tick, ok := event.Object.(*cluster.Object); ok && event.Type == watch.Modified {
			if condition, _ := cluster.ConditionOf(tick, "Succeeded"); condition.True() {
				done.Insert(tick.GetName())
			}
		}
	}
}

func compareWithCronJobs(ctx context.Context, f figures.Sheet) {
	s := newScene("compared")
	s.maintainWidgets("7.2.8", "{}")
	s.awaitFleet()
	kubectl("delete", "maintenancepolicy", s.name) // Its fleet stays.
	fleet := bench.Fleet{Client: kube, Name: s.name}
	fleet.Add(0, comparedFleet)
	s.blindCronJobs("7.2.9")
	time.Sleep(30 * time.Second) // The node is still busy with all that.
	m := newMeter()
	f.Note("node_resting_cores", m.restingCores)

	theirs := m.during(func() { s.runCronJobs(ctx, "upgrade") })
	Expect(strings.Fields(s.get("widgets", "{.items[*].spec.version}"))).To(And(HaveLen(comparedFleet), HaveEach("7.2.9")))
	theirWeek := m.during(func() { s.runCronJobs(ctx, "idle") })
	kubectl("--namespace", s.name, "delete", "cronjobs,jobs", "--all")

	upToDate := And(HaveField("UpToDate", int32(comparedFleet)), HaveField("InFlight", int32(0)))
	s.maintainWidgets("7.2.9", "{}")
	const interval, ticks = 3 * time.Second, 40
	s.hurry(interval)
	Eventually(fleet.Counts).Should(upToDate)
	s.awaitTicks(ctx, 5)
	ourWeek := m.during(func() { s.awaitTicks(ctx, ticks) }) / ticks * minutesInAWeek
	s.hurry(time.Minute)

	// At a tick a minute this would take so long that the node's own work drowned ours. The number of ticks is about the same.
	ours := m.during(func() {
		s.maintainWidgets("7.2.10", "{schedule: '@every 5s'}")
		Eventually(fleet.Counts).Should(HaveField("Waiting", BeNumerically(">", 0)))
		Eventually(fleet.Counts).WithTimeout(30 * time.Minute).Should(upToDate)
	})
	Expect(strings.Fields(s.get("widgets", "{.items[*].spec.version}"))).To(HaveEach("7.2.10"))

	f.Note("upgrade_cpu_seconds", ours)
	f.Note("cronjobs_upgrade_cpu_seconds", theirs)
	f.Note("cpu_vs_cronjobs", ours/theirs)
	f.Note("idle_week_cpu_seconds", ourWeek)
	f.Note("cronjobs_idle_week_cpu_seconds", theirWeek)
	f.Note("idle_week_cpu_vs_cronjobs", ourWeek/theirWeek)
}

// The large fleet comes last, because the node takes long to collect it.
var _ = Describe("Benchmarks", Label("bench"), Serial, Ordered, ContinueOnFailure, func() {
	It("upgrading 100 instances and an idle week, against a CronJob for each", Label("cronjobs"), func(ctx SpecContext) {
		compareWithCronJobs(ctx, figures.Open())
	})

	It("the largest fleet under the limits of Crossplane's chart", Label("largest"), func() {
		measureLargestFleet(figures.Open())
	})
})
