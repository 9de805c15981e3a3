rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
- name: a standby alone is no leader, and a short gap is no alarm
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{name="zoperator.myoperator.01cloud.io", pod="a"}', values: 1x9 stale}
  - {series: 'leader_election_master_status{name="zoperator.myoperator.01cloud.io", pod="b"}', values: 0x11 1x7 0x20}
  - {series: 'leader_election_master_status{name="another-operator"}', values: 1x40}
  alert_rule_test:
  - {eval_time: 11m, alertname: ZoperatorHasNoLeader}
  - {eval_time: 19m, alertname: ZoperatorHasNoLeader}
  - eval_time: 26m
    alertname: ZoperatorHasNoLeader
    exp_alerts: &noLeader
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: No manager is leading, or it cannot be scraped.
        description: Revocations and expiries may be waiting, and no alert about a tenant can fire.

- name: no manager at all
  interval: 1m
  alert_rule_test:
  - {eval_time: 6m, alertname: ZoperatorHasNoLeader, exp_alerts: *noLeader}

- name: a failure alerts once across a change of leader, and ends with its tenant
  interval: 1m
  input_series:
  - {series: 'zoperator_userconfig_state{name="broken", state="Error", pod="a"}', values: 1x6 stale}
  - {series: 'zoperator_userconfig_state{name="broken", state="Error", pod="b"}', values: _x6 1x9 stale}
  - {series: 'zoperator_userconfig_state{name="healed", state="Error", pod="b"}', values: 1x5 0x20}
  - {series: 'zoperator_userconfig_state{name="fine", state="Active", pod="b"}', values: 1x20}
  alert_rule_test:
  - {eval_time: 9m, alertname: ZoperatorTenantFailing}
  - eval_time: 11m
    alertname: ZoperatorTenantFailing
    exp_alerts:
    - exp_labels: {severity: warning, name: broken}
      exp_annotations:
        summary: The tenant broken has failed.
        description: kubectl describe ucfg broken shows the cause.
  - {eval_time: 17m, alertname: ZoperatorTenantFailing}

- name: a paused tenant is not stuck, but is not forgotten
  interval: 1m
  input_series:
  - {series: 'zoperator_userconfig_condition{name="stuck", type="Reconciling", status="True"}', values: 1x250}
  - {series: 'zoperator_userconfig_condition{name="resting", type="Reconciling", status="True"}', values: 1x250}
  - {series: 'zoperator_userconfig_condition{name="resting", type="Paused", status="True"}', values: 1x250}
  - {series: 'zoperator_userconfig_condition{name="suspect", type="Reconciling", status="True"}', values: 1x250}
  - {series: 'zoperator_userconfig_condition{name="suspect", type="Quarantined", status="True"}', values: 1x250}
  - {series: 'zoperator_userconfig_condition{name="fine", type="Ready", status="True"}', values: 1x250}
  alert_rule_test:
  - {eval_time: 29m, alertname: ZoperatorTenantStuck}
  - eval_time: 31m
    alertname: ZoperatorTenantStuck
    exp_alerts:
    - exp_labels: {severity: warning, name: stuck}
      exp_annotations:
        summary: The rollout or deletion of the tenant stuck does not finish.
        description: kubectl describe ucfg stuck shows what it waits for.
  - {eval_time: 239m, alertname: ZoperatorTenantLeftPaused}
  - eval_time: 241m
    alertname: ZoperatorTenantLeftPaused
    exp_alerts:
    - exp_labels: {severity: info, name: resting}
      exp_annotations:
        summary: The tenant resting is still paused.
        description: Grants, edits and repairs wait until it is resumed. Removals of access do not.

- name: an open quarantine alerts at once, and no other warning does
  interval: 1m
  input_series:
  - {series: 'zoperator_userconfig_warning{name="suspect", reason="QuarantineIncomplete"}', values: 1x2 stale}
  - {series: 'zoperator_userconfig_warning{name="moving", reason="ForeignOwner"}', values: 1x5}
  alert_rule_test:
  - eval_time: 1m
    alertname: ZoperatorQuarantineIncomplete
    exp_alerts:
    - exp_labels: {severity: critical, name: suspect}
      exp_annotations:
        summary: The quarantine of the tenant suspect leaves something open.
        description: zoperator status suspect names the bindings or the terminating namespace.
  - {eval_time: 4m, alertname: ZoperatorQuarantineIncomplete}

