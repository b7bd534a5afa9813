package policy

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
)

const (
	cnpgAPI = "postgresql.cnpg.io/v1"
	// barmanPlugin is the one plugin whose way of recovering is known.
	barmanPlugin = "barman-cloud.cloudnative-pg.io"
)

func (f *faults) cloudNativePG(at string, c *v1alpha1.CloudNativePGBackup) preset {
	f.required(at+".cluster", c.Cluster, expr.String)
	method := choice(f, at+".method", c.Method, "barmanObjectStore", "barmanObjectStore", "volumeSnapshot", "plugin")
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
			Succeeded: statusPhase + " == 'completed'",
			Failed:    statusPhase + " in ['failed', 'walArchivingFailing', 'invalid backup definition']",
			Message:   "resource.?status.error.orValue(" + statusPhase + ")",
		},
		FinishedAt: "resource.?status.stoppedAt.orValue(resource.metadata.creationTimestamp)",
	}}
	if method == "plugin" && c.Plugin != barmanPlugin {
		out.noRestore = "of CloudNativePG's plugins, only " + barmanPlugin + " has a restore here; describe another's in spec.backup.custom"
	} else {
		out.Restore = cnpgRestore()
	}
	return out
}

// The restore reads the method from the Backup, because the policy's may have changed since.
const (
	cnpgMethod       = "backup.spec.?method.orValue('barmanObjectStore')"
	cnpgByPlugin     = cnpgMethod + " == 'plugin'"
	cnpgFromArchive  = cnpgMethod + " != 'volumeSnapshot'"
	cnpgArchivers    = "original.spec.?plugins.orValue([]).filter(p, p.name == '" + barmanPlugin + "')"
	cnpgBackupMajor  = "backup.?status.majorVersion"
	cnpgClusterMajor = "original.?status.pgDataImageInfo.majorVersion"

	cnpgRefuse = cnpgBackupMajor + ".hasValue() && " + cnpgClusterMajor + ".hasValue() && " + cnpgBackupMajor + " != " + cnpgClusterMajor +
		" ? 'it is of PostgreSQL ' + string(" + cnpgBackupMajor + ".value()) + ', and the copy would start the image of the Cluster, which has ' + " +
		"string(" + cnpgClusterMajor + ".value()) + '; create a Cluster from it yourself, with the old image' : " +
		cnpgFromArchive + " && backup.?status.backupId.orValue('') == ''" +
		" ? 'it has no status.backupId, so recovery could not stop at the backup' : " +
		cnpgByPlugin + " && (backup.spec.pluginConfiguration.name != '" + barmanPlugin + "' || " + cnpgArchivers + ".size() == 0)" +
		" ? 'the backup and spec.plugins of the Cluster must both name the plugin " + barmanPlugin + "' : ''"
)

func cnpgRestore() *v1alpha1.CustomRestore {
	// Neither backup nor plugins is copied: the new Cluster must not archive into the source's path.
	cluster := copied("imageName", "imageCatalogRef", "imagePullSecrets", "storage", "walStorage", "tablespaces",
		"postgresUID", "postgresGID", "resources", "serviceAccountTemplate", "serviceAccountName")
	cluster["instances"] = 1
	// A Cluster of one instance is refused if it asks for synchronous standbys.
	cluster["postgresql"] = "${original.spec.?postgresql.optMap(p, p.transformMap(key, value, key != 'synchronous', value))}"
	cluster["bootstrap"] = object{"recovery": object{
		"backup": onlyIf("!("+cnpgByPlugin+")", "{'name': backup.metadata.name}"),
		"source": onlyIf(cnpgByPlugin, "'origin'"),
		// Without a target, all archived WAL is replayed, and the damage with it.
		"recoveryTarget": onlyIf(cnpgFromArchive, "{'backupID': backup.status.backupId, 'targetImmediate': true}"),
	}}
	cluster["externalClusters"] = onlyIf(cnpgByPlugin, cnpgArchivers+".map(p, {'name': 'origin', 'plugin': {'name': p.name, 'parameters': {"+
		"'barmanObjectName': p.parameters.barmanObjectName, 'serverName': p.parameters.?serverName.orValue(original.metadata.name)}}})")
	return &v1alpha1.CustomRestore{Original: "backup.spec.cluster.name", Refuse: cnpgRefuse, Task: v1alpha1.Task{
		TypeRef:   v1alpha1.TypeRef{APIVersion: cnpgAPI, Kind: "Cluster"},
		Spec:      raw(cluster),
		Succeeded: conditionTrue("Ready"),
		Message:   statusPhase,
	}}
}

// onlyIf is a template's field that is left out unless test is true.
func onlyIf(test, value string) string {
	return fmt.Sprintf("${%s ? optional.of(%s) : optional.none()}", test, value)
}
