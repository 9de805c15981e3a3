---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/contact: vaults@example.com
    userconfig.myoperator.01cloud.io/inventory: ExternalSecret/aws,ExternalSecret/azure,ExternalSecret/gcp,ExternalSecret/own,ExternalSecret/role,NetworkPolicy/zoperator,Role/zoperator-frozen-admin,RoleBinding/zoperator-frozen-admin,RoleBinding/zoperator-viewer,SealedSecret/login,Secret/zoperator-aws-4df10191,Secret/zoperator-azure-abcc88d1,Secret/zoperator-gcp-49d07f8a,SecretStore/aws,SecretStore/azure,SecretStore/gcp,SecretStore/own,SecretStore/role
    userconfig.myoperator.01cloud.io/object: Namespace//vaults-namespace
    userconfig.myoperator.01cloud.io/origin: Created
    userconfig.myoperator.01cloud.io/owner: vaults
    userconfig.myoperator.01cloud.io/owner-uid: "3"
    userconfig.myoperator.01cloud.io/username: vaults
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    pod-security.kubernetes.io/enforce: baseline
    userconfig.myoperator.01cloud.io/name: vaults
  name: vaults-namespace
spec: {}
status: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: NetworkPolicy/vaults-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: zoperator
  namespace: vaults-namespace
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
    userconfig.myoperator.01cloud.io/object: RoleBinding/vaults-namespace/zoperator-viewer
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: zoperator-viewer
  namespace: vaults-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: oidc:vaults
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: Role/vaults-namespace/zoperator-frozen-admin
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: zoperator-frozen-admin
  namespace: vaults-namespace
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
    userconfig.myoperator.01cloud.io/object: RoleBinding/vaults-namespace/zoperator-frozen-admin
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: zoperator-frozen-admin
  namespace: vaults-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: zoperator-frozen-admin
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: oidc:vaults
---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: SealedSecret/vaults-namespace/login
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: login
  namespace: vaults-namespace
spec:
  encryptedData:
    accessKey: AgAA
    secretKey: AgAB
  template:
    metadata:
      annotations:
        sealedsecrets.bitnami.com/managed: "true"
        userconfig.myoperator.01cloud.io/delivered: vaults-namespace/login
      labels:
        app.kubernetes.io/managed-by: userconfig-operator
        userconfig.myoperator.01cloud.io/name: vaults
    type: Opaque
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/inputs: db44cf5bfd2002d1
    userconfig.myoperator.01cloud.io/object: SecretStore/vaults-namespace/role
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: role
  namespace: vaults-namespace
spec:
  provider:
    vault:
      auth:
        appRole:
          path: approle
          roleRef:
            key: accessKey
            name: login
          secretRef:
            key: secretKey
            name: login
      path: a
      server: https://vault.example.com
      version: v2
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ExternalSecret/vaults-namespace/role
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: role
  namespace: vaults-namespace
spec:
  dataFrom:
  - extract:
      conversionStrategy: Default
      decodingStrategy: None
      key: a/b
      metadataPolicy: None
  refreshInterval: 1h0m0s
  secretStoreRef:
    kind: SecretStore
    name: role
  target:
    creationPolicy: Owner
    deletionPolicy: Retain
    name: role
    template:
      engineVersion: v2
      mergePolicy: Replace
      metadata:
        annotations:
          userconfig.myoperator.01cloud.io/delivered: vaults-namespace/role
          userconfig.myoperator.01cloud.io/inputs: db44cf5bfd2002d1
        labels:
          app.kubernetes.io/managed-by: userconfig-operator
          userconfig.myoperator.01cloud.io/name: vaults
      type: Opaque
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/inputs: af1d3fae6524d59d
    userconfig.myoperator.01cloud.io/object: SecretStore/vaults-namespace/own
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: own
  namespace: vaults-namespace
spec:
  provider:
    vault:
      auth:
        tokenSecretRef:
          key: secretKey
          name: theirs
      path: a
      server: https://vault.example.com
      version: v2
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ExternalSecret/vaults-namespace/own
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: own
  namespace: vaults-namespace
spec:
  data:
  - remoteRef:
      conversionStrategy: Default
      decodingStrategy: None
      key: a/b
      metadataPolicy: None
      property: p
    secretKey: k
  refreshInterval: 1h0m0s
  secretStoreRef:
    kind: SecretStore
    name: own
  target:
    creationPolicy: Owner
    deletionPolicy: Retain
    name: own
    template:
      engineVersion: v2
      mergePolicy: Replace
      metadata:
        annotations:
          userconfig.myoperator.01cloud.io/delivered: vaults-namespace/own
          userconfig.myoperator.01cloud.io/inputs: af1d3fae6524d59d
        labels:
          app.kubernetes.io/managed-by: userconfig-operator
          userconfig.myoperator.01cloud.io/name: vaults
      type: Opaque
