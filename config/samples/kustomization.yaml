apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- small-profile.yaml
- welcome-addon.yaml
- team-info-template.yaml
- tenant-1.yaml
- payments.yaml
