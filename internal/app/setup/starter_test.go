package setup_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const fillIn = "<fill in>"

// live reads an object as a client does, with whole numbers.
func live(format string, args ...any) *cluster.Object {
	GinkgoHelper()
	return Must(cluster.From(parse(fmt.Sprintf(format, args...)).Object))
}

func sampleOf(instance *cluster.Object, others ...*cluster.Object) setup.Sample {
	return setup.Sample{Kind: setup.Kind{TypeRef: cluster.TypeOf(instance)}, Instance: instance, All: append(others, instance),
		VolumeClaims: []*cluster.Object{live("{metadata: {name: data}}")}}
}

func printed(sample setup.Sample) string {
	GinkgoHelper()
	var out strings.Builder
	Expect(setup.Starter(&out, sample)).To(Succeed())
	GinkgoWriter.Println(out.String())
	return out.String()
}

func policyIn(file string) (p v1alpha1.MaintenancePolicy) {
	GinkgoHelper()
	first, _, _ := strings.Cut(file, "\n---\n")
	Expect(yaml.UnmarshalStrict([]byte(first), &p)).To(Succeed())
	return p
}

func specOf(sample setup.Sample) v1alpha1.PolicySpec { return policyIn(printed(sample)).Spec }

// leftOpen lists the fields for which validate refuses a starter.
func leftOpen(sample setup.Sample) (fields []string) {
	GinkgoHelper()
	p := policyIn(printed(sample))
	if _, err := policy.Compile(p.Name, p.Spec); err != nil {
		for fault := range strings.SplitSeq("; "+err.Error(), "; spec.") {
			if field, _, _ := strings.Cut(fault, ":"); field != "" {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// ready compiles a starter whose only gaps may be its list of versions and the given ones. It must cover its instance,
// and hold no upgrade for want of evidence or of a backup.
func ready(sample setup.Sample, filled ...func(*v1alpha1.PolicySpec)) *policy.Policy {
	GinkgoHelper()
	p := policyIn(strings.Replace(printed(sample), `- version: "`+fillIn+`"`, `- version: "1.0.0"`, 1))
	for _, fill := range filled {
		fill(&p.Spec)
	}
	pol := Must(policy.Compile(p.Name, p.Spec))
	Expect(setup.Evidence(pol, nil)).To(BeEmpty())
	Expect(setup.Backups(pol)).NotTo(ContainElement(HaveField("Problem", ContainSubstring("BackupNeeded"))))
	Expect(pol.Observe).To(BeTrue())
	Expect(p.Spec.Operations).To(Equal(&v1alpha1.OperationsPolicy{}))
	Expect(covers(pol, sample.Instance)).To(BeTrue())
	return pol
}

func withoutBackup(spec *v1alpha1.PolicySpec) {
	spec.Backup = &v1alpha1.BackupPolicy{None: &v1alpha1.NoBackup{}}
}

func covers(pol *policy.Policy, o *cluster.Object) bool { return Must(pol.Selects(o, time.Now())) }

func varsOf(o *cluster.Object) expr.Vars { return expr.Vars{expr.Instance: o.Object} }

func thing(spec, status string) *cluster.Object {
	return live(`{apiVersion: example.org/v1, kind: Thing, metadata: {namespace: shop, name: cart, generation: 2}, spec: {%s}, status: {%s}}`, spec, status)
}

func conditions(states ...string) string {
	var entries []string
	for _, state := range states {
		name, isFalse := strings.CutPrefix(state, "!")
		entries = append(entries, fmt.Sprintf(`{type: %s, status: %q}`, name, map[bool]string{false: "True", true: "False"}[isFalse]))
	}
	return "conditions: [" + strings.Join(entries, ", ") + "]"
}

func withSchema(sample setup.Sample, properties string) setup.Sample {
	sample.CRD = live(`{spec: {versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {%s}}}}}}]}}`, properties)
	return sample
}

var _ = Describe("A starter policy", func() {
	isReady := conditions("Ready")
	plain := func() *cluster.Object { return thing("version: 7.2.8", "version: 7.2.8, "+isReady) }

	DescribeTable("takes the field that the status echoes", func(spec, status, field, running string) {
		sample := sampleOf(thing(spec, status+", "+isReady))
		pol := ready(sample)
		Expect(pol.Version.Field.String()).To(Equal(field))
		Expect(pol.Version.Running.String(varsOf(sample.Instance))).To(Equal(running))
		Expect(pol.Version.Running.String(varsOf(live("{spec: {}}")))).To(BeEmpty())
	},
		Entry("and not the operator's own version", `crVersion: 1.14.0, db: {image: "percona/xtradb:8.0.35"}`, "crVersion: 1.14.0, db: {version: 8.0.35}", "spec.db.image", "8.0.35"),
		Entry("and not a Secret's", `version: 7.2.8, caSecretVersion: "7"`, `caSecretVersion: "7", version: 7.2.8`, "spec.version", "7.2.8"),
		Entry("and not one that is only named like a version", "agentVersion: 2.0.1, serverTag: 7.2.8", "version: 7.2.8", "spec.serverTag", "7.2.8"),
		Entry("by what runs, rather than by what is wanted", "version: 7.2.8", "desiredVersion: 7.2.8, version: 7.2.8, versionActual: v7.2.8", "spec.version", "v7.2.8"),
		Entry("in a list", `nodes: [{name: db, image: "db:7.2.8"}, {name: proxy, image: "proxy:1.0.0"}]`, "version: 7.2.8", "spec.nodes[name=db].image", "7.2.8"))

	It("takes a whole number beside PostGIS's version, and leaves major upgrades to a person", func() {
		sample := sampleOf(thing(`postgresVersion: 16, postGISVersion: "3.4"`, `postgresVersion: 16, postGISVersion: "3.4", `+isReady))
		Expect(specOf(sample).Version.FieldPath).To(Equal("spec.postgresVersion"))
		Expect(leftOpen(sample)).To(ContainElement("version.allow"))
	})

	DescribeTable("leaves the field open", func(spec, status, hint string) {
		sample := sampleOf(thing(spec, status+isReady))
		Expect(leftOpen(sample)).To(ContainElements("version.fieldPath", "version.running"))
		Expect(printed(sample)).To(ContainSubstring(hint))
	},
		Entry("where the status echoes none", "version: 7.2.8", "", "one of these: spec.version\n"),
		Entry("where it echoes two", `a: {image: "a:1.0.0"}, b: {image: "b:2.0.0"}`, "a: {version: 1.0.0}, b: {version: 2.0.0}, ", "spec.a.image, spec.b.image"),
		Entry("where it echoes only the operator's", "crVersion: 1.14.0", "crVersion: 1.14.0, ", "Name the field"),
		Entry("where a number is equal by chance", "version: 1", "configVersion: 1, ", "spec.version"))

	It("leaves all open where the kind has no instance", func() {
		Expect(leftOpen(setup.Sample{Kind: sampleOf(plain()).Kind})).To(ContainElements("version.fieldPath", "version.allow", "backup", "verify.checks[0].expression"))
	})

	DescribeTable("allows fixes, and no more", func(engine, current, allow string) {
		Expect(specOf(sampleOf(thing(fmt.Sprintf("engine: %s, version: %q", engine, current), fmt.Sprintf("version: %q", current)))).Version.Allow).To(Equal(allow))
	},
		Entry(nil, "postgres", "16.4", "Minor"), Entry(nil, "postgres", "16.4.0", "Minor"), Entry(nil, "postgres", "9.6.24", "Patch"),
		Entry(nil, "redis", "7.2.8", "Patch"), Entry(nil, "redis", "7.2", fillIn))

	It("covers only the instances of one engine or image", func() {
		of := func(engine, image string) *cluster.Object {
			return thing(fmt.Sprintf("engine: %s, image: %q", engine, image), "version: 7.2.8, "+isReady)
		}
		pol := ready(sampleOf(of("redis", "r.example.org:5000/redis:7.2.8")))
		Expect(pol.Spec.Version.Source.OCI.Repository).To(Equal("r.example.org:5000/redis"))
		Expect(covers(pol, of("valkey", "r.example.org:5000/redis:7.2.8"))).To(BeFalse())
		Expect(covers(pol, of("redis", "r.example.org:5000/redis-stack:7.2.8"))).To(BeFalse())
	})

	It("takes an enum's versions and a field for the window from the schema", func() {
		pol := ready(withSchema(sampleOf(plain()), "version: {enum: [7.2.8, 7.2.9, latest]}, window: {type: string}"))
		Expect(pol.Version.Listed).To(HaveExactElements(HaveField("Version", "7.2.8"), HaveField("Version", "7.2.9")))
		Expect(pol.FromInstance).NotTo(BeNil())
		Expect(ready(withSchema(sampleOf(plain(), thing("window: 5m", "")), "window: {type: string}")).FromInstance).To(BeNil())
	})

	It("does not take a cloud's maintenanceWindow, which the provider fills in on every instance", func() {
		sample := sampleOf(thing(`forProvider: {engineVersion: 7.2.8, maintenanceWindow: "sun:05:00-sun:06:00"}`, "version: 7.2.8, "+isReady))
		sample = withSchema(sample, "forProvider: {properties: {engineVersion: {type: string}, maintenanceWindow: {type: string}}}")
		Expect(specOf(sample).Version.FieldPath).To(Equal("spec.forProvider.engineVersion"))
		Expect(specOf(sample).Schedule.FromInstance).To(BeEmpty())
	})

	It("does not roll a cloud's service back", func() {
		pol := ready(sampleOf(thing("forProvider: {engineVersion: 8.0.39}, initProvider: {engineVersion: 8.0.39}", "atProvider: {engineVersion: 8.0.39}")))
		Expect(pol.OnFailure).To(Equal(v1alpha1.FailureActionHalt))
		Expect(pol.Verify.Conditions).To(ConsistOf("Ready", "Synced"))
	})

	DescribeTable("names the conditions that show health", func(status string, want ...string) {
		other := thing("", conditions("Ready", "PodsReady", "Degraded", "UpgradeAvailable", "NotReady"))
		Expect(ready(sampleOf(thing("version: 7.2.8", "version: 7.2.8, "+status), other)).Verify.Conditions).To(ConsistOf(want))
	},
		Entry(nil, conditions("Available", "PodsReady", "Degraded", "UpgradeAvailable", "NotReady"), "Available", "PodsReady"),
		Entry("also one that is False today", conditions("!Ready", "Synced"), "Ready", "Synced"),
		Entry("but not one that other instances lack", conditions("Ready", "ProxyReady"), "Ready"),
		Entry("or none, where a state shows it", "state: ready"))

	It("leaves health open where nothing shows it", func() {
		Expect(leftOpen(sampleOf(thing("version: 7.2.8", "version: 7.2.8, state: starting")))).To(ContainElement("verify.checks[0].expression"))
	})

	It("leaves out what a controller would undo, and names the controller", func() {
		owned := plain()
		owned.SetName("a")
		owned.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "db.example.org/v1", Kind: "Redis", Name: "a", Controller: new(true)}})
		Expect(setup.Choose([]*cluster.Object{owned, thing("size: 1", ""), plain()})).To(Equal(plain()))
		Expect(covers(ready(sampleOf(plain(), owned)), owned)).To(BeFalse())
		Expect(leftOpen(sampleOf(owned))).To(ContainElement("instances.where"))
		Expect(printed(sampleOf(owned))).To(ContainSubstring("kubectl maintenance init --kind Redis.db.example.org"))
	})

	It("keeps a cluster's text out of its structure and its expressions, and a password out altogether", func() {
		odd := thing(`version: 7.2.8, engine: "it's", "a'b": {version: 7.2.8}, image: "me:123@r.example.org/db:7.2.8"`, `version: 7.2.8, instanceNamespace: shop, `+isReady)
		odd.SetName("cart\nspec: {suspend: true}")
		sample := sampleOf(odd)
		sample.VeleroSchedules = []*cluster.Object{live(`{metadata: {namespace: "on"}, spec: {template: {snapshotVolumes: true, storageLocation: "a\nb: c"}}}`)}
		pol := ready(sample)
		Expect(pol.Spec.Suspend).To(BeFalse())
		Expect(pol.Spec.Instances.Where).To(BeEmpty())
		Expect(pol.Spec.Backup.Velero).To(And(HaveField("ServerNamespace", "on"), HaveField("StorageLocation", "a\nb: c")))
		Expect(printed(sample)).NotTo(ContainSubstring("123"))
	})

	Describe("takes the backend in use", func() {
		var sample setup.Sample
		schedule := func(template string) []*cluster.Object {
			return []*cluster.Object{live(`{metadata: {namespace: backups, name: nightly}, spec: {backup: {}, template: {%s}}}`, template)}
		}
		BeforeEach(func() { sample = sampleOf(plain()) })

		It("or says that there is none", func() {
			sample.VeleroSchedules = schedule("includedNamespaces: [other]")
			Expect(ready(sample).Backup).To(BeNil())
			Expect(printed(sample)).To(ContainSubstring("nothing is backed up"))
		})
		It("or leaves it open where an upgrade could wait for a backup", func() {
			Expect(leftOpen(sampleOf(thing(`image: "r.example.org/postgres:16.4"`, `version: "16.4", `+isReady)))).To(ConsistOf("backup"))
			Expect(leftOpen(sampleOf(thing(`engine: postgres, version: "16.4"`, `version: "16.4", `+isReady)))).NotTo(ContainElement("backup"))
		})
		It("or leaves it open where the user may not look", func() {
			sample.Unread = []string{"Schedule.k8up.io"}
			Expect(leftOpen(sample)).To(ContainElement("backup"))
		})
		It("if that is Velero", func() {
			sample.VeleroSchedules = schedule(`includedNamespaces: ["sh*"], defaultVolumesToFsBackup: true`)
			Expect(ready(sample).Spec.Backup.Velero).To(And(HaveField("ServerNamespace", "backups"), HaveField("Volumes", "FileSystem")))
			sample.VeleroSchedules = schedule("")
			Expect(leftOpen(sample)).To(ContainElement("backup.velero.volumes"))
			sample.VolumeClaims = nil
			Expect(leftOpen(sample)).To(ContainElement("backup"))
		})
		It("if that is K8up, and asks for paths where the claims are too few to be proof", func() {
			sample.K8upSchedules = schedule("")
			Expect(ready(sample).Backup.K8up).NotTo(BeNil())
			neighbour := plain()
			neighbour.SetName("sessions")
			sample.All = append(sample.All, neighbour)
			Expect(leftOpen(sample)).To(ContainElement("backup.k8up.paths"))
		})
	})

	Describe("for a composite", func() {
		composite := func(spec, status string, composed ...*cluster.Object) setup.Sample {
			sample := sampleOf(thing(spec, status))
			sample.Kind.Composite, sample.Composite = true, sample.Instance
			for _, o := range composed {
				sample.Composed = append(sample.Composed, setup.Composed{Object: o})
			}
			return sample
		}

		It("maintains its version, and its revisions even if it follows them by itself", func() {
			pol := ready(composite("version: 7.2.8, replicas: 1", "version: 7.2.8, "+conditions("Ready", "Synced", "Responsive"),
				live("{apiVersion: infra.example.org/v1, kind: Server, status: {%s}}", isReady), live("{apiVersion: infra.example.org/v1, kind: Setting}")))
			Expect(pol.Version.Field.String()).To(Equal("spec.version"))
			Expect(pol.Revision.Adopt).To(BeTrue())
			Expect(pol.SuspendWhen).To(HaveLen(1))
			Expect(pol.Verify).To(And(HaveField("Conditions", ConsistOf("Ready", "Synced")), HaveField("ChecksTarget", true),
				HaveField("Composed", HaveExactElements(HaveField("Kind", "Server")))))
		})

		It("has only revisions where its schema has no version", func() {
			Expect(ready(withSchema(composite("size: 1", isReady), "size: {type: integer}")).Version).To(BeNil())
			Expect(leftOpen(withSchema(composite("size: 1", isReady), "version: {type: string}"))).To(ContainElement("version.fieldPath"))
		})

		It("backs up a Cluster of another name", func() {
			database := postgresCluster("backup: {barmanObjectStore: {}}")
			database.SetName("cart-x7k2p")
			sample := composite(`version: "16.13", crossplane: {resourceRefs: [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: cart-x7k2p}]}`, `version: "16.13"`, database)
			backend := specOf(sample).Backup.CloudNativePG
			Expect(Must(expr.Compile("cluster", string(backend.Cluster), expr.String)).String(varsOf(sample.Instance))).To(Equal("cart-x7k2p"))
		})

		It("starts from the example where it composes a Cluster of its own name", func() {
			sample := composite(`release: {version: "16.13"}`, isReady, postgresCluster("backup: {barmanObjectStore: {}}"))
			pol := ready(sample)
			expectSafeguardsOf("cloudnativepg-composite", pol.Spec)
			Expect(pol.Version.Field.String()).To(Equal("spec.release.version"))
			Expect(printed(sample)).To(And(ContainSubstring("r.example.org/postgresql:${target.version}"), Not(ContainSubstring("ghcr.io"))))
		})
	})
})

var _ = Describe("The kind of a starter policy", func() {
	xrds := []*cluster.Object{parse(`{spec: {group: db.example.org, names: {kind: XRedis, plural: xredises}, claimNames: {kind: Redis, plural: redises},
  versions: [{name: v2}, {name: v1, referenceable: true}]}}`)}
	served := []*metav1.APIResourceList{
		{GroupVersion: "apps/v1", APIResources: []metav1.APIResource{{Name: "statefulsets", Kind: "StatefulSet", ShortNames: []string{"sts"}}, {Name: "statefulsets/status", Kind: "StatefulSet"}}},
		{GroupVersion: "a.example.org/v1", APIResources: []metav1.APIResource{{Name: "clusters", Kind: "Cluster"}, {Name: "redises", Kind: "Redis"}}},
		{GroupVersion: "b.example.org/v1", APIResources: []metav1.APIResource{{Name: "clusters", Kind: "Cluster"}}},
	}

	DescribeTable("is found", func(typed, apiVersion string) {
		Expect(setup.FindKind(typed, xrds, served)).To(HaveField("APIVersion", apiVersion))
	},
		Entry("if it is built in", "StatefulSet", "apps/v1"), Entry("by a short name", "sts", "apps/v1"),
		Entry("among the claims first", "redis", "db.example.org/v1"), Entry("by its group", "clusters.b.example.org", "b.example.org/v1"))

	It("is never guessed", func() {
		Expect(setup.FindKind("Cluster", xrds, served)).Error().To(MatchError(ContainSubstring("Cluster.a.example.org, Cluster.b.example.org")))
		Expect(setup.FindKind("Valkey", xrds, served)).Error().To(MatchError(ContainSubstring("Redis.db.example.org")))
	})
})
