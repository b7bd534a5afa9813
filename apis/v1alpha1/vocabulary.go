package v1alpha1

// A Phase is where an instance stands.
// +kubebuilder:validation:Enum=UpToDate;Waiting;Suspended;BackingUp;Applying;Verifying;RollingBack;Restoring;Failed;Unmanaged
type Phase string

// The phases.
const (
	PhaseUpToDate    Phase = "UpToDate"
	PhaseWaiting     Phase = "Waiting"
	PhaseSuspended   Phase = "Suspended"
	PhaseBackingUp   Phase = "BackingUp"
	PhaseApplying    Phase = "Applying"
	PhaseVerifying   Phase = "Verifying"
	PhaseRollingBack Phase = "RollingBack"
	PhaseRestoring   Phase = "Restoring"
	PhaseFailed      Phase = "Failed"
	PhaseUnmanaged   Phase = "Unmanaged"
)

// A Reason says, for machines, why an instance or a fleet is in its state.
type Reason string

// Why an instance is left alone.
const (
	ReasonSuspended         Reason = "Suspended"
	ReasonInvalidSuspension Reason = "InvalidSuspension"
	ReasonPolicySuspended   Reason = "PolicySuspended"
	ReasonSuspendedByRule   Reason = "SuspendedByRule"
	ReasonPaused            Reason = "Paused"
	ReasonDeleting          Reason = "Deleting"
	ReasonNotSelected       Reason = "NotSelected"
	ReasonPolicyConflict    Reason = "PolicyConflict"
	ReasonExpressionFailed  Reason = "ExpressionFailed"
	ReasonRelatedAmbiguous  Reason = "RelatedAmbiguous"
	ReasonHeld              Reason = "Held"
)

// Why an instance has no target.
const (
	ReasonInvalidVersion    Reason = "InvalidVersion"
	ReasonInvalidRevision   Reason = "InvalidRevision"
	ReasonNotAllowed        Reason = "NotAllowed"
	ReasonTooYoung          Reason = "TooYoung"
	ReasonCapped            Reason = "Capped"
	ReasonExcluded          Reason = "Excluded"
	ReasonSourceUnavailable Reason = "SourceUnavailable"
	ReasonNoMatchingVersion Reason = "NoMatchingVersion"
	ReasonDigestUnknown     Reason = "DigestUnknown"
	ReasonOtherRepository   Reason = "OtherRepository"
	ReasonDesiredIsLower    Reason = "DesiredIsLower"
	ReasonDesiredRefused    Reason = "DesiredRefused"
	ReasonAdopting          Reason = "Adopting"
	ReasonExposed           Reason = "Exposed"
	ReasonFollowsRevisions  Reason = "FollowsRevisions"
)

// Why an instance that is UpToDate does not take something higher.
const (
	ReasonNewerOnOtherBase     Reason = "NewerOnOtherBase"
	ReasonNewerInOtherSpelling Reason = "NewerInOtherSpelling"
	ReasonNewerRuledOut        Reason = "NewerRuledOut"
	ReasonNewerOffPath         Reason = "NewerOffPath"
)

