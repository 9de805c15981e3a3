# The users and groups that have a role in home may list the cluster's storage and ingress classes.
apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantTemplate
metadata:
  name: class-reader
  annotations:
    # Flux's own variables are written like the expressions.
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  scope: Tenant
  objects:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: class-reader:${tenant.name}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: class-reader}
    subjects: >-
      ${members.filter(m, m.kind != "ServiceAccount").map(m, {"apiGroup": "rbac.authorization.k8s.io", "kind": m.kind, "name": m.name})}
