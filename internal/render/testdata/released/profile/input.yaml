kind: TenantProfile
metadata: {name: standard}
spec:
  resourceQuota: {pods: 5, requests.memory: 1.5Gi}
  limitRange: {limits: [{type: Container, max: {memory: 1Gi}, defaultRequest: {cpu: 0.1}}]}
  networkPolicy:
  - allowTrafficTo: {cidrs: [192.0.2.0/24], ports: [{port: 5000, endPort: 5010, protocol: UDP}]}
  members:
  - {kind: Group, name: "oidc:sre <eu>", role: admin, expiresAt: "2031-01-01T00:00:00.5Z"}
  - {kind: User, name: zoe, role: developer}
  - {kind: User, name: auditor, role: admin}
  - {kind: ServiceAccount, name: scraper, namespace: monitoring, role: viewer}
  addons: [{name: settings, version: v1, config: {settings: {a: from the profile}}}]
  namespace: {labels: {tier: shared, zone: a}, annotations: {example.com/note: "a, b"}, podSecurity: restricted}
---
kind: TenantAddon
metadata: {name: settings}
spec:
  versions:
  - version: v1
    files: {kustomization.yaml: "configMapGenerator: [{name: settings, literals: [a=b]}]"}
---
kind: UserConfig
metadata: {name: layered, uid: "1"}
spec:
  identity: {username: lead, contact: lead@example.com, groups: [security, admin], labels: [team-a]}
  profile: standard
  clusterRoles: [developer, viewer]
  permissions:
    resources: [{resource: pods, level: admin}, {resource: deployment, level: RU}, {resource: secret, level: R}]
  resourceQuota: {pods: 9}
  networkPolicy: [{allowTrafficFrom: {namespaces: [{team: web}]}}]
  namespace: {labels: {tier: own}}
  members:
  - {kind: User, name: auditor, role: viewer}
  - {kind: User, name: adam, role: developer, expiresAt: "2030-01-01T02:00:00+02:00"}
  - {kind: ServiceAccount, name: ci, role: developer, expiresAt: "2029-01-01T00:00:00Z"}
  - {kind: User, name: adam, role: developer, expiresAt: "2032-01-01T00:00:00Z"}
  serviceAccounts: [{name: default, imagePullSecrets: [b, a]}, {name: ci}]
