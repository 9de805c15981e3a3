image:
  repository: zoperator
  tag: 0.3.0
  # If set, such as to sha256:0123..., it is used in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
# What helm uninstall does to the tenants. orphan leaves them running.
# clean DELETES their namespaces at once, with all data in them, unless their deletionPolicy is Retain or Orphan.
uninstallPolicy: orphan
# What helm uninstall leaves in the cluster.
keep:
  # Deleting the CRDs deletes every UserConfig, profile, add-on and request.
  crds: true
  # The members of a tenant that stays have access only through these ClusterRoles.
  tenantRoles: true
# What your API server puts before the names of users, such as "oidc:".
usernamePrefix: ""
# Makes each UserConfig the owner of its objects, which shows them in Argo CD.
ownerReferences: false
# The only hosts that external secrets may name. If empty, any host may be named, over https.
externalSecretHosts: []
# Further flags for the manager, such as --max-concurrent-reconciles=64.
extraArgs: []
# One replica works at a time. The others wait to take over.
replicas: 1
resources:
  requests: {cpu: 50m, memory: 96Mi}
  limits: {memory: 768Mi}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
