package functions_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/edge/roster"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A tollgate notes the most that Crossplane has had to fetch for one call.
type tollgate struct {
	fnv1.FunctionRunnerServiceServer
	requirements, objects int
}

func (t *tollgate) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	objects := 0
	for _, resources := range req.GetRequiredResources() {
		objects += len(resources.GetItems())
	}
	t.requirements, t.objects = max(t.requirements, len(req.GetRequiredResources())), max(t.objects, objects)
	return t.FunctionRunnerServiceServer.RunFunction(ctx, req)
}

// A crowd is a world with a policy for each team. All are for one kind.
type crowd struct {
	*world
	teams []string
	// ticks are those of the sets as they were last written.
	ticks map[string]opsv1alpha1.CronOperationSpec
}

func newCrowd(count int, specs ...string) *crowd {
	c := &crowd{world: newWorld(append([]string{"operations: {}"}, specs...)...)}
	c.Store.Put(CalendarCheck(true, c.now))
	for i := range count {
		c.teams = append(c.teams, fmt.Sprintf("team-%03d", i))
		c.putPolicy(c.teams[i], c.teams[i])
	}
	c.Store.Delete(Must(c.Store.Get(cluster.Policy, "", "redis")))
	return c
}

func (c *crowd) putPolicy(name, team string, specs ...string) {
	o := cluster.Update(cluster.Policy, "", name, "", "")
	o.Object["spec"] = c.spec
	o = o.DeepCopy()
	for _, spec := range specs {
		for field, value := range parse("%s", spec).Object {
			cluster.Set(o, value, "spec", field)
		}
	}
	cluster.Set(o, team, "spec", "instances", "selector", "matchLabels", "team")
	OptOut(o.Object)
	c.Store.Put(o)
}

func (c *crowd) addTo(team string, patches ...string) {
	c.add(team, append(patches, "metadata: {labels: {team: "+team+"}}")...)
}

func makeOperationsSpec() (spec opsv1alpha1.OperationSpec) {
	const steps = `pipeline: [{step: make, input: {apiVersion: ` + v1alpha1.APIVersion + `, kind: MakeOperations}}]`
	Expect(yaml.UnmarshalStrict([]byte(steps), &spec)).To(Succeed())
	return spec
}

// makeOperations runs the chart's CronOperation until it has nothing to write.
func (c *crowd) makeOperations() (rounds int) {
	GinkgoHelper()
	c.ticks = map[string]opsv1alpha1.CronOperationSpec{}
	for ; len(c.apply(makeOperationsSpec()).Writes) > 0; rounds++ {
		Expect(rounds).To(BeNumerically("<", 20))
	}
	return rounds
}

func (c *crowd) operationsOf(name string) []*cluster.Object {
	return pipeline.OperationsIn(Must(c.Store.Get(cluster.OperationSet, "", name)))
}

func (c *crowd) cronOf(name string) opsv1alpha1.CronOperationSpec {
	return lookup.Cached(c.ticks, name, func() opsv1alpha1.CronOperationSpec {
		return Must(cluster.As[opsv1alpha1.CronOperation](c.operationsOf(name)[0])).Spec
	})
}

func (c *crowd) gapOf(name string) time.Duration {
	return Must(pipeline.LongestGap(c.cronOf(name).Schedule, c.now))
}

func (c *crowd) tickEach(times int, policies ...string) {
	GinkgoHelper()
	for range times {
		for _, name := range policies {
			c.apply(c.cronOf(name).OperationTemplate.Spec)
		}
		c.react()
		c.now = c.now.Add(time.Minute)
	}
}

func (c *crowd) recordUnder(owner, name string) v1alpha1.RecordStatus {
	return Must(cluster.As[v1alpha1.MaintenanceRecord](Must(c.Store.Get(cluster.Record, name, names.Record(owner, name))))).Status
}

