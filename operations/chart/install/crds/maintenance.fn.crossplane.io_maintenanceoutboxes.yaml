---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: maintenanceoutboxes.maintenance.fn.crossplane.io
spec:
  group: maintenance.fn.crossplane.io
  names:
    categories:
    - maintenance
    kind: MaintenanceOutbox
    listKind: MaintenanceOutboxList
    plural: maintenanceoutboxes
    shortNames:
    - mout
    singular: maintenanceoutbox
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.pending
      name: Pending
      type: integer
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A MaintenanceOutbox holds how far each receiver has come with a policy's news. It is named after its policy. Only the step Notify
          writes it, so that it never races with a tick.

          A new outbox starts with the last hour's news, and with its counters at 0. A new receiver gets only news from after it was added.
          A piece is sent again if the receiver did not answer in time, or if the outbox could not be written afterwards.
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
          status:
            description: Status is the state of the deliveries.
            properties:
              message:
                description: Message names a receiver that cannot be reached.
                type: string
              pending:
                description: Pending is the sum of the pieces that the receivers have
                  yet to get.
                format: int32
                type: integer
              queue:
                description: |-
                  Queue is the ids of the news, of 12 characters each, in the order in which they were first seen. Past 80,000 pieces, the oldest
                  are dropped.
                type: string
              receivers:
                description: Receivers has an entry for each receiver of the policy.
                items:
                  description: ReceiverStatus is how far one receiver has come.
                  properties:
                    delivered:
                      description: Delivered counts the pieces that it has taken.
                      format: int64
                      type: integer
                    dropped:
                      description: Dropped counts the pieces that a full queue pushed
                        out.
                      format: int64
                      type: integer
                    error:
                      description: Error is why the last attempt failed.
                      type: string
                    errors:
                      description: Errors counts the attempts that failed.
                      format: int64
                      type: integer
                    failed:
                      description: |-
                        Failed counts the pieces in the message that failed. That message is sent again ahead of newer news, with those of its pieces that
                        still exist. Its id stands for its pieces.
                      format: int32
                      type: integer
                    lastRefusal:
                      description: LastRefusal names the last piece that was given
                        up.
                      type: string
                    lastSentAt:
                      description: LastSentAt is when it last took a message.
                      format: date-time
                      type: string
                    maxBytes:
                      description: |-
                        MaxBytes is the size to which its messages are kept since it answered 413. Such a message is halved and sent again at once, until
                        it fits. Unset, the size is 60 KiB.
                      format: int32
                      type: integer
                    name:
                      description: Name is the receiver's name in the policy.
                      type: string
                    next:
                      description: Next is its place in the queue.
                      format: int32
                      type: integer
                    note:
                      description: Note says why maxBytes is set.
                      type: string
                    pending:
                      description: Pending counts the news that it has yet to get.
                      format: int32
                      type: integer
                    refused:
                      description: |-
                        Refused counts the pieces that it refused while it took others. They are not sent again.

                        A refused message is halved until the piece is found, and a later piece is sent ahead of it. If the receiver takes that one and
                        refuses the first again, the first is given up. The later piece is tried at once after 400, 406, 409, 415, 422, or 413 to a single
                        piece. After 403, 500 or 501 it is tried after 3 failures in a row. After any other answer, or none, all news waits. A receiver
                        that takes nothing keeps all its news.
                      format: int64
                      type: integer
                    retryAt:
                      description: RetryAt is when the next attempt is due.
                      format: date-time
                      type: string
                    strikes:
                      description: Strikes counts the attempts that have failed in
                        a row.
                      format: int32
                      type: integer
                    summary:
                      description: Summary is set for a receiver that gets one.
                      properties:
                        dueAt:
                          description: |-
                            DueAt is the time of the next Summary. It stays in the past while that one has not arrived. A Summary has a message to itself. A
                            repeat has the same id, but is written anew from the records.

                            If the day or the time is changed, the next one comes at the first new time that is more than three and a half days after the
                            last. For a new receiver or a new outbox it comes at the next time, or at once if that time was within the last hour. It then
                            covers a week.
                          format: date-time
                          type: string
                        from:
                          description: |-
                            From is where the period of the next one begins. That is where the last one that arrived has ended, so it also covers a Summary
                            that the receiver refused.
                          format: date-time
                          type: string
                        lastDueAt:
                          description: LastDueAt is the time of the last one that
                            has arrived.
                          format: date-time
                          type: string
                      required:
                      - dueAt
                      - from
                      type: object
                  required:
                  - name
                  type: object
                type: array
              since:
                description: Since is the time before which no news joins the queue.
                format: date-time
                type: string
            type: object
            x-kubernetes-map-type: atomic
        type: object
    served: true
    storage: true
    subresources: {}
