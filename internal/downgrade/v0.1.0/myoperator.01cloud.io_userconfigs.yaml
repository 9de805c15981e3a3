---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          UserConfig gives one tenant a namespace with access, quota, limits, network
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
                description: Add-ons to run in the namespace. The tenant is ready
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
              clusterRoles:
                default:
                - viewer
                description: |-
                  The roles of the tenant's user, bound inside its namespace only.
                  An empty list means none.
                items:
                  description: TenantRole names one of the ClusterRoles zoperator-tenant-<role>.
                  enum:
                  - viewer
                  - tester
                  - developer
                  - admin
                  type: string
                maxItems: 4
                type: array
                x-kubernetes-list-type: set
              deletionGracePeriod:
                description: |-
                  With the policy Delete, how long the namespace outlives this UserConfig,
                  such as 72h or 7d. Access goes at once; applying the UserConfig again in
                  time restores everything.
                maxLength: 27
                minLength: 2
                pattern: ^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$
                type: string
              deletionPolicy:
                description: |-
                  What deleting this UserConfig does: Delete removes the namespace and all
                  in it, Orphan leaves everything working. The default is Delete for a
                  namespace that the operator made, and Orphan for one that it adopted.
                enum:
                - Delete
                - Orphan
                type: string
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
                  username:
                    description: |-
                      The Kubernetes user that gets clusterRoles and permissions. The
                      manager's --username-prefix is put before it.
                    maxLength: 63
                    minLength: 3
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - contact
                - username
                type: object
              limitRange:
                description: Bounds and defaults for each container.
                properties:
                  limits:
                    description: One entry, of type Container.
                    items:
                      description: Limit holds amounts in the order min <= defaultRequest
                        <= default <= max.
                      properties:
                        default:
                          additionalProperties:
                            description: Quantity is an amount such as 500m, 2Gi or
                              20, with no sign or exponent.
                            maxLength: 32
                            pattern: ^(([0-9]{1,18}|[0-9]{0,18}[.][0-9]{1,9})[num]?|([0-9]{1,9}|[0-9]{0,9}[.][0-9]{1,9})([kMG]|[KMG]i)|([0-9]{1,6}|[0-9]{0,6}[.][0-9]{1,9})Ti?|([0-9]{1,3}|[0-9]{0,3}[.][0-9]{1,9})Pi?|[0-7]([.][0-9]{1,9})?Ei?)$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must not be negative or longer than 18 digits
                              rule: type(self) != int || (self >= 0 && self < 1000000000000000000)
                          description: The limit of a container that sets none. If
                            unset, max.
                          maxProperties: 2
                          type: object
                          x-kubernetes-validations:
                          - message: only cpu and memory can be limited
                            rule: self.all(k, k in ['cpu', 'memory'])
                        defaultRequest:
                          additionalProperties:
                            description: Quantity is an amount such as 500m, 2Gi or
                              20, with no sign or exponent.
                            maxLength: 32
                            pattern: ^(([0-9]{1,18}|[0-9]{0,18}[.][0-9]{1,9})[num]?|([0-9]{1,9}|[0-9]{0,9}[.][0-9]{1,9})([kMG]|[KMG]i)|([0-9]{1,6}|[0-9]{0,6}[.][0-9]{1,9})Ti?|([0-9]{1,3}|[0-9]{0,3}[.][0-9]{1,9})Pi?|[0-7]([.][0-9]{1,9})?Ei?)$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must not be negative or longer than 18 digits
                              rule: type(self) != int || (self >= 0 && self < 1000000000000000000)
                          description: The request of a container that sets none.
                            If unset, default, or else min.
                          maxProperties: 2
                          type: object
                          x-kubernetes-validations:
                          - message: only cpu and memory can be limited
                            rule: self.all(k, k in ['cpu', 'memory'])
                        max:
                          additionalProperties:
                            description: Quantity is an amount such as 500m, 2Gi or
                              20, with no sign or exponent.
                            maxLength: 32
                            pattern: ^(([0-9]{1,18}|[0-9]{0,18}[.][0-9]{1,9})[num]?|([0-9]{1,9}|[0-9]{0,9}[.][0-9]{1,9})([kMG]|[KMG]i)|([0-9]{1,6}|[0-9]{0,6}[.][0-9]{1,9})Ti?|([0-9]{1,3}|[0-9]{0,3}[.][0-9]{1,9})Pi?|[0-7]([.][0-9]{1,9})?Ei?)$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must not be negative or longer than 18 digits
                              rule: type(self) != int || (self >= 0 && self < 1000000000000000000)
                          description: The highest limit that a container may have.
                          maxProperties: 2
                          type: object
                          x-kubernetes-validations:
                          - message: only cpu and memory can be limited
                            rule: self.all(k, k in ['cpu', 'memory'])
                        min:
                          additionalProperties:
                            description: Quantity is an amount such as 500m, 2Gi or
                              20, with no sign or exponent.
                            maxLength: 32
                            pattern: ^(([0-9]{1,18}|[0-9]{0,18}[.][0-9]{1,9})[num]?|([0-9]{1,9}|[0-9]{0,9}[.][0-9]{1,9})([kMG]|[KMG]i)|([0-9]{1,6}|[0-9]{0,6}[.][0-9]{1,9})Ti?|([0-9]{1,3}|[0-9]{0,3}[.][0-9]{1,9})Pi?|[0-7]([.][0-9]{1,9})?Ei?)$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must not be negative or longer than 18 digits
                              rule: type(self) != int || (self >= 0 && self < 1000000000000000000)
                          description: The least that a container may request.
                          maxProperties: 2
                          type: object
                          x-kubernetes-validations:
                          - message: only cpu and memory can be limited
                            rule: self.all(k, k in ['cpu', 'memory'])
                        type:
                          description: What the limit applies to.
                          enum:
                          - Container
                          type: string
                      required:
                      - type
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .min
                        message: must not be above defaultRequest
                        rule: '!has(self.min) || !has(self.defaultRequest) || self.min.all(k,
                          !(k in self.defaultRequest && (type(self.min[k]) == int
                          || self.min[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$''))
                          && (type(self.defaultRequest[k]) == int || self.defaultRequest[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$'')))
                          || quantity(string(self.min[k])).compareTo(quantity(string(self.defaultRequest[k])))
                          <= 0)'
                      - fieldPath: .min
                        message: must not be above default
                        rule: '!has(self.min) || !has(self.default) || self.min.all(k,
                          !(k in self.default && (type(self.min[k]) == int || self.min[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$''))
                          && (type(self.default[k]) == int || self.default[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$'')))
                          || quantity(string(self.min[k])).compareTo(quantity(string(self.default[k])))
                          <= 0)'
                      - fieldPath: .min
                        message: must not be above max
                        rule: '!has(self.min) || !has(self.max) || self.min.all(k,
                          !(k in self.max && (type(self.min[k]) == int || self.min[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$''))
                          && (type(self.max[k]) == int || self.max[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$'')))
                          || quantity(string(self.min[k])).compareTo(quantity(string(self.max[k])))
                          <= 0)'
                      - fieldPath: .defaultRequest
                        message: must not be above default
                        rule: '!has(self.defaultRequest) || !has(self.default) ||
                          self.defaultRequest.all(k, !(k in self.default && (type(self.defaultRequest[k])
                          == int || self.defaultRequest[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$''))
                          && (type(self.default[k]) == int || self.default[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$'')))
                          || quantity(string(self.defaultRequest[k])).compareTo(quantity(string(self.default[k])))
                          <= 0)'
                      - fieldPath: .defaultRequest
                        message: must not be above max
                        rule: '!has(self.defaultRequest) || !has(self.max) || self.defaultRequest.all(k,
                          !(k in self.max && (type(self.defaultRequest[k]) == int
                          || self.defaultRequest[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$''))
                          && (type(self.max[k]) == int || self.max[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$'')))
                          || quantity(string(self.defaultRequest[k])).compareTo(quantity(string(self.max[k])))
                          <= 0)'
                      - fieldPath: .default
                        message: must not be above max
                        rule: '!has(self.default) || !has(self.max) || self.default.all(k,
                          !(k in self.max && (type(self.default[k]) == int || self.default[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$''))
                          && (type(self.max[k]) == int || self.max[k].matches(''^[0-9]*[.]?[0-9]+([numkMGTPE]|[KMGTPE]i)?$'')))
                          || quantity(string(self.default[k])).compareTo(quantity(string(self.max[k])))
                          <= 0)'
                    maxItems: 1
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - limits
                type: object
              members:
                description: Further users, groups and service accounts, each with
                  a role in the namespace.
                items:
                  description: Member is a further subject with a role in the tenant's
                    namespace.
                  properties:
                    expiresAt:
                      description: When this access ends, such as 2030-01-01T00:00:00Z.
                        No edit is needed then.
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
                      description: The namespace of a ServiceAccount. The default
                        is the tenant's.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    role:
                      description: |-
                        viewer reads all but Secrets. tester also runs pods and jobs. developer
                        also writes workloads. admin also has Secrets and service accounts.
                      enum:
                      - viewer
                      - tester
                      - developer
                      - admin
                      type: string
                  required:
                  - kind
                  - name
                  - role
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .name
                    message: 'system: users and groups cannot be members'
                    rule: '!self.name.startsWith(''system:'')'
                  - fieldPath: .name
                    message: a service account's name must be a DNS subdomain
                    rule: self.kind != 'ServiceAccount' || !format.dns1123Subdomain().validate(self.name).hasValue()
                  - fieldPath: .namespace
                    message: only a ServiceAccount has a namespace
                    rule: self.kind == 'ServiceAccount' || !has(self.__namespace__)
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              namespace:
                description: The namespace's name, metadata and Pod Security level.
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
                      rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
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
                      rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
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
                      cannot be added, changed or removed later.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  podSecurity:
                    description: |-
                      The Pod Security level to enforce. The default is baseline; an adopted
                      namespace keeps whatever level it has while this is unset.
                    enum:
                    - privileged
                    - baseline
                    - restricted
                    type: string
                type: object
              networkPolicy:
                description: |-
                  Traffic to allow. With no rule in a direction, ingress comes only from
                  the tenant's own namespace and egress is open. Rules add up. In an
                  adopted namespace there is no policy until this is set, if only to [].
                items:
                  description: NetworkRule allows traffic in one direction or both.
                  properties:
                    allowTrafficFrom:
                      description: Who may connect to the tenant's pods.
                      properties:
                        cidrs:
                          description: Address ranges, such as 198.51.100.0/24.
                          items:
                            maxLength: 43
                            type: string
                            x-kubernetes-validations:
                            - message: must be a CIDR with no host bits set, such
                                as 198.51.100.0/24
                              rule: isCIDR(self) && cidr(self) == cidr(self).masked()
                          maxItems: 64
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
                              rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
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
                              rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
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
                            required:
                            - port
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .endPort
                              message: must not be below port
                              rule: '!has(self.endPort) || self.endPort >= self.port'
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                      x-kubernetes-validations:
                      - message: a rule needs a peer in pods, namespaces or cidrs
                        rule: (has(self.pods) && self.pods.size() > 0) || (has(self.namespaces)
                          && self.namespaces.size() > 0) || (has(self.cidrs) && self.cidrs.size()
                          > 0)
                    allowTrafficTo:
                      description: |-
                        Where the tenant's pods may connect. The first such rule closes all
                        other egress, but for DNS and the tenant's own pods.
                      properties:
                        cidrs:
                          description: Address ranges, such as 198.51.100.0/24.
                          items:
                            maxLength: 43
                            type: string
                            x-kubernetes-validations:
                            - message: must be a CIDR with no host bits set, such
                                as 198.51.100.0/24
                              rule: isCIDR(self) && cidr(self) == cidr(self).masked()
                          maxItems: 64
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
                              rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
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
                              rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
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
                            required:
                            - port
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .endPort
                              message: must not be below port
                              rule: '!has(self.endPort) || self.endPort >= self.port'
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                      x-kubernetes-validations:
                      - message: a rule needs a peer in pods, namespaces or cidrs
                        rule: (has(self.pods) && self.pods.size() > 0) || (has(self.namespaces)
                          && self.namespaces.size() > 0) || (has(self.cidrs) && self.cidrs.size()
                          > 0)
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
              profile:
                description: The TenantProfile whose defaults this tenant shares.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              resourceQuota:
                additionalProperties:
                  description: Quantity is an amount such as 500m, 2Gi or 20, with
                    no sign or exponent.
                  maxLength: 32
                  pattern: ^(([0-9]{1,18}|[0-9]{0,18}[.][0-9]{1,9})[num]?|([0-9]{1,9}|[0-9]{0,9}[.][0-9]{1,9})([kMG]|[KMG]i)|([0-9]{1,6}|[0-9]{0,6}[.][0-9]{1,9})Ti?|([0-9]{1,3}|[0-9]{0,3}[.][0-9]{1,9})Pi?|[0-7]([.][0-9]{1,9})?Ei?)$
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: must not be negative or longer than 18 digits
                    rule: type(self) != int || (self >= 0 && self < 1000000000000000000)
                description: |-
                  Hard limits for the whole namespace, by quota key, such as
                  requests.cpu, pods or count/deployments.apps.
                maxProperties: 64
                type: object
                x-kubernetes-validations:
                - message: every key must be a quota key
                  messageExpression: self.filter(k, !(!format.qualifiedName().validate(k).hasValue()
                    && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$'))))[0]
                    + ' is not a quota key, such as requests.cpu, limits.memory, pods
                    or count/jobs.batch'
                  rule: self.all(k, !format.qualifiedName().validate(k).hasValue()
                    && (k.contains('/') || k.matches('^((requests[.]|limits[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services|services[.](nodeports|loadbalancers)|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))
                - message: a key that counts objects, such as pods, takes a whole
                    number of at most 15 digits
                  messageExpression: 'self.filter(k, !(k.matches(''^(requests[.]|limits[.][^/]*$|hugepages-[^/]*$|(cpu|memory|ephemeral-storage)$)|kubernetes[.]io/'')
                    || (type(self[k]) == int ? self[k] < 1000000000000000 : self[k].matches(''^([0-9]{1,15}|[0-9]{1,6}([.](5|25|75))?([kMG]|[KMG]i)|[0-7]?[0-9]{1,3}([.](5|25|75))?Ti?|[0-7]Pi?)$''))))[0]
                    + '' takes a whole number of at most 15 digits, such as 20 or
                    500Gi'''
                  rule: 'self.all(k, k.matches(''^(requests[.]|limits[.][^/]*$|hugepages-[^/]*$|(cpu|memory|ephemeral-storage)$)|kubernetes[.]io/'')
                    || (type(self[k]) == int ? self[k] < 1000000000000000 : self[k].matches(''^([0-9]{1,15}|[0-9]{1,6}([.](5|25|75))?([kMG]|[KMG]i)|[0-7]?[0-9]{1,3}([.](5|25|75))?Ti?|[0-7]Pi?)$'')))'
              secrets:
                description: Secrets to deliver into the namespace. The tenant is
                  ready only once they have arrived.
                items:
                  description: Secret is a Secret to deliver into the tenant's namespace.
                  properties:
                    externalSecret:
                      description: Where to fetch from, for the type external.
                      properties:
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
                          description: The secret manager.
                          enum:
                          - aws
                          - gcp
                          - azure
                          - vault
                          type: string
                        refreshInterval:
                          description: How often to fetch again. The default is 1h;
                            0s fetches only once.
                          maxLength: 27
                          minLength: 2
                          pattern: ^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$
                          type: string
                        region:
                          description: The region, for aws and for gcp's regional
                            secrets. The default comes from endpoint or secretPath.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        secretPath:
                          description: |-
                            The secret at the provider: mount/path for vault, a name or an ARN for aws,
                            a name or projects/P/secrets/S for gcp, a name for azure.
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
                        tenantId:
                          description: The Microsoft Entra tenant, which azure needs.
                          maxLength: 253
                          pattern: ^[-A-Za-z0-9.]+$
                          type: string
                        vault:
                          description: Settings for vault.
                          properties:
                            auth:
                              description: |-
                                How to log in. The default is appRole where the UserConfig shows an
                                access key (inline, sealed, or named by accessKeyFrom), and else token.
                              enum:
                              - token
                              - appRole
                              type: string
                            authPath:
                              description: Where AppRole is mounted. The default is
                                approle.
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
                      - provider
                      - secretPath
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .credentialsRef
                        message: set either credentialsRef or credentials
                        rule: has(self.credentials) != has(self.credentialsRef)
                      - fieldPath: .endpoint
                        message: is required for vault and azure
                        rule: has(self.endpoint) || self.provider in ['aws', 'gcp']
                      - fieldPath: .credentials.accessKey
                        message: is required for aws, azure and Vault's appRole
                        rule: '!has(self.credentials) || has(self.credentials.accessKey)
                          || !(self.provider in [''aws'', ''azure''] || self.?vault.?auth.orValue(''-'')
                          == ''appRole'')'
                      - fieldPath: .region
                        message: is only for aws and gcp
                        rule: '!has(self.region) || self.provider in [''aws'', ''gcp'']'
                      - fieldPath: .project
                        message: is only for gcp
                        rule: '!has(self.project) || self.provider == ''gcp'''
                      - fieldPath: .tenantId
                        message: is only for azure
                        rule: '!has(self.tenantId) || self.provider == ''azure'''
                      - fieldPath: .vault
                        message: is only for vault
                        rule: '!has(self.vault) || self.provider == ''vault'''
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
              serviceAccounts:
                description: Service accounts to keep in the namespace.
                items:
                  description: ServiceAccount is a service account in the tenant's
                    namespace.
                  properties:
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
                        The account's name. The account named default is shared with Kubernetes:
                        it gets the pull secrets, and is never deleted.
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
            required:
            - identity
            type: object
            x-kubernetes-validations:
            - fieldPath: .namespace.name
              message: cannot be added, changed or removed once the UserConfig exists
              rule: '(has(self.__namespace__) && has(self.__namespace__.name) ? self.__namespace__.name
                : ''-'') == (has(oldSelf.__namespace__) && has(oldSelf.__namespace__.name)
                ? oldSelf.__namespace__.name : ''-'')'
          status:
            default:
              deploymentStatus: Deploying
              observedGeneration: -1
              state: Pending
            description: How the tenant stands. Written by the operator.
            properties:
              addons:
                description: Each add-on, with its version.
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
              conditions:
                description: Ready, and while they are true Reconciling, Stalled and
                  Paused.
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
                description: The tenant's namespace, once it has one.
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
              observedGeneration:
                description: The generation that this status is about, or -1 before
                  the operator has seen any.
                format: int64
                type: integer
              resources:
                description: Every managed object, sorted by kind and name.
                items:
                  description: ResourceStatus is how one managed object stands.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      maxLength: 317
                      type: string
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
                      description: The object's name.
                      maxLength: 253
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
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be a DNS label (no dots) of at most 53 characters
          rule: self.metadata.name.size() <= 53 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}
