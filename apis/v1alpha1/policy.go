package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Duration is one of Go's, with d for days and w for weeks: 90m, 1h30m, 7d.
// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:Pattern=`^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$`
type Duration string

// An Expression is CEL.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=4096
type Expression string

// A MaintenancePolicy says how one service is maintained.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=mpol,categories=maintenance
// +kubebuilder:validation:XValidation:rule="!self.metadata.name.contains('.') && size(self.metadata.name) <= 63",message="a policy's name has no dot and at most 63 characters"
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.instances.kind`
// +kubebuilder:printcolumn:name="Windows",type=string,JSONPath=`.spec.schedule.windows`
// +kubebuilder:printcolumn:name="Allow",type=string,JSONPath=`.spec.version.allow`
// +kubebuilder:printcolumn:name="Suspended",type=boolean,JSONPath=`.spec.suspend`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type MaintenancePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what is maintained, when, and with which safeguards. It needs at least one of version, revision, settings and
	// tasks. A policy is cluster-scoped, and its name has no dot and at most 63 characters.
	//
	// The API server refuses a policy that breaks the schema. After any other mistake no upgrade starts, runs that have made their
	// change go on, and the fleet says InvalidPolicy. The fleet's message, an Event on the policy and the command plan all name
	// the field.
	//
	// Durations are Go's, with d for days and w for weeks: 90m, 1d12h, 2w.
	//
	// Expressions are CEL, with optional fields, the extensions for strings, lists and sets, and Kubernetes' semver(). They see
	// instance and now. Whole numbers are ints. An expression that fails for one instance holds that instance. Expressions do not
	// see metadata.managedFields, either of an object or of a manifest inside it.
	Spec PolicySpec `json:"spec"`
}

// MaintenancePolicyList is a list of policies.
// +kubebuilder:object:root=true
type MaintenancePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MaintenancePolicy `json:"items"`
}

// PolicySpec says what is maintained, when, and with which safeguards.
// +kubebuilder:validation:XValidation:rule="has(self.version) || has(self.revision) || has(self.settings) && size(self.settings) > 0 || has(self.tasks) && size(self.tasks) > 0",message="set at least one of version, revision, settings and tasks"
type PolicySpec struct {
	// Instances are the objects that the policy maintains: composites, claims or any other kind.
	//
	// An instance is left alone while it is being deleted, or has crossplane.io/paused or the suspend annotation. It is also
	// Paused while its managementPolicies has neither Update nor "*", because a change would not be applied.
	//
	// If two policies maintain the same field of an instance, both hold that instance, unless one of them has the mode Observe.
	Instances Instances `json:"instances"`

	// Mode is Enforce (the default) or Observe, which writes only the fleet and the records. Under Observe, an instance that would
	// start says Observing.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Enforce|Observe)\s*$`
	Mode string `json:"mode,omitempty"`

	// Related names other objects of each instance. The checks, suspendWhen, schedule.fromInstance, version.running,
	// version.desired, version.when, revision.immediateWhen, verify.unknownWhen, preflight, rollout.spread and notices see each as
	// related.NAME. So do the desired and running of a setting, and the when and deadline of a task. It is absent if there is no
	// such object.
	//
	// An entry may not name a Secret. Related objects are not watched, so a change is noticed at the next tick.
	// +optional
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=name
	Related []Related `json:"related,omitempty"`

	// Suspend stops every write to every instance of the policy, rollbacks too. Not even a pin under version.desired or
	// revision.adopt is written. The default is false.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// SuspendWhen leaves an instance alone while one of these is true of it. That also holds its rollback, which an entry of
	// preflight does not. Neither schedule.maxDeferral nor a deadline overrules it.
	//
	// Under version.desired or revision.adopt, the instance is still pinned to what it runs. That changes nothing in the service.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	SuspendWhen []SuspendRule `json:"suspendWhen,omitempty"`

	// Schedule says when changes may start. It needs either windows or always.
	//
	// The window must still be open after the backup, when the instance is changed. After a failed attempt, the instance waits for
	// the next window, or for an hour under always.
	Schedule Schedule `json:"schedule"`

	// Revision follows the revisions of each instance's Composition. The target is the revision with the highest number. Reverting
	// a Composition gives an old revision the highest number, so that one becomes the target.
	//
	// A new instance starts on the newest revision, proven or not. To start it on a proven one, give the XRD a default selector.
	// Or create it as Manual with the compositionRevisionRef, or with the pin, that the command promote or export shows.
	//
	// A pin does not cover the Functions that a revision calls. An upgrade of one reaches every instance at once.
	// +optional
	Revision *RevisionPolicy `json:"revision,omitempty"`

	// Version keeps a version field up to date. An upgrade keeps the version's variant, such as -alpine, and its count of numbers.
	// The new version is written as the source spells it.
	//
	// Quote a version that YAML would read as a number. The API server refuses a policy with an unquoted 16.10 or 17. An instance
	// with an unquoted 16.9 is refused too, or held as InvalidVersion. The command validate names each such field and exits 1. The
	// other commands that read files take the value as it was typed, and warn.
	// +optional
	Version *VersionPolicy `json:"version,omitempty"`

	// Settings are tenants' own values that are applied only in a window. One run applies all that are pending, up to 16 KiB of
	// values. The rest get the next run. Hooks see it with run.kind set to Reconfigure.
	//
	// An edit gets the Event MaintenancePending. Taking it back gets MaintenancePendingCancelled, and calls off a run that has not
	// written yet. An edit after the run has written waits for the next run.
	//
	// A failure halts no other instance, and never counts against a release. Neither does ill health in the watch after new
	// settings. After a rollback, all values of that run are blocked, because nothing tells which one was at fault. The instance
	// is Failed instead if oneWay or onFailure forbids the rollback, or if that fails too.
	//
	// If the API server refuses a value, the record says WriteRejected and quotes the error. If the error names no field, each
	// value is tried alone. A refused value is tried again after a day.
	//
	// A policy with settings watches all its instances, so that the Event comes at once. In a large fleet that takes Crossplane
	// much memory. Narrow it with operations.watchLabels, and the tick answers the other tenants.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Settings []Setting `json:"settings,omitempty"`

	// Tasks are run on each instance when they are due, one after another and in its window. Each needs every or when, and exactly
	// one of job, resource and set. Hooks see the run with run.kind set to Task. An instance that is scaled to zero gets no task.
	//
	// A task is never rolled back, and never runs twice for one turn. Neither a suspension nor a cancelled request stops one that
	// has begun. If you remove or rename a task that is running, its run keeps the slot until the Job ends, or else until the
	// timeout.
	//
	// After rollout.haltAfter failures, the task is halted as the target task/NAME. A later success on an instance cancels its
	// failure. Ill health after a task also counts against an upgrade whose watch still lasts.
	//
	// A full history first drops the earlier successful runs of scheduled tasks, so that upgrades stay in it. The run of a request
	// that is still open stays while another can go in its place, because nothing else shows that its task was done. If a record
	// is lost, a task with every is due again, but one that is running is not started twice.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Tasks []RecurringTask `json:"tasks,omitempty"`

	// Together moves the revision and the version in one write. By default each has a run of its own, so that a failure has one
	// cause. The revision then goes first.
	// +optional
	Together bool `json:"together,omitempty"`

	// Requests governs what tenants ask for by annotation: a version, or all that is due. Its fields apply to both kinds of
	// request, except for crossAllow, versionAnnotation and timeAnnotation.
	// +optional
	Requests RequestPolicy `json:"requests,omitzero"`

	// Backup is proven before each change. It names exactly one backend, or none. Unset, no backup is taken, and a change of the
	// release line waits with BackupNeeded.
	//
	// The backup objects have no owner, so deleting an instance or a policy deletes no backup. Each has the instance's version in
	// a label and an annotation, both named maintenance.fn.crossplane.io/version. The label is left out if the version is not a
	// valid label value.
	//
	// K8up and Velero back up a whole namespace. Without k8up.paths or velero.claims, a backup must hold every claim in it. The
	// instance then waits with BackupFailed if the namespace has no claim or fewer claims than instances, if a claim is not bound
	// or is left out of backups, or if no claim is known to be the instance's. In a namespace other than the instance's own, every
	// claim must be known to be the instance's. The instance also waits if that field lists nothing, or only what it gives for
	// other instances in the same namespace.
	//
	// An instance's parts are the instance, its composite and the resources that the composite lists. A claim is known to be the
	// instance's if it is a part, or is owned by one. It is also known if it is named after a StatefulSet that is a part, by a
	// template whose name is one word or ends in -data, as redis-data-cart-0 is.
	//
	// A label can also show whose claim it is. app.kubernetes.io/instance may name a Release or a HelmRelease that is a part.
	// crossplane.io/composite may name the instance or its composite, and crossplane.io/claim-name the instance. Labels and a
	// StatefulSet's name do not count for a claim that is controlled by anything but a StatefulSet.
	//
	// All claims are the instance's in a namespace that the backend's namespace gives for this instance alone, and that is named
	// after the instance or its composite.
	// +optional
	Backup *BackupPolicy `json:"backup,omitempty"`

	// Rollout says how fast a target spreads over the fleet, and when it is halted.
	// +optional
	Rollout RolloutPolicy `json:"rollout,omitzero"`

	// Verify says what a healthy instance looks like. All of it must pass before an upgrade and after it. Before an upgrade,
	// composed resources are tried only after the backup, and a check that reads a metric's before is not tried. At the timeout, a
	// run that is unhealthy fails, and one whose health is unknown is Inconclusive. Being unhealthy for less time is not a
	// failure.
	//
	// A required condition that is False is unhealthy. One that is missing or Unknown, or whose observedGeneration is behind,
	// makes the health unknown. Where the conditions repeat a type, they are read as a log, and a later state after the required
	// one is unhealthy.
	//
	// Some conditions count whatever conditions names, if they have changed since the write. Stalled, Error or Degraded turning
	// True is unhealthy, and so is LastAsyncOperation turning False. Reconciling or RollingOut turning True makes the health
	// unknown, and so does AsyncOperation or Updated turning False.
	//
	// A check that is false is unhealthy. It is unknown if the status is stale, or if the check is still true of the old version.
	// A check that cannot be evaluated is unhealthy too. It is unknown if it reads target, because the field with the version may
	// be absent until that has arrived. An entry of composed that matches no resource makes the health unknown.
	//
	// A Deployment, a StatefulSet or a DaemonSet is judged by its counts of pods, whether it is the instance, version.object or a
	// composed resource. It is unhealthy while a pod is missing or not ready, even an extra pod of a rolling update. Its health is
	// unknown while its status is from before its last change, or while all pods are ready but not all are updated. So a rollout
	// that a partition has stopped is not done. A rolling update that still goes on at the timeout is Inconclusive if some new
	// pods are ready and at most a quarter of all are missing. Otherwise it fails.
	//
	// A workload that is meant to have no pods is of unknown health, so it is not upgraded. The same goes for one that has
	// OnDelete, a partition or a pause, and has not just been changed. As composed resources, both are healthy. An instance with
	// spec.replicas set to 0 fails no run by being down, and counts against no release.
	//
	// While an entry of unknownWhen is true, the conditions, the counts, the running version and the checks of objects are not
	// read. An entry that cannot be evaluated makes a healthy instance unknown, and leaves an unhealthy one unhealthy.
	//
	// The smoke test runs before an upgrade, after it once the rest passes, and again after a rollback. Its Job is not created
	// again once a tick has seen it or knows that it was created. Its ttlSecondsAfterFinished is a day by default, and is raised
	// to at least the timeout. Its activeDeadlineSeconds is the timeout by default. A Job that has started, and still runs at the
	// timeout, has failed. If someone deletes the Job before its result is read, the run is Inconclusive.
	//
	// A Job that never starts is no evidence about the release. Pod Security or a quota may refuse its pod, its image may not be
	// pulled, or no node may have room. The smoke test then holds the upgrade or, after the write, leaves the run Inconclusive.
	// The command explain shows the Events that name the cause. A pod counts as started once a tick or a watch has seen it ready,
	// or once it has ended before the Job's deadline. So a pod that hangs in an init container never started, and one that is
	// evicted is a failed test.
	//
	// A restart shows that a change has arrived only if a tick or a WatchOperation sees a condition while it is not True. A
	// lastTransitionTime never shows it, because Crossplane dates Ready anew on each change of the spec. A restart does not count
	// once the run has seen the instance down while it was scaled to zero, or suspended by suspendWhen.
	//
	// The watch after a run reads the conditions, the checks and the running version. It reads composed resources only until the
	// instance's soak ends, because each is a read of its own. It runs no smoke test. Where a restart is to be expected, the
	// instance gets the timeout to recover. That is so after someone has edited its spec, while some of its pods are ready, and
	// while its change has yet to arrive. A workload that is still replacing its pods, with new ones ready, does not count as a
	// failure. If a version followed a revision within that one's watch, ill health counts against both. A fleet of more than 500
	// can notice ill health up to 10 minutes late.
	// +optional
	Verify VerifyPolicy `json:"verify,omitzero"`

	// Preflight has the prechecks, which must be true before an upgrade, a change of settings and a task. They see instance,
	// related, target and metrics. They never hold a rollback or a restore.
	//
	// They are tried as soon as something is due, and again before the write. While one is false, the record says PreflightFailed.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Preflight []Check `json:"preflight,omitempty"`

	// Hooks are Jobs or other objects that a run creates and waits for. They run one after another, in this order.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Hooks []Hook `json:"hooks,omitempty"`

	// Rehearsal tries each upgrade on a restored copy of the instance first. It needs a backup. With K8up it needs
	// backup.k8up.paths too. With Velero set backup.velero.claims, or a copy's claim that is left out holds the next backup. A
	// policy with version.object cannot rehearse. Nor can one for a cluster-scoped kind, because its copies could not be cleaned
	// up.
	//
	// A rehearsal needs no window and no slot of the rollout. Only ticks move it, and it takes about ten of them. It takes one
	// more backup and reads it whole, and the real run still takes its own.
	//
	// The copy has backup.timeout to be restored and healthy. It is then verified as an instance is, with the smoke test and
	// without the metrics. It must keep the target. Hooks do not run for it, and it sends no news.
	//
	// After UpgradeFailed, the instance gets a warning. Its wave goes on without it once another member has proven the target. A
	// wave that has no other member waits.
	//
	// CopyFailed comes from a quota, a wrong template, a failed backup, a rejected write, a copy that someone deleted or changed,
	// or a smoke test that did not run. The next try is 15 minutes later, and the kept copy goes by then. The wait doubles each
	// time, up to a day. After RestoreFailed the wait is the same, but at least keepFailedFor, up to a day. A rehearsal that was
	// called off is tried again at once the first time, and then as after CopyFailed. The record's status.rehearsalSetback has the
	// count and the time.
	//
	// The wait is at most an hour if the target fixes an advisory with a deadline, or schedule.maxDeferral has overruled the
	// tenant. After three tries in a row the fleet says RolloutStalled, and names an instance that has such a deadline or is
	// behind for longer than schedule.maxDeferral. Remove the cause, or upgrade it with a hotfix that skips Rehearsal.
	// +optional
	Rehearsal *RehearsalPolicy `json:"rehearsal,omitempty"`

	// Metrics are queries to Prometheus whose answers the checks can read.
	//
	// No series, several series, NaN, a partial answer or no answer make a check unknown. The message says what is missing, and
	// shows the query. Before a run, that holds the instance with MetricsUnknown, unless a hotfix skips Health. After a rollback,
	// a restore or someone else's change, the check is left out, and the run's note names it. A release that is unhealthy for
	// another cause is still rolled back.
	//
	// A run waits until its metrics have been settled for verify.stableFor. A run whose check was false until the query failed
	// waits for an answer for another verify.timeout.
	//
	// An inconclusive instance keeps one slot from upgrades to the same target, for one verify.timeout. Once a target has two more
	// inconclusive instances than successes, they keep their slots for as long as that lasts. If those are all the slots, the
	// fleet says RolloutStalled. An instance that is paused, being deleted or suspended by suspendWhen keeps no slot.
	//
	// If an inconclusive instance turns out to be unhealthy for verify.stableFor, that counts as a failure of the target. It is
	// not rolled back by itself, because the new version may have run for long. One that you accept with the command rollout retry
	// is no proof for its wave.
	// +optional
	Metrics *MetricsPolicy `json:"metrics,omitempty"`

	// OnFailure is what follows a failed verification: Rollback (the default), or Halt, which leaves the instance Failed on the
	// new value.
	// +optional
	OnFailure FailureAction `json:"onFailure,omitempty"`

	// OnMinorFailure is what follows a failed verification where the second number of the version changed and the first did not.
	// The default is Halt for a version of three or more numbers, and the value of onFailure for a shorter one.
	// +optional
	OnMinorFailure FailureAction `json:"onMinorFailure,omitempty"`

	// OnMajorFailure is what follows a failed verification where the major version changed. The default is Halt, because the old
	// version may be unable to read migrated data.
	// +optional
	OnMajorFailure FailureAction `json:"onMajorFailure,omitempty"`

	// Notices tell of things that need attention, such as a certificate that is about to expire. They hold nothing.
	// +optional
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Notices []NoticeRule `json:"notices,omitempty"`

	// Notifications send the news to webhooks. Events need none.
	// +optional
	Notifications *Notifications `json:"notifications,omitempty"`

	// Operations has the policy's Operations made in the cluster, which needs the Helm chart. {} is enough. Unset, apply what the
	// command init prints, and do so again whenever the policy comes to need another kind or Secret.
	// +optional
	Operations *OperationsPolicy `json:"operations,omitempty"`
}