- name: a quota of zero is a ban, not a full quota
  interval: 1m
  input_series:
  - {series: 'zoperator_tenant_quota{name="busy", resource="pods", type="hard"}', values: 20x20}
  - {series: 'zoperator_tenant_quota{name="busy", resource="pods", type="used"}', values: 19x20}
  - {series: 'zoperator_tenant_quota{name="busy", resource="requests.cpu", type="hard"}', values: 4x20}
  - {series: 'zoperator_tenant_quota{name="busy", resource="requests.cpu", type="used"}', values: 3.5x20}
  - {series: 'zoperator_tenant_quota{name="busy", resource="services.nodeports", type="hard"}', values: 0x20}
  - {series: 'zoperator_tenant_quota{name="busy", resource="services.nodeports", type="used"}', values: 1x20}
  alert_rule_test:
  - {eval_time: 14m, alertname: ZoperatorTenantQuotaAlmostFull}
  - eval_time: 16m
    alertname: ZoperatorTenantQuotaAlmostFull
    exp_alerts:
    - exp_labels: {severity: info, name: busy, resource: pods}
      exp_annotations:
        summary: The tenant busy uses 95% of its quota for pods.
        description: Requests beyond the quota are refused.

- name: one full namespace alerts once across a change of leader, whatever room its siblings have
  interval: 1m
  input_series:
  - {series: 'zoperator_namespace_quota{name="team", tenant_namespace="team--prod", resource="pods", type="hard", pod="a"}', values: 10x8 stale}
  - {series: 'zoperator_namespace_quota{name="team", tenant_namespace="team--prod", resource="pods", type="used", pod="a"}', values: 9x8 stale}
  - {series: 'zoperator_namespace_quota{name="team", tenant_namespace="team--prod", resource="pods", type="hard", pod="b"}', values: _x8 10x12}
  - {series: 'zoperator_namespace_quota{name="team", tenant_namespace="team--prod", resource="pods", type="used", pod="b"}', values: _x8 9x12}
  - {series: 'zoperator_namespace_quota{name="team", tenant_namespace="team--dev", resource="pods", type="hard"}', values: 100x20}
  - {series: 'zoperator_namespace_quota{name="team", tenant_namespace="team--dev", resource="pods", type="used"}', values: 89x20}
  - {series: 'zoperator_namespace_quota{name="team", tenant_namespace="team--dev", resource="services.nodeports", type="hard"}', values: 0x20}
  - {series: 'zoperator_namespace_quota{name="team", tenant_namespace="team--dev", resource="services.nodeports", type="used"}', values: 1x20}
  alert_rule_test:
  - {eval_time: 14m, alertname: ZoperatorNamespaceQuotaAlmostFull}
  - eval_time: 16m
    alertname: ZoperatorNamespaceQuotaAlmostFull
    exp_alerts:
    - exp_labels: {severity: info, name: team, tenant_namespace: team--prod, resource: pods}
      exp_annotations:
        summary: The namespace team--prod of the tenant team uses 90% of its quota for pods.
        description: Requests beyond the quota are refused, also if the tenant's other namespaces have room.

- name: a budget that is used up is not exceeded, and a lowered one gets an hour
  interval: 1m
  input_series:
  - {series: 'zoperator_tenant_budget{name="full", resource="requests.cpu", type="hard"}', values: 12x90}
  - {series: 'zoperator_tenant_budget{name="full", resource="requests.cpu", type="used"}', values: 12x90}
  - {series: 'zoperator_tenant_budget{name="full", resource="pods", type="hard"}', values: 100x90}
  - {series: 'zoperator_tenant_budget{name="full", resource="pods", type="used"}', values: 89x90}
  - {series: 'zoperator_tenant_budget{name="cut", resource="pods", type="hard"}', values: 40x19 10x70}
  - {series: 'zoperator_tenant_budget{name="cut", resource="pods", type="used"}', values: 20x90}
  - {series: 'zoperator_tenant_budget{name="banned", resource="services.nodeports", type="hard"}', values: 0x90}
  - {series: 'zoperator_tenant_budget{name="banned", resource="services.nodeports", type="used"}', values: 1x30 0x60}
  alert_rule_test:
  - {eval_time: 14m, alertname: ZoperatorTenantBudgetAlmostFull}
  - eval_time: 16m
    alertname: ZoperatorTenantBudgetAlmostFull
    exp_alerts:
    - exp_labels: {severity: info, name: full, resource: requests.cpu}
      exp_annotations:
        summary: The tenant full uses 100% of its budget for requests.cpu.
        description: Moving shares between its namespaces gains little. Raise the budget, or remove workloads.
  - {eval_time: 79m, alertname: ZoperatorTenantOverBudget}
  - eval_time: 81m
    alertname: ZoperatorTenantOverBudget
    exp_alerts:
    - exp_labels: {severity: warning, name: cut, resource: pods}
      exp_annotations:
        summary: The tenant cut uses more pods than its budget.
        description: A lowered quota evicts nothing. kubectl describe ucfg cut shows each namespace's use.

