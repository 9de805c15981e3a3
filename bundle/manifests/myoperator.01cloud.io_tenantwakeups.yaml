apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  creationTimestamp: null
  labels:
    app.kubernetes.io/name: zoperator
  name: tenantwakeups.myoperator.01cloud.io
spec:
  group: myoperator.01cloud.io
  names:
    kind: TenantWakeup
    listKind: TenantWakeupList
    plural: tenantwakeups
    singular: tenantwakeup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.for
      name: For
      type: string
    - jsonPath: .status.until
      name: Until
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: TenantWakeup keeps the namespace that it is in awake for a while.
          Deleting it ends that.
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
            description: What is asked for.
            properties:
              for:
                description: How long after this object's creation the namespace may
                  sleep again, such as 90m or 2h. At most 12h.
                maxLength: 27
                type: string
                x-kubernetes-validations:
                - message: must be above zero and at most 12h
                  rule: '!self.contains(''d'') && (!self.matches(''^([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$'')
                    || self != '''' && duration(self) > duration(''0s'') && duration(self)
                    <= duration(''12h''))'
                - message: must be a duration in whole days, hours, minutes or seconds,
                    such as 90m, 72h or 7d
                  rule: self.size() > 0 && self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$')
            required:
            - for
            type: object
          status:
            default:
              conditions:
              - lastTransitionTime: "1970-01-01T00:00:00Z"
                message: No answer yet. A wakeup counts only in a tenant's namespace
                reason: NotObserved
                status: Unknown
                type: Ready
              observedGeneration: -1
            description: The answer. Written by the operator.
            properties:
              conditions:
                description: Ready, once the wakeup has taken effect. It stays so
                  after its end.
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
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that this status is about, or -1 before
                  the operator has seen any.
                format: int64
                type: integer
              until:
                description: When the wakeup ends, or ended.
                format: date-time
                type: string
            type: object
        required:
        - spec
        type: object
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
