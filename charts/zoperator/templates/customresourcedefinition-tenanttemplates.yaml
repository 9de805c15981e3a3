{{- /* Generated from config/ by make chart. */ -}}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenanttemplates.myoperator.01cloud.io
  labels:
    app.kubernetes.io/name: zoperator
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    {{- if .Values.keep.crds }}
    helm.sh/resource-policy: keep
    {{- end }}
spec:
  group: myoperator.01cloud.io
  names:
    kind: TenantTemplate
    listKind: TenantTemplateList
    plural: tenanttemplates
    singular: tenanttemplate
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.scope
      name: Scope
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: TenantTemplate holds objects of any kind, which each tenant that names it gets. An edit reaches all of them.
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
            description: The objects, and what a tenant can set in them.
            properties:
              guardrail:
                description: Whether new access waits until the objects are in place and healthy.
                type: boolean
              objects:
                description: Manifests. In a string, ${...} is a CEL expression, and $${ is a literal ${.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              parameters:
                description: What a tenant can set. An expression reads one as params.<name>.
                items:
                  description: TemplateParameter is a value that a tenant can set.
                  properties:
                    default:
                      description: The value where no layer sets one. A parameter with no default is required.
                      x-kubernetes-preserve-unknown-fields: true
                    description:
                      description: What it is for.
                      maxLength: 1024
                      type: string
                    name:
                      description: The name, such as repos or scrapeInterval.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a letter followed by letters, digits and underscores, such as scrapeInterval, and none of in, true, false and null
                        rule: self.matches('^[a-zA-Z][a-zA-Z0-9_]*$') && !(self in ['in', 'true', 'false', 'null'])
                    type:
                      description: The type that a value must have. If unset, that of the default, or any if there is no default.
                      enum:
                      - string
                      - integer
                      - number
                      - boolean
                      - list
                      - object
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              scope:
                default: Namespace
                description: |-
                  Namespace makes the objects in each namespace that has the template. Tenant makes them
                  once for a tenant, and they may be cluster-scoped or in a namespace that is no other tenant's.
                enum:
                - Namespace
                - Tenant
                type: string
            required:
            - objects
            type: object
          status:
            default:
              observedGeneration: -1
            description: Whether the template compiles. Written by the operator.
            properties:
              conditions:
                description: Ready, and Stalled while the template has a mistake.
                items:
                  description: Condition contains details for one aspect of the current state of this API Resource.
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
                maxItems: 4
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that this status is about, or -1 before the operator has seen any.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
