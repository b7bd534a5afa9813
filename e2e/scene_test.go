package e2e_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const basePolicy = `
instances: {apiVersion: db.example.org/v1, kind: Redis}
schedule: {always: true}
version: {fieldPath: spec.version, source: {list: [{version: 7.2.8}, {version: 7.2.10}]}}
rollout: {maxConcurrent: 100%}
verify: {stableFor: 1s}
`

// A scene is a policy with instances and a namespace of its own.
type scene struct {
	name      string
	spec      map[string]any
	instances map[string]demoservice.Instance
	// asWritten is true of a policy that opts out of no default.
	asWritten bool
	// tenant is a namespace for all its instances, which other scenes may share. Unset, each instance has its own.
	tenant string
}

// newScene lays the fields of spec over those of basePolicy. A null removes one.
func newScene(name, spec string) *scene {
	GinkgoHelper()
	s := &scene{name: name, instances: map[string]demoservice.Instance{}}
	s.set(basePolicy)
	s.set(spec)
	apply("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", name)
	DeferCleanup(func(ctx SpecContext) {
		if CurrentSpecReport().Failed() {
			out, _ := env.RunKubectl(ctx, "get", "maintenancerecords", "-A", "-o", "wide", "-l", v1alpha1.LabelPolicy+"="+name)
			fleet, _ := env.RunKubectl(ctx, "get", "maintenancefleet", name, "-o", "yaml")
			GinkgoWriter.Println(out[:min(len(out), 6000)], fleet, s.operationErrors())
		}
		// The role stays: without it Crossplane's informers would fall behind, and mislead the next spec.
		Expect(env.Unmaintain(ctx, name)).To(Succeed())
		// The API server decodes all records to answer a list by label, so those that are left would slow each later spec.
		for _, record := range list(cluster.Record, client.MatchingLabels{v1alpha1.LabelPolicy: name}) {
			Expect(client.IgnoreNotFound(env.Client.Delete(ctx, &record))).To(Succeed())
		}
	})
	return s
}

func (s *scene) operationErrors() (messages []string) {
	for _, e := range list(cluster.Event, client.InNamespace("default"), client.MatchingFields{"involvedObject.kind": "Operation", "type": "Warning"}) {
		if strings.HasPrefix(cluster.String(&e, "involvedObject", "name"), "maintenance-"+s.name+".") {
			messages = append(messages, cluster.String(&e, "message"))
		}
	}
	return messages
}

func (s *scene) set(spec string) {
	GinkgoHelper()
	var fields map[string]any
	Expect(yaml.Unmarshal([]byte(spec), &fields)).To(Succeed())
	if s.spec == nil {
		s.spec = map[string]any{}
	}
	maps.Copy(s.spec, fields)
	maps.DeleteFunc(s.spec, func(_ string, value any) bool { return value == nil })
}

func (s *scene) policy() string {
	o := cluster.Update(cluster.Policy, "", s.name, "", "")
	o.Object["spec"] = runtime.DeepCopyJSON(s.spec)
	if !s.asWritten {
		OptOut(o.Object)
	}
	cluster.Set(o, s.name, "spec", "instances", "selector", "matchLabels", "scene")
	return string(Must(yaml.Marshal(o.Object)))
}

// edit changes the policy in the cluster.
func (s *scene) edit(spec string) {
	GinkgoHelper()
	s.set(spec)
	apply("%s", s.policy())
}

