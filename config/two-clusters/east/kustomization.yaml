# The larger cluster: prod gets more pods, and all else stays as the base has it.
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
      - name: prod
        resourceQuota: {pods: 80}
