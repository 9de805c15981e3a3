apiVersion: v1
kind: Namespace
metadata:
  name: platform
---
# This login is made up. Keep a real one out of Git, or seal it.
apiVersion: v1
kind: Secret
metadata:
  name: registry
  namespace: platform
  labels: {userconfig.myoperator.01cloud.io/shareable: "true"}
type: kubernetes.io/dockerconfigjson
stringData:
  .dockerconfigjson: '{"auths": {"registry.example.com": {"username": "robot", "password": "example"}}}'
