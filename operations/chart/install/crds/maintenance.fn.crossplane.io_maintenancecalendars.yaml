---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: maintenancecalendars.maintenance.fn.crossplane.io
spec:
  group: maintenance.fn.crossplane.io
  names:
    categories:
    - maintenance
    kind: MaintenanceCalendar
    listKind: MaintenanceCalendarList
    plural: maintenancecalendars
    shortNames:
    - mcal
    singular: maintenancecalendar
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.rest
      name: Rest
      type: string
    - jsonPath: .spec.timeZone
      name: Time zone
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A MaintenanceCalendar adds freezes, a rest and groups to several
          policies. There may be many, and each one binds.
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
            description: CalendarSpec only ever adds holds.
            properties:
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
              instanceSelector:
                description: InstanceSelector chooses among the instances of those
                  policies. Unset, it chooses all.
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
              policySelector:
                description: PolicySelector chooses policies by their labels. Unset,
                  it chooses all.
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
              rest:
                description: Rest is the least time between two windows in which an
                  instance is changed, by any policy. It is at most 366d.
                maxLength: 64
                pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                type: string
              spread:
                description: Spread divides the instances of all those policies into
                  groups. A group has one run at a time.
                items:
                  description: A CalendarSpread is one way to divide the instances
                    of several policies, such as by tenant.
                  properties:
                    by:
                      description: By gives the name of an instance's group, or ''
                        for none. It reads only instance.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                    order:
                      description: Order names policies, the first to go first. One
                        that is not named waits for none of them.
                      items:
                        maxLength: 100
                        type: string
                      maxItems: 64
                      type: array
                  required:
                  - by
                  - name
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              timeZone:
                description: TimeZone is the IANA zone of the freezes. The default
                  is UTC.
                maxLength: 64
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a calendar's name has at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources: {}