var _ = Describe("500 policies", Label("large"), func() {
	It("all get their Operations and upgrade their instance, and no tick reads much of the others", func() {
		c := newCrowd(500)
		for _, team := range c.teams {
			c.addTo(team)
		}
		Expect(c.makeOperations()).To(Equal(5))
		toll := &tollgate{FunctionRunnerServiceServer: c.Function}
		for range 4 {
			c.apply(c.cronOf(c.teams[0]).OperationTemplate.Spec) // One tick lists the policies for all.
			c.Function = toll
			c.tickEach(1, c.teams[1:]...)
			c.Function = toll.FunctionRunnerServiceServer
		}
		Expect(c.runningOn("7.2.10")).To(Equal(500))
		Expect(toll).To(And(
			WithTransform(func(t *tollgate) int { return t.requirements }, BeNumerically("<", 20)),
			WithTransform(func(t *tollgate) int { return t.objects }, BeNumerically("<", 10))))
	})

	It("ask each source once, and heed each Retry-After", func() {
		var asked atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if asked.Add(1); r.Method == http.MethodPost {
				rw.Header().Set("Retry-After", "3600")
				rw.WriteHeader(http.StatusTooManyRequests)
				return
			}
			_, _ = rw.Write([]byte("apiVersion: v1\nentries:\n  redis:\n  - version: 7.2.8\n"))
		}))
		DeferCleanup(server.Close)
		c := newCrowd(500)
		for _, team := range c.teams {
			c.putPolicy(team, team, fmt.Sprintf(`version: {fieldPath: spec.version, source: {helm: {url: "%[1]s/%[2]s", chart: redis}},
  advisories: {osv: {ecosystem: Go, package: %[2]s, url: "%[1]s"}}}`, server.URL, team))
		}
		for range 2 {
			for _, team := range c.teams {
				spec := Must(cluster.As[v1alpha1.MaintenancePolicy](Must(c.Store.Get(cluster.Policy, "", team)))).Spec
				tick := pipeline.Tick(Must(policy.Compile(team, spec)), pipeline.Options{Sparing: true}).Spec.OperationTemplate.Spec
				tick.Pipeline = tick.Pipeline[:slices.Index(pipeline.Kinds, v1alpha1.KindVersionCheck)+1]
				c.apply(tick)
			}
			c.now = c.now.Add(2 * time.Minute)
		}
		Expect(asked.Load()).To(BeEquivalentTo(2 * 500))
	})
})

