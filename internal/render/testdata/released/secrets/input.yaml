kind: UserConfig
metadata: {name: vaults, uid: "3"}
spec:
  identity: {username: vaults, contact: vaults@example.com}
  clusterRoles: [admin]
  frozen: true
  secrets:
  - {name: login, type: sealed, sealedSecret: {encryptedData: {accessKey: AgAA, secretKey: AgAB}, scope: strict}}
  - {name: role, type: external, externalSecret: {provider: vault, endpoint: "https://vault.example.com", secretPath: a/b, credentialsRef: {name: login}}}
  - {name: own, type: external, externalSecret: {provider: vault, endpoint: "https://vault.example.com", secretPath: a/b, key: k, property: p, credentialsRef: {name: theirs}}}
  - {name: gcp, type: external, externalSecret: {provider: gcp, secretPath: api, credentials: {secretKey: '{"project_id": "p"}'}}}
  - {name: aws, type: external, externalSecret: {provider: aws, secretPath: "arn:aws:secretsmanager:us-east-2:1:secret:api", credentials: {accessKey: id, secretKey: s}}}
  - {name: azure, type: external, externalSecret: {provider: azure, endpoint: "https://team.vault.azure.net", tenantId: t, secretPath: api, credentials: {accessKey: id, secretKey: s}}}
