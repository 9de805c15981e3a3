---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: tenantprofiles.myoperator.01cloud.io
spec:
  group: myoperator.01cloud.io
  names:
    kind: TenantProfile
    listKind: TenantProfileList
    plural: tenantprofiles
    singular: tenantprofile
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.default
      name: Default
      type: boolean
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: TenantProfile holds defaults for every UserConfig that names
          it, or for all. An edit reaches all of them.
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
            description: What the profile's tenants get.
            properties:
              addons:
                description: Add-ons for every tenant. A tenant's own entry of the
                  same name wins.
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
              copies:
                description: Secrets and ConfigMaps to copy into each namespace. A
                  tenant's own copy of the same kind and name wins.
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
              default:
                description: 'Gives this profile to every tenant, under those that
                  it names. To withdraw it, set this to false: deleting it does not.'
                type: boolean
              deletionGracePeriod:
                description: How long a namespace outlives its UserConfig, such as
                  72h or 7d. A tenant's own wins.
                maxLength: 27
                type: string
                x-kubernetes-validations:
                - message: must be a duration in whole days, hours, minutes or seconds,
                    such as 90m, 72h or 7d
                  rule: self.size() > 0 && self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$')
              deletionPolicy:
                description: Orphan keeps a tenant's namespaces when its UserConfig
                  is deleted. A tenant's own policy wins.
                enum:
                - Delete
                - Orphan
                type: string
                x-kubernetes-validations:
                - message: a profile can only say Orphan; set Delete on the UserConfig
                  rule: self == 'Orphan'
              limitRange:
                description: Bounds and defaults for each container. A tenant's own
                  replaces it.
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
                description: Members of every tenant. A tenant's own entry for the
                  same subject wins.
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
                description: Metadata and the Pod Security level for each namespace.
                  A tenant's own values win.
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
                  podSecurity:
                    description: |-
                      The Pod Security level to enforce. The default is baseline; an adopted
                      namespace keeps whatever level it has while this is unset.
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
              networkPolicy:
                description: Traffic to allow, beside a tenant's own rules.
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
              policy:
                description: What may run and be exposed in each namespace. A tenant's
                  own field replaces the profile's.
                properties:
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
                        rule: self.matches('^([*][.])?([-a-z0-9]|[{]tenant[}])+([.]([-a-z0-9]|[{]tenant[}])+)*$')
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  ingressClasses:
                    description: The IngressClasses of Ingresses. An Ingress that
                      ends up with no class is refused.
                    items:
                      description: ClassName is the name of a StorageClass, an IngressClass
                        or a PriorityClass.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{]tenant[}])+$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  nodeSelector:
                    additionalProperties:
                      description: NodeLabelValue is the value of a node's label.
                        It may end in {tenant}, after at most ten characters.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{]tenant[}])?$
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
                    description: The PriorityClasses of pods. A pod with none is allowed,
                      but a cluster's default class must be listed.
                    items:
                      description: ClassName is the name of a StorageClass, an IngressClass
                        or a PriorityClass.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{]tenant[}])+$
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
                        rule: self.matches('^([-a-z0-9.]|[{]tenant[}])+(:[0-9]+)?((/([-a-z0-9._]|[{]tenant[}])+)+(:[-._A-Za-z0-9]+)?(@[a-z0-9]+:[a-f0-9]+)?)?$')
                          && self.matches('^([^/]*[.:]|localhost(/|$))')
                    maxItems: 32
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
                      with no class is refused.
                    items:
                      description: ClassName is the name of a StorageClass, an IngressClass
                        or a PriorityClass.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{]tenant[}])+$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  tolerations:
                    description: The keys of the taints that pods may tolerate. Those
                      of Kubernetes' own node conditions are always allowed.
                    items:
                      maxLength: 317
                      pattern: ^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{]tenant[}])+$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                type: object
              policyWarn:
                description: As policy, but the API server only warns.
                properties:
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
                        rule: self.matches('^([*][.])?([-a-z0-9]|[{]tenant[}])+([.]([-a-z0-9]|[{]tenant[}])+)*$')
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  ingressClasses:
                    description: The IngressClasses of Ingresses. An Ingress that
                      ends up with no class is refused.
                    items:
                      description: ClassName is the name of a StorageClass, an IngressClass
                        or a PriorityClass.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{]tenant[}])+$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  nodeSelector:
                    additionalProperties:
                      description: NodeLabelValue is the value of a node's label.
                        It may end in {tenant}, after at most ten characters.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{]tenant[}])?$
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
                    description: The PriorityClasses of pods. A pod with none is allowed,
                      but a cluster's default class must be listed.
                    items:
                      description: ClassName is the name of a StorageClass, an IngressClass
                        or a PriorityClass.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{]tenant[}])+$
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
                        rule: self.matches('^([-a-z0-9.]|[{]tenant[}])+(:[0-9]+)?((/([-a-z0-9._]|[{]tenant[}])+)+(:[-._A-Za-z0-9]+)?(@[a-z0-9]+:[a-f0-9]+)?)?$')
                          && self.matches('^([^/]*[.:]|localhost(/|$))')
                    maxItems: 32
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
                      with no class is refused.
                    items:
                      description: ClassName is the name of a StorageClass, an IngressClass
                        or a PriorityClass.
                      maxLength: 253
                      pattern: ^([-a-z0-9.]|[{]tenant[}])+$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  tolerations:
                    description: The keys of the taints that pods may tolerate. Those
                      of Kubernetes' own node conditions are always allowed.
                    items:
                      maxLength: 317
                      pattern: ^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{]tenant[}])+$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                type: object
              resourceQuota:
                additionalProperties:
                  description: Quantity is an amount such as 500m, 2Gi or 20, with
                    no sign or exponent.
                  maxLength: 32
                  pattern: ^[0-9.,]* ?[A-Za-z]*$
                  x-kubernetes-int-or-string: true
                description: Hard limits for each namespace. A tenant's own value
                  for a key wins.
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
              serviceAccounts:
                description: Service accounts to keep in each namespace. A tenant's
                  own entry of the same name wins.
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
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
