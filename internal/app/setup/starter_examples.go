package setup

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// An example is a shipped policy, and how a live instance's particulars are put into it.
type example struct {
	folder string
	// fit is given the field that the example maintains, as the instance has it.
	fit func(starter, liveField)
}

// A provider's namespaced kinds have the fields of its cluster-scoped ones.
var examplesByKind = map[v1alpha1.TypeRef]example{
	postgresCluster: {"cloudnativepg", starter.fitCloudNativePG},
	{APIVersion: "apps/v1", Kind: "StatefulSet"}:                   {"statefulset", starter.fitStatefulSet},
	{APIVersion: "pkg.crossplane.io/v1", Kind: "Function"}:         {"function", starter.fitFunction},
	{APIVersion: "cluster.x-k8s.io/v1beta2", Kind: "Cluster"}:      {"cluster-api", starter.fitClusterAPI},
	{APIVersion: "helm.m.crossplane.io/v1beta1", Kind: "Release"}:  {"helm-release", starter.fitRelease},
	{APIVersion: "helm.crossplane.io/v1beta1", Kind: "Release"}:    {"helm-release", starter.fitRelease},
	{APIVersion: "rds.aws.m.upbound.io/v1beta1", Kind: "Instance"}: {"rds", starter.fitRDS},
}

// example is false where there is none for the kind.
func (s Sample) example() (example, bool) {
	if _, _, ok := s.ownCluster(); ok {
		return example{"cloudnativepg-composite", starter.fitComposite}, true
	}
	if s.Kind.Kind == "Instance" && cluster.GVK(s.Kind.TypeRef).Group == "rds.aws.upbound.io" {
		return example{"rds", starter.fitRDS}, true
	}
	e, ok := examplesByKind[v1alpha1.TypeRef{APIVersion: s.Kind.APIVersion, Kind: s.Kind.Kind}]
	return e, ok
}

// ownCluster finds what the example for a composite relies on: a CloudNativePG Cluster of the same name, whose tag is one field of the composite.
func (s Sample) ownCluster() (asked, image liveField, ok bool) {
	c := s.composedOf(postgresCluster)
	if c == nil || s.Kind.Behind != nil || keyOf(c) != keyOf(s.Instance) {
		return asked, image, false
	}
	image, ok = fieldAt(c, policy.FieldPath{"spec", "imageName"})
	matches := 0
	for _, f := range versionFields(s.Instance) {
		if f.repository == "" && f.version.String() == image.version.String() {
			asked, matches = f, matches+1
		}
	}
	return asked, image, ok && matches == 1
}

// fitExample leaves nothing of the example's own service: without a field to read, the reader must name it.
func (s starter) fitExample(e example) {
	if f, ok := s.exampleField(); ok {
		e.fit(s, f)
		return
	}
	s.remove("spec.instances.selector.matchLabels")
	s.dropEmptySelector()
	s.ask("spec.instances.where", "Say which instances run the one service that this policy is for.")
	if s.Instance != nil || s.Kind.isWorkload() {
		s.askField()
	}
	if s.Kind.isWorkload() {
		s.askAllow()
	}
	s.askVersions()
	if s.has("spec.backup") && !s.readBackup() {
		s.askBackup("the backend in use is not known.")
	}
}

func (s starter) exampleField() (liveField, bool) {
	if asked, _, ok := s.ownCluster(); ok {
		return asked, true
	}
	if s.Instance == nil || s.Kind.isWorkload() {
		return s.versionField()
	}
	path, err := policy.ParseFieldPath(s.get("spec.version.fieldPath"))
	if err != nil {
		return liveField{}, false
	}
	return fieldAt(s.Instance, path)
}

// useRepository puts the instance's image in place of the example's, in the source and in every expression.
func (s starter) useRepository(f liveField) {
	s.replace(s.get("spec.version.source.oci.repository"), cmp.Or(f.repository, placeholder))
	s.note("spec.version.source", "For a private registry, add a secretRef.")
}

func (s starter) dropEmptySelector() {
	if !s.has("spec.instances.selector.matchLabels") && !s.has("spec.instances.selector.matchExpressions") {
		s.remove("spec.instances.selector")
	}
}

func (s starter) fitCloudNativePG(f liveField) {
	s.useRepository(f)
	s.rename("cloudnativepg", f.service())
	s.readBackup()
}

func (s starter) fitComposite(f liveField) {
	_, image, _ := s.ownCluster()
	s.set("spec.version.fieldPath", f.path.String())
	s.useRepository(image)
	s.rename(s.Kind.Kind)
	s.readWindow(f)
	s.readBackup()
	// It needs fields that only the example's own Composition is known to have.
	s.remove("spec.rehearsal")
	s.note("spec.version.allow", "Before you allow Major, add a rehearsal, as in operations/examples/cloudnativepg-composite.")
}

func (s starter) fitStatefulSet(f liveField) {
	s.remove("spec.instances.selector.matchLabels")
	for _, key := range []string{"app.kubernetes.io/name", "app"} {
		if value := s.Instance.GetLabels()[key]; value != "" {
			s.set("spec.instances.selector.matchLabels", map[string]string{key: value})
			break
		}
	}
	s.dropEmptySelector()
	// The example's where can only be about its own container.
	s.remove("spec.instances.where")
	s.narrow(f.sameRepository(), "Each image has versions of its own, and so needs a policy of its own.")
	s.set("spec.version.fieldPath", f.path.String())
	s.useRepository(f)
	s.rename("statefulset", f.service())
	s.readAllow(f)
	if !s.readBackup() {
		s.readSnapshots()
	}
}

func (s starter) fitFunction(f liveField) {
	s.useRepository(f)
	s.rename("function", strings.TrimPrefix(f.service(), "function-"))
}

func (s starter) fitClusterAPI(liveField) {
	s.askVersions()
	s.note("spec.version.source", "Take only versions for which you have machine images.")
}

func (s starter) fitRelease(f liveField) {
	chart, address := cluster.String(s.Instance, f.beside("name")...), cluster.String(s.Instance, f.beside("repository")...)
	if !plainWord.MatchString(chart) {
		chart = placeholder
	}
	s.replace("'"+s.get("spec.version.source.helm.chart")+"'", "'"+chart+"'")
	s.rename(chart, "chart")
	// A repository's address may have a token in its path, so only a bare host is repeated.
	source := v1alpha1.HelmSource{URL: placeholder, Chart: chart}
	if u, err := url.Parse(address); err == nil && u.Scheme == "https" && chart != placeholder && strings.TrimSuffix(address, "/") == "https://"+u.Host {
		source.URL = address
	}
	s.set("spec.version.source.helm", source)
	s.askBackup("a Release does not show how its data is backed up.")
}

func (s starter) fitRDS(f liveField) {
	engine := s.engineOf(f)
	if engine != "postgres" {
		s.replace("'postgres'", "'"+cmp.Or(engine, placeholder)+"'")
		s.remove("spec.version.parts")
		s.readAllow(f)
	}
	s.rename("rds", engine)
	s.askVersions()
	s.note("spec.instances", "Set autoMinorVersionUpgrade: false on each Instance, or RDS also upgrades by itself.")
	s.explain("spec.onFailure", "RDS cannot downgrade.")
}
