package functions_test

import (
	"cmp"
	"os"
	"slices"
	"strings"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("The Operations that are made in the cluster", func() {
	var w *world
	// makeSpec is that of the chart's Operation.
	makeSpec := func() (spec opsv1alpha1.OperationSpec) {
		Expect(yaml.UnmarshalStrict([]byte(`pipeline: [{step: make, input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MakeOperations},
  requirements: {requiredResources: [{requirementName: crossplane-role, apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: crossplane},
    {requirementName: bound-role, apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: "function-maintenance:bound"}]}}]`), &spec)).To(Succeed())
		return spec
	}
	makeOperations := func() (writes int) { return len(w.apply(makeSpec()).Writes) }
	made := func() []*cluster.Object {
		makeOperations()
		return pipeline.OperationsIn(cmp.Or(Must(w.Store.Get(cluster.OperationSet, "", "redis")), &cluster.Object{}))
	}
	namesOf := func() (all []string) {
		for _, o := range made() {
			all = append(all, strings.TrimPrefix(o.GetName(), "maintenance-redis."))
		}
		return all
	}
	madeTick := func() opsv1alpha1.OperationSpec {
		return Must(cluster.As[opsv1alpha1.CronOperation](made()[0])).Spec.OperationTemplate.Spec
	}
	chartRole := func() (role rbacv1.ClusterRole) {
		template := string(Must(os.ReadFile("../operations/chart/templates/rights.yaml")))
		Expect(yaml.UnmarshalStrict([]byte(strings.Replace(template, "{{ .Values.crossplane.clusterRole | quote }}", "crossplane", 1)), &role)).To(Succeed())
		return role
	}
	// grantChartRights gives Crossplane the chart's rules, and those on the instances that its RBAC manager adds.
	grantChartRights := func() *rbacv1.ClusterRole {
		role := chartRole()
		role.Name, role.Rules = "crossplane", append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{"db.example.org"}, Resources: []string{"*"}, Verbs: []string{"*"}})
		w.Store.Put(Must(cluster.From(role)))
		return &role
	}
	BeforeEach(func() { w = newWorld(offering("7.2.10"), "operations: {}") })

	It("are a tick and a watch on the runs in flight, owned by the policy, and written once", func() {
		Expect(namesOf()).To(HaveExactElements("tick", HavePrefix("records-")))
		Expect(Must(w.Store.Get(cluster.OperationSet, "", "redis")).GetOwnerReferences()).To(HaveExactElements(HaveField("Kind", v1alpha1.KindPolicy)))
		Expect(makeOperations()).To(BeZero())
	})

	It("give a changed watch a new name, and go when the policy stops asking", func() {
		w.edit("operations: {watchLabels: {}}")
		all := namesOf()
		Expect(all).To(HaveExactElements("tick", HavePrefix("instances-"), HavePrefix("records-")))
		w.edit("operations: {watchLabels: {env: prod}}")
		Expect(namesOf()).To(HaveExactElements("tick", And(HavePrefix("instances-"), Not(Equal(all[1]))), all[2]))
		w.edit("operations: null")
		Expect(made()).To(BeEmpty())
	})

	It("have the user's steps before RolloutGate", func() {
		w.edit("operations: {steps: [{step: tickets, functionRef: {name: function-tickets}}]}")
		for _, o := range made() {
			steps := Must(cluster.As[opsv1alpha1.CronOperation](o)).Spec.OperationTemplate.Spec.Pipeline
			Expect([]string{steps[4].Step, steps[5].Step}).To(HaveExactElements("tickets", "rollout-gate"))
		}
	})

	It("upgrade nothing while the tick lacks the user's steps", func() {
		old := madeTick()
		w.edit("operations: {steps: [{step: tickets, functionRef: {name: function-tickets}}]}")
		w.add("cart")
		w.apply(old)
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonPipelineIncomplete), say("lacks the steps of spec.operations")))
		tick := madeTick()
		tick.Pipeline = slices.Delete(tick.Pipeline, 4, 5) // It is another function's.
		w.apply(tick)
		Expect(w.fleet().Slots).To(HaveLen(1))
	})

	It("are not made beside a tick from Git, whatever its name", func() {
		tick := Must(cluster.From(pipeline.Tick(w.policy(), pipeline.Options{})))
		tick.SetName("our-own")
		tick.SetLabels(nil)
		w.Store.Put(tick)
		Expect(made()).To(BeEmpty())
		w.Store.Delete(tick)
		Expect(made()).To(HaveLen(2))
	})

	DescribeTable("say what is wrong with a policy that has never been valid", func(operations, fault string) {
		w.edit("operations: " + operations)
		w.apply(madeTick())
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonInvalidPolicy), say(fault)))
	},
		Entry(nil, "{schedule: often}", `spec.operations.schedule: "often" is not a schedule such as "@every 1m"`),
		Entry(nil, `{watchLabels: {"a b": c}}`, "spec.operations.watchLabels"),
		Entry(nil, "{steps: [{step: verify, functionRef: {name: f}}]}", `another step is named "verify"`),
		Entry(nil, "{steps: [{step: mine, functionref: {name: f}}]}", `unknown field "functionref"`),
	)

	It("stay as they are when the policy turns invalid", func() {
		makeOperations()
		w.edit("schedule: {windows: [sometime]}", "backup: {k8up: {}}")
		Expect(makeOperations()).To(BeZero())
	})

	It("name a missing right on the fleet, and upgrade nothing without it", func() {
		grantChartRights()
		w.edit("verify: {smokeTest: {spec: {}}}")
		w.add("cart")
		for range 4 {
			w.apply(madeTick())
		}
		Expect(w.fleet()).To(say("Crossplane may not get, list, watch, create, patch Job.batch, so no upgrade is made. To grant that, run: kubectl maintenance role redis | kubectl apply -f -"))
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonPipelineIncomplete))
		Expect(namesOf()).NotTo(ContainElement(HavePrefix("smoke-tests")))
	})

	It("get their rights without Crossplane's RBAC manager, from our roles and no others", func() {
		definition, _, _ := strings.Cut(string(Must(os.ReadFile("../operations/chart/install/binding.yaml"))), "\n---\n")
		var bound rbacv1.ClusterRole
		Expect(yaml.UnmarshalStrict([]byte(definition), &bound)).To(Succeed())
		// apply plays Kubernetes' aggregation, and returns the fleet after the next tick.
		apply := func(role rbacv1.ClusterRole) v1alpha1.FleetStatus {
			if slices.ContainsFunc(bound.AggregationRule.ClusterRoleSelectors, func(s metav1.LabelSelector) bool {
				return Must(metav1.LabelSelectorAsSelector(&s)).Matches(labels.Set(role.Labels))
			}) {
				bound.Rules = append(bound.Rules, role.Rules...)
			}
			w.Store.Put(Must(cluster.From(bound)))
			w.apply(madeTick())
			return w.fleet()
		}
		w.Store.Put(parse("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: crossplane}}"))
		w.add("cart")
		lacksInstances := say("Crossplane may not get, list, watch, patch Redis.db.example.org, so")
		Expect(apply(chartRole())).To(lacksInstances)
		anothers := pipeline.Role(w.policy())
		anothers.Labels = map[string]string{pipeline.LabelAggregate: "true"}
		Expect(apply(*anothers)).To(lacksInstances)
		Expect(apply(*pipeline.Role(w.policy()))).To(HaveField("Reason", BeEmpty()))
		Expect(bound.Rules).To(HaveEach(HaveField("Verbs", Not(ContainElement(BeElementOf("*", "delete", "deletecollection"))))))
	})

	It("never change the owner of their set, and go with the policy even if it has none", func() {
		owners := func() []metav1.OwnerReference {
			writes := w.apply(makeSpec()).Writes
			Expect(writes).To(HaveLen(1))
			return writes[0].GetOwnerReferences()
		}
		created := owners()
		w.edit("operations: {watchLabels: {}}")
		Expect(owners()).To(And(HaveLen(1), Equal(created)))

		restored := Must(w.Store.Get(cluster.OperationSet, "", "redis"))
		restored.SetOwnerReferences(nil)
		w.Store.Put(restored)
		Expect(makeOperations()).To(BeZero())
		w.edit("operations: {}")
		Expect(owners()).To(BeEmpty())
		w.Store.Delete(w.list(cluster.Policy)[0])
		Expect(made()).To(BeEmpty())
		Expect(makeOperations()).To(BeZero())
	})

	DescribeTable("have every right that a built-in backend needs", func(backend string) {
		w.edit("backup: " + backend)
		Expect(pipeline.MissingRights(w.policy(), grantChartRights())).To(BeEmpty())
	},
		Entry(nil, `{k8up: {paths: "['/data']", stop: {fieldPath: spec.replicas, value: 0, stopped: 'true'}}}`),
		Entry(nil, "{k8up: {}}"), Entry(nil, "{velero: {}}"), Entry(nil, "{velero: {volumes: FileSystem}}"),
		Entry(nil, "{cloudNativePG: {cluster: instance.metadata.name, method: volumeSnapshot}}"), Entry(nil, "{stackGres: {cluster: instance.metadata.name}}"),
		Entry(nil, "{volumeSnapshot: {claim: instance.metadata.name}}"),
	)
})
