package metrics

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// A family is the series of one name. The first label of each is policy.
type family struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

var families []*family

func define(name, help string, labels ...string) *family {
	f := &family{desc: prometheus.NewDesc("maintenance_"+name, help, append([]string{"policy"}, labels...), nil), kind: prometheus.GaugeValue}
	if strings.HasSuffix(name, "_total") {
		f.kind = prometheus.CounterValue
	}
	families = append(families, f)
	return f
}

// ofInstance avoids the names namespace and instance, which Prometheus gives to the function's own pod.
func ofInstance(name, help string, labels ...string) *family {
	return define("instance_"+name, help, append([]string{"instance_namespace", "instance_name"}, labels...)...)
}

var (
	policyInfo      = define("policy_info", "1 for each MaintenancePolicy, whether or not it ticks.")
	lastTick        = define("last_tick_timestamp_seconds", "When this replica last finished a tick's pipeline.")
	fleetReason     = define("fleet_reason", "1 while the fleet has a reason that needs a person.", "reason")
	instances       = define("instances", "Instances by phase and reason.", "phase", "reason")
	byVersion       = define("version_instances", "Instances by version, for the 50 most common ones.", "version")
	behind          = define("instances_behind", "Instances that have a target which they do not run yet.")
	longestBehind   = define("longest_behind_seconds", "How long the instance that has waited longest has been behind. Suspended ones do not count.")
	endOfLife       = define("instances_end_of_life", "Instances whose release cycle is near its end, or has reached it.", "state")
	exposed         = define("instances_exposed", "Instances that an advisory affects, by the severity of their worst.", "severity")
	exposureUnknown = define("instances_exposure_unknown", "Instances of which it is not known whether an advisory affects them.")
	fixDeadline     = define("advisory_deadline_timestamp_seconds", "The earliest deadline of an advisory that still affects an instance.")
	backupFailing   = define("instances_backup_failing", "Instances whose last backup failed.")
	pendingSettings = define("settings_pending", "Instances on which a setting is not as desired, by whether it waits or is held.", "setting", "state")
	tasksDue        = define("tasks_due", "Instances on which a task is due.", "task")
	tasksFailing    = define("tasks_failing", "Instances on which a task's last run did not succeed, or whose when cannot be read.", "task")
	longestDue      = define("task_longest_due_seconds", "How long a task has been due on the instance that has waited longest. Suspended ones do not count.", "task")
	taskDeadline    = define("task_deadline_timestamp_seconds", "The earliest deadline of a task that is due.", "task")
	halted          = define("rollout_halted", "1 if a task, or a target that instances wait for, is halted, else 0.", "target")
	slots           = define("slots", "Slots in use.")
	budget          = define("budget", "maxConcurrent as a count.")
	copies          = define("rehearsal_copies", "Copies that rehearsals have made, and that still exist.")
	sourceUp        = define("source_up", "1 if the source of versions, of ends of life or of advisories can be read.", "source")
	sourceErrors    = define("source_errors_total", "Times that the source of versions became unreadable.")
	runs            = define("runs_total", "Runs that have ended and freed their slot, by kind and outcome.", "kind", "outcome")
	phases          = define("phase_duration_seconds", "How long those runs spent in each phase.", "phase")

	receivers      = define("receivers", "Receivers in the policy, whether or not Notify runs.")
	lastNotify     = define("last_notify_timestamp_seconds", "When this replica last ran Notify.")
	receiverUp     = define("receiver_up", "0 if the last attempt to reach a receiver failed, else 1.", "receiver")
	newsPending    = define("news_pending", "News that a receiver has yet to get.", "receiver")
	newsDelivered  = define("news_delivered_total", "Pieces of news that a receiver has accepted.", "receiver")
	deliveryErrors = define("delivery_errors_total", "Attempts to reach a receiver that failed.", "receiver")

	instanceInfo = ofInstance("info", "1 for each instance.", "phase", "reason", "version", "wave")
	nextUpgrade  = ofInstance("next_upgrade_timestamp_seconds", "The earliest start of an instance's next upgrade, where time is all that it waits for.", "from", "to", "requested_by")
	lastRestore  = ofInstance("last_restore_timestamp_seconds", "When a backup of an instance was last restored with success, by a rehearsal or a restore.")
	requested    = ofInstance("requested_upgrades", "Upgrades on request in an instance's record whose write landed, or was rejected.", "from", "to", "write")
)
