# Replaces AppCat's maintenance CronJobs for Redis, with the claims unchanged.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: vshn-redis
spec:
  operations: {}
  instances:
    apiVersion: vshn.appcat.vshn.io/v1
    kind: VSHNRedis
    plural: vshnredis
  related:
    - name: switches
      apiVersion: v1
      kind: ConfigMap
      namespace: "'syn-appcat-control'"
      objectName: "'maintenance-config'"
    - name: release
      apiVersion: helm.crossplane.io/v1beta1
      kind: Release
      where: resource.spec.forProvider.namespace == instance.?status.instanceNamespace.orValue('')
  suspendWhen:
    - reason: spec.parameters.instances is 0
      expression: instance.spec.?parameters.instances.orValue(1) == 0
    - reason: pinImageTag is set
      only: Version
      expression: instance.spec.?parameters.maintenance.pinImageTag.orValue('') != ''
    - reason: disableServiceMaint is set in maintenance-config
      only: Version
      expression: >-
        related.?switches.data[?'vshn-redis.disableServiceMaint'].orValue('') in ['1', 't', 'T', 'true', 'True', 'TRUE']
    - reason: disableAppcatRelease is set
      only: Revision
      expression: instance.spec.?parameters.maintenance.disableAppcatRelease.orValue(false)
    - reason: disableAppcatRelease is set in maintenance-config
      only: Revision
      expression: >-
        related.?switches.data[?'vshn-redis.disableAppcatRelease'].orValue('') in ['1', 't', 'T', 'true', 'True', 'TRUE']
  schedule:
    # For a claim that has no day or no time yet.
    windows: ["Sun-Thu 21:00-05:00"]
    # The day and the time each fall back on the status. AppCat's slot has no end; this one lasts four hours.
    fromInstance: >-
      [['dayOfWeek', 'timeOfDay'].map(field, [
        instance.spec.?parameters.maintenance[?field].orValue(''),
        instance.?status.schedules.maintenance[?field].orValue('')
      ].filter(value, value != '')[?0].orValue(''))]
      .map(slot, '' in slot ? '' : slot[0] + ' ' + slot[1].split(':').slice(0, 2).join(':') + '+4h')[0]
  revision:
    minimumAge: 7d
    pinLabel: metadata.appcat.vshn.io/revision
    selector:
      matchLabels:
        metadata.appcat.vshn.io/serviceID: vshn-redis
    adopt: true
    immediateWhen: instance.metadata.?labels[?'metadata.appcat.vshn.io/autoUpdate'].orValue('') == 'true'
  version:
    object: release
    fieldPath: spec.forProvider.values.image.tag
    source:
      # The repository behind the service's maintenanceURL.
      oci: {repository: registry.example.org/redis}
    # A new Release has the claim's version, such as 7.2, for its tag.
    parts: 3
    allow: Patch
  backup:
    k8up:
      namespace: instance.status.instanceNamespace
      # AppCat leaves the claim out, and saves a dump from the container redis.
      paths: "['/' + instance.status.instanceNamespace + '-redis.tar']"
    # A recent backup, also the Schedule's own, serves a run unless the instance was changed after it.
    reuseWithin: 2h
  rollout:
    maxConcurrent: 10%
  verify:
    # Neither the claim nor the Release reports the tag that the pods run. The claim's currentReleaseTag only repeats the Release's spec.
    assumeArrival: true
