apiVersion: myoperator.01cloud.io/v1alpha1
kind: UserConfig
metadata: {name: min}
spec:
  identity: {username: min, contact: min@example.com}
