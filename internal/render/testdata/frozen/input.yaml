apiVersion: myoperator.01cloud.io/v1alpha1
kind: UserConfig
metadata: {name: ice}
spec:
  identity: {username: ice, contact: ice@example.com}
  frozen: true
  clusterRoles: [admin]
  permissions:
    resources: [{resource: pods, level: admin}]
