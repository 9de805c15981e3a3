# Copy this folder into your repository, and add it to the components of the kustomization that holds your tenants.
# A patch then changes one entry of a list such as namespaces, where it would otherwise replace the whole list.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
openapi:
  path: schema.json
