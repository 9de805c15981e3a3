# Apply this once the tenant payments is ready: a request lives in its home namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- pr-42.yaml
