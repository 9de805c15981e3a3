apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: tenants
spec:
  wait: true
  healthCheckExprs:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    kind: UserConfig
    inProgress: has(metadata.deletionTimestamp) || status.observedGeneration != metadata.generation
    failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
    current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  - apiVersion: myoperator.01cloud.io/v1alpha1
    kind: TenantNamespace
    inProgress: has(metadata.deletionTimestamp) || status.observedGeneration != metadata.generation
    failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
    current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  - apiVersion: myoperator.01cloud.io/v1alpha1
    kind: TenantTemplate
    inProgress: has(metadata.deletionTimestamp) || status.observedGeneration != metadata.generation
    failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
    current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