---
apiVersion: v1
data:
  secretKey: eyJwcm9qZWN0X2lkIjogInAifQ==
kind: Secret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: Secret/vaults-namespace/zoperator-gcp-49d07f8a
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: zoperator-gcp-49d07f8a
  namespace: vaults-namespace
type: Opaque
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/inputs: 6723ed22ab5f5dad
    userconfig.myoperator.01cloud.io/object: SecretStore/vaults-namespace/gcp
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: gcp
  namespace: vaults-namespace
spec:
  provider:
    gcpsm:
      auth:
        secretRef:
          secretAccessKeySecretRef:
            key: secretKey
            name: zoperator-gcp-49d07f8a
      projectID: p
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ExternalSecret/vaults-namespace/gcp
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: gcp
  namespace: vaults-namespace
spec:
  dataFrom:
  - extract:
      conversionStrategy: Default
      decodingStrategy: None
      key: api
      metadataPolicy: None
  refreshInterval: 1h0m0s
  secretStoreRef:
    kind: SecretStore
    name: gcp
  target:
    creationPolicy: Owner
    deletionPolicy: Retain
    name: gcp
    template:
      engineVersion: v2
      mergePolicy: Replace
      metadata:
        annotations:
          userconfig.myoperator.01cloud.io/delivered: vaults-namespace/gcp
          userconfig.myoperator.01cloud.io/inputs: 6723ed22ab5f5dad
        labels:
          app.kubernetes.io/managed-by: userconfig-operator
          userconfig.myoperator.01cloud.io/name: vaults
      type: Opaque
---
apiVersion: v1
data:
  accessKey: aWQ=
  secretKey: cw==
kind: Secret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: Secret/vaults-namespace/zoperator-aws-4df10191
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: zoperator-aws-4df10191
  namespace: vaults-namespace
type: Opaque
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/inputs: e3023192ab58392f
    userconfig.myoperator.01cloud.io/object: SecretStore/vaults-namespace/aws
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: aws
  namespace: vaults-namespace
spec:
  provider:
    aws:
      auth:
        secretRef:
          accessKeyIDSecretRef:
            key: accessKey
            name: zoperator-aws-4df10191
          secretAccessKeySecretRef:
            key: secretKey
            name: zoperator-aws-4df10191
      region: us-east-2
      service: SecretsManager
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ExternalSecret/vaults-namespace/aws
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: aws
  namespace: vaults-namespace
spec:
  dataFrom:
  - extract:
      conversionStrategy: Default
      decodingStrategy: None
      key: arn:aws:secretsmanager:us-east-2:1:secret:api
      metadataPolicy: None
  refreshInterval: 1h0m0s
  secretStoreRef:
    kind: SecretStore
    name: aws
  target:
    creationPolicy: Owner
    deletionPolicy: Retain
    name: aws
    template:
      engineVersion: v2
      mergePolicy: Replace
      metadata:
        annotations:
          userconfig.myoperator.01cloud.io/delivered: vaults-namespace/aws
          userconfig.myoperator.01cloud.io/inputs: e3023192ab58392f
        labels:
          app.kubernetes.io/managed-by: userconfig-operator
          userconfig.myoperator.01cloud.io/name: vaults
      type: Opaque
---
apiVersion: v1
data:
  accessKey: aWQ=
  secretKey: cw==
kind: Secret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: Secret/vaults-namespace/zoperator-azure-abcc88d1
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: zoperator-azure-abcc88d1
  namespace: vaults-namespace
type: Opaque
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/inputs: 17150768bdc7a732
    userconfig.myoperator.01cloud.io/object: SecretStore/vaults-namespace/azure
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: azure
  namespace: vaults-namespace
spec:
  provider:
    azurekv:
      authSecretRef:
        clientId:
          key: accessKey
          name: zoperator-azure-abcc88d1
        clientSecret:
          key: secretKey
          name: zoperator-azure-abcc88d1
      authType: ServicePrincipal
      environmentType: PublicCloud
      tenantId: t
      vaultUrl: https://team.vault.azure.net
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: ExternalSecret/vaults-namespace/azure
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: vaults
  name: azure
  namespace: vaults-namespace
spec:
  dataFrom:
  - extract:
      conversionStrategy: Default
      decodingStrategy: None
      key: api
      metadataPolicy: None
  refreshInterval: 1h0m0s
  secretStoreRef:
    kind: SecretStore
    name: azure
  target:
    creationPolicy: Owner
    deletionPolicy: Retain
    name: azure
    template:
      engineVersion: v2
      mergePolicy: Replace
      metadata:
        annotations:
          userconfig.myoperator.01cloud.io/delivered: vaults-namespace/azure
          userconfig.myoperator.01cloud.io/inputs: 17150768bdc7a732
        labels:
          app.kubernetes.io/managed-by: userconfig-operator
          userconfig.myoperator.01cloud.io/name: vaults
      type: Opaque
