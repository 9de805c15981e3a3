# The input of make bundle.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/zoperator.clusterserviceversion.yaml
- ../default
- ../samples
- ../scorecard
# A bundle cannot hold admission policies. The manager makes them.
patches:
- target: {group: admissionregistration.k8s.io}
  patch: '{"$patch": "delete", "apiVersion": "v1", "kind": "Any", "metadata": {"name": "any"}}'
