package policy

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
)

const (
	stackGresAPI = "stackgres.io/v1"
	// An SGBackup spells PostgreSQL 16.4 as "160004".
	stackGresTakenOn = "backup.?status.backupInformation.postgresVersion"
	stackGresMajor   = "string(int(" + stackGresTakenOn + ".value()) / 10000)"
	stackGresVersion = stackGresMajor + " + '.' + string(int(" + stackGresTakenOn + ".value()) % 10000)"
	// The spec may say "latest", which the status resolves.
	stackGresMajorNow = "original.?status.postgresVersion.orValue(original.spec.postgres.version).split('.')[0]"
)

func (f backupCompiler) stackGres(at string, s *v1alpha1.StackGresBackup) *v1alpha1.CustomBackup {
	f.required(at+".cluster", s.Cluster, expr.String)
	const status = "resource.?status.process.status.orValue('')"
	return &v1alpha1.CustomBackup{
		Namespace: s.Namespace,
		Task: v1alpha1.Task{
			TypeRef:   v1alpha1.TypeRef{APIVersion: stackGresAPI, Kind: "SGBackup"},
			Spec:      raw(object{"sgCluster": hole(s.Cluster), "managedLifecycle": true}),
			Succeeded: status + " == 'Completed'",
			Failed:    status + ".lowerAscii() == 'failed'",
			Message:   "resource.?status.process.failure.orValue(" + status + ")",
		},
		FinishedAt: "resource.?status.process.timing.stored.orValue(resource.metadata.creationTimestamp)",
		Restore:    stackGresRestore(),
	}
}

// stackGresRestore runs the backup's version. StackGres refuses a backup, or a configuration, of another major version.
func stackGresRestore() *v1alpha1.CustomRestore {
	cluster := copied("pods", "sgInstanceProfile")
	cluster["instances"] = 1
	cluster["postgres"] = "${original.spec.postgres.transformMap(key, value, key == 'version' && " + stackGresTakenOn + ".hasValue() ? " +
		"dyn(" + stackGresVersion + ") : value)}"
	cluster["configurations"] = object{"sgPostgresConfig": "${" + stackGresTakenOn + ".hasValue() && " + stackGresMajor + " != " + stackGresMajorNow +
		" ? optional.none() : original.spec.?configurations.sgPostgresConfig}"}
	// Without a target, all archived WAL is replayed, and the damage with it.
	cluster["initialData"] = object{"restore": object{"fromBackup": object{"name": "${backup.metadata.name}", "target": "immediate"}}}
	return &v1alpha1.CustomRestore{Original: "backup.spec.sgCluster", Task: v1alpha1.Task{
		TypeRef:   v1alpha1.TypeRef{APIVersion: stackGresAPI, Kind: "SGCluster"},
		Spec:      raw(cluster),
		Succeeded: conditionTrue("Bootstrapped"),
		Failed:    conditionTrue("Failed"),
	}}
}
