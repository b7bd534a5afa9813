package functions_test

import (
	"context"
	"fmt"
	"maps"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const byTenant = "{name: tenant, by: instance.metadata.namespace, order: [postgres, redis]}"

// calendar stores one, in a cluster where Crossplane can read them.
func (w *world) calendar(name, format string, args ...any) {
	GinkgoHelper()
	w.Store.Put(CalendarCheck(true, w.now))
	w.Store.Put(parse("{apiVersion: %s, kind: MaintenanceCalendar, metadata: {name: %s}, spec: {%s}}",
		v1alpha1.APIVersion, name, fmt.Sprintf(format, args...)))
}

// A service is a second policy in a world. Its instances have the names and the namespaces of the world's.
type service struct {
	*world
	name string
	kind v1alpha1.TypeRef
	spec map[string]any
}

// addService makes a policy like the world's first one, for a kind.
func (w *world) addService(name, kind string, specs ...string) *service {
	GinkgoHelper()
	s := &service{world: w, name: name, kind: v1alpha1.TypeRef{APIVersion: redis.APIVersion, Kind: kind}, spec: map[string]any{}}
	s.edit(append([]string{basePolicy, fmt.Sprintf("instances: {apiVersion: %s, kind: %s}", redis.APIVersion, kind)}, specs...)...)
	before := w.others
	w.others = func() {
		if before != nil {
			before()
		}
		for _, o := range w.list(s.kind) {
			w.reconcile(o)
		}
	}
	return s
}

func (s *service) edit(specs ...string) {
	for _, spec := range specs {
		maps.Copy(s.spec, parse("%s", spec).Object)
	}
	maps.DeleteFunc(s.spec, func(_ string, value any) bool { return value == nil })
	o := cluster.Update(cluster.Policy, "", s.name, "", "")
	o.Object["spec"] = s.spec
	if o = o.DeepCopy(); !s.asWritten {
		OptOut(o.Object)
	}
	s.Store.Put(o)
}

func (s *service) add(name string) {
	s.Store.Put(parse(`{apiVersion: %s, kind: %s, metadata: {namespace: %[3]s, name: %[3]s}, spec: {version: 7.2.8}}`,
		s.kind.APIVersion, s.kind.Kind, name))
	s.react()
}

func (s *service) status(name string) v1alpha1.RecordStatus {
	GinkgoHelper()
	o := Must(s.Store.Get(cluster.Record, name, names.Record(s.name, name)))
	if o == nil {
		return v1alpha1.RecordStatus{}
	}
	return Must(cluster.As[v1alpha1.MaintenanceRecord](o)).Status
}

// decideTick is a tick whose writes have yet to land.
func (s *service) decideTick() *runner.Result {
	GinkgoHelper()
	stored := Must(cluster.As[v1alpha1.MaintenancePolicy](Must(s.Store.Get(cluster.Policy, "", s.name))))
	tick := pipeline.Tick(Must(policy.Compile(s.name, stored.Spec)), pipeline.Options{})
	return Must(s.Run(context.Background(), tick.Spec.OperationTemplate.Spec))
}

func (s *service) land(result *runner.Result) {
	GinkgoHelper()
	for _, write := range result.Writes {
		ExpectOnlyTenantCommands(write)
		Expect(s.Store.Apply(write)).To(Succeed())
	}
}

// first is the world's own policy as a service.
func (w *world) first() *service { return &service{world: w, name: "redis", kind: redis, spec: w.spec} }

// tickServices runs the ticks of some services for a time. They all read the same state, as CronOperations with one schedule do.
func (w *world) tickServices(d time.Duration, services ...*service) {
	GinkgoHelper()
	for end := w.now.Add(d); w.now.Before(end); w.now = w.now.Add(time.Minute) {
		var results []*runner.Result
		for _, s := range services {
			results = append(results, s.decideTick())
		}
		for i, s := range services {
			s.land(results[i])
		}
		w.react()
	}
}

// haveRunAfter matches a status whose last run began no sooner than the last of another had ended.
func haveRunAfter(other v1alpha1.RecordStatus) OmegaMatcher {
	GinkgoHelper()
	Expect(other.History).NotTo(BeEmpty())
	return HaveField("History", And(Not(BeEmpty()), WithTransform(func(runs []v1alpha1.PastRun) time.Time { return runs[0].StartedAt.Time },
		BeTemporally(">=", other.History[0].FinishedAt.Time))))
}
