package setup_test

import (
	"encoding/json"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/operations/examples"
)

func postgresCluster(spec string) *cluster.Object {
	return live(`{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {namespace: shop, name: cart}, spec: {imageName: "r.example.org/postgresql:16.13", %s},
  status: {secretsResourceVersion: {caSecretVersion: "16"}, pgDataImageInfo: {image: "r.example.org/postgresql:16.13"}, %s}}`, spec, conditions("Ready"))
}

// particulars are what a starter changes in a hook: the account's name, and the image that it looks for.
var particulars = regexp.MustCompile(`maintenance-[\w-]+|[\w./-]+:\$\{target`)

// expectSafeguardsOf compares with the shipped file, so it follows that file's edits.
func expectSafeguardsOf(folder string, got v1alpha1.PolicySpec) {
	GinkgoHelper()
	want := policyIn(string(Must(examples.Policies.ReadFile(folder + "/policy.yaml")))).Spec
	Expect([]any{got.SuspendWhen, got.Related, got.Rollout, got.Verify, got.Preflight, got.OnFailure, got.OnMinorFailure, got.Version.Running, got.Version.Step, got.Version.MinimumAge}).To(Equal(
		[]any{want.SuspendWhen, want.Related, want.Rollout, want.Verify, want.Preflight, want.OnFailure, want.OnMinorFailure, want.Version.Running, want.Version.Step, want.Version.MinimumAge}))
	hooks := func(spec v1alpha1.PolicySpec) string {
		return particulars.ReplaceAllString(string(Must(json.Marshal(spec.Hooks))), "")
	}
	Expect(hooks(got)).To(Equal(hooks(want)))
	Expect(got.Backup == nil).To(Equal(want.Backup == nil))
}

