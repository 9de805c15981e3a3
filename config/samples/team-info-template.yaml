# Tells each namespace's pods which team they belong to. The manager may write ConfigMaps already, so it needs no further rights.
apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantTemplate
metadata:
  name: team-info
spec:
  parameters:
  - {name: channel, default: "#platform", description: Where to reach the team.}
  objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: team-info
    data:
      team: ${tenant.name}
      environment: ${namespace.short}
      channel: ${params.channel}
