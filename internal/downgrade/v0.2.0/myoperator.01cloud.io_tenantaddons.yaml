---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: tenantaddons.myoperator.01cloud.io
spec:
  group: myoperator.01cloud.io
  names:
    kind: TenantAddon
    listKind: TenantAddonList
    plural: tenantaddons
    singular: tenantaddon
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.channels
      name: Channels
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: TenantAddon is a piece of software, in versions, that tenants
          can have run in their namespaces.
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
            description: The add-on's versions and channels. zoperator addon pack
              writes it from folders.
            properties:
              channels:
                additionalProperties:
                  description: VersionName names a version or a channel.
                  maxLength: 63
                  pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+]*$
                  type: string
                description: Each channel's present version. Moving a channel moves
                  all tenants that follow it.
                maxProperties: 16
                type: object
              versions:
                description: The versions that tenants can have.
                items:
                  description: AddonVersion is one version of an add-on.
                  properties:
                    files:
                      additionalProperties:
                        description: FileContent is the text of a file.
                        maxLength: 131072
                        type: string
                      description: 'A Kustomize directory: each file''s content by
                        its relative path, with a kustomization.yaml at the top.'
                      maxProperties: 64
                      minProperties: 1
                      type: object
                    version:
                      description: The version's name, such as 1.2.0.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+]*$
                      type: string
                  required:
                  - files
                  - version
                  type: object
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - version
                x-kubernetes-list-type: map
            required:
            - versions
            type: object
            x-kubernetes-validations:
            - fieldPath: .channels
              message: every channel must name one of the versions
              rule: '!has(self.channels) || self.channels.all(c, self.versions.exists(v,
                v.version == self.channels[c]))'
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