var _ = Describe("A starter policy from a shipped example", func() {
	const (
		redis    = `{name: db, image: "r.example.org/valkey:7.2.8", volumeMounts: [{name: data}]}`
		exporter = `{name: metrics, image: "r.example.org/exporter:1.0.0"}`
		oneClaim = `{metadata: {name: data}}`
	)
	statefulSet := func(containers, claims string) setup.Sample {
		sample := sampleOf(live(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: cart, labels: {app: "on"}},
  spec: {replicas: 2, template: {spec: {containers: [%s]}}, volumeClaimTemplates: [%s]}, status: {readyReplicas: 2}}`, containers, claims))
		sample.SnapshotClasses = []*cluster.Object{live("{metadata: {name: fast}}")}
		return sample
	}
	managed := func(apiVersion, kind, fields string) setup.Sample {
		return sampleOf(live(`{apiVersion: %s, kind: %s, metadata: {name: cart}, spec: {forProvider: {%s}}}`, apiVersion, kind, fields))
	}

	DescribeTable("has all its safeguards, and covers the live instance", func(folder, name string, sample func() setup.Sample) {
		var filled []func(*v1alpha1.PolicySpec)
		if folder == "helm-release" {
			Expect(leftOpen(sample())).To(ContainElement("backup"))
			filled = append(filled, withoutBackup)
		}
		pol := ready(sample(), filled...)
		expectSafeguardsOf(folder, pol.Spec)
		Expect(pol.Name).To(Equal(name))
	},
		Entry("of a Cluster", "cloudnativepg", "cloudnativepg-postgresql", func() setup.Sample { return sampleOf(postgresCluster("backup: {barmanObjectStore: {}}")) }),
		Entry("of a StatefulSet", "statefulset", "statefulset-valkey", func() setup.Sample { return statefulSet(redis, oneClaim) }),
		Entry("of a Function", "function", "function-kcl", func() setup.Sample {
			return sampleOf(live(`{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: kcl}, spec: {package: "r.example.org/function-kcl:v0.9.0"}}`))
		}),
		Entry("of Cluster API", "cluster-api", "kubernetes", func() setup.Sample {
			return sampleOf(live(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: a}, spec: {topology: {version: v1.31.4}}}`))
		}),
		Entry("of a Release", "helm-release", "nginx-chart", func() setup.Sample {
			return managed("helm.crossplane.io/v1beta1", "Release", `chart: {name: nginx, version: 1.2.0, repository: "https://helm.example.org"}`)
		}),
		Entry("of RDS", "rds", "rds-mysql", func() setup.Sample {
			return managed("rds.aws.upbound.io/v1beta3", "Instance", "engine: mysql, engineVersion: 8.0.39")
		}))

	DescribeTable("is refused where no instance shows the service", func(apiVersion, kind string) {
		Expect(leftOpen(setup.Sample{Kind: setup.Kind{TypeRef: v1alpha1.TypeRef{APIVersion: apiVersion, Kind: kind}}})).To(
			ContainElements("instances.where", "version.source.list[0].version"))
	}, Entry(nil, "postgresql.cnpg.io/v1", "Cluster"), Entry(nil, "apps/v1", "StatefulSet"), Entry(nil, "pkg.crossplane.io/v1", "Function"))

	DescribeTable("backs a Cluster up as it is set up to be", func(spec, method, plugin string) {
		Expect(specOf(sampleOf(postgresCluster(spec))).Backup.CloudNativePG).To(And(HaveField("Method", method), HaveField("Plugin", plugin)))
	},
		Entry(nil, "backup: {barmanObjectStore: {}, volumeSnapshot: {}}", "barmanObjectStore", ""),
		Entry(nil, "plugins: [{name: barman-cloud.cloudnative-pg.io, isWALArchiver: true}]", "plugin", "barman-cloud.cloudnative-pg.io"),
		Entry(nil, "backup: {volumeSnapshot: {online: false}}", "volumeSnapshot", ""),
		Entry("and not by an online snapshot without an archive", "backup: {volumeSnapshot: {}}", fillIn, ""),
		Entry("and not by a plugin that is turned off", "plugins: [{name: barman-cloud.cloudnative-pg.io, isWALArchiver: true, enabled: false}]", fillIn, ""),
		Entry("or that archives nothing", "plugins: [{name: barman-cloud.cloudnative-pg.io}]", fillIn, ""))

	It("has the account of its hook, under its own name", func() {
		file := printed(statefulSet(redis, oneClaim))
		_, account, _ := strings.Cut(file, "\n---\n")
		Expect(file).To(And(ContainSubstring("serviceAccountName: maintenance-statefulset-valkey\n"), ContainSubstring("role statefulset-valkey |")))
		Expect(particulars.FindAllString(account, -1)).To(HaveEach("maintenance-statefulset-valkey"))
	})

	It("takes the container that has the data, and covers no other image", func() {
		pol := ready(statefulSet(exporter+", "+redis, oneClaim))
		Expect(pol.Version.Field.String()).To(Equal("spec.template.spec.containers[name=db].image"))
		Expect(pol.Spec.Version.Source.OCI.Repository).To(Equal("r.example.org/valkey"))
		Expect(pol.Spec.Backup.VolumeSnapshot.ClassName).To(Equal("fast"))
		Expect(covers(pol, statefulSet(strings.Replace(redis, "valkey", "redis", 1), oneClaim).Instance)).To(BeFalse())
	})

	It("allows PostgreSQL's fixes in a StatefulSet", func() {
		Expect(ready(statefulSet(`{name: db, image: "postgres:16.4"}`, oneClaim)).Spec.Version.Allow).To(Equal("Minor"))
	})

	It("names the claims of every pod for K8up", func() {
		sample := statefulSet(redis, oneClaim)
		sample.K8upSchedules = []*cluster.Object{live("{spec: {backup: {}}}")}
		pol := ready(sample)
		Expect(pol.Backup.K8up.Paths.Strings(varsOf(sample.Instance))).To(ConsistOf("/data/data-cart-0", "/data/data-cart-1"))
		Expect(pol.CannotRestore()).To(BeEmpty())
	})

	It("takes no backup of a StatefulSet without claims", func() {
		Expect(ready(statefulSet(redis, "")).Backup).To(BeNil())
	})

	DescribeTable("leaves open what a StatefulSet does not show", func(containers, claims string, classes int, field string) {
		sample := statefulSet(containers, claims)
		sample.SnapshotClasses = sample.SnapshotClasses[:classes]
		Expect(leftOpen(sample)).To(ContainElement(field))
	},
		Entry("which container is the service", `{name: a, image: "a:1.0.0"}, `+exporter, oneClaim, 1, "version.fieldPath"),
		Entry("a version, where only a helper has one", strings.Replace(redis, "7.2.8", "latest", 1)+", "+exporter, oneClaim, 1, "version.fieldPath"),
		Entry("how far that may go", `{name: a, image: "postgres:16.4"}, `+exporter, oneClaim, 1, "version.allow"),
		Entry("which claim has the data", redis, oneClaim+", {metadata: {name: logs}}", 1, "backup.volumeSnapshot.claim"),
		Entry("how to back it up", redis, oneClaim, 0, "backup"))

	DescribeTable("repeats no secret of a chart repository's address", func(address string) {
		sample := managed("helm.m.crossplane.io/v1beta1", "Release", `chart: {name: nginx, version: 1.2.0, repository: "`+address+`"}`)
		Expect(printed(sample)).NotTo(ContainSubstring("hunter2"))
		Expect(leftOpen(sample)).To(ConsistOf("backup", "version.source.helm"))
	}, Entry(nil, "https://me:hunter2@helm.example.org"), Entry(nil, "https://helm.example.org/hunter2/charts"), Entry(nil, "https://helm.example.org?token=hunter2"))
})
