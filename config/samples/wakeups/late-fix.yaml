apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantWakeup
metadata:
  name: late-fix
  namespace: payments--dev
spec:
  for: 2h
