# A patch for Argo CD's ConfigMap. The scripts use no library that Argo CD leaves closed.
#
# Kind               Healthy                    Progressing           Suspended                  Degraded
# MaintenancePolicy  Unless suspended                                 spec.suspend
# MaintenanceFleet   In all other cases         Runs in flight        An approval is needed, or  The condition Stalled
#                                                                     all are suspended
# MaintenanceRecord  Up to date, waiting or     A run in flight       Suspended                  The condition Stalled
#                    unmanaged
# Operation          Succeeded                  Running or retrying   Paused                     Out of retries
# CronOperation,     Scheduling, watching       Not seen by           Paused                     Cannot schedule, watch or sync
# WatchOperation                                Crossplane yet
#
# A calendar has no status, so it needs no script. One that is invalid degrades the fleets of the policies that it selects.
# A failed tick does not degrade its CronOperation, but kubectl maintenance doctor reports it.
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
    local status, conditions = obj.status or {}, {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    if not conditions.Ready then
      return {status = "Progressing", message = "Waiting for the next tick"}
    end
    local counts = status.counts or {}
    local reason = status.reason and status.reason .. ": " .. (status.message or "")
    if conditions.Stalled then
      return {status = "Degraded", message = reason or (counts.failed or 0) .. " failed"}
    end
    if conditions.Reconciling then
      return {status = "Progressing", message = (counts.inFlight or 0) .. " in flight"}
    end
    if reason then
      return {status = "Suspended", message = reason}
    end
    if (counts.suspended or 0) > 0 and counts.suspended == counts.instances then
      return {status = "Suspended", message = "Every instance is suspended"}
    end
    return {status = "Healthy", message = (counts.upToDate or 0) .. " of " .. (counts.instances or 0) .. " up to date"}

  resource.customizations.health.maintenance.fn.crossplane.io_MaintenanceRecord: |
    local status, conditions = obj.status or {}, {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    -- Waiting can last for weeks, and is healthy unless it takes a person to end it.
    local health = "Progressing"
    if conditions.Stalled then
      health = "Degraded"
    elseif status.phase == "Suspended" then
      health = "Suspended"
    elseif status.phase == "Unmanaged" or (conditions.Ready or {}).status == "True" then
      health = "Healthy"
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
