apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- coredns.yaml
labels:
- pairs: {app.kubernetes.io/name: coredns}
  includeSelectors: true
configMapGenerator:
- name: coredns
  files: [Corefile, hosts]
