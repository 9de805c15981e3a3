# The standby cluster: it has no dev, and a namespace for drills.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
patches:
- patch: |
    apiVersion: myoperator.01cloud.io/v1alpha1
    kind: UserConfig
    metadata: {name: orders}
    spec:
      namespaces:
      - {name: dev, $patch: delete}
      - {name: drills}
