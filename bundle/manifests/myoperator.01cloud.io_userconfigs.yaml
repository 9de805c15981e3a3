apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  creationTimestamp: null
  labels:
    app.kubernetes.io/name: zoperator
  name: userconfigs.myoperator.01cloud.io
spec:
  group: myoperator.01cloud.io
  names:
    kind: UserConfig
    listKind: UserConfigList
    plural: userconfigs
    shortNames:
    - ucfg
    singular: userconfig
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.namespace
      name: Namespace
      type: string
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.deploymentStatus
      name: Rollout
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Frozen")].status
      name: Frozen
      type: string
    - jsonPath: .status.conditions[?(@.type=="Quarantined")].status
      name: Quarantined
      type: string
    - jsonPath: .status.conditions[?(@.type=="Asleep")].status
      name: Asleep
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          UserConfig gives one tenant its namespaces, with access, quota, limits, network
          isolation, service accounts, secrets and add-ons, and keeps them as declared.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What the tenant gets.
            properties:
              addons:
                description: Add-ons to run in the home namespace. The tenant is ready
                  only once they are.
                items:
                  description: Addon asks for a TenantAddon in the tenant's namespace.
                  properties:
                    channel:
                      description: The channel to follow.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+]*$
                      type: string
                    config:
                      additionalProperties:
                        additionalProperties:
                          description: FileContent is the text of a file.
                          maxLength: 131072
                          type: string
                        description: ConfigMapData maps the keys of a ConfigMap to
                          their content.
                        maxProperties: 16
                        type: object
                        x-kubernetes-validations:
                        - message: 'every key must be a valid ConfigMap key: letters,
                            digits, ''-'', ''_'' and ''.'''
                          rule: self.all(k, k.size() <= 253 && k.matches('^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$'))
                      description: |-
                        Keys to set in the add-on's ConfigMaps, by ConfigMap name and then by
                        key. A change rolls the pods. A key named Corefile is migrated when the version changes.
                      maxProperties: 8
                      type: object
                    name:
                      description: The name of the TenantAddon.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    patches:
                      description: Kustomize patches, applied after config.
                      items:
                        description: Patch is a Kustomize patch.
                        properties:
                          patch:
                            description: A strategic merge patch or a JSON patch,
                              in YAML or JSON.
                            maxLength: 32768
                            minLength: 1
                            type: string
                          target:
                            description: The objects to patch. A strategic merge patch
                              may name its own instead.
                            properties:
                              annotationSelector:
                                description: A selector on annotations.
                                maxLength: 1024
                                type: string
                              group:
                                description: The API group.
                                maxLength: 253
                                type: string
                              kind:
                                description: The kind.
                                maxLength: 63
                                type: string
                              labelSelector:
                                description: A selector on labels.
                                maxLength: 1024
                                type: string
                              name:
                                description: The name, or a regular expression for
                                  it.
                                maxLength: 253
                                type: string
                              version:
                                description: The API version.
                                maxLength: 63
                                type: string
                            type: object
                        required:
                        - patch
                        type: object
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    version:
                      description: The version to stay at.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+]*$
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .channel
                    message: set either channel or version
                    rule: has(self.version) != has(self.channel)
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              budget:
                additionalProperties:
                  description: Quantity is an amount such as 500m, 2Gi or 20, with
                    no sign or exponent.
                  maxLength: 32
                  pattern: ^[0-9.,]* ?[A-Za-z]*$
                  x-kubernetes-int-or-string: true
                description: Hard limits for all of the tenant's namespaces together,
                  by quota key. They are divided into the namespaces' quotas.
                maxProperties: 64
                type: object
                x-kubernetes-validations:
                - message: every key must be a quota key
                  messageExpression: self.filter(k, !(k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                    && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$'))))[0]
                    + ' is not a quota key, such as requests.cpu, limits.memory, pods
                    or count/jobs.batch'
                  rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                    && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))
              budgetSharing:
                description: Even, the default, divides the budget into fixed shares.
                  Pooled lets each namespace use what the others leave idle.
                enum:
                - Even
                - Pooled
                type: string
              clusterRoles:
                default:
                - viewer
                description: |-
                  The roles of the tenant's user, bound inside its namespaces only.
                  An empty list means none.
                items:
                  description: TenantRole names one of the ClusterRoles zoperator-tenant-<role>.
                  enum:
                  - viewer
                  - tester
                  - developer
                  - admin
                  - owner
                  type: string
                maxItems: 5
                type: array
                x-kubernetes-list-type: set
              commonAnnotations:
                additionalProperties:
                  description: AnnotationValue is the value of an annotation.
                  maxLength: 8192
                  type: string
                description: Annotations for every Namespace of the tenant. Those
                  of namespace.annotations win.
                maxProperties: 32
                type: object
                x-kubernetes-validations:
                - message: every key must be a valid annotation key
                  rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                    && k.indexOf('/') <= 253)
                - message: the keys of userconfig.myoperator.01cloud.io are reserved
                  rule: self.all(k, !k.contains('userconfig.myoperator.01cloud.io/'))
                - message: the values may hold 16 KiB in all
                  rule: self.map(k, bytes(self[k]).size()).sum() <= 16384
              commonLabels:
                additionalProperties:
                  description: LabelValue is the value of a label.
                  maxLength: 63
                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                  type: string
                description: Labels for every Namespace of the tenant, such as a cost
                  center. Those of namespace.labels win.
                maxProperties: 64
                type: object
                x-kubernetes-validations:
                - message: every key must be a valid label key
                  rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                    && k.indexOf('/') <= 253)
                - message: 'Pod Security''s keys are refused: set namespace.podSecurity
                    instead'
                  rule: self.all(k, !k.startsWith('pod-security.kubernetes.io/'))
                - message: the keys of userconfig.myoperator.01cloud.io, app.kubernetes.io/managed-by
                    and kubernetes.io/metadata.name are reserved
                  rule: self.all(k, !k.contains('userconfig.myoperator.01cloud.io/')
                    && !(k in ['app.kubernetes.io/managed-by', 'kubernetes.io/metadata.name']))
              copies:
                description: Secrets and ConfigMaps to copy into the home namespace.
                  A change to a source reaches its copy.
                items:
                  description: Copy keeps a copy of a Secret or a ConfigMap in the
                    tenant's namespace. The source must have the label LabelShareable.
                  properties:
                    as:
                      description: The copy's name. The default is the source's.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    kind:
                      description: The kind of the source and of the copy.
                      enum:
                      - Secret
                      - ConfigMap
                      type: string
                    name:
                      description: 'The source''s name. It must have the label userconfig.myoperator.01cloud.io/shareable:
                        "true".'
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    namespace:
                      description: The source's namespace.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - kind
                  - name
                  - namespace
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              deletionGracePeriod:
                description: |-
                  With the policy Delete, how long the namespace outlives this UserConfig,
                  such as 72h or 0s. Access goes at once; applying the UserConfig again in
                  time restores everything. The default is 7d, or 0s for a namespace that is unused.
                maxLength: 27
                type: string
                x-kubernetes-validations:
                - message: must be a duration in whole days, hours, minutes or seconds,
                    such as 90m, 72h or 7d
                  rule: self.size() > 0 && self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$')
              deletionPolicy:
                description: |-
                  What deleting this UserConfig does: Delete removes the namespace and all
                  in it after deletionGracePeriod, Retain keeps it and ends access, and Orphan keeps access too. Unless a
                  profile says otherwise, the default is Delete for a namespace that the operator made, and Retain for any other.
                enum:
                - Delete
                - Retain
                - Orphan
                type: string
              exceptions:
                description: The rules of the baseline to lift in each namespace,
                  beside those that the profiles lift.
                items:
                  description: Exception lifts one rule of the baseline, which holds
                    in every tenant's namespace.
                  enum:
                  - ExternalIPs
                  - ExternalNames
                  - CatchAllRoutes
                  - Preemption
                  - AllNodes
                  - StaticVolumes
                  - OpenIngress
                  - LongLivedTokens
                  - NoIsolation
                  type: string
                maxItems: 16
                type: array
                x-kubernetes-list-type: set
              frozen:
                description: Leaves every subject only the reads that it had. Pods
                  keep running.
                type: boolean
              identity:
                description: Who the tenant is.
                properties:
                  contact:
                    description: An email address for the tenant, recorded on its
                      namespace.
                    format: email
                    maxLength: 254
                    pattern: ^\S.*@[^\s<>]+$
                    type: string
                  groups:
                    description: Classes that the tenant belongs to. They become namespace
                      labels and grant nothing.
                    items:
                      description: Group classifies a tenant.
                      enum:
                      - viewer
                      - developer
                      - tester
                      - admin
                      - operations
                      - security
                      type: string
                    maxItems: 6
                    type: array
                    x-kubernetes-list-type: set
                  labels:
                    description: Free tags, such as team-a. They become namespace
                      labels and grant nothing.
                    items:
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  subject:
                    description: The user or group that gets clusterRoles and permissions
                      in place of username.
                    properties:
                      kind:
                        description: The kind of subject.
                        enum:
                        - User
                        - Group
                        type: string
                      name:
                        description: The name as the API server knows it, with any
                          prefix of your identity provider.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - kind
                    - name
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .name
                      message: 'system: users and groups cannot be a tenant''s subject'
                      rule: '!self.name.startsWith(''system:'')'
                    - fieldPath: .name
                      message: must not start or end with a space
                      rule: self.name == self.name.trim()
                  username:
                    description: |-
                      The Kubernetes user that gets clusterRoles and permissions. The manager's
                      --username-prefix is put before it. With subject, it is only the tenant's handle.
                    maxLength: 63
                    minLength: 3
                    type: string
                    x-kubernetes-validations:
                    - message: must be lower-case letters, digits and inner hyphens,
                        such as payments-lead; to give access to an email address,
                        set identity.subject or add it to members
                      rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                required:
                - contact
                - username
                type: object
              limitRange:
                description: Bounds and defaults for each container.
                properties:
                  claims:
                    description: The size that each PersistentVolumeClaim may have.
                    minProperties: 1
                    properties:
                      max:
                        description: The most, such as 50Gi.
                        maxLength: 32
                        pattern: ^[0-9.,]* ?[A-Za-z]*$
                        x-kubernetes-int-or-string: true
                      min:
                        description: The least, such as 1Gi.
                        maxLength: 32
                        pattern: ^[0-9.,]* ?[A-Za-z]*$
                        x-kubernetes-int-or-string: true
                    type: object
                  limits:
                    description: One entry, of type Container, with min <= defaultRequest
                      <= default <= max.
                    items:
                      description: Limit holds amounts in the order min <= defaultRequest
                        <= default <= max.
                      properties:
                        default:
                          additionalProperties:
                            description: Quantity is an amount such as 500m, 2Gi or
                              20, with no sign or exponent.
                            maxLength: 32
                            pattern: ^[0-9.,]* ?[A-Za-z]*$
                            x-kubernetes-int-or-string: true
                          description: The limit of a container that sets none. If
                            unset, max.
                          maxProperties: 3
                          type: object
                          x-kubernetes-validations:
                          - message: only cpu, memory and ephemeral-storage can be
                              limited
                            rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                        defaultRequest:
                          additionalProperties:
                            description: Quantity is an amount such as 500m, 2Gi or
                              20, with no sign or exponent.
                            maxLength: 32
                            pattern: ^[0-9.,]* ?[A-Za-z]*$
                            x-kubernetes-int-or-string: true
                          description: The request of a container that sets none.
                            If unset, default, or else min.
                          maxProperties: 3
                          type: object
                          x-kubernetes-validations:
                          - message: only cpu, memory and ephemeral-storage can be
                              limited
                            rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                        max:
                          additionalProperties:
                            description: Quantity is an amount such as 500m, 2Gi or
                              20, with no sign or exponent.
                            maxLength: 32
                            pattern: ^[0-9.,]* ?[A-Za-z]*$
                            x-kubernetes-int-or-string: true
                          description: The highest limit that a container may have.
                          maxProperties: 3
                          type: object
                          x-kubernetes-validations:
                          - message: only cpu, memory and ephemeral-storage can be
                              limited
                            rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                        min:
                          additionalProperties:
                            description: Quantity is an amount such as 500m, 2Gi or
                              20, with no sign or exponent.
                            maxLength: 32
                            pattern: ^[0-9.,]* ?[A-Za-z]*$
                            x-kubernetes-int-or-string: true
                          description: The least that a container may request.
                          maxProperties: 3
                          type: object
                          x-kubernetes-validations:
                          - message: only cpu, memory and ephemeral-storage can be
                              limited
                            rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                        type:
                          description: What the limit applies to.
                          enum:
                          - Container
                          type: string
                      required:
                      - type
                      type: object
                    maxItems: 1
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
                x-kubernetes-validations:
                - fieldPath: .limits
                  message: is required unless claims is set
                  rule: has(self.limits) || has(self.claims)
              members:
                description: Further users, groups and service accounts, each with
                  a role in every namespace of the tenant.
                items:
                  description: Member is a further subject with a role in the tenant's
                    namespace.
                  properties:
                    clusterRole:
                      description: |-
                        Any ClusterRole, in place of role. It is bound in the tenant's namespaces
                        only, and turns the guard on.
                      maxLength: 128
                      pattern: ^[A-Za-z0-9][-A-Za-z0-9_.:]*$
                      type: string
                    expiresAt:
                      description: When this access ends, such as 2030-01-01T00:00:00Z.
                        No edit is needed then. Until then it adds to the subject's
                        standing role.
                      format: date-time
                      maxLength: 35
                      pattern: ^2[0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      type: string
                    kind:
                      description: The kind of subject.
                      enum:
                      - User
                      - Group
                      - ServiceAccount
                      type: string
                    name:
                      description: The name as the API server knows it, with any prefix
                        of your identity provider.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: |-
                        The namespace of a ServiceAccount. The default is the namespace at hand;
                        in the tenant's own spec, such a member counts in home alone.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    role:
                      description: |-
                        viewer reads all but Secrets. tester also runs pods and jobs. developer
                        also writes workloads. admin also has Secrets and service accounts. owner
                        also has Roles, RoleBindings and NetworkPolicies, and turns the guard on.
                      enum:
                      - viewer
                      - tester
                      - developer
                      - admin
                      - owner
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .name
                    message: 'system: users and groups cannot be members'
                    rule: '!self.name.startsWith(''system:'')'
                  - fieldPath: .name
                    message: a service account's name must be a DNS subdomain
                    rule: self.kind != 'ServiceAccount' || self.name.matches('^[a-z0-9]+(([.]|-+)[a-z0-9]+)*$')
                  - fieldPath: .namespace
                    message: only a ServiceAccount has a namespace
                    rule: self.kind == 'ServiceAccount' || !has(self.__namespace__)
                  - fieldPath: .role
                    message: a member needs either role or clusterRole, and not both
                      in one entry
                    rule: has(self.role) != has(self.clusterRole)
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              namespace:
                description: The home namespace's name, metadata and Pod Security
                  level. The level restricted holds in every namespace.
                properties:
                  annotations:
                    additionalProperties:
                      description: AnnotationValue is the value of an annotation.
                      maxLength: 8192
                      type: string
                    description: Annotations for the namespace. The operator's keys
                      are refused.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a valid annotation key
                      rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                        && k.indexOf('/') <= 253)
                    - message: the keys of userconfig.myoperator.01cloud.io are reserved
                      rule: self.all(k, !k.contains('userconfig.myoperator.01cloud.io/'))
                    - message: the values may hold 32 KiB in all
                      rule: self.map(k, bytes(self[k]).size()).sum() <= 32768
                  labels:
                    additionalProperties:
                      description: LabelValue is the value of a label.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    description: Labels for the namespace. The keys of Pod Security
                      and of the operator are refused.
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a valid label key
                      rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                        && k.indexOf('/') <= 253)
                    - message: 'Pod Security''s keys are refused: set podSecurity
                        instead'
                      rule: self.all(k, !k.startsWith('pod-security.kubernetes.io/'))
                    - message: the keys of userconfig.myoperator.01cloud.io, app.kubernetes.io/managed-by
                        and kubernetes.io/metadata.name are reserved
                      rule: self.all(k, !k.contains('userconfig.myoperator.01cloud.io/')
                        && !(k in ['app.kubernetes.io/managed-by', 'kubernetes.io/metadata.name']))
                  name:
                    description: |-
                      The namespace's name. The default is <UserConfig name>-namespace. It
                      cannot be added, changed or removed later, except while the tenant waits to take over its first home, or to name the home that it took over.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  podSecurity:
                    description: |-
                      The Pod Security level to enforce. The default is baseline; an adopted
                      namespace that is restricted stays so while this is unset.
                    enum:
                    - privileged
                    - baseline
                    - restricted
                    type: string
                  podSecurityWarn:
                    description: A Pod Security level that the API server only warns
                      of, so that a stricter one can be tried first.
                    enum:
                    - privileged
                    - baseline
                    - restricted
                    type: string
                type: object
              namespaces:
                description: Further namespaces, beside the home namespace. Dropping
                  an entry ends all access to its namespace, and keeps the data.
                items:
                  description: NamespaceEntry declares a namespace beside the home
                    namespace.
                  properties:
                    addons:
                      description: Add-ons to run here, beside the profile's. Those
                        of the tenant's spec are in home alone.
                      items:
                        description: Addon asks for a TenantAddon in the tenant's
                          namespace.
                        properties:
                          channel:
                            description: The channel to follow.
                            maxLength: 63
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+]*$
                            type: string
                          config:
                            additionalProperties:
                              additionalProperties:
                                description: FileContent is the text of a file.
                                maxLength: 131072
                                type: string
                              description: ConfigMapData maps the keys of a ConfigMap
                                to their content.
                              maxProperties: 16
                              type: object
                              x-kubernetes-validations:
                              - message: 'every key must be a valid ConfigMap key:
                                  letters, digits, ''-'', ''_'' and ''.'''
                                rule: self.all(k, k.size() <= 253 && k.matches('^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$'))
                            description: |-
                              Keys to set in the add-on's ConfigMaps, by ConfigMap name and then by
                              key. A change rolls the pods. A key named Corefile is migrated when the version changes.
                            maxProperties: 8
                            type: object
                          name:
                            description: The name of the TenantAddon.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          patches:
                            description: Kustomize patches, applied after config.
                            items:
                              description: Patch is a Kustomize patch.
                              properties:
                                patch:
                                  description: A strategic merge patch or a JSON patch,
                                    in YAML or JSON.
                                  maxLength: 32768
                                  minLength: 1
                                  type: string
                                target:
                                  description: The objects to patch. A strategic merge
                                    patch may name its own instead.
                                  properties:
                                    annotationSelector:
                                      description: A selector on annotations.
                                      maxLength: 1024
                                      type: string
                                    group:
                                      description: The API group.
                                      maxLength: 253
                                      type: string
                                    kind:
                                      description: The kind.
                                      maxLength: 63
                                      type: string
                                    labelSelector:
                                      description: A selector on labels.
                                      maxLength: 1024
                                      type: string
                                    name:
                                      description: The name, or a regular expression
                                        for it.
                                      maxLength: 253
                                      type: string
                                    version:
                                      description: The API version.
                                      maxLength: 63
                                      type: string
                                  type: object
                              required:
                              - patch
                              type: object
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: atomic
                          version:
                            description: The version to stay at.
                            maxLength: 63
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+]*$
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .channel
                          message: set either channel or version
                          rule: has(self.version) != has(self.channel)
                      maxItems: 8
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    clusterRoles:
                      description: The roles of the tenant's user here, in place of
                        the spec's. An empty list means none.
                      items:
                        description: TenantRole names one of the ClusterRoles zoperator-tenant-<role>.
                        enum:
                        - viewer
                        - tester
                        - developer
                        - admin
                        - owner
                        type: string
                      maxItems: 5
                      type: array
                      x-kubernetes-list-type: set
                    copies:
                      description: Secrets and ConfigMaps to copy here, beside the
                        profiles'. Those of the tenant's spec are in home alone.
                      items:
                        description: Copy keeps a copy of a Secret or a ConfigMap
                          in the tenant's namespace. The source must have the label
                          LabelShareable.
                        properties:
                          as:
                            description: The copy's name. The default is the source's.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          kind:
                            description: The kind of the source and of the copy.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                          name:
                            description: 'The source''s name. It must have the label
                              userconfig.myoperator.01cloud.io/shareable: "true".'
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: The source's namespace.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - kind
                        - name
                        - namespace
                        type: object
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    deletionGracePeriod:
                      description: How long the namespace outlives its deletion, in
                        place of the spec's.
                      maxLength: 27
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration in whole days, hours, minutes
                          or seconds, such as 90m, 72h or 7d
                        rule: self.size() > 0 && self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$')
                    deletionPolicy:
                      description: |-
                        What deleting the UserConfig does to this namespace, in place of the spec's.
                        With Delete, dropping this entry deletes the namespace too.
                      enum:
                      - Delete
                      - Retain
                      - Orphan
                      type: string
                    exceptions:
                      description: The rules of the baseline to lift here, beside
                        those that earlier layers lift.
                      items:
                        description: Exception lifts one rule of the baseline, which
                          holds in every tenant's namespace.
                        enum:
                        - ExternalIPs
                        - ExternalNames
                        - CatchAllRoutes
                        - Preemption
                        - AllNodes
                        - StaticVolumes
                        - OpenIngress
                        - LongLivedTokens
                        - NoIsolation
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: set
                    limitRange:
                      description: Bounds and defaults for each container, and bounds
                        for each claim. Each of the two replaces earlier layers'.
                      properties:
                        claims:
                          description: The size that each PersistentVolumeClaim may
                            have.
                          minProperties: 1
                          properties:
                            max:
                              description: The most, such as 50Gi.
                              maxLength: 32
                              pattern: ^[0-9.,]* ?[A-Za-z]*$
                              x-kubernetes-int-or-string: true
                            min:
                              description: The least, such as 1Gi.
                              maxLength: 32
                              pattern: ^[0-9.,]* ?[A-Za-z]*$
                              x-kubernetes-int-or-string: true
                          type: object
                        limits:
                          description: One entry, of type Container, with min <= defaultRequest
                            <= default <= max.
                          items:
                            description: Limit holds amounts in the order min <= defaultRequest
                              <= default <= max.
                            properties:
                              default:
                                additionalProperties:
                                  description: Quantity is an amount such as 500m,
                                    2Gi or 20, with no sign or exponent.
                                  maxLength: 32
                                  pattern: ^[0-9.,]* ?[A-Za-z]*$
                                  x-kubernetes-int-or-string: true
                                description: The limit of a container that sets none.
                                  If unset, max.
                                maxProperties: 3
                                type: object
                                x-kubernetes-validations:
                                - message: only cpu, memory and ephemeral-storage
                                    can be limited
                                  rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                              defaultRequest:
                                additionalProperties:
                                  description: Quantity is an amount such as 500m,
                                    2Gi or 20, with no sign or exponent.
                                  maxLength: 32
                                  pattern: ^[0-9.,]* ?[A-Za-z]*$
                                  x-kubernetes-int-or-string: true
                                description: The request of a container that sets
                                  none. If unset, default, or else min.
                                maxProperties: 3
                                type: object
                                x-kubernetes-validations:
                                - message: only cpu, memory and ephemeral-storage
                                    can be limited
                                  rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                              max:
                                additionalProperties:
                                  description: Quantity is an amount such as 500m,
                                    2Gi or 20, with no sign or exponent.
                                  maxLength: 32
                                  pattern: ^[0-9.,]* ?[A-Za-z]*$
                                  x-kubernetes-int-or-string: true
                                description: The highest limit that a container may
                                  have.
                                maxProperties: 3
                                type: object
                                x-kubernetes-validations:
                                - message: only cpu, memory and ephemeral-storage
                                    can be limited
                                  rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                              min:
                                additionalProperties:
                                  description: Quantity is an amount such as 500m,
                                    2Gi or 20, with no sign or exponent.
                                  maxLength: 32
                                  pattern: ^[0-9.,]* ?[A-Za-z]*$
                                  x-kubernetes-int-or-string: true
                                description: The least that a container may request.
                                maxProperties: 3
                                type: object
                                x-kubernetes-validations:
                                - message: only cpu, memory and ephemeral-storage
                                    can be limited
                                  rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                              type:
                                description: What the limit applies to.
                                enum:
                                - Container
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 1
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .limits
                        message: is required unless claims is set
                        rule: has(self.limits) || has(self.claims)
                    members:
                      description: Members here. An entry replaces the standing roles
                        that earlier layers give the same subject. One with expiresAt
                        adds to those.
                      items:
                        description: Member is a further subject with a role in the
                          tenant's namespace.
                        properties:
                          clusterRole:
                            description: |-
                              Any ClusterRole, in place of role. It is bound in the tenant's namespaces
                              only, and turns the guard on.
                            maxLength: 128
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9_.:]*$
                            type: string
                          expiresAt:
                            description: When this access ends, such as 2030-01-01T00:00:00Z.
                              No edit is needed then. Until then it adds to the subject's
                              standing role.
                            format: date-time
                            maxLength: 35
                            pattern: ^2[0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                            type: string
                          kind:
                            description: The kind of subject.
                            enum:
                            - User
                            - Group
                            - ServiceAccount
                            type: string
                          name:
                            description: The name as the API server knows it, with
                              any prefix of your identity provider.
                            maxLength: 253
                            minLength: 1
                            type: string
                          namespace:
                            description: |-
                              The namespace of a ServiceAccount. The default is the namespace at hand;
                              in the tenant's own spec, such a member counts in home alone.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          role:
                            description: |-
                              viewer reads all but Secrets. tester also runs pods and jobs. developer
                              also writes workloads. admin also has Secrets and service accounts. owner
                              also has Roles, RoleBindings and NetworkPolicies, and turns the guard on.
                            enum:
                            - viewer
                            - tester
                            - developer
                            - admin
                            - owner
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .name
                          message: 'system: users and groups cannot be members'
                          rule: '!self.name.startsWith(''system:'')'
                        - fieldPath: .name
                          message: a service account's name must be a DNS subdomain
                          rule: self.kind != 'ServiceAccount' || self.name.matches('^[a-z0-9]+(([.]|-+)[a-z0-9]+)*$')
                        - fieldPath: .namespace
                          message: only a ServiceAccount has a namespace
                          rule: self.kind == 'ServiceAccount' || !has(self.__namespace__)
                        - fieldPath: .role
                          message: a member needs either role or clusterRole, and
                            not both in one entry
                          rule: has(self.role) != has(self.clusterRole)
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: The short name, such as dev. The namespace is <UserConfig
                        name>--<name>, unless namespace.name is set or it is taken
                        over.
                      maxLength: 60
                      type: string
                      x-kubernetes-validations:
                      - message: must be lower-case letters and digits with single
                          hyphens between them, such as dev or pr-42
                        rule: self.matches('^[a-z0-9]+(-[a-z0-9]+)*$')
                      - message: must not be home, requested or namespace, or end
                          in -namespace
                        rule: '!(self in [''home'', ''requested'', ''namespace''])
                          && !self.endsWith(''-namespace'')'
                    namespace:
                      description: The namespace's name, metadata and Pod Security
                        level.
                      properties:
                        annotations:
                          additionalProperties:
                            description: AnnotationValue is the value of an annotation.
                            maxLength: 8192
                            type: string
                          description: Annotations for the namespace. The operator's
                            keys are refused.
                          maxProperties: 32
                          type: object
                          x-kubernetes-validations:
                          - message: every key must be a valid annotation key
                            rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                              && k.indexOf('/') <= 253)
                          - message: the keys of userconfig.myoperator.01cloud.io
                              are reserved
                            rule: self.all(k, !k.contains('userconfig.myoperator.01cloud.io/'))
                          - message: the values may hold 32 KiB in all
                            rule: self.map(k, bytes(self[k]).size()).sum() <= 32768
                        labels:
                          additionalProperties:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          description: Labels for the namespace. The keys of Pod Security
                            and of the operator are refused.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: every key must be a valid label key
                            rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                              && k.indexOf('/') <= 253)
                          - message: 'Pod Security''s keys are refused: set podSecurity
                              instead'
                            rule: self.all(k, !k.startsWith('pod-security.kubernetes.io/'))
                          - message: the keys of userconfig.myoperator.01cloud.io,
                              app.kubernetes.io/managed-by and kubernetes.io/metadata.name
                              are reserved
                            rule: self.all(k, !k.contains('userconfig.myoperator.01cloud.io/')
                              && !(k in ['app.kubernetes.io/managed-by', 'kubernetes.io/metadata.name']))
                        name:
                          description: The namespace's name. Changing it drops the
                            former namespace, and makes or adopts another.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        podSecurity:
                          description: |-
                            The Pod Security level to enforce. The default is baseline; an adopted
                            namespace that is restricted stays so while this is unset.
                          enum:
                          - privileged
                          - baseline
                          - restricted
                          type: string
                        podSecurityWarn:
                          description: A Pod Security level that the API server only
                            warns of, so that a stricter one can be tried first.
                          enum:
                          - privileged
                          - baseline
                          - restricted
                          type: string
                      type: object
                    networkPolicy:
                      description: Traffic to allow, beside earlier layers' rules.
                      items:
                        description: NetworkRule allows traffic in one direction or
                          both.
                        properties:
                          allowTrafficFrom:
                            description: Who may connect to the tenant's pods.
                            properties:
                              anywhere:
                                description: Any pod and any address, in place of
                                  the other peers. It needs ports.
                                type: boolean
                              cidrs:
                                description: Address ranges, such as 198.51.100.0/24.
                                items:
                                  maxLength: 43
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a CIDR with no host bits set,
                                      such as 198.51.100.0/24
                                    rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                                maxItems: 64
                                type: array
                                x-kubernetes-list-type: atomic
                              except:
                                description: Ranges to leave out of this rule's cidrs.
                                  Another rule may still allow them.
                                items:
                                  maxLength: 43
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a CIDR with no host bits set,
                                      such as 10.0.0.0/8, or 192.0.2.1/32 for one
                                      address
                                    rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                              namespaces:
                                description: Namespaces, by label, with all their
                                  pods.
                                items:
                                  additionalProperties:
                                    description: LabelValue is the value of a label.
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                    type: string
                                  description: Selector holds labels that must all
                                    match.
                                  maxProperties: 8
                                  minProperties: 1
                                  type: object
                                  x-kubernetes-validations:
                                  - message: every key must be a valid label key
                                    rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                      && k.indexOf('/') <= 253)
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                              pods:
                                description: |-
                                  Pods of the tenant's own namespace, by label. Listing any narrows the
                                  traffic inside the namespace, in this direction, to those listed.
                                items:
                                  additionalProperties:
                                    description: LabelValue is the value of a label.
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                    type: string
                                  description: Selector holds labels that must all
                                    match.
                                  maxProperties: 8
                                  minProperties: 1
                                  type: object
                                  x-kubernetes-validations:
                                  - message: every key must be a valid label key
                                    rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                      && k.indexOf('/') <= 253)
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                              ports:
                                description: The destination ports of this rule alone.
                                  The default is all.
                                items:
                                  description: NetworkPort is a port or a range of
                                    ports.
                                  properties:
                                    endPort:
                                      description: The last port of a range.
                                      format: int32
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    name:
                                      description: The name that the pod's container
                                        gives the port, such as metrics, in place
                                        of port.
                                      maxLength: 15
                                      pattern: ^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$
                                      type: string
                                    port:
                                      description: The port on the pod, or the first
                                        of a range.
                                      format: int32
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    protocol:
                                      description: The protocol. The default is TCP.
                                      enum:
                                      - TCP
                                      - UDP
                                      - SCTP
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .endPort
                                    message: must not be below port, and does not
                                      go with name
                                    rule: '!has(self.endPort) || has(self.port) &&
                                      self.endPort >= self.port'
                                  - fieldPath: .port
                                    message: give either port or name
                                    rule: has(self.port) != has(self.name)
                                maxItems: 32
                                type: array
                                x-kubernetes-list-type: atomic
                              siblings:
                                description: |-
                                  Other namespaces of this tenant, with all their pods: the name of an entry
                                  of namespaces, home, or requested for all that members have asked for.
                                items:
                                  maxLength: 60
                                  pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
                                  type: string
                                maxItems: 66
                                type: array
                                x-kubernetes-list-type: set
                              workloads:
                                description: 'Some pods of some namespaces: both selectors
                                  must match.'
                                items:
                                  description: Workload selects pods in other namespaces.
                                  properties:
                                    namespace:
                                      additionalProperties:
                                        description: LabelValue is the value of a
                                          label.
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                        type: string
                                      description: The namespaces, by label.
                                      maxProperties: 8
                                      minProperties: 1
                                      type: object
                                      x-kubernetes-validations:
                                      - message: every key must be a valid label key
                                        rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                          && k.indexOf('/') <= 253)
                                    pod:
                                      additionalProperties:
                                        description: LabelValue is the value of a
                                          label.
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                        type: string
                                      description: The pods in those, by label.
                                      maxProperties: 8
                                      minProperties: 1
                                      type: object
                                      x-kubernetes-validations:
                                      - message: every key must be a valid label key
                                        rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                          && k.indexOf('/') <= 253)
                                  required:
                                  - namespace
                                  - pod
                                  type: object
                                maxItems: 8
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                            x-kubernetes-validations:
                            - message: 'a rule needs a peer in pods, namespaces, workloads,
                                siblings or cidrs; for any peer, set anywhere: true
                                and none of those'
                              rule: (has(self.anywhere) && self.anywhere) != ((has(self.pods)
                                && self.pods.size() > 0) || (has(self.namespaces)
                                && self.namespaces.size() > 0) || (has(self.cidrs)
                                && self.cidrs.size() > 0) || (has(self.siblings) &&
                                self.siblings.size() > 0) || (has(self.workloads)
                                && self.workloads.size() > 0))
                            - fieldPath: .ports
                              message: is required with anywhere
                              rule: '!has(self.anywhere) || !self.anywhere || (has(self.ports)
                                && self.ports.size() > 0)'
                          allowTrafficTo:
                            description: |-
                              Where the tenant's pods may connect. The first such rule closes all
                              other egress, but for DNS and the tenant's own pods.
                            properties:
                              anywhere:
                                description: Any pod and any address, in place of
                                  the other peers. It needs ports.
                                type: boolean
                              cidrs:
                                description: Address ranges, such as 198.51.100.0/24.
                                items:
                                  maxLength: 43
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a CIDR with no host bits set,
                                      such as 198.51.100.0/24
                                    rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                                maxItems: 64
                                type: array
                                x-kubernetes-list-type: atomic
                              except:
                                description: Ranges to leave out of this rule's cidrs.
                                  Another rule may still allow them.
                                items:
                                  maxLength: 43
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a CIDR with no host bits set,
                                      such as 10.0.0.0/8, or 192.0.2.1/32 for one
                                      address
                                    rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                              namespaces:
                                description: Namespaces, by label, with all their
                                  pods.
                                items:
                                  additionalProperties:
                                    description: LabelValue is the value of a label.
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                    type: string
                                  description: Selector holds labels that must all
                                    match.
                                  maxProperties: 8
                                  minProperties: 1
                                  type: object
                                  x-kubernetes-validations:
                                  - message: every key must be a valid label key
                                    rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                      && k.indexOf('/') <= 253)
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                              pods:
                                description: |-
                                  Pods of the tenant's own namespace, by label. Listing any narrows the
                                  traffic inside the namespace, in this direction, to those listed.
                                items:
                                  additionalProperties:
                                    description: LabelValue is the value of a label.
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                    type: string
                                  description: Selector holds labels that must all
                                    match.
                                  maxProperties: 8
                                  minProperties: 1
                                  type: object
                                  x-kubernetes-validations:
                                  - message: every key must be a valid label key
                                    rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                      && k.indexOf('/') <= 253)
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                              ports:
                                description: The destination ports of this rule alone.
                                  The default is all.
                                items:
                                  description: NetworkPort is a port or a range of
                                    ports.
                                  properties:
                                    endPort:
                                      description: The last port of a range.
                                      format: int32
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    name:
                                      description: The name that the pod's container
                                        gives the port, such as metrics, in place
                                        of port.
                                      maxLength: 15
                                      pattern: ^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$
                                      type: string
                                    port:
                                      description: The port on the pod, or the first
                                        of a range.
                                      format: int32
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    protocol:
                                      description: The protocol. The default is TCP.
                                      enum:
                                      - TCP
                                      - UDP
                                      - SCTP
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .endPort
                                    message: must not be below port, and does not
                                      go with name
                                    rule: '!has(self.endPort) || has(self.port) &&
                                      self.endPort >= self.port'
                                  - fieldPath: .port
                                    message: give either port or name
                                    rule: has(self.port) != has(self.name)
                                maxItems: 32
                                type: array
                                x-kubernetes-list-type: atomic
                              siblings:
                                description: |-
                                  Other namespaces of this tenant, with all their pods: the name of an entry
                                  of namespaces, home, or requested for all that members have asked for.
                                items:
                                  maxLength: 60
                                  pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
                                  type: string
                                maxItems: 66
                                type: array
                                x-kubernetes-list-type: set
                              workloads:
                                description: 'Some pods of some namespaces: both selectors
                                  must match.'
                                items:
                                  description: Workload selects pods in other namespaces.
                                  properties:
                                    namespace:
                                      additionalProperties:
                                        description: LabelValue is the value of a
                                          label.
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                        type: string
                                      description: The namespaces, by label.
                                      maxProperties: 8
                                      minProperties: 1
                                      type: object
                                      x-kubernetes-validations:
                                      - message: every key must be a valid label key
                                        rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                          && k.indexOf('/') <= 253)
                                    pod:
                                      additionalProperties:
                                        description: LabelValue is the value of a
                                          label.
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                        type: string
                                      description: The pods in those, by label.
                                      maxProperties: 8
                                      minProperties: 1
                                      type: object
                                      x-kubernetes-validations:
                                      - message: every key must be a valid label key
                                        rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                          && k.indexOf('/') <= 253)
                                  required:
                                  - namespace
                                  - pod
                                  type: object
                                maxItems: 8
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                            x-kubernetes-validations:
                            - message: 'a rule needs a peer in pods, namespaces, workloads,
                                siblings or cidrs; for any peer, set anywhere: true
                                and none of those'
                              rule: (has(self.anywhere) && self.anywhere) != ((has(self.pods)
                                && self.pods.size() > 0) || (has(self.namespaces)
                                && self.namespaces.size() > 0) || (has(self.cidrs)
                                && self.cidrs.size() > 0) || (has(self.siblings) &&
                                self.siblings.size() > 0) || (has(self.workloads)
                                && self.workloads.size() > 0))
                            - fieldPath: .ports
                              message: is required with anywhere
                              rule: '!has(self.anywhere) || !self.anywhere || (has(self.ports)
                                && self.ports.size() > 0)'
                        type: object
                        x-kubernetes-validations:
                        - message: a rule needs allowTrafficFrom or allowTrafficTo
                          rule: has(self.allowTrafficFrom) || has(self.allowTrafficTo)
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    permissions:
                      description: The permissions of the tenant's user here, in place
                        of the spec's.
                      properties:
                        resources:
                          description: One entry for each kind of resource.
                          items:
                            description: ResourcePermission is a level of access to
                              one kind of resource.
                            properties:
                              level:
                                description: |-
                                  viewer or R reads, with logs for pods. RU also updates and scales. editor
                                  or CRUD also creates and deletes. admin also deletes collections and, for
                                  pods, may exec, attach and port-forward.
                                enum:
                                - viewer
                                - R
                                - RU
                                - editor
                                - CRUD
                                - admin
                                type: string
                              resource:
                                description: The kind of resource.
                                enum:
                                - deployment
                                - service
                                - secret
                                - pods
                                - configmap
                                - ingress
                                - statefulset
                                - job
                                - cronjob
                                - persistentvolumeclaim
                                type: string
                            required:
                            - level
                            - resource
                            type: object
                          maxItems: 10
                          type: array
                          x-kubernetes-list-map-keys:
                          - resource
                          x-kubernetes-list-type: map
                      type: object
                    policy:
                      description: What may run and be exposed here. A field replaces
                        earlier layers'.
                      properties:
                        deviceClasses:
                          description: The DeviceClasses of ResourceClaims and their
                            templates.
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        hostnames:
                          description: |-
                            The hosts of Ingresses, Gateway API routes and OpenShift Routes. A leading
                            wildcard allows every name below its domain, at any depth, but not the domain itself.
                          items:
                            maxLength: 253
                            type: string
                            x-kubernetes-validations:
                            - message: must be a host name in lower case, which may
                                start with *., such as pay.example.com or *.{tenant}.example.com
                              rule: self.matches('^([*][.])?([-a-z0-9]|[{](tenant|namespace)[}])+([.]([-a-z0-9]|[{](tenant|namespace)[}])+)*$')
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                        ingressClasses:
                          description: The IngressClasses of Ingresses. An Ingress
                            that ends up with no class needs the entry "".
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        nodeSelector:
                          additionalProperties:
                            description: NodeLabelValue is the value of a node's label.
                              It may end in {tenant} or {namespace}, after at most
                              ten characters.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{](tenant|namespace)[}])?$
                            type: string
                          description: |-
                            Labels that every pod's nodeSelector must have. Where the API server has
                            MutatingAdmissionPolicy, it adds those that a pod lacks.
                          maxProperties: 8
                          type: object
                          x-kubernetes-validations:
                          - message: every key must be a valid label key
                            rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                              && k.indexOf('/') <= 253)
                        priorityClasses:
                          description: The PriorityClasses of pods. A pod with none,
                            or with the cluster's default class, is always allowed.
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        registries:
                          description: |-
                            Where images may come from: a registry, a path in one, or one image, such as
                            registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.
                          items:
                            maxLength: 255
                            type: string
                            x-kubernetes-validations:
                            - message: must start with a registry's host, in lower
                                case and with no scheme, * or final slash, such as
                                registry.example.com/team or docker.io/library
                              rule: self.matches('^([-a-z0-9.]|[{](tenant|namespace)[}])+(:[0-9]+)?((/([-a-z0-9._]|[{](tenant|namespace)[}])+)+(:[-._A-Za-z0-9]+)?(@[a-z0-9]+:[a-f0-9]+)?)?$')
                                && self.matches('^([^/]*[.:]|localhost(/|$))')
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: set
                        runtimeClasses:
                          description: The RuntimeClasses of pods. A pod with no class
                            needs the entry "", or an empty list.
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        serviceTypes:
                          description: The types of Services.
                          items:
                            enum:
                            - ClusterIP
                            - NodePort
                            - LoadBalancer
                            - ExternalName
                            type: string
                          maxItems: 4
                          type: array
                          x-kubernetes-list-type: set
                        storageClasses:
                          description: The StorageClasses of claims. A claim that
                            ends up with no class needs the entry "".
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        tolerations:
                          description: The keys of the taints that pods may tolerate.
                            Those of Kubernetes' own node conditions are always allowed.
                          items:
                            maxLength: 317
                            pattern: ^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{](tenant|namespace)[}])+$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                      type: object
                    policyWarn:
                      description: As policy, but the API server only warns.
                      properties:
                        deviceClasses:
                          description: The DeviceClasses of ResourceClaims and their
                            templates.
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        hostnames:
                          description: |-
                            The hosts of Ingresses, Gateway API routes and OpenShift Routes. A leading
                            wildcard allows every name below its domain, at any depth, but not the domain itself.
                          items:
                            maxLength: 253
                            type: string
                            x-kubernetes-validations:
                            - message: must be a host name in lower case, which may
                                start with *., such as pay.example.com or *.{tenant}.example.com
                              rule: self.matches('^([*][.])?([-a-z0-9]|[{](tenant|namespace)[}])+([.]([-a-z0-9]|[{](tenant|namespace)[}])+)*$')
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                        ingressClasses:
                          description: The IngressClasses of Ingresses. An Ingress
                            that ends up with no class needs the entry "".
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        nodeSelector:
                          additionalProperties:
                            description: NodeLabelValue is the value of a node's label.
                              It may end in {tenant} or {namespace}, after at most
                              ten characters.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{](tenant|namespace)[}])?$
                            type: string
                          description: |-
                            Labels that every pod's nodeSelector must have. Where the API server has
                            MutatingAdmissionPolicy, it adds those that a pod lacks.
                          maxProperties: 8
                          type: object
                          x-kubernetes-validations:
                          - message: every key must be a valid label key
                            rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                              && k.indexOf('/') <= 253)
                        priorityClasses:
                          description: The PriorityClasses of pods. A pod with none,
                            or with the cluster's default class, is always allowed.
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        registries:
                          description: |-
                            Where images may come from: a registry, a path in one, or one image, such as
                            registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.
                          items:
                            maxLength: 255
                            type: string
                            x-kubernetes-validations:
                            - message: must start with a registry's host, in lower
                                case and with no scheme, * or final slash, such as
                                registry.example.com/team or docker.io/library
                              rule: self.matches('^([-a-z0-9.]|[{](tenant|namespace)[}])+(:[0-9]+)?((/([-a-z0-9._]|[{](tenant|namespace)[}])+)+(:[-._A-Za-z0-9]+)?(@[a-z0-9]+:[a-f0-9]+)?)?$')
                                && self.matches('^([^/]*[.:]|localhost(/|$))')
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: set
                        runtimeClasses:
                          description: The RuntimeClasses of pods. A pod with no class
                            needs the entry "", or an empty list.
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        serviceTypes:
                          description: The types of Services.
                          items:
                            enum:
                            - ClusterIP
                            - NodePort
                            - LoadBalancer
                            - ExternalName
                            type: string
                          maxItems: 4
                          type: array
                          x-kubernetes-list-type: set
                        storageClasses:
                          description: The StorageClasses of claims. A claim that
                            ends up with no class needs the entry "".
                          items:
                            description: ClassName is the name of a class, such as
                              a StorageClass. The empty name stands for no class.
                            maxLength: 253
                            pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                        tolerations:
                          description: The keys of the taints that pods may tolerate.
                            Those of Kubernetes' own node conditions are always allowed.
                          items:
                            maxLength: 317
                            pattern: ^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{](tenant|namespace)[}])+$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                      type: object
                    profiles:
                      description: TenantProfiles for this namespace alone. They win
                        over the tenant's spec, each over those before it, and this
                        entry wins over them.
                      items:
                        description: 'ObjectName is the name of an object: a DNS subdomain.'
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: atomic
                    reserved:
                      additionalProperties:
                        description: Quantity is an amount such as 500m, 2Gi or 20,
                          with no sign or exponent.
                        maxLength: 32
                        pattern: ^[0-9.,]* ?[A-Za-z]*$
                        x-kubernetes-int-or-string: true
                      description: The part of the budget that is kept for this namespace,
                        and never lent. The value for a key wins over earlier layers'.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                      - message: every key must be a quota key
                        messageExpression: self.filter(k, !(k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                          && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$'))))[0]
                          + ' is not a quota key, such as requests.cpu, limits.memory,
                          pods or count/jobs.batch'
                        rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                          && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))
                    resourceQuota:
                      additionalProperties:
                        description: Quantity is an amount such as 500m, 2Gi or 20,
                          with no sign or exponent.
                        maxLength: 32
                        pattern: ^[0-9.,]* ?[A-Za-z]*$
                        x-kubernetes-int-or-string: true
                      description: Hard limits here. The value for a key wins over
                        earlier layers'. It is the namespace's share of a budget,
                        or its ceiling in a pooled one.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                      - message: every key must be a quota key
                        messageExpression: self.filter(k, !(k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                          && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$'))))[0]
                          + ' is not a quota key, such as requests.cpu, limits.memory,
                          pods or count/jobs.batch'
                        rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                          && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))
                    secrets:
                      description: Secrets to deliver here. Those of the tenant's
                        spec are in home alone.
                      items:
                        description: Secret is a Secret to deliver into the tenant's
                          namespace.
                        properties:
                          externalSecret:
                            description: Where to fetch from, for the type external.
                            properties:
                              clusterStoreRef:
                                description: A ClusterSecretStore that an admin has
                                  made, in place of the provider and a login.
                                properties:
                                  name:
                                    description: The store's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              credentials:
                                description: The login in clear text, readable by
                                  all who can read this UserConfig. Prefer credentialsRef.
                                properties:
                                  accessKey:
                                    description: The access key id (aws), client id
                                      (azure) or AppRole role id (vault).
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  secretKey:
                                    description: |-
                                      The secret access key (aws), service account key in JSON (gcp), client
                                      secret (azure), or token or AppRole secret id (vault).
                                    maxLength: 16384
                                    minLength: 1
                                    type: string
                                required:
                                - secretKey
                                type: object
                              credentialsRef:
                                description: A Secret in the tenant's namespace that
                                  holds the login, best one of its sealed secrets.
                                properties:
                                  accessKeyFrom:
                                    description: The key that holds what credentials.accessKey
                                      would. The default is accessKey.
                                    maxLength: 253
                                    pattern: ^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                                    type: string
                                  name:
                                    description: The Secret's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  secretKeyFrom:
                                    description: The key that holds what credentials.secretKey
                                      would. The default is secretKey.
                                    maxLength: 253
                                    pattern: ^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: |-
                                  The provider's URL. It must be https, unless the manager's
                                  --external-secret-hosts lists its host. For aws and gcp it can only be
                                  the provider's own, and may be left out.
                                maxLength: 1024
                                pattern: ^https?://[^\s/?#@]+(/[^\s?#]*)?$
                                type: string
                              key:
                                description: |-
                                  Stores the fetched value whole under this key. If unset, the value must
                                  be a JSON object, and each of its members becomes a key.
                                maxLength: 253
                                pattern: ^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                                type: string
                              project:
                                description: The project, for gcp. The default comes
                                  from secretPath or from inline credentials.
                                maxLength: 128
                                pattern: ^[-a-z0-9.:]+$
                                type: string
                              property:
                                description: Fetches only this member of a JSON object.
                                maxLength: 253
                                minLength: 1
                                type: string
                              provider:
                                description: The secret manager. It is required, unless
                                  clusterStoreRef is set.
                                enum:
                                - aws
                                - gcp
                                - azure
                                - vault
                                type: string
                              refreshInterval:
                                description: How often to fetch again. The default
                                  is 1h; 0s fetches only when the entry changes.
                                maxLength: 27
                                type: string
                                x-kubernetes-validations:
                                - message: must be a duration in whole days, hours,
                                    minutes or seconds, such as 90m, 72h or 7d
                                  rule: self.size() > 0 && self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$')
                              region:
                                description: The region, for aws and for gcp's regional
                                  secrets. The default comes from endpoint or secretPath.
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              secretPath:
                                description: |-
                                  The secret at the provider: mount/path for vault, a name or an ARN for aws,
                                  a name or projects/P/secrets/S for gcp, a name for azure. With clusterStoreRef, the key as that store takes it.
                                maxLength: 2048
                                minLength: 1
                                type: string
                              secretType:
                                description: The type of the Secret. The default is
                                  Opaque.
                                enum:
                                - Opaque
                                - kubernetes.io/tls
                                - kubernetes.io/dockerconfigjson
                                - kubernetes.io/basic-auth
                                - kubernetes.io/ssh-auth
                                type: string
                              serviceAccountRef:
                                description: A service account of the tenant's namespace
                                  to log in as, with no stored key.
                                properties:
                                  audiences:
                                    description: Audiences for the token, such as
                                      the one that Vault's role asks for.
                                    items:
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                    maxItems: 4
                                    type: array
                                    x-kubernetes-list-type: set
                                  cluster:
                                    description: For gcp, the GKE cluster. The default
                                      is the one that External Secrets runs in.
                                    properties:
                                      location:
                                        description: Its region or zone.
                                        maxLength: 63
                                        minLength: 1
                                        type: string
                                      name:
                                        description: The cluster's name.
                                        maxLength: 63
                                        minLength: 1
                                        type: string
                                      project:
                                        description: Its project, if that is not the
                                          secret's.
                                        maxLength: 128
                                        type: string
                                    required:
                                    - location
                                    - name
                                    type: object
                                  name:
                                    description: The account's name. For a cloud,
                                      its annotations name the cloud's role.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  role:
                                    description: For vault, the role of its Kubernetes
                                      auth, which is required. For aws, the ARN of
                                      a further role to assume.
                                    maxLength: 2048
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                type: object
                              tenantId:
                                description: The Microsoft Entra tenant, which azure
                                  needs with credentials. A service account may have
                                  it as an annotation instead.
                                maxLength: 253
                                pattern: ^[-A-Za-z0-9.]+$
                                type: string
                              vault:
                                description: Settings for vault.
                                properties:
                                  auth:
                                    description: |-
                                      How to log in with credentials. The default is appRole where the UserConfig shows an
                                      access key (inline, sealed, or named by accessKeyFrom), and else token.
                                    enum:
                                    - token
                                    - appRole
                                    type: string
                                  authPath:
                                    description: Where the auth method is mounted.
                                      The default is approle, or kubernetes with serviceAccountRef.
                                    maxLength: 253
                                    type: string
                                  caBundle:
                                    description: The PEM certificates that sign the
                                      server's, if not a public authority.
                                    maxLength: 32768
                                    type: string
                                  mount:
                                    description: Where the KV engine is mounted. The
                                      default is the first segment of secretPath.
                                    maxLength: 253
                                    type: string
                                  namespace:
                                    description: The Vault namespace.
                                    maxLength: 253
                                    type: string
                                  version:
                                    description: The version of the KV engine. The
                                      default is v2.
                                    enum:
                                    - v1
                                    - v2
                                    type: string
                                type: object
                            required:
                            - secretPath
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .credentialsRef
                              message: set exactly one of credentialsRef, credentials,
                                serviceAccountRef and clusterStoreRef
                              rule: '(has(self.credentials) ? 1 : 0) + (has(self.credentialsRef)
                                ? 1 : 0) + (has(self.serviceAccountRef) ? 1 : 0) +
                                (has(self.clusterStoreRef) ? 1 : 0) == 1'
                            - fieldPath: .provider
                              message: is required without clusterStoreRef, and must
                                be left out with it
                              rule: has(self.provider) != has(self.clusterStoreRef)
                            - fieldPath: .endpoint
                              message: is required for vault and azure, and refused
                                with clusterStoreRef
                              rule: 'has(self.provider) ? has(self.endpoint) || self.provider
                                in [''aws'', ''gcp''] : !has(self.endpoint)'
                            - fieldPath: .credentials.accessKey
                              message: is required for aws, azure and Vault's appRole
                              rule: '!has(self.credentials) || has(self.credentials.accessKey)
                                || !(self.?provider.orValue(''-'') in [''aws'', ''azure'']
                                || self.?vault.?auth.orValue(''-'') == ''appRole'')'
                            - fieldPath: .region
                              message: is only for aws and gcp
                              rule: '!has(self.region) || has(self.provider) && self.provider
                                in [''aws'', ''gcp'']'
                            - fieldPath: .project
                              message: is only for gcp
                              rule: '!has(self.project) || has(self.provider) && self.provider
                                == ''gcp'''
                            - fieldPath: .tenantId
                              message: is only for azure
                              rule: '!has(self.tenantId) || has(self.provider) &&
                                self.provider == ''azure'''
                            - fieldPath: .vault
                              message: is only for vault
                              rule: '!has(self.vault) || has(self.provider) && self.provider
                                == ''vault'''
                          name:
                            description: The name of the Secret.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            x-kubernetes-validations:
                            - message: names that start with zoperator- are reserved
                              rule: '!self.startsWith(''zoperator-'')'
                          sealedSecret:
                            description: The ciphertext, for the type sealed.
                            properties:
                              encryptedData:
                                additionalProperties:
                                  description: Ciphertext is one sealed value, in
                                    base64.
                                  maxLength: 262144
                                  minLength: 1
                                  type: string
                                description: |-
                                  The ciphertext of each key, from zoperator seal or kubeseal. It must be
                                  sealed for the tenant's namespace and this secret's name.
                                maxProperties: 128
                                minProperties: 1
                                type: object
                                x-kubernetes-validations:
                                - message: 'every key must be a valid Secret key:
                                    letters, digits, ''-'', ''_'' and ''.'''
                                  rule: self.all(k, k.size() <= 253 && k.matches('^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$'))
                              scope:
                                description: The scope that the values were sealed
                                  with. The default is strict.
                                enum:
                                - strict
                                - namespace-wide
                                - cluster-wide
                                type: string
                              secretType:
                                description: The type of the Secret. The default is
                                  Opaque.
                                enum:
                                - Opaque
                                - kubernetes.io/tls
                                - kubernetes.io/dockerconfigjson
                                - kubernetes.io/basic-auth
                                - kubernetes.io/ssh-auth
                                type: string
                            required:
                            - encryptedData
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .encryptedData
                              message: the type kubernetes.io/tls needs the keys tls.crt
                                and tls.key
                              rule: self.?secretType.orValue('-') != 'kubernetes.io/tls'
                                || ('tls.crt' in self.encryptedData && 'tls.key' in
                                self.encryptedData)
                            - fieldPath: .encryptedData
                              message: the type kubernetes.io/dockerconfigjson needs
                                the key .dockerconfigjson
                              rule: self.?secretType.orValue('-') != 'kubernetes.io/dockerconfigjson'
                                || '.dockerconfigjson' in self.encryptedData
                            - fieldPath: .encryptedData
                              message: the type kubernetes.io/basic-auth needs the
                                key username or password
                              rule: self.?secretType.orValue('-') != 'kubernetes.io/basic-auth'
                                || 'username' in self.encryptedData || 'password'
                                in self.encryptedData
                            - fieldPath: .encryptedData
                              message: the type kubernetes.io/ssh-auth needs the key
                                ssh-privatekey
                              rule: self.?secretType.orValue('-') != 'kubernetes.io/ssh-auth'
                                || 'ssh-privatekey' in self.encryptedData
                          type:
                            description: sealed needs the Sealed Secrets controller;
                              external needs External Secrets.
                            enum:
                            - sealed
                            - external
                            type: string
                        required:
                        - name
                        - type
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .sealedSecret
                          message: is required for the type sealed, and refused for
                            any other
                          rule: has(self.sealedSecret) == (self.type == 'sealed')
                        - fieldPath: .externalSecret
                          message: is required for the type external, and refused
                            for any other
                          rule: has(self.externalSecret) == (self.type == 'external')
                        - fieldPath: .externalSecret.credentialsRef
                          message: a secret cannot be its own credentials
                          rule: self.?externalSecret.?credentialsRef.?name.orValue('-')
                            != self.name
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    serviceAccounts:
                      description: Service accounts to keep here. Those of the tenant's
                        spec are in home alone.
                      items:
                        description: ServiceAccount is a service account in the tenant's
                          namespace.
                        properties:
                          annotations:
                            additionalProperties:
                              description: AnnotationValue is the value of an annotation.
                              maxLength: 8192
                              type: string
                            description: Annotations for the account, such as a cloud's
                              role. Those that others add stay.
                            maxProperties: 8
                            type: object
                            x-kubernetes-validations:
                            - message: every key must be a valid annotation key, and
                                not one of userconfig.myoperator.01cloud.io
                              rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                && !k.contains('userconfig.myoperator.01cloud.io/'))
                          imagePullSecrets:
                            description: Secrets that its pods pull images with. Those
                              that others add to the account stay.
                            items:
                              description: 'ObjectName is the name of an object: a
                                DNS subdomain.'
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          name:
                            description: |-
                              The account's name. The cluster itself makes default, and on OpenShift builder
                              and deployer. Such an account gets the pull secrets, and is never deleted.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    sleep:
                      description: When this namespace is awake. It replaces earlier
                        layers' schedule. That of the tenant's spec is for home alone.
                      properties:
                        awake:
                          description: When the namespace is awake. Windows add up.
                          items:
                            description: Window is a time of day on some days of the
                              week.
                            properties:
                              days:
                                description: The days on which the window begins.
                                  The default is every day.
                                items:
                                  description: Day is a day of the week.
                                  enum:
                                  - Mon
                                  - Tue
                                  - Wed
                                  - Thu
                                  - Fri
                                  - Sat
                                  - Sun
                                  type: string
                                maxItems: 7
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                              from:
                                description: When the window begins, such as "07:00".
                                maxLength: 5
                                type: string
                                x-kubernetes-validations:
                                - message: must be hours and minutes on a 24-hour
                                    clock, such as 07:00 or 20:30
                                  rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                              to:
                                description: When it ends, such as "20:00" or "24:00".
                                  A time before from is on the next day.
                                maxLength: 5
                                type: string
                                x-kubernetes-validations:
                                - message: must be hours and minutes on a 24-hour
                                    clock, such as 07:00 or 20:30
                                  rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                            required:
                            - from
                            - to
                            type: object
                            x-kubernetes-validations:
                            - message: from and to are the same, so the window is
                                empty; a whole day is from 00:00 to 24:00
                              rule: self.from != self.to && '0' + self.from != self.to
                                && self.from != '0' + self.to
                            - fieldPath: .from
                              message: must be before 24:00; write 00:00 on the next
                                day
                              rule: self.from != '24:00'
                          maxItems: 14
                          type: array
                          x-kubernetes-list-type: atomic
                        never:
                          description: Keeps the namespace awake, whatever this or
                            an earlier layer says.
                          type: boolean
                        timeZone:
                          description: The IANA time zone of the windows, such as
                            Europe/Berlin or UTC.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: must be the IANA name of a time zone, such as
                              Europe/Berlin or UTC
                            rule: self.matches('^[A-Z][A-Za-z0-9/_+-]*$') && self
                              != 'Local' && timestamp('2000-01-01T00:00:00Z').getHours(self)
                              >= 0
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .awake
                        message: must have a window, or the namespace would never
                          be awake
                        rule: has(self.never) && self.never || has(self.awake) &&
                          self.awake.size() > 0
                      - fieldPath: .timeZone
                        message: is required, such as Europe/Berlin or UTC
                        rule: has(self.never) && self.never || has(self.timeZone)
                    templates:
                      description: TenantTemplates whose objects this namespace gets,
                        beside earlier layers'. Their scope must be Namespace.
                      items:
                        description: Template asks for the objects of a TenantTemplate.
                        properties:
                          name:
                            description: The name of the TenantTemplate.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          values:
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                            description: Values for its parameters. Each wins over
                              an earlier layer's value for the same parameter.
                            maxProperties: 32
                            type: object
                        required:
                        - name
                        type: object
                      maxItems: 16
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              networkPolicy:
                description: |-
                  Traffic to allow. With no rule in a direction, ingress comes only from
                  the same namespace and egress is open. Rules add up.
                items:
                  description: NetworkRule allows traffic in one direction or both.
                  properties:
                    allowTrafficFrom:
                      description: Who may connect to the tenant's pods.
                      properties:
                        anywhere:
                          description: Any pod and any address, in place of the other
                            peers. It needs ports.
                          type: boolean
                        cidrs:
                          description: Address ranges, such as 198.51.100.0/24.
                          items:
                            maxLength: 43
                            type: string
                            x-kubernetes-validations:
                            - message: must be a CIDR with no host bits set, such
                                as 198.51.100.0/24
                              rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        except:
                          description: Ranges to leave out of this rule's cidrs. Another
                            rule may still allow them.
                          items:
                            maxLength: 43
                            type: string
                            x-kubernetes-validations:
                            - message: must be a CIDR with no host bits set, such
                                as 10.0.0.0/8, or 192.0.2.1/32 for one address
                              rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        namespaces:
                          description: Namespaces, by label, with all their pods.
                          items:
                            additionalProperties:
                              description: LabelValue is the value of a label.
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                              type: string
                            description: Selector holds labels that must all match.
                            maxProperties: 8
                            minProperties: 1
                            type: object
                            x-kubernetes-validations:
                            - message: every key must be a valid label key
                              rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                && k.indexOf('/') <= 253)
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        pods:
                          description: |-
                            Pods of the tenant's own namespace, by label. Listing any narrows the
                            traffic inside the namespace, in this direction, to those listed.
                          items:
                            additionalProperties:
                              description: LabelValue is the value of a label.
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                              type: string
                            description: Selector holds labels that must all match.
                            maxProperties: 8
                            minProperties: 1
                            type: object
                            x-kubernetes-validations:
                            - message: every key must be a valid label key
                              rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                && k.indexOf('/') <= 253)
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        ports:
                          description: The destination ports of this rule alone. The
                            default is all.
                          items:
                            description: NetworkPort is a port or a range of ports.
                            properties:
                              endPort:
                                description: The last port of a range.
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                              name:
                                description: The name that the pod's container gives
                                  the port, such as metrics, in place of port.
                                maxLength: 15
                                pattern: ^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$
                                type: string
                              port:
                                description: The port on the pod, or the first of
                                  a range.
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                              protocol:
                                description: The protocol. The default is TCP.
                                enum:
                                - TCP
                                - UDP
                                - SCTP
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .endPort
                              message: must not be below port, and does not go with
                                name
                              rule: '!has(self.endPort) || has(self.port) && self.endPort
                                >= self.port'
                            - fieldPath: .port
                              message: give either port or name
                              rule: has(self.port) != has(self.name)
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        siblings:
                          description: |-
                            Other namespaces of this tenant, with all their pods: the name of an entry
                            of namespaces, home, or requested for all that members have asked for.
                          items:
                            maxLength: 60
                            pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
                            type: string
                          maxItems: 66
                          type: array
                          x-kubernetes-list-type: set
                        workloads:
                          description: 'Some pods of some namespaces: both selectors
                            must match.'
                          items:
                            description: Workload selects pods in other namespaces.
                            properties:
                              namespace:
                                additionalProperties:
                                  description: LabelValue is the value of a label.
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                  type: string
                                description: The namespaces, by label.
                                maxProperties: 8
                                minProperties: 1
                                type: object
                                x-kubernetes-validations:
                                - message: every key must be a valid label key
                                  rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                    && k.indexOf('/') <= 253)
                              pod:
                                additionalProperties:
                                  description: LabelValue is the value of a label.
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                  type: string
                                description: The pods in those, by label.
                                maxProperties: 8
                                minProperties: 1
                                type: object
                                x-kubernetes-validations:
                                - message: every key must be a valid label key
                                  rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                    && k.indexOf('/') <= 253)
                            required:
                            - namespace
                            - pod
                            type: object
                          maxItems: 8
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                      x-kubernetes-validations:
                      - message: 'a rule needs a peer in pods, namespaces, workloads,
                          siblings or cidrs; for any peer, set anywhere: true and
                          none of those'
                        rule: (has(self.anywhere) && self.anywhere) != ((has(self.pods)
                          && self.pods.size() > 0) || (has(self.namespaces) && self.namespaces.size()
                          > 0) || (has(self.cidrs) && self.cidrs.size() > 0) || (has(self.siblings)
                          && self.siblings.size() > 0) || (has(self.workloads) &&
                          self.workloads.size() > 0))
                      - fieldPath: .ports
                        message: is required with anywhere
                        rule: '!has(self.anywhere) || !self.anywhere || (has(self.ports)
                          && self.ports.size() > 0)'
                    allowTrafficTo:
                      description: |-
                        Where the tenant's pods may connect. The first such rule closes all
                        other egress, but for DNS and the tenant's own pods.
                      properties:
                        anywhere:
                          description: Any pod and any address, in place of the other
                            peers. It needs ports.
                          type: boolean
                        cidrs:
                          description: Address ranges, such as 198.51.100.0/24.
                          items:
                            maxLength: 43
                            type: string
                            x-kubernetes-validations:
                            - message: must be a CIDR with no host bits set, such
                                as 198.51.100.0/24
                              rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        except:
                          description: Ranges to leave out of this rule's cidrs. Another
                            rule may still allow them.
                          items:
                            maxLength: 43
                            type: string
                            x-kubernetes-validations:
                            - message: must be a CIDR with no host bits set, such
                                as 10.0.0.0/8, or 192.0.2.1/32 for one address
                              rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        namespaces:
                          description: Namespaces, by label, with all their pods.
                          items:
                            additionalProperties:
                              description: LabelValue is the value of a label.
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                              type: string
                            description: Selector holds labels that must all match.
                            maxProperties: 8
                            minProperties: 1
                            type: object
                            x-kubernetes-validations:
                            - message: every key must be a valid label key
                              rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                && k.indexOf('/') <= 253)
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        pods:
                          description: |-
                            Pods of the tenant's own namespace, by label. Listing any narrows the
                            traffic inside the namespace, in this direction, to those listed.
                          items:
                            additionalProperties:
                              description: LabelValue is the value of a label.
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                              type: string
                            description: Selector holds labels that must all match.
                            maxProperties: 8
                            minProperties: 1
                            type: object
                            x-kubernetes-validations:
                            - message: every key must be a valid label key
                              rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                && k.indexOf('/') <= 253)
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        ports:
                          description: The destination ports of this rule alone. The
                            default is all.
                          items:
                            description: NetworkPort is a port or a range of ports.
                            properties:
                              endPort:
                                description: The last port of a range.
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                              name:
                                description: The name that the pod's container gives
                                  the port, such as metrics, in place of port.
                                maxLength: 15
                                pattern: ^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$
                                type: string
                              port:
                                description: The port on the pod, or the first of
                                  a range.
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                              protocol:
                                description: The protocol. The default is TCP.
                                enum:
                                - TCP
                                - UDP
                                - SCTP
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .endPort
                              message: must not be below port, and does not go with
                                name
                              rule: '!has(self.endPort) || has(self.port) && self.endPort
                                >= self.port'
                            - fieldPath: .port
                              message: give either port or name
                              rule: has(self.port) != has(self.name)
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        siblings:
                          description: |-
                            Other namespaces of this tenant, with all their pods: the name of an entry
                            of namespaces, home, or requested for all that members have asked for.
                          items:
                            maxLength: 60
                            pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
                            type: string
                          maxItems: 66
                          type: array
                          x-kubernetes-list-type: set
                        workloads:
                          description: 'Some pods of some namespaces: both selectors
                            must match.'
                          items:
                            description: Workload selects pods in other namespaces.
                            properties:
                              namespace:
                                additionalProperties:
                                  description: LabelValue is the value of a label.
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                  type: string
                                description: The namespaces, by label.
                                maxProperties: 8
                                minProperties: 1
                                type: object
                                x-kubernetes-validations:
                                - message: every key must be a valid label key
                                  rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                    && k.indexOf('/') <= 253)
                              pod:
                                additionalProperties:
                                  description: LabelValue is the value of a label.
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                  type: string
                                description: The pods in those, by label.
                                maxProperties: 8
                                minProperties: 1
                                type: object
                                x-kubernetes-validations:
                                - message: every key must be a valid label key
                                  rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                    && k.indexOf('/') <= 253)
                            required:
                            - namespace
                            - pod
                            type: object
                          maxItems: 8
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                      x-kubernetes-validations:
                      - message: 'a rule needs a peer in pods, namespaces, workloads,
                          siblings or cidrs; for any peer, set anywhere: true and
                          none of those'
                        rule: (has(self.anywhere) && self.anywhere) != ((has(self.pods)
                          && self.pods.size() > 0) || (has(self.namespaces) && self.namespaces.size()
                          > 0) || (has(self.cidrs) && self.cidrs.size() > 0) || (has(self.siblings)
                          && self.siblings.size() > 0) || (has(self.workloads) &&
                          self.workloads.size() > 0))
                      - fieldPath: .ports
                        message: is required with anywhere
                        rule: '!has(self.anywhere) || !self.anywhere || (has(self.ports)
                          && self.ports.size() > 0)'
                  type: object
                  x-kubernetes-validations:
                  - message: a rule needs allowTrafficFrom or allowTrafficTo
                    rule: has(self.allowTrafficFrom) || has(self.allowTrafficTo)
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              ownerReferences:
                description: |-
                  Whether managed objects name this UserConfig as their owner, which shows
                  them under it in Argo CD. If unset, the manager's --owner-references decides.
                type: boolean
              permissions:
                description: What the tenant's user may do with single kinds of resource,
                  on top of clusterRoles.
                properties:
                  resources:
                    description: One entry for each kind of resource.
                    items:
                      description: ResourcePermission is a level of access to one
                        kind of resource.
                      properties:
                        level:
                          description: |-
                            viewer or R reads, with logs for pods. RU also updates and scales. editor
                            or CRUD also creates and deletes. admin also deletes collections and, for
                            pods, may exec, attach and port-forward.
                          enum:
                          - viewer
                          - R
                          - RU
                          - editor
                          - CRUD
                          - admin
                          type: string
                        resource:
                          description: The kind of resource.
                          enum:
                          - deployment
                          - service
                          - secret
                          - pods
                          - configmap
                          - ingress
                          - statefulset
                          - job
                          - cronjob
                          - persistentvolumeclaim
                          type: string
                      required:
                      - level
                      - resource
                      type: object
                    maxItems: 10
                    type: array
                    x-kubernetes-list-map-keys:
                    - resource
                    x-kubernetes-list-type: map
                type: object
              policy:
                description: What may run and be exposed in each namespace. The API
                  server refuses all else.
                properties:
                  deviceClasses:
                    description: The DeviceClasses of ResourceClaims and their templates.
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  hostnames:
                    description: |-
                      The hosts of Ingresses, Gateway API routes and OpenShift Routes. A leading
                      wildcard allows every name below its domain, at any depth, but not the domain itself.
                    items:
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: must be a host name in lower case, which may start
                          with *., such as pay.example.com or *.{tenant}.example.com
                        rule: self.matches('^([*][.])?([-a-z0-9]|[{](tenant|namespace)[}])+([.]([-a-z0-9]|[{](tenant|namespace)[}])+)*$')
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  ingressClasses:
                    description: The IngressClasses of Ingresses. An Ingress that
                      ends up with no class needs the entry "".
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  nodeSelector:
                    additionalProperties:
                      description: NodeLabelValue is the value of a node's label.
                        It may end in {tenant} or {namespace}, after at most ten characters.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{](tenant|namespace)[}])?$
                      type: string
                    description: |-
                      Labels that every pod's nodeSelector must have. Where the API server has
                      MutatingAdmissionPolicy, it adds those that a pod lacks.
                    maxProperties: 8
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a valid label key
                      rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                        && k.indexOf('/') <= 253)
                  priorityClasses:
                    description: The PriorityClasses of pods. A pod with none, or
                      with the cluster's default class, is always allowed.
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  registries:
                    description: |-
                      Where images may come from: a registry, a path in one, or one image, such as
                      registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.
                    items:
                      maxLength: 255
                      type: string
                      x-kubernetes-validations:
                      - message: must start with a registry's host, in lower case
                          and with no scheme, * or final slash, such as registry.example.com/team
                          or docker.io/library
                        rule: self.matches('^([-a-z0-9.]|[{](tenant|namespace)[}])+(:[0-9]+)?((/([-a-z0-9._]|[{](tenant|namespace)[}])+)+(:[-._A-Za-z0-9]+)?(@[a-z0-9]+:[a-f0-9]+)?)?$')
                          && self.matches('^([^/]*[.:]|localhost(/|$))')
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  runtimeClasses:
                    description: The RuntimeClasses of pods. A pod with no class needs
                      the entry "", or an empty list.
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  serviceTypes:
                    description: The types of Services.
                    items:
                      enum:
                      - ClusterIP
                      - NodePort
                      - LoadBalancer
                      - ExternalName
                      type: string
                    maxItems: 4
                    type: array
                    x-kubernetes-list-type: set
                  storageClasses:
                    description: The StorageClasses of claims. A claim that ends up
                      with no class needs the entry "".
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  tolerations:
                    description: The keys of the taints that pods may tolerate. Those
                      of Kubernetes' own node conditions are always allowed.
                    items:
                      maxLength: 317
                      pattern: ^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{](tenant|namespace)[}])+$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                type: object
              policyWarn:
                description: As policy, but the API server only warns, so that a rule
                  can be tried first.
                properties:
                  deviceClasses:
                    description: The DeviceClasses of ResourceClaims and their templates.
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  hostnames:
                    description: |-
                      The hosts of Ingresses, Gateway API routes and OpenShift Routes. A leading
                      wildcard allows every name below its domain, at any depth, but not the domain itself.
                    items:
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: must be a host name in lower case, which may start
                          with *., such as pay.example.com or *.{tenant}.example.com
                        rule: self.matches('^([*][.])?([-a-z0-9]|[{](tenant|namespace)[}])+([.]([-a-z0-9]|[{](tenant|namespace)[}])+)*$')
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  ingressClasses:
                    description: The IngressClasses of Ingresses. An Ingress that
                      ends up with no class needs the entry "".
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  nodeSelector:
                    additionalProperties:
                      description: NodeLabelValue is the value of a node's label.
                        It may end in {tenant} or {namespace}, after at most ten characters.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{](tenant|namespace)[}])?$
                      type: string
                    description: |-
                      Labels that every pod's nodeSelector must have. Where the API server has
                      MutatingAdmissionPolicy, it adds those that a pod lacks.
                    maxProperties: 8
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a valid label key
                      rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                        && k.indexOf('/') <= 253)
                  priorityClasses:
                    description: The PriorityClasses of pods. A pod with none, or
                      with the cluster's default class, is always allowed.
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  registries:
                    description: |-
                      Where images may come from: a registry, a path in one, or one image, such as
                      registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.
                    items:
                      maxLength: 255
                      type: string
                      x-kubernetes-validations:
                      - message: must start with a registry's host, in lower case
                          and with no scheme, * or final slash, such as registry.example.com/team
                          or docker.io/library
                        rule: self.matches('^([-a-z0-9.]|[{](tenant|namespace)[}])+(:[0-9]+)?((/([-a-z0-9._]|[{](tenant|namespace)[}])+)+(:[-._A-Za-z0-9]+)?(@[a-z0-9]+:[a-f0-9]+)?)?$')
                          && self.matches('^([^/]*[.:]|localhost(/|$))')
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  runtimeClasses:
                    description: The RuntimeClasses of pods. A pod with no class needs
                      the entry "", or an empty list.
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  serviceTypes:
                    description: The types of Services.
                    items:
                      enum:
                      - ClusterIP
                      - NodePort
                      - LoadBalancer
                      - ExternalName
                      type: string
                    maxItems: 4
                    type: array
                    x-kubernetes-list-type: set
                  storageClasses:
                    description: The StorageClasses of claims. A claim that ends up
                      with no class needs the entry "".
                    items:
                      description: ClassName is the name of a class, such as a StorageClass.
                        The empty name stands for no class.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  tolerations:
                    description: The keys of the taints that pods may tolerate. Those
                      of Kubernetes' own node conditions are always allowed.
                    items:
                      maxLength: 317
                      pattern: ^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{](tenant|namespace)[}])+$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                type: object
              profile:
                description: The TenantProfile whose defaults this tenant shares.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              profiles:
                description: Further TenantProfiles. Each wins over the default profiles,
                  over profile, and over those before it.
                items:
                  description: 'ObjectName is the name of an object: a DNS subdomain.'
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              quarantine:
                description: |-
                  Ends all access but the responders', and all traffic, in every namespace of the tenant.
                  Pods keep running, and nothing is pruned, rolled or expired until this is removed.
                properties:
                  reason:
                    description: Why, such as the number of the incident. The status
                      repeats it.
                    maxLength: 256
                    minLength: 1
                    type: string
                  responders:
                    description: The only subjects with access, in every namespace
                      of the tenant. A freeze does not limit them.
                    items:
                      description: Member is a further subject with a role in the
                        tenant's namespace.
                      properties:
                        clusterRole:
                          description: |-
                            Any ClusterRole, in place of role. It is bound in the tenant's namespaces
                            only, and turns the guard on.
                          maxLength: 128
                          pattern: ^[A-Za-z0-9][-A-Za-z0-9_.:]*$
                          type: string
                        expiresAt:
                          description: When this access ends, such as 2030-01-01T00:00:00Z.
                            No edit is needed then. Until then it adds to the subject's
                            standing role.
                          format: date-time
                          maxLength: 35
                          pattern: ^2[0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                          type: string
                        kind:
                          description: The kind of subject.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name as the API server knows it, with any
                            prefix of your identity provider.
                          maxLength: 253
                          minLength: 1
                          type: string
                        namespace:
                          description: |-
                            The namespace of a ServiceAccount. The default is the namespace at hand;
                            in the tenant's own spec, such a member counts in home alone.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        role:
                          description: |-
                            viewer reads all but Secrets. tester also runs pods and jobs. developer
                            also writes workloads. admin also has Secrets and service accounts. owner
                            also has Roles, RoleBindings and NetworkPolicies, and turns the guard on.
                          enum:
                          - viewer
                          - tester
                          - developer
                          - admin
                          - owner
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .name
                        message: 'system: users and groups cannot be members'
                        rule: '!self.name.startsWith(''system:'')'
                      - fieldPath: .name
                        message: a service account's name must be a DNS subdomain
                        rule: self.kind != 'ServiceAccount' || self.name.matches('^[a-z0-9]+(([.]|-+)[a-z0-9]+)*$')
                      - fieldPath: .namespace
                        message: only a ServiceAccount has a namespace
                        rule: self.kind == 'ServiceAccount' || !has(self.__namespace__)
                      - fieldPath: .role
                        message: a member needs either role or clusterRole, and not
                          both in one entry
                        rule: has(self.role) != has(self.clusterRole)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  setByCommand:
                    description: Written by zoperator quarantine. While it is true,
                      only that command can lift the quarantine.
                    type: boolean
                required:
                - reason
                type: object
              reserved:
                additionalProperties:
                  description: Quantity is an amount such as 500m, 2Gi or 20, with
                    no sign or exponent.
                  maxLength: 32
                  pattern: ^[0-9.,]* ?[A-Za-z]*$
                  x-kubernetes-int-or-string: true
                description: The part of the budget that is kept for each namespace,
                  and never lent.
                maxProperties: 64
                type: object
                x-kubernetes-validations:
                - message: every key must be a quota key
                  messageExpression: self.filter(k, !(k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                    && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$'))))[0]
                    + ' is not a quota key, such as requests.cpu, limits.memory, pods
                    or count/jobs.batch'
                  rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                    && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))
              resourceQuota:
                additionalProperties:
                  description: Quantity is an amount such as 500m, 2Gi or 20, with
                    no sign or exponent.
                  maxLength: 32
                  pattern: ^[0-9.,]* ?[A-Za-z]*$
                  x-kubernetes-int-or-string: true
                description: |-
                  Hard limits for each namespace, by quota key, such as
                  requests.cpu, pods or count/deployments.apps. A key that counts objects takes a whole number of at most 15 digits.
                maxProperties: 64
                type: object
                x-kubernetes-validations:
                - message: every key must be a quota key
                  messageExpression: self.filter(k, !(k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                    && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$'))))[0]
                    + ' is not a quota key, such as requests.cpu, limits.memory, pods
                    or count/jobs.batch'
                  rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                    && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))
              secrets:
                description: Secrets to deliver into the home namespace. The tenant
                  is ready only once they have arrived.
                items:
                  description: Secret is a Secret to deliver into the tenant's namespace.
                  properties:
                    externalSecret:
                      description: Where to fetch from, for the type external.
                      properties:
                        clusterStoreRef:
                          description: A ClusterSecretStore that an admin has made,
                            in place of the provider and a login.
                          properties:
                            name:
                              description: The store's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        credentials:
                          description: The login in clear text, readable by all who
                            can read this UserConfig. Prefer credentialsRef.
                          properties:
                            accessKey:
                              description: The access key id (aws), client id (azure)
                                or AppRole role id (vault).
                              maxLength: 1024
                              minLength: 1
                              type: string
                            secretKey:
                              description: |-
                                The secret access key (aws), service account key in JSON (gcp), client
                                secret (azure), or token or AppRole secret id (vault).
                              maxLength: 16384
                              minLength: 1
                              type: string
                          required:
                          - secretKey
                          type: object
                        credentialsRef:
                          description: A Secret in the tenant's namespace that holds
                            the login, best one of its sealed secrets.
                          properties:
                            accessKeyFrom:
                              description: The key that holds what credentials.accessKey
                                would. The default is accessKey.
                              maxLength: 253
                              pattern: ^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                              type: string
                            name:
                              description: The Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            secretKeyFrom:
                              description: The key that holds what credentials.secretKey
                                would. The default is secretKey.
                              maxLength: 253
                              pattern: ^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                              type: string
                          required:
                          - name
                          type: object
                        endpoint:
                          description: |-
                            The provider's URL. It must be https, unless the manager's
                            --external-secret-hosts lists its host. For aws and gcp it can only be
                            the provider's own, and may be left out.
                          maxLength: 1024
                          pattern: ^https?://[^\s/?#@]+(/[^\s?#]*)?$
                          type: string
                        key:
                          description: |-
                            Stores the fetched value whole under this key. If unset, the value must
                            be a JSON object, and each of its members becomes a key.
                          maxLength: 253
                          pattern: ^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                          type: string
                        project:
                          description: The project, for gcp. The default comes from
                            secretPath or from inline credentials.
                          maxLength: 128
                          pattern: ^[-a-z0-9.:]+$
                          type: string
                        property:
                          description: Fetches only this member of a JSON object.
                          maxLength: 253
                          minLength: 1
                          type: string
                        provider:
                          description: The secret manager. It is required, unless
                            clusterStoreRef is set.
                          enum:
                          - aws
                          - gcp
                          - azure
                          - vault
                          type: string
                        refreshInterval:
                          description: How often to fetch again. The default is 1h;
                            0s fetches only when the entry changes.
                          maxLength: 27
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration in whole days, hours, minutes
                              or seconds, such as 90m, 72h or 7d
                            rule: self.size() > 0 && self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$')
                        region:
                          description: The region, for aws and for gcp's regional
                            secrets. The default comes from endpoint or secretPath.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        secretPath:
                          description: |-
                            The secret at the provider: mount/path for vault, a name or an ARN for aws,
                            a name or projects/P/secrets/S for gcp, a name for azure. With clusterStoreRef, the key as that store takes it.
                          maxLength: 2048
                          minLength: 1
                          type: string
                        secretType:
                          description: The type of the Secret. The default is Opaque.
                          enum:
                          - Opaque
                          - kubernetes.io/tls
                          - kubernetes.io/dockerconfigjson
                          - kubernetes.io/basic-auth
                          - kubernetes.io/ssh-auth
                          type: string
                        serviceAccountRef:
                          description: A service account of the tenant's namespace
                            to log in as, with no stored key.
                          properties:
                            audiences:
                              description: Audiences for the token, such as the one
                                that Vault's role asks for.
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 4
                              type: array
                              x-kubernetes-list-type: set
                            cluster:
                              description: For gcp, the GKE cluster. The default is
                                the one that External Secrets runs in.
                              properties:
                                location:
                                  description: Its region or zone.
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                name:
                                  description: The cluster's name.
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                project:
                                  description: Its project, if that is not the secret's.
                                  maxLength: 128
                                  type: string
                              required:
                              - location
                              - name
                              type: object
                            name:
                              description: The account's name. For a cloud, its annotations
                                name the cloud's role.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            role:
                              description: For vault, the role of its Kubernetes auth,
                                which is required. For aws, the ARN of a further role
                                to assume.
                              maxLength: 2048
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        tenantId:
                          description: The Microsoft Entra tenant, which azure needs
                            with credentials. A service account may have it as an
                            annotation instead.
                          maxLength: 253
                          pattern: ^[-A-Za-z0-9.]+$
                          type: string
                        vault:
                          description: Settings for vault.
                          properties:
                            auth:
                              description: |-
                                How to log in with credentials. The default is appRole where the UserConfig shows an
                                access key (inline, sealed, or named by accessKeyFrom), and else token.
                              enum:
                              - token
                              - appRole
                              type: string
                            authPath:
                              description: Where the auth method is mounted. The default
                                is approle, or kubernetes with serviceAccountRef.
                              maxLength: 253
                              type: string
                            caBundle:
                              description: The PEM certificates that sign the server's,
                                if not a public authority.
                              maxLength: 32768
                              type: string
                            mount:
                              description: Where the KV engine is mounted. The default
                                is the first segment of secretPath.
                              maxLength: 253
                              type: string
                            namespace:
                              description: The Vault namespace.
                              maxLength: 253
                              type: string
                            version:
                              description: The version of the KV engine. The default
                                is v2.
                              enum:
                              - v1
                              - v2
                              type: string
                          type: object
                      required:
                      - secretPath
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .credentialsRef
                        message: set exactly one of credentialsRef, credentials, serviceAccountRef
                          and clusterStoreRef
                        rule: '(has(self.credentials) ? 1 : 0) + (has(self.credentialsRef)
                          ? 1 : 0) + (has(self.serviceAccountRef) ? 1 : 0) + (has(self.clusterStoreRef)
                          ? 1 : 0) == 1'
                      - fieldPath: .provider
                        message: is required without clusterStoreRef, and must be
                          left out with it
                        rule: has(self.provider) != has(self.clusterStoreRef)
                      - fieldPath: .endpoint
                        message: is required for vault and azure, and refused with
                          clusterStoreRef
                        rule: 'has(self.provider) ? has(self.endpoint) || self.provider
                          in [''aws'', ''gcp''] : !has(self.endpoint)'
                      - fieldPath: .credentials.accessKey
                        message: is required for aws, azure and Vault's appRole
                        rule: '!has(self.credentials) || has(self.credentials.accessKey)
                          || !(self.?provider.orValue(''-'') in [''aws'', ''azure'']
                          || self.?vault.?auth.orValue(''-'') == ''appRole'')'
                      - fieldPath: .region
                        message: is only for aws and gcp
                        rule: '!has(self.region) || has(self.provider) && self.provider
                          in [''aws'', ''gcp'']'
                      - fieldPath: .project
                        message: is only for gcp
                        rule: '!has(self.project) || has(self.provider) && self.provider
                          == ''gcp'''
                      - fieldPath: .tenantId
                        message: is only for azure
                        rule: '!has(self.tenantId) || has(self.provider) && self.provider
                          == ''azure'''
                      - fieldPath: .vault
                        message: is only for vault
                        rule: '!has(self.vault) || has(self.provider) && self.provider
                          == ''vault'''
                    name:
                      description: The name of the Secret.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                      x-kubernetes-validations:
                      - message: names that start with zoperator- are reserved
                        rule: '!self.startsWith(''zoperator-'')'
                    sealedSecret:
                      description: The ciphertext, for the type sealed.
                      properties:
                        encryptedData:
                          additionalProperties:
                            description: Ciphertext is one sealed value, in base64.
                            maxLength: 262144
                            minLength: 1
                            type: string
                          description: |-
                            The ciphertext of each key, from zoperator seal or kubeseal. It must be
                            sealed for the tenant's namespace and this secret's name.
                          maxProperties: 128
                          minProperties: 1
                          type: object
                          x-kubernetes-validations:
                          - message: 'every key must be a valid Secret key: letters,
                              digits, ''-'', ''_'' and ''.'''
                            rule: self.all(k, k.size() <= 253 && k.matches('^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$'))
                        scope:
                          description: The scope that the values were sealed with.
                            The default is strict.
                          enum:
                          - strict
                          - namespace-wide
                          - cluster-wide
                          type: string
                        secretType:
                          description: The type of the Secret. The default is Opaque.
                          enum:
                          - Opaque
                          - kubernetes.io/tls
                          - kubernetes.io/dockerconfigjson
                          - kubernetes.io/basic-auth
                          - kubernetes.io/ssh-auth
                          type: string
                      required:
                      - encryptedData
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .encryptedData
                        message: the type kubernetes.io/tls needs the keys tls.crt
                          and tls.key
                        rule: self.?secretType.orValue('-') != 'kubernetes.io/tls'
                          || ('tls.crt' in self.encryptedData && 'tls.key' in self.encryptedData)
                      - fieldPath: .encryptedData
                        message: the type kubernetes.io/dockerconfigjson needs the
                          key .dockerconfigjson
                        rule: self.?secretType.orValue('-') != 'kubernetes.io/dockerconfigjson'
                          || '.dockerconfigjson' in self.encryptedData
                      - fieldPath: .encryptedData
                        message: the type kubernetes.io/basic-auth needs the key username
                          or password
                        rule: self.?secretType.orValue('-') != 'kubernetes.io/basic-auth'
                          || 'username' in self.encryptedData || 'password' in self.encryptedData
                      - fieldPath: .encryptedData
                        message: the type kubernetes.io/ssh-auth needs the key ssh-privatekey
                        rule: self.?secretType.orValue('-') != 'kubernetes.io/ssh-auth'
                          || 'ssh-privatekey' in self.encryptedData
                    type:
                      description: sealed needs the Sealed Secrets controller; external
                        needs External Secrets.
                      enum:
                      - sealed
                      - external
                      type: string
                  required:
                  - name
                  - type
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .sealedSecret
                    message: is required for the type sealed, and refused for any
                      other
                    rule: has(self.sealedSecret) == (self.type == 'sealed')
                  - fieldPath: .externalSecret
                    message: is required for the type external, and refused for any
                      other
                    rule: has(self.externalSecret) == (self.type == 'external')
                  - fieldPath: .externalSecret.credentialsRef
                    message: a secret cannot be its own credentials
                    rule: self.?externalSecret.?credentialsRef.?name.orValue('-')
                      != self.name
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              selfService:
                description: Lets members ask for further namespaces themselves.
                properties:
                  maxLifetime:
                    description: The longest lifetime that a request may have, and
                      that of one which names none.
                    maxLength: 27
                    type: string
                    x-kubernetes-validations:
                    - message: must be above zero; leave it out for no limit
                      rule: self.matches('[1-9]')
                    - message: must be a duration in whole days, hours, minutes or
                        seconds, such as 90m, 72h or 7d
                      rule: self.size() > 0 && self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$')
                  maxNamespaces:
                    description: How many requested namespaces may exist at once.
                      Those that are terminating or in a grace period count.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                  role:
                    description: The least role in the home namespace that may ask.
                      The default is developer.
                    enum:
                    - viewer
                    - tester
                    - developer
                    - admin
                    - owner
                    type: string
                  template:
                    description: What each requested namespace gets, on top of the
                      tenant's spec.
                    properties:
                      addons:
                        description: Add-ons to run here, beside the profile's. Those
                          of the tenant's spec are in home alone.
                        items:
                          description: Addon asks for a TenantAddon in the tenant's
                            namespace.
                          properties:
                            channel:
                              description: The channel to follow.
                              maxLength: 63
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+]*$
                              type: string
                            config:
                              additionalProperties:
                                additionalProperties:
                                  description: FileContent is the text of a file.
                                  maxLength: 131072
                                  type: string
                                description: ConfigMapData maps the keys of a ConfigMap
                                  to their content.
                                maxProperties: 16
                                type: object
                                x-kubernetes-validations:
                                - message: 'every key must be a valid ConfigMap key:
                                    letters, digits, ''-'', ''_'' and ''.'''
                                  rule: self.all(k, k.size() <= 253 && k.matches('^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$'))
                              description: |-
                                Keys to set in the add-on's ConfigMaps, by ConfigMap name and then by
                                key. A change rolls the pods. A key named Corefile is migrated when the version changes.
                              maxProperties: 8
                              type: object
                            name:
                              description: The name of the TenantAddon.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            patches:
                              description: Kustomize patches, applied after config.
                              items:
                                description: Patch is a Kustomize patch.
                                properties:
                                  patch:
                                    description: A strategic merge patch or a JSON
                                      patch, in YAML or JSON.
                                    maxLength: 32768
                                    minLength: 1
                                    type: string
                                  target:
                                    description: The objects to patch. A strategic
                                      merge patch may name its own instead.
                                    properties:
                                      annotationSelector:
                                        description: A selector on annotations.
                                        maxLength: 1024
                                        type: string
                                      group:
                                        description: The API group.
                                        maxLength: 253
                                        type: string
                                      kind:
                                        description: The kind.
                                        maxLength: 63
                                        type: string
                                      labelSelector:
                                        description: A selector on labels.
                                        maxLength: 1024
                                        type: string
                                      name:
                                        description: The name, or a regular expression
                                          for it.
                                        maxLength: 253
                                        type: string
                                      version:
                                        description: The API version.
                                        maxLength: 63
                                        type: string
                                    type: object
                                required:
                                - patch
                                type: object
                              maxItems: 16
                              type: array
                              x-kubernetes-list-type: atomic
                            version:
                              description: The version to stay at.
                              maxLength: 63
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+]*$
                              type: string
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .channel
                            message: set either channel or version
                            rule: has(self.version) != has(self.channel)
                        maxItems: 8
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      copies:
                        description: Secrets and ConfigMaps to copy here, beside the
                          profiles'. Those of the tenant's spec are in home alone.
                        items:
                          description: Copy keeps a copy of a Secret or a ConfigMap
                            in the tenant's namespace. The source must have the label
                            LabelShareable.
                          properties:
                            as:
                              description: The copy's name. The default is the source's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            kind:
                              description: The kind of the source and of the copy.
                              enum:
                              - Secret
                              - ConfigMap
                              type: string
                            name:
                              description: 'The source''s name. It must have the label
                                userconfig.myoperator.01cloud.io/shareable: "true".'
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            namespace:
                              description: The source's namespace.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - kind
                          - name
                          - namespace
                          type: object
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                      deletionGracePeriod:
                        description: |-
                          How long a requested namespace outlives its request or its lifetime, with no access. Without
                          this, one that has a deadline is deleted at once, and any other gets the tenant's period.
                        maxLength: 27
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration in whole days, hours, minutes
                            or seconds, such as 90m, 72h or 7d
                          rule: self.size() > 0 && self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$')
                      exceptions:
                        description: The rules of the baseline to lift here, beside
                          those that earlier layers lift.
                        items:
                          description: Exception lifts one rule of the baseline, which
                            holds in every tenant's namespace.
                          enum:
                          - ExternalIPs
                          - ExternalNames
                          - CatchAllRoutes
                          - Preemption
                          - AllNodes
                          - StaticVolumes
                          - OpenIngress
                          - LongLivedTokens
                          - NoIsolation
                          type: string
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: set
                      limitRange:
                        description: Bounds and defaults for each container, and bounds
                          for each claim. Each of the two replaces earlier layers'.
                        properties:
                          claims:
                            description: The size that each PersistentVolumeClaim
                              may have.
                            minProperties: 1
                            properties:
                              max:
                                description: The most, such as 50Gi.
                                maxLength: 32
                                pattern: ^[0-9.,]* ?[A-Za-z]*$
                                x-kubernetes-int-or-string: true
                              min:
                                description: The least, such as 1Gi.
                                maxLength: 32
                                pattern: ^[0-9.,]* ?[A-Za-z]*$
                                x-kubernetes-int-or-string: true
                            type: object
                          limits:
                            description: One entry, of type Container, with min <=
                              defaultRequest <= default <= max.
                            items:
                              description: Limit holds amounts in the order min <=
                                defaultRequest <= default <= max.
                              properties:
                                default:
                                  additionalProperties:
                                    description: Quantity is an amount such as 500m,
                                      2Gi or 20, with no sign or exponent.
                                    maxLength: 32
                                    pattern: ^[0-9.,]* ?[A-Za-z]*$
                                    x-kubernetes-int-or-string: true
                                  description: The limit of a container that sets
                                    none. If unset, max.
                                  maxProperties: 3
                                  type: object
                                  x-kubernetes-validations:
                                  - message: only cpu, memory and ephemeral-storage
                                      can be limited
                                    rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                                defaultRequest:
                                  additionalProperties:
                                    description: Quantity is an amount such as 500m,
                                      2Gi or 20, with no sign or exponent.
                                    maxLength: 32
                                    pattern: ^[0-9.,]* ?[A-Za-z]*$
                                    x-kubernetes-int-or-string: true
                                  description: The request of a container that sets
                                    none. If unset, default, or else min.
                                  maxProperties: 3
                                  type: object
                                  x-kubernetes-validations:
                                  - message: only cpu, memory and ephemeral-storage
                                      can be limited
                                    rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                                max:
                                  additionalProperties:
                                    description: Quantity is an amount such as 500m,
                                      2Gi or 20, with no sign or exponent.
                                    maxLength: 32
                                    pattern: ^[0-9.,]* ?[A-Za-z]*$
                                    x-kubernetes-int-or-string: true
                                  description: The highest limit that a container
                                    may have.
                                  maxProperties: 3
                                  type: object
                                  x-kubernetes-validations:
                                  - message: only cpu, memory and ephemeral-storage
                                      can be limited
                                    rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                                min:
                                  additionalProperties:
                                    description: Quantity is an amount such as 500m,
                                      2Gi or 20, with no sign or exponent.
                                    maxLength: 32
                                    pattern: ^[0-9.,]* ?[A-Za-z]*$
                                    x-kubernetes-int-or-string: true
                                  description: The least that a container may request.
                                  maxProperties: 3
                                  type: object
                                  x-kubernetes-validations:
                                  - message: only cpu, memory and ephemeral-storage
                                      can be limited
                                    rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                                type:
                                  description: What the limit applies to.
                                  enum:
                                  - Container
                                  type: string
                              required:
                              - type
                              type: object
                            maxItems: 1
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .limits
                          message: is required unless claims is set
                          rule: has(self.limits) || has(self.claims)
                      members:
                        description: Members here. An entry replaces the standing
                          roles that earlier layers give the same subject. One with
                          expiresAt adds to those.
                        items:
                          description: Member is a further subject with a role in
                            the tenant's namespace.
                          properties:
                            clusterRole:
                              description: |-
                                Any ClusterRole, in place of role. It is bound in the tenant's namespaces
                                only, and turns the guard on.
                              maxLength: 128
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9_.:]*$
                              type: string
                            expiresAt:
                              description: When this access ends, such as 2030-01-01T00:00:00Z.
                                No edit is needed then. Until then it adds to the
                                subject's standing role.
                              format: date-time
                              maxLength: 35
                              pattern: ^2[0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                              type: string
                            kind:
                              description: The kind of subject.
                              enum:
                              - User
                              - Group
                              - ServiceAccount
                              type: string
                            name:
                              description: The name as the API server knows it, with
                                any prefix of your identity provider.
                              maxLength: 253
                              minLength: 1
                              type: string
                            namespace:
                              description: |-
                                The namespace of a ServiceAccount. The default is the namespace at hand;
                                in the tenant's own spec, such a member counts in home alone.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            role:
                              description: |-
                                viewer reads all but Secrets. tester also runs pods and jobs. developer
                                also writes workloads. admin also has Secrets and service accounts. owner
                                also has Roles, RoleBindings and NetworkPolicies, and turns the guard on.
                              enum:
                              - viewer
                              - tester
                              - developer
                              - admin
                              - owner
                              type: string
                          required:
                          - kind
                          - name
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .name
                            message: 'system: users and groups cannot be members'
                            rule: '!self.name.startsWith(''system:'')'
                          - fieldPath: .name
                            message: a service account's name must be a DNS subdomain
                            rule: self.kind != 'ServiceAccount' || self.name.matches('^[a-z0-9]+(([.]|-+)[a-z0-9]+)*$')
                          - fieldPath: .namespace
                            message: only a ServiceAccount has a namespace
                            rule: self.kind == 'ServiceAccount' || !has(self.__namespace__)
                          - fieldPath: .role
                            message: a member needs either role or clusterRole, and
                              not both in one entry
                            rule: has(self.role) != has(self.clusterRole)
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                      namespace:
                        description: Metadata and the Pod Security level for each
                          requested namespace.
                        properties:
                          annotations:
                            additionalProperties:
                              description: AnnotationValue is the value of an annotation.
                              maxLength: 8192
                              type: string
                            description: Annotations for the namespace. The operator's
                              keys are refused.
                            maxProperties: 32
                            type: object
                            x-kubernetes-validations:
                            - message: every key must be a valid annotation key
                              rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                && k.indexOf('/') <= 253)
                            - message: the keys of userconfig.myoperator.01cloud.io
                                are reserved
                              rule: self.all(k, !k.contains('userconfig.myoperator.01cloud.io/'))
                            - message: the values may hold 32 KiB in all
                              rule: self.map(k, bytes(self[k]).size()).sum() <= 32768
                          labels:
                            additionalProperties:
                              description: LabelValue is the value of a label.
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                              type: string
                            description: Labels for the namespace. The keys of Pod
                              Security and of the operator are refused.
                            maxProperties: 64
                            type: object
                            x-kubernetes-validations:
                            - message: every key must be a valid label key
                              rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                && k.indexOf('/') <= 253)
                            - message: 'Pod Security''s keys are refused: set podSecurity
                                instead'
                              rule: self.all(k, !k.startsWith('pod-security.kubernetes.io/'))
                            - message: the keys of userconfig.myoperator.01cloud.io,
                                app.kubernetes.io/managed-by and kubernetes.io/metadata.name
                                are reserved
                              rule: self.all(k, !k.contains('userconfig.myoperator.01cloud.io/')
                                && !(k in ['app.kubernetes.io/managed-by', 'kubernetes.io/metadata.name']))
                          podSecurity:
                            description: |-
                              The Pod Security level to enforce. The default is baseline; an adopted
                              namespace that is restricted stays so while this is unset.
                            enum:
                            - privileged
                            - baseline
                            - restricted
                            type: string
                          podSecurityWarn:
                            description: A Pod Security level that the API server
                              only warns of, so that a stricter one can be tried first.
                            enum:
                            - privileged
                            - baseline
                            - restricted
                            type: string
                        type: object
                      networkPolicy:
                        description: Traffic to allow, beside earlier layers' rules.
                        items:
                          description: NetworkRule allows traffic in one direction
                            or both.
                          properties:
                            allowTrafficFrom:
                              description: Who may connect to the tenant's pods.
                              properties:
                                anywhere:
                                  description: Any pod and any address, in place of
                                    the other peers. It needs ports.
                                  type: boolean
                                cidrs:
                                  description: Address ranges, such as 198.51.100.0/24.
                                  items:
                                    maxLength: 43
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a CIDR with no host bits set,
                                        such as 198.51.100.0/24
                                      rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                                  maxItems: 64
                                  type: array
                                  x-kubernetes-list-type: atomic
                                except:
                                  description: Ranges to leave out of this rule's
                                    cidrs. Another rule may still allow them.
                                  items:
                                    maxLength: 43
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a CIDR with no host bits set,
                                        such as 10.0.0.0/8, or 192.0.2.1/32 for one
                                        address
                                      rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaces:
                                  description: Namespaces, by label, with all their
                                    pods.
                                  items:
                                    additionalProperties:
                                      description: LabelValue is the value of a label.
                                      maxLength: 63
                                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                      type: string
                                    description: Selector holds labels that must all
                                      match.
                                    maxProperties: 8
                                    minProperties: 1
                                    type: object
                                    x-kubernetes-validations:
                                    - message: every key must be a valid label key
                                      rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                        && k.indexOf('/') <= 253)
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-type: atomic
                                pods:
                                  description: |-
                                    Pods of the tenant's own namespace, by label. Listing any narrows the
                                    traffic inside the namespace, in this direction, to those listed.
                                  items:
                                    additionalProperties:
                                      description: LabelValue is the value of a label.
                                      maxLength: 63
                                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                      type: string
                                    description: Selector holds labels that must all
                                      match.
                                    maxProperties: 8
                                    minProperties: 1
                                    type: object
                                    x-kubernetes-validations:
                                    - message: every key must be a valid label key
                                      rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                        && k.indexOf('/') <= 253)
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-type: atomic
                                ports:
                                  description: The destination ports of this rule
                                    alone. The default is all.
                                  items:
                                    description: NetworkPort is a port or a range
                                      of ports.
                                    properties:
                                      endPort:
                                        description: The last port of a range.
                                        format: int32
                                        maximum: 65535
                                        minimum: 1
                                        type: integer
                                      name:
                                        description: The name that the pod's container
                                          gives the port, such as metrics, in place
                                          of port.
                                        maxLength: 15
                                        pattern: ^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$
                                        type: string
                                      port:
                                        description: The port on the pod, or the first
                                          of a range.
                                        format: int32
                                        maximum: 65535
                                        minimum: 1
                                        type: integer
                                      protocol:
                                        description: The protocol. The default is
                                          TCP.
                                        enum:
                                        - TCP
                                        - UDP
                                        - SCTP
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - fieldPath: .endPort
                                      message: must not be below port, and does not
                                        go with name
                                      rule: '!has(self.endPort) || has(self.port)
                                        && self.endPort >= self.port'
                                    - fieldPath: .port
                                      message: give either port or name
                                      rule: has(self.port) != has(self.name)
                                  maxItems: 32
                                  type: array
                                  x-kubernetes-list-type: atomic
                                siblings:
                                  description: |-
                                    Other namespaces of this tenant, with all their pods: the name of an entry
                                    of namespaces, home, or requested for all that members have asked for.
                                  items:
                                    maxLength: 60
                                    pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
                                    type: string
                                  maxItems: 66
                                  type: array
                                  x-kubernetes-list-type: set
                                workloads:
                                  description: 'Some pods of some namespaces: both
                                    selectors must match.'
                                  items:
                                    description: Workload selects pods in other namespaces.
                                    properties:
                                      namespace:
                                        additionalProperties:
                                          description: LabelValue is the value of
                                            a label.
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: The namespaces, by label.
                                        maxProperties: 8
                                        minProperties: 1
                                        type: object
                                        x-kubernetes-validations:
                                        - message: every key must be a valid label
                                            key
                                          rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                            && k.indexOf('/') <= 253)
                                      pod:
                                        additionalProperties:
                                          description: LabelValue is the value of
                                            a label.
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: The pods in those, by label.
                                        maxProperties: 8
                                        minProperties: 1
                                        type: object
                                        x-kubernetes-validations:
                                        - message: every key must be a valid label
                                            key
                                          rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                            && k.indexOf('/') <= 253)
                                    required:
                                    - namespace
                                    - pod
                                    type: object
                                  maxItems: 8
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-validations:
                              - message: 'a rule needs a peer in pods, namespaces,
                                  workloads, siblings or cidrs; for any peer, set
                                  anywhere: true and none of those'
                                rule: (has(self.anywhere) && self.anywhere) != ((has(self.pods)
                                  && self.pods.size() > 0) || (has(self.namespaces)
                                  && self.namespaces.size() > 0) || (has(self.cidrs)
                                  && self.cidrs.size() > 0) || (has(self.siblings)
                                  && self.siblings.size() > 0) || (has(self.workloads)
                                  && self.workloads.size() > 0))
                              - fieldPath: .ports
                                message: is required with anywhere
                                rule: '!has(self.anywhere) || !self.anywhere || (has(self.ports)
                                  && self.ports.size() > 0)'
                            allowTrafficTo:
                              description: |-
                                Where the tenant's pods may connect. The first such rule closes all
                                other egress, but for DNS and the tenant's own pods.
                              properties:
                                anywhere:
                                  description: Any pod and any address, in place of
                                    the other peers. It needs ports.
                                  type: boolean
                                cidrs:
                                  description: Address ranges, such as 198.51.100.0/24.
                                  items:
                                    maxLength: 43
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a CIDR with no host bits set,
                                        such as 198.51.100.0/24
                                      rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                                  maxItems: 64
                                  type: array
                                  x-kubernetes-list-type: atomic
                                except:
                                  description: Ranges to leave out of this rule's
                                    cidrs. Another rule may still allow them.
                                  items:
                                    maxLength: 43
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a CIDR with no host bits set,
                                        such as 10.0.0.0/8, or 192.0.2.1/32 for one
                                        address
                                      rule: isCIDR(self) && cidr(self) in [cidr(self).masked()]
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaces:
                                  description: Namespaces, by label, with all their
                                    pods.
                                  items:
                                    additionalProperties:
                                      description: LabelValue is the value of a label.
                                      maxLength: 63
                                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                      type: string
                                    description: Selector holds labels that must all
                                      match.
                                    maxProperties: 8
                                    minProperties: 1
                                    type: object
                                    x-kubernetes-validations:
                                    - message: every key must be a valid label key
                                      rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                        && k.indexOf('/') <= 253)
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-type: atomic
                                pods:
                                  description: |-
                                    Pods of the tenant's own namespace, by label. Listing any narrows the
                                    traffic inside the namespace, in this direction, to those listed.
                                  items:
                                    additionalProperties:
                                      description: LabelValue is the value of a label.
                                      maxLength: 63
                                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                      type: string
                                    description: Selector holds labels that must all
                                      match.
                                    maxProperties: 8
                                    minProperties: 1
                                    type: object
                                    x-kubernetes-validations:
                                    - message: every key must be a valid label key
                                      rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                        && k.indexOf('/') <= 253)
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-type: atomic
                                ports:
                                  description: The destination ports of this rule
                                    alone. The default is all.
                                  items:
                                    description: NetworkPort is a port or a range
                                      of ports.
                                    properties:
                                      endPort:
                                        description: The last port of a range.
                                        format: int32
                                        maximum: 65535
                                        minimum: 1
                                        type: integer
                                      name:
                                        description: The name that the pod's container
                                          gives the port, such as metrics, in place
                                          of port.
                                        maxLength: 15
                                        pattern: ^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$
                                        type: string
                                      port:
                                        description: The port on the pod, or the first
                                          of a range.
                                        format: int32
                                        maximum: 65535
                                        minimum: 1
                                        type: integer
                                      protocol:
                                        description: The protocol. The default is
                                          TCP.
                                        enum:
                                        - TCP
                                        - UDP
                                        - SCTP
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - fieldPath: .endPort
                                      message: must not be below port, and does not
                                        go with name
                                      rule: '!has(self.endPort) || has(self.port)
                                        && self.endPort >= self.port'
                                    - fieldPath: .port
                                      message: give either port or name
                                      rule: has(self.port) != has(self.name)
                                  maxItems: 32
                                  type: array
                                  x-kubernetes-list-type: atomic
                                siblings:
                                  description: |-
                                    Other namespaces of this tenant, with all their pods: the name of an entry
                                    of namespaces, home, or requested for all that members have asked for.
                                  items:
                                    maxLength: 60
                                    pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
                                    type: string
                                  maxItems: 66
                                  type: array
                                  x-kubernetes-list-type: set
                                workloads:
                                  description: 'Some pods of some namespaces: both
                                    selectors must match.'
                                  items:
                                    description: Workload selects pods in other namespaces.
                                    properties:
                                      namespace:
                                        additionalProperties:
                                          description: LabelValue is the value of
                                            a label.
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: The namespaces, by label.
                                        maxProperties: 8
                                        minProperties: 1
                                        type: object
                                        x-kubernetes-validations:
                                        - message: every key must be a valid label
                                            key
                                          rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                            && k.indexOf('/') <= 253)
                                      pod:
                                        additionalProperties:
                                          description: LabelValue is the value of
                                            a label.
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                          type: string
                                        description: The pods in those, by label.
                                        maxProperties: 8
                                        minProperties: 1
                                        type: object
                                        x-kubernetes-validations:
                                        - message: every key must be a valid label
                                            key
                                          rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                            && k.indexOf('/') <= 253)
                                    required:
                                    - namespace
                                    - pod
                                    type: object
                                  maxItems: 8
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-validations:
                              - message: 'a rule needs a peer in pods, namespaces,
                                  workloads, siblings or cidrs; for any peer, set
                                  anywhere: true and none of those'
                                rule: (has(self.anywhere) && self.anywhere) != ((has(self.pods)
                                  && self.pods.size() > 0) || (has(self.namespaces)
                                  && self.namespaces.size() > 0) || (has(self.cidrs)
                                  && self.cidrs.size() > 0) || (has(self.siblings)
                                  && self.siblings.size() > 0) || (has(self.workloads)
                                  && self.workloads.size() > 0))
                              - fieldPath: .ports
                                message: is required with anywhere
                                rule: '!has(self.anywhere) || !self.anywhere || (has(self.ports)
                                  && self.ports.size() > 0)'
                          type: object
                          x-kubernetes-validations:
                          - message: a rule needs allowTrafficFrom or allowTrafficTo
                            rule: has(self.allowTrafficFrom) || has(self.allowTrafficTo)
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                      policy:
                        description: What may run and be exposed here. A field replaces
                          earlier layers'.
                        properties:
                          deviceClasses:
                            description: The DeviceClasses of ResourceClaims and their
                              templates.
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          hostnames:
                            description: |-
                              The hosts of Ingresses, Gateway API routes and OpenShift Routes. A leading
                              wildcard allows every name below its domain, at any depth, but not the domain itself.
                            items:
                              maxLength: 253
                              type: string
                              x-kubernetes-validations:
                              - message: must be a host name in lower case, which
                                  may start with *., such as pay.example.com or *.{tenant}.example.com
                                rule: self.matches('^([*][.])?([-a-z0-9]|[{](tenant|namespace)[}])+([.]([-a-z0-9]|[{](tenant|namespace)[}])+)*$')
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: set
                          ingressClasses:
                            description: The IngressClasses of Ingresses. An Ingress
                              that ends up with no class needs the entry "".
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          nodeSelector:
                            additionalProperties:
                              description: NodeLabelValue is the value of a node's
                                label. It may end in {tenant} or {namespace}, after
                                at most ten characters.
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{](tenant|namespace)[}])?$
                              type: string
                            description: |-
                              Labels that every pod's nodeSelector must have. Where the API server has
                              MutatingAdmissionPolicy, it adds those that a pod lacks.
                            maxProperties: 8
                            type: object
                            x-kubernetes-validations:
                            - message: every key must be a valid label key
                              rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                && k.indexOf('/') <= 253)
                          priorityClasses:
                            description: The PriorityClasses of pods. A pod with none,
                              or with the cluster's default class, is always allowed.
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          registries:
                            description: |-
                              Where images may come from: a registry, a path in one, or one image, such as
                              registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.
                            items:
                              maxLength: 255
                              type: string
                              x-kubernetes-validations:
                              - message: must start with a registry's host, in lower
                                  case and with no scheme, * or final slash, such
                                  as registry.example.com/team or docker.io/library
                                rule: self.matches('^([-a-z0-9.]|[{](tenant|namespace)[}])+(:[0-9]+)?((/([-a-z0-9._]|[{](tenant|namespace)[}])+)+(:[-._A-Za-z0-9]+)?(@[a-z0-9]+:[a-f0-9]+)?)?$')
                                  && self.matches('^([^/]*[.:]|localhost(/|$))')
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: set
                          runtimeClasses:
                            description: The RuntimeClasses of pods. A pod with no
                              class needs the entry "", or an empty list.
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          serviceTypes:
                            description: The types of Services.
                            items:
                              enum:
                              - ClusterIP
                              - NodePort
                              - LoadBalancer
                              - ExternalName
                              type: string
                            maxItems: 4
                            type: array
                            x-kubernetes-list-type: set
                          storageClasses:
                            description: The StorageClasses of claims. A claim that
                              ends up with no class needs the entry "".
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          tolerations:
                            description: The keys of the taints that pods may tolerate.
                              Those of Kubernetes' own node conditions are always
                              allowed.
                            items:
                              maxLength: 317
                              pattern: ^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{](tenant|namespace)[}])+$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                        type: object
                      policyWarn:
                        description: As policy, but the API server only warns.
                        properties:
                          deviceClasses:
                            description: The DeviceClasses of ResourceClaims and their
                              templates.
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          hostnames:
                            description: |-
                              The hosts of Ingresses, Gateway API routes and OpenShift Routes. A leading
                              wildcard allows every name below its domain, at any depth, but not the domain itself.
                            items:
                              maxLength: 253
                              type: string
                              x-kubernetes-validations:
                              - message: must be a host name in lower case, which
                                  may start with *., such as pay.example.com or *.{tenant}.example.com
                                rule: self.matches('^([*][.])?([-a-z0-9]|[{](tenant|namespace)[}])+([.]([-a-z0-9]|[{](tenant|namespace)[}])+)*$')
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: set
                          ingressClasses:
                            description: The IngressClasses of Ingresses. An Ingress
                              that ends up with no class needs the entry "".
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          nodeSelector:
                            additionalProperties:
                              description: NodeLabelValue is the value of a node's
                                label. It may end in {tenant} or {namespace}, after
                                at most ten characters.
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{](tenant|namespace)[}])?$
                              type: string
                            description: |-
                              Labels that every pod's nodeSelector must have. Where the API server has
                              MutatingAdmissionPolicy, it adds those that a pod lacks.
                            maxProperties: 8
                            type: object
                            x-kubernetes-validations:
                            - message: every key must be a valid label key
                              rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                && k.indexOf('/') <= 253)
                          priorityClasses:
                            description: The PriorityClasses of pods. A pod with none,
                              or with the cluster's default class, is always allowed.
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          registries:
                            description: |-
                              Where images may come from: a registry, a path in one, or one image, such as
                              registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.
                            items:
                              maxLength: 255
                              type: string
                              x-kubernetes-validations:
                              - message: must start with a registry's host, in lower
                                  case and with no scheme, * or final slash, such
                                  as registry.example.com/team or docker.io/library
                                rule: self.matches('^([-a-z0-9.]|[{](tenant|namespace)[}])+(:[0-9]+)?((/([-a-z0-9._]|[{](tenant|namespace)[}])+)+(:[-._A-Za-z0-9]+)?(@[a-z0-9]+:[a-f0-9]+)?)?$')
                                  && self.matches('^([^/]*[.:]|localhost(/|$))')
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: set
                          runtimeClasses:
                            description: The RuntimeClasses of pods. A pod with no
                              class needs the entry "", or an empty list.
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          serviceTypes:
                            description: The types of Services.
                            items:
                              enum:
                              - ClusterIP
                              - NodePort
                              - LoadBalancer
                              - ExternalName
                              type: string
                            maxItems: 4
                            type: array
                            x-kubernetes-list-type: set
                          storageClasses:
                            description: The StorageClasses of claims. A claim that
                              ends up with no class needs the entry "".
                            items:
                              description: ClassName is the name of a class, such
                                as a StorageClass. The empty name stands for no class.
                              maxLength: 253
                              pattern: ^([-a-z0-9.]|[{](tenant|namespace)[}])*$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                          tolerations:
                            description: The keys of the taints that pods may tolerate.
                              Those of Kubernetes' own node conditions are always
                              allowed.
                            items:
                              maxLength: 317
                              pattern: ^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{](tenant|namespace)[}])+$
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: set
                        type: object
                      profiles:
                        description: TenantProfiles for each requested namespace.
                          They win over the tenant's spec, each over those before
                          it, and this template wins over them.
                        items:
                          description: 'ObjectName is the name of an object: a DNS
                            subdomain.'
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        maxItems: 8
                        type: array
                        x-kubernetes-list-type: atomic
                      reserved:
                        additionalProperties:
                          description: Quantity is an amount such as 500m, 2Gi or
                            20, with no sign or exponent.
                          maxLength: 32
                          pattern: ^[0-9.,]* ?[A-Za-z]*$
                          x-kubernetes-int-or-string: true
                        description: The part of the budget that is kept for this
                          namespace, and never lent. The value for a key wins over
                          earlier layers'.
                        maxProperties: 64
                        type: object
                        x-kubernetes-validations:
                        - message: every key must be a quota key
                          messageExpression: self.filter(k, !(k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                            && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$'))))[0]
                            + ' is not a quota key, such as requests.cpu, limits.memory,
                            pods or count/jobs.batch'
                          rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                            && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))
                      resourceQuota:
                        additionalProperties:
                          description: Quantity is an amount such as 500m, 2Gi or
                            20, with no sign or exponent.
                          maxLength: 32
                          pattern: ^[0-9.,]* ?[A-Za-z]*$
                          x-kubernetes-int-or-string: true
                        description: Hard limits here. The value for a key wins over
                          earlier layers'. It is the namespace's share of a budget,
                          or its ceiling in a pooled one.
                        maxProperties: 64
                        type: object
                        x-kubernetes-validations:
                        - message: every key must be a quota key
                          messageExpression: self.filter(k, !(k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                            && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$'))))[0]
                            + ' is not a quota key, such as requests.cpu, limits.memory,
                            pods or count/jobs.batch'
                          rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                            && k.indexOf('/') <= 253 && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))
                      serviceAccounts:
                        description: Service accounts to keep here. Those of the tenant's
                          spec are in home alone.
                        items:
                          description: ServiceAccount is a service account in the
                            tenant's namespace.
                          properties:
                            annotations:
                              additionalProperties:
                                description: AnnotationValue is the value of an annotation.
                                maxLength: 8192
                                type: string
                              description: Annotations for the account, such as a
                                cloud's role. Those that others add stay.
                              maxProperties: 8
                              type: object
                              x-kubernetes-validations:
                              - message: every key must be a valid annotation key,
                                  and not one of userconfig.myoperator.01cloud.io
                                rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                                  && !k.contains('userconfig.myoperator.01cloud.io/'))
                            imagePullSecrets:
                              description: Secrets that its pods pull images with.
                                Those that others add to the account stay.
                              items:
                                description: 'ObjectName is the name of an object:
                                  a DNS subdomain.'
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              maxItems: 16
                              type: array
                              x-kubernetes-list-type: set
                            name:
                              description: |-
                                The account's name. The cluster itself makes default, and on OpenShift builder
                                and deployer. Such an account gets the pull secrets, and is never deleted.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 32
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      sleep:
                        description: When this namespace is awake. It replaces earlier
                          layers' schedule. That of the tenant's spec is for home
                          alone.
                        properties:
                          awake:
                            description: When the namespace is awake. Windows add
                              up.
                            items:
                              description: Window is a time of day on some days of
                                the week.
                              properties:
                                days:
                                  description: The days on which the window begins.
                                    The default is every day.
                                  items:
                                    description: Day is a day of the week.
                                    enum:
                                    - Mon
                                    - Tue
                                    - Wed
                                    - Thu
                                    - Fri
                                    - Sat
                                    - Sun
                                    type: string
                                  maxItems: 7
                                  minItems: 1
                                  type: array
                                  x-kubernetes-list-type: atomic
                                from:
                                  description: When the window begins, such as "07:00".
                                  maxLength: 5
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be hours and minutes on a 24-hour
                                      clock, such as 07:00 or 20:30
                                    rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                                to:
                                  description: When it ends, such as "20:00" or "24:00".
                                    A time before from is on the next day.
                                  maxLength: 5
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be hours and minutes on a 24-hour
                                      clock, such as 07:00 or 20:30
                                    rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                              required:
                              - from
                              - to
                              type: object
                              x-kubernetes-validations:
                              - message: from and to are the same, so the window is
                                  empty; a whole day is from 00:00 to 24:00
                                rule: self.from != self.to && '0' + self.from != self.to
                                  && self.from != '0' + self.to
                              - fieldPath: .from
                                message: must be before 24:00; write 00:00 on the
                                  next day
                                rule: self.from != '24:00'
                            maxItems: 14
                            type: array
                            x-kubernetes-list-type: atomic
                          never:
                            description: Keeps the namespace awake, whatever this
                              or an earlier layer says.
                            type: boolean
                          timeZone:
                            description: The IANA time zone of the windows, such as
                              Europe/Berlin or UTC.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: must be the IANA name of a time zone, such
                                as Europe/Berlin or UTC
                              rule: self.matches('^[A-Z][A-Za-z0-9/_+-]*$') && self
                                != 'Local' && timestamp('2000-01-01T00:00:00Z').getHours(self)
                                >= 0
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .awake
                          message: must have a window, or the namespace would never
                            be awake
                          rule: has(self.never) && self.never || has(self.awake) &&
                            self.awake.size() > 0
                        - fieldPath: .timeZone
                          message: is required, such as Europe/Berlin or UTC
                          rule: has(self.never) && self.never || has(self.timeZone)
                      templates:
                        description: TenantTemplates whose objects this namespace
                          gets, beside earlier layers'. Their scope must be Namespace.
                        items:
                          description: Template asks for the objects of a TenantTemplate.
                          properties:
                            name:
                              description: The name of the TenantTemplate.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            values:
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                              description: Values for its parameters. Each wins over
                                an earlier layer's value for the same parameter.
                              maxProperties: 32
                              type: object
                          required:
                          - name
                          type: object
                        maxItems: 16
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    type: object
                required:
                - maxNamespaces
                type: object
              serviceAccounts:
                description: Service accounts to keep in the home namespace.
                items:
                  description: ServiceAccount is a service account in the tenant's
                    namespace.
                  properties:
                    annotations:
                      additionalProperties:
                        description: AnnotationValue is the value of an annotation.
                        maxLength: 8192
                        type: string
                      description: Annotations for the account, such as a cloud's
                        role. Those that others add stay.
                      maxProperties: 8
                      type: object
                      x-kubernetes-validations:
                      - message: every key must be a valid annotation key, and not
                          one of userconfig.myoperator.01cloud.io
                        rule: self.all(k, k.matches('^([a-z0-9]+(([.]|-+)[a-z0-9]+)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$')
                          && !k.contains('userconfig.myoperator.01cloud.io/'))
                    imagePullSecrets:
                      description: Secrets that its pods pull images with. Those that
                        others add to the account stay.
                      items:
                        description: 'ObjectName is the name of an object: a DNS subdomain.'
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: set
                    name:
                      description: |-
                        The account's name. The cluster itself makes default, and on OpenShift builder
                        and deployer. Such an account gets the pull secrets, and is never deleted.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              sleep:
                description: When the home namespace is awake. Outside those hours
                  its pods are stopped.
                properties:
                  awake:
                    description: When the namespace is awake. Windows add up.
                    items:
                      description: Window is a time of day on some days of the week.
                      properties:
                        days:
                          description: The days on which the window begins. The default
                            is every day.
                          items:
                            description: Day is a day of the week.
                            enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                            type: string
                          maxItems: 7
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        from:
                          description: When the window begins, such as "07:00".
                          maxLength: 5
                          type: string
                          x-kubernetes-validations:
                          - message: must be hours and minutes on a 24-hour clock,
                              such as 07:00 or 20:30
                            rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                        to:
                          description: When it ends, such as "20:00" or "24:00". A
                            time before from is on the next day.
                          maxLength: 5
                          type: string
                          x-kubernetes-validations:
                          - message: must be hours and minutes on a 24-hour clock,
                              such as 07:00 or 20:30
                            rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                      required:
                      - from
                      - to
                      type: object
                      x-kubernetes-validations:
                      - message: from and to are the same, so the window is empty;
                          a whole day is from 00:00 to 24:00
                        rule: self.from != self.to && '0' + self.from != self.to &&
                          self.from != '0' + self.to
                      - fieldPath: .from
                        message: must be before 24:00; write 00:00 on the next day
                        rule: self.from != '24:00'
                    maxItems: 14
                    type: array
                    x-kubernetes-list-type: atomic
                  never:
                    description: Keeps the namespace awake, whatever this or an earlier
                      layer says.
                    type: boolean
                  timeZone:
                    description: The IANA time zone of the windows, such as Europe/Berlin
                      or UTC.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: must be the IANA name of a time zone, such as Europe/Berlin
                        or UTC
                      rule: self.matches('^[A-Z][A-Za-z0-9/_+-]*$') && self != 'Local'
                        && timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0
                type: object
                x-kubernetes-validations:
                - fieldPath: .awake
                  message: must have a window, or the namespace would never be awake
                  rule: has(self.never) && self.never || has(self.awake) && self.awake.size()
                    > 0
                - fieldPath: .timeZone
                  message: is required, such as Europe/Berlin or UTC
                  rule: has(self.never) && self.never || has(self.timeZone)
              takesOverFrom:
                description: |-
                  Former tenants whose namespaces this one takes, once they have dropped them or are gone. Home and each
                  entry take the namespace of the same short name, unless they name another. Requested namespaces go with home.
                items:
                  maxLength: 53
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 8
                type: array
                x-kubernetes-list-type: set
              templates:
                description: TenantTemplates whose objects every namespace of the
                  tenant gets. The tenant is ready only once they are.
                items:
                  description: Template asks for the objects of a TenantTemplate.
                  properties:
                    name:
                      description: The name of the TenantTemplate.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    values:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: Values for its parameters. Each wins over an earlier
                        layer's value for the same parameter.
                      maxProperties: 32
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - identity
            type: object
          status:
            default:
              deploymentStatus: Deploying
              observedGeneration: -1
              state: Pending
            description: How the tenant stands. Written by the operator.
            properties:
              addons:
                description: Each add-on of the home namespace, with its version.
                items:
                  description: AddonStatus is how one add-on stands.
                  properties:
                    message:
                      description: What the add-on waits for or why it failed.
                      maxLength: 2048
                      type: string
                    name:
                      description: The name of the TenantAddon.
                      maxLength: 253
                      type: string
                    status:
                      description: Deploying, Success or Failure.
                      enum:
                      - Deploying
                      - Success
                      - Failure
                      type: string
                    version:
                      description: The version that is running or rolling out. It
                        stays as it was while a new one cannot be rendered.
                      maxLength: 63
                      type: string
                  required:
                  - name
                  - status
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              budget:
                description: The budget, and how much of it all namespaces use together.
                properties:
                  hard:
                    additionalProperties:
                      type: string
                    description: The budget, by quota key.
                    maxProperties: 64
                    type: object
                  namespaces:
                    description: Each namespace's part. It may lag by five seconds,
                      and is left out if the namespaces times the keys are above 1,024.
                    items:
                      description: ShareStatus is one namespace's part of a budget.
                      properties:
                        hard:
                          additionalProperties:
                            type: string
                          description: The limits that its quota enforces.
                          type: object
                        namespace:
                          description: The namespace's name.
                          maxLength: 63
                          type: string
                        reserved:
                          additionalProperties:
                            type: string
                          description: What is kept for it.
                          type: object
                        used:
                          additionalProperties:
                            type: string
                          description: What its quota counts as used.
                          type: object
                      required:
                      - namespace
                      type: object
                    maxItems: 1024
                    type: array
                    x-kubernetes-list-type: atomic
                  short:
                    additionalProperties:
                      type: string
                    description: How much more the budget would need for what runs,
                      for the reserves and shares, and in a pooled one for the pods
                      that were refused.
                    maxProperties: 64
                    type: object
                  used:
                    additionalProperties:
                      type: string
                    description: The sum of what the namespaces' quotas count as used.
                      It may lag them by five seconds.
                    maxProperties: 64
                    type: object
                type: object
              conditions:
                description: Ready, and while they are true Reconciling, Stalled,
                  Paused, Frozen, Quarantined and Asleep.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deploymentStatus:
                description: 'How the rollout of observedGeneration stands: Deploying,
                  Success or Failure.'
                enum:
                - Deploying
                - Success
                - Failure
                type: string
              firstReady:
                description: When the tenant was first ready.
                format: date-time
                type: string
              lastUpdated:
                description: When this status last changed.
                format: date-time
                type: string
              namespace:
                description: The tenant's home namespace, once it has one.
                maxLength: 63
                type: string
              namespaceOrigin:
                description: How the tenant came by its namespace, which decides the
                  default deletionPolicy.
                enum:
                - Created
                - Adopted
                - Inherited
                type: string
              namespaces:
                description: Each namespace of the tenant, with home first.
                items:
                  description: NamespaceStatus is how one of a tenant's namespaces
                    stands.
                  properties:
                    deleteAfter:
                      description: When the namespace is due to be deleted.
                      format: date-time
                      type: string
                    deletionHeld:
                      description: Why a namespace that is due to be deleted is still
                        there. It goes as soon as this no longer holds.
                      maxLength: 2048
                      type: string
                    deletionPolicy:
                      description: What its entry itself last said, which decides
                        what dropping the entry does.
                      enum:
                      - Delete
                      - Retain
                      - Orphan
                      type: string
                    exceptions:
                      description: The rules of the baseline that are lifted in it,
                        by the spec or by inheritance.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    guarded:
                      description: Whether the guard is on, which keeps those with
                        more than the role admin inside the namespace.
                      type: boolean
                    message:
                      description: What it waits for or why it failed.
                      maxLength: 2048
                      type: string
                    name:
                      description: The short name, or home.
                      maxLength: 63
                      type: string
                    namespace:
                      description: The namespace's name.
                      maxLength: 63
                      type: string
                    origin:
                      description: How the tenant came by a further namespace.
                      enum:
                      - Created
                      - Adopted
                      - Inherited
                      type: string
                    requested:
                      description: Whether a TenantNamespace asked for it. A request
                        is listed here before its namespace is made.
                      type: boolean
                    sleep:
                      description: Set while it is asleep.
                      properties:
                        awakePods:
                          description: How many pods are left running. It may lag
                            by five minutes.
                          format: int32
                          type: integer
                        freed:
                          additionalProperties:
                            type: string
                          description: What the pods that were stopped when it fell
                            asleep had requested, by quota key.
                          maxProperties: 8
                          type: object
                        heldCronJobs:
                          description: The CronJobs whose runs are held back. Beyond
                            16, the last entry counts the others.
                          items:
                            type: string
                          maxItems: 17
                          type: array
                          x-kubernetes-list-type: atomic
                        until:
                          description: When it wakes.
                          format: date-time
                          type: string
                      required:
                      - until
                      type: object
                    state:
                      description: |-
                        Pending until it is ready, Error while anything in it has failed, Dropped once
                        no entry declares it, Terminating while it is being deleted, and else Active.
                      enum:
                      - Pending
                      - Active
                      - Error
                      - Dropped
                      - Terminating
                      type: string
                    uid:
                      description: The UID of a further namespace, while it is the
                        tenant's.
                      maxLength: 64
                      type: string
                  required:
                  - name
                  - namespace
                  - state
                  type: object
                maxItems: 512
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: The generation that this status is about, or -1 before
                  the operator has seen any.
                format: int64
                type: integer
              resources:
                description: Every managed object of the home namespace, sorted by
                  kind and name, and then the unhealthy ones of the other namespaces.
                items:
                  description: ResourceStatus is how one managed object stands.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      maxLength: 317
                      type: string
                    applied:
                      description: Whether it is applied server-side, as the objects
                        of templates are.
                      type: boolean
                    kind:
                      description: The object's kind.
                      maxLength: 63
                      type: string
                    message:
                      description: What the object waits for or why it failed, and
                        what to do.
                      maxLength: 2048
                      type: string
                    name:
                      description: The object's name. A template of scope Tenant can
                        put a namespace and a slash before it, or -/ for a cluster-scoped
                        object.
                      maxLength: 317
                      type: string
                    namespace:
                      description: The object's namespace, unless that is the home
                        namespace.
                      maxLength: 63
                      type: string
                    serverChanges:
                      description: |-
                        A digest of what the API server changed when it last stored the object,
                        by defaults or admission. While it holds, the difference is not drift.
                      maxLength: 64
                      type: string
                    status:
                      description: Deploying, Success or Failure.
                      enum:
                      - Deploying
                      - Success
                      - Failure
                      type: string
                    uid:
                      description: The object's UID, by which the operator knows it
                        even with its metadata wiped.
                      maxLength: 64
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  - status
                  type: object
                maxItems: 4096
                type: array
                x-kubernetes-list-type: atomic
              state:
                description: |-
                  Pending until the tenant is first ready and while it is being deleted,
                  Error while anything has failed, and else Active.
                enum:
                - Pending
                - Active
                - Error
                type: string
              takenOver:
                additionalProperties:
                  type: string
                description: The namespaces that home and the entries have, or wait
                  for, through takesOverFrom, by their short names.
                maxProperties: 65
                type: object
              takesBackFrom:
                description: The tenants that took over namespaces which this one
                  declares again, as after a revert. It takes those back.
                items:
                  type: string
                maxItems: 65
                type: array
                x-kubernetes-list-type: atomic
              warnings:
                description: What is accepted but does nothing, or may surprise. A
                  warning never makes a tenant unready.
                items:
                  description: Warning is something about a tenant that its admin
                    should know.
                  properties:
                    message:
                      description: What is the matter, and what to do about it.
                      maxLength: 2048
                      type: string
                    reason:
                      description: What kind of warning it is, such as ForeignOwner.
                      maxLength: 63
                      type: string
                  required:
                  - message
                  - reason
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be a DNS label (no dots) of at most 53 characters
          rule: self.metadata.name.size() <= 53 && !self.metadata.name.contains('.')
        - fieldPath: .spec.namespaces
          message: each name must fit in 63 characters as <UserConfig name>--<name>
          rule: '!has(self.spec.namespaces) || self.spec.namespaces.all(n, self.metadata.name.size()
            + n.name.size() <= 61)'
        - fieldPath: .spec.namespace.name
          message: cannot be added, changed or removed once the UserConfig exists
          rule: '(has(self.spec.__namespace__) && has(self.spec.__namespace__.name)
            ? self.spec.__namespace__.name : ''-'') == (has(oldSelf.spec.__namespace__)
            && has(oldSelf.spec.__namespace__.name) ? oldSelf.spec.__namespace__.name
            : ''-'') || has(oldSelf.status) && (has(oldSelf.status.namespaceOrigin)
            ? has(oldSelf.status.takenOver) && ''home'' in oldSelf.status.takenOver
            && has(self.spec.__namespace__) && has(self.spec.__namespace__.name) &&
            self.spec.__namespace__.name == oldSelf.status.takenOver[''home''] : has(oldSelf.spec.takesOverFrom)
            && oldSelf.status.?observedGeneration.orValue(0) > 0)'
        - fieldPath: .spec.takesOverFrom
          message: must name other tenants than this one
          rule: '!has(self.spec.takesOverFrom) || !(self.metadata.name in self.spec.takesOverFrom)'
    served: true
    storage: true
    subresources:
      status: {}
status:
  acceptedNames:
    kind: ""
    plural: ""
  conditions: null
  storedVersions: null
