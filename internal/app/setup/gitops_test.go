package setup_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

var _ = Describe("GitOps", func() {
	const (
		gitSets     = "Git sets spec.version of 1 instance"
		mayRevert   = "if Git sets it, the next sync reverts it"
		ownsVersion = `fieldsV1: {"f:spec": {"f:version": {}}}`
		ownsSize    = `fieldsV1: {"f:spec": {"f:size": {}}}`
		ourWrite    = `{manager: ops.crossplane.io/operation/1, time: "2027-01-05T12:00:00Z", ` + ownsVersion + `}`
	)
	check := func(instance *cluster.Object, appliers ...*cluster.Object) []setup.Finding {
		return setup.GitOps(Must(policy.Compile("redis", v1alpha1.PolicySpec{
			Instances: v1alpha1.Instances{TypeRef: v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Redis"}},
			Schedule:  v1alpha1.Schedule{Always: true},
			Version:   &v1alpha1.VersionPolicy{FieldPath: "spec.version", Source: v1alpha1.VersionSource{List: []v1alpha1.ListedVersion{{Version: "7.2.8"}}}},
		})), []*cluster.Object{instance}, appliers...)
	}
	instance := func(labels, annotations, managedFields string) *cluster.Object {
		return parse(fmt.Sprintf(`{apiVersion: db.example.org/v1, kind: Redis,
  metadata: {namespace: shop, name: cart, labels: {%s}, annotations: {%s}, managedFields: [%s]}}`, labels, annotations, managedFields))
	}

	Context("with a Kustomization", func() {
		const labels = "kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux-system, env: prod"
		fromGit := func(annotations string) *cluster.Object {
			return instance(labels, annotations, "{manager: kustomize-controller, "+ownsVersion+"}")
		}
		upgraded := func() *cluster.Object {
			return instance(labels, "", "{manager: kustomize-controller, "+ownsSize+"}, "+ourWrite)
		}
		kustomization := func(rest string) *cluster.Object {
			return parse("{kind: Kustomization, metadata: {namespace: flux-system, name: apps}, " + rest + "}")
		}

		DescribeTable("reads its rules", func(rule string, want OmegaMatcher) {
			Expect(check(fromGit(""), kustomization("spec: {ignore: ["+rule+"]}"))).To(want)
		},
			Entry("none", "", find(gitSets)),
			Entry("one for the kind", "{target: {group: db.example.org, kind: Redis}, paths: [/spec/version]}", BeEmpty()),
			Entry("one without a target, for the whole spec", "{paths: [/spec]}", BeEmpty()),
			Entry("one with patterns and a selector", `{target: {kind: "Redis|Valkey", name: "c.*", labelSelector: env=prod}, paths: [/spec/version]}`, BeEmpty()),
			Entry("one for a field that only starts alike", "{paths: [/spec/vers]}", find(gitSets)),
			Entry("one for a kind that only starts alike", "{target: {kind: Red}, paths: [/spec/version]}", find(gitSets)),
			Entry("one for another namespace", "{target: {namespace: lab}, paths: [/spec/version]}", find(gitSets)),
			Entry("one for other labels", "{target: {labelSelector: env=lab}, paths: [/spec/version]}", find(gitSets)),
			Entry("one for other annotations", "{target: {annotationSelector: pinned}, paths: [/spec/version]}", find(gitSets)),
		)

		DescribeTable("reads an instance's options", func(annotation string, want OmegaMatcher) {
			Expect(check(fromGit("kustomize.toolkit.fluxcd.io/"+annotation), kustomization("spec: {}"))).To(want)
		},
			Entry(nil, "ssa: IfNotPresent", BeEmpty()), Entry(nil, "reconcile: disabled", BeEmpty()), Entry(nil, "ssa: Merge", find(gitSets)))

		DescribeTable("after an upgrade, which hides what Git sets", func(ready, at, took string, want OmegaMatcher) {
			Expect(check(upgraded(), kustomization(fmt.Sprintf(
				`status: {conditions: [{type: Ready, status: %q, lastTransitionTime: "2027-01-05T%sZ"}], history: [{lastReconciledDuration: %s}]}`,
				ready, at, took)))).To(want)
		},
			Entry("finds the risk before the next sync", "True", "11:55:00", "1s", find(mayRevert)),
			Entry("finds it after a sync that began before the upgrade", "True", "12:01:00", "2m", find(mayRevert)),
			Entry("finds it after a sync that failed", "False", "12:05:00", "1s", find(mayRevert)),
			Entry("is content with a sync that left the version alone", "True", "12:05:00", "1s", BeEmpty()),
		)

		It("finds force, whatever is ignored", func() {
			const rule = "ignore: [{paths: [/spec/version]}]"
			Expect(check(upgraded(), kustomization("spec: {force: true, "+rule+"}"))).To(find("Flux deletes an instance"))
			Expect(check(fromGit("kustomize.toolkit.fluxcd.io/force: enabled"), kustomization("spec: {"+rule+"}"))).To(find("shop/cart has"))
		})

		It("only warns of the field that a restore sets, and offers no rule for it", func() {
			pol := Must(policy.Compile("redis", *Must(cluster.As[v1alpha1.PolicySpec](parse(`{instances: {apiVersion: db.example.org/v1, kind: Redis},
  schedule: {always: true}, version: {fieldPath: spec.version, source: {list: [{version: 7.2.8}]}},
  backup: {k8up: {paths: "['/data/a']", stop: {fieldPath: spec.size, value: 0, stopped: "true"}}}}`)))))
			scaled := instance(labels, "", "{manager: kustomize-controller, "+ownsSize+"}")
			Expect(setup.Advisor{}.InCluster(setup.GitOps(pol, []*cluster.Object{scaled}, kustomization("spec: {}")), nil)).To(ConsistOf(
				And(HaveField("Problem", HavePrefix("Git sets spec.size")), HaveField("Warning", true), HaveField("Command", ""))))
		})

		It("passes over a composite that only has its claim's labels", func() {
			Expect(check(instance(labels, "", ourWrite), kustomization("spec: {force: true}"))).To(BeEmpty())
		})

		It("says so where it is not at hand, and only warns of what it cannot know", func() {
			Expect(check(fromGit(""))).To(ConsistOf(And(HaveField("Warning", false), HaveField("Cure", ContainSubstring("--gitops=false")))))
			Expect(check(upgraded())).To(ConsistOf(HaveField("Warning", true)))
		})
	})

	Context("with a field in a list", func() {
		const (
			labels  = "kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux-system, app.kubernetes.io/instance: apps"
			atomic  = `{}`
			ownsDB  = `{'k:{"name":"db"}': {"f:image": {}}}`
			jq      = `.spec.containers[]? | select(.name == "db") | .image`
			flux    = "kind: Kustomization, metadata: {namespace: flux-system, name: apps}, "
			argoCD  = "kind: Application, metadata: {namespace: argocd, name: apps}, "
			exposed = "Git sets spec.containers[name=db].image"
		)
		examine := func(manager, owned, applier string) []setup.Finding {
			pol := Must(policy.Compile("redis", *Must(cluster.As[v1alpha1.PolicySpec](parse(`{instances: {apiVersion: db.example.org/v1, kind: Redis},
  schedule: {always: true}, version: {fieldPath: "spec.containers[name=db].image", source: {list: [{version: 7.2.8}]}}}`)))))
			o := instance(labels, "", `{manager: `+manager+`, fieldsV1: {"f:spec": {"f:containers": `+owned+`}}}`)
			o.Object["spec"] = parse("containers: [{name: proxy, image: 'p:1'}, {name: db, image: 'db:7.2.8'}]").Object
			return setup.Advisor{}.InCluster(setup.GitOps(pol, []*cluster.Object{o}, parse("{"+applier+"}")), nil)
		}
		offer := func(part string) OmegaMatcher {
			return And(find(exposed), ConsistOf(HaveField("Command", ContainSubstring(part))))
		}

		DescribeTable("and Flux", func(owned, paths string, want OmegaMatcher) {
			Expect(examine("kustomize-controller", owned, flux+"spec: {ignore: [{paths: ["+paths+"]}]}")).To(want)
		},
			Entry("finds a list that is owned whole", atomic, "", offer("/spec/containers/1/image")),
			Entry("finds an entry that is owned", ownsDB, "/spec/containers/0/image", find(exposed)),
			Entry("passes over another entry", `{'k:{"name":"proxy"}': {"f:image": {}}}`, "", BeEmpty()),
			Entry("reads a rule for the entry's place", ownsDB, "/spec/containers/1/image", BeEmpty()),
		)

		It("and Argo CD offers a jq expression, which it then accepts", func() {
			Expect(examine("argocd-controller", ownsDB, argoCD+"spec: {}")).To(offer(strings.ReplaceAll(jq, `"`, `\"`)))
			Expect(examine("argocd-controller", ownsDB, argoCD+`spec: {syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]},
  ignoreDifferences: [{group: "*", kind: "*", jqPathExpressions: ['`+jq+`']}]}`)).To(BeEmpty())
		})
	})

	Context("with an Application", func() {
		const (
			tracked = `argocd.argoproj.io/tracking-id: "apps:db.example.org/Redis:shop/cart"`
			rule    = "ignoreDifferences: [{group: db.example.org, kind: Redis, jsonPointers: [/spec/version]}]"
			respect = "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}"
		)
		applied := func(spec string) string {
			return tracked + `, kubectl.kubernetes.io/last-applied-configuration: '{"spec": ` + spec + `}'`
		}
		application := func(rest string) *cluster.Object {
			return parse("{kind: Application, metadata: {namespace: argocd, name: apps}, " + rest + "}")
		}

		DescribeTable("reads its rules", func(spec string, want OmegaMatcher) {
			Expect(check(instance("", applied(`{"version": "7.2.8"}`), ourWrite), application("spec: {"+spec+"}"))).To(want)
		},
			Entry("none", "", find(gitSets)),
			Entry("one that is respected", rule+", "+respect, BeEmpty()),
			Entry("one that only tidies the diff", rule, find(gitSets)),
			Entry("one with globs and jq", `ignoreDifferences: [{group: "*", kind: "*", jqPathExpressions: [.spec.version]}], `+respect, BeEmpty()),
			Entry("one with jq's brackets", `ignoreDifferences: [{group: "*", kind: "*", jqPathExpressions: ['.spec["version"]']}], `+respect, BeEmpty()),
			Entry("one without the group", "ignoreDifferences: [{kind: Redis, jsonPointers: [/spec/version]}], "+respect, find(gitSets)),
			Entry("one for another name", `ignoreDifferences: [{group: "*", kind: Redis, name: x, jsonPointers: [/spec]}], `+respect, find(gitSets)),
			Entry("one by manager", `ignoreDifferences: [{group: "*", kind: "*", managedFieldsManagers: [crossplane]}], `+respect, find(gitSets)),
		)

		It("is content if what Argo CD last applied has no version", func() {
			Expect(check(instance("", applied("{}"), ourWrite), application("spec: {}"))).To(BeEmpty())
		})

		DescribeTable("after an upgrade under server-side apply", func(spec, status, at string, want OmegaMatcher) {
			upgraded := instance("", tracked, "{manager: argocd-controller, "+ownsSize+"}, "+ourWrite)
			Expect(check(upgraded, application(fmt.Sprintf(
				`spec: {%s}, status: {sync: {status: %s}, reconciledAt: "2027-01-05T%sZ"}`, spec, status, at)))).To(want)
		},
			Entry("finds the risk before the next comparison", "", "Synced", "11:59:00", find(mayRevert)),
			Entry("finds it while Git differs", "", "OutOfSync", "12:01:00", find(mayRevert)),
			Entry("finds it while a rule hides the difference", rule, "Synced", "12:01:00", find(mayRevert)),
			Entry("is content once Git agrees", "", "Synced", "12:01:00", BeEmpty()),
		)

		DescribeTable("is found", func(labels, annotations string) {
			fromGit := instance(labels, annotations, "{manager: argocd-controller, "+ownsVersion+"}")
			Expect(check(fromGit, application("spec: {}"))).To(ConsistOf(HaveField("Object", "Application argocd/apps")))
		},
			Entry("by its label", "app.kubernetes.io/instance: apps", ""),
			Entry("by its namespace and name", "", `argocd.argoproj.io/tracking-id: "argocd_apps:db.example.org/Redis:shop/cart"`))

		It("finds Force=true", func() {
			Expect(check(instance("", tracked, ""), application("spec: {syncPolicy: {syncOptions: [Force=true]}}"))).To(find("may delete an instance"))
			forced := instance("", tracked+`, argocd.argoproj.io/sync-options: "Replace=true, Force=true"`, "")
			Expect(check(forced, application("spec: {}"))).To(find("shop/cart has the sync option"))
		})
	})
})
