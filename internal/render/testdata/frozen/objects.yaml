---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/contact: ice@example.com
    userconfig.myoperator.01cloud.io/inventory: NetworkPolicy/zoperator,Role/zoperator-frozen-admin,Role/zoperator-permissions,RoleBinding/zoperator-frozen-admin,RoleBinding/zoperator-permissions,RoleBinding/zoperator-viewer
    userconfig.myoperator.01cloud.io/object: Namespace//ice-namespace
    userconfig.myoperator.01cloud.io/origin: Created
    userconfig.myoperator.01cloud.io/owner: ice
    userconfig.myoperator.01cloud.io/username: ice
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    pod-security.kubernetes.io/enforce: baseline
    userconfig.myoperator.01cloud.io/name: ice
    userconfig.myoperator.01cloud.io/namespace: home
    userconfig.myoperator.01cloud.io/tenant: ice
  name: ice-namespace
spec: {}
status: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: NetworkPolicy/ice-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: ice
  name: zoperator
  namespace: ice-namespace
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
    userconfig.myoperator.01cloud.io/object: RoleBinding/ice-namespace/zoperator-viewer
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: ice
  name: zoperator-viewer
  namespace: ice-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: ice
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: Role/ice-namespace/zoperator-frozen-admin
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: ice
  name: zoperator-frozen-admin
  namespace: ice-namespace
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  - serviceaccounts
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: RoleBinding/ice-namespace/zoperator-frozen-admin
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: ice
  name: zoperator-frozen-admin
  namespace: ice-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: zoperator-frozen-admin
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: ice
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: Role/ice-namespace/zoperator-permissions
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: ice
  name: zoperator-permissions
  namespace: ice-namespace
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: RoleBinding/ice-namespace/zoperator-permissions
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: ice
  name: zoperator-permissions
  namespace: ice-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: zoperator-permissions
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: ice