// Why an instance waits for its target.
const (
	ReasonWindowClosed  Reason = "WindowClosed"
	ReasonFrozen        Reason = "Frozen"
	ReasonResting       Reason = "Resting"
	ReasonNoticePeriod  Reason = "NoticePeriod"
	ReasonInvalidWindow Reason = "InvalidWindow"
	// ReasonUnhealthy is of an instance whose evidence does not pass on what it runs now, or of which an unknownWhen rule is true. That
	// counts against no release.
	ReasonUnhealthy       Reason = "Unhealthy"
	ReasonHealthUnknown   Reason = "HealthUnknown"
	ReasonOutage          Reason = "Outage"
	ReasonMetricsUnknown  Reason = "MetricsUnknown"
	ReasonMetricsFailing  Reason = "MetricsFailing"
	ReasonBackupNeeded    Reason = "BackupNeeded"
	ReasonCanarySoaking   Reason = "CanarySoaking"
	ReasonPreflightFailed Reason = "PreflightFailed"
	ReasonRehearsing      Reason = "Rehearsing"
	ReasonRehearsalFailed Reason = "RehearsalFailed"
	ReasonGroupBusy       Reason = "GroupBusy"
	ReasonEarlierInGroup  Reason = "EarlierInGroup"
	ReasonInstanceBusy    Reason = "InstanceBusy"
	ReasonObserving       Reason = "Observing"
	ReasonQueued          Reason = "Queued"
	ReasonBudgetFull      Reason = "BudgetFull"
	ReasonEarlierWave     Reason = "EarlierWave"
	ReasonApprovalNeeded  Reason = "ApprovalNeeded"
	ReasonRolloutHalted   Reason = "RolloutHalted"
	ReasonStateLost       Reason = "StateLost"
	ReasonScheduled       Reason = "Scheduled"
	ReasonRequestRefused  Reason = "RequestRefused"
	ReasonRequestLapsed   Reason = "RequestLapsed"
)

// What went wrong with a run.
const (
	ReasonBackupFailed  Reason = "BackupFailed"
	ReasonWriteRejected Reason = "WriteRejected"
	ReasonSlotLost      Reason = "SlotLost"
	ReasonCancelled     Reason = "Cancelled"
	ReasonReverted      Reason = "Reverted"
	// ReasonVerificationFailed is of an unhealthy instance that was not rolled back. The cause is onFailure, a change of the release
	// line, a suspension, an After hook that has run, ill health from before a hotfix or from after the run, or that someone else made
	// the change.
	ReasonVerificationFailed Reason = "VerificationFailed"
	ReasonRolledBack         Reason = "RolledBack"
	ReasonUnhealthyInSoak    Reason = "UnhealthyInSoak"
	// ReasonUnknownInSoak is of an instance whose health a stale status, a missing metric or an outage hides in the watch of its
	// upgrade.
	ReasonUnknownInSoak    Reason = "UnknownInSoak"
	ReasonInconclusive     Reason = "Inconclusive"
	ReasonResourcesRemoved Reason = "ResourcesRemoved"
	// ReasonHookFailed leaves an instance Waiting after a Before hook, and Failed after an After or a Finally hook. If the run has
	// failed too, the reason is the run's.
	ReasonHookFailed Reason = "HookFailed"
	// ReasonRollbackFailed means that the old revision is gone, the write was rejected, or the old version is unhealthy too.
	ReasonRollbackFailed Reason = "RollbackFailed"
	ReasonRestoreFailed  Reason = "RestoreFailed"
)

// Why one setting or one task is held.
const (
	ReasonInvalidSetting Reason = "InvalidSetting"
	ReasonTaskFailed     Reason = "TaskFailed"
)

// ReasonHookRunning is that of a run which waits for one of its hooks.
const ReasonHookRunning Reason = "HookRunning"

// Why a whole fleet stands still.
const (
	ReasonInvalidPolicy      Reason = "InvalidPolicy"
	ReasonInvalidCalendar    Reason = "InvalidCalendar"
	ReasonCalendarUnreadable Reason = "CalendarUnreadable"
	ReasonPolicyMissing      Reason = "PolicyMissing"
	ReasonPipelineIncomplete Reason = "PipelineIncomplete"
	ReasonMetricsUnavailable Reason = "MetricsUnavailable"
	ReasonRolloutStalled     Reason = "RolloutStalled"
	ReasonCopyLeft           Reason = "CopyLeft"
	ReasonFleetTooLarge      Reason = "FleetTooLarge"
)

// ReasonShortOfTime is that of a fleet whose last tick has left work to the next ones, so as to end in time.
const ReasonShortOfTime Reason = "ShortOfTime"

// A RunKind is what a run sets out to do.
type RunKind string

