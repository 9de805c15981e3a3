# The rules of every team's prod, written once.
apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantProfile
metadata:
  name: prod
spec:
  deletionPolicy: Retain
  namespace: {podSecurity: restricted}
  members:
  - {kind: Group, name: sre, role: admin}
