# A patch for Argo CD's ConfigMap. The scripts use no library that Argo CD leaves closed.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.maintenance.fn.crossplane.io_MaintenancePolicy: |
    -- A policy has no status: its fleet tells how it fares.
    if (obj.spec or {}).suspend then
      return {status = "Suspended", message = "spec.suspend is set"}
    end
    return {status = "Healthy", message = "See the MaintenanceFleet of the same name"}

  resource.customizations.health.maintenance.fn.crossplane.io_MaintenanceFleet: |
    local status = obj.status or {}
    if status.reason then
      return {status = "Degraded", message = status.reason .. ": " .. (status.message or "")}
    end
    if not status.counts then
      return {status = "Progressing", message = "Waiting for the first tick"}
    end
    local failed, inFlight = status.counts.failed or 0, status.counts.inFlight or 0
    if failed > 0 then
      return {status = "Degraded", message = failed .. " failed"}
    end
    if inFlight > 0 then
      return {status = "Progressing", message = inFlight .. " in flight"}
    end
    if (status.counts.suspended or 0) > 0 and status.counts.suspended == status.counts.instances then
      return {status = "Suspended", message = "Every instance is suspended"}
    end
    return {status = "Healthy", message = (status.counts.upToDate or 0) .. " of " .. (status.counts.instances or 0) .. " up to date"}

  resource.customizations.health.maintenance.fn.crossplane.io_MaintenanceRecord: |
    local status = obj.status or {}
    local phases = {UpToDate = "Healthy", Waiting = "Healthy", Unmanaged = "Healthy", Suspended = "Suspended", Failed = "Degraded"}
    -- Waiting can last for weeks, and is healthy unless it takes a person to end it.
    local stuck = {
      BackupFailed = true, WriteRejected = true, Reverted = true, RolledBack = true,
      InvalidWindow = true, InvalidVersion = true, InvalidRevision = true, InvalidSuspension = true,
      RelatedAmbiguous = true, HookFailed = true, RehearsalFailed = true,
      ExpressionFailed = true, PolicyConflict = true,
      Unhealthy = true, UnhealthyInSoak = true, MetricsFailing = true, BackupNeeded = true, OtherRepository = true,
    }
    local health = phases[status.phase or ""] or "Progressing"
    if health ~= "Progressing" and stuck[status.reason or ""] then
      health = "Degraded"
    end
    return {status = health, message = status.message or status.phase or "Waiting for the first tick"}

  resource.customizations.health.ops.crossplane.io_Operation: |
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do
      conditions[condition.type] = condition
    end
    local succeeded, synced = conditions.Succeeded or {}, conditions.Synced or {}
    if succeeded.status == "True" then
      return {status = "Healthy", message = "Succeeded"}
    end
    if succeeded.status == "False" then
      return {status = "Degraded", message = (succeeded.message or "Failed") .. "; the cause is in the Events"}
    end
    if synced.reason == "ReconcilePaused" then
      return {status = "Suspended", message = "Paused by the annotation crossplane.io/paused"}
    end
    -- An error before the retry limit is not final.
    return {status = "Progressing", message = synced.message or "Running"}

  resource.customizations.health.ops.crossplane.io_CronOperation: |
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do
      conditions[condition.type] = condition
    end
    local synced, active = conditions.Synced or {}, conditions.Scheduling or {}
    if synced.reason == "ReconcilePaused" then
      return {status = "Suspended", message = "Paused by the annotation crossplane.io/paused"}
    end
    for _, condition in ipairs({active, synced}) do
      if condition.status == "False" then
        return {status = "Degraded", message = condition.message or condition.reason}
      end
    end
    if active.status == "True" then
      return {status = "Healthy", message = "Scheduling"}
    end
    return {status = "Progressing", message = "Waiting for Crossplane, which needs --enable-operations"}

  resource.customizations.health.ops.crossplane.io_WatchOperation: |
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do
      conditions[condition.type] = condition
    end
    local synced, active = conditions.Synced or {}, conditions.Watching or {}
    if synced.reason == "ReconcilePaused" then
      return {status = "Suspended", message = "Paused by the annotation crossplane.io/paused"}
    end
    for _, condition in ipairs({active, synced}) do
      if condition.status == "False" then
        return {status = "Degraded", message = condition.message or condition.reason}
      end
    end
    if active.status == "True" then
      return {status = "Healthy", message = "Watching"}
    end
    return {status = "Progressing", message = "Waiting for Crossplane, which needs --enable-operations"}