// The kinds of run.
const (
	RunUpgrade  RunKind = "Upgrade"
	RunRollback RunKind = "Rollback"
	RunRestore  RunKind = "Restore"
	RunBackup   RunKind = "Backup"
	// RunReconfigure applies an instance's pending settings.
	RunReconfigure RunKind = "Reconfigure"
	RunTask        RunKind = "Task"
	// RunExternal verifies a change that someone else made. It uses no slot.
	RunExternal RunKind = "External"
)

// Who asked for a run.
const (
	BySchedule   = "schedule"
	ByAnnotation = "annotation"
	ByExternal   = "external"
	// BySoak asks for the rollbacks of onSoakFailure.
	BySoak = "soak"
	// ByRequest is followed by the name of a request on the fleet.
	ByRequest = "request/"
)

// An Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	OutcomeSucceeded     Outcome = "Succeeded"
	OutcomeCancelled     Outcome = "Cancelled"
	OutcomeBackupFailed  Outcome = "BackupFailed"
	OutcomeHookFailed    Outcome = "HookFailed"
	OutcomeWriteRejected Outcome = "WriteRejected"
	OutcomeSuperseded    Outcome = "Superseded"
	OutcomeReverted      Outcome = "Reverted"
	OutcomeRolledBack    Outcome = "RolledBack"
	OutcomeFailed        Outcome = "Failed"
)

// A Gate is something that can hold an instance.
type Gate string

// The gates that a hotfix may skip.
const (
	GateWindow           Gate = "Window"
	GateFreeze           Gate = "Freeze"
	GateRest             Gate = "Rest"
	GateNotice           Gate = "Notice"
	GateMinimumAge       Gate = "MinimumAge"
	GateWaves            Gate = "Waves"
	GateHealth           Gate = "Health"
	GateBackup           Gate = "Backup"
	GateTenantSuspension Gate = "TenantSuspension"
	GateSpread           Gate = "Spread"
	GatePreflight        Gate = "Preflight"
	GateHooks            Gate = "Hooks"
	GateRehearsal        Gate = "Rehearsal"
)

// GateHalt holds blocked and halted targets. A hotfix may skip it only for failed instances that it names.
const GateHalt Gate = "Halt"

// SkipUnchanged is no gate. Among the skipped gates, it marks a hotfix or a run whose revision changes nothing.
// An older function keeps that list as it is, and starts nothing for a request that has a name in it which it does not know.
const SkipUnchanged Gate = "Unchanged"

// The gates that no hotfix skips.
const (
	GateSelection   Gate = "Selection"
	GateSuspension  Gate = "Suspension"
	GateSuspendWhen Gate = "SuspendWhen"
	GateTarget      Gate = "Target"
	GateRequest     Gate = "Request"
	GateCalendar    Gate = "Calendar"
	GateBudget      Gate = "Budget"
	GateExternal    Gate = "External"
	GateOtherPolicy Gate = "OtherPolicy"
)

// A RequestState is what has become of an upgrade on request.
type RequestState string

// The states of an upgrade on request.
const (
	RequestScheduled RequestState = "Scheduled"
	RequestAnnounced RequestState = "Announced"
	RequestRefused   RequestState = "Refused"
	RequestLapsed    RequestState = "Lapsed"
	RequestFinished  RequestState = "Finished"
)

// A RefusalReason says why an upgrade on request stays refused as time passes.
type RefusalReason string

// The reasons for such a refusal.
const (
	RefusedTooNear RefusalReason = "TooNear"
	RefusedTooFar  RefusalReason = "TooFar"
	// NothingDue is the reason of a request for what is due that is Finished at once.
	NothingDue RefusalReason = "NothingDue"
)

// A RestoreStep is a part of the phase Restoring.
type RestoreStep string

// The steps of a restore. Only a restore in place stops and starts the service.
const (
	RestoreStopping RestoreStep = "Stopping"
	RestoreCopying  RestoreStep = "Copying"
	RestoreStarting RestoreStep = "Starting"
)
