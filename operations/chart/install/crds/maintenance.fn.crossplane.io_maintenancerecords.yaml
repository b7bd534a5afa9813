---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: maintenancerecords.maintenance.fn.crossplane.io
spec:
  group: maintenance.fn.crossplane.io
  names:
    categories:
    - maintenance
    kind: MaintenanceRecord
    listKind: MaintenanceRecordList
    plural: maintenancerecords
    shortNames:
    - mrec
    singular: maintenancerecord
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.version.current
      name: Version
      type: string
    - jsonPath: .status.version.target
      name: Target
      type: string
    - jsonPath: .status.nextWindow
      name: Next window
      type: string
    - jsonPath: .status.revision.current
      name: Revision
      priority: 1
      type: string
    - jsonPath: .status.revision.target
      name: Target revision
      priority: 1
      type: string
    - jsonPath: .status.wave
      name: Wave
      priority: 1
      type: string
    - jsonPath: .status.endOfLife.date
      name: End of life
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A MaintenanceRecord holds the state of one instance under one policy. The functions write it, and people read it. It is named
          POLICY.INSTANCE, with a hash if that is too long. It lives in its instance's namespace, and is deleted with the instance. It gets
          that owner only when it is created.

          Each write to an instance sets the annotation maintenance.fn.crossplane.io/last-write. After a restore of the cluster, a record is
          kept if its instance has the annotation of the record's last change. Otherwise the instance counts as a new one.

          If a record is lost after an upgrade or a rollback was written, that run is taken up again with its hooks, and its note says so.
          Its backup is found again and proven anew, as is that of an instance which had failed. A backup that was reused under reuseWithin
          is not found. If nothing was written, the upgrade starts afresh. Under a policy with Before and Finally hooks, the run is first
          called off, and its Finally hooks run.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec says which policy and which instance the record is about.
            properties:
              instance:
                description: Instance identifies the maintained object.
                properties:
                  apiVersion:
                    description: APIVersion is the instance's group and version.
                    type: string
                  clusterScoped:
                    description: ClusterScoped is true where the record's namespace
                      is not the instance's.
                    type: boolean
                  kind:
                    description: Kind is the instance's kind.
                    type: string
                  name:
                    description: Name is the instance's name.
                    type: string
                  uid:
                    description: UID tells the instance from a later one of the same
                      name.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
              policy:
                description: Policy is the name of the MaintenancePolicy.
                type: string
            required:
            - instance
            - policy
            type: object
            x-kubernetes-map-type: atomic
          status:
            description: Status is where the instance stands, and what has happened
              to it.
            properties:
              accepted:
                description: Accepted is true once a person has accepted the last
                  upgrade without its metrics. The instance is then no proof for its
                  wave.
                type: boolean
              announced:
                description: |-
                  Announced lists the targets whose notice period has begun. Each target has its own period. If a newer target could only start
                  later, the announced one goes first. After a rollback, another attempt is announced anew.

                  The announcement also names the settings and the tasks that are due in that window. A window that has only tasks gets one
                  announcement.
                items:
                  description: An Announcement starts the notice period of one target.
                  properties:
                    at:
                      description: At is when the notice period began.
                      format: date-time
                      type: string
                    for:
                      description: |-
                        For is the date that the tenant was last given. A start in that date's window keeps it. Without windows a start within an hour
                        keeps it, and in a long window one within 12 hours.
                      format: date-time
                      type: string
                    target:
                      description: Target is the version or the revision that was
                        announced.
                      type: string
                    undated:
                      description: Undated is true once the tenant has been told that
                        the date has passed, or of another target, until there is
                        a new date.
                      type: boolean
                  required:
                  - at
                  - target
                  type: object
                type: array
              backupSetback:
                description: BackupSetback is a scheduled backup that failed.
                properties:
                  at:
                    description: At is when the attempt failed.
                    format: date-time
                    type: string
                  message:
                    description: Message says what happened.
                    type: string
                  reason:
                    description: Reason says in one word what failed.
                    type: string
                required:
                - at
                - message
                - reason
                type: object
              behindSince:
                description: BehindSince is when the instance got the target that
                  it waits for.
                format: date-time
                type: string
              blocked:
                description: Blocked lists the targets that are not tried here again
                  until someone runs rollout retry.
                items:
                  description: A BlockedTarget failed, or was undone, on this instance.
                  properties:
                    at:
                      description: At is when it was blocked.
                      format: date-time
                      type: string
                    reason:
                      description: Reason says why.
                      type: string
                    target:
                      description: Target is the version or the revision.
                      type: string
                  required:
                  - at
                  - reason
                  - target
                  type: object
                type: array
              blockedSettings:
                description: BlockedSettings are the values that failed here, or that
                  the API server refused. They are not tried again.
                items:
                  description: A BlockedSetting is a value that is not tried on this
                    instance again, until the tenant changes it or someone clears
                    it.
                  properties:
                    at:
                      description: At is when the value was blocked.
                      format: date-time
                      type: string
                    digest:
                      description: Digest stands for the value.
                      type: string
                    message:
                      description: Message says why, in a sentence.
                      type: string
                    name:
                      description: Name is the setting's name in the policy.
                      type: string
                    reason:
                      description: Reason says why, in one word.
                      type: string
                    tryAlone:
                      description: TryAlone is true of a value that was refused among
                        others, with no word of which was wrong. It gets a write of
                        its own.
                      type: boolean
                  required:
                  - at
                  - digest
                  - message
                  - name
                  - reason
                  type: object
                type: array
              conditions:
                description: |-
                  Conditions are Ready and UpToDate, and Reconciling or Stalled while that is true. Each has the object's reason, or else its phase.
                  The explanation is only in status.message.

                  A record is Reconciling while a run is in progress, or while a new instance has not been healthy yet. It is Stalled if it is
                  Failed or unhealthy, if an attempt has failed, or if someone must mend a value. UpToDate can be true beside Stalled. A scheduled
                  backup changes no condition, even if it fails.

                  A fleet is Reconciling while a run is in progress. It is Stalled if an instance is Failed, or if it has a reason other than
                  ApprovalNeeded. A tenant's mistake makes only the record Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              deferralEndsAt:
                description: DeferralEndsAt is when the tenant's own window and suspension
                  cease to put the upgrade off.
                format: date-time
                type: string
              deferralWarnedAt:
                description: DeferralWarnedAt is when the tenant was told that maxDeferral
                  is running out.
                format: date-time
                type: string
              dueRequest:
                description: DueRequest is the state of the tenant's request for what
                  is due.
                properties:
                  answers:
                    description: Answers has one for each run that the request waits
                      for. It is empty during a run, and while only a tick can tell.
                    items:
                      description: A RequestAnswer says when one run of a request
                        will start, or what stands in its way.
                      properties:
                        message:
                          description: Message explains the obstacle, or a start at
                            another time than was asked for.
                          type: string
                        notBefore:
                          description: NotBefore is its earliest start. It is unset
                            where that is now, or where a person must act first.
                          format: date-time
                          type: string
                        obstacle:
                          description: Obstacle is set if it will not start as things
                            stand. RequestLapsed means that it cannot start within
                            the grace period.
                          type: string
                        run:
                          description: Run is what it would do, such as "the upgrade
                            to 7.2.10".
                          type: string
                      required:
                      - run
                      type: object
                    type: array
                  at:
                    description: At is when the upgrade is due. With next-window,
                      it is the first window in which nothing else holds it.
                    format: date-time
                    type: string
                  begun:
                    description: Begun is true once one of its runs has ended. The
                      grace period of the next counts from then.
                    type: boolean
                  earlierRun:
                    description: EarlierRun is the run that was in flight when the
                      request was first seen, and so is none of its own.
                    type: string
                  failed:
                    description: Failed is true if one of them has not succeeded.
                    type: boolean
                  inWindow:
                    description: InWindow is true of a request for the next window.
                    type: boolean
                  keys:
                    description: Keys are the annotations of the request, where those
                      are the policy's own.
                    items:
                      type: string
                    type: array
                  message:
                    description: Message explains the state. If a wave or a group
                      will hold the upgrade past its grace period, it says so at once.
                    type: string
                  reason:
                    description: Reason is set for a refusal that stands until the
                      annotations change, and where nothing was due.
                    type: string
                  state:
                    description: State is Scheduled, Announced once the Event has
                      been sent, Refused, Lapsed or Finished.
                    type: string
                  time:
                    description: Time is the time as the tenant wrote it.
                    type: string
                  upgrades:
                    description: Upgrades are those that the request still covers.
                    items:
                      description: A Release is where one upgrade goes. The fields
                        are those of Values.
                      properties:
                        digest:
                          description: Digest is that of the version's image.
                          type: string
                        pin:
                          description: Pin is the revision's value of revision.pinLabel.
                          type: string
                        revision:
                          description: Revision is the name of the one to take.
                          type: string
                        version:
                          description: Version is the one to take.
                          type: string
                      type: object
                    type: array
                  upkeep:
                    description: Upkeep has "settings", and "task/NAME" for each task.
                    items:
                      type: string
                    type: array
                  version:
                    description: Version is the one that was asked for. It is empty
                      in a request for what is due.
                    type: string
                required:
                - state
                - time
                type: object
              earlierUpgrades:
                description: |-
                  EarlierUpgrades are the last upgrade of the version and the last one of the revision, where lastChange is another run.
                  They are stored in packed.
                items:
                  description: A PastRun is a run that has ended.
                  properties:
                    actions:
                      description: Actions are the approval, resume, retry and request
                        that let the run start.
                      items:
                        description: An Action is one decision of a person, for the
                          audit trail.
                        properties:
                          action:
                            description: Action is Approve, Halt, Resume, Retry, Request
                              or Cancel.
                            type: string
                          at:
                            description: At is unset for an entry of the policy that
                              gives no time.
                            format: date-time
                            type: string
                          by:
                            description: By is the user's name. The plugin asks the
                              API server for it. Nothing checks a name in a policy.
                            maxLength: 1024
                            type: string
                          instance:
                            description: Instance is the one that was meant.
                            type: string
                          reason:
                            description: Reason says why.
                            maxLength: 256
                            type: string
                          request:
                            description: Request is the request's name.
                            type: string
                          source:
                            description: Source is "Git" or "Git or kubectl" for an
                              action that did not come from the plugin.
                            type: string
                          target:
                            description: Target is the version or the revision.
                            type: string
                          wave:
                            description: Wave is the one that was approved.
                            type: string
                        required:
                        - action
                        type: object
                      type: array
                    backup:
                      description: Backup is the one taken, or reused, before the
                        change.
                      properties:
                        finishedAt:
                          description: FinishedAt is set once the backend has proven
                            the backup.
                          format: date-time
                          type: string
                        name:
                          description: Name is the backup's.
                          type: string
                        namespace:
                          description: Namespace is the backup's.
                          type: string
                        snapshots:
                          description: Snapshots outlive a K8up Backup object.
                          items:
                            description: A Snapshot is one volume or dump in a K8up
                              repository.
                            properties:
                              id:
                                description: ID is the snapshot's.
                                type: string
                              path:
                                description: Path is what it holds.
                                type: string
                            required:
                            - id
                            - path
                            type: object
                          type: array
                        version:
                          description: Version is the one that the instance ran. It
                            is unset for a backup that someone else took.
                          type: string
                      required:
                      - name
                      type: object
                    before:
                      description: Before has what the policy's queries gave before
                        the change.
                      items:
                        description: A MetricValue is what one query gave, as decimal
                          numbers. Either is empty if there was none.
                        properties:
                          name:
                            description: Name is the query's.
                            type: string
                          others:
                            description: Others is the median of the control group.
                            type: string
                          value:
                            description: Value is the instance's.
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    evidence:
                      description: Evidence tells what the change did from what was
                        there before.
                      properties:
                        arrivedAt:
                          description: ArrivedAt is when something first showed that
                            the service has the change.
                          format: date-time
                          type: string
                        composed:
                          description: Composed lists the composite's resources from
                            before a change of its revision, as "Kind.group name".
                          items:
                            type: string
                          type: array
                        conditionsDatedAt:
                          description: ConditionsDatedAt is the newest lastTransitionTime
                            from before the write.
                          format: date-time
                          type: string
                        downOnPurpose:
                          description: |-
                            DownOnPurpose is true once the instance has been seen down after the write, and scaled to zero or suspended by a rule.
                            That it starts again then shows no arrival.
                          type: boolean
                        failedBefore:
                          description: FailedBefore lists the kinds of evidence, and
                            the conditions, that objected before the write. They are
                            not held against the release.
                          items:
                            type: string
                          type: array
                        generation:
                          description: Generation is the instance's at the end of
                            the run.
                          format: int64
                          type: integer
                        podTemplates:
                          additionalProperties:
                            type: string
                          description: PodTemplates has a digest of each composed
                            workload's pod template from before the write, by "Kind
                            name".
                          type: object
                        redated:
                          description: Redated is true if that time moved before the
                            write, so that it shows nothing.
                          type: boolean
                        removed:
                          description: Removed lists the kinds of composed resource
                            that the revision has removed.
                          items:
                            type: string
                          type: array
                        servingSince:
                          description: ServingSince is when the Finally hooks had
                            succeeded. Metrics from before that may be those of a
                            drained instance.
                          format: date-time
                          type: string
                        wentAway:
                          description: WentAway is true once a condition has been
                            seen to be other than True after the write.
                          type: boolean
                      type: object
                    field:
                      description: Field is where the run writes its version, even
                        if the policy names another field later.
                      properties:
                        object:
                          description: Object is the policy's version.object.
                          type: string
                        path:
                          description: Path is the field's path.
                          type: string
                      required:
                      - path
                      type: object
                    finishedAt:
                      description: FinishedAt is when the run ended.
                      format: date-time
                      type: string
                    from:
                      description: From has the values before the change.
                      properties:
                        digest:
                          description: Digest goes with the version, for an image
                            that is pinned by one.
                          type: string
                        pin:
                          description: Pin is the value of the policy's pinLabel,
                            for an instance pinned by label.
                          type: string
                        revision:
                          description: Revision names a CompositionRevision.
                          type: string
                        settings:
                          description: Settings is a list, whose entries have name,
                            fieldPath, value and oneWay.
                          x-kubernetes-preserve-unknown-fields: true
                        task:
                          description: Task is the name of the task that a run carries
                            out.
                          type: string
                        version:
                          description: Version is the service's version.
                          type: string
                      type: object
                    hooks:
                      description: Hooks are those that the run has come to, in order.
                      items:
                        description: A HookRun is one hook in one run.
                        properties:
                          extensions:
                            description: Extensions counts how often a Finally hook
                              got a new deadline, because its object had not yet been
                              made.
                            format: int32
                            type: integer
                          message:
                            description: Message says why it failed.
                            type: string
                          name:
                            description: Name is the hook's.
                            type: string
                          object:
                            description: Object is "namespace/name".
                            type: string
                          round:
                            description: Round is the run's hookRound when the hook
                              began.
                            format: int32
                            type: integer
                          seen:
                            description: Seen is true once the object has existed.
                            type: boolean
                          started:
                            description: Started is true once its Job has shown a
                              pod that has started.
                            type: boolean
                          state:
                            description: State is Running, Succeeded, Failed or Skipped.
                            type: string
                        required:
                        - name
                        - state
                        type: object
                      type: array
                    id:
                      description: ID identifies the run.
                      type: string
                    inconclusive:
                      description: Inconclusive is true of a change or a task that
                        ended without evidence either way. It is not held against
                        its target.
                      type: boolean
                    justification:
                      description: Justification is the reason that came with a request.
                      type: string
                    kind:
                      description: Kind is Upgrade, Rollback, Restore, Backup, Reconfigure,
                        Task, or External for someone else's change.
                      type: string
                    message:
                      description: Message says how it ended.
                      type: string
                    note:
                      description: Note tells of evidence that the run went without.
                      type: string
                    outcome:
                      description: Outcome is Succeeded, Cancelled, BackupFailed,
                        HookFailed, WriteRejected, Superseded, Reverted, RolledBack
                        or Failed.
                      type: string
                    phases:
                      description: Phases are those that the run has entered, in order.
                      items:
                        description: A PhaseStart is when a run entered a phase.
                        properties:
                          at:
                            description: At is when.
                            format: date-time
                            type: string
                          phase:
                            description: Phase is the one entered.
                            enum:
                            - UpToDate
                            - Waiting
                            - Suspended
                            - BackingUp
                            - Applying
                            - Verifying
                            - RollingBack
                            - Restoring
                            - Failed
                            - Unmanaged
                            type: string
                        required:
                        - at
                        - phase
                        type: object
                      type: array
                    previous:
                      description: Previous is the id of the run before this one in
                        the record's history, or "none". It shows a gap in an archive.
                      type: string
                    recordLost:
                      description: RecordLost is true if the run was taken up again
                        from its slot, because its record was lost.
                      type: boolean
                    requestedBy:
                      description: RequestedBy is schedule, annotation, external,
                        soak, or request/NAME.
                      type: string
                    restoredFrom:
                      description: RestoredFrom is the backup that a restore brings
                        back.
                      properties:
                        finishedAt:
                          description: FinishedAt is set once the backend has proven
                            the backup.
                          format: date-time
                          type: string
                        name:
                          description: Name is the backup's.
                          type: string
                        namespace:
                          description: Namespace is the backup's.
                          type: string
                        snapshots:
                          description: Snapshots outlive a K8up Backup object.
                          items:
                            description: A Snapshot is one volume or dump in a K8up
                              repository.
                            properties:
                              id:
                                description: ID is the snapshot's.
                                type: string
                              path:
                                description: Path is what it holds.
                                type: string
                            required:
                            - id
                            - path
                            type: object
                          type: array
                        version:
                          description: Version is the one that the instance ran. It
                            is unset for a backup that someone else took.
                          type: string
                      required:
                      - name
                      type: object
                    restoredInto:
                      description: RestoredInto is the new object of a restore beside
                        the instance, as "Kind namespace/name".
                      type: string
                    skippedGates:
                      description: SkippedGates did not apply to the run.
                      items:
                        description: A Gate is something that can hold an instance.
                        type: string
                      type: array
                    startedAt:
                      description: StartedAt is when the run began.
                      format: date-time
                      type: string
                    task:
                      description: Task is what a task's run has done.
                      properties:
                        digest:
                          description: Digest stands for the value that set writes.
                          type: string
                        object:
                          description: Object is the job or the resource, as "namespace/name".
                          type: string
                        started:
                          description: Started is true once its Job has shown a pod
                            that has started.
                          type: boolean
                        wasTrue:
                          description: WasTrue is true if when was true before the
                            task, so that its being false shows the work.
                          type: boolean
                      type: object
                    to:
                      description: To has the values after the change.
                      properties:
                        digest:
                          description: Digest goes with the version, for an image
                            that is pinned by one.
                          type: string
                        pin:
                          description: Pin is the value of the policy's pinLabel,
                            for an instance pinned by label.
                          type: string
                        revision:
                          description: Revision names a CompositionRevision.
                          type: string
                        settings:
                          description: Settings is a list, whose entries have name,
                            fieldPath, value and oneWay.
                          x-kubernetes-preserve-unknown-fields: true
                        task:
                          description: Task is the name of the task that a run carries
                            out.
                          type: string
                        version:
                          description: Version is the service's version.
                          type: string
                      type: object
                    upgradeBackup:
                      description: UpgradeBackup is the one from before the upgrade
                        that a rollback undoes, where the rollback takes one of its
                        own.
                      properties:
                        finishedAt:
                          description: FinishedAt is set once the backend has proven
                            the backup.
                          format: date-time
                          type: string
                        name:
                          description: Name is the backup's.
                          type: string
                        namespace:
                          description: Namespace is the backup's.
                          type: string
                        snapshots:
                          description: Snapshots outlive a K8up Backup object.
                          items:
                            description: A Snapshot is one volume or dump in a K8up
                              repository.
                            properties:
                              id:
                                description: ID is the snapshot's.
                                type: string
                              path:
                                description: Path is what it holds.
                                type: string
                            required:
                            - id
                            - path
                            type: object
                          type: array
                        version:
                          description: Version is the one that the instance ran. It
                            is unset for a backup that someone else took.
                          type: string
                      required:
                      - name
                      type: object
                    writtenAt:
                      description: WrittenAt is when the change was first seen on
                        the instance.
                      format: date-time
                      type: string
                  required:
                  - outcome
                  type: object
                type: array
              endOfLife:
                description: EndOfLife is set once the end of the version's release
                  cycle is near.
                properties:
                  cycle:
                    description: Cycle is the leading numbers of its versions, such
                      as 7.2.
                    type: string
                  date:
                    description: Date is unset for a cycle that has ended on a day
                      which is not known.
                    format: date-time
                    type: string
                  reached:
                    description: Reached is true from the date on. Only records have
                      it.
                    type: boolean
                required:
                - cycle
                type: object
              failure:
                description: Failure says why the instance is in the phase Failed.
                properties:
                  at:
                    description: At is when the instance failed.
                    format: date-time
                    type: string
                  awaitsArrival:
                    description: AwaitsArrival is true while nothing shows that the
                      service has the change. Health alone then ends no failure.
                    type: boolean
                  cause:
                    description: Cause is the part of message that says what happened.
                      The rest follows the policy and the instance.
                    type: string
                  deselected:
                    description: Deselected is true if the policy no longer selected
                      the instance when its run failed. The record still says Failed.
                    type: boolean
                  healthySince:
                    description: HealthySince is when the instance became healthy
                      again.
                    format: date-time
                    type: string
                  message:
                    description: Message says what happened, and what to do.
                    type: string
                  reason:
                    description: Reason says in one word what failed.
                    type: string
                  recoverable:
                    description: Recoverable failures end once conditions and checks
                      pass for stableFor.
                    type: boolean
                  runningValue:
                    description: RunningValue is what the stop field held before a
                      restore that left the service stopped.
                    x-kubernetes-preserve-unknown-fields: true
                  stop:
                    description: Stop is how the service was stopped, in case the
                      policy ceases to say so.
                    properties:
                      fieldPath:
                        description: FieldPath names the field.
                        type: string
                      value:
                        description: Value stops the service.
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - fieldPath
                    - value
                    type: object
                  unhealthySince:
                    description: UnhealthySince is set once there is evidence against
                      an inconclusive upgrade.
                    format: date-time
                    type: string
                required:
                - at
                - message
                - reason
                type: object
              fleetHasHalt:
                description: |-
                  FleetHasHalt is set on up to three records while the fleet holds a person's halt. The loss of the fleet is then noticed, even if
                  it has had no run.
                type: boolean
              freeze:
                description: Freeze is the one that holds the instance, while the
                  reason is Frozen.
                properties:
                  calendar:
                    description: Calendar is empty for a freeze of the policy.
                    type: string
                  name:
                    type: string
                  until:
                    format: date-time
                    type: string
                required:
                - until
                type: object
              groups:
                additionalProperties:
                  type: string
                description: Groups has the instance's group in each spread of the
                  policy.
                type: object
              history:
                description: |-
                  History holds the last 10 runs, the newest first. Beside packed, it shows only the id, kind, finishedAt, outcome and message of
                  the newest.
                items:
                  description: A PastRun is a run that has ended.
                  properties:
                    actions:
                      description: Actions are the approval, resume, retry and request
                        that let the run start.
                      items:
                        description: An Action is one decision of a person, for the
                          audit trail.
                        properties:
                          action:
                            description: Action is Approve, Halt, Resume, Retry, Request
                              or Cancel.
                            type: string
                          at:
                            description: At is unset for an entry of the policy that
                              gives no time.
                            format: date-time
                            type: string
                          by:
                            description: By is the user's name. The plugin asks the
                              API server for it. Nothing checks a name in a policy.
                            maxLength: 1024
                            type: string
                          instance:
                            description: Instance is the one that was meant.
                            type: string
                          reason:
                            description: Reason says why.
                            maxLength: 256
                            type: string
                          request:
                            description: Request is the request's name.
                            type: string
                          source:
                            description: Source is "Git" or "Git or kubectl" for an
                              action that did not come from the plugin.
                            type: string
                          target:
                            description: Target is the version or the revision.
                            type: string
                          wave:
                            description: Wave is the one that was approved.
                            type: string
                        required:
                        - action
                        type: object
                      type: array
                    backup:
                      description: Backup is the one taken, or reused, before the
                        change.
                      properties:
                        finishedAt:
                          description: FinishedAt is set once the backend has proven
                            the backup.
                          format: date-time
                          type: string
                        name:
                          description: Name is the backup's.
                          type: string
                        namespace:
                          description: Namespace is the backup's.
                          type: string
                        snapshots:
                          description: Snapshots outlive a K8up Backup object.
                          items:
                            description: A Snapshot is one volume or dump in a K8up
                              repository.
                            properties:
                              id:
                                description: ID is the snapshot's.
                                type: string
                              path:
                                description: Path is what it holds.
                                type: string
                            required:
                            - id
                            - path
                            type: object
                          type: array
                        version:
                          description: Version is the one that the instance ran. It
                            is unset for a backup that someone else took.
                          type: string
                      required:
                      - name
                      type: object
                    before:
                      description: Before has what the policy's queries gave before
                        the change.
                      items:
                        description: A MetricValue is what one query gave, as decimal
                          numbers. Either is empty if there was none.
                        properties:
                          name:
                            description: Name is the query's.
                            type: string
                          others:
                            description: Others is the median of the control group.
                            type: string
                          value:
                            description: Value is the instance's.
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    evidence:
                      description: Evidence tells what the change did from what was
                        there before.
                      properties:
                        arrivedAt:
                          description: ArrivedAt is when something first showed that
                            the service has the change.
                          format: date-time
                          type: string
                        composed:
                          description: Composed lists the composite's resources from
                            before a change of its revision, as "Kind.group name".
                          items:
                            type: string
                          type: array
                        conditionsDatedAt:
                          description: ConditionsDatedAt is the newest lastTransitionTime
                            from before the write.
                          format: date-time
                          type: string
                        downOnPurpose:
                          description: |-
                            DownOnPurpose is true once the instance has been seen down after the write, and scaled to zero or suspended by a rule.
                            That it starts again then shows no arrival.
                          type: boolean
                        failedBefore:
                          description: FailedBefore lists the kinds of evidence, and
                            the conditions, that objected before the write. They are
                            not held against the release.
                          items:
                            type: string
                          type: array
                        generation:
                          description: Generation is the instance's at the end of
                            the run.
                          format: int64
                          type: integer
                        podTemplates:
                          additionalProperties:
                            type: string
                          description: PodTemplates has a digest of each composed
                            workload's pod template from before the write, by "Kind
                            name".
                          type: object
                        redated:
                          description: Redated is true if that time moved before the
                            write, so that it shows nothing.
                          type: boolean
                        removed:
                          description: Removed lists the kinds of composed resource
                            that the revision has removed.
                          items:
                            type: string
                          type: array
                        servingSince:
                          description: ServingSince is when the Finally hooks had
                            succeeded. Metrics from before that may be those of a
                            drained instance.
                          format: date-time
                          type: string
                        wentAway:
                          description: WentAway is true once a condition has been
                            seen to be other than True after the write.
                          type: boolean
                      type: object
                    field:
                      description: Field is where the run writes its version, even
                        if the policy names another field later.
                      properties:
                        object:
                          description: Object is the policy's version.object.
                          type: string
                        path:
                          description: Path is the field's path.
                          type: string
                      required:
                      - path
                      type: object
                    finishedAt:
                      description: FinishedAt is when the run ended.
                      format: date-time
                      type: string
                    from:
                      description: From has the values before the change.
                      properties:
                        digest:
                          description: Digest goes with the version, for an image
                            that is pinned by one.
                          type: string
                        pin:
                          description: Pin is the value of the policy's pinLabel,
                            for an instance pinned by label.
                          type: string
                        revision:
                          description: Revision names a CompositionRevision.
                          type: string
                        settings:
                          description: Settings is a list, whose entries have name,
                            fieldPath, value and oneWay.
                          x-kubernetes-preserve-unknown-fields: true
                        task:
                          description: Task is the name of the task that a run carries
                            out.
                          type: string
                        version:
                          description: Version is the service's version.
                          type: string
                      type: object
                    hooks:
                      description: Hooks are those that the run has come to, in order.
                      items:
                        description: A HookRun is one hook in one run.
                        properties:
                          extensions:
                            description: Extensions counts how often a Finally hook
                              got a new deadline, because its object had not yet been
                              made.
                            format: int32
                            type: integer
                          message:
                            description: Message says why it failed.
                            type: string
                          name:
                            description: Name is the hook's.
                            type: string
                          object:
                            description: Object is "namespace/name".
                            type: string
                          round:
                            description: Round is the run's hookRound when the hook
                              began.
                            format: int32
                            type: integer
                          seen:
                            description: Seen is true once the object has existed.
                            type: boolean
                          started:
                            description: Started is true once its Job has shown a
                              pod that has started.
                            type: boolean
                          state:
                            description: State is Running, Succeeded, Failed or Skipped.
                            type: string
                        required:
                        - name
                        - state
                        type: object
                      type: array
                    id:
                      description: ID identifies the run.
                      type: string
                    inconclusive:
                      description: Inconclusive is true of a change or a task that
                        ended without evidence either way. It is not held against
                        its target.
                      type: boolean
                    justification:
                      description: Justification is the reason that came with a request.
                      type: string
                    kind:
                      description: Kind is Upgrade, Rollback, Restore, Backup, Reconfigure,
                        Task, or External for someone else's change.
                      type: string
                    message:
                      description: Message says how it ended.
                      type: string
                    note:
                      description: Note tells of evidence that the run went without.
                      type: string
                    outcome:
                      description: Outcome is Succeeded, Cancelled, BackupFailed,
                        HookFailed, WriteRejected, Superseded, Reverted, RolledBack
                        or Failed.
                      type: string
                    phases:
                      description: Phases are those that the run has entered, in order.
                      items:
                        description: A PhaseStart is when a run entered a phase.
                        properties:
                          at:
                            description: At is when.
                            format: date-time
                            type: string
                          phase:
                            description: Phase is the one entered.
                            enum:
                            - UpToDate
                            - Waiting
                            - Suspended
                            - BackingUp
                            - Applying
                            - Verifying
                            - RollingBack
                            - Restoring
                            - Failed
                            - Unmanaged
                            type: string
                        required:
                        - at
                        - phase
                        type: object
                      type: array
                    previous:
                      description: Previous is the id of the run before this one in
                        the record's history, or "none". It shows a gap in an archive.
                      type: string
                    recordLost:
                      description: RecordLost is true if the run was taken up again
                        from its slot, because its record was lost.
                      type: boolean
                    requestedBy:
                      description: RequestedBy is schedule, annotation, external,
                        soak, or request/NAME.
                      type: string
                    restoredFrom:
                      description: RestoredFrom is the backup that a restore brings
                        back.
                      properties:
                        finishedAt:
                          description: FinishedAt is set once the backend has proven
                            the backup.
                          format: date-time
                          type: string
                        name:
                          description: Name is the backup's.
                          type: string
                        namespace:
                          description: Namespace is the backup's.
                          type: string
                        snapshots:
                          description: Snapshots outlive a K8up Backup object.
                          items:
                            description: A Snapshot is one volume or dump in a K8up
                              repository.
                            properties:
                              id:
                                description: ID is the snapshot's.
                                type: string
                              path:
                                description: Path is what it holds.
                                type: string
                            required:
                            - id
                            - path
                            type: object
                          type: array
                        version:
                          description: Version is the one that the instance ran. It
                            is unset for a backup that someone else took.
                          type: string
                      required:
                      - name
                      type: object
                    restoredInto:
                      description: RestoredInto is the new object of a restore beside
                        the instance, as "Kind namespace/name".
                      type: string
                    skippedGates:
                      description: SkippedGates did not apply to the run.
                      items:
                        description: A Gate is something that can hold an instance.
                        type: string
                      type: array
                    startedAt:
                      description: StartedAt is when the run began.
                      format: date-time
                      type: string
                    task:
                      description: Task is what a task's run has done.
                      properties:
                        digest:
                          description: Digest stands for the value that set writes.
                          type: string
                        object:
                          description: Object is the job or the resource, as "namespace/name".
                          type: string
                        started:
                          description: Started is true once its Job has shown a pod
                            that has started.
                          type: boolean
                        wasTrue:
                          description: WasTrue is true if when was true before the
                            task, so that its being false shows the work.
                          type: boolean
                      type: object
                    to:
                      description: To has the values after the change.
                      properties:
                        digest:
                          description: Digest goes with the version, for an image
                            that is pinned by one.
                          type: string
                        pin:
                          description: Pin is the value of the policy's pinLabel,
                            for an instance pinned by label.
                          type: string
                        revision:
                          description: Revision names a CompositionRevision.
                          type: string
                        settings:
                          description: Settings is a list, whose entries have name,
                            fieldPath, value and oneWay.
                          x-kubernetes-preserve-unknown-fields: true
                        task:
                          description: Task is the name of the task that a run carries
                            out.
                          type: string
                        version:
                          description: Version is the service's version.
                          type: string
                      type: object
                    upgradeBackup:
                      description: UpgradeBackup is the one from before the upgrade
                        that a rollback undoes, where the rollback takes one of its
                        own.
                      properties:
                        finishedAt:
                          description: FinishedAt is set once the backend has proven
                            the backup.
                          format: date-time
                          type: string
                        name:
                          description: Name is the backup's.
                          type: string
                        namespace:
                          description: Namespace is the backup's.
                          type: string
                        snapshots:
                          description: Snapshots outlive a K8up Backup object.
                          items:
                            description: A Snapshot is one volume or dump in a K8up
                              repository.
                            properties:
                              id:
                                description: ID is the snapshot's.
                                type: string
                              path:
                                description: Path is what it holds.
                                type: string
                            required:
                            - id
                            - path
                            type: object
                          type: array
                        version:
                          description: Version is the one that the instance ran. It
                            is unset for a backup that someone else took.
                          type: string
                      required:
                      - name
                      type: object
                    writtenAt:
                      description: WrittenAt is when the change was first seen on
                        the instance.
                      format: date-time
                      type: string
                  required:
                  - outcome
                  type: object
                type: array
              historySince:
                description: HistorySince is set where the record has begun its history
                  anew, as it does for a new instance of the same name.
                format: date-time
                type: string
              judgedBy:
                description: |-
                  JudgedBy is the version by which the instance's exposure is judged. It is set while the policy has advisories, and a receiver gets
                  a Summary. So every record is written once when the first receiver asks for one, and once when the last one stops.
                properties:
                  unknown:
                    description: Unknown is true if the instance may have more flaws
                      than these versions show.
                    type: boolean
                  unverifiedFrom:
                    description: UnverifiedFrom is the version from before an upgrade
                      that is not verified. Its flaws still count.
                    type: string
                  version:
                    description: Version is the one that the instance runs.
                    type: string
                type: object
              lastBackup:
                description: LastBackup is the newest backup that was proven.
                properties:
                  finishedAt:
                    description: FinishedAt is set once the backend has proven the
                      backup.
                    format: date-time
                    type: string
                  name:
                    description: Name is the backup's.
                    type: string
                  namespace:
                    description: Namespace is the backup's.
                    type: string
                  snapshots:
                    description: Snapshots outlive a K8up Backup object.
                    items:
                      description: A Snapshot is one volume or dump in a K8up repository.
                      properties:
                        id:
                          description: ID is the snapshot's.
                          type: string
                        path:
                          description: Path is what it holds.
                          type: string
                      required:
                      - id
                      - path
                      type: object
                    type: array
                  version:
                    description: Version is the one that the instance ran. It is unset
                      for a backup that someone else took.
                    type: string
                required:
                - name
                type: object
              lastChange:
                description: |-
                  LastChange is the last upgrade or rollback that was written, with its backup and the ends of its soak and its watch. It stays when
                  the history drops that run. An unchanged hotfix is here only if it has left the instance Failed. It is stored in packed.
                properties:
                  actions:
                    description: Actions are the approval, resume, retry and request
                      that let the run start.
                    items:
                      description: An Action is one decision of a person, for the
                        audit trail.
                      properties:
                        action:
                          description: Action is Approve, Halt, Resume, Retry, Request
                            or Cancel.
                          type: string
                        at:
                          description: At is unset for an entry of the policy that
                            gives no time.
                          format: date-time
                          type: string
                        by:
                          description: By is the user's name. The plugin asks the
                            API server for it. Nothing checks a name in a policy.
                          maxLength: 1024
                          type: string
                        instance:
                          description: Instance is the one that was meant.
                          type: string
                        reason:
                          description: Reason says why.
                          maxLength: 256
                          type: string
                        request:
                          description: Request is the request's name.
                          type: string
                        source:
                          description: Source is "Git" or "Git or kubectl" for an
                            action that did not come from the plugin.
                          type: string
                        target:
                          description: Target is the version or the revision.
                          type: string
                        wave:
                          description: Wave is the one that was approved.
                          type: string
                      required:
                      - action
                      type: object
                    type: array
                  backup:
                    description: Backup is the one taken, or reused, before the change.
                    properties:
                      finishedAt:
                        description: FinishedAt is set once the backend has proven
                          the backup.
                        format: date-time
                        type: string
                      name:
                        description: Name is the backup's.
                        type: string
                      namespace:
                        description: Namespace is the backup's.
                        type: string
                      snapshots:
                        description: Snapshots outlive a K8up Backup object.
                        items:
                          description: A Snapshot is one volume or dump in a K8up
                            repository.
                          properties:
                            id:
                              description: ID is the snapshot's.
                              type: string
                            path:
                              description: Path is what it holds.
                              type: string
                          required:
                          - id
                          - path
                          type: object
                        type: array
                      version:
                        description: Version is the one that the instance ran. It
                          is unset for a backup that someone else took.
                        type: string
                    required:
                    - name
                    type: object
                  before:
                    description: Before has what the policy's queries gave before
                      the change.
                    items:
                      description: A MetricValue is what one query gave, as decimal
                        numbers. Either is empty if there was none.
                      properties:
                        name:
                          description: Name is the query's.
                          type: string
                        others:
                          description: Others is the median of the control group.
                          type: string
                        value:
                          description: Value is the instance's.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  evidence:
                    description: Evidence tells what the change did from what was
                      there before.
                    properties:
                      arrivedAt:
                        description: ArrivedAt is when something first showed that
                          the service has the change.
                        format: date-time
                        type: string
                      composed:
                        description: Composed lists the composite's resources from
                          before a change of its revision, as "Kind.group name".
                        items:
                          type: string
                        type: array
                      conditionsDatedAt:
                        description: ConditionsDatedAt is the newest lastTransitionTime
                          from before the write.
                        format: date-time
                        type: string
                      downOnPurpose:
                        description: |-
                          DownOnPurpose is true once the instance has been seen down after the write, and scaled to zero or suspended by a rule.
                          That it starts again then shows no arrival.
                        type: boolean
                      failedBefore:
                        description: FailedBefore lists the kinds of evidence, and
                          the conditions, that objected before the write. They are
                          not held against the release.
                        items:
                          type: string
                        type: array
                      generation:
                        description: Generation is the instance's at the end of the
                          run.
                        format: int64
                        type: integer
                      podTemplates:
                        additionalProperties:
                          type: string
                        description: PodTemplates has a digest of each composed workload's
                          pod template from before the write, by "Kind name".
                        type: object
                      redated:
                        description: Redated is true if that time moved before the
                          write, so that it shows nothing.
                        type: boolean
                      removed:
                        description: Removed lists the kinds of composed resource
                          that the revision has removed.
                        items:
                          type: string
                        type: array
                      servingSince:
                        description: ServingSince is when the Finally hooks had succeeded.
                          Metrics from before that may be those of a drained instance.
                        format: date-time
                        type: string
                      wentAway:
                        description: WentAway is true once a condition has been seen
                          to be other than True after the write.
                        type: boolean
                    type: object
                  field:
                    description: Field is where the run writes its version, even if
                      the policy names another field later.
                    properties:
                      object:
                        description: Object is the policy's version.object.
                        type: string
                      path:
                        description: Path is the field's path.
                        type: string
                    required:
                    - path
                    type: object
                  finishedAt:
                    description: FinishedAt is when the run ended.
                    format: date-time
                    type: string
                  from:
                    description: From has the values before the change.
                    properties:
                      digest:
                        description: Digest goes with the version, for an image that
                          is pinned by one.
                        type: string
                      pin:
                        description: Pin is the value of the policy's pinLabel, for
                          an instance pinned by label.
                        type: string
                      revision:
                        description: Revision names a CompositionRevision.
                        type: string
                      settings:
                        description: Settings is a list, whose entries have name,
                          fieldPath, value and oneWay.
                        x-kubernetes-preserve-unknown-fields: true
                      task:
                        description: Task is the name of the task that a run carries
                          out.
                        type: string
                      version:
                        description: Version is the service's version.
                        type: string
                    type: object
                  hooks:
                    description: Hooks are those that the run has come to, in order.
                    items:
                      description: A HookRun is one hook in one run.
                      properties:
                        extensions:
                          description: Extensions counts how often a Finally hook
                            got a new deadline, because its object had not yet been
                            made.
                          format: int32
                          type: integer
                        message:
                          description: Message says why it failed.
                          type: string
                        name:
                          description: Name is the hook's.
                          type: string
                        object:
                          description: Object is "namespace/name".
                          type: string
                        round:
                          description: Round is the run's hookRound when the hook
                            began.
                          format: int32
                          type: integer
                        seen:
                          description: Seen is true once the object has existed.
                          type: boolean
                        started:
                          description: Started is true once its Job has shown a pod
                            that has started.
                          type: boolean
                        state:
                          description: State is Running, Succeeded, Failed or Skipped.
                          type: string
                      required:
                      - name
                      - state
                      type: object
                    type: array
                  id:
                    description: ID identifies the run.
                    type: string
                  inconclusive:
                    description: Inconclusive is true of a change or a task that ended
                      without evidence either way. It is not held against its target.
                    type: boolean
                  justification:
                    description: Justification is the reason that came with a request.
                    type: string
                  kind:
                    description: Kind is Upgrade, Rollback, Restore, Backup, Reconfigure,
                      Task, or External for someone else's change.
                    type: string
                  message:
                    description: Message says how it ended.
                    type: string
                  note:
                    description: Note tells of evidence that the run went without.
                    type: string
                  outcome:
                    description: Outcome is Succeeded, Cancelled, BackupFailed, HookFailed,
                      WriteRejected, Superseded, Reverted, RolledBack or Failed.
                    type: string
                  phases:
                    description: Phases are those that the run has entered, in order.
                    items:
                      description: A PhaseStart is when a run entered a phase.
                      properties:
                        at:
                          description: At is when.
                          format: date-time
                          type: string
                        phase:
                          description: Phase is the one entered.
                          enum:
                          - UpToDate
                          - Waiting
                          - Suspended
                          - BackingUp
                          - Applying
                          - Verifying
                          - RollingBack
                          - Restoring
                          - Failed
                          - Unmanaged
                          type: string
                      required:
                      - at
                      - phase
                      type: object
                    type: array
                  previous:
                    description: Previous is the id of the run before this one in
                      the record's history, or "none". It shows a gap in an archive.
                    type: string
                  recordLost:
                    description: RecordLost is true if the run was taken up again
                      from its slot, because its record was lost.
                    type: boolean
                  requestedBy:
                    description: RequestedBy is schedule, annotation, external, soak,
                      or request/NAME.
                    type: string
                  restoredFrom:
                    description: RestoredFrom is the backup that a restore brings
                      back.
                    properties:
                      finishedAt:
                        description: FinishedAt is set once the backend has proven
                          the backup.
                        format: date-time
                        type: string
                      name:
                        description: Name is the backup's.
                        type: string
                      namespace:
                        description: Namespace is the backup's.
                        type: string
                      snapshots:
                        description: Snapshots outlive a K8up Backup object.
                        items:
                          description: A Snapshot is one volume or dump in a K8up
                            repository.
                          properties:
                            id:
                              description: ID is the snapshot's.
                              type: string
                            path:
                              description: Path is what it holds.
                              type: string
                          required:
                          - id
                          - path
                          type: object
                        type: array
                      version:
                        description: Version is the one that the instance ran. It
                          is unset for a backup that someone else took.
                        type: string
                    required:
                    - name
                    type: object
                  restoredInto:
                    description: RestoredInto is the new object of a restore beside
                      the instance, as "Kind namespace/name".
                    type: string
                  skippedGates:
                    description: SkippedGates did not apply to the run.
                    items:
                      description: A Gate is something that can hold an instance.
                      type: string
                    type: array
                  soakEndsAt:
                    description: SoakEndsAt is the time from which nothing undoes
                      the change by itself.
                    format: date-time
                    type: string
                  startedAt:
                    description: StartedAt is when the run began.
                    format: date-time
                    type: string
                  task:
                    description: Task is what a task's run has done.
                    properties:
                      digest:
                        description: Digest stands for the value that set writes.
                        type: string
                      object:
                        description: Object is the job or the resource, as "namespace/name".
                        type: string
                      started:
                        description: Started is true once its Job has shown a pod
                          that has started.
                        type: boolean
                      wasTrue:
                        description: WasTrue is true if when was true before the task,
                          so that its being false shows the work.
                        type: boolean
                    type: object
                  to:
                    description: To has the values after the change.
                    properties:
                      digest:
                        description: Digest goes with the version, for an image that
                          is pinned by one.
                        type: string
                      pin:
                        description: Pin is the value of the policy's pinLabel, for
                          an instance pinned by label.
                        type: string
                      revision:
                        description: Revision names a CompositionRevision.
                        type: string
                      settings:
                        description: Settings is a list, whose entries have name,
                          fieldPath, value and oneWay.
                        x-kubernetes-preserve-unknown-fields: true
                      task:
                        description: Task is the name of the task that a run carries
                          out.
                        type: string
                      version:
                        description: Version is the service's version.
                        type: string
                    type: object
                  undoTriedAt:
                    description: UndoTriedAt is when the rollback of onSoakFailure
                      was given up before its write.
                    format: date-time
                    type: string
                  upgradeBackup:
                    description: UpgradeBackup is the one from before the upgrade
                      that a rollback undoes, where the rollback takes one of its
                      own.
                    properties:
                      finishedAt:
                        description: FinishedAt is set once the backend has proven
                          the backup.
                        format: date-time
                        type: string
                      name:
                        description: Name is the backup's.
                        type: string
                      namespace:
                        description: Namespace is the backup's.
                        type: string
                      snapshots:
                        description: Snapshots outlive a K8up Backup object.
                        items:
                          description: A Snapshot is one volume or dump in a K8up
                            repository.
                          properties:
                            id:
                              description: ID is the snapshot's.
                              type: string
                            path:
                              description: Path is what it holds.
                              type: string
                          required:
                          - id
                          - path
                          type: object
                        type: array
                      version:
                        description: Version is the one that the instance ran. It
                          is unset for a backup that someone else took.
                        type: string
                    required:
                    - name
                    type: object
                  verifiedAt:
                    description: VerifiedAt is when the change was found to work.
                      That is after finishedAt if the evidence came late.
                    format: date-time
                    type: string
                  watchEndsAt:
                    description: WatchEndsAt is the time from which ill health no
                      longer counts against the target.
                    format: date-time
                    type: string
                  writtenAt:
                    description: WrittenAt is when the change was first seen on the
                      instance.
                    format: date-time
                    type: string
                required:
                - outcome
                type: object
              lastRehearsal:
                description: LastRehearsal is the last grant of a rehearsal that the
                  instance took up or gave back.
                type: string
              lastRestored:
                description: LastRestored is the last time that a backup of the instance
                  was restored with success, by a rehearsal or a restore.
                properties:
                  at:
                    description: At is when the backup was restored.
                    format: date-time
                    type: string
                  backup:
                    description: Backup is its name.
                    type: string
                required:
                - at
                - backup
                type: object
              lastSlot:
                description: LastSlot is the last grant that the instance took up
                  or gave back.
                type: string
              message:
                description: |-
                  Message says what has happened, and the safest next step. Of a failure it has the condition's type and reason, and the object's
                  status.phase or status.state. The controller's own words are only in quotes.
                type: string
              metrics:
                description: Metrics is what the last tick found, if a check of the
                  metrics did not pass.
                properties:
                  message:
                    description: Message names the check.
                    type: string
                  since:
                    description: Since is when that was first found.
                    format: date-time
                    type: string
                  unhealthy:
                    description: Unhealthy is true if the check is false. Otherwise
                      it cannot be judged.
                    type: boolean
                  wasUnhealthy:
                    description: WasUnhealthy is true of a check that was false when
                      it could last be judged.
                    type: boolean
                required:
                - message
                - since
                type: object
              news:
                description: |-
                  News holds the last 20 pieces, the newest first. A write drops those that are older than a week. They are stored in packed.

                  Each piece is also sent as an Event on the instance. An Event may report a write that then has to be repeated, and may itself be
                  repeated. One that is lost by a WatchOperation or in a crash of Crossplane is not sent again.
                items:
                  description: News is something that happened. It is stored in the
                    same write as the fact that it tells of.
                  properties:
                    at:
                      description: At is when it happened.
                      format: date-time
                      type: string
                    id:
                      description: ID is the same in every delivery.
                      type: string
                    kind:
                      description: Kind is what receivers choose their news by, such
                        as Failed.
                      type: string
                    message:
                      description: Message says what happened.
                      type: string
                    reason:
                      description: Reason is that of the Event which tells the same.
                      type: string
                    runID:
                      description: RunID is set in the news of a run's end.
                      type: string
                    target:
                      description: Target is the version or the revision that the
                        news is about.
                      type: string
                  required:
                  - at
                  - id
                  - kind
                  - message
                  type: object
                type: array
              nextWindow:
                description: NextWindow is the start of the next usable window, while
                  the instance waits for one.
                format: date-time
                type: string
              notBefore:
                description: |-
                  NotBefore is the earliest start of the next upgrade. It allows for windows, freezes, the rest, the notice, minimumAge, a
                  suspension with a date, maxDeferral, a request, the canary, earlier waves, those who go first in a group, and the wait after a
                  failed attempt. It is unset while the upgrade waits for a person.

                  The upgrade can come later, because this date does not know the queue for slots and rehearsals, or the runs of other policies. It
                  comes sooner only if something changes, such as by a hotfix. While the rollout holds the upgrade, the date may be up to 15 minutes
                  early, so that a small delay does not rewrite every record.
                format: date-time
                type: string
              notYetHealthy:
                description: NotYetHealthy is true until a new instance is first seen
                  healthy. Until then it tells nothing of an outage.
                type: boolean
              notices:
                description: Notices are those of the policy's rules that are true
                  of the instance.
                items:
                  description: A Notice stands while the expression of its rule is
                    true.
                  properties:
                    message:
                      description: Message is the rule's text.
                      type: string
                    name:
                      description: Name is that of the rule.
                      type: string
                    since:
                      description: Since is when it was raised.
                      format: date-time
                      type: string
                    unreadable:
                      description: Unreadable is true where the message only says
                        why the rule cannot be evaluated.
                      type: boolean
                    version:
                      description: Version is the target that a rule is about, if
                        the rule reads that.
                      type: string
                  required:
                  - message
                  - name
                  - since
                  type: object
                type: array
              observeOnly:
                description: 'ObserveOnly is true while the policy has mode: Observe.
                  No run starts at the record''s dates then.'
                type: boolean
              observedGeneration:
                description: |-
                  ObservedGeneration equals metadata.generation unless this object has a change that no tick has seen yet. So after rollout approve,
                  hotfix and the like, kubectl wait goes on waiting until the next tick. An edit of the policy or of an instance does not have that
                  effect.
                format: int64
                type: integer
              packed:
                description: |-
                  Packed holds the fields history, lastChange, earlierUpgrades, scheduledBackup and news. As objects, they would take more of
                  Crossplane's memory than a large fleet can spare.

                  It is JSON, compressed with gzip and encoded with base64, so `base64 -d | gunzip` reads it. `kubectl maintenance history` shows the
                  runs. A Go program that reads a record with this project's types gets those fields unpacked.
                type: string
              pending:
                description: Pending lists the settings whose desired value has not
                  been applied, each with its date or with what holds it.
                items:
                  description: A PendingSetting is one whose desired value is not
                    the applied one, or cannot be read.
                  properties:
                    from:
                      description: From is the applied value. It is left out where
                        reason is InvalidSetting.
                      x-kubernetes-preserve-unknown-fields: true
                    message:
                      description: Message says why it is held.
                      type: string
                    name:
                      description: Name is the setting's name in the policy.
                      type: string
                    notBefore:
                      description: NotBefore is the earliest start of its run. It
                        is unset where that is now, or is not known.
                      format: date-time
                      type: string
                    reason:
                      description: Reason is set while this setting is held. The others
                        go on without it.
                      type: string
                    since:
                      description: Since is when this desired value was first seen.
                      format: date-time
                      type: string
                    to:
                      description: To is the desired value. It is left out where reason
                        is InvalidSetting.
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  - since
                  type: object
                type: array
              phase:
                description: |-
                  Phase is where the instance stands. Failed needs a person. An instance that the policy ceases to select is Unmanaged, unless its
                  run then fails. It is then Failed until it is healthy.
                enum:
                - UpToDate
                - Waiting
                - Suspended
                - BackingUp
                - Applying
                - Verifying
                - RollingBack
                - Restoring
                - Failed
                - Unmanaged
                type: string
              preflight:
                description: Preflight is the precheck that fails, while the instance
                  has a target.
                properties:
                  message:
                    description: Message is the rule's text.
                    type: string
                  name:
                    description: Name is that of the rule.
                    type: string
                  since:
                    description: Since is when it was raised.
                    format: date-time
                    type: string
                  unreadable:
                    description: Unreadable is true where the message only says why
                      the rule cannot be evaluated.
                    type: boolean
                  version:
                    description: Version is the target that a rule is about, if the
                      rule reads that.
                    type: string
                required:
                - message
                - name
                - since
                type: object
              quotes:
                description: |-
                  Quotes hold what controllers said about the last four failures of runs and rehearsals, the newest first. A write drops those that
                  are older than a week. Such words may hold a secret that redaction misses, so no message, Event or piece of news repeats them.
                  kubectl maintenance explain shows them.
                items:
                  description: A Quote is a controller's own message, without the
                    secrets that could be recognised.
                  properties:
                    about:
                      description: About is the object that had the message.
                      type: string
                    at:
                      description: At is when the message was noted.
                      format: date-time
                      type: string
                    message:
                      description: Message is the controller's text.
                      type: string
                  required:
                  - about
                  - at
                  - message
                  type: object
                type: array
              reason:
                description: Reason says in one word why the instance is in its phase,
                  such as WindowClosed.
                type: string
              reconfiguredAt:
                description: ReconfiguredAt is the end of the last run that left other
                  settings on the instance. Its watch counts from then.
                format: date-time
                type: string
              rehearsal:
                description: Rehearsal is the one in progress.
                properties:
                  copy:
                    description: Copy is the name of the copy, and of the Job that
                      owns it.
                    type: string
                  copySeen:
                    description: CopySeen is true once the copy has existed.
                    type: boolean
                  expires:
                    description: Expires is when the copy may be deleted by its timer,
                      even if the rehearsal has not ended.
                    format: date-time
                    type: string
                  run:
                    description: Run is the change as the copy goes through it. It
                      has no to in a restore drill.
                    properties:
                      actions:
                        description: Actions are the approval, resume, retry and request
                          that let the run start.
                        items:
                          description: An Action is one decision of a person, for
                            the audit trail.
                          properties:
                            action:
                              description: Action is Approve, Halt, Resume, Retry,
                                Request or Cancel.
                              type: string
                            at:
                              description: At is unset for an entry of the policy
                                that gives no time.
                              format: date-time
                              type: string
                            by:
                              description: By is the user's name. The plugin asks
                                the API server for it. Nothing checks a name in a
                                policy.
                              maxLength: 1024
                              type: string
                            instance:
                              description: Instance is the one that was meant.
                              type: string
                            reason:
                              description: Reason says why.
                              maxLength: 256
                              type: string
                            request:
                              description: Request is the request's name.
                              type: string
                            source:
                              description: Source is "Git" or "Git or kubectl" for
                                an action that did not come from the plugin.
                              type: string
                            target:
                              description: Target is the version or the revision.
                              type: string
                            wave:
                              description: Wave is the one that was approved.
                              type: string
                          required:
                          - action
                          type: object
                        type: array
                      attempt:
                        description: Attempt is the state of the backup that is being
                          taken.
                        properties:
                          lastError:
                            description: LastError is why the attempt before this
                              one failed.
                            type: string
                          notBefore:
                            description: NotBefore is the end of the back-off after
                              a failure.
                            format: date-time
                            type: string
                          number:
                            description: Number counts from 1.
                            format: int32
                            type: integer
                          seen:
                            description: Seen is true once the object has existed,
                              so that it is never made twice.
                            type: boolean
                          sentAt:
                            description: SentAt is when the backup was first asked
                              for.
                            format: date-time
                            type: string
                        required:
                        - number
                        type: object
                      backup:
                        description: Backup is the one taken, or reused, before the
                          change.
                        properties:
                          finishedAt:
                            description: FinishedAt is set once the backend has proven
                              the backup.
                            format: date-time
                            type: string
                          name:
                            description: Name is the backup's.
                            type: string
                          namespace:
                            description: Namespace is the backup's.
                            type: string
                          snapshots:
                            description: Snapshots outlive a K8up Backup object.
                            items:
                              description: A Snapshot is one volume or dump in a K8up
                                repository.
                              properties:
                                id:
                                  description: ID is the snapshot's.
                                  type: string
                                path:
                                  description: Path is what it holds.
                                  type: string
                              required:
                              - id
                              - path
                              type: object
                            type: array
                          version:
                            description: Version is the one that the instance ran.
                              It is unset for a backup that someone else took.
                            type: string
                        required:
                        - name
                        type: object
                      before:
                        description: Before has what the policy's queries gave before
                          the change.
                        items:
                          description: A MetricValue is what one query gave, as decimal
                            numbers. Either is empty if there was none.
                          properties:
                            name:
                              description: Name is the query's.
                              type: string
                            others:
                              description: Others is the median of the control group.
                              type: string
                            value:
                              description: Value is the instance's.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      calledOff:
                        description: CalledOff is set while a write that was already
                          sent may still land.
                        properties:
                          message:
                            description: Message explains the reason.
                            type: string
                          outcome:
                            description: Outcome is the one that the run will have.
                            type: string
                          reason:
                            description: Reason says in one word why it was called
                              off.
                            type: string
                        required:
                        - message
                        - outcome
                        - reason
                        type: object
                      cause:
                        description: Cause is the failure that led to RollingBack.
                        type: string
                      deadline:
                        description: Deadline is when the phase fails.
                        format: date-time
                        type: string
                      ending:
                        description: Ending is how the run goes into the history,
                          once its Finally hooks have run.
                        properties:
                          at:
                            description: At is when the outcome was decided.
                            format: date-time
                            type: string
                          failure:
                            description: Failure leaves the instance in the phase
                              Failed.
                            properties:
                              at:
                                description: At is when the instance failed.
                                format: date-time
                                type: string
                              awaitsArrival:
                                description: AwaitsArrival is true while nothing shows
                                  that the service has the change. Health alone then
                                  ends no failure.
                                type: boolean
                              cause:
                                description: Cause is the part of message that says
                                  what happened. The rest follows the policy and the
                                  instance.
                                type: string
                              deselected:
                                description: Deselected is true if the policy no longer
                                  selected the instance when its run failed. The record
                                  still says Failed.
                                type: boolean
                              healthySince:
                                description: HealthySince is when the instance became
                                  healthy again.
                                format: date-time
                                type: string
                              message:
                                description: Message says what happened, and what
                                  to do.
                                type: string
                              reason:
                                description: Reason says in one word what failed.
                                type: string
                              recoverable:
                                description: Recoverable failures end once conditions
                                  and checks pass for stableFor.
                                type: boolean
                              runningValue:
                                description: RunningValue is what the stop field held
                                  before a restore that left the service stopped.
                                x-kubernetes-preserve-unknown-fields: true
                              stop:
                                description: Stop is how the service was stopped,
                                  in case the policy ceases to say so.
                                properties:
                                  fieldPath:
                                    description: FieldPath names the field.
                                    type: string
                                  value:
                                    description: Value stops the service.
                                    x-kubernetes-preserve-unknown-fields: true
                                required:
                                - fieldPath
                                - value
                                type: object
                              unhealthySince:
                                description: UnhealthySince is set once there is evidence
                                  against an inconclusive upgrade.
                                format: date-time
                                type: string
                            required:
                            - at
                            - message
                            - reason
                            type: object
                          healthy:
                            description: Healthy is true if the instance was verified,
                              which ends an earlier failure.
                            type: boolean
                          message:
                            description: Message says how it ended.
                            type: string
                          outcome:
                            description: Outcome is the one that the run will have.
                            type: string
                          setback:
                            description: Setback makes the next attempt wait for a
                              new window.
                            type: string
                        required:
                        - at
                        - outcome
                        type: object
                      evidence:
                        description: Evidence tells what the change did from what
                          was there before.
                        properties:
                          arrivedAt:
                            description: ArrivedAt is when something first showed
                              that the service has the change.
                            format: date-time
                            type: string
                          composed:
                            description: Composed lists the composite's resources
                              from before a change of its revision, as "Kind.group
                              name".
                            items:
                              type: string
                            type: array
                          conditionsDatedAt:
                            description: ConditionsDatedAt is the newest lastTransitionTime
                              from before the write.
                            format: date-time
                            type: string
                          downOnPurpose:
                            description: |-
                              DownOnPurpose is true once the instance has been seen down after the write, and scaled to zero or suspended by a rule.
                              That it starts again then shows no arrival.
                            type: boolean
                          failedBefore:
                            description: FailedBefore lists the kinds of evidence,
                              and the conditions, that objected before the write.
                              They are not held against the release.
                            items:
                              type: string
                            type: array
                          generation:
                            description: Generation is the instance's at the end of
                              the run.
                            format: int64
                            type: integer
                          podTemplates:
                            additionalProperties:
                              type: string
                            description: PodTemplates has a digest of each composed
                              workload's pod template from before the write, by "Kind
                              name".
                            type: object
                          redated:
                            description: Redated is true if that time moved before
                              the write, so that it shows nothing.
                            type: boolean
                          removed:
                            description: Removed lists the kinds of composed resource
                              that the revision has removed.
                            items:
                              type: string
                            type: array
                          servingSince:
                            description: ServingSince is when the Finally hooks had
                              succeeded. Metrics from before that may be those of
                              a drained instance.
                            format: date-time
                            type: string
                          wentAway:
                            description: WentAway is true once a condition has been
                              seen to be other than True after the write.
                            type: boolean
                        type: object
                      evidenceFrom:
                        description: EvidenceFrom is the earliest time at which the
                          last write can have landed.
                        format: date-time
                        type: string
                      field:
                        description: Field is where the run writes its version, even
                          if the policy names another field later.
                        properties:
                          object:
                            description: Object is the policy's version.object.
                            type: string
                          path:
                            description: Path is the field's path.
                            type: string
                        required:
                        - path
                        type: object
                      from:
                        description: From has the values before the change.
                        properties:
                          digest:
                            description: Digest goes with the version, for an image
                              that is pinned by one.
                            type: string
                          pin:
                            description: Pin is the value of the policy's pinLabel,
                              for an instance pinned by label.
                            type: string
                          revision:
                            description: Revision names a CompositionRevision.
                            type: string
                          settings:
                            description: Settings is a list, whose entries have name,
                              fieldPath, value and oneWay.
                            x-kubernetes-preserve-unknown-fields: true
                          task:
                            description: Task is the name of the task that a run carries
                              out.
                            type: string
                          version:
                            description: Version is the service's version.
                            type: string
                        type: object
                      healthySince:
                        description: HealthySince is when the instance became healthy
                          in this phase.
                        format: date-time
                        type: string
                      hookRound:
                        description: HookRound is 1 once the run goes back after its
                          Finally hooks, for which its hooks run a second time.
                        format: int32
                        type: integer
                      hooks:
                        description: Hooks are those that the run has come to, in
                          order.
                        items:
                          description: A HookRun is one hook in one run.
                          properties:
                            extensions:
                              description: Extensions counts how often a Finally hook
                                got a new deadline, because its object had not yet
                                been made.
                              format: int32
                              type: integer
                            message:
                              description: Message says why it failed.
                              type: string
                            name:
                              description: Name is the hook's.
                              type: string
                            object:
                              description: Object is "namespace/name".
                              type: string
                            round:
                              description: Round is the run's hookRound when the hook
                                began.
                              format: int32
                              type: integer
                            seen:
                              description: Seen is true once the object has existed.
                              type: boolean
                            started:
                              description: Started is true once its Job has shown
                                a pod that has started.
                              type: boolean
                            state:
                              description: State is Running, Succeeded, Failed or
                                Skipped.
                              type: string
                          required:
                          - name
                          - state
                          type: object
                        type: array
                      id:
                        description: ID identifies the run.
                        type: string
                      inOutage:
                        description: InOutage is true while an outage has put the
                          deadline off.
                        type: boolean
                      inconclusive:
                        description: Inconclusive is true of a change or a task that
                          ended without evidence either way. It is not held against
                          its target.
                        type: boolean
                      justification:
                        description: Justification is the reason that came with a
                          request.
                        type: string
                      kind:
                        description: Kind is Upgrade, Rollback, Restore, Backup, Reconfigure,
                          Task, or External for someone else's change.
                        type: string
                      needsFinally:
                        description: NeedsFinally is stored before the first Before
                          hook is created. It is false again while the metrics are
                          judged after the Finally hooks.
                        type: boolean
                      note:
                        description: Note tells of evidence that the run went without.
                        type: string
                      outages:
                        description: Outages counts those after which the phase got
                          its time back.
                        format: int32
                        type: integer
                      phase:
                        description: Phase is the part of the run that is going on.
                        enum:
                        - UpToDate
                        - Waiting
                        - Suspended
                        - BackingUp
                        - Applying
                        - Verifying
                        - RollingBack
                        - Restoring
                        - Failed
                        - Unmanaged
                        type: string
                      phaseSince:
                        description: PhaseSince is when the phase began.
                        format: date-time
                        type: string
                      phases:
                        description: Phases are those that the run has entered, in
                          order.
                        items:
                          description: A PhaseStart is when a run entered a phase.
                          properties:
                            at:
                              description: At is when.
                              format: date-time
                              type: string
                            phase:
                              description: Phase is the one entered.
                              enum:
                              - UpToDate
                              - Waiting
                              - Suspended
                              - BackingUp
                              - Applying
                              - Verifying
                              - RollingBack
                              - Restoring
                              - Failed
                              - Unmanaged
                              type: string
                          required:
                          - at
                          - phase
                          type: object
                        type: array
                      recordLost:
                        description: RecordLost is true if the run was taken up again
                          from its slot, because its record was lost.
                        type: boolean
                      recoverable:
                        description: Recoverable is true where conditions or checks
                          show the cause.
                        type: boolean
                      requestedBy:
                        description: RequestedBy is schedule, annotation, external,
                          soak, or request/NAME.
                        type: string
                      restore:
                        description: Restore is how far a restore has come.
                        properties:
                          done:
                            description: Done lists those that have succeeded.
                            items:
                              type: string
                            type: array
                          resumes:
                            description: Resumes is the run whose copy this one follows,
                              because that run made way for a rollback.
                            type: string
                          runningValue:
                            description: RunningValue is what the stop field held,
                              to be put back.
                            x-kubernetes-preserve-unknown-fields: true
                          seen:
                            description: Seen lists the backend's objects that have
                              existed, so that none is made twice.
                            items:
                              type: string
                            type: array
                          source:
                            description: Source is the backup that is restored.
                            properties:
                              finishedAt:
                                description: FinishedAt is set once the backend has
                                  proven the backup.
                                format: date-time
                                type: string
                              name:
                                description: Name is the backup's.
                                type: string
                              namespace:
                                description: Namespace is the backup's.
                                type: string
                              snapshots:
                                description: Snapshots outlive a K8up Backup object.
                                items:
                                  description: A Snapshot is one volume or dump in
                                    a K8up repository.
                                  properties:
                                    id:
                                      description: ID is the snapshot's.
                                      type: string
                                    path:
                                      description: Path is what it holds.
                                      type: string
                                  required:
                                  - id
                                  - path
                                  type: object
                                type: array
                              version:
                                description: Version is the one that the instance
                                  ran. It is unset for a backup that someone else
                                  took.
                                type: string
                            required:
                            - name
                            type: object
                          step:
                            description: Step is Stopping, Copying or Starting. Only
                              a restore in place stops and starts the service.
                            type: string
                          stop:
                            description: Stop is how the service was stopped, in case
                              the policy ceases to say so.
                            properties:
                              fieldPath:
                                description: FieldPath names the field.
                                type: string
                              value:
                                description: Value stops the service.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - fieldPath
                            - value
                            type: object
                        required:
                        - source
                        type: object
                      restoredFrom:
                        description: RestoredFrom is the backup that a restore brings
                          back.
                        properties:
                          finishedAt:
                            description: FinishedAt is set once the backend has proven
                              the backup.
                            format: date-time
                            type: string
                          name:
                            description: Name is the backup's.
                            type: string
                          namespace:
                            description: Namespace is the backup's.
                            type: string
                          snapshots:
                            description: Snapshots outlive a K8up Backup object.
                            items:
                              description: A Snapshot is one volume or dump in a K8up
                                repository.
                              properties:
                                id:
                                  description: ID is the snapshot's.
                                  type: string
                                path:
                                  description: Path is what it holds.
                                  type: string
                              required:
                              - id
                              - path
                              type: object
                            type: array
                          version:
                            description: Version is the one that the instance ran.
                              It is unset for a backup that someone else took.
                            type: string
                        required:
                        - name
                        type: object
                      restoredInto:
                        description: RestoredInto is the new object of a restore beside
                          the instance, as "Kind namespace/name".
                        type: string
                      rolledBackAt:
                        description: RolledBackAt is when the old values were first
                          seen on the instance again.
                        format: date-time
                        type: string
                      sent:
                        description: Sent is the last Job or restore that was asked
                          for.
                        properties:
                          at:
                            description: At is when it was first asked for.
                            format: date-time
                            type: string
                          name:
                            description: Name is the object's.
                            type: string
                          seen:
                            description: Seen is true once the object has existed,
                              so that it is never made twice.
                            type: boolean
                        required:
                        - at
                        - name
                        type: object
                      sharedGroups:
                        description: SharedGroups are those of calendars in which
                          the run keeps other policies waiting, as "calendar/spread/group".
                        items:
                          type: string
                        type: array
                      skippedGates:
                        description: SkippedGates did not apply to the run.
                        items:
                          description: A Gate is something that can hold an instance.
                          type: string
                        type: array
                      smokeTestStarted:
                        description: SmokeTestStarted is true once its Job has shown
                          a pod that has started.
                        type: boolean
                      smokeTested:
                        description: SmokeTested is true once the phase's smoke test
                          has passed.
                        type: boolean
                      stage:
                        description: Stage is set only where the other fields do not
                          tell which part of the phase the run is in.
                        type: string
                      startedAt:
                        description: StartedAt is when the run began.
                        format: date-time
                        type: string
                      task:
                        description: Task is what a task's run has done.
                        properties:
                          digest:
                            description: Digest stands for the value that set writes.
                            type: string
                          object:
                            description: Object is the job or the resource, as "namespace/name".
                            type: string
                          started:
                            description: Started is true once its Job has shown a
                              pod that has started.
                            type: boolean
                          wasTrue:
                            description: WasTrue is true if when was true before the
                              task, so that its being false shows the work.
                            type: boolean
                        type: object
                      to:
                        description: To has the values after the change.
                        properties:
                          digest:
                            description: Digest goes with the version, for an image
                              that is pinned by one.
                            type: string
                          pin:
                            description: Pin is the value of the policy's pinLabel,
                              for an instance pinned by label.
                            type: string
                          revision:
                            description: Revision names a CompositionRevision.
                            type: string
                          settings:
                            description: Settings is a list, whose entries have name,
                              fieldPath, value and oneWay.
                            x-kubernetes-preserve-unknown-fields: true
                          task:
                            description: Task is the name of the task that a run carries
                              out.
                            type: string
                          version:
                            description: Version is the service's version.
                            type: string
                        type: object
                      upgradeBackup:
                        description: UpgradeBackup is the one from before the upgrade
                          that a rollback undoes, where the rollback takes one of
                          its own.
                        properties:
                          finishedAt:
                            description: FinishedAt is set once the backend has proven
                              the backup.
                            format: date-time
                            type: string
                          name:
                            description: Name is the backup's.
                            type: string
                          namespace:
                            description: Namespace is the backup's.
                            type: string
                          snapshots:
                            description: Snapshots outlive a K8up Backup object.
                            items:
                              description: A Snapshot is one volume or dump in a K8up
                                repository.
                              properties:
                                id:
                                  description: ID is the snapshot's.
                                  type: string
                                path:
                                  description: Path is what it holds.
                                  type: string
                              required:
                              - id
                              - path
                              type: object
                            type: array
                          version:
                            description: Version is the one that the instance ran.
                              It is unset for a backup that someone else took.
                            type: string
                        required:
                        - name
                        type: object
                      writtenAt:
                        description: WrittenAt is when the change was first seen on
                          the instance.
                        format: date-time
                        type: string
                    required:
                    - deadline
                    - phase
                    - phaseSince
                    type: object
                  spec:
                    description: Spec is a digest of what the copy takes from the
                      instance.
                    type: string
                  step:
                    description: Step is BackingUp, Restoring, Applying or Verifying.
                    type: string
                required:
                - copy
                - run
                - spec
                - step
                type: object
              rehearsalSetback:
                description: RehearsalSetback is set while rehearsals come to no verdict.
                properties:
                  at:
                    description: At is when the last one ended.
                    format: date-time
                    type: string
                  count:
                    description: Count is how many there were in a row. The other
                      fields are of the last.
                    format: int32
                    type: integer
                  message:
                    description: Message says why it came to no verdict.
                    type: string
                  requestedBy:
                    description: RequestedBy is what asked for it.
                    type: string
                  to:
                    description: To is its target.
                    properties:
                      digest:
                        description: Digest goes with the version, for an image that
                          is pinned by one.
                        type: string
                      pin:
                        description: Pin is the value of the policy's pinLabel, for
                          an instance pinned by label.
                        type: string
                      revision:
                        description: Revision names a CompositionRevision.
                        type: string
                      settings:
                        description: Settings is a list, whose entries have name,
                          fieldPath, value and oneWay.
                        x-kubernetes-preserve-unknown-fields: true
                      task:
                        description: Task is the name of the task that a run carries
                          out.
                        type: string
                      version:
                        description: Version is the service's version.
                        type: string
                    type: object
                  until:
                    description: Until is when the next one may begin.
                    format: date-time
                    type: string
                required:
                - at
                - count
                - message
                - requestedBy
                - until
                type: object
              rehearsed:
                description: Rehearsed has the last result of a rehearsal for up to
                  5 targets, and those of requests, the newest first.
                items:
                  description: A PastRehearsal is one that has ended.
                  properties:
                    at:
                      description: At is when it ended.
                      format: date-time
                      type: string
                    cause:
                      description: Cause says why it failed, in the copy's own words.
                      type: string
                    copy:
                      description: Copy is the copy's name, if one was made.
                      type: string
                    id:
                      description: ID identifies the rehearsal.
                      type: string
                    outcome:
                      description: Outcome is Passed, UpgradeFailed, RestoreFailed
                        or CopyFailed.
                      type: string
                    requestedBy:
                      description: RequestedBy is what asked for the rehearsal.
                      type: string
                    spec:
                      description: Spec is a digest of what the copy takes from the
                        instance. It is empty once there is a newer result for the
                        same target.
                      type: string
                    startedAt:
                      description: StartedAt tells a forecast how long a rehearsal
                        takes.
                      format: date-time
                      type: string
                    to:
                      description: To is the target. It is empty in a restore drill.
                      properties:
                        digest:
                          description: Digest goes with the version, for an image
                            that is pinned by one.
                          type: string
                        pin:
                          description: Pin is the value of the policy's pinLabel,
                            for an instance pinned by label.
                          type: string
                        revision:
                          description: Revision names a CompositionRevision.
                          type: string
                        settings:
                          description: Settings is a list, whose entries have name,
                            fieldPath, value and oneWay.
                          x-kubernetes-preserve-unknown-fields: true
                        task:
                          description: Task is the name of the task that a run carries
                            out.
                          type: string
                        version:
                          description: Version is the service's version.
                          type: string
                      type: object
                  required:
                  - at
                  - id
                  - outcome
                  - requestedBy
                  - spec
                  type: object
                type: array
              rehearsedAt:
                description: RehearsedAt is when the last one ended. No run reuses
                  a backup from before.
                format: date-time
                type: string
              request:
                description: Request is the state of the tenant's target-version and
                  target-time.
                properties:
                  answers:
                    description: Answers has one for each run that the request waits
                      for. It is empty during a run, and while only a tick can tell.
                    items:
                      description: A RequestAnswer says when one run of a request
                        will start, or what stands in its way.
                      properties:
                        message:
                          description: Message explains the obstacle, or a start at
                            another time than was asked for.
                          type: string
                        notBefore:
                          description: NotBefore is its earliest start. It is unset
                            where that is now, or where a person must act first.
                          format: date-time
                          type: string
                        obstacle:
                          description: Obstacle is set if it will not start as things
                            stand. RequestLapsed means that it cannot start within
                            the grace period.
                          type: string
                        run:
                          description: Run is what it would do, such as "the upgrade
                            to 7.2.10".
                          type: string
                      required:
                      - run
                      type: object
                    type: array
                  at:
                    description: At is when the upgrade is due. With next-window,
                      it is the first window in which nothing else holds it.
                    format: date-time
                    type: string
                  keys:
                    description: Keys are the annotations of the request, where those
                      are the policy's own.
                    items:
                      type: string
                    type: array
                  message:
                    description: Message explains the state. If a wave or a group
                      will hold the upgrade past its grace period, it says so at once.
                    type: string
                  reason:
                    description: Reason is set for a refusal that stands until the
                      annotations change, and where nothing was due.
                    type: string
                  state:
                    description: State is Scheduled, Announced once the Event has
                      been sent, Refused, Lapsed or Finished.
                    type: string
                  time:
                    description: Time is the time as the tenant wrote it.
                    type: string
                  version:
                    description: Version is the one that was asked for. It is empty
                      in a request for what is due.
                    type: string
                required:
                - state
                - time
                type: object
              revision:
                description: Revision is the instance's Composition revision, and
                  the one that it should move to.
                properties:
                  current:
                    description: Current is what the instance has.
                    type: string
                  target:
                    description: Target is what it should move to, if anything.
                    type: string
                type: object
              run:
                description: Run is the attempt that is in progress.
                properties:
                  actions:
                    description: Actions are the approval, resume, retry and request
                      that let the run start.
                    items:
                      description: An Action is one decision of a person, for the
                        audit trail.
                      properties:
                        action:
                          description: Action is Approve, Halt, Resume, Retry, Request
                            or Cancel.
                          type: string
                        at:
                          description: At is unset for an entry of the policy that
                            gives no time.
                          format: date-time
                          type: string
                        by:
                          description: By is the user's name. The plugin asks the
                            API server for it. Nothing checks a name in a policy.
                          maxLength: 1024
                          type: string
                        instance:
                          description: Instance is the one that was meant.
                          type: string
                        reason:
                          description: Reason says why.
                          maxLength: 256
                          type: string
                        request:
                          description: Request is the request's name.
                          type: string
                        source:
                          description: Source is "Git" or "Git or kubectl" for an
                            action that did not come from the plugin.
                          type: string
                        target:
                          description: Target is the version or the revision.
                          type: string
                        wave:
                          description: Wave is the one that was approved.
                          type: string
                      required:
                      - action
                      type: object
                    type: array
                  attempt:
                    description: Attempt is the state of the backup that is being
                      taken.
                    properties:
                      lastError:
                        description: LastError is why the attempt before this one
                          failed.
                        type: string
                      notBefore:
                        description: NotBefore is the end of the back-off after a
                          failure.
                        format: date-time
                        type: string
                      number:
                        description: Number counts from 1.
                        format: int32
                        type: integer
                      seen:
                        description: Seen is true once the object has existed, so
                          that it is never made twice.
                        type: boolean
                      sentAt:
                        description: SentAt is when the backup was first asked for.
                        format: date-time
                        type: string
                    required:
                    - number
                    type: object
                  backup:
                    description: Backup is the one taken, or reused, before the change.
                    properties:
                      finishedAt:
                        description: FinishedAt is set once the backend has proven
                          the backup.
                        format: date-time
                        type: string
                      name:
                        description: Name is the backup's.
                        type: string
                      namespace:
                        description: Namespace is the backup's.
                        type: string
                      snapshots:
                        description: Snapshots outlive a K8up Backup object.
                        items:
                          description: A Snapshot is one volume or dump in a K8up
                            repository.
                          properties:
                            id:
                              description: ID is the snapshot's.
                              type: string
                            path:
                              description: Path is what it holds.
                              type: string
                          required:
                          - id
                          - path
                          type: object
                        type: array
                      version:
                        description: Version is the one that the instance ran. It
                          is unset for a backup that someone else took.
                        type: string
                    required:
                    - name
                    type: object
                  before:
                    description: Before has what the policy's queries gave before
                      the change.
                    items:
                      description: A MetricValue is what one query gave, as decimal
                        numbers. Either is empty if there was none.
                      properties:
                        name:
                          description: Name is the query's.
                          type: string
                        others:
                          description: Others is the median of the control group.
                          type: string
                        value:
                          description: Value is the instance's.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  calledOff:
                    description: CalledOff is set while a write that was already sent
                      may still land.
                    properties:
                      message:
                        description: Message explains the reason.
                        type: string
                      outcome:
                        description: Outcome is the one that the run will have.
                        type: string
                      reason:
                        description: Reason says in one word why it was called off.
                        type: string
                    required:
                    - message
                    - outcome
                    - reason
                    type: object
                  cause:
                    description: Cause is the failure that led to RollingBack.
                    type: string
                  deadline:
                    description: Deadline is when the phase fails.
                    format: date-time
                    type: string
                  ending:
                    description: Ending is how the run goes into the history, once
                      its Finally hooks have run.
                    properties:
                      at:
                        description: At is when the outcome was decided.
                        format: date-time
                        type: string
                      failure:
                        description: Failure leaves the instance in the phase Failed.
                        properties:
                          at:
                            description: At is when the instance failed.
                            format: date-time
                            type: string
                          awaitsArrival:
                            description: AwaitsArrival is true while nothing shows
                              that the service has the change. Health alone then ends
                              no failure.
                            type: boolean
                          cause:
                            description: Cause is the part of message that says what
                              happened. The rest follows the policy and the instance.
                            type: string
                          deselected:
                            description: Deselected is true if the policy no longer
                              selected the instance when its run failed. The record
                              still says Failed.
                            type: boolean
                          healthySince:
                            description: HealthySince is when the instance became
                              healthy again.
                            format: date-time
                            type: string
                          message:
                            description: Message says what happened, and what to do.
                            type: string
                          reason:
                            description: Reason says in one word what failed.
                            type: string
                          recoverable:
                            description: Recoverable failures end once conditions
                              and checks pass for stableFor.
                            type: boolean
                          runningValue:
                            description: RunningValue is what the stop field held
                              before a restore that left the service stopped.
                            x-kubernetes-preserve-unknown-fields: true
                          stop:
                            description: Stop is how the service was stopped, in case
                              the policy ceases to say so.
                            properties:
                              fieldPath:
                                description: FieldPath names the field.
                                type: string
                              value:
                                description: Value stops the service.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - fieldPath
                            - value
                            type: object
                          unhealthySince:
                            description: UnhealthySince is set once there is evidence
                              against an inconclusive upgrade.
                            format: date-time
                            type: string
                        required:
                        - at
                        - message
                        - reason
                        type: object
                      healthy:
                        description: Healthy is true if the instance was verified,
                          which ends an earlier failure.
                        type: boolean
                      message:
                        description: Message says how it ended.
                        type: string
                      outcome:
                        description: Outcome is the one that the run will have.
                        type: string
                      setback:
                        description: Setback makes the next attempt wait for a new
                          window.
                        type: string
                    required:
                    - at
                    - outcome
                    type: object
                  evidence:
                    description: Evidence tells what the change did from what was
                      there before.
                    properties:
                      arrivedAt:
                        description: ArrivedAt is when something first showed that
                          the service has the change.
                        format: date-time
                        type: string
                      composed:
                        description: Composed lists the composite's resources from
                          before a change of its revision, as "Kind.group name".
                        items:
                          type: string
                        type: array
                      conditionsDatedAt:
                        description: ConditionsDatedAt is the newest lastTransitionTime
                          from before the write.
                        format: date-time
                        type: string
                      downOnPurpose:
                        description: |-
                          DownOnPurpose is true once the instance has been seen down after the write, and scaled to zero or suspended by a rule.
                          That it starts again then shows no arrival.
                        type: boolean
                      failedBefore:
                        description: FailedBefore lists the kinds of evidence, and
                          the conditions, that objected before the write. They are
                          not held against the release.
                        items:
                          type: string
                        type: array
                      generation:
                        description: Generation is the instance's at the end of the
                          run.
                        format: int64
                        type: integer
                      podTemplates:
                        additionalProperties:
                          type: string
                        description: PodTemplates has a digest of each composed workload's
                          pod template from before the write, by "Kind name".
                        type: object
                      redated:
                        description: Redated is true if that time moved before the
                          write, so that it shows nothing.
                        type: boolean
                      removed:
                        description: Removed lists the kinds of composed resource
                          that the revision has removed.
                        items:
                          type: string
                        type: array
                      servingSince:
                        description: ServingSince is when the Finally hooks had succeeded.
                          Metrics from before that may be those of a drained instance.
                        format: date-time
                        type: string
                      wentAway:
                        description: WentAway is true once a condition has been seen
                          to be other than True after the write.
                        type: boolean
                    type: object
                  evidenceFrom:
                    description: EvidenceFrom is the earliest time at which the last
                      write can have landed.
                    format: date-time
                    type: string
                  field:
                    description: Field is where the run writes its version, even if
                      the policy names another field later.
                    properties:
                      object:
                        description: Object is the policy's version.object.
                        type: string
                      path:
                        description: Path is the field's path.
                        type: string
                    required:
                    - path
                    type: object
                  from:
                    description: From has the values before the change.
                    properties:
                      digest:
                        description: Digest goes with the version, for an image that
                          is pinned by one.
                        type: string
                      pin:
                        description: Pin is the value of the policy's pinLabel, for
                          an instance pinned by label.
                        type: string
                      revision:
                        description: Revision names a CompositionRevision.
                        type: string
                      settings:
                        description: Settings is a list, whose entries have name,
                          fieldPath, value and oneWay.
                        x-kubernetes-preserve-unknown-fields: true
                      task:
                        description: Task is the name of the task that a run carries
                          out.
                        type: string
                      version:
                        description: Version is the service's version.
                        type: string
                    type: object
                  healthySince:
                    description: HealthySince is when the instance became healthy
                      in this phase.
                    format: date-time
                    type: string
                  hookRound:
                    description: HookRound is 1 once the run goes back after its Finally
                      hooks, for which its hooks run a second time.
                    format: int32
                    type: integer
                  hooks:
                    description: Hooks are those that the run has come to, in order.
                    items:
                      description: A HookRun is one hook in one run.
                      properties:
                        extensions:
                          description: Extensions counts how often a Finally hook
                            got a new deadline, because its object had not yet been
                            made.
                          format: int32
                          type: integer
                        message:
                          description: Message says why it failed.
                          type: string
                        name:
                          description: Name is the hook's.
                          type: string
                        object:
                          description: Object is "namespace/name".
                          type: string
                        round:
                          description: Round is the run's hookRound when the hook
                            began.
                          format: int32
                          type: integer
                        seen:
                          description: Seen is true once the object has existed.
                          type: boolean
                        started:
                          description: Started is true once its Job has shown a pod
                            that has started.
                          type: boolean
                        state:
                          description: State is Running, Succeeded, Failed or Skipped.
                          type: string
                      required:
                      - name
                      - state
                      type: object
                    type: array
                  id:
                    description: ID identifies the run.
                    type: string
                  inOutage:
                    description: InOutage is true while an outage has put the deadline
                      off.
                    type: boolean
                  inconclusive:
                    description: Inconclusive is true of a change or a task that ended
                      without evidence either way. It is not held against its target.
                    type: boolean
                  justification:
                    description: Justification is the reason that came with a request.
                    type: string
                  kind:
                    description: Kind is Upgrade, Rollback, Restore, Backup, Reconfigure,
                      Task, or External for someone else's change.
                    type: string
                  needsFinally:
                    description: NeedsFinally is stored before the first Before hook
                      is created. It is false again while the metrics are judged after
                      the Finally hooks.
                    type: boolean
                  note:
                    description: Note tells of evidence that the run went without.
                    type: string
                  outages:
                    description: Outages counts those after which the phase got its
                      time back.
                    format: int32
                    type: integer
                  phase:
                    description: Phase is the part of the run that is going on.
                    enum:
                    - UpToDate
                    - Waiting
                    - Suspended
                    - BackingUp
                    - Applying
                    - Verifying
                    - RollingBack
                    - Restoring
                    - Failed
                    - Unmanaged
                    type: string
                  phaseSince:
                    description: PhaseSince is when the phase began.
                    format: date-time
                    type: string
                  phases:
                    description: Phases are those that the run has entered, in order.
                    items:
                      description: A PhaseStart is when a run entered a phase.
                      properties:
                        at:
                          description: At is when.
                          format: date-time
                          type: string
                        phase:
                          description: Phase is the one entered.
                          enum:
                          - UpToDate
                          - Waiting
                          - Suspended
                          - BackingUp
                          - Applying
                          - Verifying
                          - RollingBack
                          - Restoring
                          - Failed
                          - Unmanaged
                          type: string
                      required:
                      - at
                      - phase
                      type: object
                    type: array
                  recordLost:
                    description: RecordLost is true if the run was taken up again
                      from its slot, because its record was lost.
                    type: boolean
                  recoverable:
                    description: Recoverable is true where conditions or checks show
                      the cause.
                    type: boolean
                  requestedBy:
                    description: RequestedBy is schedule, annotation, external, soak,
                      or request/NAME.
                    type: string
                  restore:
                    description: Restore is how far a restore has come.
                    properties:
                      done:
                        description: Done lists those that have succeeded.
                        items:
                          type: string
                        type: array
                      resumes:
                        description: Resumes is the run whose copy this one follows,
                          because that run made way for a rollback.
                        type: string
                      runningValue:
                        description: RunningValue is what the stop field held, to
                          be put back.
                        x-kubernetes-preserve-unknown-fields: true
                      seen:
                        description: Seen lists the backend's objects that have existed,
                          so that none is made twice.
                        items:
                          type: string
                        type: array
                      source:
                        description: Source is the backup that is restored.
                        properties:
                          finishedAt:
                            description: FinishedAt is set once the backend has proven
                              the backup.
                            format: date-time
                            type: string
                          name:
                            description: Name is the backup's.
                            type: string
                          namespace:
                            description: Namespace is the backup's.
                            type: string
                          snapshots:
                            description: Snapshots outlive a K8up Backup object.
                            items:
                              description: A Snapshot is one volume or dump in a K8up
                                repository.
                              properties:
                                id:
                                  description: ID is the snapshot's.
                                  type: string
                                path:
                                  description: Path is what it holds.
                                  type: string
                              required:
                              - id
                              - path
                              type: object
                            type: array
                          version:
                            description: Version is the one that the instance ran.
                              It is unset for a backup that someone else took.
                            type: string
                        required:
                        - name
                        type: object
                      step:
                        description: Step is Stopping, Copying or Starting. Only a
                          restore in place stops and starts the service.
                        type: string
                      stop:
                        description: Stop is how the service was stopped, in case
                          the policy ceases to say so.
                        properties:
                          fieldPath:
                            description: FieldPath names the field.
                            type: string
                          value:
                            description: Value stops the service.
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - fieldPath
                        - value
                        type: object
                    required:
                    - source
                    type: object
                  restoredFrom:
                    description: RestoredFrom is the backup that a restore brings
                      back.
                    properties:
                      finishedAt:
                        description: FinishedAt is set once the backend has proven
                          the backup.
                        format: date-time
                        type: string
                      name:
                        description: Name is the backup's.
                        type: string
                      namespace:
                        description: Namespace is the backup's.
                        type: string
                      snapshots:
                        description: Snapshots outlive a K8up Backup object.
                        items:
                          description: A Snapshot is one volume or dump in a K8up
                            repository.
                          properties:
                            id:
                              description: ID is the snapshot's.
                              type: string
                            path:
                              description: Path is what it holds.
                              type: string
                          required:
                          - id
                          - path
                          type: object
                        type: array
                      version:
                        description: Version is the one that the instance ran. It
                          is unset for a backup that someone else took.
                        type: string
                    required:
                    - name
                    type: object
                  restoredInto:
                    description: RestoredInto is the new object of a restore beside
                      the instance, as "Kind namespace/name".
                    type: string
                  rolledBackAt:
                    description: RolledBackAt is when the old values were first seen
                      on the instance again.
                    format: date-time
                    type: string
                  sent:
                    description: Sent is the last Job or restore that was asked for.
                    properties:
                      at:
                        description: At is when it was first asked for.
                        format: date-time
                        type: string
                      name:
                        description: Name is the object's.
                        type: string
                      seen:
                        description: Seen is true once the object has existed, so
                          that it is never made twice.
                        type: boolean
                    required:
                    - at
                    - name
                    type: object
                  sharedGroups:
                    description: SharedGroups are those of calendars in which the
                      run keeps other policies waiting, as "calendar/spread/group".
                    items:
                      type: string
                    type: array
                  skippedGates:
                    description: SkippedGates did not apply to the run.
                    items:
                      description: A Gate is something that can hold an instance.
                      type: string
                    type: array
                  smokeTestStarted:
                    description: SmokeTestStarted is true once its Job has shown a
                      pod that has started.
                    type: boolean
                  smokeTested:
                    description: SmokeTested is true once the phase's smoke test has
                      passed.
                    type: boolean
                  stage:
                    description: Stage is set only where the other fields do not tell
                      which part of the phase the run is in.
                    type: string
                  startedAt:
                    description: StartedAt is when the run began.
                    format: date-time
                    type: string
                  task:
                    description: Task is what a task's run has done.
                    properties:
                      digest:
                        description: Digest stands for the value that set writes.
                        type: string
                      object:
                        description: Object is the job or the resource, as "namespace/name".
                        type: string
                      started:
                        description: Started is true once its Job has shown a pod
                          that has started.
                        type: boolean
                      wasTrue:
                        description: WasTrue is true if when was true before the task,
                          so that its being false shows the work.
                        type: boolean
                    type: object
                  to:
                    description: To has the values after the change.
                    properties:
                      digest:
                        description: Digest goes with the version, for an image that
                          is pinned by one.
                        type: string
                      pin:
                        description: Pin is the value of the policy's pinLabel, for
                          an instance pinned by label.
                        type: string
                      revision:
                        description: Revision names a CompositionRevision.
                        type: string
                      settings:
                        description: Settings is a list, whose entries have name,
                          fieldPath, value and oneWay.
                        x-kubernetes-preserve-unknown-fields: true
                      task:
                        description: Task is the name of the task that a run carries
                          out.
                        type: string
                      version:
                        description: Version is the service's version.
                        type: string
                    type: object
                  upgradeBackup:
                    description: UpgradeBackup is the one from before the upgrade
                      that a rollback undoes, where the rollback takes one of its
                      own.
                    properties:
                      finishedAt:
                        description: FinishedAt is set once the backend has proven
                          the backup.
                        format: date-time
                        type: string
                      name:
                        description: Name is the backup's.
                        type: string
                      namespace:
                        description: Namespace is the backup's.
                        type: string
                      snapshots:
                        description: Snapshots outlive a K8up Backup object.
                        items:
                          description: A Snapshot is one volume or dump in a K8up
                            repository.
                          properties:
                            id:
                              description: ID is the snapshot's.
                              type: string
                            path:
                              description: Path is what it holds.
                              type: string
                          required:
                          - id
                          - path
                          type: object
                        type: array
                      version:
                        description: Version is the one that the instance ran. It
                          is unset for a backup that someone else took.
                        type: string
                    required:
                    - name
                    type: object
                  writtenAt:
                    description: WrittenAt is when the change was first seen on the
                      instance.
                    format: date-time
                    type: string
                required:
                - deadline
                - phase
                - phaseSince
                type: object
              scheduledBackup:
                description: ScheduledBackup is the last run of backup.every, which
                  the history leaves out. It is stored in packed.
                properties:
                  actions:
                    description: Actions are the approval, resume, retry and request
                      that let the run start.
                    items:
                      description: An Action is one decision of a person, for the
                        audit trail.
                      properties:
                        action:
                          description: Action is Approve, Halt, Resume, Retry, Request
                            or Cancel.
                          type: string
                        at:
                          description: At is unset for an entry of the policy that
                            gives no time.
                          format: date-time
                          type: string
                        by:
                          description: By is the user's name. The plugin asks the
                            API server for it. Nothing checks a name in a policy.
                          maxLength: 1024
                          type: string
                        instance:
                          description: Instance is the one that was meant.
                          type: string
                        reason:
                          description: Reason says why.
                          maxLength: 256
                          type: string
                        request:
                          description: Request is the request's name.
                          type: string
                        source:
                          description: Source is "Git" or "Git or kubectl" for an
                            action that did not come from the plugin.
                          type: string
                        target:
                          description: Target is the version or the revision.
                          type: string
                        wave:
                          description: Wave is the one that was approved.
                          type: string
                      required:
                      - action
                      type: object
                    type: array
                  backup:
                    description: Backup is the one taken, or reused, before the change.
                    properties:
                      finishedAt:
                        description: FinishedAt is set once the backend has proven
                          the backup.
                        format: date-time
                        type: string
                      name:
                        description: Name is the backup's.
                        type: string
                      namespace:
                        description: Namespace is the backup's.
                        type: string
                      snapshots:
                        description: Snapshots outlive a K8up Backup object.
                        items:
                          description: A Snapshot is one volume or dump in a K8up
                            repository.
                          properties:
                            id:
                              description: ID is the snapshot's.
                              type: string
                            path:
                              description: Path is what it holds.
                              type: string
                          required:
                          - id
                          - path
                          type: object
                        type: array
                      version:
                        description: Version is the one that the instance ran. It
                          is unset for a backup that someone else took.
                        type: string
                    required:
                    - name
                    type: object
                  before:
                    description: Before has what the policy's queries gave before
                      the change.
                    items:
                      description: A MetricValue is what one query gave, as decimal
                        numbers. Either is empty if there was none.
                      properties:
                        name:
                          description: Name is the query's.
                          type: string
                        others:
                          description: Others is the median of the control group.
                          type: string
                        value:
                          description: Value is the instance's.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  evidence:
                    description: Evidence tells what the change did from what was
                      there before.
                    properties:
                      arrivedAt:
                        description: ArrivedAt is when something first showed that
                          the service has the change.
                        format: date-time
                        type: string
                      composed:
                        description: Composed lists the composite's resources from
                          before a change of its revision, as "Kind.group name".
                        items:
                          type: string
                        type: array
                      conditionsDatedAt:
                        description: ConditionsDatedAt is the newest lastTransitionTime
                          from before the write.
                        format: date-time
                        type: string
                      downOnPurpose:
                        description: |-
                          DownOnPurpose is true once the instance has been seen down after the write, and scaled to zero or suspended by a rule.
                          That it starts again then shows no arrival.
                        type: boolean
                      failedBefore:
                        description: FailedBefore lists the kinds of evidence, and
                          the conditions, that objected before the write. They are
                          not held against the release.
                        items:
                          type: string
                        type: array
                      generation:
                        description: Generation is the instance's at the end of the
                          run.
                        format: int64
                        type: integer
                      podTemplates:
                        additionalProperties:
                          type: string
                        description: PodTemplates has a digest of each composed workload's
                          pod template from before the write, by "Kind name".
                        type: object
                      redated:
                        description: Redated is true if that time moved before the
                          write, so that it shows nothing.
                        type: boolean
                      removed:
                        description: Removed lists the kinds of composed resource
                          that the revision has removed.
                        items:
                          type: string
                        type: array
                      servingSince:
                        description: ServingSince is when the Finally hooks had succeeded.
                          Metrics from before that may be those of a drained instance.
                        format: date-time
                        type: string
                      wentAway:
                        description: WentAway is true once a condition has been seen
                          to be other than True after the write.
                        type: boolean
                    type: object
                  field:
                    description: Field is where the run writes its version, even if
                      the policy names another field later.
                    properties:
                      object:
                        description: Object is the policy's version.object.
                        type: string
                      path:
                        description: Path is the field's path.
                        type: string
                    required:
                    - path
                    type: object
                  finishedAt:
                    description: FinishedAt is when the run ended.
                    format: date-time
                    type: string
                  from:
                    description: From has the values before the change.
                    properties:
                      digest:
                        description: Digest goes with the version, for an image that
                          is pinned by one.
                        type: string
                      pin:
                        description: Pin is the value of the policy's pinLabel, for
                          an instance pinned by label.
                        type: string
                      revision:
                        description: Revision names a CompositionRevision.
                        type: string
                      settings:
                        description: Settings is a list, whose entries have name,
                          fieldPath, value and oneWay.
                        x-kubernetes-preserve-unknown-fields: true
                      task:
                        description: Task is the name of the task that a run carries
                          out.
                        type: string
                      version:
                        description: Version is the service's version.
                        type: string
                    type: object
                  hooks:
                    description: Hooks are those that the run has come to, in order.
                    items:
                      description: A HookRun is one hook in one run.
                      properties:
                        extensions:
                          description: Extensions counts how often a Finally hook
                            got a new deadline, because its object had not yet been
                            made.
                          format: int32
                          type: integer
                        message:
                          description: Message says why it failed.
                          type: string
                        name:
                          description: Name is the hook's.
                          type: string
                        object:
                          description: Object is "namespace/name".
                          type: string
                        round:
                          description: Round is the run's hookRound when the hook
                            began.
                          format: int32
                          type: integer
                        seen:
                          description: Seen is true once the object has existed.
                          type: boolean
                        started:
                          description: Started is true once its Job has shown a pod
                            that has started.
                          type: boolean
                        state:
                          description: State is Running, Succeeded, Failed or Skipped.
                          type: string
                      required:
                      - name
                      - state
                      type: object
                    type: array
                  id:
                    description: ID identifies the run.
                    type: string
                  inconclusive:
                    description: Inconclusive is true of a change or a task that ended
                      without evidence either way. It is not held against its target.
                    type: boolean
                  justification:
                    description: Justification is the reason that came with a request.
                    type: string
                  kind:
                    description: Kind is Upgrade, Rollback, Restore, Backup, Reconfigure,
                      Task, or External for someone else's change.
                    type: string
                  message:
                    description: Message says how it ended.
                    type: string
                  note:
                    description: Note tells of evidence that the run went without.
                    type: string
                  outcome:
                    description: Outcome is Succeeded, Cancelled, BackupFailed, HookFailed,
                      WriteRejected, Superseded, Reverted, RolledBack or Failed.
                    type: string
                  phases:
                    description: Phases are those that the run has entered, in order.
                    items:
                      description: A PhaseStart is when a run entered a phase.
                      properties:
                        at:
                          description: At is when.
                          format: date-time
                          type: string
                        phase:
                          description: Phase is the one entered.
                          enum:
                          - UpToDate
                          - Waiting
                          - Suspended
                          - BackingUp
                          - Applying
                          - Verifying
                          - RollingBack
                          - Restoring
                          - Failed
                          - Unmanaged
                          type: string
                      required:
                      - at
                      - phase
                      type: object
                    type: array
                  previous:
                    description: Previous is the id of the run before this one in
                      the record's history, or "none". It shows a gap in an archive.
                    type: string
                  recordLost:
                    description: RecordLost is true if the run was taken up again
                      from its slot, because its record was lost.
                    type: boolean
                  requestedBy:
                    description: RequestedBy is schedule, annotation, external, soak,
                      or request/NAME.
                    type: string
                  restoredFrom:
                    description: RestoredFrom is the backup that a restore brings
                      back.
                    properties:
                      finishedAt:
                        description: FinishedAt is set once the backend has proven
                          the backup.
                        format: date-time
                        type: string
                      name:
                        description: Name is the backup's.
                        type: string
                      namespace:
                        description: Namespace is the backup's.
                        type: string
                      snapshots:
                        description: Snapshots outlive a K8up Backup object.
                        items:
                          description: A Snapshot is one volume or dump in a K8up
                            repository.
                          properties:
                            id:
                              description: ID is the snapshot's.
                              type: string
                            path:
                              description: Path is what it holds.
                              type: string
                          required:
                          - id
                          - path
                          type: object
                        type: array
                      version:
                        description: Version is the one that the instance ran. It
                          is unset for a backup that someone else took.
                        type: string
                    required:
                    - name
                    type: object
                  restoredInto:
                    description: RestoredInto is the new object of a restore beside
                      the instance, as "Kind namespace/name".
                    type: string
                  skippedGates:
                    description: SkippedGates did not apply to the run.
                    items:
                      description: A Gate is something that can hold an instance.
                      type: string
                    type: array
                  startedAt:
                    description: StartedAt is when the run began.
                    format: date-time
                    type: string
                  task:
                    description: Task is what a task's run has done.
                    properties:
                      digest:
                        description: Digest stands for the value that set writes.
                        type: string
                      object:
                        description: Object is the job or the resource, as "namespace/name".
                        type: string
                      started:
                        description: Started is true once its Job has shown a pod
                          that has started.
                        type: boolean
                      wasTrue:
                        description: WasTrue is true if when was true before the task,
                          so that its being false shows the work.
                        type: boolean
                    type: object
                  to:
                    description: To has the values after the change.
                    properties:
                      digest:
                        description: Digest goes with the version, for an image that
                          is pinned by one.
                        type: string
                      pin:
                        description: Pin is the value of the policy's pinLabel, for
                          an instance pinned by label.
                        type: string
                      revision:
                        description: Revision names a CompositionRevision.
                        type: string
                      settings:
                        description: Settings is a list, whose entries have name,
                          fieldPath, value and oneWay.
                        x-kubernetes-preserve-unknown-fields: true
                      task:
                        description: Task is the name of the task that a run carries
                          out.
                        type: string
                      version:
                        description: Version is the service's version.
                        type: string
                    type: object
                  upgradeBackup:
                    description: UpgradeBackup is the one from before the upgrade
                      that a rollback undoes, where the rollback takes one of its
                      own.
                    properties:
                      finishedAt:
                        description: FinishedAt is set once the backend has proven
                          the backup.
                        format: date-time
                        type: string
                      name:
                        description: Name is the backup's.
                        type: string
                      namespace:
                        description: Namespace is the backup's.
                        type: string
                      snapshots:
                        description: Snapshots outlive a K8up Backup object.
                        items:
                          description: A Snapshot is one volume or dump in a K8up
                            repository.
                          properties:
                            id:
                              description: ID is the snapshot's.
                              type: string
                            path:
                              description: Path is what it holds.
                              type: string
                          required:
                          - id
                          - path
                          type: object
                        type: array
                      version:
                        description: Version is the one that the instance ran. It
                          is unset for a backup that someone else took.
                        type: string
                    required:
                    - name
                    type: object
                  writtenAt:
                    description: WrittenAt is when the change was first seen on the
                      instance.
                    format: date-time
                    type: string
                required:
                - outcome
                type: object
              setback:
                description: Setback is a failed attempt at an upgrade that changed
                  nothing. The next waits for a new window.
                properties:
                  at:
                    description: At is when the attempt failed.
                    format: date-time
                    type: string
                  message:
                    description: Message says what happened.
                    type: string
                  reason:
                    description: Reason says in one word what failed.
                    type: string
                required:
                - at
                - message
                - reason
                type: object
              settingsSetback:
                description: SettingsSetback is a failed attempt at the settings that
                  changed nothing. The next waits for a new window.
                properties:
                  at:
                    description: At is when the attempt failed.
                    format: date-time
                    type: string
                  message:
                    description: Message says what happened.
                    type: string
                  reason:
                    description: Reason says in one word what failed.
                    type: string
                required:
                - at
                - message
                - reason
                type: object
              suspendedSince:
                description: SuspendedSince is when the suspension that stands began.
                format: date-time
                type: string
              tasks:
                description: Tasks says when each task was last done, when it is due,
                  and why it has failed. It lists those that are due or have had a
                  run.
                items:
                  description: TaskStatus is where one task stands on one instance.
                  properties:
                    deadline:
                      description: Deadline is the time by which the due task must
                        be done.
                      format: date-time
                      type: string
                    deferralEndsAt:
                      description: DeferralEndsAt is when the tenant's own window
                        and suspension cease to put the task off.
                      format: date-time
                      type: string
                    dueSince:
                      description: DueSince is set while the task is due.
                      format: date-time
                      type: string
                    every:
                      description: Every is the policy's period from which nextTurn
                        was counted.
                      maxLength: 64
                      pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                      type: string
                    failure:
                      description: Failure is the last run, if that did not succeed.
                        The task is not repeated before its next turn.
                      properties:
                        at:
                          description: At is when the attempt failed.
                          format: date-time
                          type: string
                        message:
                          description: Message says what happened.
                          type: string
                        reason:
                          description: Reason says in one word what failed.
                          type: string
                      required:
                      - at
                      - message
                      - reason
                      type: object
                    name:
                      description: Name is the task's name in the policy.
                      type: string
                    nextStart:
                      description: NextStart is the earliest start of that turn, where
                        a window, a freeze or a rest puts it after nextTurn.
                      format: date-time
                      type: string
                    nextTurn:
                      description: NextTurn is when it is due again.
                      format: date-time
                      type: string
                    notBefore:
                      description: NotBefore is the earliest start of a due task.
                        It is unset where that is now, or is not known.
                      format: date-time
                      type: string
                    setback:
                      description: Setback is an attempt that was given up before
                        the task began. The next waits for a new window.
                      properties:
                        at:
                          description: At is when the attempt failed.
                          format: date-time
                          type: string
                        message:
                          description: Message says what happened.
                          type: string
                        reason:
                          description: Reason says in one word what failed.
                          type: string
                      required:
                      - at
                      - message
                      - reason
                      type: object
                    succeededAt:
                      description: SucceededAt is the end of its last successful run.
                      format: date-time
                      type: string
                    turns:
                      description: Turns counts the runs that have begun the task.
                        An exported calendar tells them apart by it.
                      format: int32
                      type: integer
                    unreadable:
                      description: Unreadable says why when or deadline cannot be
                        evaluated.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              tasksAnnouncedFor:
                description: TasksAnnouncedFor is the start of the last window whose
                  tasks were announced.
                format: date-time
                type: string
              timeZone:
                description: TimeZone is the zone in which window is read.
                type: string
              unchangedRevisions:
                description: UnchangedRevisions are the last 5 that the instance has
                  taken with an unchanged hotfix. It proves nothing about them.
                items:
                  description: An UnchangedRevision has changed nothing on an instance.
                  properties:
                    revision:
                      description: Revision names the CompositionRevision.
                      type: string
                    sameAs:
                      description: SameAs is the last revision before it that did
                        change the instance.
                      type: string
                  required:
                  - revision
                  - sameAs
                  type: object
                type: array
              unhealthySince:
                description: UnhealthySince is set while an instance is unhealthy
                  in the watch of its last upgrade.
                format: date-time
                type: string
              unhealthySpells:
                description: |-
                  UnhealthySpells are the last times, within an hour, at which it turned unhealthy in that watch.
                  Three are a crash loop, and stay until the next change.
                items:
                  format: date-time
                  type: string
                type: array
              unknownStamp:
                description: |-
                  UnknownStamp is set while the instance's last-write annotation shows a rollback, or the fleet lists a failure here, that no record
                  has. The record then says StateLost. Only this instance is held, because a tenant can write that annotation too.
                properties:
                  accepted:
                    description: 'Accepted ends the hold: someone has run rollout
                      retry, or another policy''s record has the run.'
                    type: boolean
                  since:
                    description: Since is when the loss was noticed.
                    format: date-time
                    type: string
                  value:
                    description: Value is that of the annotation.
                    type: string
                required:
                - since
                - value
                type: object
              version:
                description: Version is the instance's version, and the one that it
                  should move to.
                properties:
                  current:
                    description: Current is what the instance has.
                    type: string
                  target:
                    description: Target is what it should move to, if anything.
                    type: string
                type: object
              watched:
                description: Watched is set when a WatchOperation made the last write.
                properties:
                  at:
                    description: At is when the WatchOperation wrote.
                    format: date-time
                    type: string
                  instanceVersion:
                    description: InstanceVersion is the resourceVersion that the watch
                      saw. Older copies are ignored.
                    type: string
                required:
                - at
                - instanceVersion
                type: object
              wave:
                description: Wave is the name of the instance's wave.
                type: string
              window:
                description: 'Window is the one that applies to the instance: its
                  own, or else the policy''s. It is in timeZone unless it names another
                  zone.'
                type: string
              yieldedAt:
                description: YieldedAt is when it first let another policy go ahead
                  in a calendar's group, since its last run.
                format: date-time
                type: string
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .status.phase
    - jsonPath: .status.reason
    served: true
    storage: true
    subresources: {}
