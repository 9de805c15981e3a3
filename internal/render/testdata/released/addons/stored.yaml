---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/addons: '{"app":{"version":"v1"},"dns":{"version":"1.5.0","corefile":"bc159320228fa4d4","writtenFor":"1.5.0"}}'
    userconfig.myoperator.01cloud.io/contact: apps@example.com
    userconfig.myoperator.01cloud.io/inventory: ConfigMap/coredns-744gmt85km,ConfigMap/plain-4h2mbtbbt6,Deployment/web,Job/migrate,NetworkPolicy/zoperator,PersistentVolumeClaim/data,RoleBinding/zoperator-viewer,ServiceAccount/app
    userconfig.myoperator.01cloud.io/object: Namespace//apps-namespace
    userconfig.myoperator.01cloud.io/origin: Created
    userconfig.myoperator.01cloud.io/owner: apps
    userconfig.myoperator.01cloud.io/owner-uid: "2"
    userconfig.myoperator.01cloud.io/username: apps
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    pod-security.kubernetes.io/enforce: baseline
    userconfig.myoperator.01cloud.io/name: apps
  name: apps-namespace
spec: {}
status: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/object: NetworkPolicy/apps-namespace/zoperator
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: apps
  name: zoperator
  namespace: apps-namespace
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
    userconfig.myoperator.01cloud.io/object: RoleBinding/apps-namespace/zoperator-viewer
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: apps
  name: zoperator-viewer
  namespace: apps-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: apps
    uid: "2"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-tenant-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: oidc:apps
---
apiVersion: v1
imagePullSecrets:
- name: registry
kind: ServiceAccount
metadata:
  annotations:
    example.com/team: a
    userconfig.myoperator.01cloud.io/addon: app
    userconfig.myoperator.01cloud.io/annotations: example.com/team
    userconfig.myoperator.01cloud.io/labels: part-of
    userconfig.myoperator.01cloud.io/object: ServiceAccount/apps-namespace/app
    userconfig.myoperator.01cloud.io/pull-secrets: registry
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    part-of: app
    userconfig.myoperator.01cloud.io/name: apps
  name: app
  namespace: apps-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: apps
    uid: "2"
---
apiVersion: v1
data:
  a: b
kind: ConfigMap
metadata:
  annotations:
    example.com/team: a
    userconfig.myoperator.01cloud.io/addon: app
    userconfig.myoperator.01cloud.io/annotations: example.com/team
    userconfig.myoperator.01cloud.io/labels: part-of
    userconfig.myoperator.01cloud.io/object: ConfigMap/apps-namespace/plain-4h2mbtbbt6
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    part-of: app
    userconfig.myoperator.01cloud.io/name: apps
  name: plain-4h2mbtbbt6
  namespace: apps-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: apps
    uid: "2"
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    example.com/team: a
    userconfig.myoperator.01cloud.io/addon: app
    userconfig.myoperator.01cloud.io/annotations: example.com/team
    userconfig.myoperator.01cloud.io/labels: part-of
    userconfig.myoperator.01cloud.io/object: PersistentVolumeClaim/apps-namespace/data
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    part-of: app
    userconfig.myoperator.01cloud.io/name: apps
  name: data
  namespace: apps-namespace
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
status: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    example.com/team: a
    userconfig.myoperator.01cloud.io/addon: app
    userconfig.myoperator.01cloud.io/annotations: example.com/team
    userconfig.myoperator.01cloud.io/labels: part-of
    userconfig.myoperator.01cloud.io/object: Deployment/apps-namespace/web
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    part-of: app
    userconfig.myoperator.01cloud.io/name: apps
  name: web
  namespace: apps-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: apps
    uid: "2"
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  strategy: {}
  template:
    metadata:
      annotations:
        example.com/team: a
      labels:
        app: web
    spec:
      containers:
      - image: web
        name: c
        resources: {}
      volumes:
      - configMap:
          name: plain-4h2mbtbbt6
        name: v
status: {}
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    example.com/team: a
    userconfig.myoperator.01cloud.io/addon: app
    userconfig.myoperator.01cloud.io/annotations: example.com/team
    userconfig.myoperator.01cloud.io/inputs: 6ed6092973295db3
    userconfig.myoperator.01cloud.io/labels: part-of
    userconfig.myoperator.01cloud.io/object: Job/apps-namespace/migrate
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    part-of: app
    userconfig.myoperator.01cloud.io/name: apps
  name: migrate
  namespace: apps-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: apps
    uid: "2"
spec:
  template:
    metadata:
      annotations:
        example.com/team: a
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: plain-4h2mbtbbt6
        image: migrate
        name: c
        resources:
          limits:
            cpu: 500m
      restartPolicy: Never
status: {}
---
apiVersion: v1
data:
  Corefile: |
    .:53 {
        forward . /etc/resolv.conf
    }
kind: ConfigMap
metadata:
  annotations:
    userconfig.myoperator.01cloud.io/addon: dns
    userconfig.myoperator.01cloud.io/object: ConfigMap/apps-namespace/coredns-744gmt85km
  labels:
    app.kubernetes.io/managed-by: userconfig-operator
    userconfig.myoperator.01cloud.io/name: apps
  name: coredns-744gmt85km
  namespace: apps-namespace
  ownerReferences:
  - apiVersion: myoperator.01cloud.io/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: UserConfig
    name: apps
    uid: "2"
