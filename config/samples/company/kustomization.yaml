# The company of docs/tutorial.md. Its default profile reaches every tenant of the cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- platform.yaml
- company.yaml
- tiers.yaml
- search.yaml
- checkout.yaml
- research.yaml