- name: a pooled limit that is reached is no alarm, and a lasting shortage is
  interval: 1m
  input_series:
  - {series: 'zoperator_tenant_budget{name="pool", resource="pods", type="pooled"}', values: 10x20}
  - {series: 'zoperator_tenant_budget{name="pool", resource="pods", type="short"}', values: 3x20}
  - {series: 'zoperator_tenant_quota{name="pool", resource="pods", type="hard"}', values: 5x20}
  - {series: 'zoperator_tenant_quota{name="pool", resource="pods", type="used"}', values: 5x20}
  - {series: 'zoperator_namespace_quota{name="pool", tenant_namespace="pool--dev", resource="pods", type="hard"}', values: 5x20}
  - {series: 'zoperator_namespace_quota{name="pool", tenant_namespace="pool--dev", resource="pods", type="used"}', values: 5x20}
  alert_rule_test:
  - {eval_time: 16m, alertname: ZoperatorTenantQuotaAlmostFull}
  - {eval_time: 16m, alertname: ZoperatorNamespaceQuotaAlmostFull}
  - {eval_time: 14m, alertname: ZoperatorTenantBudgetShort}
  - eval_time: 16m
    alertname: ZoperatorTenantBudgetShort
    exp_alerts:
    - exp_labels: {severity: info, name: pool, resource: pods}
      exp_annotations:
        summary: The budget of the tenant pool is short of 3 of pods.
        description: Pods wait, or a namespace lacks its reserve. zoperator usage pool shows who uses what.

- name: one burst of repairs is no fight
  interval: 1m
  input_series:
  - {series: 'zoperator_drift_corrections_total{kind="RoleBinding"}', values: 0+2x30}
  - {series: 'zoperator_drift_corrections_total{kind="LimitRange"}', values: 0x9 500x20}
  alert_rule_test:
  - {eval_time: 15m, alertname: ZoperatorDriftKeepsReturning}
  - eval_time: 26m
    alertname: ZoperatorDriftKeepsReturning
    exp_alerts:
    - exp_labels: {severity: warning, kind: RoleBinding}
      exp_annotations:
        summary: Something keeps changing managed objects of the kind RoleBinding.
        description: Events with the reason DriftCorrected name the objects.

- name: a namespace alerts once, on the last day of its grace period, and no longer once it is taken back
  interval: 1m
  input_series:
  - {series: 'zoperator_namespace_deletion_timestamp_seconds{name="left", tenant_namespace="left--prod", pod="a"}', values: 87000x20 stale}
  - {series: 'zoperator_namespace_deletion_timestamp_seconds{name="left", tenant_namespace="left--prod", pod="b"}', values: 87000x20 stale}
  - {series: 'zoperator_namespace_deletion_timestamp_seconds{name="later", tenant_namespace="later-namespace", pod="a"}', values: 600000x30}
  alert_rule_test:
  - {eval_time: 9m, alertname: ZoperatorNamespaceAboutToBeDeleted}
  - eval_time: 11m
    alertname: ZoperatorNamespaceAboutToBeDeleted
    exp_alerts:
    - exp_labels: {severity: warning, name: left, tenant_namespace: left--prod}
      exp_annotations:
        summary: The namespace left--prod will be deleted with all its data within a day.
        description: To keep it, apply the UserConfig left again, with its entry or its request. zoperator status --kept shows the deadline.
  - {eval_time: 23m, alertname: ZoperatorNamespaceAboutToBeDeleted}
