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
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: TenantProfile holds defaults for every UserConfig that names
          it. An edit reaches all of them.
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
              limitRange:
                description: Bounds and defaults for each container. A tenant's own
                  replaces it.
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
                description: Members of every tenant. A tenant's own entry for the
                  same subject wins.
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
                description: Traffic to allow, beside a tenant's own rules.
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
                description: Hard limits for each namespace. A tenant's own value
                  for a key wins.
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
