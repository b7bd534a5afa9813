package setup

import (
	"path"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

// The kinds that show which backend is in use.
var (
	VeleroSchedule = v1alpha1.TypeRef{APIVersion: "velero.io/v1", Kind: "Schedule"}
	SnapshotClass  = v1alpha1.TypeRef{APIVersion: "snapshot.storage.k8s.io/v1", Kind: "VolumeSnapshotClass"}

	postgresCluster  = v1alpha1.TypeRef{APIVersion: "postgresql.cnpg.io/v1", Kind: "Cluster"}
	stackGresCluster = v1alpha1.TypeRef{APIVersion: "stackgres.io/v1", Kind: "SGCluster"}
)

const barmanPlugin = "barman-cloud.cloudnative-pg.io"

// readBackup fills in the backend that is in use. It is false if none is to be seen.
func (s starter) readBackup() bool {
	if s.Instance == nil || s.isManaged() {
		return false
	}
	if c := s.databaseOf(postgresCluster); c != nil {
		name, namespace := s.locate(c)
		s.useBackend("cloudNativePG", v1alpha1.CloudNativePGBackup{Cluster: name, Namespace: namespace})
		s.readMethod(c)
		return true
	}
	if c := s.databaseOf(stackGresCluster); c != nil && len(entriesAt(c, "spec", "configurations", "backups")) > 0 {
		name, namespace := s.locate(c)
		s.useBackend("stackGres", v1alpha1.StackGresBackup{Cluster: name, Namespace: namespace})
		return true
	}
	if s.Kind.isWorkload() && len(volumeClaimsOf(s.Instance)) == 0 {
		return false
	}
	return s.readK8up() || s.readVelero()
}

// useBackend keeps an example's other settings of the backup.
func (s starter) useBackend(name string, settings any) {
	for _, other := range []string{"k8up", "velero", "cloudNativePG", "stackGres", "volumeSnapshot", "custom"} {
		s.remove("spec.backup." + other)
	}
	s.set("spec.backup."+name, settings)
}

// askBackup leaves a backup without a backend, which both validate and the API server refuse.
func (s starter) askBackup(why string) {
	s.set("spec.backup", v1alpha1.BackupPolicy{})
	s.explain("spec.backup", placeholder+": "+why, "Name a backend, or write {none: {}} to upgrade without a backup.")
}

// noBackup says why a draft has none.
func (s starter) noBackup() {
	switch {
	case len(s.Unread) > 0:
		s.askBackup("you may not read " + text.Join(s.Unread) + ", so the backend in use is not known.")
	case s.Instance == nil:
		s.askBackup("only an instance shows the backend in use.")
	default:
		s.note("spec.rollout", "No backend was found in use, so nothing is backed up before a change. If the service has data, add a backup.")
	}
}

// askForLineChange has the reader decide about a backup where an upgrade could wait for one. Minor keeps a listed 16.4 on its line.
func (s starter) askForLineChange() {
	if s.has("spec.backup") || s.get("spec.version.allow") != string(version.Minor) {
		return
	}
	if f, _ := s.versionField(); !s.has("spec.version.source.list") || f.version.HasMinorLines() {
		s.askBackup("a minor upgrade may leave the release line, and then waits for a backup.")
	}
}

// databaseOf is the instance itself if it is of a kind, or else its composed resource of that kind.
func (s Sample) databaseOf(t v1alpha1.TypeRef) *cluster.Object {
	if cluster.SameKind(s.Kind.TypeRef, t) {
		return s.Instance
	}
	return s.composedOf(t)
}

// locate is CEL that leads from any instance to its own such object.
func (s Sample) locate(o *cluster.Object) (name, namespace v1alpha1.Expression) {
	if data, expression := DataNamespace(s.Instance); o.GetNamespace() == data {
		namespace = expression
	} else if o.GetNamespace() != s.Instance.GetNamespace() {
		namespace = placeholder
	}
	switch {
	case o.GetName() == s.Instance.GetName():
		return "instance.metadata.name", namespace
	case s.Kind.Behind == nil:
		refs := "instance.spec.crossplane.resourceRefs"
		if cluster.Legacy(s.Instance) {
			refs = "instance.spec.resourceRefs"
		}
		return v1alpha1.Expression(refs + ".filter(r, r.kind == '" + o.GetKind() + "' && r.apiVersion.startsWith('" + o.GroupVersionKind().Group + "/'))[0].name"), namespace
	case o.GetName() == s.Composite.GetName():
		return "instance.spec.resourceRef.name", namespace
	}
	return placeholder, namespace
}

// readMethod finds the way in which a CloudNativePG Cluster can be backed up and also restored.
func (s starter) readMethod(c *cluster.Object) {
	const at = "spec.backup.cloudNativePG."
	byPlugin := slices.ContainsFunc(entriesAt(c, "spec", "plugins"), func(p *cluster.Object) bool {
		return cluster.String(p, "name") == barmanPlugin && cluster.Has(p, true, "isWALArchiver") && !cluster.Has(p, false, "enabled")
	})
	switch {
	// The plugin cannot archive beside it.
	case cluster.Field(c, "spec", "backup", "barmanObjectStore") != nil:
		s.set(at+"method", "barmanObjectStore")
	case byPlugin:
		s.set(at+"method", "plugin")
		s.set(at+"plugin", barmanPlugin)
	// An online snapshot can be restored only with an archive.
	case cluster.Has(c, false, "spec", "backup", "volumeSnapshot", "online"):
		s.set(at+"method", "volumeSnapshot")
	default:
		s.ask(at+"method", "The Cluster "+keyOf(c)+" has no backups that are known to restore. Make the Barman plugin its WAL archiver, and write",
			"method: plugin and plugin: "+barmanPlugin+". Or remove backup, to upgrade without one.")
	}
}

// statefulSetPaths are K8up's names for the claims of all pods.
const statefulSetPaths = "lists.range(instance.spec.replicas).map(i, instance.spec.volumeClaimTemplates.map(t, " +
	"'/data/' + t.metadata.name + '-' + instance.metadata.name + '-' + string(i))).flatten()"

func (s starter) readK8up() bool {
	const at = "spec.backup.k8up"
	if !slices.ContainsFunc(s.K8upSchedules, func(o *cluster.Object) bool { return cluster.Field(o, "spec", "backup") != nil }) {
		return false
	}
	namespace, expression := DataNamespace(s.Instance)
	s.useBackend("k8up", v1alpha1.K8upBackup{Namespace: expression})
	if len(s.K8upSchedules) > 1 {
		s.ask(at+".schedule", "The namespace "+namespace+` has several Schedules. Name one, as in "'daily'".`)
	}
	switch templates := len(entriesAt(s.Instance, "spec", "volumeClaimTemplates")); {
	case s.Kind.isWorkload() && templates == len(volumeClaimsOf(s.Instance)):
		s.set(at+".paths", statefulSetPaths)
		s.set(at+".stop", v1alpha1.StopField{FieldPath: "spec.replicas", Value: apiextensionsv1.JSON{Raw: []byte("0")}, Stopped: "instance.status.replicas == 0"})
	case s.lacksVolumeClaims():
		s.ask(at+".paths", `The namespace has fewer claims than instances. Name this one's claims or dumps, as in "['/data/' + instance.metadata.name]".`)
	default:
		s.explain(at, "To be able to restore, add paths and stop.")
	}
	return true
}

// lacksVolumeClaims is true where a backup of all the namespace's claims need not hold the instance's data.
func (s Sample) lacksVolumeClaims() bool {
	namespace, _ := DataNamespace(s.Instance)
	neighbours := slices.DeleteFunc(slices.Clone(s.All), func(o *cluster.Object) bool {
		other, _ := DataNamespace(o)
		return other != namespace || keyOf(o) == keyOf(s.Instance)
	})
	return len(s.VolumeClaims) <= len(neighbours)
}

func (s starter) readVelero() bool {
	namespace, expression := DataNamespace(s.Instance)
	at := slices.IndexFunc(s.VeleroSchedules, func(o *cluster.Object) bool { return namespace != "" && backsUp(o, namespace) })
	if at < 0 {
		return false
	}
	schedule := s.VeleroSchedules[at]
	if s.lacksVolumeClaims() {
		s.askBackup("Velero's Schedule " + keyOf(schedule) + " covers the namespace, but that has fewer claims than instances.")
		return true
	}
	s.useBackend("velero", v1alpha1.VeleroBackup{Namespace: expression, ServerNamespace: schedule.GetNamespace(),
		StorageLocation: cluster.String(schedule, "spec", "template", "storageLocation")})
	switch {
	case cluster.Has(schedule, true, "spec", "template", "defaultVolumesToFsBackup"):
		s.set("spec.backup.velero.volumes", "FileSystem")
	case cluster.Has(schedule, true, "spec", "template", "snapshotVolumes"), cluster.Has(schedule, true, "spec", "template", "snapshotMoveData"):
		s.set("spec.backup.velero.volumes", "Snapshot")
	default:
		s.ask("spec.backup.velero.volumes", "The Schedule "+keyOf(schedule)+" does not say how volumes are saved. Write Snapshot or FileSystem.")
	}
	return true
}

// backsUp tells whether a Velero Schedule backs a namespace up.
func backsUp(schedule *cluster.Object, namespace string) bool {
	lists := func(field string) (matches, empty bool) {
		patterns, _ := cluster.Field(schedule, "spec", "template", field).([]any)
		return slices.ContainsFunc(patterns, func(entry any) bool {
			pattern, _ := entry.(string)
			matched, _ := path.Match(pattern, namespace) // A bad pattern matches nothing.
			return matched
		}), len(patterns) == 0
	}
	included, all := lists("includedNamespaces")
	excluded, _ := lists("excludedNamespaces")
	return (included || all) && !excluded && !cluster.Has(schedule, true, "spec", "paused")
}

// readSnapshots keeps the example's snapshot of a StatefulSet's claim, where the cluster can take one.
func (s starter) readSnapshots() {
	const at = "spec.backup.volumeSnapshot"
	hasDefault := slices.ContainsFunc(s.SnapshotClasses, func(o *cluster.Object) bool {
		return o.GetAnnotations()["snapshot.storage.kubernetes.io/is-default-class"] == "true"
	})
	switch claims := volumeClaimsOf(s.Instance); {
	case len(claims) == 0:
		s.remove("spec.backup")
		s.note("spec.rollout", "The instance has no claims, so nothing is backed up.")
		return
	case len(s.Unread) > 0:
		s.noBackup()
		return
	case len(s.SnapshotClasses) == 0:
		s.askBackup("the instance has claims, but no K8up Schedule, Velero Schedule or VolumeSnapshotClass was found for them.")
		return
	case !hasDefault && len(s.SnapshotClasses) > 1:
		s.askBackup("no VolumeSnapshotClass is the default, so volumeSnapshot needs a className.")
		return
	case len(claims) > 1 || len(entriesAt(s.Instance, "spec", "volumeClaimTemplates")) == 0:
		s.explain(at, "A backup is a snapshot of one claim.")
		s.ask(at+".claim", "Write the expression for the claim that has the data. The volumes are: "+text.Join(claims))
	}
	if !hasDefault {
		s.set(at+".className", s.SnapshotClasses[0].GetName())
	}
}
