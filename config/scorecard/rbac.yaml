# The account that the custom tests run as. It can act as the manager, so remove it after the run.
# If the operator is in another namespace, replace zoperator-system.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: zoperator-scorecard
  namespace: zoperator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoperator-scorecard
rules:
- apiGroups: [myoperator.01cloud.io]
  resources: [userconfigs]
  verbs: [get, create, patch, delete]
- apiGroups: [myoperator.01cloud.io]
  resources: [tenantnamespaces]
  verbs: [get, create, delete]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, patch, delete]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, create]
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [get, patch]
- apiGroups: [""]
  resources: [persistentvolumeclaims, pods, secrets, services]
  verbs: [create]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [create]
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, create, delete]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [create]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [roles, rolebindings]
  verbs: [get, list]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [rolebindings]
  verbs: [update]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles]
  resourceNames: [zoperator-tenant-developer]
  verbs: [bind]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
- apiGroups: [""]
  resources: [serviceaccounts]
  resourceNames: [zoperator-controller-manager, zoperator-bystander]
  verbs: [impersonate]
- apiGroups: [""]
  resources: [users]
  resourceNames: [zoperator-scorecard-owner]
  verbs: [impersonate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: zoperator-scorecard
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zoperator-scorecard
subjects:
- kind: ServiceAccount
  name: zoperator-scorecard
  namespace: zoperator-system
