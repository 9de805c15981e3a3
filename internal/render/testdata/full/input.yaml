apiVersion: myoperator.01cloud.io/v1alpha1
kind: UserConfig
metadata: {name: full, uid: "1234"}
spec:
  identity: {username: full, contact: full@example.com, groups: [developer], labels: [team-a]}
  ownerReferences: true
  members:
  - {kind: User, name: oncall@example.com, role: admin, expiresAt: "2030-01-01T02:00:00+02:00"}
  - {kind: User, name: gone@example.com, role: admin, expiresAt: "2020-01-01T00:00:00Z"}
  resourceQuota: {requests.cpu: "0.5", pods: 20}
  limitRange:
    limits: [{type: Container, min: {memory: 16Mi}, max: {cpu: "2"}}]
  networkPolicy:
  - allowTrafficFrom: {pods: [{app: frontend}], namespaces: [{environment: prod}], ports: [{port: 8080}]}
  - allowTrafficTo: {cidrs: [198.51.100.0/24]}
  serviceAccounts:
  - {name: app, imagePullSecrets: [registry]}
  secrets:
  - name: login
    type: sealed
    sealedSecret: {encryptedData: {secretKey: AgAB}, scope: namespace-wide}
  - name: api
    type: external
    externalSecret: {provider: vault, endpoint: "https://vault.example.com", secretPath: secret/team/api, credentialsRef: {name: login}, refreshInterval: 1d}
