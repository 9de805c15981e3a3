# In each namespace, Flux deploys one folder of the team's repository, as that namespace's own service account. See docs/gitops.md.
apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantTemplate
metadata:
  name: flux-tenant
  annotations:
    # Flux's own variables are written like the expressions.
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  parameters:
  - {name: url, type: string, description: The team's Git repository.}
  - {name: branch, default: main, description: "The branch to follow. With \"\", the one that is named like the namespace's short name."}
  - {name: path, default: "", description: "The folder to deploy. With \"\", the one that is named like the namespace's short name."}
  - {name: secret, default: "", description: "The Secret in the namespace that logs in to the repository, if it needs one."}
  - {name: account, default: deployer, description: The service account of the namespace to deploy as. Make it a member.}
  - {name: interval, default: 1m, description: How often to look for commits.}
  objects:
  - apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
    metadata:
      name: tenant
      # A team's bad commit must not make its tenant unready, which would hold up the platform's own rollout.
      annotations: {userconfig.myoperator.01cloud.io/health: ignore}
    spec:
      url: ${params.url}
      interval: ${params.interval}
      ref:
        branch: '${params.branch == "" ? namespace.short : params.branch}'
      secretRef: '${params.secret == "" ? optional.none() : optional.of({"name": params.secret})}'
  - apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata:
      name: tenant
      annotations: {userconfig.myoperator.01cloud.io/health: ignore}
    spec:
      sourceRef: {kind: GitRepository, name: tenant}
      path: '${params.path == "" ? "./" + namespace.short : params.path}'
      targetNamespace: ${namespace.name}
      serviceAccountName: ${params.account}
      interval: 10m
      retryInterval: ${params.interval}
      prune: true
      # Taking the template away deletes no workload and no claim.
      deletionPolicy: Orphan
