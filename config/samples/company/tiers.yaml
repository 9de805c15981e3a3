apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantProfile
metadata:
  name: standard
spec:
  resourceQuota: {requests.cpu: "4", requests.memory: 8Gi, pods: 30}
---
apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantProfile
metadata:
  name: critical
spec:
  resourceQuota: {requests.cpu: "16", requests.memory: 64Gi, pods: 200}
  namespace: {podSecurityWarn: restricted}
  networkPolicy:
  - allowTrafficTo:
      cidrs: [0.0.0.0/0]
      except: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 169.254.0.0/16]
      ports: [{port: 443}]
  deletionPolicy: Orphan