// add creates instances, each with a K8up Schedule in its namespace, and waits until they are ready.
func (s *scene) add(instances ...demoservice.Instance) {
	GinkgoHelper()
	ctx := context.Background()
	for i := range instances {
		instance := &instances[i]
		instance.Version, instance.Labels = cmp.Or(instance.Version, "7.2.8"), labels.Merge(instance.Labels, labels.Set{"scene": s.name})
		if instance.Kind != demoservice.ClusterRedis && instance.Kind != demoservice.XPostgreSQL {
			instance.Namespace = s.namespace(instance.Name)
		}
		s.instances[instance.Name] = *instance
	}
	Expect(env.Service.Create(ctx, instances...)).To(Succeed())
	for _, instance := range instances {
		if instance.Namespace != "" {
			Expect(env.K8up.CreateSchedule(ctx, instance.Namespace, instance.Name)).To(Succeed())
		}
	}
	Expect(env.Service.AwaitReady(ctx, instances...)).To(Succeed())
}

func named(all ...string) (instances []demoservice.Instance) {
	for _, name := range all {
		instances = append(instances, demoservice.Instance{Name: name})
	}
	return instances
}

func (s *scene) namespace(instance string) string { return cmp.Or(s.tenant, s.name+"-"+instance) }
func (s *scene) key(instance string) string       { return s.namespace(instance) + "/" + instance }

// run applies the policy and init's output, with a tick every second.
func (s *scene) run(flags ...string) {
	GinkgoHelper()
	Expect(env.Maintain(context.Background(), s.policy(), flags...)).To(Succeed())
}

// runWithoutTicks is run with a tick that does not come by itself, so that only watches can react.
func (s *scene) runWithoutTicks(flags ...string) {
	GinkgoHelper()
	s.run(append(flags, "--schedule", "@every 8760h")...)
}

// tick runs the CronOperation's pipeline once, and expects it to succeed.
func (s *scene) tick() {
	GinkgoHelper()
	Expect(s.tryTick().GetCondition(opsv1alpha1.TypeSucceeded).Status).To(Equal(corev1.ConditionTrue))
}

// tryTick makes an Operation that Select is not shown, so it is a full pass unless the CronOperation has one too.
func (s *scene) tryTick() *opsv1alpha1.Operation {
	GinkgoHelper()
	return s.tryTickWith(map[string]string{v1alpha1.LabelPolicy: s.name})
}

func (s *scene) tryTickWith(labels map[string]string) *opsv1alpha1.Operation {
	GinkgoHelper()
	ctx, cron := context.Background(), &opsv1alpha1.CronOperation{}
	Expect(env.Client.Get(ctx, client.ObjectKey{Name: pipeline.TickName(s.name)}, cron)).To(Succeed())
	op := &opsv1alpha1.Operation{Spec: cron.Spec.OperationTemplate.Spec}
	op.GenerateName, op.Labels = "maintenance-"+s.name+".manual-", labels
	Expect(env.Client.Create(ctx, op)).To(Succeed())
	return finished(op.Name)
}

func finished(operation string) *opsv1alpha1.Operation {
	GinkgoHelper()
	op := &opsv1alpha1.Operation{}
	Eventually(func() (bool, error) {
		err := env.Client.Get(context.Background(), client.ObjectKey{Name: operation}, op)
		return op.IsComplete(), err
	}).WithPolling(20 * time.Millisecond).WithTimeout(3 * time.Minute).Should(BeTrue())
	return op
}

// tickUntil ticks until an instance's status matches.
func (s *scene) tickUntil(instance string, matcher OmegaMatcher) {
	GinkgoHelper()
	Eventually(func() v1alpha1.RecordStatus {
		s.tick()
		return s.status(instance)()
	}).Should(matcher)
}

func (s *scene) records() map[string]v1alpha1.MaintenanceRecord {
	return Must(harness.Records(context.Background(), env.Client, s.name))
}

// status is for Eventually.
func (s *scene) status(instance string) func() v1alpha1.RecordStatus {
	return func() v1alpha1.RecordStatus { return s.records()[instance].Status }
}

func (s *scene) fleet() v1alpha1.FleetStatus {
	fleet := &v1alpha1.MaintenanceFleet{}
	Expect(client.IgnoreNotFound(env.Client.Get(context.Background(), client.ObjectKey{Name: s.name}, fleet))).To(Succeed())
	return fleet.Status
}

