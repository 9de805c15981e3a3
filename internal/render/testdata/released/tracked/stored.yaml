---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    argocd.argoproj.io/tracking-id: tenants:myoperator.01cloud.io/UserConfig:argocd/kept
    userconfig.myoperator.01cloud.io/annotations: argocd.argoproj.io/tracking-id
    userconfig.myoperator.01cloud.io/contact: kept@example.com
    userconfig.myoperator.01cloud.io/inventory: NetworkPolicy/zoperator,RoleBinding/zoperator-viewer
    userconfig.myoperator.01cloud.io/object: Namespace//kept-namespace
    userconfig.myoperator.01cloud.io/origin: Created
    userconfig.myoperator.01cloud.io/owner: kept
    userconfig.myoperator.01cloud.io/owner-uid: "4"
    userconfig.myoperator.01cloud.io/username: kept
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    pod-security.kubernetes.io/enforce: baseline
    userconfig.myoperator.01cloud.io/name: kept
  name: kept-namespace
spec: {}
status: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    argocd.argoproj.io/tracking-id: tenants:myoperator.01cloud.io/UserConfig:argocd/kept
    userconfig.myoperator.01cloud.io/annotations: argocd.argoproj.io/tracking-id
    userconfig.myoperator.01cloud.io/object: NetworkPolicy/kept-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: kept
  name: zoperator
  namespace: kept-namespace
spec:
  ingress:
  - from:
    - podSelector: {}
  podSelector: {}
  policyTypes:
  - Ingress
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    argocd.argoproj.io/tracking-id: tenants:myoperator.01cloud.io/UserConfig:argocd/kept
    userconfig.myoperator.01cloud.io/annotations: argocd.argoproj.io/tracking-id
    userconfig.myoperator.01cloud.io/object: RoleBinding/kept-namespace/zoperator-viewer
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: kept
  name: zoperator-viewer
  namespace: kept-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: oidc:kept
