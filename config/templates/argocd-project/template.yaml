# An Argo CD project whose applications deploy to the tenant's namespaces, as the tenant's own service account. See docs/gitops.md.
apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantTemplate
metadata:
  name: argocd-project
  annotations:
    # Flux's own variables are written like the expressions.
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  scope: Tenant
  parameters:
  - {name: repos, type: list, description: The repositories that the team may deploy from. A * stands for any text.}
  - {name: account, default: deployer, description: The service account of the home namespace to deploy as. Make it a member.}
  - {name: groupPrefix, default: "", description: "What Kubernetes puts before a group's name and Argo CD does not, such as oidc:."}
  - {name: argoNamespace, default: argocd, description: The namespace that Argo CD runs in.}
  - {name: server, default: "https://kubernetes.default.svc", description: This cluster's address in Argo CD.}
  objects:
  - apiVersion: argoproj.io/v1alpha1
    kind: AppProject
    metadata:
      name: ${tenant.name}
      namespace: ${params.argoNamespace}
    spec:
      description: The applications of the tenant ${tenant.name}
      sourceRepos: ${params.repos}
      # Exact names, since pay--* would also match the namespaces of a tenant named pay--roll.
      destinations: >-
        ${tenant.namespaces.map(n, {"server": params.server, "namespace": n.name})}
      destinationServiceAccounts: >-
        ${tenant.namespaces.map(n, {"server": params.server, "namespace": n.name, "defaultServiceAccount": tenant.home + ":" + params.account})}
      # Argo CD reads its groups as CSV, so a name with a comma is quoted, and one with a quote or a line break is left out.
      roles: >-
        ${[
          {"name": "viewer", "of": ["viewer", "tester"], "may": ["applications, get", "logs, get"]},
          {"name": "developer", "of": ["developer"], "may": ["applications, get", "logs, get", "applications, sync"]},
          {"name": "admin", "of": ["admin", "owner"], "may": ["applications, get", "logs, get", "applications, sync",
            "applications, create", "applications, update", "applications, delete"]}
        ].map(role, {
          "name": role.name,
          "policies": role.may.map(action, "p, proj:" + tenant.name + ":" + role.name + ", " + action + ", " + tenant.name + "/*, allow"),
          "groups": members.filter(m, m.kind == "Group" && m.role in role.of && m.name.startsWith(params.groupPrefix))
            .map(m, m.name.substring(params.groupPrefix.size()))
            .filter(group, group.matches(r'^[^"\s]([^"\r\n]*[^"\s])?$'))
            .map(group, group.contains(",") ? '"' + group + '"' : group)
        })}
