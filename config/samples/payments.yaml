apiVersion: myoperator.01cloud.io/v1alpha1
kind: UserConfig
metadata:
  name: payments
spec:
  identity:
    username: payments-lead
    contact: payments@example.com
    groups: [developer]
    labels: [team-payments]
  clusterRoles: [admin]
  members:
  - {kind: Group, name: "oidc:payments", role: developer}
  profile: small
  resourceQuota: {requests.cpu: "4"}
  # 4 each for home and dev, 8 for prod, and 4 x 500m for previews.
  budget: {requests.cpu: "18"}
  namespaces:
  - name: dev
  - name: prod
    namespace: {podSecurity: restricted}
    resourceQuota: {requests.cpu: "8"}
    members:
    - {kind: Group, name: "oidc:payments", role: viewer}
  selfService:
    maxNamespaces: 4
    maxLifetime: 7d
    template:
      resourceQuota: {requests.cpu: 500m}
  serviceAccounts:
  - name: app
  addons:
  - {name: welcome, channel: stable}
  deletionGracePeriod: 72h
