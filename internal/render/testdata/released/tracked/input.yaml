kind: UserConfig
metadata:
  name: kept
  uid: "4"
  annotations: {argocd.argoproj.io/tracking-id: "tenants:myoperator.01cloud.io/UserConfig:argocd/kept"}
spec:
  identity: {username: kept, contact: kept@example.com}
  ownerReferences: true
  deletionGracePeriod: 7d
