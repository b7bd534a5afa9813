package policy

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// The restore reads the method from the Backup, because the policy's may have changed since.
const (
	cnpgMethod         = "backup.spec.?method.orValue('barmanObjectStore')"
	cnpgByPlugin       = "(" + cnpgMethod + " == 'plugin')"
	cnpgOnlineSnapshot = "(" + cnpgMethod + " == 'volumeSnapshot' && backup.?status.online.orValue(true))"
	cnpgReplaysWAL     = "(" + cnpgMethod + " != 'volumeSnapshot' || " + cnpgOnlineSnapshot + ")"
	// A backup in an object store names its own archive. The others need the original's.
	cnpgNeedsSource    = "(" + cnpgByPlugin + " || " + cnpgOnlineSnapshot + ")"
	cnpgSourceIsPlugin = "(" + cnpgByPlugin + " || " + cnpgPluginArchives + ")"

	cnpgBackupImage = "backup.metadata.?annotations[?'" + v1alpha1.AnnotationImage + "']"
	cnpgBackupMajor = "backup.?status.majorVersion"
	cnpgDataMajor   = cnpgData + ".majorVersion"
	cnpgByCatalog   = "has(original.spec.imageCatalogRef)"
)

func cnpgRestore() *v1alpha1.CustomRestore {
	// Neither backup nor plugins is copied: the new Cluster must not archive into the source's path.
	// Nor is inheritedMetadata, by whose labels a Service of the original could select the new pod.
	cluster := copied("imagePullPolicy", "imagePullSecrets", "storage", "walStorage", "tablespaces", "postgresUID", "postgresGID",
		"resources", "serviceAccountTemplate", "serviceAccountName", "env", "envFrom", "projectedVolumeTemplate", "podSelectorRefs",
		"affinity", "topologySpreadConstraints", "priorityClassName", "schedulerName", "enableSuperuserAccess", "startDelay",
		"seccompProfile", "podSecurityContext", "securityContext", "ephemeralVolumeSource", "ephemeralVolumesSizeLimit")
	cluster["instances"] = 1
	// After a failed upgrade, the original's spec names an image that cannot run this data.
	cluster["imageName"] = "${" + cnpgByCatalog + " ? optional.none() : " + cnpgBackupImage + ".or(" + cnpgData + ".image).or(original.spec.?imageName)}"
	cluster["imageCatalogRef"] = "${original.spec.?imageCatalogRef.optMap(r, r.transformMap(key, value, key == 'major' ? " +
		cnpgBackupMajor + ".or(" + cnpgDataMajor + ").orValue(value) : value))}"
	// A Cluster of one instance is refused if it asks for synchronous standbys.
	cluster["postgresql"] = "${original.spec.?postgresql.optMap(p, p.transformMap(key, value, key != 'synchronous', value))}"
	cluster["bootstrap"] = object{"recovery": object{
		"backup": onlyIf("!"+cnpgByPlugin, "{'name': backup.metadata.name}"),
		"source": onlyIf(cnpgNeedsSource, "original.metadata.name"),
		// Without a target, all archived WAL is replayed, and the damage with it.
		"recoveryTarget": onlyIf(cnpgReplaysWAL, "{'backupID': backup.status.backupId, 'targetImmediate': true}"),
		// Without these, the copy's Secret is for a new and empty database.
		"database": cnpgBootstrapped("database"),
		"owner":    cnpgBootstrapped("owner"),
	}}
	// An object store's serverName defaults to the name of its entry, so that is the original's.
	cluster["externalClusters"] = onlyIf(cnpgNeedsSource, cnpgSourceIsPlugin+" ? "+cnpgBarmanPlugins+
		".map(p, {'name': original.metadata.name, 'plugin': {'name': p.name, 'parameters': {"+
		"'barmanObjectName': p.parameters.barmanObjectName, 'serverName': p.parameters.?serverName.orValue(original.metadata.name)}}}) : "+
		"[{'name': original.metadata.name, 'barmanObjectStore': "+cnpgObjectStore+".value()}]")
	return &v1alpha1.CustomRestore{Original: "backup.spec.cluster.name", Refuse: cnpgRefuse(), Task: v1alpha1.Task{
		TypeRef:   cnpgCluster,
		Spec:      raw(cluster),
		Succeeded: conditionTrue("Ready"),
		Failed:    statusPhase + ".startsWith('Cluster is unrecoverable')",
		Message:   "[" + statusPhase + ", resource.?status.phaseReason.orValue('')].filter(part, part != '').join(': ')",
	}}
}

func cnpgRefuse() v1alpha1.Expression {
	return firstObjection(
		objection{"!" + cnpgByCatalog + " && !" + cnpgBackupImage + ".hasValue() && " +
			cnpgBackupMajor + ".hasValue() && " + cnpgDataMajor + ".hasValue() && " + cnpgBackupMajor + " != " + cnpgDataMajor,
			"'it is of PostgreSQL ' + string(" + cnpgBackupMajor + ".value()) + ', and the copy would start the image of the Cluster, which has ' + " +
				"string(" + cnpgDataMajor + ".value()) + '; put the old image into its annotation " + v1alpha1.AnnotationImage + "'"},
		objection{cnpgReplaysWAL + " && backup.?status.backupId.orValue('') == ''", "'it has no status.backupId, so recovery could not stop at the backup'"},
		objection{cnpgByPlugin + " && (backup.spec.pluginConfiguration.name != '" + barmanPlugin + "' || " + cnpgBarmanPlugins + ".size() == 0)",
			"'the backup and spec.plugins of the Cluster must both name the plugin " + barmanPlugin + "'"},
		objection{cnpgOnlineSnapshot + " && !" + cnpgPluginArchives + " && !" + cnpgObjectStore + ".hasValue()",
			"'it is an online snapshot, and the Cluster names no WAL archive to complete it from'"})
}

// cnpgBootstrapped is a field of whichever way the original was made.
func cnpgBootstrapped(field string) string {
	return fmt.Sprintf("${original.spec.?bootstrap.recovery.%[1]s.or(original.spec.?bootstrap.pg_basebackup.%[1]s).or(original.spec.?bootstrap.initdb.%[1]s)}", field)
}
