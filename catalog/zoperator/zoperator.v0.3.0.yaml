---
image: zoperator-bundle:0.3.0
name: zoperator.v0.3.0
package: zoperator
properties:
- type: olm.gvk
  value:
    group: myoperator.01cloud.io
    kind: TenantAddon
    version: v1alpha1
- type: olm.gvk
  value:
    group: myoperator.01cloud.io
    kind: TenantNamespace
    version: v1alpha1
- type: olm.gvk
  value:
    group: myoperator.01cloud.io
    kind: TenantProfile
    version: v1alpha1
- type: olm.gvk
  value:
    group: myoperator.01cloud.io
    kind: TenantTemplate
    version: v1alpha1
- type: olm.gvk
  value:
    group: myoperator.01cloud.io
    kind: TenantWakeup
    version: v1alpha1
- type: olm.gvk
  value:
    group: myoperator.01cloud.io
    kind: UserConfig
    version: v1alpha1
- type: olm.package
  value:
    packageName: zoperator
    version: 0.3.0
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: '[{"apiVersion":"myoperator.01cloud.io/v1alpha1","kind":"TenantAddon","metadata":{"name":"welcome"},"spec":{"channels":{"stable":"1.0.0"},"versions":[{"files":{"kustomization.yaml":"configMapGenerator:\n-
        name: welcome\n  literals: [help=Ask the platform team.]\n"},"version":"1.0.0"}]}},{"apiVersion":"myoperator.01cloud.io/v1alpha1","kind":"TenantNamespace","metadata":{"name":"pr-42"},"spec":{"lifetime":"48h"}},{"apiVersion":"myoperator.01cloud.io/v1alpha1","kind":"TenantProfile","metadata":{"name":"small"},"spec":{"limitRange":{"limits":[{"default":{"cpu":"500m","memory":"512Mi"},"defaultRequest":{"cpu":"100m","memory":"128Mi"},"max":{"cpu":"2","memory":"2Gi"},"type":"Container"}]},"networkPolicy":[{"allowTrafficFrom":{"namespaces":[{"kubernetes.io/metadata.name":"ingress"}],"ports":[{"port":8080}]}}],"resourceQuota":{"pods":20,"requests.cpu":"2","requests.memory":"4Gi"}}},{"apiVersion":"myoperator.01cloud.io/v1alpha1","kind":"TenantTemplate","metadata":{"name":"team-info"},"spec":{"objects":[{"apiVersion":"v1","data":{"channel":"${params.channel}","environment":"${namespace.short}","team":"${tenant.name}"},"kind":"ConfigMap","metadata":{"name":"team-info"}}],"parameters":[{"default":"#platform","description":"Where
        to reach the team.","name":"channel"}]}},{"apiVersion":"myoperator.01cloud.io/v1alpha1","kind":"TenantWakeup","metadata":{"name":"late-fix"},"spec":{"for":"2h"}},{"apiVersion":"myoperator.01cloud.io/v1alpha1","kind":"UserConfig","metadata":{"name":"payments"},"spec":{"addons":[{"channel":"stable","name":"welcome"}],"budget":{"requests.cpu":"18"},"clusterRoles":["admin"],"deletionGracePeriod":"72h","identity":{"contact":"payments@example.com","groups":["developer"],"labels":["team-payments"],"username":"payments-lead"},"members":[{"kind":"Group","name":"oidc:payments","role":"developer"}],"namespaces":[{"name":"dev"},{"members":[{"kind":"Group","name":"oidc:payments","role":"viewer"}],"name":"prod","namespace":{"podSecurity":"restricted"},"resourceQuota":{"requests.cpu":"8"}}],"profile":"small","resourceQuota":{"requests.cpu":"4"},"selfService":{"maxLifetime":"7d","maxNamespaces":4,"template":{"resourceQuota":{"requests.cpu":"500m"}}},"serviceAccounts":[{"name":"app"}]}},{"apiVersion":"myoperator.01cloud.io/v1alpha1","kind":"UserConfig","metadata":{"name":"tenant-1"},"spec":{"identity":{"contact":"tenant@example.com","groups":["viewer"],"username":"tenant-1"},"permissions":{"resources":[{"level":"CRUD","resource":"deployment"}]}}}]'
      capabilities: Seamless Upgrades
      categories: Security,Developer Tools
      containerImage: zoperator:0.3.0
      createdAt: "2027-01-04T00:00:00Z"
      description: Gives each team its namespaces, with access, quota, network isolation
        and secrets, from one UserConfig.
      operator.openshift.io/uninstall-message: Tenants keep their namespaces and go
        on running, unless the Subscription sets ZOPERATOR_UNINSTALL_POLICY to clean.
        In that case their namespaces are deleted at once, with all data in them.
      operatorframework.io/suggested-namespace: zoperator-system
      operators.operatorframework.io/builder: operator-sdk-v1.42.0
      operators.operatorframework.io/project_layout: go.kubebuilder.io/v4
      repository: https://github.com/zoperator/zoperator
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: TenantAddon is a piece of software, in versions, that tenants
          can have run in their namespaces.
        displayName: Tenant Addon
        kind: TenantAddon
        name: tenantaddons.myoperator.01cloud.io
        resources:
        - kind: Event
          name: ""
          version: v1
        specDescriptors:
        - displayName: Channels
          path: channels
        - displayName: Versions
          path: versions
        version: v1alpha1
      - description: 'TenantNamespace asks for the namespace <tenant>--<name>. It
          counts only in the home namespace of a tenant that has selfService. Deleting
          it deletes that namespace: at once if it has a deadline, and else after
          a grace period.'
        displayName: Tenant Namespace
        kind: TenantNamespace
        name: tenantnamespaces.myoperator.01cloud.io
        resources:
        - kind: Event
          name: ""
          version: v1
        specDescriptors:
        - displayName: Lifetime
          path: lifetime
        statusDescriptors:
        - displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - displayName: Namespace
          path: namespace
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes:Namespace
        version: v1alpha1
      - description: TenantProfile holds defaults for every UserConfig that names
          it, or for all. An edit reaches all of them.
        displayName: Tenant Profile
        kind: TenantProfile
        name: tenantprofiles.myoperator.01cloud.io
        resources:
        - kind: Event
          name: ""
          version: v1
        specDescriptors:
        - displayName: Limit Range
          path: limitRange
        - displayName: Network Policy
          path: networkPolicy
        - displayName: Resource Quota
          path: resourceQuota
        version: v1alpha1
      - description: TenantTemplate holds objects of any kind, which each tenant that
          names it gets. An edit reaches all of them.
        displayName: Tenant Template
        kind: TenantTemplate
        name: tenanttemplates.myoperator.01cloud.io
        resources:
        - kind: Event
          name: ""
          version: v1
        specDescriptors:
        - displayName: Objects
          path: objects
        - displayName: Parameters
          path: parameters
        statusDescriptors:
        - displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        version: v1alpha1
      - description: TenantWakeup keeps the namespace that it is in awake for a while.
          Deleting it ends that.
        displayName: Tenant Wakeup
        kind: TenantWakeup
        name: tenantwakeups.myoperator.01cloud.io
        resources:
        - kind: Event
          name: ""
          version: v1
        specDescriptors:
        - displayName: For
          path: for
        statusDescriptors:
        - displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        version: v1alpha1
      - description: UserConfig gives one tenant its namespaces, with access, quota,
          limits, network isolation, service accounts, secrets and add-ons, and keeps
          them as declared.
        displayName: User Config
        kind: UserConfig
        name: userconfigs.myoperator.01cloud.io
        resources:
        - kind: Event
          name: ""
          version: v1
        - kind: Namespace
          name: ""
          version: v1
        - kind: ResourceQuota
          name: ""
          version: v1
        - kind: LimitRange
          name: ""
          version: v1
        - kind: NetworkPolicy
          name: ""
          version: v1
        - kind: Role
          name: ""
          version: v1
        - kind: RoleBinding
          name: ""
          version: v1
        - kind: ServiceAccount
          name: ""
          version: v1
        - kind: Secret
          name: ""
          version: v1
        - kind: SealedSecret
          name: sealedsecrets.bitnami.com
          version: v1alpha1
        - kind: SecretStore
          name: secretstores.external-secrets.io
          version: v1
        - kind: ExternalSecret
          name: externalsecrets.external-secrets.io
          version: v1
        - kind: ConfigMap
          name: ""
          version: v1
        - kind: PersistentVolumeClaim
          name: ""
          version: v1
        - kind: Service
          name: ""
          version: v1
        - kind: Deployment
          name: ""
          version: v1
        - kind: StatefulSet
          name: ""
          version: v1
        - kind: DaemonSet
          name: ""
          version: v1
        - kind: Job
          name: ""
          version: v1
        - kind: CronJob
          name: ""
          version: v1
        - kind: HorizontalPodAutoscaler
          name: ""
          version: v2
        - kind: PodDisruptionBudget
          name: ""
          version: v1
        - kind: Ingress
          name: ""
          version: v1
        - kind: Certificate
          name: certificates.cert-manager.io
          version: v1
        specDescriptors:
        - displayName: Addons
          path: addons
        - displayName: Budget
          path: budget
        - displayName: Cluster Roles
          path: clusterRoles
        - displayName: Deletion Grace Period
          path: deletionGracePeriod
        - displayName: Identity
          path: identity
        - displayName: Members
          path: members
        - displayName: Namespaces
          path: namespaces
        - displayName: Permissions
          path: permissions
        - displayName: Profile
          path: profile
        - displayName: Resource Quota
          path: resourceQuota
        - displayName: Self Service
          path: selfService
        - displayName: Service Accounts
          path: serviceAccounts
        - displayName: Access Key
          path: namespaces[0].secrets[0].externalSecret.credentials.accessKey
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:password
        - displayName: Secret Key
          path: namespaces[0].secrets[0].externalSecret.credentials.secretKey
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:password
        - displayName: Access Key
          path: secrets[0].externalSecret.credentials.accessKey
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:password
        - displayName: Secret Key
          path: secrets[0].externalSecret.credentials.secretKey
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:password
        statusDescriptors:
        - displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - displayName: Namespace
          path: namespace
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes:Namespace
        - displayName: State
          path: state
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.phase
        version: v1alpha1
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
    displayName: zoperator
    installModes:
    - supported: false
      type: OwnNamespace
    - supported: false
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - multi-tenancy
    - namespaces
    - rbac
    - quota
    - network-policy
    - secrets
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    links:
    - name: Manual
      url: https://github.com/zoperator/zoperator/tree/main/docs
    maintainers:
    - email: maintainers@zoperator.invalid
      name: The zoperator project
    maturity: alpha
    minKubeVersion: 1.31.0
    provider:
      name: zoperator
      url: https://github.com/zoperator/zoperator
relatedImages:
- image: zoperator-bundle:0.3.0
  name: ""
- image: zoperator:0.3.0
  name: manager
schema: olm.bundle
