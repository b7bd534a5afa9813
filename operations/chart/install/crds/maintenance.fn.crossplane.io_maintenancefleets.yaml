---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: maintenancefleets.maintenance.fn.crossplane.io
spec:
  group: maintenance.fn.crossplane.io
  names:
    categories:
    - maintenance
    kind: MaintenanceFleet
    listKind: MaintenanceFleetList
    plural: maintenancefleets
    shortNames:
    - mfleet
    singular: maintenancefleet
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.counts.instances
      name: Instances
      type: integer
    - jsonPath: .status.counts.upToDate
      name: Up to date
      type: integer
    - jsonPath: .status.counts.waiting
      name: Waiting
      type: integer
    - jsonPath: .status.counts.inFlight
      name: In flight
      type: integer
    - jsonPath: .status.counts.suspended
      name: Suspended
      type: integer
    - jsonPath: .status.counts.failed
      name: Failed
      type: integer
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A MaintenanceFleet holds what is true of a whole service. It is named after
          its policy. The functions write its status and the CLI its spec; keep it out of Git.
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
            description: Spec holds the decisions that were made with the CLI, where
              GitOps does not revert them.
            properties:
              actions:
                description: Actions are the last 200 things that people did with
                  the CLI, the oldest first. They decide nothing.
                items:
                  description: An Action is one decision of a person, for the audit
                    trail.
                  properties:
                    action:
                      description: Action is Approve, Halt, Resume, Retry, Request
                        or Cancel.
                      type: string
                    at:
                      description: At is unset for an entry of the policy that gives
                        no time.
                      format: date-time
                      type: string
                    by:
                      description: By is the user's name. The plugin asks the API
                        server for it. Nothing checks a name in a policy.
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
                      description: Source is "Git" or "Git or kubectl" for an action
                        that did not come from the plugin.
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
                maxItems: 200
                type: array
              approve:
                description: Approve lets targets into the waves that need approval.
                items:
                  description: An Approval admits one target.
                  properties:
                    at:
                      description: At is when the approval was given.
                      type: string
                    by:
                      description: By is the user's name. The plugin asks the API
                        server for it. Nothing checks a name in a policy.
                      maxLength: 1024
                      type: string
                    reason:
                      description: Reason says why.
                      maxLength: 256
                      type: string
                    target:
                      description: |-
                        Target is a version, or a revision's name or value of revision.pinLabel. A version without a suffix, such as 7.2.10, also covers
                        its variants, such as 7.2.10-alpine.
                      minLength: 1
                      type: string
                    wave:
                      description: Wave limits the approval to one wave. Unset, it
                        holds for all.
                      type: string
                  required:
                  - target
                  type: object
                maxItems: 200
                type: array
              cancel:
                description: Cancel names requests that start no more runs.
                items:
                  type: string
                maxItems: 200
                type: array
              halt:
                description: Halt stops targets. No run to them starts, and runs that
                  have not changed their instance are called off. Rollbacks go on.
                items:
                  description: A Halt stops one target, or all.
                  properties:
                    at:
                      description: At is when it was halted.
                      type: string
                    by:
                      description: By is who halted it.
                      maxLength: 1024
                      type: string
                    reason:
                      description: Reason says why it is halted.
                      maxLength: 256
                      type: string
                    target:
                      description: |-
                        Target is a version, or a revision's name or value of revision.pinLabel. A version without a suffix also covers its variants.
                        Unset, every target is stopped.
                      type: string
                  type: object
                maxItems: 200
                type: array
              haltedWithAll:
                description: |-
                  HaltedWithAll is true while the halt of the whole policy is the one of rollout halt --all.
                  It keeps rollout resume --all from lifting a halt that had another cause.
                type: boolean
              liftedHalts:
                description: LiftedHalts has the ids of those of status.inheritedHalts
                  that rollout resume has lifted.
                items:
                  type: string
                maxItems: 200
                type: array
              resume:
                description: Resume forgives the failures of a target up to a time.
                items:
                  description: A Resume forgives the failures of a target.
                  properties:
                    at:
                      description: At is the time up to which failures are forgiven.
                        Later ones halt again.
                      type: string
                    by:
                      description: By is the user's name. The plugin asks the API
                        server for it. Nothing checks a name in a policy.
                      maxLength: 1024
                      type: string
                    reason:
                      description: Reason says why.
                      maxLength: 256
                      type: string
                    target:
                      description: Target is a version, or a revision's name or value
                        of revision.pinLabel. A version without a suffix also covers
                        its variants.
                      minLength: 1
                      type: string
                  required:
                  - at
                  - target
                  type: object
                maxItems: 200
                type: array
              retry:
                description: Retry clears failures and blocked targets on records.
                items:
                  description: A Retry clears what went wrong up to a time.
                  properties:
                    at:
                      description: At is the time up to which failures are cleared.
                      format: date-time
                      type: string
                    by:
                      description: By is the user's name. The plugin asks the API
                        server for it. Nothing checks a name in a policy.
                      maxLength: 1024
                      type: string
                    instance:
                      description: Instance is "namespace/name", or a cluster-scoped
                        name. Unset, all are meant.
                      type: string
                    reason:
                      description: Reason says why.
                      maxLength: 256
                      type: string
                    target:
                      description: Target limits the retry to one blocked target.
                      type: string
                  required:
                  - at
                  type: object
                maxItems: 200
                type: array
              stateLossAccepted:
                description: StateLossAccepted lets upgrades start again after StateLost.
                  It is a copy of status.stateLostAt.
                format: date-time
                type: string
            type: object
          status:
            description: Status is what the last tick found, and how far each rollout
              has come.
            properties:
              advisories:
                description: Advisories are what the feed last said.
                items:
                  description: An Advisory is one flaw, and the versions that have
                    it.
                  properties:
                    affected:
                      description: |-
                        Affected says exactly which versions have the flaw, in place of fixed. A range that ends below its start makes the policy
                        invalid.
                      items:
                        description: An AffectedRange runs from introduced to before
                          fixed, or up to and including lastAffected. An end that
                          is unset is open.
                        properties:
                          fixed:
                            description: Fixed is the first version after the range.
                            type: string
                          introduced:
                            description: Introduced is the first version with the
                              flaw. Unset, the range has no lower end.
                            type: string
                          lastAffected:
                            description: LastAffected is the last version with the
                              flaw, in place of fixed. A range without any end is
                              open.
                            type: string
                          limit:
                            description: Limit ends the range as fixed does, without
                              naming a fix.
                            type: string
                          semver:
                            description: |-
                              Semver reads the ends as SemVer 2 does, so that 5.0.8-0 comes before 5.0.8. By default they are in the order of our own
                              versions, where 7.2.11-r0 is 7.2.11.
                            type: boolean
                        type: object
                      type: array
                    aliases:
                      description: Aliases are other ids of the same flaw.
                      items:
                        type: string
                      type: array
                    chart:
                      description: Chart says that the versions are those of the chart
                        itself. Otherwise a chart is judged by its appVersion.
                      type: boolean
                    fixed:
                      description: |-
                        Fixed has the first good version of each release line. A version on a line without a fix is affected if it is below the
                        highest fix. With neither fixed nor affected, every version is affected.
                      items:
                        type: string
                      type: array
                    id:
                      description: ID names the flaw, such as CVE-2025-49844.
                      maxLength: 128
                      minLength: 1
                      type: string
                    published:
                      description: Published is the date or the time from which the
                        deadline counts.
                      type: string
                    severity:
                      description: Severity is Critical, High, Medium, Low or Unknown.
                      type: string
                    unreadable:
                      description: Unreadable is set on the fleet, for a record of
                        the feed that does not tell which versions it means.
                      type: boolean
                    upstream:
                      description: Upstream are the ids of the flaws that a package's
                        advisory passes on. It may gather several.
                      items:
                        type: string
                      type: array
                  required:
                  - id
                  type: object
                type: array
              advisoriesError:
                description: AdvisoriesError says why advisories may not have them
                  all.
                type: string
              budget:
                description: Budget is rollout.maxConcurrent as a count.
                format: int32
                type: integer
              calendars:
                description: Calendars is what the last tick found of the calendars,
                  and what it tells the other policies.
                properties:
                  digest:
                    description: Digest stands for those calendars and for the policy,
                      as that tick has read them.
                    type: string
                  due:
                    description: Due lists the groups for which other policies may
                      have to wait for this one, the soonest first.
                    items:
                      description: DueGroups have something due at the same time.
                      properties:
                        from:
                          description: From is the earliest start. It is unset once
                            that has come.
                          format: date-time
                          type: string
                        groups:
                          description: Groups has a hash of each, with spaces between
                            them. The names would not fit into one object.
                          type: string
                        passedOver:
                          description: PassedOver is true of work that has lost a
                            window to other policies, and so goes first.
                          type: boolean
                        since:
                          description: Since is the hour in which the work came due.
                          format: date-time
                          type: string
                        soaks:
                          description: Soaks is true where that window is open already,
                            and only a canary or an earlier wave puts the start off.
                          type: boolean
                        until:
                          description: Until is the end of that window, if it has
                            one.
                          format: date-time
                          type: string
                      required:
                      - groups
                      - since
                      type: object
                    type: array
                  freezes:
                    description: Freezes are the next of those calendars to begin,
                      for the weekly summary.
                    items:
                      description: A ComingFreeze is a calendar's.
                      properties:
                        calendar:
                          description: Calendar names the calendar that has the freeze.
                          type: string
                        from:
                          description: From is when the freeze begins.
                          format: date-time
                          type: string
                        name:
                          description: Name is that of the freeze.
                          type: string
                        partial:
                          description: Partial is true if the calendar has an instanceSelector.
                          type: boolean
                        until:
                          description: Until is when the freeze ends.
                          format: date-time
                          type: string
                      required:
                      - calendar
                      - from
                      - until
                      type: object
                    type: array
                  lagging:
                    description: Lagging are the policies that come first in a group,
                      and whose tick has yet to read an edit.
                    items:
                      description: A LaggingPolicy is waited for only for a few minutes.
                      properties:
                        digest:
                          description: Digest is the one that its fleet should have.
                          type: string
                        name:
                          description: Name is that of the policy.
                          type: string
                        since:
                          description: Since is when the wait for it began.
                          format: date-time
                          type: string
                      required:
                      - digest
                      - name
                      - since
                      type: object
                    type: array
                  names:
                    description: Names are those that select the policy. They stay
                      while the calendars cannot be read.
                    items:
                      type: string
                    type: array
                  read:
                    description: Read is true if that tick could read the calendars.
                    type: boolean
                  renewedAt:
                    description: RenewedAt moves on each quarter of an hour while
                      others may wait for this policy, which shows that its tick runs.
                    format: date-time
                    type: string
                  sharesGroups:
                    description: SharesGroups is true if one of them has a spread.
                    type: boolean
                type: object
              composite:
                description: Composite is the kind behind the instances, where they
                  are claims.
                properties:
                  apiVersion:
                    description: APIVersion is the kind's group and version, such
                      as apps/v1.
                    maxLength: 317
                    minLength: 1
                    type: string
                  claim:
                    description: Claim is the kind of the claims.
                    properties:
                      apiVersion:
                        description: APIVersion is the kind's group and version, such
                          as apps/v1.
                        maxLength: 317
                        minLength: 1
                        type: string
                      kind:
                        description: Kind is the kind's name, such as StatefulSet.
                        maxLength: 63
                        minLength: 1
                        type: string
                      plural:
                        description: Plural is the kind's name in RBAC, where that
                          is not the usual English plural.
                        pattern: ^[a-z][a-z0-9-]{0,62}$
                        type: string
                    required:
                    - apiVersion
                    - kind
                    type: object
                  kind:
                    description: Kind is the kind's name, such as StatefulSet.
                    maxLength: 63
                    minLength: 1
                    type: string
                  plural:
                    description: Plural is the kind's name in RBAC, where that is
                      not the usual English plural.
                    pattern: ^[a-z][a-z0-9-]{0,62}$
                    type: string
                required:
                - apiVersion
                - claim
                - kind
                type: object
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
              counts:
                description: Counts are the instances by phase.
                properties:
                  failed:
                    description: Failed counts those in the phase Failed.
                    format: int32
                    type: integer
                  inFlight:
                    description: InFlight counts those that are in a run.
                    format: int32
                    type: integer
                  instances:
                    description: Instances counts all that the policy covers.
                    format: int32
                    type: integer
                  passingOver:
                    description: PassingOver counts those of upToDate for which the
                      source has something higher that they will not take.
                    format: int32
                    type: integer
                  suspended:
                    description: Suspended counts those in the phase Suspended.
                    format: int32
                    type: integer
                  unhealthy:
                    description: Unhealthy counts those of upToDate that are unhealthy.
                    format: int32
                    type: integer
                  upToDate:
                    description: UpToDate counts those in the phase UpToDate.
                    format: int32
                    type: integer
                  waiting:
                    description: Waiting counts those that are not up to date, in
                      a run, suspended or failed.
                    format: int32
                    type: integer
                type: object
              endOfLife:
                description: EndOfLife is what endoflife.date last said.
                items:
                  description: EndOfLife is when a release cycle loses its support.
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
                      description: Reached is true from the date on. Only records
                        have it.
                      type: boolean
                  required:
                  - cycle
                  type: object
                type: array
              endOfLifeError:
                description: EndOfLifeError is set while endoflife.date cannot be
                  read.
                type: string
              exposureUnknown:
                description: ExposureUnknown is set while it is not known of every
                  instance whether an advisory affects it.
                type: string
              functions:
                description: Functions are up to 100 that the instances' revisions
                  call. Another revision of one is news.
                items:
                  description: An ActiveFunction is a Crossplane Function as a tick
                    last saw it.
                  properties:
                    name:
                      description: Name is that of the Function.
                      type: string
                    package:
                      description: Package is that revision's, without any user or
                        password.
                      type: string
                    revision:
                      description: Revision names its active FunctionRevision.
                      type: string
                  required:
                  - name
                  - revision
                  type: object
                type: array
              inheritedHalts:
                description: InheritedHalts are up to 200 halts of the policies from
                  which instances have come to this one.
                items:
                  description: An InheritedHalt was in force under a policy from which
                    instances have come to this one.
                  properties:
                    at:
                      description: At is when this fleet took the halt over.
                      format: date-time
                      type: string
                    failed:
                      description: Failed is true where the target had failed or was
                        rolled back.
                      type: boolean
                    id:
                      description: ID is what spec.liftedHalts lists.
                      type: string
                    policy:
                      description: Policy names the policy that had the halt.
                      type: string
                    target:
                      description: Target is empty if all are halted.
                      type: string
                  required:
                  - at
                  - id
                  - policy
                  type: object
                type: array
              lastValidPolicy:
                description: LastValidPolicy is what the fleet keeps of its policy,
                  so that runs can end while the policy is invalid.
                properties:
                  spec:
                    description: Spec is JSON, without the addresses of sources and
                      the steps of spec.operations. It is empty if it would exceed
                      128 KiB.
                    type: string
                  uid:
                    description: UID tells the policy from an earlier one of the same
                      name.
                    type: string
                type: object
              message:
                description: Message explains the reason. If another target needs
                  a person too, it goes on to say so.
                type: string
              metricsError:
                description: MetricsError is set while a query that an instance needs
                  has no whole answer.
                type: string
              news:
                description: News holds the last 100 pieces about the whole fleet,
                  the newest first.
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
              observedGeneration:
                description: |-
                  ObservedGeneration equals metadata.generation unless this object has a change that no tick has seen yet. So after rollout approve,
                  hotfix and the like, kubectl wait goes on waiting until the next tick. An edit of the policy or of an instance does not have that
                  effect.
                format: int64
                type: integer
              outage:
                description: Outage is the present one, or the last.
                properties:
                  byMetrics:
                    description: ByMetrics is true if a check of the metrics has shown
                      it.
                    type: boolean
                  cause:
                    description: Cause says what shows the outage.
                    type: string
                  endedAt:
                    description: EndedAt is unset while the outage lasts.
                    format: date-time
                    type: string
                  since:
                    description: Since is when the outage began.
                    format: date-time
                    type: string
                  timedOut:
                    description: TimedOut is true if it ended by its timeout, for
                      as long as those instances stay unhealthy.
                    type: boolean
                required:
                - cause
                - since
                type: object
              reason:
                description: Reason is set while something needs a person's attention.
                type: string
              reasons:
                additionalProperties:
                  format: int32
                  type: integer
                description: Reasons counts the instances by their record's reason.
                type: object
              rehearsals:
                description: Rehearsals are the permissions to make a copy. A rehearsal
                  starts only on one that is stored here.
                items:
                  description: A RehearsalSlot lets one instance have one copy.
                  properties:
                    endedAt:
                      description: EndedAt is set once the rehearsal is over. The
                        slot is freed when its copy is gone.
                      format: date-time
                      type: string
                    grantedAt:
                      description: GrantedAt is when the instance got this place.
                      format: date-time
                      type: string
                    id:
                      description: ID identifies the rehearsal.
                      type: string
                    instance:
                      description: Instance is "namespace/name".
                      type: string
                    makesWay:
                      description: MakesWay is true once the kept copy of a failure
                        must go now, because an upgrade waits for its place.
                      type: boolean
                    requestedBy:
                      description: RequestedBy is what asked for the rehearsal.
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
                    uid:
                      description: UID is that of the instance.
                      type: string
                  required:
                  - grantedAt
                  - id
                  - instance
                  - requestedBy
                  - uid
                  type: object
                type: array
              rejected:
                description: Rejected names up to 100 objects that the API server
                  would not let us write.
                items:
                  description: A RejectedWrite is an object that could not be written.
                  properties:
                    instance:
                      description: Instance is the one that the object belongs to.
                      type: string
                    message:
                      description: Message says why the write was refused.
                      type: string
                    object:
                      description: Object is "Kind namespace/name".
                      type: string
                  required:
                  - message
                  - object
                  type: object
                type: array
              requests:
                description: |-
                  Requests are the hotfixes, rollbacks, restores and other requests that one-off Operations have stored. Each stays until a week
                  after it expires.
                items:
                  description: A Request is a RequestSpec as the fleet stores it,
                    with its progress.
                  properties:
                    by:
                      description: By is who asked for it, as the API server knows
                        them. A request in Git has none.
                      type: string
                    cancel:
                      description: |-
                        Cancel ends the request of this name. Runs that have not changed their instance are called off, and the others are verified as
                        usual.
                      type: boolean
                    cancelled:
                      description: Cancelled is true once the request was cancelled.
                      type: boolean
                    concurrency:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        Concurrency is how many of the request's runs may be in flight at once. If that is above maxConcurrent, it
                        raises the budget for these runs. A percentage is of the whole fleet.
                      x-kubernetes-int-or-string: true
                    expires:
                      description: |-
                        Expires is the date or the time after which the request starts nothing. It is absolute, so that an Operation which GitOps creates
                        again does nothing. The fleet shows the request until a week after that.
                      type: string
                    finished:
                      description: Finished is true once the request has nothing left
                        to do. An ordinary hotfix stays open until it expires.
                      type: boolean
                    hotfix:
                      description: |-
                        Hotfix rolls out a fix now. The Operation reads the version source afresh, stores the request on the fleet, and grants the first
                        slots. The next tick starts those runs. The Operation's status.pipeline counts the instances that are covered or left out, and
                        names up to 500 of each group.

                        An instance whose rollback had already failed is not rolled back to the same version again.
                      properties:
                        revision:
                          description: Revision is a revision's name, or its value
                            of the policy's revision.pinLabel. It stands in place
                            of versions.
                          type: string
                        soak:
                          description: |-
                            Soak is the longest that each wave, or the canary, soaks the fix. The waves keep their order. The shorter soak also applies to
                            scheduled upgrades to the same target.
                          maxLength: 64
                          pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                          type: string
                        unchanged:
                          additionalProperties:
                            type: string
                          description: |-
                            Unchanged limits the hotfix to instances for which the revision changes nothing. The command hotfix --unchanged makes it. It maps
                            up to 5,000 instances, each as "namespace/name", to the fingerprint of the composite that was rendered. An empty map is refused.
                            The request also has Unchanged in skip, so that it covers nobody if the map is ever lost. An older function refuses such an
                            Operation, and starts nothing for such a request on the fleet. The fleet drops the map once all its instances have succeeded, or
                            the request is cancelled or has expired.

                            A fingerprint covers the composite's uid, spec, labels and annotations. It leaves out the function's own annotations, those of
                            kubectl, and the way in which the instance is pinned. It is checked before the run starts, and again just before the write. An
                            instance that no longer matches is held, and so is a claim with a change that has not reached its composite. A run that has not
                            written yet is called off. After three such runs, the instance gets no more until rollout retry.

                            Each run writes only the revision, and its skippedGates begin with Unchanged. It uses up no window, even if it fails, and does not
                            restart schedule.maxDeferral. If its verification fails, the instance is rolled back without hooks. That counts against the
                            revision, because the rendering may have been wrong. If the instance stays down, it also counts against an earlier upgrade that is
                            still watched.

                            The instance is no canary, and no proof for its wave or for promote. Later ill health is not held against the revision. The
                            earlier upgrade keeps its soak and its watch, and takes the blame during those. If Git puts the old revision back, the instance
                            does not take the new one again. After the run has ended, that halts nobody else. The commands restore and prune go by the backup
                            of the last upgrade that changed the instance.
                          type: object
                        versions:
                          description: Versions has one fixed version for each release
                            line. Each instance keeps its variant.
                          items:
                            type: string
                          type: array
                      type: object
                    instances:
                      description: Instances narrows them to those named, each as
                        "namespace/name".
                      items:
                        type: string
                      type: array
                    name:
                      description: Name identifies the request. Storing the same one
                        twice does nothing. A different request needs a new name.
                      type: string
                    progress:
                      description: Progress counts the instances of the request.
                      properties:
                        failed:
                          description: Failed instances have had their one attempt.
                            The command rollout retry allows another.
                          format: int32
                          type: integer
                        halted:
                          description: Halted instances will not start, because the
                            target is halted.
                          format: int32
                          type: integer
                        held:
                          description: |-
                            Held instances are left out for now. They need a person, are suspended, have the target blocked, or have changed since an
                            unchanged hotfix was rendered.
                          format: int32
                          type: integer
                        inFlight:
                          description: InFlight instances are in their run.
                          format: int32
                          type: integer
                        pending:
                          description: Pending instances are covered and have not
                            started.
                          format: int32
                          type: integer
                        reverted:
                          description: Reverted counts those of the failed ones on
                            which someone put the old value back.
                          format: int32
                          type: integer
                        succeeded:
                          description: Succeeded instances have had a run that succeeded.
                          format: int32
                          type: integer
                      type: object
                    reason:
                      description: Reason goes into the history of each record, with
                        the gates that were skipped.
                      type: string
                    reconfigure:
                      description: Reconfigure applies the settings that are pending
                        when the request is stored. It waits for no window.
                      type: object
                    rehearse:
                      description: Rehearse tries a version on restored copies of
                        the instances, and changes none of them.
                      properties:
                        version:
                          description: |-
                            Version is a version, or a release line such as 16. Unset, the backups are only restored, which is a drill.

                            One rehearsal answers all the requests for its target that were made before it began. If it has restored its backup, it
                            answers all such drills too. A request takes a failure as its answer.
                          type: string
                      type: object
                    restore:
                      description: Restore restores a backup of one instance.
                      properties:
                        backup:
                          description: |-
                            Backup is a backup's name. Unset, it is the one taken before the last upgrade, if the instance has the version that it was taken on.
                            It is required where settings or a task have taken a backup since.
                          type: string
                        confirm:
                          description: Confirm must be the instance's name where the
                            restore overwrites data.
                          type: string
                      type: object
                    rollback:
                      description: |-
                        Rollback undoes the last upgrade of each instance that the request covers. It ignores windows, freezes, halts and health. It takes
                        a slot, and respects suspensions.
                      properties:
                        confirm:
                          description: Confirm lets it go back to another release
                            line, which may be unable to read the data. Such a rollback
                            takes a backup first.
                          type: boolean
                        target:
                          description: |-
                            Target limits the rollback to the instances that took this version or revision. Without selector and instances, it also halts that
                            target.

                            An instance whose last upgrade was an unchanged hotfix needs a target, unless its record has no other upgrade. The version or
                            revision of the upgrade before the hotfix undoes that upgrade. If that had a revision, the hotfix is undone too. The hotfix's own
                            revision undoes only the hotfix, while the history has its run. That needs no backup, runs the hooks of any rollback on request,
                            and ends the watch of the upgrade before it.
                          type: string
                      type: object
                    selector:
                      description: Selector narrows the policy's instances by their
                        labels. A request that covers no instance is stored all the
                        same.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    skip:
                      description: |-
                        Skip names the gates to pass: Window, Freeze, Rest, MinimumAge, Backup, Notice, Waves, Health, Spread, Preflight, Hooks, Rehearsal
                        or TenantSuspension. All others still apply. A hotfix that names failed instances may also skip Halt. An unchanged hotfix has the
                        mark Unchanged here.
                      items:
                        description: A Gate is something that can hold an instance.
                        type: string
                      type: array
                    source:
                      description: Source is the backup that a restore was found to
                        mean.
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
                    storedAt:
                      description: StoredAt is when the fleet got the request.
                      format: date-time
                      type: string
                    task:
                      description: Task runs one task once on each instance that the
                        request covers, due or not. It waits for no window.
                      properties:
                        name:
                          description: Name is that of one of the policy's tasks.
                          type: string
                      required:
                      - name
                      type: object
                    unchangedDigest:
                      description: UnchangedDigest stands for hotfix.unchanged, also
                        after the fleet has dropped that.
                      type: string
                  required:
                  - name
                  - storedAt
                  type: object
                type: array
              slots:
                description: Slots are the permissions to run, one for each instance
                  that has one. A run starts only on a slot that is stored here.
                items:
                  description: A Slot lets one instance have one run.
                  properties:
                    from:
                      description: From is what the instance had. It lets a run be
                        rolled back although its record was lost.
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
                    groups:
                      additionalProperties:
                        type: string
                      description: Groups are those that the instance was in when
                        it got the slot, by spread.
                      type: object
                    hideReasons:
                      description: HideReasons keeps the reasons that people gave
                        off the run, because one of them names another tenant.
                      type: boolean
                    id:
                      description: ID becomes the id of the run.
                      type: string
                    instance:
                      description: Instance is "namespace/name", or a cluster-scoped
                        name.
                      type: string
                    kind:
                      description: Kind is the kind of the run.
                      type: string
                    requestedBy:
                      description: RequestedBy is what asked for the run, as in the
                        record's history.
                      type: string
                    sharedGroups:
                      description: SharedGroups are those of calendars that it was
                        in then, as "calendar/spread/group".
                      items:
                        type: string
                      type: array
                    skippedGates:
                      description: SkippedGates are kept for a run whose record is
                        lost.
                      items:
                        description: A Gate is something that can hold an instance.
                        type: string
                      type: array
                    to:
                      description: To is what the run writes.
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
                    uid:
                      description: UID tells the instance from a later one of the
                        same name.
                      type: string
                  required:
                  - id
                  - instance
                  - kind
                  - requestedBy
                  type: object
                type: array
              sourceError:
                description: SourceError is set while the source cannot be read.
                type: string
              stateLostAt:
                description: |-
                  StateLostAt is when the fleet was found without its status, although the policy had run before.
                  No upgrade starts while it is set.
                format: date-time
                type: string
              tally:
                description: A Tally counts a fleet's upgrades, rollbacks and restores
                  by day. It outlives the instances, so it shows whether a history
                  lacks a run.
                properties:
                  days:
                    description: Days are the last 400 on which a run has ended, the
                      oldest first.
                    items:
                      description: A TallyDay stands for the runs that ended on one
                        day.
                      properties:
                        day:
                          description: Day is a date in UTC, such as 2027-01-05.
                          type: string
                        digest:
                          description: Digest stands for the ids of those runs, in
                            any order.
                          type: string
                        runs:
                          description: Runs counts the upgrades, rollbacks and restores
                            that ended on that day.
                          format: int32
                          type: integer
                      required:
                      - day
                      - digest
                      - runs
                      type: object
                    type: array
                  since:
                    description: Since is the time from which every run is counted.
                    format: date-time
                    type: string
                type: object
              targets:
                description: Targets tell how far each target has come.
                items:
                  description: TargetStatus is the rollout of one version or revision.
                  properties:
                    acceptedRemovals:
                      description: AcceptedRemovals are the kinds of composed resource
                        that the revision may remove, because a person has resumed
                        it.
                      items:
                        type: string
                      type: array
                    canaries:
                      description: Canaries are the single instances that prove the
                        target where no wave does.
                      items:
                        description: 'A Canary is the first instance to take a target:
                          of a policy without waves, or of a wave that follows one
                          which proved nothing.'
                        properties:
                          instance:
                            description: Instance is "namespace/name", or a cluster-scoped
                              name.
                            type: string
                          soaked:
                            description: Soaked lets the others have the target.
                            type: boolean
                          soakingSince:
                            description: SoakingSince is the time from which it has
                              been healthy on the target.
                            format: date-time
                            type: string
                          wave:
                            description: Wave is the instance's.
                            type: string
                        required:
                        - instance
                        type: object
                      type: array
                    failures:
                      description: Failures are those that count towards haltAfter.
                      items:
                        description: A TargetFailure counts towards haltAfter.
                        properties:
                          at:
                            description: At is when the target failed.
                            format: date-time
                            type: string
                          cause:
                            description: Cause is set where the run succeeded, so
                              that the record's history does not tell it.
                            type: string
                          inSoak:
                            description: InSoak is true if the instance turned unhealthy
                              in its soak.
                            type: boolean
                          instance:
                            description: Instance is "namespace/name", or a cluster-scoped
                              name.
                            type: string
                          removed:
                            description: Removed lists the kinds of composed resource
                              that the revision removed. One such failure halts it.
                            items:
                              type: string
                            type: array
                          run:
                            description: Run is the id of the run that gave the instance
                              the target.
                            type: string
                          uid:
                            description: UID tells the instance from a later one of
                              the same name.
                            type: string
                          wave:
                            description: Wave is the instance's, if that has a haltAfter
                              of its own.
                            type: string
                        required:
                        - at
                        - instance
                        - run
                        type: object
                      type: array
                    haltRestoredAt:
                      description: HaltRestoredAt is when the target was halted again
                        from the records, after the fleet had lost its status.
                      format: date-time
                      type: string
                    halted:
                      description: Halted says why the target starts no more runs.
                      type: string
                    pin:
                      description: Pin is the revision's value of the policy's pinLabel,
                        or the numbers of a version that a pattern reads. People may
                        use it in place of the name.
                      type: string
                    revision:
                      description: Revision is true where target names a revision.
                      type: boolean
                    running:
                      description: Running counts the instances that still have a
                        target which has failed.
                      format: int32
                      type: integer
                    soakAtMost:
                      description: SoakAtMost shortens the soak of each wave, for
                        a hotfix or a security fix.
                      type: string
                    succeeded:
                      description: Succeeded counts the instances that took the target,
                        up to what slowStart needs.
                      format: int32
                      type: integer
                    takenUnchanged:
                      description: TakenUnchanged is true once an unchanged hotfix
                        has given the revision to some instance.
                      type: boolean
                    target:
                      description: Target is a version, or a revision's name.
                      type: string
                    undoable:
                      description: Undoable is true if a rollback on request would
                        take some of them back.
                      type: boolean
                    waves:
                      description: Waves tell how far each wave has come with the
                        target.
                      items:
                        description: WaveStatus is how far one wave has come with
                          a target.
                        properties:
                          largerPending:
                            description: LargerPending is true while members have
                              yet to prove the target as a change that needs an approval.
                            type: boolean
                          name:
                            description: Name is that of the wave.
                            type: string
                          pausedAt:
                            description: PausedAt is set while an outage or a missing
                              metric hides a member's health. That time does not count
                              as soak.
                            format: date-time
                            type: string
                          pending:
                            description: Pending names an instance that the wave waits
                              for.
                            type: string
                          ran:
                            description: Ran is true once an instance of the wave
                              has run this very target.
                            type: boolean
                          soaked:
                            description: Soaked lets the next wave have the target.
                            type: boolean
                          soakingSince:
                            description: SoakingSince is when the last instance of
                              the wave had the target.
                            format: date-time
                            type: string
                          unapproved:
                            description: Unapproved is true while the target has reached
                              the wave, and waits for a person.
                            type: boolean
                          unproven:
                            description: |-
                              Unproven says why the wave passes without having run the target. The first instance of the next wave is then a canary, and soaks
                              in this wave's place. Each run that follows says so in its note. The wave holds the later ones back again as soon as it has a
                              member that could prove the target.

                              It passes at once if no member is on the release line, or if all took the revision with an unchanged hotfix. In the second case,
                              later waves still wait for its approval. A wave with no members passes after its soak or an hour, whichever is less.

                              It passes after its soak if all members on the release line are suspended or scaled to zero. If one of them comes back, the time
                              for which it was stopped is no proof. It also passes after its soak if the target failed on all its members, and was resumed. To
                              try the target in that wave again first, run rollout retry before you resume.
                            type: string
                          without:
                            description: |-
                              Without names a member that the wave goes on without, because another member has proved the target by running it.

                              Such a member waits for its own target-time, or needs a person for a cause of its own. The causes are an invalid window, ill
                              health, a failed or missing backup, a revert, a next hop that is blocked or halted, and a hold from a step of yours.
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    withdrawnAt:
                      description: WithdrawnAt is when someone asked to roll back
                        all who took the target.
                      format: date-time
                      type: string
                  required:
                  - target
                  type: object
                type: array
              told:
                description: Told lists what has been in the news and still stands,
                  as "Kind target".
                items:
                  type: string
                type: array
              totals:
                description: |-
                  Totals are a fleet's counters. A run is counted by the write that frees its
                  slot, which succeeds once, so no retry, restart or replica can count it again.
                properties:
                  phases:
                    additionalProperties:
                      description: Durations are a histogram.
                      properties:
                        count:
                          description: Count is the number of durations.
                          format: int64
                          type: integer
                        seconds:
                          description: Seconds is their sum.
                          format: int64
                          type: integer
                        upTo:
                          additionalProperties:
                            format: int64
                            type: integer
                          description: UpTo counts the durations that were at most
                            so many seconds, and above the next lower key.
                          type: object
                      required:
                      - count
                      - seconds
                      type: object
                    description: Phases tells how long those runs spent in each phase.
                    type: object
                  runs:
                    additionalProperties:
                      format: int64
                      type: integer
                    description: |-
                      Runs counts the runs that have ended, by "Kind/Outcome". Someone else's change, and the run of a deleted instance, are not
                      counted. The metrics show a new count after the next tick. Deleting the fleet resets its counters.
                    type: object
                  sourceErrors:
                    description: SourceErrors counts the times that the source became
                      unreadable.
                    format: int64
                    type: integer
                type: object
              versions:
                description: |-
                  Versions are those of the source in the variants that the instances run, the highest first.
                  Some of other variants are there too, to show what the instances pass over.
                items:
                  description: An AvailableVersion is one that the source offers.
                  properties:
                    appVersion:
                      description: AppVersion is that of a chart. It is stored only
                        for a policy with advisories.
                      type: string
                    appVersionError:
                      description: AppVersionError is set while the registry does
                        not give the appVersion.
                      type: string
                    deprecated:
                      description: Deprecated is the mark of a chart's makers.
                      type: boolean
                    digest:
                      description: Digest is what the tag stood for when an instance
                        that is pinned by a digest first needed it.
                      type: string
                    digestError:
                      description: DigestError is set while the registry does not
                        give the digest.
                      type: string
                    firstSeen:
                      description: FirstSeen stands in for released where the source
                        has no date.
                      format: date-time
                      type: string
                    released:
                      description: Released is the source's date.
                      format: date-time
                      type: string
                    version:
                      description: Version is as the source lists it.
                      type: string
                  required:
                  - version
                  type: object
                type: array
              waveSizes:
                additionalProperties:
                  format: int32
                  type: integer
                description: WaveSizes counts the members of each wave whose haltAfter
                  is a percentage.
                type: object
            type: object
            x-kubernetes-map-type: atomic
        type: object
    served: true
    storage: true
    subresources: {}
