package demoservice

// Values for the policies of real instances. They are in YAML's flow style, so they fit at any indentation.
const (
	// RealConditions, for verify.conditions, puts the server's own words into a record.
	RealConditions = `[ServerReady, Ready, Synced]`
	// RunsTarget, for verify.checks, compares the target with the version that the server reports.
	RunsTarget = `{name: running, expression: "instance.status.version == target.version"}`

	// RedisBackup, for backup.k8up, lets the volume be restored in place.
	RedisBackup = `{paths: "['/data/data']",
        stop: {fieldPath: spec.replicas, value: 0, stopped: "instance.status.replicas == 0"}}`

	// RedisSmokeTest, for verify.smokeTest, calls the tenant's stored function.
	RedisSmokeTest = `{spec: {backoffLimit: 0, template: {spec: {containers: [{name: smoke, image: "redis:${target.version}",
        command: [sh, -c, "redis-cli -e -h $DB_SERVICE_HOST -p $DB_SERVICE_PORT FCALL total 0"]}]}}}}`

	// PostgreSQLSmokeTest, for verify.smokeTest, reads the tenant's table.
	PostgreSQLSmokeTest = `{spec: {backoffLimit: 0, template: {spec: {containers: [{name: smoke, image: "postgres:${target.version}",
        env: [{name: DB_INSTANCE, value: "${instance.metadata.name}"}],
        command: [sh, -c, "psql -XAt -h $DB_SERVICE_HOST -p $DB_SERVICE_PORT -U postgres -c 'SELECT count(*) FROM data'"]}]}}}}`

	// PostgreSQLBackup names the dump that K8up takes.
	PostgreSQLBackup = `{paths: "['/' + instance.metadata.namespace + '-postgres.sql']"}`

	// Rehearsal has the fields of rehearsal that make a copy, without their braces.
	Rehearsal = `copy: {spec: {version: "${current.version}", restoreFrom: "${backup.snapshots[0].id}",
        real: "${instance.spec.?real}", pgUpgrade: "${instance.spec.?pgUpgrade}"}},
        restored: "resource.?status.?restoredFrom.orValue('') == backup.snapshots[0].id"`

	// TableOfPrivileges gives a PostgreSQL 15 a column of the type aclitem, which pg_upgrade cannot take to 16.
	TableOfPrivileges = "CREATE TABLE privileges AS SELECT relname, relacl FROM pg_class"
)
