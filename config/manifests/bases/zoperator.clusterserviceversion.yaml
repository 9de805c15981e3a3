# make bundle adds the version, what it replaces, the images, the permissions, the Deployment,
# the examples, and the owned CRDs. OLM copies the result into every namespace, so keep this short.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: zoperator.v0.0.0
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  annotations:
    capabilities: Seamless Upgrades
    categories: Security,Developer Tools
    description: Gives each team its namespaces, with access, quota, network isolation and secrets, from one UserConfig.
    operatorframework.io/suggested-namespace: zoperator-system
    operator.openshift.io/uninstall-message: >-
      Tenants keep their namespaces and go on running, unless the Subscription sets
      ZOPERATOR_UNINSTALL_POLICY to clean. In that case their namespaces are deleted at once, with all data in them.
    repository: https://github.com/zoperator/zoperator
spec:
  displayName: zoperator
  description: |
    One `UserConfig` gives a team a safe place in a shared cluster:

    * a home **namespace**, and further ones such as dev and prod, with Pod Security enforced;
    * **namespaces on request**, such as one for each pull request, which members ask for with a `TenantNamespace`;
    * **access** for users, groups and service accounts, inside those namespaces only, with an expiry if you want one;
    * a **quota** and container limits for each namespace, and one **budget** for all of them;
    * **sleep** outside working hours, which a developer ends with a `TenantWakeup`;
    * a **network policy** that keeps other tenants out, with your allow rules;
    * **service accounts**, and **secrets** from Sealed Secrets or External Secrets;
    * **objects of any other kind**, such as an Argo CD project or a PodMonitor, from a `TenantTemplate`.

    The operator repairs drift, and reports in each status whether the tenant really is as declared.
    It leaves others' objects alone, unless you adopt a namespace or quarantine a tenant. By default,
    a deleted tenant's used namespaces stay for seven days, so that you can undo the deletion. It has
    no admission webhook, so it blocks nobody's requests when it is down.

    ## Before you start

    Network isolation needs a network plugin that enforces NetworkPolicy. Sealed Secrets and External
    Secrets are optional, and can be installed later. Writing a UserConfig is a platform admin's right.
    OLM lets whoever has `edit` or `admin` in a team's home namespace write a TenantNamespace, which
    counts only if that team has `selfService`.

    ## Settings

    Set these under `spec.config.env` in the Subscription.

    | Variable | Default | Meaning |
    |---|---|---|
    | `ZOPERATOR_UNINSTALL_POLICY` | `orphan` | `orphan` leaves tenants running after an uninstall; `clean` deletes their namespaces, with no grace period. |
    | `ZOPERATOR_USERNAME_PREFIX` | | The prefix that the API server gives your identity provider's users. |
    | `ZOPERATOR_OWNER_REFERENCES` | `false` | Makes each UserConfig the owner of its objects, which shows them in Argo CD. |
    | `ZOPERATOR_EXTERNAL_SECRET_HOSTS` | | The only hosts that external secrets may name. |

    An upgrade never applies the uninstall policy.
  icon:
  - mediatype: image/svg+xml
    base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTIiIGZpbGw9IiMxZDRlODkiLz48ZyBmaWxsPSIjN2ZjOGY4Ij48cmVjdCB4PSIxMCIgeT0iMjYiIHdpZHRoPSIxMiIgaGVpZ2h0PSIxMiIgcng9IjMiLz48cmVjdCB4PSI0MiIgeT0iMjYiIHdpZHRoPSIxMiIgaGVpZ2h0PSIxMiIgcng9IjMiLz48L2c+PHBhdGggZD0iTTE2IDE0aDMyTDE2IDUwaDMyIiBmaWxsPSJub25lIiBzdHJva2U9IiNmZmYiIHN0cm9rZS13aWR0aD0iNyIgc3Ryb2tlLWxpbmVjYXA9InJvdW5kIiBzdHJva2UtbGluZWpvaW49InJvdW5kIi8+PC9zdmc+
  keywords: [multi-tenancy, namespaces, rbac, quota, network-policy, secrets]
  links:
  - {name: Manual, url: "https://github.com/zoperator/zoperator/tree/main/docs"}
  maintainers:
  # A publisher puts its own address here. This one reaches nobody.
  - {name: The zoperator project, email: maintainers@zoperator.invalid}
  provider: {name: zoperator, url: "https://github.com/zoperator/zoperator"}
  maturity: alpha
  # The oldest that the tests run on.
  minKubeVersion: 1.31.0
  version: 0.0.0
  install:
    strategy: deployment
  installModes:
  - {type: OwnNamespace, supported: false}
  - {type: SingleNamespace, supported: false}
  - {type: MultiNamespace, supported: false}
  - {type: AllNamespaces, supported: true}
