package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/metrics"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const basePolicy = `
instances: {apiVersion: db.example.org/v1, kind: Redis}
schedule: {always: true}
version: {fieldPath: spec.version, source: {list: [{version: 7.2.8}, {version: 7.2.9}, {version: 7.2.10}]}}
rollout: {maxConcurrent: 100%}
`

// monday is when each world begins.
var monday = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

const day = 24 * time.Hour

var redis = v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Redis"}

// A world runs the real steps on a fake clock, with stand-ins for Crossplane's composites and for K8up.
type world struct {
	runner.Runner
	now  time.Time
	spec map[string]any
	// asWritten is true of a world whose policy opts out of no default.
	asWritten bool
	// broken holds the versions, revisions and instance names that are never Ready.
	broken map[string]bool
	// says is the message of a condition that is False.
	says string
	// frozen instances are not reconciled at all.
	frozen map[string]bool
	// k8up plays K8up for one unfinished Backup or Restore.
	k8up func(*cluster.Object)
	// others plays more controllers, if it is set.
	others func()
	// written counts the writes by kind.
	written map[string]int
	metrics *metrics.Fleets
	// prometheus answers the queries.
	prometheus fakePrometheus
}

func parse(format string, args ...any) *cluster.Object {
	GinkgoHelper()
	o := &cluster.Object{}
	Expect(utiljson.Unmarshal(Must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))), &o.Object)).To(Succeed())
	return o
}

// newWorld has a policy that opts out of the canary, the proof of arrival and the need for a backup, unless a spec says otherwise.
func newWorld(specs ...string) *world {
	GinkgoHelper()
	return makeWorld(false, specs)
}

// newDefaultWorld has only the required fields in its policy, and what specs add.
func newDefaultWorld(specs ...string) *world {
	GinkgoHelper()
	return makeWorld(true, append([]string{"rollout: null"}, specs...))
}

func makeWorld(asWritten bool, specs []string) *world {
	GinkgoHelper()
	w := &world{now: monday, asWritten: asWritten, spec: map[string]any{}, broken: map[string]bool{}, frozen: map[string]bool{}, written: map[string]int{}}
	clock := func() time.Time { return w.now }
	w.metrics = metrics.New(true, clock)
	w.Runner = runner.Runner{Function: functions.New(functions.Options{Now: clock, Metrics: w.metrics, Prometheus: w.answer}), Store: runner.NewStore(clock, nil)}
	w.k8up = func(o *cluster.Object) { w.complete(o, "Succeeded", "", "/data/data") }
	w.edit(append([]string{basePolicy}, specs...)...)
	return w
}

// edit replaces fields of the policy's spec. A null removes one.
func (w *world) edit(specs ...string) {
	for _, spec := range specs {
		maps.Copy(w.spec, parse("%s", spec).Object)
	}
	maps.DeleteFunc(w.spec, func(_ string, value any) bool { return value == nil })
	o := cluster.Update(cluster.Policy, "", "redis", "", "")
	o.Object["spec"] = w.spec
	if o = o.DeepCopy(); !w.asWritten {
		OptOut(o.Object)
	}
	w.Store.Put(o)
}

func offering(versions ...string) string {
	return `version: {fieldPath: spec.version, source: {list: [{version: "` + strings.Join(versions, `"}, {version: "`) + `"}]}}`
}

func (w *world) policy() *policy.Policy {
	GinkgoHelper()
	return Must(policy.Compile("redis", Must(cluster.As[v1alpha1.MaintenancePolicy](Must(w.Store.Get(cluster.Policy, "", "redis")))).Spec))
}

// add creates a healthy instance on 7.2.8, in a namespace of its name that has a K8up Schedule and the claim data.
func (w *world) add(name string, patches ...string) {
	GinkgoHelper()
	w.Store.Put(parse(`{apiVersion: db.example.org/v1, kind: Redis, metadata: {namespace: %[1]s, name: %[1]s}, spec: {version: 7.2.8, replicas: 1}}`, name))
	w.Store.Put(parse(`{apiVersion: k8up.io/v1, kind: Schedule, metadata: {namespace: %[1]s, name: daily},
  spec: {backend: {s3: {endpoint: "https://s3.example.org", bucket: %[1]s}}, backup: {schedule: "@daily"}}}`, name))
	w.claim(name, "data", "metadata: {labels: {crossplane.io/composite: "+name+"}}")
	for _, patch := range patches {
		w.patch(name, patch)
	}
	w.reconcile(w.instance(name))
}

// claim makes a bound PersistentVolumeClaim, or changes one.
func (w *world) claim(namespace, name string, patches ...string) {
	GinkgoHelper()
	for _, patch := range append([]string{"status: {phase: Bound}"}, patches...) {
		o := parse("%s", patch)
		o.SetGroupVersionKind(cluster.GVK(policy.VolumeClaim))
		o.SetNamespace(namespace)
		o.SetName(name)
		Expect(w.Store.Apply(o)).To(Succeed())
	}
}

func (w *world) addMany(prefix string, count int, patches ...string) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprintf("%s-%03d", prefix, i))
		w.add(all[i], patches...)
	}
	return all
}

func (w *world) patch(name, patch string) {
	GinkgoHelper()
	o := parse("%s", patch)
	o.SetGroupVersionKind(cluster.GVK(redis))
	o.SetNamespace(name)
	o.SetName(name)
	Expect(w.Store.Apply(o)).To(Succeed())
}

func annotation(key, value string) string {
	return fmt.Sprintf("metadata: {annotations: {%s/%s: %q}}", v1alpha1.Group, key, value)
}

func (w *world) unannotate(name, key string) {
	o := w.instance(name)
	unstructured.RemoveNestedField(o.Object, "metadata", "annotations", v1alpha1.Group+"/"+key)
	w.Store.Put(o)
}

func (w *world) instance(name string) *cluster.Object { return Must(w.Store.Get(redis, name, name)) }
func (w *world) version(name string) string {
	return cluster.String(w.instance(name), "spec", "version")
}

func (w *world) list(t v1alpha1.TypeRef) []*cluster.Object { return Must(w.Store.List(t, "", nil)) }

func (w *world) status(name string) v1alpha1.RecordStatus {
	GinkgoHelper()
	o := Must(w.Store.Get(cluster.Record, name, names.Record("redis", name)))
	Expect(o).NotTo(BeNil(), "the record of "+name)
	return Must(cluster.As[v1alpha1.MaintenanceRecord](o)).Status
}

func (w *world) fleet() v1alpha1.FleetStatus {
	return Must(cluster.As[v1alpha1.MaintenanceFleet](Must(w.Store.Get(cluster.Fleet, "", "redis")))).Status
}

// decide edits the fleet's spec, as the CLI does.
func (w *world) decide(format string, args ...any) {
	GinkgoHelper()
	o := Must(w.Store.Get(cluster.Fleet, "", "redis"))
	o.Object["spec"] = parse(format, args...).Object
	w.Store.Put(o)
}

func (w *world) events(name string) (reasons []string) {
	for _, e := range w.list(cluster.Event) {
		if cluster.String(e, "involvedObject", "name") == name {
			reasons = append(reasons, cluster.String(e, "reason"))
		}
	}
	return reasons
}

func (w *world) reconcile(o *cluster.Object) {
	if w.frozen[o.GetName()] {
		return
	}
	version := cluster.String(o, "spec", "version")
	revision := cluster.String(o, "spec", "crossplane", "compositionRevisionRef", "name")
	ready := map[bool]string{true: "False", false: "True"}[w.broken[version] || w.broken[revision] || w.broken[o.GetName()]]
	var conditions []any
	for _, pair := range [][2]string{{"Ready", ready}, {"Synced", "True"}} {
		since := w.now
		if before, ok := cluster.ConditionOf(o, pair[0]); ok && before.Status == pair[1] {
			since = before.LastTransition
		}
		condition := map[string]any{"type": pair[0], "status": pair[1], "observedGeneration": o.GetGeneration(), "lastTransitionTime": text.Time(since)}
		if pair[1] == "False" && w.says != "" {
			condition["message"] = w.says
		}
		conditions = append(conditions, condition)
	}
	before := o.DeepCopy()
	cluster.Set(o, conditions, "status", "conditions")
	cluster.Set(o, version, "status", "version")
	cluster.Set(o, cluster.Field(o, "spec", "replicas"), "status", "replicas")
	if !reflect.DeepEqual(before, o) {
		w.Store.Put(o)
	}
}

// complete finishes a Backup or a Restore, and leaves a Snapshot of each path.
func (w *world) complete(o *cluster.Object, reason, message string, paths ...string) {
	o.Object["status"] = parse(`conditions: [{type: Completed, status: "True", reason: %s, message: %q, lastTransitionTime: %q}]`, reason, message, text.Time(w.now)).Object
	w.Store.Put(o)
	for _, path := range paths {
		if o.GetKind() == "Backup" {
			w.snapshot(o.GetNamespace(), path, w.now)
		}
	}
}

func (w *world) snapshot(namespace, path string, at time.Time) {
	w.Store.Put(parse(`{apiVersion: k8up.io/v1, kind: Snapshot, metadata: {namespace: %[1]s, name: s%[2]s},
  spec: {id: s%[2]s, date: %[3]q, paths: [%[4]s], repository: "s3:https://s3.example.org/%[1]s"}}`, namespace, names.Hash(path, text.Time(at)), text.Time(at), path))
}

// react lets the other controllers catch up.
func (w *world) react() {
	if w.others != nil {
		w.others()
	}
	for _, o := range w.list(redis) {
		w.reconcile(o)
	}
	for _, o := range slices.Concat(w.list(policy.K8upBackup), w.list(policy.K8upRestore)) {
		if o.Object["status"] == nil {
			w.k8up(o)
		}
	}
}

func (w *world) tickSpec() opsv1alpha1.OperationSpec {
	return pipeline.Tick(w.policy(), pipeline.Options{}).Spec.OperationTemplate.Spec
}

func (w *world) apply(spec opsv1alpha1.OperationSpec) *runner.Result {
	GinkgoHelper()
	result := Must(w.Run(context.Background(), spec))
	for _, write := range result.Writes {
		ExpectOnlyTenantCommands(write)
		Expect(w.Store.Apply(write)).To(Succeed())
		w.written[write.GetKind()]++
	}
	return result
}

// stopBeforeEvents is an attempt of the tick that applies all but its Events, and is to be tried again.
func (w *world) stopBeforeEvents() {
	GinkgoHelper()
	result := Must(w.Run(context.Background(), w.tickSpec()))
	var applied []string
	for _, write := range result.Writes {
		if cluster.TypeOf(write) != cluster.Event {
			Expect(w.Store.Apply(write)).To(Succeed())
			applied = append(applied, fmt.Sprintf("{kind: %s, namespace: %q, name: %s}", write.GetKind(), write.GetNamespace(), write.GetName()))
		}
	}
	w.Store.Put(parse(`{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: tick, labels: {%s: %s}},
  status: {pipeline: [{step: report, output: %s}], appliedResourceRefs: [%s]}}`, pipeline.LabelCronOperation, pipeline.TickName("redis"), Must(json.Marshal(result.Output)), text.Join(applied)))
}

// tick runs one tick, lets the others react and a minute pass, and returns the number of writes.
func (w *world) tick() int {
	GinkgoHelper()
	writes := len(w.apply(w.tickSpec()).Writes)
	w.react()
	w.now = w.now.Add(time.Minute)
	return writes
}

// settle ticks until no run is in flight and a tick writes nothing.
func (w *world) settle() {
	GinkgoHelper()
	for range 500 {
		if w.tick() == 0 && w.fleet().Counts.InFlight == 0 && len(w.fleet().Slots) == 0 {
			return
		}
	}
	Fail(fmt.Sprintf("the fleet does not settle: %+v", w.fleet()))
}

// until ticks until an instance's status matches.
func (w *world) until(name string, matcher OmegaMatcher) {
	GinkgoHelper()
	for range 100 {
		if w.tick(); Must(matcher.Match(w.status(name))) {
			return
		}
	}
	Expect(w.status(name)).To(matcher)
}

// after lets time pass without ticks, and then settles.
func (w *world) after(d time.Duration) {
	GinkgoHelper()
	w.now = w.now.Add(d)
	w.settle()
}

// watch runs the watch on an instance, and returns the number of writes.
func (w *world) watch(name string) int {
	GinkgoHelper()
	spec := pipeline.Watches(w.policy(), pipeline.Options{})[0].Spec.OperationTemplate.Spec
	return len(w.apply(runner.Watching(spec, redis, name, name)).Writes)
}

func (w *world) oneOff(request string) opsv1alpha1.OperationSpec {
	GinkgoHelper()
	spec := v1alpha1.RequestSpec{Name: "fix", Reason: "test", Expires: "2027-03-31"}
	Expect(yaml.UnmarshalStrict([]byte(request), &spec)).To(Succeed())
	return pipeline.OneOff(w.policy(), pipeline.Options{}, spec).Spec
}

func (w *world) request(request string) *report.RequestOutput {
	GinkgoHelper()
	return w.apply(w.oneOff(request)).Output.Request
}

func (w *world) refusal(request string) error {
	_, err := w.Run(context.Background(), w.oneOff(request))
	return err
}

func beIn(phase v1alpha1.Phase, reason ...v1alpha1.Reason) OmegaMatcher {
	if len(reason) == 0 {
		return HaveField("Phase", phase)
	}
	return And(HaveField("Phase", phase), HaveField("Reason", reason[0]))
}

func wait(reason v1alpha1.Reason) OmegaMatcher { return beIn(v1alpha1.PhaseWaiting, reason) }
func say(part string) OmegaMatcher             { return HaveField("Message", ContainSubstring(part)) }

func beUpToDateOn(version string) OmegaMatcher {
	return And(beIn(v1alpha1.PhaseUpToDate), HaveField("Version", v1alpha1.Movement{Current: version}))
}

func haveNextWindow(at string) OmegaMatcher {
	return HaveField("NextWindow", And(Not(BeNil()), HaveField("Time", BeTemporally("==", Must(time.Parse(time.RFC3339, at))))))
}

// haveOutcomes matches a status by its history, the newest first.
func haveOutcomes(outcomes ...v1alpha1.Outcome) OmegaMatcher {
	return WithTransform(func(s v1alpha1.RecordStatus) (got []v1alpha1.Outcome) {
		for _, run := range s.History {
			got = append(got, run.Outcome)
		}
		return got
	}, Equal(outcomes))
}
