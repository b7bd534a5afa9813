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
        description: 'Select starts a pipeline: it reads a policy''s instances and
          their records.'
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
            description: MissingRights are those that the policy needs and Crossplane
              lacks. No upgrade is made while there are any.
            items:
              description: A Right is what Crossplane may do with a kind.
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
                  description: Plural is the kind's name in RBAC, where that is not
                    the usual English plural.
                  pattern: ^[a-z][a-z0-9-]{0,62}$
                  type: string
                verbs:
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
            description: OwnSteps is a digest of the steps of spec.operations that
              the pipeline has.
            type: string
          policy:
            description: Policy is the name of the MaintenancePolicy.
            type: string
          request:
            description: Request makes the Operation store this on the fleet, and
              do nothing else.
            properties:
              by:
                description: By is who asked for it, as the API server knows them.
                  A request in Git has none.
                type: string
              cancel:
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
                  Expires is the time after which the request starts nothing. It is
                  absolute, so that an Operation which GitOps creates again stays inert.
                type: string
              hotfix:
                description: A Hotfix names a revision, or one fixed version per release
                  line.
                properties:
                  revision:
                    description: Revision is a revision's name, or a value of the
                      policy's pinLabel.
                    type: string
                  soak:
                    description: Soak is the longest that each wave soaks the fix.
                    maxLength: 64
                    pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                    type: string
                  unchanged:
                    additionalProperties:
                      type: string
                    description: |-
                      Unchanged limits the hotfix to instances for which the revision changes nothing. It maps up to 5,000 of them, each as
                      "namespace/name", to the fingerprint of the composite that was rendered. An empty map is refused.
                      The fleet drops the map once the request has ended.
                    type: object
                  versions:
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
                  does nothing.
                type: string
              reason:
                description: Reason goes into the history of each record.
                type: string
              reconfigure:
                description: A ReconfigureRequest applies the settings that are pending
                  when it is stored. It waits for no window.
                type: object
              rehearse:
                description: A RehearseRequest rehearses instances, and changes none.
                properties:
                  version:
                    description: Version is a version, or a release line such as 16.
                      Unset, the backups are only restored.
                    type: string
                type: object
              restore:
                description: A RestoreRequest restores one instance.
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
                description: A RollbackRequest undoes the last upgrade of each instance
                  that it covers.
                properties:
                  confirm:
                    description: Confirm lets it go back to another release line,
                      which may be unable to read the data. Such a rollback takes
                      a backup first.
                    type: boolean
                  target:
                    description: Target limits it to the instances that took this
                      version or revision.
                    type: string
                type: object
              selector:
                description: Selector narrows the policy's instances.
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
                  Skip names gates, such as Window, Freeze, Notice or Waves. An unknown name is refused with a list of them all.
                  A hotfix that names failed instances may also skip Halt. An unchanged hotfix has the mark Unchanged here.
                items:
                  description: A Gate is something that can hold an instance.
                  type: string
                type: array
              task:
                description: A TaskRequest runs one task once on each instance that
                  it covers, due or not. It waits for no window.
                properties:
                  name:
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
