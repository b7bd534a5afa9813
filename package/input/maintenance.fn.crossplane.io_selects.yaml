---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: selects.maintenance.fn.crossplane.io
spec:
  group: maintenance.fn.crossplane.io
  names:
    kind: Select
    listKind: SelectList
    plural: selects
    singular: select
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Select starts a pipeline: it reads a policy's instances and their records.

          With request, it makes the Operation a one-off request, such as a hotfix, a rollback or a restore.
          The CLI writes such Operations. With -o yaml, its commands print them for you to keep in Git.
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
          missingRights:
            description: |-
              MissingRights are those that the policy needs and Crossplane lacks. No upgrade is made while there are any.
              The chart's Operations keep this list. Do not set it yourself.
            items:
              description: A Right is what Crossplane may do with a kind.
              properties:
                apiVersion:
                  description: APIVersion is the kind's group and version, such as
                    apps/v1.
                  maxLength: 317
                  minLength: 1
                  type: string
                kind:
                  description: Kind is the kind's name, such as StatefulSet.
                  maxLength: 63
                  minLength: 1
                  type: string
                plural:
                  description: Plural is the kind's name in RBAC, where that is not
                    the usual English plural.
                  pattern: ^[a-z][a-z0-9-]{0,62}$
                  type: string
                verbs:
                  description: Verbs are those of RBAC, such as get, list and watch.
                  items:
                    type: string
                  type: array
              required:
              - apiVersion
              - kind
              - verbs
              type: object
            type: array
          ownSteps:
            description: |-
              OwnSteps is a digest of those steps of the policy's spec.operations that the pipeline has.
              The chart and kubectl maintenance init write it. Do not set it yourself.
            type: string
          policy:
            description: Policy is the name of the MaintenancePolicy.
            type: string
          request:
            description: |-
              Request is a one-off request. The Operation stores it on the policy's fleet, and does nothing else.
              The policy's ticks then carry it out.
            properties:
              by:
                description: By is who asked for it, as the API server knows them.
                  A request in Git has none.
                type: string
              cancel:
                description: |-
                  Cancel ends the request of this name. Runs that have not changed their instance are called off, and the others are verified as
                  usual.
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
              hotfix:
                description: |-
                  Hotfix rolls out a fix now. The Operation reads the version source afresh, stores the request on the fleet, and grants the first
                  slots. The next tick starts those runs. The Operation's status.pipeline counts the instances that are covered or left out, and
                  names up to 500 of each group.

                  An instance whose rollback had already failed is not rolled back to the same version again.
                properties:
                  revision:
                    description: Revision is a revision's name, or its value of the
                      policy's revision.pinLabel. It stands in place of versions.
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
                    description: Versions has one fixed version for each release line.
                      Each instance keeps its variant.
                    items:
                      type: string
                    type: array
                type: object
              instances:
                description: Instances narrows them to those named, each as "namespace/name".
                items:
                  type: string
                type: array
              name:
                description: Name identifies the request. Storing the same one twice
                  does nothing. A different request needs a new name.
                type: string
              reason:
                description: Reason goes into the history of each record, with the
                  gates that were skipped.
                type: string
              reconfigure:
                description: Reconfigure applies the settings that are pending when
                  the request is stored. It waits for no window.
                type: object
              rehearse:
                description: Rehearse tries a version on restored copies of the instances,
                  and changes none of them.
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
                    description: Confirm must be the instance's name where the restore
                      overwrites data.
                    type: string
                type: object
              rollback:
                description: |-
                  Rollback undoes the last upgrade of each instance that the request covers. It ignores windows, freezes, halts and health. It takes
                  a slot, and respects suspensions.
                properties:
                  confirm:
                    description: Confirm lets it go back to another release line,
                      which may be unable to read the data. Such a rollback takes
                      a backup first.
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
                description: Selector narrows the policy's instances by their labels.
                  A request that covers no instance is stored all the same.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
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
              task:
                description: Task runs one task once on each instance that the request
                  covers, due or not. It waits for no window.
                properties:
                  name:
                    description: Name is that of one of the policy's tasks.
                    type: string
                required:
                - name
                type: object
            required:
            - name
            type: object
          skipIdle:
            description: SkipIdle has no effect. Stored Operations may still have
              it.
            type: boolean
        required:
        - policy
        type: object
    served: true
    storage: true
