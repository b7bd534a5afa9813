package pods_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
)

const (
	databases = "databases.platform.example.org"
	// withoutVersion is a patch for a policy that has only settings and tasks.
	withoutVersion = "version: null"
	vacuumCount    = "select vacuum_count from pg_stat_user_tables where relname = 'numbers'"
)

// inWindow is a patch that leaves the policy one window.
func inWindow(window string) string {
	return fmt.Sprintf("schedule: {always: null, windows: [%q]}", window)
}

func outsideWindow() string { return inWindow(harness.Window(48 * time.Hour)) }

func openingAt(opens time.Time) string { return inWindow(opens.UTC().Format("Mon 15:04:05") + "+2h") }

// ask is for Eventually.
func (db postgreSQL) ask(query string) func() (string, error) {
	return func() (answer string, err error) {
		err = db.QueryRowContext(context.Background(), query).Scan(&answer)
		return answer, err
	}
}

func (db postgreSQL) expect(query, answer string) {
	GinkgoHelper()
	Eventually(db.ask(query)).WithTimeout(20*time.Second).Should(Equal(answer), query)
}

// told is the messages of an instance's Events with one reason, and is for Eventually.
func (s *scene) told(instance, reason string) func() string {
	return func() string {
		return kubectl("--namespace", s.name, "get", "events", "--field-selector", "involvedObject.name="+instance+",reason="+reason,
			"--output=jsonpath={.items[*].message}")
	}
}

// haveRuns matches a history by kind and outcome, the newest first.
func haveRuns(runs ...string) OmegaMatcher {
	return WithTransform(func(s v1alpha1.RecordStatus) (got []string) {
		for _, run := range s.History {
			got = append(got, fmt.Sprint(run.Kind, " ", run.Outcome))
		}
		return got
	}, Equal(runs))
}

// expectRuns fails as soon as the history is long enough to tell.
func (s *scene) expectRuns(instance string, runs ...string) {
	GinkgoHelper()
	Eventually(func() int { return len(s.status(instance)().History) }).Should(BeNumerically(">=", len(runs)))
	Expect(s.status(instance)()).To(haveRuns(runs...))
}

// withoutTicks does something while only watches can react.
func (s *scene) withoutTicks(do func()) {
	GinkgoHelper()
	tick := pipeline.TickName(s.name)
	ofTick := pipeline.LabelCronOperation + "=" + tick
	kubectl("annotate", "cronoperation/"+tick, "crossplane.io/paused=true")
	kubectl("wait", "cronoperation/"+tick, "--for=condition=Scheduling=False", "--timeout=2m")
	Eventually(kubectl).WithArguments("get", "operations", "--selector", ofTick,
		`--output=jsonpath={range .items[*]}[{.status.conditions[?(@.type=="Succeeded")].status}]{end}`).
		Should(MatchRegexp(`^(\[(True|False)\])*$`))
	do()
	kubectl("annotate", "cronoperation/"+tick, "crossplane.io/paused-")
	// Crossplane overlooks a change of annotations, until one of the CronOperation's Operations changes.
	Eventually(func() string {
		kubectl("annotate", "operations", "--selector", ofTick, "--overwrite", "woken="+time.Now().Format(time.RFC3339Nano))
		return kubectl("get", "cronoperation", tick, `--output=jsonpath={.status.conditions[?(@.type=="Scheduling")].status}`)
	}).WithTimeout(2 * time.Minute).Should(Equal("True"))
}

