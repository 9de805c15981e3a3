---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/contact: full@example.com
    userconfig.myoperator.01cloud.io/inventory: ExternalSecret/api,LimitRange/zoperator,NetworkPolicy/zoperator,ResourceQuota/zoperator,RoleBinding/zoperator-admin,RoleBinding/zoperator-viewer,SealedSecret/login,SecretStore/api,ServiceAccount/app
    userconfig.myoperator.01cloud.io/object: Namespace//full-namespace
    userconfig.myoperator.01cloud.io/origin: Created
    userconfig.myoperator.01cloud.io/owner: full
    userconfig.myoperator.01cloud.io/owner-uid: "1234"
    userconfig.myoperator.01cloud.io/username: full
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    group.userconfig.myoperator.01cloud.io/developer: "true"
    label.userconfig.myoperator.01cloud.io/team-a: "true"
    pod-security.kubernetes.io/enforce: baseline
    userconfig.myoperator.01cloud.io/name: full
    userconfig.myoperator.01cloud.io/namespace: home
    userconfig.myoperator.01cloud.io/tenant: full
  name: full-namespace
spec: {}
status: {}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ResourceQuota/full-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: full
  name: zoperator
  namespace: full-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: full
    uid: "1234"
spec:
  hard:
    pods: "20"
    requests.cpu: 500m
status: {}
---
apiVersion: v1
kind: LimitRange
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: LimitRange/full-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: full
  name: zoperator
  namespace: full-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: full
    uid: "1234"
spec:
  limits:
  - default:
      cpu: "2"
    defaultRequest:
      cpu: "2"
      memory: 16Mi
    max:
      cpu: "2"
    min:
      memory: 16Mi
    type: Container
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: NetworkPolicy/full-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: full
  name: zoperator
  namespace: full-namespace
spec:
  egress:
  - to:
    - ipBlock:
        cidr: 198.51.100.0/24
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
    - podSelector:
        matchLabels:
          app: frontend
    - namespaceSelector:
        matchLabels:
          environment: prod
    ports:
    - port: 8080
      protocol: TCP
  podSelector: {}
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: RoleBinding/full-namespace/zoperator-viewer
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: full
  name: zoperator-viewer
  namespace: full-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: full
    uid: "1234"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: full
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/expiries: '[{"kind":"User","apiGroup":"rbac.authorization.k8s.io","name":"oncall@example.com","expiresAt":"2030-01-01T00:00:00Z"}]'
    userconfig.myoperator.01cloud.io/object: RoleBinding/full-namespace/zoperator-admin
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: full
  name: zoperator-admin
  namespace: full-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: full
    uid: "1234"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-admin
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: oncall@example.com
---
apiVersion: v1
imagePullSecrets:
- name: registry
kind: ServiceAccount
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ServiceAccount/full-namespace/app
    userconfig.myoperator.01cloud.io/pull-secrets: registry
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: full
  name: app
  namespace: full-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: full
    uid: "1234"
---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  annotations:
    sealedsecrets.bitnami.com/namespace-wide: "true"
    userconfig.myoperator.01cloud.io/object: SealedSecret/full-namespace/login
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: full
  name: login
  namespace: full-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: full
    uid: "1234"
spec:
  encryptedData:
    secretKey: AgAB
  template:
    metadata:
      annotations:
        sealedsecrets.bitnami.com/managed: "true"
        sealedsecrets.bitnami.com/namespace-wide: "true"
        userconfig.myoperator.01cloud.io/delivered: full-namespace/login
      labels:
        app.kubernetes.io/managed-by: userconfig-operator
        userconfig.myoperator.01cloud.io/name: full
    type: Opaque
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/inputs: 03d842e149cd1b9f
    userconfig.myoperator.01cloud.io/object: SecretStore/full-namespace/api
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: full
  name: api
  namespace: full-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: full
    uid: "1234"
spec:
  provider:
    vault:
      auth:
        tokenSecretRef:
          key: secretKey
          name: login
      path: secret
      server: https://vault.example.com
      version: v2
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ExternalSecret/full-namespace/api
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: full
  name: api
  namespace: full-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: full
    uid: "1234"
spec:
  dataFrom:
  - extract:
      conversionStrategy: Default
      decodingStrategy: None
      key: secret/team/api
      metadataPolicy: None
  refreshInterval: 24h0m0s
  secretStoreRef:
    kind: SecretStore
    name: api
  target:
    creationPolicy: Owner
    deletionPolicy: Retain
    name: api
    template:
      engineVersion: v2
      mergePolicy: Replace
      metadata:
        annotations:
          userconfig.myoperator.01cloud.io/delivered: full-namespace/api
          userconfig.myoperator.01cloud.io/inputs: 03d842e149cd1b9f
        labels:
          app.kubernetes.io/managed-by: userconfig-operator
          userconfig.myoperator.01cloud.io/name: full
      type: Opaque
