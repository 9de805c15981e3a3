---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    example.com/note: a, b
    userconfig.myoperator.01cloud.io/addons: '{"settings":{"version":"v1"}}'
    userconfig.myoperator.01cloud.io/annotations: example.com/note
    userconfig.myoperator.01cloud.io/contact: lead@example.com
    userconfig.myoperator.01cloud.io/inventory: ConfigMap/settings-8cg56g854d,LimitRange/zoperator,NetworkPolicy/zoperator,ResourceQuota/zoperator,Role/zoperator-permissions,RoleBinding/zoperator-admin,RoleBinding/zoperator-developer,RoleBinding/zoperator-permissions,RoleBinding/zoperator-viewer,ServiceAccount/ci,ServiceAccount/default
    userconfig.myoperator.01cloud.io/labels: tier,zone
    userconfig.myoperator.01cloud.io/object: Namespace//layered-namespace
    userconfig.myoperator.01cloud.io/origin: Created
    userconfig.myoperator.01cloud.io/owner: layered
    userconfig.myoperator.01cloud.io/owner-uid: "1"
    userconfig.myoperator.01cloud.io/profile: '{"name":"standard","spec":{"resourceQuota":{"pods":"5","requests.memory":"1.5Gi"},"limitRange":{"limits":[{"type":"Container","max":{"memory":"1Gi"},"defaultRequest":{"cpu":"0.1"}}]},"networkPolicy":[{"allowTrafficTo":{"cidrs":["192.0.2.0/24"],"ports":[{"port":5000,"endPort":5010,"protocol":"UDP"}]}}],"members":[{"kind":"Group","name":"oidc:sre
      \u003ceu\u003e","role":"admin","expiresAt":"2031-01-01T00:00:00Z"},{"kind":"User","name":"zoe","role":"developer"},{"kind":"User","name":"auditor","role":"admin"},{"kind":"ServiceAccount","name":"scraper","namespace":"monitoring","role":"viewer"}],"addons":[{"name":"settings"}],"namespace":{"labels":{"tier":"shared","zone":"a"},"annotations":{"example.com/note":"a,
      b"},"podSecurity":"restricted"}}}'
    userconfig.myoperator.01cloud.io/username: lead
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    group.userconfig.myoperator.01cloud.io/admin: "true"
    group.userconfig.myoperator.01cloud.io/security: "true"
    label.userconfig.myoperator.01cloud.io/team-a: "true"
    pod-security.kubernetes.io/enforce: restricted
    tier: own
    userconfig.myoperator.01cloud.io/name: layered
    zone: a
  name: layered-namespace
spec: {}
status: {}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ResourceQuota/layered-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: zoperator
  namespace: layered-namespace
spec:
  hard:
    pods: "9"
    requests.memory: 1536Mi
status: {}
---
apiVersion: v1
kind: LimitRange
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: LimitRange/layered-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: zoperator
  namespace: layered-namespace
spec:
  limits:
  - default:
      memory: 1Gi
    defaultRequest:
      cpu: 100m
      memory: 1Gi
    max:
      memory: 1Gi
    type: Container
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: NetworkPolicy/layered-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: zoperator
  namespace: layered-namespace
spec:
  egress:
  - ports:
    - endPort: 5010
      port: 5000
      protocol: UDP
    to:
    - ipBlock:
        cidr: 192.0.2.0/24
  - to:
    - podSelector: {}
  - ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: TCP
  - ports:
    - port: 5353
      protocol: UDP
    - port: 5353
      protocol: TCP
    to:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: openshift-dns
  ingress:
  - from:
    - namespaceSelector:
        matchLabels:
          team: web
  - from:
    - podSelector: {}
  podSelector: {}
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: RoleBinding/layered-namespace/zoperator-viewer
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: zoperator-viewer
  namespace: layered-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: oidc:lead
- kind: ServiceAccount
  name: scraper
  namespace: monitoring
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: auditor
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/expiries: '[{"kind":"User","apiGroup":"rbac.authorization.k8s.io","name":"adam","expiresAt":"2032-01-01T00:00:00Z"},{"kind":"ServiceAccount","name":"ci","namespace":"layered-namespace","expiresAt":"2029-01-01T00:00:00Z"}]'
    userconfig.myoperator.01cloud.io/object: RoleBinding/layered-namespace/zoperator-developer
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: zoperator-developer
  namespace: layered-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-developer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: oidc:lead
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: zoe
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: adam
- kind: ServiceAccount
  name: ci
  namespace: layered-namespace
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/expiries: '[{"kind":"Group","apiGroup":"rbac.authorization.k8s.io","name":"oidc:sre
      \u003ceu\u003e","expiresAt":"2031-01-01T00:00:00.5Z"}]'
    userconfig.myoperator.01cloud.io/object: RoleBinding/layered-namespace/zoperator-admin
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: zoperator-admin
  namespace: layered-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-admin
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: oidc:sre <eu>
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: Role/layered-namespace/zoperator-permissions
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: zoperator-permissions
  namespace: layered-namespace
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
  - list
  - watch
  - update
  - patch
  - create
  - delete
  - deletecollection
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - pods/exec
  - pods/attach
  - pods/portforward
  verbs:
  - get
  - create
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - get
  - list
  - watch
  - update
  - patch
- apiGroups:
  - apps
  resources:
  - deployments/scale
  verbs:
  - get
  - update
  - patch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: RoleBinding/layered-namespace/zoperator-permissions
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: zoperator-permissions
  namespace: layered-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: zoperator-permissions
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: oidc:lead
---
apiVersion: v1
imagePullSecrets:
- name: b
- name: a
kind: ServiceAccount
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ServiceAccount/layered-namespace/default
    userconfig.myoperator.01cloud.io/pull-secrets: b,a
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: default
  namespace: layered-namespace
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ServiceAccount/layered-namespace/ci
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: ci
  namespace: layered-namespace
---
apiVersion: v1
data:
  a: from the profile
kind: ConfigMap
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/addon: settings
    userconfig.myoperator.01cloud.io/object: ConfigMap/layered-namespace/settings-8cg56g854d
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: layered
  name: settings-8cg56g854d
  namespace: layered-namespace
