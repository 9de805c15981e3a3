apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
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
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  name: zoperator.v0.3.0
spec:
  apiservicedefinitions: {}
  cleanup:
    enabled: false
  customresourcedefinitions:
    owned:
    - description: TenantAddon is a piece of software, in versions, that tenants can
        have run in their namespaces.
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
    - description: 'TenantNamespace asks for the namespace <tenant>--<name>. It counts
        only in the home namespace of a tenant that has selfService. Deleting it deletes
        that namespace: at once if it has a deadline, and else after a grace period.'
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
    - description: TenantProfile holds defaults for every UserConfig that names it,
        or for all. An edit reaches all of them.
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
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTIiIGZpbGw9IiMxZDRlODkiLz48ZyBmaWxsPSIjN2ZjOGY4Ij48cmVjdCB4PSIxMCIgeT0iMjYiIHdpZHRoPSIxMiIgaGVpZ2h0PSIxMiIgcng9IjMiLz48cmVjdCB4PSI0MiIgeT0iMjYiIHdpZHRoPSIxMiIgaGVpZ2h0PSIxMiIgcng9IjMiLz48L2c+PHBhdGggZD0iTTE2IDE0aDMyTDE2IDUwaDMyIiBmaWxsPSJub25lIiBzdHJva2U9IiNmZmYiIHN0cm9rZS13aWR0aD0iNyIgc3Ryb2tlLWxpbmVjYXA9InJvdW5kIiBzdHJva2UtbGluZWpvaW49InJvdW5kIi8+PC9zdmc+
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - ""
          resources:
          - configmaps
          - limitranges
          - namespaces
          - resourcequotas
          - secrets
          - serviceaccounts
          - services
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - ""
          resources:
          - events
          verbs:
          - list
          - watch
        - apiGroups:
          - ""
          resources:
          - persistentvolumeclaims
          verbs:
          - create
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - delete
          - list
        - apiGroups:
          - ""
          resources:
          - replicationcontrollers
          verbs:
          - list
          - patch
        - apiGroups:
          - admissionregistration.k8s.io
          resourceNames:
          - zoperator-node-selector
          resources:
          - mutatingadmissionpolicies
          - mutatingadmissionpolicybindings
          verbs:
          - delete
          - update
        - apiGroups:
          - admissionregistration.k8s.io
          resources:
          - mutatingadmissionpolicies
          - mutatingadmissionpolicybindings
          - validatingadmissionpolicies
          - validatingadmissionpolicybindings
          verbs:
          - create
          - get
          - list
          - watch
        - apiGroups:
          - admissionregistration.k8s.io
          resourceNames:
          - zoperator-amounts
          - zoperator-applied
          - zoperator-baseline
          - zoperator-deletion
          - zoperator-guard
          - zoperator-guard-lock
          - zoperator-guard-namespace
          - zoperator-hosts
          - zoperator-policy
          - zoperator-policy-warn
          - zoperator-profiles
          - zoperator-quarantine
          - zoperator-quarantine-lift
          - zoperator-sleep
          resources:
          - validatingadmissionpolicies
          - validatingadmissionpolicybindings
          verbs:
          - delete
          - update
        - apiGroups:
          - apiextensions.k8s.io
          resources:
          - customresourcedefinitions
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - apps
          resources:
          - daemonsets
          - deployments
          - statefulsets
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - apps
          resources:
          - replicasets
          verbs:
          - list
          - patch
          - watch
        - apiGroups:
          - authentication.k8s.io
          resources:
          - tokenreviews
          verbs:
          - create
        - apiGroups:
          - authorization.k8s.io
          resources:
          - subjectaccessreviews
          verbs:
          - create
        - apiGroups:
          - autoscaling
          resources:
          - horizontalpodautoscalers
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - batch
          resources:
          - cronjobs
          - jobs
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - bitnami.com
          resources:
          - sealedsecrets
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - cert-manager.io
          resources:
          - certificates
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - events.k8s.io
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - external-secrets.io
          resources:
          - externalsecrets
          - secretstores
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - external-secrets.io
          resources:
          - externalsecrets/status
          - secretstores/status
          verbs:
          - update
        - apiGroups:
          - flowcontrol.apiserver.k8s.io
          resources:
          - flowschemas
          verbs:
          - create
        - apiGroups:
          - flowcontrol.apiserver.k8s.io
          resourceNames:
          - zoperator-revocations
          resources:
          - flowschemas
          verbs:
          - delete
          - get
          - update
        - apiGroups:
          - gateway.networking.k8s.io
          resources:
          - grpcroutes
          - httproutes
          - tlsroutes
          verbs:
          - list
          - watch
        - apiGroups:
          - management.cattle.io
          resources:
          - projects
          verbs:
          - updatepsa
        - apiGroups:
          - myoperator.01cloud.io
          resources:
          - tenantaddons
          - tenantnamespaces
          - tenantprofiles
          - tenanttemplates
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - myoperator.01cloud.io
          resources:
          - tenantnamespaces/status
          - tenantwakeups/status
          verbs:
          - patch
        - apiGroups:
          - myoperator.01cloud.io
          resources:
          - tenanttemplates/status
          - userconfigs/finalizers
          verbs:
          - update
        - apiGroups:
          - myoperator.01cloud.io
          resources:
          - tenantwakeups
          verbs:
          - list
          - watch
        - apiGroups:
          - myoperator.01cloud.io
          resources:
          - userconfigs
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - myoperator.01cloud.io
          resources:
          - userconfigs/status
          verbs:
          - get
          - patch
          - update
        - apiGroups:
          - networking.k8s.io
          resources:
          - ingressclasses
          verbs:
          - list
          - watch
        - apiGroups:
          - networking.k8s.io
          resources:
          - ingresses
          - networkpolicies
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - policy
          resources:
          - poddisruptionbudgets
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - clusterroles
          verbs:
          - bind
          - list
          - watch
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - rolebindings
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - roles
          verbs:
          - bind
          - create
          - delete
          - escalate
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - route.openshift.io
          resources:
          - routes
          verbs:
          - list
          - watch
        - apiGroups:
          - scheduling.k8s.io
          resources:
          - priorityclasses
          verbs:
          - list
          - watch
        - apiGroups:
          - storage.k8s.io
          resources:
          - storageclasses
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - rbac.authorization.k8s.io
          resourceNames:
          - zoperator-uninstall-hook
          resources:
          - clusterroles
          verbs:
          - get
          - delete
        - apiGroups:
          - rbac.authorization.k8s.io
          resourceNames:
          - zoperator-uninstall-hook
          resources:
          - clusterrolebindings
          verbs:
          - get
          - create
          - patch
          - delete
        serviceAccountName: zoperator-controller-manager
      deployments:
      - label:
          app.kubernetes.io/name: zoperator
        name: zoperator-controller-manager
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: zoperator
              control-plane: controller-manager
          strategy: {}
          template:
            metadata:
              annotations:
                kubectl.kubernetes.io/default-container: manager
              labels:
                app.kubernetes.io/name: zoperator
                control-plane: controller-manager
            spec:
              containers:
              - args:
                - --leader-elect
                - --metrics-bind-address=:8443
                command:
                - /manager
                image: zoperator:0.3.0
                livenessProbe:
                  httpGet:
                    path: /healthz
                    port: probes
                  initialDelaySeconds: 15
                  periodSeconds: 20
                  timeoutSeconds: 5
                name: manager
                ports:
                - containerPort: 8443
                  name: metrics
                - containerPort: 8081
                  name: probes
                readinessProbe:
                  httpGet:
                    path: /readyz
                    port: probes
                  periodSeconds: 5
                  timeoutSeconds: 5
                resources:
                  limits:
                    memory: 768Mi
                  requests:
                    cpu: 50m
                    memory: 96Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  readOnlyRootFilesystem: true
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              serviceAccountName: zoperator-controller-manager
              terminationGracePeriodSeconds: 30
      permissions:
      - rules:
        - apiGroups:
          - coordination.k8s.io
          resources:
          - leases
          verbs:
          - create
        - apiGroups:
          - coordination.k8s.io
          resourceNames:
          - zoperator.myoperator.01cloud.io
          resources:
          - leases
          verbs:
          - get
          - update
        - apiGroups:
          - ""
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - operators.coreos.com
          resources:
          - clusterserviceversions
          verbs:
          - list
          - watch
        - apiGroups:
          - operators.coreos.com
          resources:
          - subscriptions
          verbs:
          - list
          - watch
        - apiGroups:
          - operators.coreos.com
          resourceNames:
          - zoperator.v0.1.0
          - zoperator.v0.2.0
          - zoperator.v0.3.0
          resources:
          - clusterserviceversions
          verbs:
          - get
          - patch
        - apiGroups:
          - apps
          resourceNames:
          - zoperator-controller-manager
          resources:
          - deployments
          verbs:
          - get
          - patch
          - delete
        - apiGroups:
          - ""
          resourceNames:
          - zoperator-controller-manager
          resources:
          - serviceaccounts
          verbs:
          - patch
        serviceAccountName: zoperator-controller-manager
    strategy: deployment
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
  - image: zoperator:0.3.0
    name: manager
  replaces: zoperator.v0.2.0
  version: 0.3.0
