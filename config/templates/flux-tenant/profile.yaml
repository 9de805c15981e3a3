# A profile's service account with no namespace is each namespace's own.
apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantProfile
metadata:
  name: flux-deployer
spec:
  members:
  - {kind: ServiceAccount, name: deployer, role: admin}
