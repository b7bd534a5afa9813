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
          A MaintenanceOutbox holds how far each receiver has come with a policy's news. It is
          named after its policy. Only Notify writes it, so that it never races with a tick.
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
            description: |-
              OutboxStatus is atomic, so that each Operation replaces it whole and
              managedFields does not grow.
            properties:
              message:
                description: Message names a receiver that cannot be reached.
                type: string
              pending:
                description: Pending is the sum over the receivers.
                format: int32
                type: integer
              queue:
                description: Queue is the ids of the news, of 12 characters each,
                  in the order in which they were first seen.
                type: string
              receivers:
                items:
                  description: ReceiverStatus is how far one receiver has come.
                  properties:
                    delivered:
                      description: Delivered counts pieces of news, Errors failed
                        attempts, and Dropped news that a full queue pushed out.
                      format: int64
                      type: integer
                    dropped:
                      format: int64
                      type: integer
                    error:
                      description: Error is why the last attempt failed, Strikes how
                        many did in a row, and RetryAt when the next is due.
                      type: string
                    errors:
                      format: int64
                      type: integer
                    failed:
                      description: Failed counts the pieces in the message that failed.
                      format: int32
                      type: integer
                    lastRefusal:
                      type: string
                    lastSentAt:
                      format: date-time
                      type: string
                    maxBytes:
                      description: MaxBytes is the size to which its messages are
                        kept since it refused a larger one. Unset, that is 60 KiB.
                      format: int32
                      type: integer
                    name:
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
                      description: Refused counts the pieces that it refused while
                        it took others. They are not sent again. LastRefusal names
                        the last one.
                      format: int64
                      type: integer
                    retryAt:
                      format: date-time
                      type: string
                    strikes:
                      format: int32
                      type: integer
                    summary:
                      description: Summary is set for a receiver that gets one.
                      properties:
                        dueAt:
                          description: DueAt is the time of the next one. It stays
                            in the past while that one has not arrived.
                          format: date-time
                          type: string
                        from:
                          description: From is where the period of the next one begins.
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