func (s *scene) live(instance string) *cluster.Object {
	GinkgoHelper()
	return Must(env.Service.Get(context.Background(), s.instances[instance]))
}

func (s *scene) patch(instance, patch string) {
	GinkgoHelper()
	Expect(env.Patch(context.Background(), s.instances[instance].Object(), string(Must(yaml.YAMLToJSON([]byte(patch)))))).To(Succeed())
}

func (s *scene) annotate(instance, key, value string) {
	GinkgoHelper()
	s.patch(instance, fmt.Sprintf("metadata: {annotations: {%s: %q}}", key, value))
}

func (s *scene) expectUntouched(instances ...string) {
	GinkgoHelper()
	for _, name := range instances {
		live := s.live(name)
		Expect(live.GetAnnotations()).NotTo(HaveKey(v1alpha1.AnnotationLastWrite), name)
		Expect(cluster.String(live, "spec", "version")).To(Equal(s.instances[name].Version), name)
	}
}

// events are the reasons of our Events on an instance.
func (s *scene) events(instance string) func() []string {
	return func() (reasons []string) {
		for _, e := range list(cluster.Event, client.MatchingFields{"involvedObject.uid": string(s.live(instance).GetUID()), "source": "function-maintenance"}) {
			reasons = append(reasons, cluster.String(&e, "reason"))
		}
		return reasons
	}
}

// versions are the resource versions of all that we may write for the scene.
func (s *scene) versions() map[string]string {
	objects := slices.Concat(list(cluster.Record, client.MatchingLabels{v1alpha1.LabelPolicy: s.name}),
		list(cluster.Fleet, client.MatchingFields{"metadata.name": s.name}), list(policy.K8upBackup, client.MatchingLabels{v1alpha1.LabelPolicy: s.name}))
	for _, e := range list(cluster.Event, client.MatchingFields{"source": "function-maintenance"}) {
		if strings.HasPrefix(e.GetNamespace(), s.name) {
			objects = append(objects, e)
		}
	}
	versions := map[string]string{}
	for _, o := range objects {
		versions[report.Key(&o)] = o.GetResourceVersion()
	}
	return versions
}

// peakInFlight follows the records, and tells the most runs that were ever in flight at once.
func (s *scene) peakInFlight() func() int {
	var peak atomic.Int64
	inFlight := map[string]bool{}
	follow(cluster.Record, map[string]string{v1alpha1.LabelPolicy: s.name}, func(record *cluster.Object) {
		if inFlight[report.Key(record)] = true; cluster.Field(record, "status", "run") == nil {
			delete(inFlight, report.Key(record))
		}
		peak.Store(max(peak.Load(), int64(len(inFlight))))
	})
	return func() int { return int(peak.Load()) }
}

// beIn matches a status by its phase and reason.
func beIn(phase v1alpha1.Phase, reason ...v1alpha1.Reason) OmegaMatcher {
	if len(reason) == 0 {
		return HaveField("Phase", phase)
	}
	return And(HaveField("Phase", phase), HaveField("Reason", reason[0]))
}

func beUpToDateOn(version string) OmegaMatcher {
	return And(beIn(v1alpha1.PhaseUpToDate), HaveField("Version", v1alpha1.Movement{Current: version}))
}

func say(part string) OmegaMatcher { return HaveField("Message", ContainSubstring(part)) }

// haveQuoted matches a record's status by what a controller has said.
func haveQuoted(part string) OmegaMatcher { return HaveField("Quotes", ContainElement(say(part))) }

// haveOutcomes matches a status by its history, the newest first.
func haveOutcomes(outcomes ...v1alpha1.Outcome) OmegaMatcher {
	return WithTransform(func(s v1alpha1.RecordStatus) (got []v1alpha1.Outcome) {
		for _, run := range s.History {
			got = append(got, run.Outcome)
		}
		return got
	}, Equal(outcomes))
}
