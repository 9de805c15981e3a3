apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantNamespace
metadata:
  name: pr-42
  namespace: payments-namespace
spec:
  lifetime: 48h
