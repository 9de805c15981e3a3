apiVersion: myoperator.01cloud.io/v1alpha1
kind: UserConfig
metadata:
  name: search
spec:
  identity: {username: search-lead, contact: search@example.com}
  profiles: [standard]
  members:
  - {kind: Group, name: "oidc:search-leads", role: owner}
  - {kind: Group, name: "oidc:search", role: developer}
  - {kind: ServiceAccount, name: ci, role: developer}
  serviceAccounts:
  - name: ci
