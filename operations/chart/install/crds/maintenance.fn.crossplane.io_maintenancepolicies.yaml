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
            description: |-
              Spec says what is maintained, when, and with which safeguards. It needs at least one of version, revision, settings and
              tasks. A policy is cluster-scoped, and its name has no dot and at most 63 characters.

              The API server refuses a policy that breaks the schema. After any other mistake no upgrade starts, runs that have made their
              change go on, and the fleet says InvalidPolicy. The fleet's message, an Event on the policy and the command plan all name
              the field.

              Durations are Go's, with d for days and w for weeks: 90m, 1d12h, 2w.

              Expressions are CEL, with optional fields, the extensions for strings, lists and sets, and Kubernetes' semver(). They see
              instance and now. Whole numbers are ints. An expression that fails for one instance holds that instance. Expressions do not
              see metadata.managedFields, either of an object or of a manifest inside it.
            properties:
              backup:
                description: |-
                  Backup is proven before each change. It names exactly one backend, or none. Unset, no backup is taken, and a change of the
                  release line waits with BackupNeeded.

                  The backup objects have no owner, so deleting an instance or a policy deletes no backup. Each has the instance's version in
                  a label and an annotation, both named maintenance.fn.crossplane.io/version. The label is left out if the version is not a
                  valid label value.

                  K8up and Velero back up a whole namespace. Without k8up.paths or velero.claims, a backup must hold every claim in it. The
                  instance then waits with BackupFailed if the namespace has no claim or fewer claims than instances, if a claim is not bound
                  or is left out of backups, or if no claim is known to be the instance's. In a namespace other than the instance's own, every
                  claim must be known to be the instance's. The instance also waits if that field lists nothing, or only what it gives for
                  other instances in the same namespace.

                  An instance's parts are the instance, its composite and the resources that the composite lists. A claim is known to be the
                  instance's if it is a part, or is owned by one. It is also known if it is named after a StatefulSet that is a part, by a
                  template whose name is one word or ends in -data, as redis-data-cart-0 is.

                  A label can also show whose claim it is. app.kubernetes.io/instance may name a Release or a HelmRelease that is a part.
                  crossplane.io/composite may name the instance or its composite, and crossplane.io/claim-name the instance. Labels and a
                  StatefulSet's name do not count for a claim that is controlled by anything but a StatefulSet.

                  All claims are the instance's in a namespace that the backend's namespace gives for this instance alone, and that is named
                  after the instance or its composite.
                properties:
                  cloudNativePG:
                    description: |-
                      CloudNativePG backs up a Cluster of CloudNativePG. The Cluster must not be hibernated. Unless its backups are cold
                      snapshots, its condition ContinuousArchiving must not be False, and the annotation cnpg.io/skipWalArchiving must not be
                      enabled. That is checked before each backup, and again when it completes.

                      A restore makes a new Cluster of one instance, the copy. It stops recovering as soon as it is consistent, so later WAL is
                      not replayed. Its Secret NAME-app has a new password for the original's database and owner. The restore fails as soon as the
                      copy is unrecoverable.

                      The copy has the original's storage, settings, environment, affinity and service account. It archives nowhere, and has no
                      synchronous standbys, no backups and no inheritedMetadata. A cloud role that is tied to the service account's name must also
                      trust the copy's.

                      The copy starts the image that wrote the backup's data. Our backups have that in the annotation
                      maintenance.fn.crossplane.io/image. For any other backup it is the image in the Cluster's status.pgDataImageInfo, and the
                      restore is refused if the major versions differ. You can then set the annotation yourself. A copy of a Cluster with an image
                      catalog takes the catalog's image for the backup's major version.
                    properties:
                      cluster:
                        description: Cluster is CEL for the Cluster's name.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      method:
                        description: |-
                          Method is barmanObjectStore (the default), volumeSnapshot or plugin.

                          With barmanObjectStore, the Cluster needs spec.backup.barmanObjectStore. CloudNativePG has deprecated that method and
                          announced its removal for 1.32, so the command validate warns of it.

                          With volumeSnapshot, the Cluster needs spec.backup.volumeSnapshot. Unless that has online set to false, it also needs the
                          Barman plugin or an object store for its WAL. A cold snapshot counts only a minute after it has completed, so that its
                          server is back before the change. The command prune deletes a Backup's VolumeSnapshots only if the Cluster's
                          spec.backup.volumeSnapshot.snapshotOwnerReference is backup.
                        pattern: ^(?i)\s*(barmanObjectStore|volumeSnapshot|plugin)\s*$
                        type: string
                      namespace:
                        description: Namespace is CEL for the Cluster's namespace.
                          The default is the instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      plugin:
                        description: |-
                          Plugin is the plugin's name, for the method plugin. The Cluster must have that plugin. For barman-cloud.cloudnative-pg.io it
                          needs isWALArchiver and a barmanObjectName there. Only that plugin's backups can be restored.
                        type: string
                    required:
                    - cluster
                    type: object
                  custom:
                    description: |-
                      Custom describes any backend that backs up by creating an object. All built-in backends except K8up are presets of it, and
                      Velero adds its count of the volumes.

                      What message reads may hold a secret, so it goes only into the record's quotes, which the command explain shows. Messages
                      and news have the object's status.phase.

                      The command prune gives succeeded and failed the present time as now. Their instance is the one that now has the name in the
                      backup's annotation. If they cannot tell a backup's state, as when they read an instance that is gone, prune keeps the
                      backup and warns. It does not count towards the number to keep.
                    properties:
                      apiVersion:
                        description: APIVersion is the kind's group and version, such
                          as apps/v1.
                        maxLength: 317
                        minLength: 1
                        type: string
                      failed:
                        description: Failed is CEL that is true once the object has
                          failed, which ends the wait early. Unset, only the timeout
                          does.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      finishedAt:
                        description: FinishedAt is CEL that reads the time of the
                          backup from resource. Unset, its creation time counts.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      kind:
                        description: Kind is the kind's name, such as StatefulSet.
                        maxLength: 63
                        minLength: 1
                        type: string
                      message:
                        description: Message is CEL that reads the object's own words
                          about a failure or a delay.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace is CEL for the namespace of the backup
                          and of a restore. The default is the instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      plural:
                        description: Plural is the kind's name in RBAC, where that
                          is not the usual English plural.
                        pattern: ^[a-z][a-z0-9-]{0,62}$
                        type: string
                      restore:
                        description: |-
                          Restore makes a new object from a backup. Its template also sees backup, original and name, which is the new object's name.
                          Unset, restores are refused.
                        properties:
                          apiVersion:
                            description: APIVersion is the kind's group and version,
                              such as apps/v1.
                            maxLength: 317
                            minLength: 1
                            type: string
                          failed:
                            description: Failed is CEL that is true once the object
                              has failed, which ends the wait early. Unset, only the
                              timeout does.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          kind:
                            description: Kind is the kind's name, such as StatefulSet.
                            maxLength: 63
                            minLength: 1
                            type: string
                          message:
                            description: Message is CEL that reads the object's own
                              words about a failure or a delay.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          original:
                            description: Original is CEL for the name of an object
                              of the restore's kind. The template sees that object
                              as original.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          plural:
                            description: Plural is the kind's name in RBAC, where
                              that is not the usual English plural.
                            pattern: ^[a-z][a-z0-9-]{0,62}$
                            type: string
                          refuse:
                            description: Refuse is CEL that says why a backup cannot
                              be restored, or gives '' if it can. It sees backup and
                              original.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          spec:
                            description: |-
                              Spec is a template of the object's spec. A string may hold ${CEL}. A string that is exactly one expression takes the type of
                              the result. Its field is left out if that is null or an empty optional. $${ is a literal ${.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          succeeded:
                            description: Succeeded is CEL that is true once the object,
                              which it sees as resource, has done its work.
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
                        description: |-
                          Spec is a template of the object's spec. A string may hold ${CEL}. A string that is exactly one expression takes the type of
                          the result. Its field is left out if that is null or an empty optional. $${ is a literal ${.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      succeeded:
                        description: Succeeded is CEL that is true once the object,
                          which it sees as resource, has done its work.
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
                    description: |-
                      Every also takes a backup whenever the last one is older than this, upgrade or not. These backups use free slots, ignore
                      windows, freezes and the suspend annotation, and stay out of the history. A Failed instance gets none. Unset, only runs take
                      backups.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  k8up:
                    description: |-
                      K8up backs up a namespace to the repository of its Schedule. The Schedule's prune removes the data, and its history limit
                      removes the objects. Our Backup has high history limits, because K8up applies them to every Backup in the namespace.

                      K8up reports success also when it found nothing, or skipped a stopped pod or an unbound volume. So a backup counts only if
                      its repository has a Snapshot of each path from the time of the backup. K8up's Snapshot sync must be on. A Backup that is
                      deleted before it is proven is not taken again in that run.

                      {} is enough for a service whose data is in claims that K8up backs up, and that are known to be its own. Otherwise set
                      paths.
                    properties:
                      namespace:
                        description: Namespace is CEL for the namespace that holds
                          the instance's data. The default is the instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      paths:
                        description: |-
                          Paths is CEL that lists the instance's snapshot paths, which a backup must hold. A claim's path is /data/CLAIM. A dump's is
                          /NAMESPACE-CONTAINER with the pod's k8up.io/file-extension.

                          Unset, a backup must hold every claim of the namespace, whoever it belongs to, and each dump that was taken there in the
                          week before. A claim whose annotation k8up.io/backup is "false" then holds the instance.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      schedule:
                        description: |-
                          Schedule is CEL for the name of the Schedule to copy, where the namespace has several that differ. The command doctor finds
                          instances without a Schedule.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      stop:
                        description: |-
                          Stop says how to stop the service for a restore. It needs paths. Unset, restores are refused. If a restore fails before
                          K8up's Restore object has been created, the service is started again.
                        properties:
                          fieldPath:
                            description: FieldPath is a field of the instance, such
                              as spec.replicas. Have GitOps ignore it.
                            minLength: 1
                            type: string
                          stopped:
                            description: Stopped is CEL that is true of the instance
                              once nothing uses its volumes.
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
                    description: None is {}, in place of a backend. It takes no backup,
                      and lets the release line change all the same.
                    type: object
                  reuseWithin:
                    description: |-
                      ReuseWithin accepts a proven backup of at most this age, unless a run has changed the instance since. With K8up, the
                      Schedule's own backups count too. Unset, each run takes its own.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  stackGres:
                    description: |-
                      StackGres backs up an SGCluster.

                      A restore makes a new SGCluster of one instance, without backups. It stops recovering as soon as it is consistent, and runs
                      the PostgreSQL version of the backup. If that major version differs from the original's, it gets StackGres' default
                      configuration. Its name has at most 44 characters.
                    properties:
                      cluster:
                        description: Cluster is CEL for the SGCluster's name.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace is CEL for the SGCluster's namespace.
                          The default is the instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                    required:
                    - cluster
                    type: object
                  timeout:
                    description: |-
                      Timeout bounds a backup with its retries, and a restore. The default is 1h. A backup is tried 3 times, after pauses of up to
                      30 and 60 seconds.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  velero:
                    description: |-
                      Velero backs up a namespace with Velero. A restore puts the volumes into a new namespace that is named like the Restore.

                      Our Restore makes no pod. On a StorageClass whose volumeBindingMode is WaitForFirstConsumer, Velero's data mover waits for
                      one, so the restore times out. Set restorePVC.ignoreDelayBinding to true in the ConfigMap of Velero's node agent. The volume
                      may then be made in any zone.
                    properties:
                      claims:
                        description: |-
                          Claims is CEL that lists the names of the instance's PersistentVolumeClaims, which a backup must hold. Unset, it must hold
                          every claim of the namespace.

                          Claims that have the label velero.io/exclude-from-backup=true, are not bound or are being deleted are not counted. They must
                          not be among the instance's.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace is CEL for the namespace that holds
                          the instance's data. The default is the instance's own.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      serverNamespace:
                        description: ServerNamespace is where Velero runs. The default
                          is velero.
                        type: string
                      storageLocation:
                        description: StorageLocation names Velero's BackupStorageLocation.
                          Unset, Velero decides.
                        type: string
                      ttl:
                        description: TTL is how long Velero keeps the backup. Unset,
                          Velero decides.
                        maxLength: 64
                        pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                        type: string
                      volumes:
                        description: |-
                          Volumes says how Velero is set up to save the data, and so what proves a backup: Snapshot (the default), FileSystem or None.

                          Snapshot needs as many completed snapshots, native, CSI or moved, as the namespace has claims that Velero should save. A
                          Backup's status does not say which volumes they are of, so a neighbour's volume that Velero skips fails the backup too. A
                          restore brings back the claims, the volumes and their snapshots.

                          FileSystem needs a Completed PodVolumeBackup for each of the instance's claims. It has no restore, because Velero could do
                          that only by starting copies of the pods.

                          None is for a service without volumes. It needs only the Kubernetes objects in the backup, and has no restore.
                        pattern: ^(?i)\s*(Snapshot|FileSystem|None)\s*$
                        type: string
                    type: object
                  volumeSnapshot:
                    description: |-
                      VolumeSnapshot takes a CSI snapshot of one claim, which counts once it is readyToUse. A restore makes a new
                      PersistentVolumeClaim.
                    properties:
                      claim:
                        description: Claim is CEL for the PersistentVolumeClaim's
                          name.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      className:
                        description: ClassName is the VolumeSnapshotClass. Unset,
                          the driver's default is used.
                        type: string
                      namespace:
                        description: Namespace is CEL for the claim's namespace. The
                          default is the instance's own.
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
                description: Hooks are Jobs or other objects that a run creates and
                  waits for. They run one after another, in this order.
                items:
                  description: A Hook is an object that a run creates once, and waits
                    for.
                  properties:
                    job:
                      description: |-
                        Job is a template as in verify.smokeTest. It also sees run and, under Finally, outcome. Its backoffLimit is 0 by default, so that
                        it runs once. It is deleted a day after it has finished, unless it sets ttlSecondsAfterFinished. If it never had a pod, or its pod
                        never started, the hook fails and its message says so.
                      properties:
                        namespace:
                          description: Namespace of the Job. The default is that of
                            the instance's record.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        spec:
                          description: Spec is the Job's spec. A string in it may
                            hold ${CEL} over instance and target.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - spec
                      type: object
                    name:
                      description: Name stands for the hook in messages.
                      maxLength: 63
                      minLength: 1
                      type: string
                    only:
                      description: |-
                        Only leaves the hook out unless it is true. By default the hook always runs.

                        This expression and the hook's template see instance, target and run. A run has id, kind, requestedBy, from and task. Its kind is
                        Upgrade, Reconfigure, Task, Rollback or Restore. Finally hooks also see outcome, such as Succeeded or RolledBack.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    resource:
                      description: Resource is an object of any kind, in place of
                        job. It is written as in backup.custom.
                      properties:
                        apiVersion:
                          description: APIVersion is the kind's group and version,
                            such as apps/v1.
                          maxLength: 317
                          minLength: 1
                          type: string
                        failed:
                          description: Failed is CEL that is true once the object
                            has failed, which ends the wait early. Unset, only the
                            timeout does.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        keep:
                          description: |-
                            Keep leaves the object for good. Set it if deleting the object would undo something that must last, such as a snapshot.

                            By default the object is deleted 7 days after its run. Those days do not begin while the instance is Failed. For that, the object
                            is owned by a Job in its namespace that runs no pod, so Crossplane needs the right to create Jobs. If the cluster refuses that
                            Job, the hook runs all the same, and its object stays.
                          type: boolean
                        kind:
                          description: Kind is the kind's name, such as StatefulSet.
                          maxLength: 63
                          minLength: 1
                          type: string
                        message:
                          description: Message is CEL that reads the object's own
                            words about a failure or a delay.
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
                          description: |-
                            Spec is a template of the object's spec. A string may hold ${CEL}. A string that is exactly one expression takes the type of
                            the result. Its field is left out if that is null or an empty optional. $${ is a literal ${.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        succeeded:
                          description: Succeeded is CEL that is true once the object,
                            which it sees as resource, has done its work.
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
                      description: Timeout is how long the hook may take, from the
                        creation of its object. After that it has failed. The default
                        is 10m.
                      maxLength: 64
                      pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                      type: string
                    when:
                      description: |-
                        When is the hook's place in a run: Before, After, Rollback or Finally. The hooks of one place run one after another.

                        Before hooks run ahead of the backup and the change. The record's phase is BackingUp, even without a backup. An upgrade that is
                        called off after one has begun waits with Cancelled, because the hook may have been the cause. It is tried again after an hour, or
                        in the first window after that.

                        After hooks run once a change has passed its verification, in the phase Verifying. A suspension leaves them out.

                        Rollback hooks run in every rollback, between the write of the old values and their verification, in the phase RollingBack. A
                        suspension leaves them out. There, target is what the instance goes back to, and run.from is what it leaves. Where a failed
                        upgrade undoes itself, run.kind is Upgrade, and otherwise it is Rollback. The time of verify.timeout begins when these hooks are
                        over. If one fails, the run's message and an Event name it.

                        Finally hooks run however the run ends, if a Before hook has begun or if the run's record was lost. The run keeps its phase and
                        its slot meanwhile. They run despite a suspension. Under mode: Observe they run only if the object of that Before hook was made.

                        With checks on metrics, the values from before and the prechecks on metrics are read ahead of the first Before hook, and not
                        again. If there is a Finally hook, the metrics are judged after it, once they have settled, and the run keeps its slot until then.
                        So outcome is Succeeded although the metrics may still fail the run. If they do, these follow with the same run.id: the Before
                        hooks, the write back, the Rollback hooks, a verification, the Finally hooks, and the metrics again. If a Before hook fails then,
                        or an After hook has run, the instance is Failed and is not rolled back. After a Finally hook has failed, the metrics are not
                        judged until rollout retry.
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
                description: |-
                  Instances are the objects that the policy maintains: composites, claims or any other kind.

                  An instance is left alone while it is being deleted, or has crossplane.io/paused or the suspend annotation. It is also
                  Paused while its managementPolicies has neither Update nor "*", because a change would not be applied.

                  If two policies maintain the same field of an instance, both hold that instance, unless one of them has the mode Observe.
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
                    description: |-
                      Selector narrows the instances by their labels. Its matchLabels also narrows what Crossplane reads and watches. Unset, all
                      of the kind are covered.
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
                    description: |-
                      Where is CEL that is true of the instances to cover. It keeps the policies of one kind apart, as where each is for another
                      engine. It does not narrow what Crossplane reads and watches. An instance for which it fails is held with ExpressionFailed.
                    maxLength: 4096
                    minLength: 1
                    type: string
                required:
                - apiVersion
                - kind
                type: object
              metrics:
                description: |-
                  Metrics are queries to Prometheus whose answers the checks can read.

                  No series, several series, NaN, a partial answer or no answer make a check unknown. The message says what is missing, and
                  shows the query. Before a run, that holds the instance with MetricsUnknown, unless a hotfix skips Health. After a rollback,
                  a restore or someone else's change, the check is left out, and the run's note names it. A release that is unhealthy for
                  another cause is still rolled back.

                  A run waits until its metrics have been settled for verify.stableFor. A run whose check was false until the query failed
                  waits for an answer for another verify.timeout.

                  An inconclusive instance keeps one slot from upgrades to the same target, for one verify.timeout. Once a target has two more
                  inconclusive instances than successes, they keep their slots for as long as that lasts. If those are all the slots, the
                  fleet says RolloutStalled. An instance that is paused, being deleted or suspended by suspendWhen keeps no slot.

                  If an inconclusive instance turns out to be unhealthy for verify.stableFor, that counts as a failure of the target. It is
                  not rolled back by itself, because the new version may have run for long. One that you accept with the command rollout retry
                  is no proof for its wave.
                properties:
                  prometheus:
                    description: |-
                      Prometheus is a server with Prometheus' query API. Thanos needs tenant if it enforces one. Mimir needs tenant, and a url
                      that ends in /prometheus. A cluster of VictoriaMetrics needs a url that ends in /select/ACCOUNT/prometheus.

                      For Google's Managed Service for Prometheus, use the address of Google's frontend proxy, which adds the credentials. We do
                      not renew an OAuth token.

                      Amazon Managed Service for Prometheus needs a signing proxy such as aws-sigv4-proxy, because we do not sign requests. Start
                      that with "--name aps --region REGION --host aps-workspaces.REGION.amazonaws.com". Use its address, ending in
                      /workspaces/ID. Whoever can reach either proxy uses its credentials, so let only the function's pod reach it.

                      Each request turns the partial answers of Thanos and VictoriaMetrics off, so there is no answer while a store is down.
                      Google refuses those parameters, so there each query is sent a second time without them.

                      An answer with a warning counts as partial, from any server. The only exceptions are the remarks of the PromQL engine, such
                      as that a metric might not be a counter. Those also pass when a distributed Thanos hands them on.

                      A redirect is not followed. A private CA or an HTTP proxy is set in the Helm chart's values.
                    properties:
                      secretRef:
                        description: SecretRef names a Secret with a token, or with
                          a username and a password.
                        properties:
                          name:
                            description: Name is the Secret's name.
                            minLength: 1
                            type: string
                          namespace:
                            description: Namespace is the Secret's namespace.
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
                    description: |-
                      Queries give each instance one decimal number. Checks see them as metrics.NAME.now, metrics.NAME.before and
                      metrics.NAME.others.

                      A tick sends each query that a check reads once for the whole fleet. It does so only while some instance is about to start,
                      is in a run or the watch after it, or has failed. The queries are sent together, and each has 5 seconds and 16 MiB for its
                      answer.

                      WatchOperations, one-off Operations and the commands plan and explain send none, and show what the last tick found. So an
                      instance starts one tick later than it would without metrics. The commands simulate and report assume that every check
                      passes.

                      The record stores before with the old version, so it stays if you edit the query. An infinite value from before counts as
                      NaN. A check that does not read before must also pass before an upgrade, or the instance waits with MetricsFailing.

                      A check that reads before is left out, with a note, if the run has no such value. That happens after a hotfix that skips
                      Health, after the loss of the record, and for a query that was added or renamed during the run. Such an instance proves its
                      wave by its other checks alone. So does one that an optional query has spared, and one that someone else upgraded.

                      While a check reads others, one instance is always left outside the runs. If the control group has fewer than three
                      instances, watched ones fill it up for others, but they never show an outage.
                    items:
                      description: A MetricQuery gives each instance one number.
                      properties:
                        labels:
                          additionalProperties:
                            description: An Expression is CEL.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          description: |-
                            Labels say which series is an instance's. Each label's value is CEL over instance. Without any, all instances share one
                            series.
                          maxProperties: 8
                          type: object
                        name:
                          description: 'Name is how checks call the query: metrics.NAME.
                            It has letters, digits and underscores.'
                          maxLength: 63
                          minLength: 1
                          type: string
                        optional:
                          description: |-
                            Optional lets an instance be upgraded that has no series or NaN before its change, as when it is idle. It excuses nothing
                            else. The checks that read this query are left out for as long as it has no value, and for good if they read before. The
                            default is false.
                          type: boolean
                        query:
                          description: Query is PromQL that gives one series for each
                            instance. It is sent as it is written, and never holds
                            an instance's text.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        settle:
                          description: |-
                            Settle is how long after a change has arrived the values begin to count. Make it at least the query's range. The default is
                            5m.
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
                description: |-
                  Mode is Enforce (the default) or Observe, which writes only the fleet and the records. Under Observe, an instance that would
                  start says Observing.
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
                      description: |-
                        Expression is CEL that is true while the notice stands. It sees instance, related, now and record. The last has phase, reason, and
                        the durations suspendedFor and behindFor. An expression that cannot be evaluated raises its notice, with the error as the text.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    message:
                      description: |-
                        Message is CEL that gives the notice's text. It sees the same as expression, and is evaluated once, when the notice is raised. The
                        default is the name.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    name:
                      description: Name identifies the notice in the record's status.notices.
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
                    description: Receivers are the webhooks. Adding one needs no new
                      Operation.
                    items:
                      description: A Receiver is one webhook, and the news that it
                        gets.
                      properties:
                        digestEvery:
                          description: |-
                            DigestEvery is the least time between two messages of routine news, up to 1d. The default is 15m. Urgent news is sent at once,
                            together with any routine news that is waiting.
                          maxLength: 64
                          pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                          type: string
                        format:
                          description: |-
                            Format is Slack or CloudEvents.

                            Slack gets one message for each round of sending, or more after a failure. All instances with the same news share one line, which
                            names up to 20 of them. Past 12,000 characters, a message only counts the remaining news. Markup is off, and @channel has no
                            effect.

                            CloudEvents are one event for each of up to 5 pieces. More pieces are grouped into events of up to 60 KiB. The news of a run's end
                            has runID, and the whole run under run. Under calledOff it has the runs just before it that an outage has called off. For a
                            receiver without a selector, data.tally counts the fleet's runs on the last three days that had any, before the day of the event.
                          pattern: ^(?i)\s*(Slack|CloudEvents)\s*$
                          type: string
                        name:
                          description: Name is the key of the receiver's URL in the
                            Secret.
                          maxLength: 63
                          minLength: 1
                          type: string
                        news:
                          description: |-
                            News lists the kinds that it gets. Unset, it gets all but Summary.

                            The kinds about an instance are Upcoming, Started, Succeeded, CalledOff, RolledBack, Failed, Recovered, EndOfLife, Notice and
                            Warning. Started comes when a run begins its backup or, if it takes none, has made its change. Warning tells of a mistake in an
                            annotation, a refused or lapsed request, a failed precheck or rehearsal, an invalid setting, or that maxDeferral or a task's
                            deadline is running out.

                            The kinds about the fleet are VersionAvailable, ApprovalNeeded, Halted, Resumed, Outage, OutageOver and FunctionChanged.
                            VersionAvailable tells of a new highest version for a release line in use, or of one that allow or constraint will not take. The
                            runs that an outage calls off have no news of their own.

                            FunctionChanged comes once when a Function that the instances' present revisions call has another active revision, also under the
                            same tag. It is also a Warning Event on the policy, except under mode: Observe. It does not come for a new revision of the same
                            digest, for a Function that is deleted or has no active revision, or for one that the fleet sees for the first time. The Functions
                            of a nested composite are followed only by a policy for that composite's own kind.
                          items:
                            description: A NewsKind is what receivers choose their
                              news by.
                            type: string
                          maxItems: 32
                          type: array
                        selector:
                          description: |-
                            Selector narrows the news to instances with these labels. Of the news about the fleet, the receiver then gets only
                            VersionAvailable, for versions that are newer than those instances run.

                            Its Summary has the instances that match when it is sent. That has no count and no reason of the whole fleet, and does not tell of
                            a calendar with an instanceSelector. It is never complete, because only the fleet counts the runs of deleted instances.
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
                            Summary is the day and the time of a weekly report, such as "Fri 16:00", "Fri 4pm Asia/Tokyo", or "Friday" for 09:00. It is in
                            schedule.timeZone unless it names another zone. If the clocks skip the time, the report comes at the end of the gap. If they
                            repeat it, the report comes once. Unset, there is none, unless news lists Summary. That means "Mon 09:00".

                            The sections done, failed and calledOff have the runs that ended in the period, without scheduled backups and rehearsals. The
                            other sections show the state at the time of sending. The section standing has all that still needs a person. The section exposed
                            has each affected version, with its worst advisory and its earliest deadline, if the policy has advisories. The section next has
                            the runs in progress, what waits, and the tasks whose turn comes within a week.

                            The section unknown has the instances of which something may be missing, with the reason NoRecord, RecordTooYoung, RunsDropped or
                            ExposureUnknown. A new instance and one whose record was lost are both RecordTooYoung. The fields complete and exposureKnown are
                            true only if no run, or no exposure, can be missing. The field notes has sentences about the whole, such as a freeze that begins
                            within a week.

                            A section counts its instances, and has up to 10 lines. A line counts its own instances, and names up to 5. A report that is too
                            large for its receiver gets fewer names and lines, and keeps its counts. No report has a setting's value, a halt's text or a
                            controller's words.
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
                      SecretRef names the Secret that has each receiver's URL under the receiver's name. It may have an Authorization header under
                      NAME.authorization. No part of a URL reaches a status, an Event or a log, and redirects are not followed.
                    properties:
                      name:
                        description: Name is the Secret's name.
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace is the Secret's namespace.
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
                description: |-
                  OnFailure is what follows a failed verification: Rollback (the default), or Halt, which leaves the instance Failed on the
                  new value.
                pattern: ^(?i)\s*(Rollback|Halt)\s*$
                type: string
              onMajorFailure:
                description: |-
                  OnMajorFailure is what follows a failed verification where the major version changed. The default is Halt, because the old
                  version may be unable to read migrated data.
                pattern: ^(?i)\s*(Rollback|Halt)\s*$
                type: string
              onMinorFailure:
                description: |-
                  OnMinorFailure is what follows a failed verification where the second number of the version changed and the first did not.
                  The default is Halt for a version of three or more numbers, and the value of onFailure for a shorter one.
                pattern: ^(?i)\s*(Rollback|Halt)\s*$
                type: string
              operations:
                description: |-
                  Operations has the policy's Operations made in the cluster, which needs the Helm chart. {} is enough. Unset, apply what the
                  command init prints, and do so again whenever the policy comes to need another kind or Secret.
                properties:
                  schedule:
                    description: |-
                      Schedule is how often the tick runs, which is the Operation that checks all instances. The default is "@every 1m".
                      Keep it to 5 minutes or less. In a cluster with more than 100 policies, the default for a policy with at most 500 instances is
                      2 to 5 minutes while it has no work, or less if its windows are short.

                      Avoid cron syntax such as "* * * * *". If the API server's clock is a fraction of a second behind Crossplane's, Crossplane
                      tries to create the same Operation for ever, and no tick runs. The CronOperation's condition Synced then says "already exists".
                      With "@every", the clocks may differ by almost the whole interval.

                      Above 500 instances, ticks end early while there is nothing to do, for up to 10 minutes. A new version, a scheduled backup,
                      and a change of an instance that is not watched can be noticed that much later. Ill health after a soak then counts against
                      its target after up to 10 minutes, plus verify.stableFor. A suspension still stops every run.
                    maxLength: 128
                    type: string
                  steps:
                    description: |-
                      Steps are pipeline steps of your own, which can hold instances. They run before RolloutGate, in the tick and in each watch.
                      With such a step, no tick ends early.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 16
                    type: array
                  watchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      WatchLabels name the instances whose changes are handled at once, and {} names all. The tick handles the others later.
                      Runs in flight are always watched. By default no other instance is, unless the policy has settings. Then all are.
                      In a cluster with more than 100 policies, a policy with at most 500 instances has no watches at all unless it sets this field.

                      Watch all instances only up to about 500, and only if their status seldom changes. Each change of a watched object starts an
                      Operation, and so does each watched object whenever Crossplane starts. For each of those, the API server reads the whole kind,
                      even if the labels match few. So name only the instances whose tenants need an answer at once.
                    type: object
                type: object
              preflight:
                description: |-
                  Preflight has the prechecks, which must be true before an upgrade, a change of settings and a task. They see instance,
                  related, target and metrics. They never hold a rollback or a restore.

                  They are tried as soon as something is due, and again before the write. While one is false, the record says PreflightFailed.
                items:
                  description: A Check is a named test of an instance.
                  properties:
                    expression:
                      description: Expression gives true or false.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    name:
                      description: Name stands for the check in messages. Tenants
                        can read it.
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
                description: |-
                  Rehearsal tries each upgrade on a restored copy of the instance first. It needs a backup. With K8up it needs
                  backup.k8up.paths too. With Velero set backup.velero.claims, or a copy's claim that is left out holds the next backup. A
                  policy with version.object cannot rehearse. Nor can one for a cluster-scoped kind, because its copies could not be cleaned
                  up.

                  A rehearsal needs no window and no slot of the rollout. Only ticks move it, and it takes about ten of them. It takes one
                  more backup and reads it whole, and the real run still takes its own.

                  The copy has backup.timeout to be restored and healthy. It is then verified as an instance is, with the smoke test and
                  without the metrics. It must keep the target. Hooks do not run for it, and it sends no news.

                  After UpgradeFailed, the instance gets a warning. Its wave goes on without it once another member has proven the target. A
                  wave that has no other member waits.

                  CopyFailed comes from a quota, a wrong template, a failed backup, a rejected write, a copy that someone deleted or changed,
                  or a smoke test that did not run. The next try is 15 minutes later, and the kept copy goes by then. The wait doubles each
                  time, up to a day. After RestoreFailed the wait is the same, but at least keepFailedFor, up to a day. A rehearsal that was
                  called off is tried again at once the first time, and then as after CopyFailed. The record's status.rehearsalSetback has the
                  count and the time.

                  The wait is at most an hour if the target fixes an advisory with a deadline, or schedule.maxDeferral has overruled the
                  tenant. After three tries in a row the fleet says RolloutStalled, and names an instance that has such a deadline or is
                  behind for longer than schedule.maxDeferral. Remove the cause, or upgrade it with a hotfix that skips Rehearsal.
                properties:
                  copy:
                    description: |-
                      Copy is a template of the new instance: its spec, and any metadata.labels and metadata.annotations. It gets nothing else
                      from the instance. If your kind has several Compositions, give it the original's compositionRef.

                      A string may hold ${CEL}. There, instance is the original, and name is the copy's name. backup is the backup's object. With
                      K8up, backup.snapshots lists each snapshot's id and path.

                      current has the original's version, image, revision and pin. The copy must start on these, and be pinned as the original is
                      if a revision is rehearsed. target has the version, image and revision that are rehearsed. What does not change is as in
                      current.

                      version is always the version alone, such as 16.13. current.version is a number here if the version field is one. image is
                      there only if the version field holds an image, and is then the whole reference.

                      A template that reuses the original's name, external name or connection Secret makes the policy invalid. Where the original
                      is meant, write ${string(instance.metadata.name)}.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  keepFailedFor:
                    description: |-
                      KeepFailedFor is how long the copy of a failed rehearsal stays. The default is 24h. The command rollout retry lets it go.

                      When no place is free, the oldest kept copy goes sooner if an upgrade with a deadline waits. For any other upgrade it goes
                      only if that could start now, and kept copies take all the places.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  maxConcurrent:
                    description: |-
                      MaxConcurrent is how many copies may exist, those that are kept included. The default is 2.

                      Free places go first to upgrades that could start now: hotfixes, then tenants' requests, then the schedule. Within each, the
                      earliest deadline of an advisory goes first, and then whoever has waited longest. An instance that has had a rehearsal goes
                      to the back.

                      Next come upgrades whose window is still ahead, by the earliest deadline and then the earliest start. Last come rehearsals
                      and drills on request: first a backup that was never restored, and then the one restored longest ago.

                      A copy that is still there an hour after it should have gone is overdue. Up to 20 of those do not count here. The fleet says
                      CopyLeft and names one. Its own instance says CopyLeft too, and is not rehearsed again until the copy has gone.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  restored:
                    description: |-
                      Restored is CEL that is true once the copy, which it sees as resource, has the data of backup. It must stay true. An empty
                      copy is healthy too, so this is required.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  timerImage:
                    description: |-
                      TimerImage is named by the Job that owns a copy. It is never pulled, but must pass the cluster's rules on images. The
                      default is registry.k8s.io/pause:3.10.

                      That Job runs no pod, and its template meets the restricted Pod Security Standard. Kubernetes deletes it, and so the copy,
                      when its ttlSecondsAfterFinished is over. That time is the sum of backup.timeout, twice verify.timeout, verify.stableFor and
                      keepFailedFor. A pass sets it to 0. A copy is also deleted with its original.
                    type: string
                  validFor:
                    description: |-
                      ValidFor is how long a pass counts. The default is 7d. If a pass would run out soon after the window opens, the instance is
                      rehearsed again before the window.

                      A pass counts for that target, while the instance's version and revision, and the fields that copy reads of it, stay the
                      same. A change of one of those, or a suspension, calls a rehearsal off.

                      If a newer release comes out during or after a rehearsal, the upgrade still takes the rehearsed target, unless the newer one
                      has a more pressing deadline.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  when:
                    description: |-
                      When is CEL that chooses the changes to rehearse. It sees instance, current and target, as copy does, but target.image may
                      lack the digest. By default all are rehearsed.
                    maxLength: 4096
                    minLength: 1
                    type: string
                required:
                - copy
                - restored
                type: object
              related:
                description: |-
                  Related names other objects of each instance. The checks, suspendWhen, schedule.fromInstance, version.running,
                  version.desired, version.when, revision.immediateWhen, verify.unknownWhen, preflight, rollout.spread and notices see each as
                  related.NAME. So do the desired and running of a setting, and the when and deadline of a task. It is absent if there is no
                  such object.

                  An entry may not name a Secret. Related objects are not watched, so a change is noticed at the next tick.
                items:
                  description: 'Related finds one object for each instance: by its
                    name, or among the instance''s composed resources.'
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
                    name:
                      description: 'Name is how expressions call the object: related.NAME.'
                      maxLength: 63
                      pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                      type: string
                    namespace:
                      description: Namespace is CEL that gives the namespace for objectName.
                        The default is the instance's own.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    objectName:
                      description: ObjectName is CEL that gives the object's name.
                        Unset, the object is the instance's composed resource of this
                        kind.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    plural:
                      description: Plural is the kind's name in RBAC, where that is
                        not the usual English plural.
                      pattern: ^[a-z][a-z0-9-]{0,62}$
                      type: string
                    where:
                      description: Where is CEL that chooses among several composed
                        resources of the kind. It sees each as resource.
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
                description: |-
                  Requests governs what tenants ask for by annotation: a version, or all that is due. Its fields apply to both kinds of
                  request, except for crossAllow, versionAnnotation and timeAnnotation.
                properties:
                  announce:
                    description: |-
                      Announce is how long before its time a request is announced. The default is 15m. A request that is made later is announced
                      at once.

                      Only upgrades are announced. Nothing is announced while the instance is suspended, or for a time at which a gate would still
                      hold it.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  announceReason:
                    description: AnnounceReason is the reason of the announcing Event.
                      The default is MaintenanceAnnounced.
                    pattern: ^[A-Za-z][A-Za-z0-9]{0,127}$
                    type: string
                  crossAllow:
                    description: CrossAllow lets a request for a version go further
                      than version.allow. The default is false.
                    type: boolean
                  disabled:
                    description: Disabled refuses all requests. The default is false.
                    type: boolean
                  grace:
                    description: |-
                      Grace is how long after its time a request may still start. After that it lapses. The default is 1h. In a request for all
                      that is due, it counts anew from the end of each run.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  minimumLead:
                    description: |-
                      MinimumLead refuses a request whose time is nearer than this when it is first seen. A tick may see it late, so 5 minutes
                      of slack are allowed, and 15 in a fleet of more than 500 instances. Unset, there is no such limit.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  skipWaves:
                    description: SkipWaves lets a request go ahead of waves, approvals
                      and upTo. By default a request lapses if they delay it too long.
                    type: boolean
                  timeAnnotation:
                    description: TimeAnnotation is another annotation key to read
                      when maintenance.fn.crossplane.io/target-time is absent.
                    type: string
                  versionAnnotation:
                    description: VersionAnnotation is another annotation key to read
                      when maintenance.fn.crossplane.io/target-version is absent.
                    type: string
                type: object
              revision:
                description: |-
                  Revision follows the revisions of each instance's Composition. The target is the revision with the highest number. Reverting
                  a Composition gives an old revision the highest number, so that one becomes the target.

                  A new instance starts on the newest revision, proven or not. To start it on a proven one, give the XRD a default selector.
                  Or create it as Manual with the compositionRevisionRef, or with the pin, that the command promote or export shows.

                  A pin does not cover the Functions that a revision calls. An upgrade of one reaches every instance at once.
                properties:
                  adopt:
                    description: |-
                      Adopt pins each instance that follows revisions by itself, new ones too, to the revision that it runs. It uses pinLabel if
                      that revision has the label, and otherwise makes the instance Manual. The default is false.

                      Adoption needs no window, and a suspended instance is pinned too. Only a pause or suspend on the policy puts it off. It is
                      not repeated if Git undoes it.
                    type: boolean
                  exclude:
                    description: Exclude lists revisions that are never chosen, by
                      name or by the value of pinLabel.
                    items:
                      type: string
                    maxItems: 500
                    type: array
                  immediateWhen:
                    description: |-
                      ImmediateWhen is CEL that is true of instances that take the newest revision at once, without minimumAge, a window or waves.
                      They are not adopted.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  minimumAge:
                    description: MinimumAge is how old a revision must be, counted
                      from its creation. The default is 0.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  pinLabel:
                    description: |-
                      PinLabel is the revision label by which Automatic instances are pinned in
                      their compositionRevisionSelector. Unset, only Manual instances move.
                    type: string
                  selector:
                    description: Selector narrows the revisions by their labels. Unset,
                      all count.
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
                      UpTo caps the target: for each Composition, at the revision named here, by name or by the value of pinLabel. A Composition
                      with none named stays, so an empty list holds every instance. The command promote prints an empty list if no revision has
                      soaked.
                    items:
                      type: string
                    maxItems: 500
                    type: array
                type: object
              rollout:
                description: Rollout says how fast a target spreads over the fleet,
                  and when it is halted.
                properties:
                  approve:
                    description: Approve lets targets into the waves that need approval.
                    items:
                      description: An Approval admits one target.
                      properties:
                        at:
                          description: At is when the approval was given.
                          type: string
                        by:
                          description: By is the user's name. The plugin asks the
                            API server for it. Nothing checks a name in a policy.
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
                          description: Wave limits the approval to one wave. Unset,
                            it holds for all.
                          type: string
                      required:
                      - target
                      type: object
                    maxItems: 200
                    type: array
                  exported:
                    description: |-
                      Exported is written by kubectl maintenance export. It is a field of its own, so that the patch does not replace the halts that
                      people have written.
                    properties:
                      blocked:
                        description: |-
                          Blocked lists the targets that were blocked on single instances. The command rollout retry lifts such a block, and the next export
                          leaves it out. The block of an instance that is gone stays until you remove it.
                        items:
                          description: A Block is a record's blocked target, as Git
                            keeps it.
                          properties:
                            at:
                              description: At is when it was blocked.
                              format: date-time
                              type: string
                            instance:
                              description: Instance is "namespace/name", or a cluster-scoped
                                name.
                              type: string
                            reason:
                              description: Reason says why.
                              type: string
                            target:
                              description: Target is the version or the revision.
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
                        description: 'Halt lists the targets that were halted. Such
                          a halt is lifted only here: remove its entry, and run rollout
                          resume as well.'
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
                        maxItems: 400
                        type: array
                    type: object
                  halt:
                    description: Halt stops targets. No run to them starts, and runs
                      that have not changed their instance are called off. Rollbacks
                      go on.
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
                  haltAfter:
                    description: |-
                      HaltAfter is the number of failures that halt a target for the whole policy. The default is 1.

                      An instance counts as soon as it starts to roll back, and when it falls ill during verify.watchFor or its soak. A revert counts
                      too, until some instance has kept the target through its soak, and for at least an hour. An instance that has lost the target too
                      does not excuse a canary's revert. A revision that removes a composed resource is halted at once, whatever this field says.

                      While a target is halted, the first wave does not take a lower one of the same release line instead. A new release line that is
                      held keeps no patch away.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  maxConcurrent:
                    anyOf:
                    - type: integer
                    - type: string
                    description: 'MaxConcurrent is how many runs may be in flight
                      at once: a count, or a percentage of the fleet that rounds up.
                      The default is 10%.'
                    pattern: ^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be a count or a percentage of at least 1, such
                        as 5 or 10%
                      rule: type(self) != int || self >= 1
                  onSoakFailure:
                    description: |-
                      OnSoakFailure is what follows a failure in a soak: Halt, which is the default, or Rollback.

                      With Rollback, an instance that fails in its soak is rolled back by itself. Once such failures have halted the target, so are all
                      instances that are still in that soak. Earlier waves that have finished their soak keep the target. Once an instance's soak is
                      over, ill health halts the target and rolls nothing back.

                      These rollbacks are like those on request, and their history says requestedBy: soak. Each is tried once. They wait for the end of
                      an outage. They are not made where onMajorFailure or onMinorFailure is Halt, as both are by default for a change of the release
                      line.
                    pattern: ^(?i)\s*(Rollback|Halt)\s*$
                    type: string
                  promoted:
                    description: |-
                      Promoted is written by kubectl maintenance promote. It is a field of its own, so that the patch leaves halt and exported alone.
                      The cluster needs the CRD and the function of a release that knows this field.
                    properties:
                      halt:
                        description: |-
                          Halt lists the targets that an earlier cluster stops. They are halted here, whatever upTo allows. The command rollout resume does
                          not lift such a halt. The next patch does, or removing its entry.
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
                              description: |-
                                Cause tells promote --dir when to lift the halt, once that is gone in the earlier cluster. An entry without a cause is a person's,
                                and is never lifted.

                                Failed is a target or a task that has failed, or was rolled back for all. It is lifted if someone has resumed it since its last
                                failure, or if it has soaked and is the cap. A resumed target counts as good, even while it is still blocked on an instance.

                                Blocked is one that is blocked on any instance, even below haltAfter. It stops all instances here, because these are other
                                instances. It is lifted if someone has retried or resumed it, or if it has soaked and is the cap.

                                Person is a halt from rollout halt, also of the whole policy. It is lifted if someone has run rollout resume.

                                Policy is a halt in the earlier cluster's policy, also an exported or a promoted one. It needs nothing more to be lifted.

                                StateLost is a fleet that has lost its status. While that lasts, every target is halted and no halt is lifted.
                              type: string
                            reason:
                              description: Reason says why the earlier cluster stops
                                the target.
                              maxLength: 256
                              type: string
                            target:
                              description: |-
                                Target is the version, revision or task to stop. Unset, every target is stopped.

                                A revision's name may differ between clusters, so promote also lists its value of revision.pinLabel. Without that label it carries
                                only the name, and warns of it.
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
                          description: By is the user's name. The plugin asks the
                            API server for it. Nothing checks a name in a policy.
                          maxLength: 1024
                          type: string
                        reason:
                          description: Reason says why.
                          maxLength: 256
                          type: string
                        target:
                          description: Target is a version, or a revision's name or
                            value of revision.pinLabel. A version without a suffix
                            also covers its variants.
                          minLength: 1
                          type: string
                      required:
                      - at
                      - target
                      type: object
                    maxItems: 200
                    type: array
                  slowStart:
                    description: SlowStart gives each target to one instance first,
                      then to two, then to four, and so on. It is off by default.
                    type: boolean
                  spread:
                    description: |-
                      Spread divides the fleet into groups, and limits and orders the upgrades in each. An upgrade must fit every group that its
                      instance is in. The groups are looked at again just before the write. Only a tick sees a whole group, so the write waits for the
                      next tick.

                      A member takes no place, and nobody waits for it, while it is paused, being deleted, suspended by suspendWhen, or has
                      spec.replicas: 0. That does not apply while it is in a run, or after a run has left it Failed other than as Inconclusive.

                      A run of another policy on a member takes a place too. The policies learn of each other's runs only from the records. So if a
                      write lands two ticks late, two members of a group can be in runs at once.
                    items:
                      description: A Spread is one way to divide a fleet, such as
                        by pair, tenant or zone.
                      properties:
                        by:
                          description: |-
                            By gives the name of an instance's group, or '' for none. Equal names are one group, also across namespaces.

                            If by or order fails for an instance, that instance waits with ExpressionFailed. Its group is held too, if by still works or the
                            record has its last group.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        maxConcurrent:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            MaxConcurrent is how many members of a group may be in a run or unhealthy: a count, or a percentage of the group that rounds up.
                            The default is 1. If maxGroups is set, there is no limit by default.
                          pattern: ^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a count or a percentage of at least 1,
                              such as 5 or 10%
                            rule: type(self) != int || self >= 1
                        maxGroups:
                          description: MaxGroups is how many groups may have runs
                            at once. By default there is no limit.
                          format: int32
                          minimum: 1
                          type: integer
                        name:
                          description: Name stands for this entry in messages, and
                            in the record's status.groups.
                          maxLength: 63
                          minLength: 1
                          type: string
                        order:
                          description: |-
                            Order gives a whole number. Members with a lower one must be healthy on a target before the others take it. So a primary takes
                            what its replicas run, even if a newer release has come out since. If the orders of two entries contradict each other, the first
                            entry wins.

                            An instance waits only for members of its own wave or an earlier one. If an earlier member is suspended, or is not due for that
                            target, the others do not wait for its upgrade. It must still be healthy. A member whose version cannot be read holds those after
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
                      Waves take a target one after another. An instance is in the first wave that selects it and has room. Instances in none of them go
                      last.

                      Without waves, the first instance to take a target is its canary. It must be healthy on the target for an hour before the others
                      follow. One wave, {name: all}, turns that off. A tenant's request for a fixed time does not wait for the canary. The time for
                      which a canary was down, stopped or scaled to zero does not count. A canary that is paused or deleted makes way for another. One
                      that a person rolls back counts as a failure of the target.

                      A canary that is Inconclusive, or whose health stays unknown, holds the others. If only the arrival of its change is in doubt,
                      that lasts until a person acts, because the next instance would end in the same way. Otherwise one other instance takes its place
                      when its verify.watchFor ends, unless the canary is down by then. If that one shows nothing either, no third follows.

                      While others wait for it, a canary takes no newer release, and no next hop of an upgrade path, until its hour is over. A request
                      does not wait for that. A fix with a deadline waits only while the canary proves a hop on the way to it.
                    items:
                      description: A Wave is a part of the fleet. With neither selector
                        nor size it takes all that is left.
                      properties:
                        approval:
                          description: Approval makes the wave wait until a person
                            approves each target, with rollout approve or in rollout.approve.
                          type: boolean
                        approvalFor:
                          description: |-
                            ApprovalFor asks for approval only of larger changes: Major, or Minor for both minor and major ones. It needs no approval: true. A
                            change of the revision alone then needs no approval.

                            A target can be a patch for some members and need an approval for others. Until those others have proved it, later waves get that
                            target only where it is the smaller change.
                          pattern: ^(?i)\s*(Minor|Major)\s*$
                          type: string
                        haltAfter:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            HaltAfter is how many failures in this wave halt a target: a count, or a percentage of its members that rounds up. The wave's
                            failures then count only towards this number. Without it, they count towards rollout.haltAfter. 200 failures of one target always
                            halt it.
                          pattern: ^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a count or a percentage of at least 1,
                              such as 5 or 10%
                            rule: type(self) != int || self >= 1
                        name:
                          description: Name stands for the wave in approvals, in messages
                            and in the record's status.wave.
                          maxLength: 63
                          minLength: 1
                          type: string
                        selector:
                          description: Selector chooses the members by their labels.
                            A wave with neither selector nor size takes all instances
                            that are left.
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
                          description: |-
                            Size is a count, or a percentage of the fleet that rounds up. The wave keeps its members as the fleet grows. If several instances
                            that it selects share a release line, it includes one of them that can run, even if that exceeds its size.

                            With spread, the wave takes those who come first in their groups, and different groups before more of one. A member keeps its wave
                            through a failover, until the next target. If all members are held, later waves wait for them.
                          pattern: ^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a count or a percentage of at least 1,
                              such as 5 or 10%
                            rule: type(self) != int || self >= 1
                        soak:
                          description: |-
                            Soak is how long the members must run a target, or a newer one, and be healthy before the next wave may take it. By default there
                            is no wait. Health here means the conditions, the running version, the composed resources and the checks. The smoke test counts
                            only in a run. Only ticks check a soak, so a short failure between two ticks is missed.

                            A member that is unhealthy in its soak says UnhealthyInSoak. One whose status is from before the last change of its spec proves
                            nothing and halts nothing. The wave waits for it during its verify.watchFor, and otherwise only if it has no other proof. The wave
                            also waits for a member that a restore has stopped. A member on which a Finally hook has failed may still be drained, so it proves
                            nothing until its failure is cleared.

                            On an upgrade path, a member stays on each hop for this time, and says CanarySoaking. The last wave, a request and a fix with a
                            deadline do not wait for that.

                            The fleet's status.targets[].waves says when a wave goes on without a member, or passes with no proof.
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
                description: |-
                  Schedule says when changes may start. It needs either windows or always.

                  The window must still be open after the backup, when the instance is changed. After a failed attempt, the instance waits for
                  the next window, or for an hour under always.
                properties:
                  always:
                    description: Always lets changes start at any time outside a freeze.
                      Set it in place of windows.
                    type: boolean
                  freezes:
                    description: Freezes stop new changes, never a rollback or a scheduled
                      backup.
                    items:
                      description: A Freeze runs from one date or time until another.
                        Both days are included.
                      properties:
                        from:
                          description: From is the date or the time at which the freeze
                            begins.
                          type: string
                        name:
                          description: Name says what the freeze is for.
                          maxLength: 100
                          type: string
                        until:
                          description: |-
                            Until is the last date of the freeze, or the time at which it ends. Kustomize writes a bare date with T00:00:00Z, so that
                            spelling covers its whole day too. To end at midnight, write "2027-08-01 00:00".
                          type: string
                      required:
                      - from
                      - until
                      type: object
                    maxItems: 200
                    type: array
                  fromInstance:
                    description: |-
                      FromInstance is CEL that gives an instance's own window, which replaces the policy's. An empty result means none. The
                      annotation maintenance.fn.crossplane.io/window goes before it. Separate several windows there with semicolons. An instance
                      has at most 32 of its own. Freezes still apply.

                      Do not read a cloud's maintenanceWindow here, unless you set it on every instance yourself. AWS picks one for an instance
                      that has none, and provider-aws copies it into the spec. The policy's own window would then never apply.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  maxDeferral:
                    description: |-
                      MaxDeferral bounds how long a tenant can put an upgrade off by a suspension, a window of its own, or a request. The time
                      counts from when the instance fell behind. After it, the policy's window applies. Unset, there is no bound.

                      The tenant gets a warning Event when a quarter of the time is left, but at most 7 days ahead. A late warning moves the
                      deadline, so the tenant always has that long to react.

                      An advisory's deadline brings the end forward, to when the last of the policy's windows opens that leaves two hours for the
                      fix. A suspension ends earlier by notice, unless the fix skips Notice. The tenant is warned a quarter of fixWithin ahead,
                      and always gets that long. If the warning comes too late for that window, the command exposure says that the deadline is
                      missed.

                      It overrules a suspension only for an upgrade. Once it has overruled a tenant's own window, settings and tasks use the
                      policy's window too. It never overrules crossplane.io/paused, suspendWhen, suspend on the policy or a freeze.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  minRemaining:
                    description: MinRemaining starts nothing this close to the end
                      of a window. The default is 0.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  notice:
                    description: |-
                      Notice is how long after its announcement an upgrade may start. Unset, none is announced.

                      The announcement also names the settings and the tasks that are due in that window. Those do not wait for the notice period.
                      A window that has only tasks is announced too.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  timeZone:
                    description: TimeZone is the IANA zone of windows, freezes and
                      dates. The default is UTC.
                    type: string
                  windows:
                    description: |-
                      Windows are "[DAYS] HH:MM-HH:MM [ZONE]" or "[DAYS] HH:MM+DURATION [ZONE]". A window includes its start, excludes its end,
                      and belongs to the day on which it starts. Zone abbreviations and cron lines are refused.

                      DAYS is either "[MONTHS] [WEEKDAYS or DATES][OFFSET]" or "every INTERVAL from DATE". Examples are "Mon-Thu", "weekends",
                      "1st,3rd Sun", "last Fri", "day 1-3,15", "last day", "last day-1d", "Nov-Feb Sat" and "every 10d from 2027-01-03". Letter
                      case does not matter. Longer spellings work too, such as "the 15th", "last day of the month", "first Sunday of January" and
                      "every 2 weeks from 3 Jan 2027". One window has one list of months, and either weekdays or dates. Use several windows for
                      other combinations.

                      A month that lacks a date has no window on it, so "day 31" skips April. Days that never come, such as "Feb day 30", are
                      refused. An interval is from 1 to 366 whole days, and opens no window before its date.

                      An offset follows one weekday or "last day", and is at most 31 days either way. It may cross into another month. The months
                      choose the day that it counts from, so "Dec last Fri+7d" opens in January.

                      AWS's form, "DAY:HH:MM-DAY:HH:MM [ZONE]", is in UTC unless it names a zone, whatever timeZone says. It ends when the second
                      day and time next come, so "sun:06:00-sun:05:00" lasts almost a week. "sun:05:00-06:00" names only one day, so it is an
                      ordinary window in timeZone. "Sat 22:00-Sun 04:00" could be either kind, so it must name its zone unless timeZone is UTC.

                      If a clock change skips the start time, the window opens when the skipped hour ends. If a clock change repeats the start
                      time, the window opens only once.

                      A window has at most 256 bytes and lasts at most 31 days. The next window is looked for two years ahead. If it is further
                      away, as "Feb 5th Mon" usually is, the instance waits with WindowClosed and shows no next window.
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
                description: |-
                  Settings are tenants' own values that are applied only in a window. One run applies all that are pending, up to 16 KiB of
                  values. The rest get the next run. Hooks see it with run.kind set to Reconfigure.

                  An edit gets the Event MaintenancePending. Taking it back gets MaintenancePendingCancelled, and calls off a run that has not
                  written yet. An edit after the run has written waits for the next run.

                  A failure halts no other instance, and never counts against a release. Neither does ill health in the watch after new
                  settings. After a rollback, all values of that run are blocked, because nothing tells which one was at fault. The instance
                  is Failed instead if oneWay or onFailure forbids the rollback, or if that fails too.

                  If the API server refuses a value, the record says WriteRejected and quotes the error. If the error names no field, each
                  value is tried alone. A refused value is tried again after a day.

                  A policy with settings watches all its instances, so that the Event comes at once. In a large fleet that takes Crossplane
                  much memory. Narrow it with operations.watchLabels, and the tick answers the other tenants.
                items:
                  description: A Setting is a tenant's own value that reaches the
                    service only in a window.
                  properties:
                    desired:
                      description: |-
                        Desired is CEL for the value that the tenant wants. It may give any JSON value of up to 4 KiB, also a whole map. It sees
                        instance and related, and must not read now. Equal quantities, such as 1024Mi and 1Gi, are the same value, and so are equal
                        durations.

                        Give an optional field its default, as in instance.spec.?memory.orValue('1Gi'). Otherwise the tenant's first value counts as
                        that of a new instance, and waits for nothing. An edit of this expression or its default reaches every instance, with no
                        canary.

                        The record says InvalidSetting if the value is too large or cannot be evaluated. It says so too if the value is null while
                        the field has one, because an Operation cannot remove a field.

                        A value that looks like a secret, by its name or its text, is invalid too. A run stores its values on the record, so keep a
                        password in a Secret. Not every secret can be recognised.

                        A value is also invalid if it adds or removes a key of a map, or an entry of a list with keys. No write of ours could remove
                        that entry, so it could not be rolled back. Give the field x-kubernetes-map-type: atomic in the XRD, or give each key a
                        setting of its own. On a kind without a CRD, the same goes for a change to an entry of any list.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    fieldPath:
                      description: |-
                        FieldPath is the field of the instance that the service follows. Keep it out of Git, which then stays true and needs no
                        ignore rule. No two settings may name overlapping fields.

                        While it is not set, as on a new instance, it gets the desired value at once. That changes nothing in the service, so it
                        needs no window.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    name:
                      description: Name has letters, digits, dots, hyphens and underscores.
                      maxLength: 63
                      minLength: 1
                      type: string
                    oneWay:
                      description: |-
                        OneWay is for a value that cannot go back, such as the size of a disk. It is never rolled back. To refuse a smaller value,
                        use a rule in the XRD. The default is false.
                      type: boolean
                    running:
                      description: |-
                        Running is CEL for the value that the service reports, which shows that a change has arrived. A map must match as a whole,
                        so leave out what the operator adds.

                        Unset, a run is Inconclusive unless its restart shows in a condition or in a workload. The command validate warns of that.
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
                description: |-
                  Suspend stops every write to every instance of the policy, rollbacks too. Not even a pin under version.desired or
                  revision.adopt is written. The default is false.
                type: boolean
              suspendWhen:
                description: |-
                  SuspendWhen leaves an instance alone while one of these is true of it. That also holds its rollback, which an entry of
                  preflight does not. Neither schedule.maxDeferral nor a deadline overrules it.

                  Under version.desired or revision.adopt, the instance is still pinned to what it runs. That changes nothing in the service.
                items:
                  description: A SuspendRule suspends the instances for which its
                    expression is true.
                  properties:
                    expression:
                      description: Expression is CEL that is true while the instance
                        is to be left alone. It sees instance, related and now.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    only:
                      description: Only is Version or Revision, and suspends just
                        the changes of that. Unset, the whole instance is suspended.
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
                description: |-
                  Tasks are run on each instance when they are due, one after another and in its window. Each needs every or when, and exactly
                  one of job, resource and set. Hooks see the run with run.kind set to Task. An instance that is scaled to zero gets no task.

                  A task is never rolled back, and never runs twice for one turn. Neither a suspension nor a cancelled request stops one that
                  has begun. If you remove or rename a task that is running, its run keeps the slot until the Job ends, or else until the
                  timeout.

                  After rollout.haltAfter failures, the task is halted as the target task/NAME. A later success on an instance cancels its
                  failure. Ill health after a task also counts against an upgrade whose watch still lasts.

                  A full history first drops the earlier successful runs of scheduled tasks, so that upgrades stay in it. The run of a request
                  that is still open stays while another can go in its place, because nothing else shows that its task was done. If a record
                  is lost, a task with every is due again, but one that is running is not started twice.
                items:
                  description: A RecurringTask is work that each instance needs again
                    and again. It has one of job, resource and set.
                  properties:
                    backup:
                      description: Backup proves a backup before the task. The policy
                        then needs a backend. The default is false.
                      type: boolean
                    deadline:
                      description: |-
                        Deadline is CEL for the time by which a due task must be done. Such a task goes first in its window, and before the ordinary
                        upgrades of other instances. So give rollout.maxConcurrent room for both.

                        If a tenant's suspension or own window would keep the task past its deadline, the tenant gets the Event
                        MaintenanceDeferralEnding. The task then runs in the policy's last window before the deadline. That overrules the tenant for
                        this task alone, and needs no schedule.maxDeferral. A freeze, a pause and a suspension of the policy still hold it, and a
                        deadline never opens a window.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    every:
                      description: |-
                        Every makes the task due so long after its last run. One that never ran is due in the next window.

                        A weekly task does not creep out of a weekly window. It is due as soon as the window opens that is this long after the one
                        in which it ran, also when the clocks have changed.
                      maxLength: 64
                      pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                      type: string
                    job:
                      description: Job is created once and followed, as that of a
                        hook is. Its template also sees run.task.
                      properties:
                        namespace:
                          description: Namespace of the Job. The default is that of
                            the instance's record.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        spec:
                          description: Spec is the Job's spec. A string in it may
                            hold ${CEL} over instance and target.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - spec
                      type: object
                    name:
                      description: Name has letters, digits, dots, hyphens and underscores.
                        A task with a new name is a new task.
                      maxLength: 63
                      minLength: 1
                      type: string
                    resource:
                      description: Resource is an object of any kind that is created
                        once and followed, as that of a hook is. Its template also
                        sees run.task.
                      properties:
                        apiVersion:
                          description: APIVersion is the kind's group and version,
                            such as apps/v1.
                          maxLength: 317
                          minLength: 1
                          type: string
                        failed:
                          description: Failed is CEL that is true once the object
                            has failed, which ends the wait early. Unset, only the
                            timeout does.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        keep:
                          description: |-
                            Keep leaves the object for good. Set it if deleting the object would undo something that must last, such as a snapshot.

                            By default the object is deleted 7 days after its run. Those days do not begin while the instance is Failed. For that, the object
                            is owned by a Job in its namespace that runs no pod, so Crossplane needs the right to create Jobs. If the cluster refuses that
                            Job, the hook runs all the same, and its object stays.
                          type: boolean
                        kind:
                          description: Kind is the kind's name, such as StatefulSet.
                          maxLength: 63
                          minLength: 1
                          type: string
                        message:
                          description: Message is CEL that reads the object's own
                            words about a failure or a delay.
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
                          description: |-
                            Spec is a template of the object's spec. A string may hold ${CEL}. A string that is exactly one expression takes the type of
                            the result. Its field is left out if that is null or an empty optional. $${ is a literal ${.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        succeeded:
                          description: Succeeded is CEL that is true once the object,
                            which it sees as resource, has done its work.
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
                      description: |-
                        Set writes a field of the instance, so that the service's own operator does the work.

                        Something must then show the work: a when that turns false, or a restart that shows in a condition or in a workload. On
                        request, a when that was false already shows nothing. Give verify.timeout enough time for the status to change, because a
                        when that is still true then fails the task.

                        If nothing shows the work, the run is Inconclusive, and the instance is Failed until the command rollout retry. That accepts
                        the run, and does not repeat it. Such instances keep their slots from this task, as inconclusive upgrades do.
                      properties:
                        fieldPath:
                          description: FieldPath is the field of the instance to write.
                            Keep it out of Git.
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
                      description: |-
                        Timeout is how long the job or the resource may take. A Job is stopped then, and a resource is not. The default is 1h. After
                        set, verify.timeout applies in its place.
                      maxLength: 64
                      pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                      type: string
                    when:
                      description: |-
                        When is CEL that makes the task due while it is true. It must be false after the task. It sees instance, related and now.
                        "false" makes a task that runs only on request.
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
                  Together moves the revision and the version in one write. By default each has a run of its own, so that a failure has one
                  cause. The revision then goes first.
                type: boolean
              verify:
                description: |-
                  Verify says what a healthy instance looks like. All of it must pass before an upgrade and after it. Before an upgrade,
                  composed resources are tried only after the backup, and a check that reads a metric's before is not tried. At the timeout, a
                  run that is unhealthy fails, and one whose health is unknown is Inconclusive. Being unhealthy for less time is not a
                  failure.

                  A required condition that is False is unhealthy. One that is missing or Unknown, or whose observedGeneration is behind,
                  makes the health unknown. Where the conditions repeat a type, they are read as a log, and a later state after the required
                  one is unhealthy.

                  Some conditions count whatever conditions names, if they have changed since the write. Stalled, Error or Degraded turning
                  True is unhealthy, and so is LastAsyncOperation turning False. Reconciling or RollingOut turning True makes the health
                  unknown, and so does AsyncOperation or Updated turning False.

                  A check that is false is unhealthy. It is unknown if the status is stale, or if the check is still true of the old version.
                  A check that cannot be evaluated is unhealthy too. It is unknown if it reads target, because the field with the version may
                  be absent until that has arrived. An entry of composed that matches no resource makes the health unknown.

                  A Deployment, a StatefulSet or a DaemonSet is judged by its counts of pods, whether it is the instance, version.object or a
                  composed resource. It is unhealthy while a pod is missing or not ready, even an extra pod of a rolling update. Its health is
                  unknown while its status is from before its last change, or while all pods are ready but not all are updated. So a rollout
                  that a partition has stopped is not done. A rolling update that still goes on at the timeout is Inconclusive if some new
                  pods are ready and at most a quarter of all are missing. Otherwise it fails.

                  A workload that is meant to have no pods is of unknown health, so it is not upgraded. The same goes for one that has
                  OnDelete, a partition or a pause, and has not just been changed. As composed resources, both are healthy. An instance with
                  spec.replicas set to 0 fails no run by being down, and counts against no release.

                  While an entry of unknownWhen is true, the conditions, the counts, the running version and the checks of objects are not
                  read. An entry that cannot be evaluated makes a healthy instance unknown, and leaves an unhealthy one unhealthy.

                  The smoke test runs before an upgrade, after it once the rest passes, and again after a rollback. Its Job is not created
                  again once a tick has seen it or knows that it was created. Its ttlSecondsAfterFinished is a day by default, and is raised
                  to at least the timeout. Its activeDeadlineSeconds is the timeout by default. A Job that has started, and still runs at the
                  timeout, has failed. If someone deletes the Job before its result is read, the run is Inconclusive.

                  A Job that never starts is no evidence about the release. Pod Security or a quota may refuse its pod, its image may not be
                  pulled, or no node may have room. The smoke test then holds the upgrade or, after the write, leaves the run Inconclusive.
                  The command explain shows the Events that name the cause. A pod counts as started once a tick or a watch has seen it ready,
                  or once it has ended before the Job's deadline. So a pod that hangs in an init container never started, and one that is
                  evicted is a failed test.

                  A restart shows that a change has arrived only if a tick or a WatchOperation sees a condition while it is not True. A
                  lastTransitionTime never shows it, because Crossplane dates Ready anew on each change of the spec. A restart does not count
                  once the run has seen the instance down while it was scaled to zero, or suspended by suspendWhen.

                  The watch after a run reads the conditions, the checks and the running version. It reads composed resources only until the
                  instance's soak ends, because each is a read of its own. It runs no smoke test. Where a restart is to be expected, the
                  instance gets the timeout to recover. That is so after someone has edited its spec, while some of its pods are ready, and
                  while its change has yet to arrive. A workload that is still replacing its pods, with new ones ready, does not count as a
                  failure. If a version followed a revision within that one's watch, ill health counts against both. A fleet of more than 500
                  can notice ill health up to 10 minutes late.
                properties:
                  assumeArrival:
                    description: |-
                      AssumeArrival lets a run succeed although nothing shows that the service has taken the change. Health alone then decides, and the
                      run's note says so. Without it, such a run is Inconclusive.
                    type: boolean
                  checks:
                    description: |-
                      Checks must be true before a change, after it, and during watchFor. They see instance, target, related, metrics and now. Before
                      the change, target is what the instance has.
                    items:
                      description: A Check is a named test of an instance.
                      properties:
                        expression:
                          description: Expression gives true or false.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        name:
                          description: Name stands for the check in messages. Tenants
                            can read it.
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
                    description: |-
                      Composed lists the kinds of composed resources that must be healthy before and after a change. Deployments, StatefulSets and
                      DaemonSets always count.
                    items:
                      description: A ComposedKind is a kind of composed resource to
                        verify.
                      properties:
                        apiVersion:
                          description: APIVersion is the kind's group and version,
                            such as apps/v1.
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
                    maxItems: 32
                    type: array
                  conditions:
                    description: |-
                      Conditions must be True before a run starts and after its change. The default is Ready and Synced. An empty list needs checks. A
                      Deployment, a StatefulSet or a DaemonSet needs neither, because its counts of pods are its health.
                    items:
                      type: string
                    maxItems: 16
                    type: array
                  outage:
                    description: Outage tunes how an outage is told from a bad release,
                      or turns that off.
                    properties:
                      enabled:
                        description: |-
                          Enabled is true by default. With false, all ill health counts against the release.

                          An outage is told by the control group, which is the instances that are in no run and no watch. It leaves out those that are
                          paused, being deleted, suspended by suspendWhen, scaled to zero, Failed, or not yet healthy since they were created. It also
                          leaves out one that its tenant has suspended, while that is not healthy. A fleet whose instances are all in runs at once has
                          no control group.

                          In a fleet of more than three, only a tick fails a verification, because a WatchOperation sees one instance. After an
                          outage, a smoke test that has not passed runs again.
                        type: boolean
                      minimum:
                        description: Minimum is the fewest instances that make an
                          outage. The default is 3.
                        format: int32
                        minimum: 1
                        type: integer
                      share:
                        description: |-
                          Share is the part of the control group's healthy instances that must have turned unhealthy by their conditions. One that has
                          been unhealthy for longer than timeout does not count. The default is 50%.
                        pattern: ^ *([1-9][0-9]?|100) *% *$
                        type: string
                      timeout:
                        description: |-
                          Timeout is when an outage ends at the latest. The runs that it has held up are then Inconclusive, and ill health counts
                          again for all other instances. The default is 6h.
                        maxLength: 64
                        pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                        type: string
                    type: object
                  smokeTest:
                    description: SmokeTest is a Job that must complete before and
                      after an upgrade. So it must be safe to repeat.
                    properties:
                      namespace:
                        description: Namespace of the Job. The default is that of
                          the instance's record.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      spec:
                        description: Spec is the Job's spec. A string in it may hold
                          ${CEL} over instance and target.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - spec
                    type: object
                  stableFor:
                    description: StableFor is how long an instance must stay healthy
                      without a break. The default is 2m.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  timeout:
                    description: Timeout is how long the instance may take to become
                      healthy. The default is 15m.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  unknownWhen:
                    description: |-
                      UnknownWhen lists states that say nothing about a release, such as a wait for a person. While one is true, no run starts, and a
                      verification waits and ends as Inconclusive. They see instance, related and now.
                    items:
                      description: A Check is a named test of an instance.
                      properties:
                        expression:
                          description: Expression gives true or false.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        name:
                          description: Name stands for the check in messages. Tenants
                            can read it.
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
                    description: |-
                      WatchFor is how long after its run ill health counts against a target. The default is 24h, and 0s turns it off. A longer soak
                      extends it. The target has failed if the instance stays unhealthy for stableFor, or turns unhealthy three times in an hour.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                type: object
              version:
                description: |-
                  Version keeps a version field up to date. An upgrade keeps the version's variant, such as -alpine, and its count of numbers.
                  The new version is written as the source spells it.

                  Quote a version that YAML would read as a number. The API server refuses a policy with an unquoted 16.10 or 17. An instance
                  with an unquoted 16.9 is refused too, or held as InvalidVersion. The command validate names each such field and exits 1. The
                  other commands that read files take the value as it was typed, and warn.
                properties:
                  advisories:
                    description: |-
                      Advisories tell which instances are exposed to a known flaw, and give the fix a deadline.

                      An instance is judged by running if that is set, and otherwise by its field. A variant makes no difference, and the
                      instance's suffix is read as a tag's. So 7.2.11-alpine and 7.2.11-2 have a fix that is in 7.2.11, although SemVer puts them
                      before it.

                      A Helm chart is judged by its appVersion, and its fix is a chart whose appVersion has the fix. The source marks a chart if
                      it is helm, oci with chart, or a list with appVersion. So does a fieldPath that ends in chart.version, chart.spec.version or
                      chartVersion, whatever the source is. Any other version is taken for the application's.

                      Where the exposure is unknown, the record of an idle instance says so, unless the cause concerns the whole fleet. The metric
                      maintenance_instances_exposure_unknown counts such instances.

                      A fleet keeps at most 500 advisories, or 256 KiB. Past that, only those are kept that may affect an instance or one of its
                      upgrades, so the command exposure lacks when a fix was verified. If those do not fit either, the worst are kept and the
                      exposure is unknown.
                    properties:
                      expedite:
                        description: |-
                          Expedite hurries a target that fixes an advisory with a deadline. It needs fixWithin.

                          On a path of several hops, only the hop that has the fix is hurried. An earlier hop may pass a calendar's rest. The canary
                          of an earlier hop finishes its soak first, even if Waves is skipped.
                        properties:
                          skip:
                            description: |-
                              Skip names the gates that exposed instances pass on their way to the fix, as in a hotfix.

                              MinimumAge is skipped only for the lowest version with the fix, and not if a version that is old enough has it. After a
                              failed backup the next attempt waits for a window, even if Window is skipped.
                            items:
                              description: A Gate is something that can hold an instance.
                              type: string
                            type: array
                          soak:
                            description: |-
                              Soak is the longest that each wave, or the canary, soaks the fix. The waves keep their order, and each still waits for its
                              members that are not exposed.

                              It applies only while an exposed instance waits for that very target. That instance must not be suspended, need a person, or
                              have a proven fix to take instead. The soak belongs to the target, so instances that are not exposed may get it sooner too.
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
                        description: |-
                          FixWithin is the time from publication to the deadline, for the severities Critical, High, Medium, Low and Unknown. A
                          severity that is left out has no deadline.

                          Exposed instances get their slots before other scheduled upgrades, the earliest deadline first. One whose last attempt came
                          to nothing, as after a failed backup, goes to the back of the queue. The fix also goes before a new revision.

                          The schedule takes no version that would bring in a flaw with a deadline, and the record names that flaw. A hotfix takes it
                          all the same, and so does an instance for which version.desired asks for it.

                          A lesser flaw does not block the fix of a worse one, nor a hop on the path to that fix. A new flaw of Unknown severity
                          counts as High for this. A version that has the fix without the new flaw goes first, unless it has failed.
                        maxProperties: 5
                        type: object
                      ignore:
                        description: Ignore lists advisories that expose nobody.
                        items:
                          description: An IgnoredAdvisory exposes nobody.
                          properties:
                            id:
                              description: |-
                                ID is an advisory's id, one of its aliases, or an id under its upstream. A record that gathers several CVEs under upstream
                                is ignored only if all of them are.
                              minLength: 1
                              type: string
                            reason:
                              description: Reason says why the flaw does not matter
                                to you.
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
                              description: |-
                                Affected says exactly which versions have the flaw, in place of fixed. A range that ends below its start makes the policy
                                invalid.
                              items:
                                description: An AffectedRange runs from introduced
                                  to before fixed, or up to and including lastAffected.
                                  An end that is unset is open.
                                properties:
                                  fixed:
                                    description: Fixed is the first version after
                                      the range.
                                    type: string
                                  introduced:
                                    description: Introduced is the first version with
                                      the flaw. Unset, the range has no lower end.
                                    type: string
                                  lastAffected:
                                    description: LastAffected is the last version
                                      with the flaw, in place of fixed. A range without
                                      any end is open.
                                    type: string
                                  limit:
                                    description: Limit ends the range as fixed does,
                                      without naming a fix.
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
                              description: Chart says that the versions are those
                                of the chart itself. Otherwise a chart is judged by
                                its appVersion.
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
                              description: Published is the date or the time from
                                which the deadline counts.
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
                        description: |-
                          OSV is a package at osv.dev, or at another server with the same API. Its answer is used for source.cacheFor.

                          A record's versions and its SEMVER and ECOSYSTEM ranges are evaluated as the OSV schema says. Withdrawn records are left
                          out. The severity is the database's own word, or else that of the CVSS 3 or 4 vector.

                          SEMVER ranges are in the order of SemVer 2. ECOSYSTEM ranges are in the order of our own versions, where revision 0 is the
                          bare version. So 7.2.11 has a fix that is in 7.2.11-r0.

                          In a few cases we are more careful than the schema. The exposure is unknown where a bound is a commit or no version at all,
                          or where only one side counts by years. It is also unknown where a suffix has two readings: to Bitnami 4.6.0-1 follows
                          4.6.0, and to SemVer it comes before. A fix such as 1.5.2-hotfix1 follows its release, so 1.5.2 is exposed. So is a version
                          at which one range begins and another is fixed, in whichever order they are listed.

                          At most 20 pages of 32 MiB are read, and past that the exposure is unknown. A tick waits 5 seconds, and a later one gets the
                          answer. A record with more than 100 ranges leaves the exposure unknown until you list or ignore it.
                        properties:
                          ecosystem:
                            description: Ecosystem is OSV's name for it, such as Bitnami.
                              Letter case matters.
                            maxLength: 256
                            minLength: 1
                            type: string
                          package:
                            description: Package is its name in that ecosystem, such
                              as redis. Letter case matters.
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
                    description: |-
                      Allow is the highest part that may change: Patch, Minor or Major. The default is the value of step. Without step it is
                      Patch, or Major if desired is set.

                      A version of two numbers, such as PostgreSQL's 16.4, has no patch part. Under Patch only its counters can move, and without
                      any its record says NotAllowed.
                    pattern: ^(?i)\s*(Patch|Minor|Major)\s*$
                    type: string
                  constraint:
                    description: Constraint is a semver range that the numbers of
                      a target must meet, such as "<8".
                    maxLength: 512
                    type: string
                  desired:
                    description: |-
                      Desired is CEL that gives the version, or the release line, that Git asks for. The schedule takes no other, except for the
                      hops of a path. fieldPath must then be another field, which is not in Git.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  endOfLife:
                    description: EndOfLife marks and warns the instances whose release
                      cycle loses its support.
                    properties:
                      dates:
                        description: Dates are your own. They count ahead of the product's.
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
                              description: Date is the first day without support,
                                such as 2027-06-30.
                              type: string
                          required:
                          - cycle
                          - date
                          type: object
                        maxItems: 200
                        type: array
                      product:
                        description: |-
                          Product is the product's name at endoflife.date, such as redis. That site is asked twice a day. While it cannot be read, the
                          stored dates are used, and the fleet has status.endOfLifeError.
                        maxLength: 100
                        type: string
                      url:
                        description: URL is that of a mirror of endoflife.date. The
                          default is https://endoflife.date.
                        maxLength: 2048
                        type: string
                      warnBefore:
                        description: WarnBefore is how long ahead of the date an instance
                          gets news, and status.endOfLife on its record. The default
                          is 90d.
                        maxLength: 64
                        pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set product, dates or both
                      rule: has(self.product) || has(self.dates)
                  exclude:
                    description: |-
                      Exclude lists versions that are never chosen. "7.2.5" covers its variants and rebuilds, "7.2" the whole line, and
                      "7.2.5-alpine" one variant.
                    items:
                      type: string
                    maxItems: 500
                    type: array
                  fieldPath:
                    description: |-
                      FieldPath is the field that holds the version, such as spec.version, spec.containers[name=db].image or
                      metadata.labels[example.org/release].

                      Its value may be text, a whole number or an image. For an enum, list its values in source.list. A whole number needs allow
                      or step set to Major.

                      An image with a digest gets the new tag with its own digest, and a rollback restores both. Only source.oci can give a
                      digest. Each is fetched once and stored on the fleet, so that all waves get the same image. Without the new digest, the
                      instance waits with DigestUnknown.

                      In a list, [name=db] chooses the entry whose name is db, and only that entry's field changes. An instance without exactly
                      one such entry is held. If the kind's schema does not give the list keys with x-kubernetes-list-type: map, the API server
                      treats it as one value. We then send it whole, and become the owner of all of it.

                      If you change fieldPath or object, a run that has written keeps its field, also for its rollback. A run that has not written
                      is called off.
                    maxLength: 512
                    minLength: 1
                    type: string
                  minimumAge:
                    description: |-
                      MinimumAge is how old a version must be. The default is 0.

                      Its age counts from the source's date, or from when the fleet first listed it if there is no date. For a chart the earlier
                      of the two counts, so an index that is rebuilt does not make it wait again.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  object:
                    description: |-
                      Object names the entry of related that has the field. Unset, the instance has it.

                      The version and the annotation that marks our write then go to that object, and the Composition must keep the value that it
                      finds there. While the object is missing, a run waits until its deadline.

                      Its conditions count wherever the instance's do, also for a change of the revision. So it must have those in
                      verify.conditions, unless it is a workload and the policy names none.

                      The guard against concurrent changes covers that object, and not the instance. So suspending the instance in the second
                      before the write can come too late.
                    type: string
                  onRequestOnly:
                    description: OnRequestOnly moves the version only for tenants'
                      requests and hotfixes. The default is false.
                    type: boolean
                  parts:
                    description: |-
                      Parts is how many numbers a full version has. A shorter version then counts as the start of its line: with 3, 7.2 moves to
                      the highest 7.2.x.
                    format: int32
                    maximum: 6
                    minimum: 2
                    type: integer
                  pattern:
                    description: |-
                      Pattern is a regular expression in Go's syntax, for a spelling that is not built in. It replaces the built-in rules, and
                      must match the whole version.

                      The groups major, minor and patch are the numbers, and only major is required. The group build is a counter that is compared
                      after them. A version whose group prerelease is not empty is a prerelease. The group variant must stay the same. Text
                      outside these groups may change freely, and the highest such text is chosen.

                      A remote source's versions that do not match are ignored, and those in source.list are refused. An instance that does not
                      match is held as InvalidVersion, and the others go on. The target of the command rollback needs the version's whole
                      spelling.

                      Without a pattern, a version has at most 128 bytes and 6 numbers. Dots, underscores or the dashes of a date join the
                      numbers, as in RELEASE.2024-05-10T01-41-38Z.

                      A counter may follow the numbers, as in 7.2.4-r10, 11.2.2-security-01, 17.0.6_10, 2022-CU14, 16.4-2 and Percona's
                      8.0.36-28.1. It may rise under any allow, and that is never a minor or a major change. The words r, rev, p, pl, patch, post,
                      hotfix, sp, u, gdr and rds count builds. They are interchangeable, so p9 is below r10, and a version without one is the
                      first build. The words gke, eksbuild, k3s, k0s, rke2r, rancher, vmware, ls, ce, ee and build are vendors' counters, whose
                      word must stay. Any other suffix, such as alpine3.19, arm32v6 or aws, must stay as it is.

                      Aurora's 8.0.mysql_aurora.3.10.1 has a major, a minor and a patch of its own. Its 3.04 to 3.10 is a minor change, for allow,
                      step, upTo, approvalFor and rollbacks alike. In stops and exclude, 8.0.mysql_aurora.3.10 covers all of Aurora's 3.10.
                    maxLength: 512
                    type: string
                  prereleases:
                    description: |-
                      Prereleases lets versions such as 8.0.0-rc9, 8.0.0-beta.2, 8.0.0.M1 and 8.0.0-SNAPSHOT be chosen. Each is lower than its
                      release. The default is false.
                    type: boolean
                  repositories:
                    description: |-
                      Repositories are those whose images have the source's versions as their tags, such as mirrors. That of source.oci always
                      counts. With neither, every repository counts.

                      An instance with an image of any other repository waits with OtherRepository, and no hotfix or request moves it. Name each
                      mirror, even one with the same path. A mirror must hold the same images, with the same digests. redis and
                      docker.io/library/redis are one repository.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  running:
                    description: |-
                      Running is CEL that gives the version that the service reports. A lower version is never chosen.

                      A run succeeds only once the service reports the target or something higher. Until then its health is unknown. Only the
                      numbers that both have are compared, so 6.2.6 counts for 6.2. A rollback is done only once the reported version is back.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  source:
                    description: |-
                      Source lists the versions that exist. It has exactly one of list, oci and helm. While it is down, runs in flight go on and
                      nothing new starts.

                      A source has 5 minutes to return its whole list, but a tick waits only 20 seconds. A slower source counts as down until its
                      first list is complete. After that, ticks use the last list while the next one is read. A list from such a slow source is
                      used for at least 5 minutes, even by hotfixes.
                    properties:
                      cacheFor:
                        description: |-
                          CacheFor is how long an answer of the source, or of advisories.osv, is used. The default is 15m. A failure of the source is
                          remembered for a minute, and an HTTP 429 for its Retry-After.
                        maxLength: 64
                        pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                        type: string
                      helm:
                        description: |-
                          Helm takes a chart's versions, and their appVersion, from a repository's index. Its dates are when an entry was indexed.

                          A deprecated version is taken like any other, and the record and the command versions say that it is deprecated. Use exclude
                          to keep it out.
                        properties:
                          chart:
                            description: Chart is the chart's name in the index.
                            minLength: 1
                            type: string
                          url:
                            description: URL is the address of the chart repository.
                            minLength: 1
                            type: string
                        required:
                        - chart
                        - url
                        type: object
                      list:
                        description: List names the versions in the policy itself.
                        items:
                          description: A ListedVersion is one entry of an inline source.
                          properties:
                            appVersion:
                              description: AppVersion makes the list one of a chart's
                                versions. Advisories judge a chart by it.
                              maxLength: 128
                              type: string
                            released:
                              description: Released is the date or the time from which
                                minimumAge counts.
                              type: string
                            version:
                              description: Version is spelled as it is to be written.
                                Quote one that YAML would read as a number.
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
                        description: OCI takes the tags of a repository in a registry.
                        properties:
                          chart:
                            description: |-
                              Chart reads the tags as Helm does. The tag 104.1.1_up57.0.3 is written as 104.1.1+up57.0.3, and a tag that is not strict
                              semver is left out. The default is false.

                              For advisories, the registry is asked for the appVersion once for each chart that an instance has, and for that instance's
                              10 highest upgrades. Each counts as a pull. A chart without one is asked again after cacheFor.
                            type: boolean
                          plainHTTP:
                            description: PlainHTTP talks to the registry without TLS.
                              The default is false.
                            type: boolean
                          repository:
                            description: Repository is the image's name without a
                              tag, such as docker.io/library/redis.
                            minLength: 1
                            type: string
                        required:
                        - repository
                        type: object
                      secretRef:
                        description: |-
                          SecretRef names a Secret with a username and a password, a token, or a .dockerconfigjson.

                          It is read anew for each Operation, but the function does not renew it. Where a token expires, as Amazon ECR's does after 12
                          hours, have a CronJob or a secrets operator write a fresh one into the Secret.
                        properties:
                          name:
                            description: Name is the Secret's name.
                            minLength: 1
                            type: string
                          namespace:
                            description: Namespace is the Secret's namespace.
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
                    description: |-
                      Step is Minor or Major. No upgrade skips a release line of that size, not even one that the source lacks.

                      With step Minor and allow Major, an instance leaves a major version from the last minor one in the source, even an excluded
                      one. It enters the next at minor 0.

                      A later wave may take more hops than its route has, because it takes what the earlier waves have proven so far.
                    pattern: ^(?i)\s*(Minor|Major)\s*$
                    type: string
                  stops:
                    description: |-
                      Stops are versions or lines, such as "7.17", that no upgrade from below passes. An instance goes to the highest version of
                      the stop first.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                  upTo:
                    description: |-
                      UpTo caps the target: for each release line, at the version named here. A release line is all that allow can reach, so under
                      Major the highest cap counts. A line without a cap stays, so an empty list holds every instance. The command promote prints
                      an empty list if no version has soaked.
                    items:
                      type: string
                    maxItems: 500
                    type: array
                  when:
                    description: |-
                      When is CEL that must be true for an upgrade to be made. It sees instance, related, and the texts current and candidate.
                      This keeps a node pool at or below its control plane: semver(candidate, true).compareTo(semver(related.plane.status.version,
                      true)) <= 0

                      semver is Kubernetes' function. Its second argument lets it accept a leading v and missing parts. It ignores what follows a
                      plus sign, and fails on a spelling such as Aurora's.

                      The expression is tried on the 200 nearest versions. A version that a remote source lists for the first time is tried one
                      tick later. A forecast route applies it to the first hop only, because it cannot know the instance's later status.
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
