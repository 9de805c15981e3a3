# What both clusters have. Each overlay needs the schema, and gets it from here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
components:
- ../../kustomize
resources:
- prod-profile.yaml
- orders.yaml