// A FailureAction is Rollback or Halt.
// +kubebuilder:validation:Pattern=`^(?i)\s*(Rollback|Halt)\s*$`
type FailureAction string

// The failure actions.
const (
	FailureActionRollback FailureAction = "Rollback"
	FailureActionHalt     FailureAction = "Halt"
)

// A TypeRef names a kind.
type TypeRef struct {
	// APIVersion is the kind's group and version, such as apps/v1.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`

	// Kind is the kind's name, such as StatefulSet.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// Plural is the kind's name in RBAC, where that is not the usual English plural.
	// +optional
	// +kubebuilder:validation:Pattern=`^[a-z][a-z0-9-]{0,62}$`
	Plural string `json:"plural,omitempty"`
}

// Instances are the objects that a policy maintains: composites, claims or any other kind.
type Instances struct {
	TypeRef `json:",inline"`

	// Selector narrows the instances by their labels. Its matchLabels also narrows what Crossplane reads and watches. Unset, all
	// of the kind are covered.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Where is CEL that is true of the instances to cover. It keeps the policies of one kind apart, as where each is for another
	// engine. It does not narrow what Crossplane reads and watches. An instance for which it fails is held with ExpressionFailed.
	// +optional
	Where Expression `json:"where,omitempty"`

	// RecordNamespace holds the records of cluster-scoped instances. The
	// default is crossplane-system.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	RecordNamespace string `json:"recordNamespace,omitempty"`
}

