apiVersion: myoperator.01cloud.io/v1alpha1
kind: UserConfig
metadata:
  name: orders
spec:
  identity: {username: orders, contact: orders@example.com}
  commonLabels: {cost-center: cc-4100}
  members:
  - {kind: Group, name: orders-developers, role: developer}
  namespaces:
  - name: dev
    resourceQuota: {pods: 10}
  - name: prod
    profiles: [prod]
    resourceQuota: {pods: 20, services: 10}
    members:
    - {kind: Group, name: orders-developers, role: viewer}
