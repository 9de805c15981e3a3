---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/contact: min@example.com
    userconfig.myoperator.01cloud.io/inventory: NetworkPolicy/zoperator,RoleBinding/zoperator-viewer
    userconfig.myoperator.01cloud.io/object: Namespace//min-namespace
    userconfig.myoperator.01cloud.io/origin: Created
    userconfig.myoperator.01cloud.io/owner: min
    userconfig.myoperator.01cloud.io/username: min
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    pod-security.kubernetes.io/enforce: baseline
    userconfig.myoperator.01cloud.io/name: min
    userconfig.myoperator.01cloud.io/namespace: home
    userconfig.myoperator.01cloud.io/tenant: min
  name: min-namespace
spec: {}
status: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: NetworkPolicy/min-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: min
  name: zoperator
  namespace: min-namespace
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
    userconfig.myoperator.01cloud.io/object: RoleBinding/min-namespace/zoperator-viewer
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: min
  name: zoperator-viewer
  namespace: min-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: min
