{{- /* Generated from config/ by make chart. */ -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-manager
  labels:
    app.kubernetes.io/name: zoperator
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - limitranges
  - namespaces
  - resourcequotas
  - secrets
  - serviceaccounts
  - services
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - create
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - delete
  - list
- apiGroups:
  - ""
  resources:
  - replicationcontrollers
  verbs:
  - list
  - patch
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - zoperator-node-selector
  resources:
  - mutatingadmissionpolicies
  - mutatingadmissionpolicybindings
  verbs:
  - delete
  - update
- apiGroups:
  - admissionregistration.k8s.io
  resources:
  - mutatingadmissionpolicies
  - mutatingadmissionpolicybindings
  - validatingadmissionpolicies
  - validatingadmissionpolicybindings
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - zoperator-amounts
  - zoperator-applied
  - zoperator-baseline
  - zoperator-deletion
  - zoperator-guard
  - zoperator-guard-lock
  - zoperator-guard-namespace
  - zoperator-hosts
  - zoperator-policy
  - zoperator-policy-warn
  - zoperator-profiles
  - zoperator-quarantine
  - zoperator-quarantine-lift
  - zoperator-sleep
  resources:
  - validatingadmissionpolicies
  - validatingadmissionpolicybindings
  verbs:
  - delete
  - update
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - daemonsets
  - deployments
  - statefulsets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - apps
  resources:
  - replicasets
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - batch
  resources:
  - cronjobs
  - jobs
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - bitnami.com
  resources:
  - sealedsecrets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - cert-manager.io
  resources:
  - certificates
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - external-secrets.io
  resources:
  - externalsecrets
  - secretstores
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - external-secrets.io
  resources:
  - externalsecrets/status
  - secretstores/status
  verbs:
  - update
- apiGroups:
  - flowcontrol.apiserver.k8s.io
  resources:
  - flowschemas
  verbs:
  - create
- apiGroups:
  - flowcontrol.apiserver.k8s.io
  resourceNames:
  - zoperator-revocations
  resources:
  - flowschemas
  verbs:
  - delete
  - get
  - update
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - grpcroutes
  - httproutes
  - tlsroutes
  verbs:
  - list
  - watch
- apiGroups:
  - management.cattle.io
  resources:
  - projects
  verbs:
  - updatepsa
- apiGroups:
  - myoperator.01cloud.io
  resources:
  - tenantaddons
  - tenantnamespaces
  - tenantprofiles
  - tenanttemplates
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - myoperator.01cloud.io
  resources:
  - tenantnamespaces/status
  - tenantwakeups/status
  verbs:
  - patch
- apiGroups:
  - myoperator.01cloud.io
  resources:
  - tenanttemplates/status
  - userconfigs/finalizers
  verbs:
  - update
- apiGroups:
  - myoperator.01cloud.io
  resources:
  - tenantwakeups
  verbs:
  - list
  - watch
- apiGroups:
  - myoperator.01cloud.io
  resources:
  - userconfigs
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - myoperator.01cloud.io
  resources:
  - userconfigs/status
  verbs:
  - get
  - patch
  - update
- apiGroups:
  - networking.k8s.io
  resources:
  - ingressclasses
  verbs:
  - list
  - watch
- apiGroups:
  - networking.k8s.io
  resources:
  - ingresses
  - networkpolicies
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - clusterroles
  verbs:
  - bind
  - list
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - rolebindings
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - roles
  verbs:
  - bind
  - create
  - delete
  - escalate
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - route.openshift.io
  resources:
  - routes
  verbs:
  - list
  - watch
- apiGroups:
  - scheduling.k8s.io
  resources:
  - priorityclasses
  verbs:
  - list
  - watch
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get
  - list
  - watch
