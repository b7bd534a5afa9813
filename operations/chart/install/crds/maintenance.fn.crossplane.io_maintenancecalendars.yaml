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
            description: |-
              Spec only ever adds holds. An edit takes effect with the next tick, also in a large fleet that is idle.

              Calendars bind from about a minute after the installation, and Operations in Git need no change for them. If they can no longer be
              read, a policy that one has bound starts no planned run. Nor does a policy that is new, renamed or has lost its fleet in that
              time, if another fleet names a calendar. If none does, that policy works as if there were no calendars.
            properties:
              freezes:
                description: |-
                  Freezes are spans in which no planned run starts. They are written as in a policy's schedule.freezes, and include both their days.
                  They never stop a rollback, a restore or a scheduled backup.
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
              instanceSelector:
                description: |-
                  InstanceSelector chooses among the instances of those policies, by their labels. Unset, it chooses all. A tenant who can change
                  those labels can leave the calendar.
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
                  it chooses all. At most 32 calendars may select one policy.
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
                description: |-
                  Rest is the least time between two windows in which an instance is changed, by any policy. It is at most 366d, and by default
                  there is none. Of several calendars, the longest rest applies.

                  It counts from the end of the last run that changed the instance. Upgrades, settings, tasks, rollbacks and restores all count, and
                  a change by someone else does not. It is read from the records, so an instance whose record is lost has no rest until its next
                  change.

                  Other work that is due may join a change in its window, for at most 12 hours. Without windows, it may join for one hour. A second
                  upgrade of the same field never joins, and neither does a second run of the same task. So each major version of a path has its own
                  window, and a task runs no more often than the rest allows.

                  A fix with a security deadline passes the rest, and so do a tenant's own request and settings. A task passes it only if it would
                  otherwise miss its deadline. A hop on the path to a fix passes it if, at one hop for each rest, the fix would come after its
                  deadline. Other work may join those runs too. It can then come before the date that its record gave, but never before its notice
                  is over.

                  A wave that has other proof goes on without a member that rests. It waits for one that passes the rest.

                  Where two policies change one instance in different windows, they take turns. A policy that only observes gets no turn. An
                  instance never ends its rest if another policy keeps changing it in other windows. That happens if no calendar gives that policy a
                  rest, or if its changes pass the rest. Give both policies one window, so that their work can join.
                maxLength: 64
                pattern: ^\s*(0|([0-9]*\.?[0-9]+\s*[a-zA-Zµ]+\s*)+)\s*$
                type: string
              spread:
                description: |-
                  Spread divides the instances of all those policies into groups. Two planned runs never overlap in one group, however late a write
                  lands. That has these limits.

                  A rollback, a restore and a run that skips Spread start at once. They keep the others waiting, and call off a run that has not
                  written yet. A change by someone else does the same.

                  Runs that began before their policies had read the calendar may overlap. Of those, each one that has not written yet is called
                  off. A start that is on its way when its fleet is deleted still lands, perhaps beside another run. It is called off before it
                  writes.

                  A policy whose tick stops in the middle of a run keeps that group, and the fleets that wait for it say RolloutStalled. A run whose
                  policy is deleted or renamed keeps its group only until its deadline, unless a policy has taken it over by then.
                items:
                  description: A CalendarSpread is one way to divide the instances
                    of several policies, such as by tenant.
                  properties:
                    by:
                      description: |-
                        By gives the name of an instance's group, or '' for none. It reads only instance. A cluster-scoped instance has an empty
                        namespace. If it fails for an instance, that instance waits with ExpressionFailed.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    name:
                      description: Name stands for this entry in messages. Tenants
                        can read it.
                      maxLength: 63
                      minLength: 1
                      type: string
                    order:
                      description: |-
                        Order names policies, the first to go first. One that is not named waits for none of them, but still takes its turn. A name that
                        is no policy is ignored. If two orders contradict each other, the calendar whose name sorts first wins. The command validate finds
                        both mistakes.

                        A policy waits for an earlier one only while that has something due for the group in this window. That includes work which waits
                        for a slot, a canary or a wave. It leaves out work in another window, and work that needs a person.

                        The later policy goes first if the earlier one's upgrade has failed, is halted or is suspended, or if its tenant has asked for a
                        fixed time or for now. It goes first if a security fix or a task has a deadline that no later window would keep. Without windows,
                        that holds for the last 14 hours. It also goes first once it has waited for 14 days, or if it has lost a window by waiting and all
                        that is ahead of it has come due since.

                        The order is not kept if the earlier policy's tick has not run for 15 to 30 minutes, or has not read an edit within 5 minutes. Nor
                        is it kept for groups that the earlier policy's fleet cannot list. That lists the soonest groups with work: about 19,000 with one
                        date, or 2,000 with a date each.

                        A later policy without windows also goes first while the earlier one's work waits for a canary or a wave. That applies only until
                        the earlier one's first tick after its window has opened, or after a freeze has ended.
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
