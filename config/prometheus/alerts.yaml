# Only the leader reports tenants. Each rule drops the pod's labels, so that a
# change of leader neither doubles an alert nor renames it.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: zoperator
  namespace: zoperator-system
spec:
  groups:
  - name: zoperator
    rules:
    - alert: ZoperatorHasNoLeader
      expr: absent(leader_election_master_status{name="zoperator.myoperator.01cloud.io"} == 1)
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: No manager is leading, or it cannot be scraped.
        description: Revocations and expiries may be waiting, and no alert about a tenant can fire.
    - alert: ZoperatorNamespaceAboutToBeDeleted
      expr: max by (name, tenant_namespace) (zoperator_namespace_deletion_timestamp_seconds) - time() < 24 * 3600
      labels: {severity: warning}
      annotations:
        summary: The namespace {{ $labels.tenant_namespace }} will be deleted with all its data within a day.
        description: To keep it, apply the UserConfig {{ $labels.name }} again, with its entry or its request. zoperator status --kept shows the deadline.
    - alert: ZoperatorQuarantineIncomplete
      expr: max by (name) (zoperator_userconfig_warning{reason="QuarantineIncomplete"})
      labels: {severity: critical}
      annotations:
        summary: The quarantine of the tenant {{ $labels.name }} leaves something open.
        description: zoperator status {{ $labels.name }} names the bindings or the terminating namespace.
    - alert: ZoperatorTenantFailing
      expr: max by (name) (zoperator_userconfig_state{state="Error"}) == 1
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: The tenant {{ $labels.name }} has failed.
        description: kubectl describe ucfg {{ $labels.name }} shows the cause.
    - alert: ZoperatorTenantStuck
      expr: |
        max by (name) (zoperator_userconfig_condition{type="Reconciling", status="True"})
        unless on (name) zoperator_userconfig_condition{type=~"Paused|Quarantined", status="True"}
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: The rollout or deletion of the tenant {{ $labels.name }} does not finish.
        description: kubectl describe ucfg {{ $labels.name }} shows what it waits for.
    - alert: ZoperatorTenantLeftPaused
      expr: max by (name) (zoperator_userconfig_condition{type="Paused", status="True"})
      for: 4h
      labels: {severity: info}
      annotations:
        summary: The tenant {{ $labels.name }} is still paused.
        description: Grants, edits and repairs wait until it is resumed. Removals of access do not.
    - alert: ZoperatorTenantQuotaAlmostFull
      expr: |
        max by (name, resource) (zoperator_tenant_quota{type="used"})
        / (max by (name, resource) (zoperator_tenant_quota{type="hard"}) > 0) >= 0.9
        unless on (name, resource) zoperator_tenant_budget{type="pooled"}
      for: 15m
      labels: {severity: info}
      annotations:
        summary: The tenant {{ $labels.name }} uses {{ $value | humanizePercentage }} of its quota for {{ $labels.resource }}.
        description: Requests beyond the quota are refused.
    - alert: ZoperatorNamespaceQuotaAlmostFull
      expr: |
        max by (name, tenant_namespace, resource) (zoperator_namespace_quota{type="used"})
        / (max by (name, tenant_namespace, resource) (zoperator_namespace_quota{type="hard"}) > 0) >= 0.9
        unless on (name, resource) zoperator_tenant_budget{type="pooled"}
      for: 15m
      labels: {severity: info}
      annotations:
        summary: The namespace {{ $labels.tenant_namespace }} of the tenant {{ $labels.name }} uses {{ $value | humanizePercentage }} of its quota for {{ $labels.resource }}.
        description: Requests beyond the quota are refused, also if the tenant's other namespaces have room.
    - alert: ZoperatorTenantBudgetAlmostFull
      expr: |
        max by (name, resource) (zoperator_tenant_budget{type="used"})
        / (max by (name, resource) (zoperator_tenant_budget{type="hard"}) > 0) >= 0.9
      for: 15m
      labels: {severity: info}
      annotations:
        summary: The tenant {{ $labels.name }} uses {{ $value | humanizePercentage }} of its budget for {{ $labels.resource }}.
        description: Moving shares between its namespaces gains little. Raise the budget, or remove workloads.
    - alert: ZoperatorTenantBudgetShort
      expr: max by (name, resource) (zoperator_tenant_budget{type="short"}) > 0
      for: 15m
      labels: {severity: info}
      annotations:
        summary: The budget of the tenant {{ $labels.name }} is short of {{ $value | humanize }} of {{ $labels.resource }}.
        description: Pods wait, or a namespace lacks its reserve. zoperator usage {{ $labels.name }} shows who uses what.
    - alert: ZoperatorTenantOverBudget
      expr: |
        max by (name, resource) (zoperator_tenant_budget{type="used"})
        > max by (name, resource) (zoperator_tenant_budget{type="hard"})
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: The tenant {{ $labels.name }} uses more {{ $labels.resource }} than its budget.
        description: A lowered quota evicts nothing. kubectl describe ucfg {{ $labels.name }} shows each namespace's use.
    - alert: ZoperatorDriftKeepsReturning
      expr: sum by (kind) (increase(zoperator_drift_corrections_total[10m])) > 5
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Something keeps changing managed objects of the kind {{ $labels.kind }}.
        description: Events with the reason DriftCorrected name the objects.
