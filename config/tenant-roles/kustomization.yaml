# The roles that tenants are bound to. Orphaned tenants go on needing them, so
# uninstalling the operator leaves them in place.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- viewer.yaml
- tester.yaml
- developer.yaml
- admin.yaml
- owner.yaml
