---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-rights-argocd-project
rules:
- apiGroups:
  - argoproj.io
  resources:
  - appprojects
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: zoperator-rights-argocd-project
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-rights-argocd-project
subjects:
- kind: ServiceAccount
  name: zoperator-controller-manager
  namespace: zoperator-system
