---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: maintenancepolicies.maintenance.fn.crossplane.io
spec:
  group: maintenance.fn.crossplane.io
  names:
    categories:
    - maintenance
    kind: MaintenancePolicy
    listKind: MaintenancePolicyList
    plural: maintenancepolicies
    shortNames:
    - mpol
    singular: maintenancepolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.instances.kind
      name: Kind
      type: string
    - jsonPath: .spec.schedule.windows
      name: Windows
      type: string
    - jsonPath: .spec.version.allow
      name: Allow
      type: string
    - jsonPath: .spec.suspend
      name: Suspended
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A MaintenancePolicy says how one service is maintained.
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
            description: PolicySpec says what is maintained, when, and with which
              safeguards.
            properties:
              backup:
                description: Backup is proven before each change. Unset, no backup
                  is taken, and a change of the release line waits.
                properties:
                  cloudNativePG:
                    description: CloudNativePGBackup backs up a CloudNativePG Cluster.
                    properties:
                      cluster:
                        description: Cluster is the Cluster's name.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      method:
                        description: Method is barmanObjectStore (the default), volumeSnapshot
                          or plugin.
                        pattern: ^(?i)\s*(barmanObjectStore|volumeSnapshot|plugin)\s*$
                        type: string
                      namespace:
                        description: Namespace of the Cluster. The default is the
                          instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      plugin:
                        description: Plugin is the plugin's name, for the method plugin.
                          Only backups of barman-cloud.cloudnative-pg.io can be restored.
                        type: string
                    required:
                    - cluster
                    type: object
                  custom:
                    description: CustomBackup describes any backend that backs up
                      by creating an object.
                    properties:
                      apiVersion:
                        maxLength: 317
                        minLength: 1
                        type: string
                      failed:
                        description: Failed ends the wait early. Unset, only the timeout
                          does.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      finishedAt:
                        description: FinishedAt reads the time of the backup from
                          resource. Unset, its creation time counts.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      kind:
                        maxLength: 63
                        minLength: 1
                        type: string
                      message:
                        description: Message reads the backend's own words about a
                          failure or a delay.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace of the backup and of a restore. The
                          default is the instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      plural:
                        description: Plural is the kind's name in RBAC, where that
                          is not the usual English plural.
                        pattern: ^[a-z][a-z0-9-]{0,62}$
                        type: string
                      restore:
                        description: Restore makes a new object from a backup. Unset,
                          restores are refused.
                        properties:
                          apiVersion:
                            maxLength: 317
                            minLength: 1
                            type: string
                          failed:
                            description: Failed ends the wait early. Unset, only the
                              timeout does.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          kind:
                            maxLength: 63
                            minLength: 1
                            type: string
                          message:
                            description: Message reads the backend's own words about
                              a failure or a delay.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          original:
                            description: Original names an object of the restore's
                              kind for the template to read.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          plural:
                            description: Plural is the kind's name in RBAC, where
                              that is not the usual English plural.
                            pattern: ^[a-z][a-z0-9-]{0,62}$
                            type: string
                          refuse:
                            description: Refuse says why a backup cannot be restored,
                              or gives '' if it can. It sees backup and original.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          spec:
                            description: Spec is the object's. A string may hold ${CEL}.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          succeeded:
                            description: An Expression is CEL.
                            maxLength: 4096
                            minLength: 1
                            type: string
                        required:
                        - apiVersion
                        - kind
                        - spec
                        - succeeded
                        type: object
                      spec:
                        description: Spec is the object's. A string may hold ${CEL}.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      succeeded:
                        description: An Expression is CEL.
                        maxLength: 4096
                        minLength: 1
                        type: string
                    required:
                    - apiVersion
                    - kind
                    - spec
                    - succeeded
                    type: object
                  every:
                    description: Every takes a backup whenever the last one is older,
                      upgrade or not.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  k8up:
                    description: K8upBackup backs up a namespace to the repository
                      of its Schedule.
                    properties:
                      namespace:
                        description: Namespace holds the instance's data. The default
                          is the instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      paths:
                        description: |-
                          Paths lists the instance's snapshot paths, which a backup must hold. Unset, it must
                          hold every claim of the namespace, and each dump that was taken there in the week before.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      schedule:
                        description: Schedule names the Schedule to copy, where the
                          namespace has several.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      stop:
                        description: Stop says how to stop the service for a restore.
                          It needs Paths. Unset, restores are refused.
                        properties:
                          fieldPath:
                            description: FieldPath is a field of the instance, such
                              as spec.replicas.
                            minLength: 1
                            type: string
                          stopped:
                            description: Stopped is true of the instance once nothing
                              uses its volumes.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          value:
                            description: Value stops the service. The earlier value
                              is put back afterwards.
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - fieldPath
                        - stopped
                        - value
                        type: object
                    type: object
                  none:
                    description: None takes no backup, and lets the release line change
                      all the same.
                    type: object
                  reuseWithin:
                    description: ReuseWithin accepts a proven backup of at most this
                      age. Unset, each run takes its own.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  stackGres:
                    description: StackGresBackup backs up an SGCluster.
                    properties:
                      cluster:
                        description: Cluster is the SGCluster's name.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace of the SGCluster. The default is the
                          instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                    required:
                    - cluster
                    type: object
                  timeout:
                    description: Timeout bounds a backup with its retries, and a restore.
                      The default is 1h.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  velero:
                    description: VeleroBackup backs up a namespace with Velero.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of the instance's PersistentVolumeClaims, which a backup must hold.
                          Unset, it must hold every claim of the namespace.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace holds the instance's data. The default
                          is the instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      serverNamespace:
                        description: ServerNamespace is where Velero runs. The default
                          is velero.
                        type: string
                      storageLocation:
                        type: string
                      ttl:
                        description: TTL is how long Velero keeps the backup. Unset,
                          Velero decides.
                        maxLength: 64
                        pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                        type: string
                      volumes:
                        description: |-
                          Volumes says how Velero is set up to save the data, and so what proves a backup:
                          Snapshot (the default), FileSystem, or None for a service without volumes.
                          Only snapshots can be restored.
                        pattern: ^(?i)\s*(Snapshot|FileSystem|None)\s*$
                        type: string
                    type: object
                  volumeSnapshot:
                    description: VolumeSnapshotBackup takes a CSI snapshot of one
                      volume.
                    properties:
                      claim:
                        description: Claim is the PersistentVolumeClaim's name.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      className:
                        description: ClassName is the VolumeSnapshotClass. Unset,
                          the driver's default is used.
                        type: string
                      namespace:
                        description: Namespace of the claim. The default is the instance's
                          own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                    required:
                    - claim
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of k8up, velero, cloudNativePG, stackGres,
                    volumeSnapshot, custom and none
                  rule: '[has(self.k8up), has(self.velero), has(self.cloudNativePG),
                    has(self.stackGres), has(self.volumeSnapshot), has(self.custom),
                    has(self.none)].exists_one(set, set)'
              hooks:
                description: Hooks run one after another, in this order.
                items:
                  description: A Hook is an object that a run creates once, and waits
                    for.
                  properties:
                    job:
                      description: Job is a template as in verify.smokeTest. It also
                        sees run and, under Finally, outcome.
                      properties:
                        namespace:
                          description: Namespace of the Job. The default is that of
                            the instance's record.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        spec:
                          description: Spec is the Job's. A string may hold ${CEL}
                            over instance and target.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - spec
                      type: object
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                    only:
                      description: Only leaves the hook out unless it is true. It
                        sees what the template sees.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    resource:
                      description: Resource is an object of any kind, as in backup.custom.
                      properties:
                        apiVersion:
                          maxLength: 317
                          minLength: 1
                          type: string
                        failed:
                          description: Failed ends the wait early. Unset, only the
                            timeout does.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        keep:
                          description: Keep leaves the object for good. By default
                            it is deleted 7 days after its run.
                          type: boolean
                        kind:
                          maxLength: 63
                          minLength: 1
                          type: string
                        message:
                          description: Message reads the backend's own words about
                            a failure or a delay.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        namespace:
                          description: Namespace of the object. The default is that
                            of the instance's record.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        plural:
                          description: Plural is the kind's name in RBAC, where that
                            is not the usual English plural.
                          pattern: ^[a-z][a-z0-9-]{0,62}$
                          type: string
                        spec:
                          description: Spec is the object's. A string may hold ${CEL}.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        succeeded:
                          description: An Expression is CEL.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - spec
                      - succeeded
                      type: object
                    timeout:
                      description: Timeout is how long the hook may take. The default
                        is 10m.
                      maxLength: 64
                      pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                      type: string
                    when:
                      description: |-
                        When is Before (the backup and the change), After (a change that passed verification),
                        Rollback (once the old values are written, and before they are verified), or Finally (however the run ends, if a Before hook has begun).
                      pattern: ^(?i)\s*(Before|After|Rollback|Finally)\s*$
                      type: string
                  required:
                  - name
                  - when
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              instances:
                description: 'Instances are the objects that a policy maintains: composites,
                  claims or any other kind.'
                properties:
                  apiVersion:
                    maxLength: 317
                    minLength: 1
                    type: string
                  kind:
                    maxLength: 63
                    minLength: 1
                    type: string
                  plural:
                    description: Plural is the kind's name in RBAC, where that is
                      not the usual English plural.
                    pattern: ^[a-z][a-z0-9-]{0,62}$
                    type: string
                  recordNamespace:
                    description: |-
                      RecordNamespace holds the records of cluster-scoped instances. The
                      default is crossplane-system.
                    maxLength: 63
                    type: string
                  selector:
                    description: Selector narrows the instances. Unset, all of the
                      kind are covered.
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
                  where:
                    description: 'Where narrows them further: it is true of the instances
                      that the policy covers.'
                    maxLength: 4096
                    minLength: 1
                    type: string
                required:
                - apiVersion
                - kind
                type: object
              metrics:
                description: Metrics are queries whose answers the checks can read.
                properties:
                  prometheus:
                    description: Prometheus is a server with Prometheus' query API,
                      such as Thanos, Mimir or VictoriaMetrics.
                    properties:
                      secretRef:
                        description: SecretRef names a Secret with a token, or with
                          a username and a password.
                        properties:
                          name:
                            minLength: 1
                            type: string
                          namespace:
                            minLength: 1
                            type: string
                        required:
                        - name
                        - namespace
                        type: object
                      tenant:
                        description: Tenant is sent in the headers X-Scope-OrgID and
                          THANOS-TENANT.
                        maxLength: 256
                        type: string
                      url:
                        description: URL is what comes before /api/v1/query.
                        maxLength: 2048
                        minLength: 1
                        type: string
                    required:
                    - url
                    type: object
                  queries:
                    description: Queries are each sent once for the whole fleet. Checks
                      see them as metrics.NAME.now, .before and .others.
                    items:
                      description: A MetricQuery gives each instance one number.
                      properties:
                        labels:
                          additionalProperties:
                            description: An Expression is CEL.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          description: 'Labels say which series is an instance''s:
                            each label''s value, as CEL. Without any, all instances
                            share one series.'
                          maxProperties: 8
                          type: object
                        name:
                          maxLength: 63
                          minLength: 1
                          type: string
                        optional:
                          description: |-
                            Optional lets an instance without a value, such as an idle one, be upgraded. The checks that read this query
                            are left out for as long as it has none, and for good if they read before.
                          type: boolean
                        query:
                          description: Query is PromQL. It is sent as it is written.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        settle:
                          description: Settle is how long after a change has arrived
                            the values begin to count. The default is 5m.
                          maxLength: 64
                          pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                          type: string
                      required:
                      - name
                      - query
                      type: object
                    maxItems: 16
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                required:
                - prometheus
                - queries
                type: object
              mode:
                description: Mode is Enforce (the default) or Observe, which writes
                  only the fleet and the records.
                pattern: ^(?i)\s*(Enforce|Observe)\s*$
                type: string
              notices:
                description: Notices tell of things that need attention, such as a
                  certificate that is about to expire. They hold nothing.
                items:
                  description: |-
                    A NoticeRule raises a notice on each instance for which its expression is true.
                    Its expressions also see record, with phase, reason, suspendedFor and behindFor.
                  properties:
                    expression:
                      description: An Expression is CEL.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    message:
                      description: Message gives the notice's text, once, when it
                        is raised. The default is the name.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - expression
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              notifications:
                description: Notifications send the news to webhooks. Events need
                  none.
                properties:
                  receivers:
                    items:
                      description: A Receiver is one webhook, and the news that it
                        gets.
                      properties:
                        digestEvery:
                          description: DigestEvery is the least time between two messages
                            of routine news. The default is 15m.
                          maxLength: 64
                          pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                          type: string
                        format:
                          description: Format is Slack or CloudEvents.
                          pattern: ^(?i)\s*(Slack|CloudEvents)\s*$
                          type: string
                        name:
                          maxLength: 63
                          minLength: 1
                          type: string
                        news:
                          description: News lists the kinds that it gets. Unset, it
                            gets all but Summary.
                          items:
                            description: A NewsKind is what receivers choose their
                              news by.
                            type: string
                          maxItems: 32
                          type: array
                        selector:
                          description: |-
                            Selector narrows the news to instances with these labels. Of the fleet's
                            own news, it then gets only that of versions which are newer than theirs.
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
                        summary:
                          description: |-
                            Summary is the day and the time of a weekly report, such as "Fri 16:00", in the schedule's time zone unless it names another.
                            Unset, there is none, unless news lists Summary. That means "Mon 09:00".
                          maxLength: 256
                          type: string
                      required:
                      - format
                      - name
                      type: object
                    maxItems: 64
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  secretRef:
                    description: |-
                      SecretRef names the Secret that init passes to Notify. It has each receiver's
                      URL under the receiver's name, and may have a header under NAME.authorization.
                    properties:
                      name:
                        minLength: 1
                        type: string
                      namespace:
                        minLength: 1
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                required:
                - receivers
                - secretRef
                type: object
              onFailure:
                description: 'OnFailure is what follows a failed verification: Rollback
                  (the default) or Halt.'
                pattern: ^(?i)\s*(Rollback|Halt)\s*$
                type: string
              onMajorFailure:
                description: |-
                  OnMajorFailure is the same for a change of the major version. It is Halt
                  by default, because the old version may be unable to read migrated data.
                pattern: ^(?i)\s*(Rollback|Halt)\s*$
                type: string
              onMinorFailure:
                description: |-
                  OnMinorFailure is the same for a change of the second number. The default is Halt for a version
                  of three or more numbers, and OnFailure for a shorter one.
                pattern: ^(?i)\s*(Rollback|Halt)\s*$
                type: string
              operations:
                description: Operations has the policy's Operations made in the cluster;
                  {} is enough. Unset, apply what init prints.
                properties:
                  schedule:
                    description: Schedule is how often the tick runs. The default
                      is "@every 1m".
                    maxLength: 128
                    type: string
                  steps:
                    description: Steps are your own pipeline steps, which add holds.
                      They run before RolloutGate.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 16
                    type: array
                  watchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      WatchLabels name the instances whose changes are handled at once, and {} names all.
                      Unset, only runs in flight are watched, unless the policy has settings. Then all instances are.
                    type: object
                type: object
              preflight:
                description: Preflight must be true before an upgrade, a change of
                  settings and a task. It is tried as soon as one is due, and never
                  holds a rollback.
                items:
                  description: A Check is a named test of an instance.
                  properties:
                    expression:
                      description: An Expression is CEL.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - expression
                  - name
                  type: object
                maxItems: 32
                type: array
              rehearsal:
                description: Rehearsal tries each upgrade on a restored copy of the
                  instance first.
                properties:
                  copy:
                    description: |-
                      Copy is a new instance: its spec, and any metadata.labels and metadata.annotations.
                      A string may hold ${CEL} over instance, current, target, backup and name.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  keepFailedFor:
                    description: KeepFailedFor is how long the copy of a failed rehearsal
                      stays. The default is 24h.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  maxConcurrent:
                    description: MaxConcurrent is how many copies may exist, those
                      that are kept included. The default is 2.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  restored:
                    description: Restored is true once the copy, which it sees as
                      resource, has the data of backup.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  timerImage:
                    description: |-
                      TimerImage is named by the Job that owns a copy. It is never pulled, but must pass the cluster's rules on images.
                      The default is registry.k8s.io/pause:3.10.
                    type: string
                  validFor:
                    description: ValidFor is how long a pass counts. The default is
                      7d.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  when:
                    description: When chooses the changes to rehearse. It sees instance,
                      current and target. By default all are.
                    maxLength: 4096
                    minLength: 1
                    type: string
                required:
                - copy
                - restored
                type: object
              related:
                description: Related names other objects of each instance. Expressions
                  see them as related.NAME.
                items:
                  description: 'Related finds one object for each instance: by its
                    name, or among the instance''s composed resources.'
                  properties:
                    apiVersion:
                      maxLength: 317
                      minLength: 1
                      type: string
                    kind:
                      maxLength: 63
                      minLength: 1
                      type: string
                    name:
                      maxLength: 63
                      pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                      type: string
                    namespace:
                      description: Namespace goes with ObjectName. The default is
                        the instance's own.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    objectName:
                      description: ObjectName gives the object's name. Unset, it is
                        a composed resource.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    plural:
                      description: Plural is the kind's name in RBAC, where that is
                        not the usual English plural.
                      pattern: ^[a-z][a-z0-9-]{0,62}$
                      type: string
                    where:
                      description: Where chooses among several composed resources
                        of the kind, which it sees as resource.
                      maxLength: 4096
                      minLength: 1
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              requests:
                description: Requests governs upgrades that tenants ask for by annotation.
                properties:
                  announce:
                    description: Announce is how long before its time a request is
                      announced. The default is 15m.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  announceReason:
                    description: AnnounceReason is the reason of the announcing Event.
                      The default is MaintenanceAnnounced.
                    pattern: ^[A-Za-z][A-Za-z0-9]{0,127}$
                    type: string
                  crossAllow:
                    description: CrossAllow lets a request go further than version.allow.
                    type: boolean
                  disabled:
                    description: Disabled refuses all requests.
                    type: boolean
                  grace:
                    description: Grace is how late a request may still start. The
                      default is 1h.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  minimumLead:
                    description: MinimumLead refuses a time that is nearer than this
                      when it is asked for.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  skipWaves:
                    description: SkipWaves lets a request go ahead of waves and approvals.
                    type: boolean
                  timeAnnotation:
                    type: string
                  versionAnnotation:
                    description: VersionAnnotation and TimeAnnotation are keys that
                      count like target-version and target-time.
                    type: string
                type: object
              revision:
                description: Revision follows the revisions of each instance's Composition.
                properties:
                  adopt:
                    description: Adopt pins an instance that follows revisions by
                      itself to the one that it runs.
                    type: boolean
                  exclude:
                    description: Exclude lists revisions, by name or by the value
                      of PinLabel, that are never chosen.
                    items:
                      type: string
                    maxItems: 500
                    type: array
                  immediateWhen:
                    description: |-
                      ImmediateWhen is true of instances that take the newest revision at once,
                      without minimumAge, a window or waves. They are not adopted.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  minimumAge:
                    description: MinimumAge is how old a revision must be.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  pinLabel:
                    description: |-
                      PinLabel is the revision label by which Automatic instances are pinned in
                      their compositionRevisionSelector. Unset, only Manual instances move.
                    type: string
                  selector:
                    description: Selector narrows the revisions by their labels.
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
                  upTo:
                    description: |-
                      UpTo caps the target: for each Composition, at the revision named here, by
                      name or by the value of PinLabel. A Composition with none named stays, so an empty list holds all.
                    items:
                      type: string
                    maxItems: 500
                    type: array
                type: object
              rollout:
                description: RolloutPolicy says how fast a target spreads over the
                  fleet.
                properties:
                  approve:
                    description: Approve lets targets into the waves that need approval.
                    items:
                      description: An Approval admits one target.
                      properties:
                        at:
                          description: At is when it was given.
                          type: string
                        by:
                          description: By is the user's name as the API server knows
                            it.
                          maxLength: 1024
                          type: string
                        reason:
                          maxLength: 256
                          type: string
                        target:
                          minLength: 1
                          type: string
                        wave:
                          description: Wave limits the approval to one wave. Unset,
                            it holds for all.
                          type: string
                      required:
                      - target
                      type: object
                    maxItems: 200
                    type: array
                  exported:
                    description: Exported is for the patch that the command export
                      writes, which would otherwise replace the halts that people
                      have written.
                    properties:
                      blocked:
                        items:
                          description: A Block is a record's blocked target, as Git
                            keeps it.
                          properties:
                            at:
                              format: date-time
                              type: string
                            instance:
                              description: Instance is "namespace/name", or a cluster-scoped
                                name.
                              type: string
                            reason:
                              description: A Reason says, for machines, why an instance
                                or a fleet is in its state.
                              type: string
                            target:
                              type: string
                          required:
                          - at
                          - instance
                          - reason
                          - target
                          type: object
                        maxItems: 5000
                        type: array
                      halt:
                        items:
                          description: A Halt stops one target, or all.
                          properties:
                            at:
                              type: string
                            by:
                              description: By is who halted it, and At when.
                              maxLength: 1024
                              type: string
                            reason:
                              maxLength: 256
                              type: string
                            target:
                              description: Target is what to stop. Unset, every target
                                is stopped.
                              type: string
                          type: object
                        maxItems: 400
                        type: array
                    type: object
                  halt:
                    description: Halt ends new starts. Rollbacks go on.
                    items:
                      description: A Halt stops one target, or all.
                      properties:
                        at:
                          type: string
                        by:
                          description: By is who halted it, and At when.
                          maxLength: 1024
                          type: string
                        reason:
                          maxLength: 256
                          type: string
                        target:
                          description: Target is what to stop. Unset, every target
                            is stopped.
                          type: string
                      type: object
                    maxItems: 200
                    type: array
                  haltAfter:
                    description: HaltAfter is the number of failures that stop a target.
                      The default is 1.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  maxConcurrent:
                    anyOf:
                    - type: integer
                    - type: string
                    description: MaxConcurrent is a count, or a percentage that rounds
                      up. The default is 10%.
                    pattern: ^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be a count or a percentage of at least 1, such
                        as 5 or 10%
                      rule: type(self) != int || self >= 1
                  onSoakFailure:
                    description: 'OnSoakFailure is what follows a failure in a soak:
                      Halt (the default), or Rollback, which also undoes the target
                      on those in the soak.'
                    pattern: ^(?i)\s*(Rollback|Halt)\s*$
                    type: string
                  promoted:
                    description: Promoted is for the patch that the command promote
                      writes, which would otherwise replace the halts of people or
                      of export.
                    properties:
                      halt:
                        items:
                          description: A PromotedHalt stops one target, or all, because
                            an earlier cluster does.
                          properties:
                            at:
                              description: At is when the target last failed, or was
                                first blocked. An earlier resume does not lift the
                                halt.
                              type: string
                            cause:
                              description: 'Cause tells promote what lifts the halt:
                                Failed, Blocked, Person, Policy or StateLost. It never
                                lifts one without a cause.'
                              type: string
                            reason:
                              maxLength: 256
                              type: string
                            target:
                              description: Target is what to stop. Unset, every target
                                is stopped.
                              type: string
                          type: object
                        maxItems: 1000
                        type: array
                    type: object
                  resume:
                    description: Resume forgives the failures of a target up to a
                      time.
                    items:
                      description: A Resume forgives the failures of a target.
                      properties:
                        at:
                          description: At is the time up to which failures are forgiven.
                            Later ones halt again.
                          type: string
                        by:
                          description: By is the user's name as the API server knows
                            it.
                          maxLength: 1024
                          type: string
                        reason:
                          maxLength: 256
                          type: string
                        target:
                          minLength: 1
                          type: string
                      required:
                      - at
                      - target
                      type: object
                    maxItems: 200
                    type: array
                  slowStart:
                    description: SlowStart gives a target to one instance first, then
                      doubles.
                    type: boolean
                  spread:
                    description: Spread divides the fleet into groups, and limits
                      and orders the upgrades in each.
                    items:
                      description: A Spread is one way to divide a fleet, such as
                        by pair, tenant or zone.
                      properties:
                        by:
                          description: By gives the name of an instance's group, or
                            '' for none.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        maxConcurrent:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            MaxConcurrent is how many of a group may be in a run or unhealthy: a count, or a percentage of the group that rounds up.
                            The default is 1, or no limit beside maxGroups.
                          pattern: ^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a count or a percentage of at least 1,
                              such as 5 or 10%
                            rule: type(self) != int || self >= 1
                        maxGroups:
                          description: MaxGroups is how many groups may have runs
                            at once.
                          format: int32
                          minimum: 1
                          type: integer
                        name:
                          maxLength: 63
                          minLength: 1
                          type: string
                        order:
                          description: Order gives a whole number. Those with a lower
                            one must be healthy on a target before the others take
                            it.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      required:
                      - by
                      - name
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  waves:
                    description: |-
                      Waves take a target one after another. Instances in none of them go last. Without waves, the first instance
                      to take a target must be healthy on it for an hour before the others follow. One wave, {name: all}, turns that off.
                    items:
                      description: A Wave is a part of the fleet. With neither selector
                        nor size it takes all that is left.
                      properties:
                        approval:
                          description: Approval makes the wave wait until a person
                            approves the target.
                          type: boolean
                        approvalFor:
                          description: |-
                            ApprovalFor asks for approval only of larger changes: Major, or Minor for both minor and major ones.
                            It needs no approval: true. A change of the revision alone then needs no approval.
                          pattern: ^(?i)\s*(Minor|Major)\s*$
                          type: string
                        haltAfter:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            HaltAfter is how many failures in this wave stop a target: a count, or a percentage of the wave that rounds up.
                            Without it, the wave's failures count towards the rollout's haltAfter.
                          pattern: ^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a count or a percentage of at least 1,
                              such as 5 or 10%
                            rule: type(self) != int || self >= 1
                        name:
                          maxLength: 63
                          minLength: 1
                          type: string
                        selector:
                          description: |-
                            A label selector is a label query over a set of resources. The result of matchLabels and
                            matchExpressions are ANDed. An empty label selector matches all objects. A null
                            label selector matches no objects.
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
                        size:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Size is a count, or a percentage of the fleet
                            that rounds up.
                          pattern: ^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a count or a percentage of at least 1,
                              such as 5 or 10%
                            rule: type(self) != int || self >= 1
                        soak:
                          description: Soak is how long the wave runs a target before
                            the next wave may.
                          maxLength: 64
                          pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
              schedule:
                description: A Schedule says when changes may start.
                properties:
                  always:
                    description: Always lets changes start at any time outside a freeze.
                    type: boolean
                  freezes:
                    description: Freezes stop new changes, never a rollback or a scheduled
                      backup.
                    items:
                      description: A Freeze runs from one date or time until another.
                        Both days are included.
                      properties:
                        from:
                          type: string
                        name:
                          maxLength: 100
                          type: string
                        until:
                          type: string
                      required:
                      - from
                      - until
                      type: object
                    maxItems: 200
                    type: array
                  fromInstance:
                    description: FromInstance reads an instance's own window. An empty
                      result means none.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  maxDeferral:
                    description: |-
                      MaxDeferral bounds how long a tenant can put an upgrade off, counted from
                      when the instance fell behind. Unset, there is no bound.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  minRemaining:
                    description: MinRemaining starts nothing this close to the end
                      of a window.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  notice:
                    description: Notice is how long after its announcement an upgrade
                      may start. Unset, none is announced.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  timeZone:
                    description: TimeZone is the IANA zone of windows and freezes.
                      The default is UTC.
                    type: string
                  windows:
                    description: Windows are "[DAYS] HH:MM-HH:MM [ZONE]" or "[DAYS]
                      HH:MM+DURATION [ZONE]".
                    items:
                      type: string
                    maxItems: 32
                    type: array
                type: object
                x-kubernetes-validations:
                - message: 'set either windows or always: true'
                  rule: (has(self.always) && self.always) != (has(self.windows) &&
                    size(self.windows) > 0)
              settings:
                description: Settings are tenants' own values that are applied only
                  in a window.
                items:
                  description: A Setting is a tenant's own value that reaches the
                    service only in a window.
                  properties:
                    desired:
                      description: Desired reads what the tenant wants. It may give
                        any JSON value of up to 4 KiB.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    fieldPath:
                      description: FieldPath is the field of the instance that the
                        service follows. Keep it out of Git.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                    oneWay:
                      description: OneWay is for a value that cannot go back, such
                        as the size of a disk. It is never rolled back.
                      type: boolean
                    running:
                      description: Running reads the value that the service reports,
                        which shows that a change has arrived.
                      maxLength: 4096
                      minLength: 1
                      type: string
                  required:
                  - desired
                  - fieldPath
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              suspend:
                description: Suspend stops every write to every instance of the policy.
                type: boolean
              suspendWhen:
                description: SuspendWhen leaves an instance alone while one of these
                  is true of it.
                items:
                  description: A SuspendRule suspends the instances for which its
                    expression is true.
                  properties:
                    expression:
                      description: An Expression is CEL.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    only:
                      description: Only narrows the rule to the Version or the Revision.
                      pattern: ^(?i)\s*(Version|Revision)\s*$
                      type: string
                    reason:
                      description: Reason is shown on the record.
                      maxLength: 200
                      minLength: 1
                      type: string
                  required:
                  - expression
                  - reason
                  type: object
                maxItems: 32
                type: array
              tasks:
                description: Tasks are run on each instance when they are due, one
                  after another.
                items:
                  description: A RecurringTask is work that each instance needs again
                    and again. It has one of job, resource and set.
                  properties:
                    backup:
                      description: Backup proves one before the task.
                      type: boolean
                    deadline:
                      description: Deadline is the time by which a due task must be
                        done. It overrules a tenant's suspension and own window.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    every:
                      description: Every makes the task due so long after its last
                        success.
                      maxLength: 64
                      pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                      type: string
                    job:
                      description: Job is a template as in a hook.
                      properties:
                        namespace:
                          description: Namespace of the Job. The default is that of
                            the instance's record.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        spec:
                          description: Spec is the Job's. A string may hold ${CEL}
                            over instance and target.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - spec
                      type: object
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                    resource:
                      description: Resource is an object of any kind, as in a hook.
                      properties:
                        apiVersion:
                          maxLength: 317
                          minLength: 1
                          type: string
                        failed:
                          description: Failed ends the wait early. Unset, only the
                            timeout does.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        keep:
                          description: Keep leaves the object for good. By default
                            it is deleted 7 days after its run.
                          type: boolean
                        kind:
                          maxLength: 63
                          minLength: 1
                          type: string
                        message:
                          description: Message reads the backend's own words about
                            a failure or a delay.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        namespace:
                          description: Namespace of the object. The default is that
                            of the instance's record.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        plural:
                          description: Plural is the kind's name in RBAC, where that
                            is not the usual English plural.
                          pattern: ^[a-z][a-z0-9-]{0,62}$
                          type: string
                        spec:
                          description: Spec is the object's. A string may hold ${CEL}.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        succeeded:
                          description: An Expression is CEL.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - spec
                      - succeeded
                      type: object
                    set:
                      description: Set writes a field of the instance, so that the
                        service's own operator does the work.
                      properties:
                        fieldPath:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        value:
                          description: Value must differ from what the field has.
                            A string may hold ${CEL}, where now is the start of the
                            run.
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - fieldPath
                      - value
                      type: object
                    timeout:
                      description: Timeout is how long the job or the resource may
                        take. The default is 1h.
                      maxLength: 64
                      pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                      type: string
                    when:
                      description: When makes the task due while it is true. It must
                        be false after the task.
                      maxLength: 4096
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              together:
                description: |-
                  Together moves the revision and the version in one write. Unset, each
                  has a run of its own, the revision first.
                type: boolean
              verify:
                description: VerifyPolicy says what a working instance looks like.
                properties:
                  assumeArrival:
                    description: AssumeArrival lets a run succeed although nothing
                      shows that the service has taken the change.
                    type: boolean
                  checks:
                    description: |-
                      Checks must be true before and after a change. They see instance, target, related, metrics and now.
                      Before the change, target is what the instance has.
                    items:
                      description: A Check is a named test of an instance.
                      properties:
                        expression:
                          description: An Expression is CEL.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        name:
                          maxLength: 63
                          minLength: 1
                          type: string
                      required:
                      - expression
                      - name
                      type: object
                    maxItems: 32
                    type: array
                  composed:
                    description: Composed lists the kinds of composed resources whose
                      conditions count. Deployments, StatefulSets and DaemonSets always
                      do.
                    items:
                      description: A ComposedKind is a kind of composed resource to
                        verify.
                      properties:
                        apiVersion:
                          maxLength: 317
                          minLength: 1
                          type: string
                        conditions:
                          description: Conditions must be True. Unset, Ready and Synced
                            must be, where present.
                          items:
                            type: string
                          maxItems: 16
                          type: array
                        kind:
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
                    maxItems: 32
                    type: array
                  conditions:
                    description: |-
                      Conditions must be True before a run starts and after its change. The
                      default is Ready and Synced. An empty list needs checks. A Deployment, a
                      StatefulSet or a DaemonSet needs neither, because its counts of pods are its health.
                    items:
                      type: string
                    maxItems: 16
                    type: array
                  outage:
                    description: Outage tunes how an outage is told from a bad release,
                      or turns that off.
                    properties:
                      enabled:
                        description: Enabled is true by default.
                        type: boolean
                      minimum:
                        description: Minimum is the fewest instances that make an
                          outage. The default is 3.
                        format: int32
                        minimum: 1
                        type: integer
                      share:
                        description: Share is the part of the control group that must
                          have turned unhealthy. The default is 50%.
                        pattern: ^ *([1-9][0-9]?|100) *% *$
                        type: string
                      timeout:
                        description: Timeout is when an outage ends at the latest.
                          The default is 6h.
                        maxLength: 64
                        pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                        type: string
                    type: object
                  smokeTest:
                    description: SmokeTest is a Job that must complete before and
                      after an upgrade.
                    properties:
                      namespace:
                        description: Namespace of the Job. The default is that of
                          the instance's record.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      spec:
                        description: Spec is the Job's. A string may hold ${CEL} over
                          instance and target.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - spec
                    type: object
                  stableFor:
                    description: StableFor is how long an instance must stay healthy.
                      The default is 2m.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  timeout:
                    description: Timeout is how long it may take to become healthy.
                      The default is 15m.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  unknownWhen:
                    description: |-
                      UnknownWhen lists states that say nothing about a release, such as a wait for a person. While one is true, no run starts,
                      and a verification waits and ends as Inconclusive. They see instance, related and now.
                    items:
                      description: A Check is a named test of an instance.
                      properties:
                        expression:
                          description: An Expression is CEL.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        name:
                          maxLength: 63
                          minLength: 1
                          type: string
                      required:
                      - expression
                      - name
                      type: object
                    maxItems: 16
                    type: array
                  watchFor:
                    description: WatchFor is how long after its run ill health counts
                      against a target. The default is 24h. A longer soak extends
                      it.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                type: object
              version:
                description: Version follows a version field.
                properties:
                  advisories:
                    description: Advisories tell which instances are exposed to a
                      known flaw, and give the fix a deadline.
                    properties:
                      expedite:
                        description: Expedite applies to a target that fixes an advisory
                          with a deadline.
                        properties:
                          skip:
                            description: Skip names the gates that exposed instances
                              pass, as in a hotfix.
                            items:
                              description: A Gate is something that can hold an instance.
                              type: string
                            type: array
                          soak:
                            description: Soak is the longest that each wave soaks
                              the fix.
                            maxLength: 64
                            pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                            type: string
                        type: object
                      fixWithin:
                        additionalProperties:
                          description: 'A Duration is one of Go''s, with d for days
                            and w for weeks: 90m, 1h30m, 7d.'
                          maxLength: 64
                          pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                          type: string
                        description: FixWithin gives a deadline, counted from publication,
                          to the severities Critical, High, Medium, Low and Unknown.
                        maxProperties: 5
                        type: object
                      ignore:
                        items:
                          description: An IgnoredAdvisory exposes nobody.
                          properties:
                            id:
                              description: ID may also be an alias, or an upstream
                                id.
                              minLength: 1
                              type: string
                            reason:
                              type: string
                          required:
                          - id
                          type: object
                        maxItems: 500
                        type: array
                      list:
                        description: List has advisories of your own. One takes the
                          place of the feed's record with the same id or alias.
                        items:
                          description: An Advisory is one flaw, and the versions that
                            have it.
                          properties:
                            affected:
                              description: Affected says exactly which versions have
                                the flaw, in place of fixed.
                              items:
                                description: An AffectedRange runs from introduced
                                  to before fixed, or up to and including lastAffected.
                                  An end that is unset is open.
                                properties:
                                  fixed:
                                    type: string
                                  introduced:
                                    type: string
                                  lastAffected:
                                    type: string
                                  limit:
                                    description: Limit ends the range as fixed does,
                                      without naming a fix.
                                    type: string
                                  semver:
                                    description: Semver reads the ends as SemVer 2
                                      does, so that 5.0.8-0 comes before 5.0.8.
                                    type: boolean
                                type: object
                              type: array
                            aliases:
                              description: Aliases are other ids of the same flaw.
                              items:
                                type: string
                              type: array
                            chart:
                              description: Chart says that the versions are those
                                of the chart itself. Otherwise a chart is judged by
                                its appVersion.
                              type: boolean
                            fixed:
                              description: Fixed has the first good version of each
                                release line. A lower line without one is affected.
                              items:
                                type: string
                              type: array
                            id:
                              maxLength: 128
                              minLength: 1
                              type: string
                            published:
                              description: Published is a date or a time.
                              type: string
                            severity:
                              description: Severity is Critical, High, Medium, Low
                                or Unknown.
                              type: string
                            unreadable:
                              description: Unreadable is set on the fleet, for a record
                                of the feed that does not tell which versions it means.
                              type: boolean
                            upstream:
                              description: Upstream are the ids of the flaws that
                                a package's advisory passes on. It may gather several.
                              items:
                                type: string
                              type: array
                          required:
                          - id
                          type: object
                        maxItems: 500
                        type: array
                      osv:
                        description: An OSVSource is a package at a server with OSV's
                          API. Its names are case-sensitive.
                        properties:
                          ecosystem:
                            maxLength: 256
                            minLength: 1
                            type: string
                          package:
                            maxLength: 256
                            minLength: 1
                            type: string
                          url:
                            description: URL is the server's base. The default is
                              https://api.osv.dev.
                            type: string
                        required:
                        - ecosystem
                        - package
                        type: object
                    type: object
                  allow:
                    description: 'Allow is the highest part that may change: Patch,
                      Minor or Major. The default is the value of step, or else Patch.
                      With desired it is Major in place of Patch.'
                    pattern: ^(?i)\s*(Patch|Minor|Major)\s*$
                    type: string
                  constraint:
                    description: Constraint is a semver range that a target must meet,
                      such as "<8".
                    maxLength: 512
                    type: string
                  desired:
                    description: |-
                      Desired reads the version, or the release line, that Git asks for. The schedule takes no other.
                      FieldPath must then be another field, which is not in Git.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  endOfLife:
                    description: EndOfLife marks and warns the instances whose release
                      cycle loses its support.
                    properties:
                      dates:
                        description: Dates count ahead of the product's.
                        items:
                          description: An EndOfLifeDate is the first day on which
                            a cycle has no support.
                          properties:
                            cycle:
                              description: Cycle is the leading numbers of its versions,
                                such as 7.2 or 16.
                              maxLength: 64
                              minLength: 1
                              type: string
                            date:
                              type: string
                          required:
                          - cycle
                          - date
                          type: object
                        maxItems: 200
                        type: array
                      product:
                        description: Product is the product's name at endoflife.date,
                          such as redis.
                        maxLength: 100
                        type: string
                      url:
                        description: URL is that of a mirror. The default is https://endoflife.date.
                        maxLength: 2048
                        type: string
                      warnBefore:
                        description: WarnBefore is how long ahead of the date an instance
                          is warned. The default is 90d.
                        maxLength: 64
                        pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set product, dates or both
                      rule: has(self.product) || has(self.dates)
                  exclude:
                    description: Exclude lists versions that are never chosen.
                    items:
                      type: string
                    maxItems: 500
                    type: array
                  fieldPath:
                    description: |-
                      FieldPath is the field that holds the version, such as spec.version or spec.containers[name=db].image.
                      Its value may be text, a whole number or an image reference.
                    maxLength: 512
                    minLength: 1
                    type: string
                  minimumAge:
                    description: |-
                      MinimumAge is how old a version must be. Without a date from the source,
                      its age counts from when it was first seen.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  object:
                    description: Object names the entry of related that has the field.
                      Unset, the instance has it.
                    type: string
                  onRequestOnly:
                    description: OnRequestOnly moves the version only for upgrades
                      on request and hotfixes.
                    type: boolean
                  parts:
                    description: 'Parts reads a shorter version as the start of its
                      line: with 3, 7.2 moves to the highest 7.2.x.'
                    format: int32
                    maximum: 6
                    minimum: 2
                    type: integer
                  pattern:
                    description: |-
                      Pattern is a regular expression for a spelling that is not built in. Its groups are named major,
                      minor, patch, build, prerelease and variant. It must match the whole version.
                    maxLength: 512
                    type: string
                  prereleases:
                    description: Prereleases lets release candidates and the like
                      be chosen.
                    type: boolean
                  repositories:
                    description: |-
                      Repositories are those whose images have the source's versions as their tags, such as mirrors. That of source.oci always counts.
                      An instance with an image of any other repository waits. With neither, every repository counts.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  running:
                    description: Running reads the version that the service reports.
                      No target is lower.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  source:
                    description: A VersionSource lists the versions that exist.
                    properties:
                      cacheFor:
                        description: CacheFor is how long an answer of the source
                          is used. The default is 15m.
                        maxLength: 64
                        pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                        type: string
                      helm:
                        description: A HelmSource is the versions of a chart in a
                          repository's index.
                        properties:
                          chart:
                            minLength: 1
                            type: string
                          url:
                            minLength: 1
                            type: string
                        required:
                        - chart
                        - url
                        type: object
                      list:
                        items:
                          description: A ListedVersion is one entry of an inline source.
                          properties:
                            appVersion:
                              description: AppVersion makes the list one of a chart's
                                versions. Advisories judge a chart by it.
                              maxLength: 128
                              type: string
                            released:
                              description: Released is a date or a time.
                              type: string
                            version:
                              maxLength: 128
                              minLength: 1
                              type: string
                          required:
                          - version
                          type: object
                        maxItems: 5000
                        minItems: 1
                        type: array
                      oci:
                        description: An OCISource is the tags of a repository.
                        properties:
                          chart:
                            description: 'Chart reads the tags as Helm does: _ stands
                              for +, and a tag that is not strict semver is left out.'
                            type: boolean
                          plainHTTP:
                            description: PlainHTTP talks to the registry without TLS.
                            type: boolean
                          repository:
                            minLength: 1
                            type: string
                        required:
                        - repository
                        type: object
                      secretRef:
                        description: SecretRef names the Secret that init passes to
                          the VersionCheck step.
                        properties:
                          name:
                            minLength: 1
                            type: string
                          namespace:
                            minLength: 1
                            type: string
                        required:
                        - name
                        - namespace
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of list, oci and helm
                      rule: '[has(self.list), has(self.oci), has(self.helm)].exists_one(set,
                        set)'
                  step:
                    description: Step is Minor or Major. No upgrade skips a release
                      line of that size, not even one that the source lacks.
                    pattern: ^(?i)\s*(Minor|Major)\s*$
                    type: string
                  stops:
                    description: Stops are versions or lines, such as "7.17", that
                      no upgrade from below passes.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                  upTo:
                    description: |-
                      UpTo caps the target: for each release line, at the version named here.
                      A release line is all that allow can reach, so under Major the highest cap counts. A line without a cap stays,
                      so an empty list holds all.
                    items:
                      type: string
                    maxItems: 500
                    type: array
                  when:
                    description: When must be true for an upgrade to be made. It also
                      sees related, and the texts current and candidate.
                    maxLength: 4096
                    minLength: 1
                    type: string
                required:
                - fieldPath
                - source
                type: object
            required:
            - instances
            - schedule
            type: object
            x-kubernetes-validations:
            - message: set at least one of version, revision, settings and tasks
              rule: has(self.version) || has(self.revision) || has(self.settings)
                && size(self.settings) > 0 || has(self.tasks) && size(self.tasks)
                > 0
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a policy's name has no dot and at most 63 characters
          rule: '!self.metadata.name.contains(''.'') && size(self.metadata.name) <=
            63'
    served: true
    storage: true
    subresources: {}
