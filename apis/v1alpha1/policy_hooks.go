package v1alpha1

// A Hook is an object that a run creates once, and waits for.
type Hook struct {
	// Name stands for the hook in messages.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// When is the hook's place in a run: Before, After, Rollback or Finally. The hooks of one place run one after another.
	//
	// Before hooks run ahead of the backup and the change. The record's phase is BackingUp, even without a backup. An upgrade that is
	// called off after one has begun waits with Cancelled, because the hook may have been the cause. It is tried again after an hour, or
	// in the first window after that.
	//
	// After hooks run once a change has passed its verification, in the phase Verifying. A suspension leaves them out.
	//
	// Rollback hooks run in every rollback, between the write of the old values and their verification, in the phase RollingBack. A
	// suspension leaves them out. There, target is what the instance goes back to, and run.from is what it leaves. Where a failed
	// upgrade undoes itself, run.kind is Upgrade, and otherwise it is Rollback. The time of verify.timeout begins when these hooks are
	// over. If one fails, the run's message and an Event name it.
	//
	// Finally hooks run however the run ends, if a Before hook has begun or if the run's record was lost. The run keeps its phase and
	// its slot meanwhile. They run despite a suspension. Under mode: Observe they run only if the object of that Before hook was made.
	//
	// With checks on metrics, the values from before and the prechecks on metrics are read ahead of the first Before hook, and not
	// again. If there is a Finally hook, the metrics are judged after it, once they have settled, and the run keeps its slot until then.
	// So outcome is Succeeded although the metrics may still fail the run. If they do, these follow with the same run.id: the Before
	// hooks, the write back, the Rollback hooks, a verification, the Finally hooks, and the metrics again. If a Before hook fails then,
	// or an After hook has run, the instance is Failed and is not rolled back. After a Finally hook has failed, the metrics are not
	// judged until rollout retry.
	// +kubebuilder:validation:Pattern=`^(?i)\s*(Before|After|Rollback|Finally)\s*$`
	When string `json:"when"`

	// Job is a template as in verify.smokeTest. It also sees run and, under Finally, outcome. Its backoffLimit is 0 by default, so that
	// it runs once. It is deleted a day after it has finished, unless it sets ttlSecondsAfterFinished. If it never had a pod, or its pod
	// never started, the hook fails and its message says so.
	// +optional
	Job *SmokeTest `json:"job,omitempty"`

	// Resource is an object of any kind, in place of job. It is written as in backup.custom.
	// +optional
	Resource *HookResource `json:"resource,omitempty"`

	// Only leaves the hook out unless it is true. By default the hook always runs.
	//
	// This expression and the hook's template see instance, target and run. A run has id, kind, requestedBy, from and task. Its kind is
	// Upgrade, Reconfigure, Task, Rollback or Restore. Finally hooks also see outcome, such as Succeeded or RolledBack.
	// +optional
	Only Expression `json:"only,omitempty"`

	// Timeout is how long the hook may take, from the creation of its object. After that it has failed. The default is 10m.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
}

// A HookResource is an object to create, and the tests of its outcome.
type HookResource struct {
	Task `json:",inline"`

	// Namespace of the object. The default is that of the instance's record.
	// +optional
	Namespace Expression `json:"namespace,omitempty"`

	// Keep leaves the object for good. Set it if deleting the object would undo something that must last, such as a snapshot.
	//
	// By default the object is deleted 7 days after its run. Those days do not begin while the instance is Failed. For that, the object
	// is owned by a Job in its namespace that runs no pod, so Crossplane needs the right to create Jobs. If the cluster refuses that
	// Job, the hook runs all the same, and its object stays.
	// +optional
	Keep bool `json:"keep,omitempty"`
}
