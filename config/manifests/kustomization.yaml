# The input of make bundle.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/zoperator.clusterserviceversion.yaml
- ../default
- ../samples
- ../samples/requests
- ../samples/wakeups
- ../scorecard
patches:
# The console puts an example in the namespace that its user is looking at.
- target: {kind: TenantNamespace|TenantWakeup}
  patch: '[{"op": "remove", "path": "/metadata/namespace"}]'
# A bundle cannot hold admission policies. The manager makes them.
- target: {group: admissionregistration.k8s.io}
  patch: '{"$patch": "delete", "apiVersion": "v1", "kind": "Any", "metadata": {"name": "any"}}'
