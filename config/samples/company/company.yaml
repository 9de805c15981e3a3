apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantProfile
metadata:
  name: company
spec:
  default: true
  members:
  - {kind: Group, name: "oidc:sre", role: tester}
  limitRange:
    limits:
    - type: Container
      default: {cpu: 500m, memory: 512Mi, ephemeral-storage: 1Gi}
      defaultRequest: {cpu: 100m, memory: 128Mi, ephemeral-storage: 100Mi}
    claims: {max: 50Gi}
  networkPolicy:
  - allowTrafficFrom:
      workloads:
      - {namespace: {kubernetes.io/metadata.name: monitoring}, pod: {app: scraper}}
      ports: [{name: metrics}]
  copies:
  - {kind: Secret, namespace: platform, name: registry, as: pull}
  serviceAccounts:
  - {name: default, imagePullSecrets: [pull]}
  deletionGracePeriod: 3d