var _ = Describe("Many policies", func() {
	It("get their Operations in several responses if those are large", func() {
		const large = "operations: {steps: [{step: own, functionRef: {name: f}, input: {apiVersion: a/v1, kind: K, text: '%060000d'}}]}"
		c := newCrowd(40, fmt.Sprintf(large, 0))
		Expect(c.makeOperations()).To(Equal(2))
		Expect(c.list(cluster.OperationSet)).To(HaveLen(40))
	})

	It("have a watch write only its own policy's set, and none where the CronOperation does it for hundreds", func() {
		watch := func(c *crowd) []*cluster.Object {
			return c.apply(runner.Watching(makeOperationsSpec(), cluster.Policy, "", "team-002")).Writes
		}
		Expect(watch(newCrowd(5))).To(HaveExactElements(HaveField("GetName()", "team-002")))
		Expect(watch(newCrowd(60))).To(BeEmpty())
	})

	It("keep their tick a minute and their watches up to a hundred", func() {
		c := newCrowd(pipeline.MaxEachMinute)
		c.makeOperations()
		Expect(c.gapOf("team-099")).To(Equal(time.Minute))
		Expect(c.operationsOf("team-099")).To(HaveLen(2))
	})

	It("tick less often above that, except while they have work to do", func() {
		c := newCrowd(210, offering("7.2.8"))
		c.putPolicy("team-200", "team-200", "operations: {schedule: '@every 30s', watchLabels: {}}")
		c.putPolicy("team-201", "team-201", "schedule: {windows: ['02:00-02:10']}")
		c.addTo("team-209")
		c.makeOperations()
		c.tickEach(1, c.teams...)
		c.makeOperations()
		Expect(c.gapOf("team-209")).To(And(BeNumerically(">", 150*time.Second), BeNumerically("<=", 3*time.Minute)))
		Expect(c.operationsOf("team-209")).To(HaveLen(1))
		Expect(c.gapOf("team-200")).To(Equal(30 * time.Second))
		Expect(c.operationsOf("team-200")).To(HaveLen(3))
		Expect(c.gapOf("team-201")).To(Equal(2 * time.Minute))

		c.putPolicy("team-209", "team-209", offering("7.2.8", "7.2.10"))
		c.tickEach(1, "team-209")
		c.makeOperations()
		Expect(c.gapOf("team-209")).To(Equal(time.Minute))
		c.tickEach(10, "team-209")
		c.makeOperations()
		Expect(c.recordUnder("team-209", "team-209")).To(beUpToDateOn("7.2.10"))
		Expect(c.gapOf("team-209")).To(BeNumerically(">", 150*time.Second))
	})

	Describe("with more work than can be hurried", func() {
		const upgrading, asked = "slots: [{id: a, kind: Upgrade}]", "requests: [{name: fix, hotfix: {}, progress: {pending: 1}}]"
		var c *crowd
		give := func(status string, teams ...string) {
			for _, team := range teams {
				c.Store.Put(parse(`{apiVersion: %s, kind: MaintenanceFleet, metadata: {name: %s}, status: {%s}}`, v1alpha1.APIVersion, team, status))
			}
		}
		hurried := func() []string {
			c.makeOperations()
			return slices.DeleteFunc(slices.Clone(c.teams), func(team string) bool {
				return Must(c.Store.Get(cluster.OperationSet, "", team)) == nil || c.gapOf(team) > time.Minute
			})
		}
		BeforeEach(func() { c = newCrowd(160) })

		It("put rollbacks first, then runs in flight, and then requests", func() {
			give(asked, c.teams[:100]...)
			give(upgrading, c.teams[110:]...)
			Expect(hurried()).To(Equal(c.teams[110:]))

			give(upgrading, c.teams...)
			for _, team := range c.teams[111:] {
				c.Store.Put(parse(`{apiVersion: %s, kind: MaintenanceRecord, metadata: {namespace: a, name: %s, labels: {%s: "true"}},
  spec: {policy: %[2]s}, status: {run: {kind: Upgrade, phase: RollingBack}}}`, v1alpha1.APIVersion, team, v1alpha1.LabelInFlight))
			}
			give("requests: [{name: undo, rollback: {}, progress: {pending: 1}}]", c.teams[110])
			Expect(hurried()).To(Equal(c.teams[110:]))
		})

		It("take turns where they are equally urgent", func() {
			give(upgrading, c.teams...)
			first := hurried()
			c.now = c.now.Add(time.Hour)
			Expect(hurried()).To(And(HaveLen(pipeline.MaxHurried), Not(Equal(first))))
		})

		It("leave no place to policies without Operations, and do not count those", func() {
			for _, team := range c.teams[:55] {
				c.putPolicy(team, team, "operations: null")
			}
			Expect(hurried()).To(HaveLen(pipeline.MaxHurried))
			for _, team := range c.teams[55:60] {
				c.putPolicy(team, team, "operations: null")
			}
			c.teams = c.teams[60:]
			Expect(hurried()).To(HaveLen(100))
		})
	})

	It("learn from their earlier Operations without requiring them", func() {
		c := newCrowd(pipeline.MaxEachMinute + 1)
		c.makeOperations()
		c.Store.Put(parse(`{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: last, labels: {%s: %s}},
  status: {pipeline: [{step: report, output: {ledger: {pace: {millisPerWrite: 700}}}}]}}`,
			pipeline.LabelCronOperation, pipeline.TickName("team-000")))
		tick := c.cronOf("team-000").OperationTemplate.Spec
		Expect(tick.Pipeline[0].Requirements.RequiredResources).NotTo(ContainElement(HaveField("Kind", cluster.Operation.Kind)))
		Expect(c.apply(tick).Output.Ledger.Pace.MillisPerWrite).To(BeEquivalentTo(700))
	})

	DescribeTable("write an instance only once in an Operation, however late the cache shows that", func(state, writer, want string) {
		const team = "team-000"
		c := newCrowd(pipeline.MaxEachMinute + 1)
		c.addTo(team)
		c.makeOperations()
		c.tickEach(3, team)
		Expect([]any{c.recordUnder(team, team).Phase, c.version(team)}).To(HaveExactElements(v1alpha1.PhaseApplying, "7.2.8"))

		c.Store.Put(parse(`{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: tick, labels: {%s: %s}},
  status: {conditions: [{type: Succeeded, status: %q}]}}`, pipeline.LabelCronOperation, pipeline.TickName(team), state))
		instance, uid := c.instance(team), string(Must(c.Store.Get(cluster.Operation, "", "tick")).GetUID())
		cluster.Set(instance, []any{map[string]any{"manager": "ops.crossplane.io/operation/" + cmp.Or(writer, uid)}}, "metadata", "managedFields")
		c.Store.Put(instance)
		c.tickEach(1, team)
		Expect(c.version(team)).To(Equal(want))
	},
		Entry("where another Operation has written it", "Unknown", "another", "7.2.10"),
		Entry("where the cache lacks the attempt that has written it", "Unknown", "", "7.2.8"),
		Entry("where the cache has only an Operation that has ended", "True", "another", "7.2.8"),
	)

	Describe("for one kind", func() {
		const team = "team-007"
		const addon = "version: {fieldPath: spec.addon, source: {list: [{version: 1.0.0}, {version: 1.0.1}]}}"
		var c *crowd
		BeforeEach(func() {
			c = newCrowd(60)
			c.addTo(team, "spec: {addon: 1.0.0}")
			c.makeOperations()
		})

		It("see a new rival as soon as that has ticked", func() {
			c.tickEach(1, team)
			c.apply(c.cronOf("team-000").OperationTemplate.Spec)
			c.putPolicy("team-008", team)
			c.now = c.now.Add(roster.FreshFor / 2)
			c.tickEach(1, "team-008", team)
			Expect(c.recordUnder(team, team)).To(HaveField("Reason", v1alpha1.ReasonPolicyConflict))
		})

		It("see within a minute that a rival is gone", func() {
			c.putPolicy("team-008", team)
			c.tickEach(1, team)
			c.Store.Delete(Must(c.Store.Get(cluster.Policy, "", "team-008")))
			c.tickEach(4, team)
			Expect(c.version(team)).To(Equal("7.2.10"))
		})

		It("wait for the run of a policy that no longer selects the instance", func() {
			c.putPolicy("team-008", "team-008", addon)
			c.tickEach(4, team)
			c.frozen[team] = true
			c.patch(team, "metadata: {labels: {team: team-008}}")
			c.tickEach(4, "team-008")
			Expect(c.recordUnder("team-008", team)).To(wait(v1alpha1.ReasonInstanceBusy))
		})

		It("take turns in the group of a calendar", func() {
			c.addTo("team-008")
			c.calendar("all", `spread: [{name: site, by: "'one'"}]`)
			for range 20 {
				c.tickEach(1, team, "team-008")
				Expect([]*v1alpha1.Run{c.recordUnder(team, team).Run, c.recordUnder("team-008", "team-008").Run}).To(ContainElement(BeNil()))
			}
			Expect(c.runningOn("7.2.10")).To(Equal(2))
		})

		It("take over the record of an instance that moves between them", func() {
			c.tickEach(10, team)
			c.patch(team, "metadata: {labels: {team: team-008}}")
			c.tickEach(3, "team-008")
			Expect(c.recordUnder("team-008", team)).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
		})
	})
})
