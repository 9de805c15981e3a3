# Apply this once the tenant payments is ready: a wakeup lives in the namespace that it wakes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- late-fix.yaml
