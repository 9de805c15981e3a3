apiVersion: myoperator.01cloud.io/v1alpha1
kind: UserConfig
metadata:
  name: research
spec:
  identity:
    username: research
    subject: {kind: User, name: research-lead@example.com}
    contact: research@example.com
  clusterRoles: [admin]
  profiles: [standard]
  resourceQuota: {requests.memory: 32Gi, requests.nvidia.com/gpu: 2}