var _ = Describe("The example for settings of CloudNativePG", Label("changes"), SpecPriority(3), func() {
	It("applies a tenant's values in the window, rolls back another's that do not start, and vacuums once in each window", func() {
		s, file := newPostgreSQLScene("settings"), example("cloudnativepg-settings")
		maintain := func(patches ...string) {
			GinkgoHelper()
			s.maintain(file, append(patches, withoutVersion, "rollout: {maxConcurrent: 2}")...)
		}
		want := func(name, memory, buffers string) {
			GinkgoHelper()
			apply(s.name, `{apiVersion: platform.example.org/v1, kind: Database, metadata: {name: %s, labels: {scene: %s}},
  spec: {version: "16.13", memory: %s, sharedBuffers: %s}}`, name, s.name, memory, buffers)
		}
		const memory = "{.status.containerStatuses[?(@.name=='postgres')].resources.limits.memory}"
		want("orders", "384Mi", "16MB")
		want("stock", "384Mi", "16MB")
		maintain(outsideWindow())
		s.writeTo("orders")
		stockClient := s.writeTo("stock")
		orders, stock := s.connect("orders"), s.connect("stock")
		for _, name := range []string{"orders", "stock"} {
			Eventually(s.get).WithArguments(databases+"/"+name, "{.spec.applied}").Should(MatchJSON(`{"memory": "384Mi", "sharedBuffers": "16MB"}`))
		}

		// The policy's role may have come after its Operations were made, and a watch waits for a tick that has all its rights.
		Eventually(kubectl).WithArguments("get", "maintenancefleet", s.name, "--output=jsonpath={.status.reason}").
			WithTimeout(3 * time.Minute).Should(BeEmpty())

		By("telling a tenant through the watch alone")
		s.withoutTicks(func() {
			// PostgreSQL needs at least 128kB, which CloudNativePG's webhook does not check.
			want("stock", "448Mi", "64kB")
			Eventually(s.told("stock", "MaintenancePending")).WithTimeout(time.Minute).Should(
				ContainSubstring("memory from 384Mi to 448Mi, shared-buffers from 16MB to 64kB"))
		})
		orders.expect(vacuumCount, "0")

		By("opening the first window")
		first := time.Now().Truncate(time.Second)
		maintain(openingAt(first), givingUpAfter("90s"))
		s.expectRuns("orders", "Task Succeeded")
		orders.expect(vacuumCount, "1")
		Eventually(user.RunKubectl).
			WithArguments(context.Background(), "--namespace", s.name, "logs", "stock-1", "--container=postgres", "--previous").
			WithTimeout(3 * time.Minute).Should(ContainSubstring("outside the valid range"))

		// The run keeps its deadline, and the way back gets the usual time.
		By("closing it, while one tenant is rolled back and the other edits")
		maintain(outsideWindow())
		Eventually(s.status("orders")).Should(HaveField("Window", Not(HavePrefix(first.UTC().Format("Mon")))))
		pod := s.get("pod/orders-1", "{.metadata.uid}")
		var started string
		Eventually(orders.ask("select pg_postmaster_start_time()::text")).Should(Satisfy(func(at string) bool { started = at; return true }))
		want("orders", "512Mi", "32MB")
		Eventually(s.told("orders", "MaintenancePending")).Should(
			ContainSubstring("memory from 384Mi to 512Mi, shared-buffers from 16MB to 32MB"))
		s.expectRuns("stock", "Reconfigure RolledBack")
		stockClient.expectServed()
		stock.expect("show shared_buffers", "16MB")
		Expect(s.get("pod/stock-1", memory)).To(Equal("384Mi"))
		Expect(s.get("pod/orders-1", "{.metadata.uid}")).To(Equal(pod))
		orders.expect("select pg_postmaster_start_time()::text", started)
		orders.expect("show shared_buffers", "16MB")
		orders.expect(vacuumCount, "1")

		By("opening the second window, one period of the task after the first")
		second := time.Now().Add(3 * time.Second).Truncate(time.Second)
		file = strings.Replace(file, "every: 7d", "every: "+second.Sub(first).String(), 1)
		maintain(openingAt(second))
		s.expectRuns("orders", "Task Succeeded", "Reconfigure Succeeded", "Task Succeeded")
		run := s.status("orders")().History[1]
		Expect(run.StartedAt.Time).To(BeTemporally(">=", second))
		Expect(run.Backup.FinishedAt.Time).To(BeTemporally("<=", run.WrittenAt.Time))
		orders.expect("show shared_buffers", "32MB")
		Expect(s.get("pod/orders-1", memory)).To(Equal("512Mi"))
		orders.expect(vacuumCount, "2")

		s.expectRuns("stock", "Task Succeeded", "Reconfigure RolledBack")
		stock.expect(vacuumCount, "1")
		Expect(s.status("stock")().Pending).To(HaveEach(HaveField("Reason", v1alpha1.ReasonRolledBack)))
		Expect(s.fleet().Reason).To(BeEmpty())
	})

	It("rolls back a value that the server ignores until its next start", Label("slow"), func() {
		s := newPostgreSQLScene("ignored")
		const database = `{apiVersion: platform.example.org/v1, kind: Database, metadata: {name: orders, labels: {scene: ignored}},
  spec: {version: "16.13", memory: 384Mi, sharedBuffers: %s}}`
		apply(s.name, database, "16MB")
		s.writeTo("orders")
		s.maintain(strings.Replace(example("cloudnativepg-settings"), "seq 60", "seq 5", 1), withoutVersion, "tasks: null")
		Eventually(s.get).WithArguments(databases+"/orders", "{.spec.applied.sharedBuffers}").Should(Equal("16MB"))
		apply(s.name, database, "64kB")
		Expect(s.outcome("orders", 1)).To(And(endAs(v1alpha1.OutcomeRolledBack), mention("smoke test")))
		Expect(s.get(clusters+"/orders", "{.spec.postgresql.parameters.shared_buffers}")).To(Equal("16MB"))
	})
})