// A SuspendRule suspends the instances for which its expression is true.
type SuspendRule struct {
	// Reason is shown on the record.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=200
	Reason string `json:"reason"`

	// Expression is CEL that is true while the instance is to be left alone. It sees instance, related and now.
	Expression Expression `json:"expression"`

	// Only is Version or Revision, and suspends just the changes of that. Unset, the whole instance is suspended.
	// +optional
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Version|Revision)\s*$`
	Only string `json:"only,omitempty"`
}

// Related finds one object for each instance: by its name, or among the instance's composed resources.
type Related struct {
	// Name is how expressions call the object: related.NAME.
	// +kubebuilder:validation:Pattern=`^[a-zA-Z_][a-zA-Z0-9_]*$`
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	TypeRef `json:",inline"`

	// ObjectName is CEL that gives the object's name. Unset, the object is the instance's composed resource of this kind.
	// +optional
	ObjectName Expression `json:"objectName,omitempty"`

	// Namespace is CEL that gives the namespace for objectName. The default is the instance's own.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Where is CEL that chooses among several composed resources of the kind. It sees each as resource.
	// +optional
	Where Expression `json:"where,omitempty"`
}

// A Schedule says when changes may start.
// +kubebuilder:validation:XValidation:rule="(has(self.always) && self.always) != (has(self.windows) && size(self.windows) > 0)",message="set either windows or always: true"
type Schedule struct {
	// TimeZone is the IANA zone of windows, freezes and dates. The default is UTC.
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// Windows are "[DAYS] HH:MM-HH:MM [ZONE]" or "[DAYS] HH:MM+DURATION [ZONE]". A window includes its start, excludes its end,
	// and belongs to the day on which it starts. Zone abbreviations and cron lines are refused.
	//
	// DAYS is either "[MONTHS] [WEEKDAYS or DATES][OFFSET]" or "every INTERVAL from DATE". Examples are "Mon-Thu", "weekends",
	// "1st,3rd Sun", "last Fri", "day 1-3,15", "last day", "last day-1d", "Nov-Feb Sat" and "every 10d from 2027-01-03". Letter
	// case does not matter. Longer spellings work too, such as "the 15th", "last day of the month", "first Sunday of January" and
	// "every 2 weeks from 3 Jan 2027". One window has one list of months, and either weekdays or dates. Use several windows for
	// other combinations.
	//
	// A month that lacks a date has no window on it, so "day 31" skips April. Days that never come, such as "Feb day 30", are
	// refused. An interval is from 1 to 366 whole days, and opens no window before its date.
	//
	// An offset follows one weekday or "last day", and is at most 31 days either way. It may cross into another month. The months
	// choose the day that it counts from, so "Dec last Fri+7d" opens in January.
	//
	// AWS's form, "DAY:HH:MM-DAY:HH:MM [ZONE]", is in UTC unless it names a zone, whatever timeZone says. It ends when the second
	// day and time next come, so "sun:06:00-sun:05:00" lasts almost a week. "sun:05:00-06:00" names only one day, so it is an
	// ordinary window in timeZone. "Sat 22:00-Sun 04:00" could be either kind, so it must name its zone unless timeZone is UTC.
	//
	// If a clock change skips the start time, the window opens when the skipped hour ends. If a clock change repeats the start
	// time, the window opens only once.
	//
	// A window has at most 256 bytes and lasts at most 31 days. The next window is looked for two years ahead. If it is further
	// away, as "Feb 5th Mon" usually is, the instance waits with WindowClosed and shows no next window.
	// +optional
	// +kubebuilder:validation:MaxItems=32
	Windows []string `json:"windows,omitempty"`

	// Always lets changes start at any time outside a freeze. Set it in place of windows.
	// +optional
	Always bool `json:"always,omitempty"`

	// FromInstance is CEL that gives an instance's own window, which replaces the policy's. An empty result means none. The
	// annotation maintenance.fn.crossplane.io/window goes before it. Separate several windows there with semicolons. An instance
	// has at most 32 of its own. Freezes still apply.
	//
	// Do not read a cloud's maintenanceWindow here, unless you set it on every instance yourself. AWS picks one for an instance
	// that has none, and provider-aws copies it into the spec. The policy's own window would then never apply.
	// +optional
	FromInstance Expression `json:"fromInstance,omitempty"`

	// MinRemaining starts nothing this close to the end of a window. The default is 0.
	// +optional
	MinRemaining Duration `json:"minRemaining,omitempty"`

	// Freezes stop new changes, never a rollback or a scheduled backup.
	// +optional
	// +kubebuilder:validation:MaxItems=200
	Freezes []Freeze `json:"freezes,omitempty"`

	// MaxDeferral bounds how long a tenant can put an upgrade off by a suspension, a window of its own, or a request. The time
	// counts from when the instance fell behind. After it, the policy's window applies. Unset, there is no bound.
	//
	// The tenant gets a warning Event when a quarter of the time is left, but at most 7 days ahead. A late warning moves the
	// deadline, so the tenant always has that long to react.
	//
	// An advisory's deadline brings the end forward, to when the last of the policy's windows opens that leaves two hours for the
	// fix. A suspension ends earlier by notice, unless the fix skips Notice. The tenant is warned a quarter of fixWithin ahead,
	// and always gets that long. If the warning comes too late for that window, the command exposure says that the deadline is
	// missed.
	//
	// It overrules a suspension only for an upgrade. Once it has overruled a tenant's own window, settings and tasks use the
	// policy's window too. It never overrules crossplane.io/paused, suspendWhen, suspend on the policy or a freeze.
	// +optional
	MaxDeferral Duration `json:"maxDeferral,omitempty"`

	// Notice is how long after its announcement an upgrade may start. Unset, none is announced.
	//
	// The announcement also names the settings and the tasks that are due in that window. Those do not wait for the notice period.
	// A window that has only tasks is announced too.
	// +optional
	Notice Duration `json:"notice,omitempty"`
}

// A Freeze runs from one date or time until another. Both days are included.
type Freeze struct {
	// Name says what the freeze is for.
	// +optional
	// +kubebuilder:validation:MaxLength=100
	Name string `json:"name,omitempty"`

	// From is the date or the time at which the freeze begins.
	From string `json:"from"`

	// Until is the last date of the freeze, or the time at which it ends. Kustomize writes a bare date with T00:00:00Z, so that
	// spelling covers its whole day too. To end at midnight, write "2027-08-01 00:00".
	Until string `json:"until"`
}

// RequestPolicy governs a tenant's requests: for a version, and for what is due.
type RequestPolicy struct {
	// Disabled refuses all requests. The default is false.
	// +optional
	Disabled bool `json:"disabled,omitempty"`

	// CrossAllow lets a request for a version go further than version.allow. The default is false.
	// +optional
	CrossAllow bool `json:"crossAllow,omitempty"`

	// SkipWaves lets a request go ahead of waves, approvals and upTo. By default a request lapses if they delay it too long.
	// +optional
	SkipWaves bool `json:"skipWaves,omitempty"`

	// VersionAnnotation is another annotation key to read when maintenance.fn.crossplane.io/target-version is absent.
	// +optional
	VersionAnnotation string `json:"versionAnnotation,omitempty"`

	// TimeAnnotation is another annotation key to read when maintenance.fn.crossplane.io/target-time is absent.
	// +optional
	TimeAnnotation string `json:"timeAnnotation,omitempty"`

	// MinimumLead refuses a request whose time is nearer than this when it is first seen. A tick may see it late, so 5 minutes
	// of slack are allowed, and 15 in a fleet of more than 500 instances. Unset, there is no such limit.
	// +optional
	MinimumLead Duration `json:"minimumLead,omitempty"`

	// AnnounceReason is the reason of the announcing Event. The default is MaintenanceAnnounced.
	// +optional
	// +kubebuilder:validation:Pattern=`^[A-Za-z][A-Za-z0-9]{0,127}$`
	AnnounceReason string `json:"announceReason,omitempty"`

	// Announce is how long before its time a request is announced. The default is 15m. A request that is made later is announced
	// at once.
	//
	// Only upgrades are announced. Nothing is announced while the instance is suspended, or for a time at which a gate would still
	// hold it.
	// +optional
	Announce Duration `json:"announce,omitempty"`

	// Grace is how long after its time a request may still start. After that it lapses. The default is 1h. In a request for all
	// that is due, it counts anew from the end of each run.
	// +optional
	Grace Duration `json:"grace,omitempty"`
}
