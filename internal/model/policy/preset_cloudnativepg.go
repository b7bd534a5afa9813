package policy

import (
	"strconv"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
)

const (
	cnpgAPI = "postgresql.cnpg.io/v1"
	// barmanPlugin is the one plugin whose way of recovering is known.
	barmanPlugin = "barman-cloud.cloudnative-pg.io"
)

var cnpgCluster = v1alpha1.TypeRef{APIVersion: cnpgAPI, Kind: "Cluster"}

// What a Cluster, as original, says of its archive and its data.
const (
	cnpgPlugins        = "original.spec.?plugins.orValue([]).filter(p, p.?enabled.orValue(true))"
	cnpgBarmanPlugins  = cnpgPlugins + ".filter(p, p.name == '" + barmanPlugin + "' && p.?parameters.barmanObjectName.hasValue())"
	cnpgPluginArchives = cnpgBarmanPlugins + ".exists(p, p.?isWALArchiver.orValue(false))"
	cnpgObjectStore    = "original.spec.?backup.barmanObjectStore"
	cnpgArchiveFaults  = "original.?status.conditions.orValue([]).filter(c, c.type == 'ContinuousArchiving' && c.status == 'False')"
	cnpgData           = "original.?status.pgDataImageInfo"
)

const (
	cnpgStoppedAt = "resource.?status.stoppedAt.orValue(resource.metadata.creationTimestamp)"
	// A cold snapshot completes before its server has started again. If the image changes just then, the operator
	// calls the Cluster healthy on it, and leaves the old pod running until something else happens.
	cnpgSettled = "(resource.?status.online.orValue(true) || now - timestamp(" + cnpgStoppedAt + ") >= duration('1m'))"
)

func (f backupCompiler) cloudNativePG(at string, c *v1alpha1.CloudNativePGBackup) preset {
	name := f.required(at+".cluster", c.Cluster, expr.String)
	method := choice(f.faults, at+".method", c.Method, "barmanObjectStore", "barmanObjectStore", "volumeSnapshot", "plugin")
	if (method == "plugin") != (c.Plugin != "") {
		f.add(at+".plugin", "goes with method: plugin; set both or neither")
	}
	spec := object{"cluster": object{"name": hole(c.Cluster)}, "method": method}
	if method == "plugin" {
		spec["pluginConfiguration"] = object{"name": c.Plugin}
	}
	out := preset{CustomBackup: &v1alpha1.CustomBackup{
		Namespace: c.Namespace,
		Task: v1alpha1.Task{
			TypeRef:   v1alpha1.TypeRef{APIVersion: cnpgAPI, Kind: "Backup"},
			Spec:      raw(spec),
			Succeeded: statusPhase + " == 'completed' && " + cnpgSettled,
			Failed:    statusPhase + " in ['failed', 'walArchivingFailing', 'invalid backup definition']",
			Message:   "resource.?status.error.orValue(" + statusPhase + ")",
		},
		FinishedAt: cnpgStoppedAt,
	}, database: &Database{
		Type:  cnpgCluster,
		Name:  name,
		Unfit: f.required(at, cnpgUnfit(method, c.Plugin), expr.String, expr.Original),
		Image: f.required(at, cnpgData+".image.orValue('')", expr.String, expr.Original),
	}}
	if method == "plugin" && c.Plugin != barmanPlugin {
		out.noRestore = "of CloudNativePG's plugins, only " + barmanPlugin + " has a restore here; describe another's in spec.backup.custom"
	} else {
		out.Restore = cnpgRestore()
	}
	return out
}

// cnpgUnfit says why a method gives no usable backup of a Cluster. CloudNativePG reports some of these as completed.
func cnpgUnfit(method, plugin string) v1alpha1.Expression {
	const otherMethod = "; set that up, or change spec.backup.cloudNativePG.method in the policy"
	objections := []objection{{"original.metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on'",
		strconv.Quote("it is hibernated; wake it, or leave it out with a rule in spec.suspendWhen of the policy")}}
	needsArchive := "true"
	switch {
	case method == "barmanObjectStore":
		objections = append(objections, objection{"!" + cnpgObjectStore + ".hasValue()", strconv.Quote("it has no spec.backup.barmanObjectStore" + otherMethod)})
	case method == "volumeSnapshot":
		needsArchive = "original.spec.backup.volumeSnapshot.?online.orValue(true)"
		objections = append(objections,
			objection{"!original.spec.?backup.volumeSnapshot.hasValue()", strconv.Quote("it has no spec.backup.volumeSnapshot" + otherMethod)},
			objection{needsArchive + " && !" + cnpgObjectStore + ".hasValue() && !" + cnpgPluginArchives, strconv.Quote(
				"an online snapshot cannot be restored without a WAL archive; give it the plugin " + barmanPlugin +
					" with isWALArchiver, or set its spec.backup.volumeSnapshot.online to false")})
	case plugin == barmanPlugin:
		objections = append(objections, objection{"!" + cnpgPluginArchives,
			strconv.Quote("its spec.plugins lacks " + barmanPlugin + " with isWALArchiver and a barmanObjectName" + otherMethod)})
	default:
		objections = append(objections, objection{"!" + cnpgPlugins + ".exists(p, p.name == " + strconv.Quote(plugin) + ")",
			strconv.Quote("its spec.plugins lacks " + plugin + otherMethod)})
	}
	// With archiving turned off nothing fails, so the condition stays as it was.
	objections = append(objections, objection{needsArchive + " && original.metadata.?annotations[?'cnpg.io/skipWalArchiving'].orValue('') == 'enabled'",
		strconv.Quote("its annotation cnpg.io/skipWalArchiving turns the WAL archive off; remove it, and let the primary restart")})
	return firstObjection(append(objections, objection{needsArchive + " && " + cnpgArchiveFaults + ".size() > 0",
		strconv.Quote("its condition ContinuousArchiving is False, and no backup can be restored without its WAL; mend the archive, as that condition says")})...)
}
