apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.myoperator.01cloud.io_UserConfig: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for zoperator to see this generation"}
    end

    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready = conditions.Ready or {}

    local health = "Progressing"
    if obj.metadata.deletionTimestamp == nil then
      if conditions.Stalled then
        health = "Degraded"
      elseif ready.status == "True" then
        health = "Healthy"
      elseif ready.reason == "TakeoverPending" then
        -- It waits for a prune or an edit that Argo CD may hold back until all else is healthy. After ten minutes it is Stalled.
        health = "Healthy"
      elseif conditions.Paused or conditions.Quarantined then
        health = "Suspended"
      end
    end
    return {status = health, message = ready.message}
  resource.customizations.health.myoperator.01cloud.io_TenantNamespace: |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready = conditions.Ready or {}

    -- A request in the wrong namespace is never answered, and its first message says so.
    if status.observedGeneration ~= obj.metadata.generation and ready.reason ~= "NotObserved" then
      return {status = "Progressing", message = "Waiting for zoperator to see this generation"}
    end

    local health = "Progressing"
    if obj.metadata.deletionTimestamp == nil then
      -- An expired request is Stalled too. As Suspended, it would hold a sync open for ever.
      if conditions.Stalled then
        health = "Degraded"
      elseif ready.status == "True" then
        health = "Healthy"
      end
    end
    return {status = health, message = ready.message}
  resource.customizations.health.myoperator.01cloud.io_TenantTemplate: |
    local status = obj.status or {}
    if status.observedGeneration == obj.metadata.generation then
      for _, condition in ipairs(status.conditions or {}) do
        if condition.type == "Ready" then
          return {status = condition.status == "True" and "Healthy" or "Degraded", message = condition.message}
        end
      end
    end
    return {status = "Progressing", message = "Waiting for zoperator to see this generation"}
