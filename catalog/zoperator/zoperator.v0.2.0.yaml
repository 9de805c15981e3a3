---
image: zoperator-bundle:0.2.0
name: zoperator.v0.2.0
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
    kind: UserConfig
    version: v1alpha1
- type: olm.package
  value:
    packageName: zoperator
    version: 0.2.0
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: |-
        [
          {
            "apiVersion": "myoperator.01cloud.io/v1alpha1",
            "kind": "TenantAddon",
            "metadata": {
              "name": "welcome"
            },
            "spec": {
              "channels": {
                "stable": "1.0.0"
              },
              "versions": [
                {
                  "files": {
                    "kustomization.yaml": "configMapGenerator:\n- name: welcome\n  literals: [help=Ask the platform team.]\n"
                  },
                  "version": "1.0.0"
                }
              ]
            }
          },
          {
            "apiVersion": "myoperator.01cloud.io/v1alpha1",
            "kind": "TenantNamespace",
            "metadata": {
              "name": "pr-42"
            },
            "spec": {
              "lifetime": "48h"
            }
          },
          {
            "apiVersion": "myoperator.01cloud.io/v1alpha1",
            "kind": "TenantProfile",
            "metadata": {
              "name": "small"
            },
            "spec": {
              "limitRange": {
                "limits": [
                  {
                    "default": {
                      "cpu": "500m",
                      "memory": "512Mi"
                    },
                    "defaultRequest": {
                      "cpu": "100m",
                      "memory": "128Mi"
                    },
                    "max": {
                      "cpu": "2",
                      "memory": "2Gi"
                    },
                    "type": "Container"
                  }
                ]
              },
              "networkPolicy": [
                {
                  "allowTrafficFrom": {
                    "namespaces": [
                      {
                        "kubernetes.io/metadata.name": "ingress"
                      }
                    ],
                    "ports": [
                      {
                        "port": 8080
                      }
                    ]
                  }
                }
              ],
              "resourceQuota": {
                "pods": 20,
                "requests.cpu": "2",
                "requests.memory": "4Gi"
              }
            }
          },
          {
            "apiVersion": "myoperator.01cloud.io/v1alpha1",
            "kind": "UserConfig",
            "metadata": {
              "name": "payments"
            },
            "spec": {
              "addons": [
                {
                  "channel": "stable",
                  "name": "welcome"
                }
              ],
              "budget": {
                "requests.cpu": "18"
              },
              "clusterRoles": [
                "admin"
              ],
              "deletionGracePeriod": "72h",
              "identity": {
                "contact": "payments@example.com",
                "groups": [
                  "developer"
                ],
                "labels": [
                  "team-payments"
                ],
                "username": "payments-lead"
              },
              "members": [
                {
                  "kind": "Group",
                  "name": "oidc:payments",
                  "role": "developer"
                }
              ],
              "namespaces": [
                {
                  "name": "dev"
                },
                {
                  "members": [
                    {
                      "kind": "Group",
                      "name": "oidc:payments",
                      "role": "viewer"
                    }
                  ],
                  "name": "prod",
                  "namespace": {
                    "podSecurity": "restricted"
                  },
                  "resourceQuota": {
                    "requests.cpu": "8"
                  }
                }
              ],
              "profile": "small",
              "resourceQuota": {
                "requests.cpu": "4"
              },
              "selfService": {
                "maxLifetime": "7d",
                "maxNamespaces": 4,
                "template": {
                  "resourceQuota": {
                    "requests.cpu": "500m"
                  }
                }
              },
              "serviceAccounts": [
                {
                  "name": "app"
                }
              ]
            }
          },
          {
            "apiVersion": "myoperator.01cloud.io/v1alpha1",
            "kind": "UserConfig",
            "metadata": {
              "name": "tenant-1"
            },
            "spec": {
              "identity": {
                "contact": "tenant@example.com",
                "groups": [
                  "viewer"
                ],
                "username": "tenant-1"
              },
              "permissions": {
                "resources": [
                  {
                    "level": "CRUD",
                    "resource": "deployment"
                  }
                ]
              }
            }
          }
        ]
      capabilities: Seamless Upgrades
      categories: Security,Developer Tools
      containerImage: zoperator:0.2.0
      createdAt: "2026-12-31T00:00:00Z"
      description: Gives each team its namespaces, with access, quota, network isolation
        and secrets, from one UserConfig.
      operator.openshift.io/uninstall-message: Tenants keep their namespaces and go
        on running, unless the Subscription sets ZOPERATOR_UNINSTALL_POLICY to clean.
        In that case their namespaces are deleted, with all data in them.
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
        - description: Each channel's present version. Moving a channel moves all
            tenants that follow it.
          displayName: Channels
          path: channels
        - description: The versions that tenants can have.
          displayName: Versions
          path: versions
        - description: 'A Kustomize directory: each file''s content by its relative
            path, with a kustomization.yaml at the top.'
          displayName: Files
          path: versions[0].files
        - description: The version's name, such as 1.2.0.
          displayName: Version
          path: versions[0].version
        version: v1alpha1
      - description: TenantNamespace asks for the namespace <tenant>--<name>. It counts
          only in the home namespace of a tenant that has selfService. Deleting it
          deletes that namespace.
        displayName: Tenant Namespace
        kind: TenantNamespace
        name: tenantnamespaces.myoperator.01cloud.io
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
        - description: How long after this request's creation the namespace is deleted,
            such as 48h. It is at most, and by default, the tenant's maxLifetime.
            With neither, the namespace stays.
          displayName: Lifetime
          path: lifetime
        statusDescriptors:
        - description: Ready, and while they are true Reconciling and Stalled.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: lastTransitionTime is the last time the condition transitioned
            from one status to another. This should be when the underlying condition
            changed. If that is not known, then using the time when the API field
            changed is acceptable.
          displayName: Last Transition Time
          path: conditions[0].lastTransitionTime
        - description: message is a human readable message indicating details about
            the transition. This may be an empty string.
          displayName: Message
          path: conditions[0].message
        - description: observedGeneration represents the .metadata.generation that
            the condition was set based upon. For instance, if .metadata.generation
            is currently 12, but the .status.conditions[x].observedGeneration is 9,
            the condition is out of date with respect to the current state of the
            instance.
          displayName: Observed Generation
          path: conditions[0].observedGeneration
        - description: reason contains a programmatic identifier indicating the reason
            for the condition's last transition. Producers of specific condition types
            may define expected values and meanings for this field, and whether the
            values are considered a guaranteed API. The value should be a CamelCase
            string. This field may not be empty.
          displayName: Reason
          path: conditions[0].reason
        - description: status of the condition, one of True, False, Unknown.
          displayName: Status
          path: conditions[0].status
        - description: type of condition in CamelCase or in foo.example.com/CamelCase.
          displayName: Type
          path: conditions[0].type
        - description: When the namespace is deleted with all in it, or was.
          displayName: Expires At
          path: expiresAt
        - description: The namespace, while the request has one.
          displayName: Namespace
          path: namespace
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes:Namespace
        - description: The generation that this status is about, or -1 before the
            operator has seen any.
          displayName: Observed Generation
          path: observedGeneration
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
        - description: Add-ons for every tenant. A tenant's own entry of the same
            name wins.
          displayName: Addons
          path: addons
        - description: The channel to follow.
          displayName: Channel
          path: addons[0].channel
        - description: Keys to set in the add-on's ConfigMaps, by ConfigMap name and
            then by key. A change rolls the pods. A key named Corefile is migrated
            when the version changes.
          displayName: Config
          path: addons[0].config
        - description: The name of the TenantAddon.
          displayName: Name
          path: addons[0].name
        - description: Kustomize patches, applied after config.
          displayName: Patches
          path: addons[0].patches
        - description: A strategic merge patch or a JSON patch, in YAML or JSON.
          displayName: Patch
          path: addons[0].patches[0].patch
        - description: The objects to patch. A strategic merge patch may name its
            own instead.
          displayName: Target
          path: addons[0].patches[0].target
        - description: A selector on annotations.
          displayName: Annotation Selector
          path: addons[0].patches[0].target.annotationSelector
        - description: The API group.
          displayName: Group
          path: addons[0].patches[0].target.group
        - description: The kind.
          displayName: Kind
          path: addons[0].patches[0].target.kind
        - description: A selector on labels.
          displayName: Label Selector
          path: addons[0].patches[0].target.labelSelector
        - description: The name, or a regular expression for it.
          displayName: Name
          path: addons[0].patches[0].target.name
        - description: The API version.
          displayName: Version
          path: addons[0].patches[0].target.version
        - description: The version to stay at.
          displayName: Version
          path: addons[0].version
        - description: Secrets and ConfigMaps to copy into each namespace. A tenant's
            own copy of the same kind and name wins.
          displayName: Copies
          path: copies
        - description: The copy's name. The default is the source's.
          displayName: As
          path: copies[0].as
        - description: The kind of the source and of the copy.
          displayName: Kind
          path: copies[0].kind
        - description: 'The source''s name. It must have the label userconfig.myoperator.01cloud.io/shareable:
            "true".'
          displayName: Name
          path: copies[0].name
        - description: The source's namespace.
          displayName: Namespace
          path: copies[0].namespace
        - description: 'Gives this profile to every tenant, under those that it names.
            To withdraw it, set this to false: deleting it does not.'
          displayName: Default
          path: default
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: How long a namespace outlives its UserConfig, such as 72h or
            7d. A tenant's own wins.
          displayName: Deletion Grace Period
          path: deletionGracePeriod
        - description: Orphan keeps a tenant's namespaces when its UserConfig is deleted.
            A tenant's own policy wins.
          displayName: Deletion Policy
          path: deletionPolicy
        - description: Bounds and defaults for each container. A tenant's own replaces
            it.
          displayName: Limit Range
          path: limitRange
        - description: The size that each PersistentVolumeClaim may have.
          displayName: Claims
          path: limitRange.claims
        - description: The most, such as 50Gi.
          displayName: Max
          path: limitRange.claims.max
        - description: The least, such as 1Gi.
          displayName: Min
          path: limitRange.claims.min
        - description: One entry, of type Container, with min <= defaultRequest <=
            default <= max.
          displayName: Limits
          path: limitRange.limits
        - description: The limit of a container that sets none. If unset, max.
          displayName: Default
          path: limitRange.limits[0].default
        - description: The request of a container that sets none. If unset, default,
            or else min.
          displayName: Default Request
          path: limitRange.limits[0].defaultRequest
        - description: The highest limit that a container may have.
          displayName: Max
          path: limitRange.limits[0].max
        - description: The least that a container may request.
          displayName: Min
          path: limitRange.limits[0].min
        - description: What the limit applies to.
          displayName: Type
          path: limitRange.limits[0].type
        - description: Members of every tenant. A tenant's own entry for the same
            subject wins.
          displayName: Members
          path: members
        - description: Any ClusterRole, in place of role. It is bound in the tenant's
            namespaces only, and turns the guard on.
          displayName: Cluster Role
          path: members[0].clusterRole
        - description: When this access ends, such as 2030-01-01T00:00:00Z. No edit
            is needed then.
          displayName: Expires At
          path: members[0].expiresAt
        - description: The kind of subject.
          displayName: Kind
          path: members[0].kind
        - description: The name as the API server knows it, with any prefix of your
            identity provider.
          displayName: Name
          path: members[0].name
        - description: The namespace of a ServiceAccount. The default is the namespace
            at hand; in the tenant's own spec, such a member counts in home alone.
          displayName: Namespace
          path: members[0].namespace
        - description: viewer reads all but Secrets. tester also runs pods and jobs.
            developer also writes workloads. admin also has Secrets and service accounts.
            owner also has Roles, RoleBindings and NetworkPolicies, and turns the
            guard on.
          displayName: Role
          path: members[0].role
        - description: Metadata and the Pod Security level for each namespace. A tenant's
            own values win.
          displayName: Namespace
          path: namespace
        - description: Annotations for the namespace. The operator's keys are refused.
          displayName: Annotations
          path: namespace.annotations
        - description: Labels for the namespace. The keys of Pod Security and of the
            operator are refused.
          displayName: Labels
          path: namespace.labels
        - description: The Pod Security level to enforce. The default is baseline;
            an adopted namespace keeps whatever level it has while this is unset.
          displayName: Pod Security
          path: namespace.podSecurity
        - description: A Pod Security level that the API server only warns of, so
            that a stricter one can be tried first.
          displayName: Pod Security Warn
          path: namespace.podSecurityWarn
        - description: Traffic to allow, beside a tenant's own rules.
          displayName: Network Policy
          path: networkPolicy
        - description: Who may connect to the tenant's pods.
          displayName: Allow Traffic From
          path: networkPolicy[0].allowTrafficFrom
        - description: Any pod and any address, in place of the other peers. It needs
            ports.
          displayName: Anywhere
          path: networkPolicy[0].allowTrafficFrom.anywhere
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Address ranges, such as 198.51.100.0/24.
          displayName: Cidrs
          path: networkPolicy[0].allowTrafficFrom.cidrs
        - description: Ranges to leave out of this rule's cidrs. Another rule may
            still allow them.
          displayName: Except
          path: networkPolicy[0].allowTrafficFrom.except
        - description: Namespaces, by label, with all their pods.
          displayName: Namespaces
          path: networkPolicy[0].allowTrafficFrom.namespaces
        - description: Pods of the tenant's own namespace, by label. Listing any narrows
            the traffic inside the namespace, in this direction, to those listed.
          displayName: Pods
          path: networkPolicy[0].allowTrafficFrom.pods
        - description: The destination ports of this rule alone. The default is all.
          displayName: Ports
          path: networkPolicy[0].allowTrafficFrom.ports
        - description: The last port of a range.
          displayName: End Port
          path: networkPolicy[0].allowTrafficFrom.ports[0].endPort
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The name that the pod's container gives the port, such as metrics,
            in place of port.
          displayName: Name
          path: networkPolicy[0].allowTrafficFrom.ports[0].name
        - description: The port on the pod, or the first of a range.
          displayName: Port
          path: networkPolicy[0].allowTrafficFrom.ports[0].port
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The protocol. The default is TCP.
          displayName: Protocol
          path: networkPolicy[0].allowTrafficFrom.ports[0].protocol
        - description: 'Other namespaces of this tenant, with all their pods: the
            name of an entry of namespaces, home, or requested for all that members
            have asked for.'
          displayName: Siblings
          path: networkPolicy[0].allowTrafficFrom.siblings
        - description: 'Some pods of some namespaces: both selectors must match.'
          displayName: Workloads
          path: networkPolicy[0].allowTrafficFrom.workloads
        - description: The namespaces, by label.
          displayName: Namespace
          path: networkPolicy[0].allowTrafficFrom.workloads[0].namespace
        - description: The pods in those, by label.
          displayName: Pod
          path: networkPolicy[0].allowTrafficFrom.workloads[0].pod
        - description: Where the tenant's pods may connect. The first such rule closes
            all other egress, but for DNS and the tenant's own pods.
          displayName: Allow Traffic To
          path: networkPolicy[0].allowTrafficTo
        - description: Any pod and any address, in place of the other peers. It needs
            ports.
          displayName: Anywhere
          path: networkPolicy[0].allowTrafficTo.anywhere
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Address ranges, such as 198.51.100.0/24.
          displayName: Cidrs
          path: networkPolicy[0].allowTrafficTo.cidrs
        - description: Ranges to leave out of this rule's cidrs. Another rule may
            still allow them.
          displayName: Except
          path: networkPolicy[0].allowTrafficTo.except
        - description: Namespaces, by label, with all their pods.
          displayName: Namespaces
          path: networkPolicy[0].allowTrafficTo.namespaces
        - description: Pods of the tenant's own namespace, by label. Listing any narrows
            the traffic inside the namespace, in this direction, to those listed.
          displayName: Pods
          path: networkPolicy[0].allowTrafficTo.pods
        - description: The destination ports of this rule alone. The default is all.
          displayName: Ports
          path: networkPolicy[0].allowTrafficTo.ports
        - description: The last port of a range.
          displayName: End Port
          path: networkPolicy[0].allowTrafficTo.ports[0].endPort
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The name that the pod's container gives the port, such as metrics,
            in place of port.
          displayName: Name
          path: networkPolicy[0].allowTrafficTo.ports[0].name
        - description: The port on the pod, or the first of a range.
          displayName: Port
          path: networkPolicy[0].allowTrafficTo.ports[0].port
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The protocol. The default is TCP.
          displayName: Protocol
          path: networkPolicy[0].allowTrafficTo.ports[0].protocol
        - description: 'Other namespaces of this tenant, with all their pods: the
            name of an entry of namespaces, home, or requested for all that members
            have asked for.'
          displayName: Siblings
          path: networkPolicy[0].allowTrafficTo.siblings
        - description: 'Some pods of some namespaces: both selectors must match.'
          displayName: Workloads
          path: networkPolicy[0].allowTrafficTo.workloads
        - description: The namespaces, by label.
          displayName: Namespace
          path: networkPolicy[0].allowTrafficTo.workloads[0].namespace
        - description: The pods in those, by label.
          displayName: Pod
          path: networkPolicy[0].allowTrafficTo.workloads[0].pod
        - description: What may run and be exposed in each namespace. A tenant's own
            field replaces the profile's.
          displayName: Policy
          path: policy
        - description: The hosts of Ingresses, Gateway API routes and OpenShift Routes.
            A leading wildcard allows every name below its domain, at any depth, but
            not the domain itself.
          displayName: Hostnames
          path: policy.hostnames
        - description: The IngressClasses of Ingresses. An Ingress that ends up with
            no class is refused.
          displayName: Ingress Classes
          path: policy.ingressClasses
        - description: Labels that every pod's nodeSelector must have. Where the API
            server has MutatingAdmissionPolicy, it adds those that a pod lacks.
          displayName: Node Selector
          path: policy.nodeSelector
        - description: The PriorityClasses of pods. A pod with none is allowed, but
            a cluster's default class must be listed.
          displayName: Priority Classes
          path: policy.priorityClasses
        - description: 'Where images may come from: a registry, a path in one, or
            one image, such as registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.'
          displayName: Registries
          path: policy.registries
        - description: The types of Services.
          displayName: Service Types
          path: policy.serviceTypes
        - description: The StorageClasses of claims. A claim that ends up with no
            class is refused.
          displayName: Storage Classes
          path: policy.storageClasses
        - description: The keys of the taints that pods may tolerate. Those of Kubernetes'
            own node conditions are always allowed.
          displayName: Tolerations
          path: policy.tolerations
        - description: As policy, but the API server only warns.
          displayName: Policy Warn
          path: policyWarn
        - description: The hosts of Ingresses, Gateway API routes and OpenShift Routes.
            A leading wildcard allows every name below its domain, at any depth, but
            not the domain itself.
          displayName: Hostnames
          path: policyWarn.hostnames
        - description: The IngressClasses of Ingresses. An Ingress that ends up with
            no class is refused.
          displayName: Ingress Classes
          path: policyWarn.ingressClasses
        - description: Labels that every pod's nodeSelector must have. Where the API
            server has MutatingAdmissionPolicy, it adds those that a pod lacks.
          displayName: Node Selector
          path: policyWarn.nodeSelector
        - description: The PriorityClasses of pods. A pod with none is allowed, but
            a cluster's default class must be listed.
          displayName: Priority Classes
          path: policyWarn.priorityClasses
        - description: 'Where images may come from: a registry, a path in one, or
            one image, such as registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.'
          displayName: Registries
          path: policyWarn.registries
        - description: The types of Services.
          displayName: Service Types
          path: policyWarn.serviceTypes
        - description: The StorageClasses of claims. A claim that ends up with no
            class is refused.
          displayName: Storage Classes
          path: policyWarn.storageClasses
        - description: The keys of the taints that pods may tolerate. Those of Kubernetes'
            own node conditions are always allowed.
          displayName: Tolerations
          path: policyWarn.tolerations
        - description: Hard limits for each namespace. A tenant's own value for a
            key wins.
          displayName: Resource Quota
          path: resourceQuota
        - description: Service accounts to keep in each namespace. A tenant's own
            entry of the same name wins.
          displayName: Service Accounts
          path: serviceAccounts
        - description: Annotations for the account, such as a cloud's role. Those
            that others add stay.
          displayName: Annotations
          path: serviceAccounts[0].annotations
        - description: Secrets that its pods pull images with. Those that others add
            to the account stay.
          displayName: Image Pull Secrets
          path: serviceAccounts[0].imagePullSecrets
        - description: The account's name. The cluster itself makes default, and on
            OpenShift builder and deployer. Such an account gets the pull secrets,
            and is never deleted.
          displayName: Name
          path: serviceAccounts[0].name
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
        - description: Add-ons to run in the home namespace. The tenant is ready only
            once they are.
          displayName: Addons
          path: addons
        - description: The channel to follow.
          displayName: Channel
          path: addons[0].channel
        - description: Keys to set in the add-on's ConfigMaps, by ConfigMap name and
            then by key. A change rolls the pods. A key named Corefile is migrated
            when the version changes.
          displayName: Config
          path: addons[0].config
        - description: The name of the TenantAddon.
          displayName: Name
          path: addons[0].name
        - description: Kustomize patches, applied after config.
          displayName: Patches
          path: addons[0].patches
        - description: A strategic merge patch or a JSON patch, in YAML or JSON.
          displayName: Patch
          path: addons[0].patches[0].patch
        - description: The objects to patch. A strategic merge patch may name its
            own instead.
          displayName: Target
          path: addons[0].patches[0].target
        - description: A selector on annotations.
          displayName: Annotation Selector
          path: addons[0].patches[0].target.annotationSelector
        - description: The API group.
          displayName: Group
          path: addons[0].patches[0].target.group
        - description: The kind.
          displayName: Kind
          path: addons[0].patches[0].target.kind
        - description: A selector on labels.
          displayName: Label Selector
          path: addons[0].patches[0].target.labelSelector
        - description: The name, or a regular expression for it.
          displayName: Name
          path: addons[0].patches[0].target.name
        - description: The API version.
          displayName: Version
          path: addons[0].patches[0].target.version
        - description: The version to stay at.
          displayName: Version
          path: addons[0].version
        - description: Hard limits for all of the tenant's namespaces together, by
            quota key. They are divided into the namespaces' quotas.
          displayName: Budget
          path: budget
        - description: The roles of the tenant's user, bound inside its namespaces
            only. An empty list means none.
          displayName: Cluster Roles
          path: clusterRoles
        - description: Secrets and ConfigMaps to copy into the home namespace. A change
            to a source reaches its copy.
          displayName: Copies
          path: copies
        - description: The copy's name. The default is the source's.
          displayName: As
          path: copies[0].as
        - description: The kind of the source and of the copy.
          displayName: Kind
          path: copies[0].kind
        - description: 'The source''s name. It must have the label userconfig.myoperator.01cloud.io/shareable:
            "true".'
          displayName: Name
          path: copies[0].name
        - description: The source's namespace.
          displayName: Namespace
          path: copies[0].namespace
        - description: With the policy Delete, how long the namespace outlives this
            UserConfig, such as 72h or 7d. Access goes at once; applying the UserConfig
            again in time restores everything.
          displayName: Deletion Grace Period
          path: deletionGracePeriod
        - description: 'What deleting this UserConfig does: Delete removes the namespace
            and all in it, Orphan leaves everything working. The default is Delete
            for a namespace that the operator made, and Orphan for one that it adopted
            or if a profile says so.'
          displayName: Deletion Policy
          path: deletionPolicy
        - description: Leaves every subject only the reads that it had. Pods keep
            running.
          displayName: Frozen
          path: frozen
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Who the tenant is.
          displayName: Identity
          path: identity
        - description: An email address for the tenant, recorded on its namespace.
          displayName: Contact
          path: identity.contact
        - description: Classes that the tenant belongs to. They become namespace labels
            and grant nothing.
          displayName: Groups
          path: identity.groups
        - description: Free tags, such as team-a. They become namespace labels and
            grant nothing.
          displayName: Labels
          path: identity.labels
        - description: The user or group that gets clusterRoles and permissions in
            place of username.
          displayName: Subject
          path: identity.subject
        - description: The kind of subject.
          displayName: Kind
          path: identity.subject.kind
        - description: The name as the API server knows it, with any prefix of your
            identity provider.
          displayName: Name
          path: identity.subject.name
        - description: The Kubernetes user that gets clusterRoles and permissions.
            The manager's --username-prefix is put before it. With subject, it is
            only the tenant's handle.
          displayName: Username
          path: identity.username
        - description: Bounds and defaults for each container.
          displayName: Limit Range
          path: limitRange
        - description: The size that each PersistentVolumeClaim may have.
          displayName: Claims
          path: limitRange.claims
        - description: The most, such as 50Gi.
          displayName: Max
          path: limitRange.claims.max
        - description: The least, such as 1Gi.
          displayName: Min
          path: limitRange.claims.min
        - description: One entry, of type Container, with min <= defaultRequest <=
            default <= max.
          displayName: Limits
          path: limitRange.limits
        - description: The limit of a container that sets none. If unset, max.
          displayName: Default
          path: limitRange.limits[0].default
        - description: The request of a container that sets none. If unset, default,
            or else min.
          displayName: Default Request
          path: limitRange.limits[0].defaultRequest
        - description: The highest limit that a container may have.
          displayName: Max
          path: limitRange.limits[0].max
        - description: The least that a container may request.
          displayName: Min
          path: limitRange.limits[0].min
        - description: What the limit applies to.
          displayName: Type
          path: limitRange.limits[0].type
        - description: Further users, groups and service accounts, each with a role
            in every namespace of the tenant.
          displayName: Members
          path: members
        - description: Any ClusterRole, in place of role. It is bound in the tenant's
            namespaces only, and turns the guard on.
          displayName: Cluster Role
          path: members[0].clusterRole
        - description: When this access ends, such as 2030-01-01T00:00:00Z. No edit
            is needed then.
          displayName: Expires At
          path: members[0].expiresAt
        - description: The kind of subject.
          displayName: Kind
          path: members[0].kind
        - description: The name as the API server knows it, with any prefix of your
            identity provider.
          displayName: Name
          path: members[0].name
        - description: The namespace of a ServiceAccount. The default is the namespace
            at hand; in the tenant's own spec, such a member counts in home alone.
          displayName: Namespace
          path: members[0].namespace
        - description: viewer reads all but Secrets. tester also runs pods and jobs.
            developer also writes workloads. admin also has Secrets and service accounts.
            owner also has Roles, RoleBindings and NetworkPolicies, and turns the
            guard on.
          displayName: Role
          path: members[0].role
        - description: The home namespace's name, metadata and Pod Security level.
            The level restricted holds in every namespace.
          displayName: Namespace
          path: namespace
        - description: Annotations for the namespace. The operator's keys are refused.
          displayName: Annotations
          path: namespace.annotations
        - description: Labels for the namespace. The keys of Pod Security and of the
            operator are refused.
          displayName: Labels
          path: namespace.labels
        - description: The namespace's name. The default is <UserConfig name>-namespace.
            It cannot be added, changed or removed later.
          displayName: Name
          path: namespace.name
        - description: The Pod Security level to enforce. The default is baseline;
            an adopted namespace keeps whatever level it has while this is unset.
          displayName: Pod Security
          path: namespace.podSecurity
        - description: A Pod Security level that the API server only warns of, so
            that a stricter one can be tried first.
          displayName: Pod Security Warn
          path: namespace.podSecurityWarn
        - description: Further namespaces, beside the home namespace. Dropping an
            entry ends all access to its namespace, and keeps the data.
          displayName: Namespaces
          path: namespaces
        - description: Add-ons to run here, beside the profile's. Those of the tenant's
            spec are in home alone.
          displayName: Addons
          path: namespaces[0].addons
        - description: The channel to follow.
          displayName: Channel
          path: namespaces[0].addons[0].channel
        - description: Keys to set in the add-on's ConfigMaps, by ConfigMap name and
            then by key. A change rolls the pods. A key named Corefile is migrated
            when the version changes.
          displayName: Config
          path: namespaces[0].addons[0].config
        - description: The name of the TenantAddon.
          displayName: Name
          path: namespaces[0].addons[0].name
        - description: Kustomize patches, applied after config.
          displayName: Patches
          path: namespaces[0].addons[0].patches
        - description: A strategic merge patch or a JSON patch, in YAML or JSON.
          displayName: Patch
          path: namespaces[0].addons[0].patches[0].patch
        - description: The objects to patch. A strategic merge patch may name its
            own instead.
          displayName: Target
          path: namespaces[0].addons[0].patches[0].target
        - description: A selector on annotations.
          displayName: Annotation Selector
          path: namespaces[0].addons[0].patches[0].target.annotationSelector
        - description: The API group.
          displayName: Group
          path: namespaces[0].addons[0].patches[0].target.group
        - description: The kind.
          displayName: Kind
          path: namespaces[0].addons[0].patches[0].target.kind
        - description: A selector on labels.
          displayName: Label Selector
          path: namespaces[0].addons[0].patches[0].target.labelSelector
        - description: The name, or a regular expression for it.
          displayName: Name
          path: namespaces[0].addons[0].patches[0].target.name
        - description: The API version.
          displayName: Version
          path: namespaces[0].addons[0].patches[0].target.version
        - description: The version to stay at.
          displayName: Version
          path: namespaces[0].addons[0].version
        - description: The roles of the tenant's user here, in place of the spec's.
            An empty list means none.
          displayName: Cluster Roles
          path: namespaces[0].clusterRoles
        - description: Secrets and ConfigMaps to copy here, beside the profiles'.
            Those of the tenant's spec are in home alone.
          displayName: Copies
          path: namespaces[0].copies
        - description: The copy's name. The default is the source's.
          displayName: As
          path: namespaces[0].copies[0].as
        - description: The kind of the source and of the copy.
          displayName: Kind
          path: namespaces[0].copies[0].kind
        - description: 'The source''s name. It must have the label userconfig.myoperator.01cloud.io/shareable:
            "true".'
          displayName: Name
          path: namespaces[0].copies[0].name
        - description: The source's namespace.
          displayName: Namespace
          path: namespaces[0].copies[0].namespace
        - description: How long the namespace outlives its deletion, in place of the
            spec's.
          displayName: Deletion Grace Period
          path: namespaces[0].deletionGracePeriod
        - description: What deleting the UserConfig does to this namespace, in place
            of the spec's. With Delete, dropping this entry deletes the namespace
            too.
          displayName: Deletion Policy
          path: namespaces[0].deletionPolicy
        - description: Bounds and defaults for each container, in place of earlier
            layers'.
          displayName: Limit Range
          path: namespaces[0].limitRange
        - description: The size that each PersistentVolumeClaim may have.
          displayName: Claims
          path: namespaces[0].limitRange.claims
        - description: The most, such as 50Gi.
          displayName: Max
          path: namespaces[0].limitRange.claims.max
        - description: The least, such as 1Gi.
          displayName: Min
          path: namespaces[0].limitRange.claims.min
        - description: One entry, of type Container, with min <= defaultRequest <=
            default <= max.
          displayName: Limits
          path: namespaces[0].limitRange.limits
        - description: The limit of a container that sets none. If unset, max.
          displayName: Default
          path: namespaces[0].limitRange.limits[0].default
        - description: The request of a container that sets none. If unset, default,
            or else min.
          displayName: Default Request
          path: namespaces[0].limitRange.limits[0].defaultRequest
        - description: The highest limit that a container may have.
          displayName: Max
          path: namespaces[0].limitRange.limits[0].max
        - description: The least that a container may request.
          displayName: Min
          path: namespaces[0].limitRange.limits[0].min
        - description: What the limit applies to.
          displayName: Type
          path: namespaces[0].limitRange.limits[0].type
        - description: Members here. An entry replaces all that earlier layers give
            the same subject.
          displayName: Members
          path: namespaces[0].members
        - description: Any ClusterRole, in place of role. It is bound in the tenant's
            namespaces only, and turns the guard on.
          displayName: Cluster Role
          path: namespaces[0].members[0].clusterRole
        - description: When this access ends, such as 2030-01-01T00:00:00Z. No edit
            is needed then.
          displayName: Expires At
          path: namespaces[0].members[0].expiresAt
        - description: The kind of subject.
          displayName: Kind
          path: namespaces[0].members[0].kind
        - description: The name as the API server knows it, with any prefix of your
            identity provider.
          displayName: Name
          path: namespaces[0].members[0].name
        - description: The namespace of a ServiceAccount. The default is the namespace
            at hand; in the tenant's own spec, such a member counts in home alone.
          displayName: Namespace
          path: namespaces[0].members[0].namespace
        - description: viewer reads all but Secrets. tester also runs pods and jobs.
            developer also writes workloads. admin also has Secrets and service accounts.
            owner also has Roles, RoleBindings and NetworkPolicies, and turns the
            guard on.
          displayName: Role
          path: namespaces[0].members[0].role
        - description: The short name, such as dev. The namespace is <UserConfig name>--<name>,
            unless namespace.name is set.
          displayName: Name
          path: namespaces[0].name
        - description: The namespace's name, metadata and Pod Security level.
          displayName: Namespace
          path: namespaces[0].namespace
        - description: Annotations for the namespace. The operator's keys are refused.
          displayName: Annotations
          path: namespaces[0].namespace.annotations
        - description: Labels for the namespace. The keys of Pod Security and of the
            operator are refused.
          displayName: Labels
          path: namespaces[0].namespace.labels
        - description: The namespace's name. Changing it drops the former namespace,
            and makes or adopts another.
          displayName: Name
          path: namespaces[0].namespace.name
        - description: The Pod Security level to enforce. The default is baseline;
            an adopted namespace keeps whatever level it has while this is unset.
          displayName: Pod Security
          path: namespaces[0].namespace.podSecurity
        - description: A Pod Security level that the API server only warns of, so
            that a stricter one can be tried first.
          displayName: Pod Security Warn
          path: namespaces[0].namespace.podSecurityWarn
        - description: Traffic to allow, beside earlier layers' rules.
          displayName: Network Policy
          path: namespaces[0].networkPolicy
        - description: Who may connect to the tenant's pods.
          displayName: Allow Traffic From
          path: namespaces[0].networkPolicy[0].allowTrafficFrom
        - description: Any pod and any address, in place of the other peers. It needs
            ports.
          displayName: Anywhere
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.anywhere
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Address ranges, such as 198.51.100.0/24.
          displayName: Cidrs
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.cidrs
        - description: Ranges to leave out of this rule's cidrs. Another rule may
            still allow them.
          displayName: Except
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.except
        - description: Namespaces, by label, with all their pods.
          displayName: Namespaces
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.namespaces
        - description: Pods of the tenant's own namespace, by label. Listing any narrows
            the traffic inside the namespace, in this direction, to those listed.
          displayName: Pods
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.pods
        - description: The destination ports of this rule alone. The default is all.
          displayName: Ports
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.ports
        - description: The last port of a range.
          displayName: End Port
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.ports[0].endPort
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The name that the pod's container gives the port, such as metrics,
            in place of port.
          displayName: Name
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.ports[0].name
        - description: The port on the pod, or the first of a range.
          displayName: Port
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.ports[0].port
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The protocol. The default is TCP.
          displayName: Protocol
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.ports[0].protocol
        - description: 'Other namespaces of this tenant, with all their pods: the
            name of an entry of namespaces, home, or requested for all that members
            have asked for.'
          displayName: Siblings
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.siblings
        - description: 'Some pods of some namespaces: both selectors must match.'
          displayName: Workloads
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.workloads
        - description: The namespaces, by label.
          displayName: Namespace
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.workloads[0].namespace
        - description: The pods in those, by label.
          displayName: Pod
          path: namespaces[0].networkPolicy[0].allowTrafficFrom.workloads[0].pod
        - description: Where the tenant's pods may connect. The first such rule closes
            all other egress, but for DNS and the tenant's own pods.
          displayName: Allow Traffic To
          path: namespaces[0].networkPolicy[0].allowTrafficTo
        - description: Any pod and any address, in place of the other peers. It needs
            ports.
          displayName: Anywhere
          path: namespaces[0].networkPolicy[0].allowTrafficTo.anywhere
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Address ranges, such as 198.51.100.0/24.
          displayName: Cidrs
          path: namespaces[0].networkPolicy[0].allowTrafficTo.cidrs
        - description: Ranges to leave out of this rule's cidrs. Another rule may
            still allow them.
          displayName: Except
          path: namespaces[0].networkPolicy[0].allowTrafficTo.except
        - description: Namespaces, by label, with all their pods.
          displayName: Namespaces
          path: namespaces[0].networkPolicy[0].allowTrafficTo.namespaces
        - description: Pods of the tenant's own namespace, by label. Listing any narrows
            the traffic inside the namespace, in this direction, to those listed.
          displayName: Pods
          path: namespaces[0].networkPolicy[0].allowTrafficTo.pods
        - description: The destination ports of this rule alone. The default is all.
          displayName: Ports
          path: namespaces[0].networkPolicy[0].allowTrafficTo.ports
        - description: The last port of a range.
          displayName: End Port
          path: namespaces[0].networkPolicy[0].allowTrafficTo.ports[0].endPort
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The name that the pod's container gives the port, such as metrics,
            in place of port.
          displayName: Name
          path: namespaces[0].networkPolicy[0].allowTrafficTo.ports[0].name
        - description: The port on the pod, or the first of a range.
          displayName: Port
          path: namespaces[0].networkPolicy[0].allowTrafficTo.ports[0].port
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The protocol. The default is TCP.
          displayName: Protocol
          path: namespaces[0].networkPolicy[0].allowTrafficTo.ports[0].protocol
        - description: 'Other namespaces of this tenant, with all their pods: the
            name of an entry of namespaces, home, or requested for all that members
            have asked for.'
          displayName: Siblings
          path: namespaces[0].networkPolicy[0].allowTrafficTo.siblings
        - description: 'Some pods of some namespaces: both selectors must match.'
          displayName: Workloads
          path: namespaces[0].networkPolicy[0].allowTrafficTo.workloads
        - description: The namespaces, by label.
          displayName: Namespace
          path: namespaces[0].networkPolicy[0].allowTrafficTo.workloads[0].namespace
        - description: The pods in those, by label.
          displayName: Pod
          path: namespaces[0].networkPolicy[0].allowTrafficTo.workloads[0].pod
        - description: The permissions of the tenant's user here, in place of the
            spec's.
          displayName: Permissions
          path: namespaces[0].permissions
        - description: One entry for each kind of resource.
          displayName: Resources
          path: namespaces[0].permissions.resources
        - description: viewer or R reads, with logs for pods. RU also updates and
            scales. editor or CRUD also creates and deletes. admin also deletes collections
            and, for pods, may exec, attach and port-forward.
          displayName: Level
          path: namespaces[0].permissions.resources[0].level
        - description: The kind of resource.
          displayName: Resource
          path: namespaces[0].permissions.resources[0].resource
        - description: What may run and be exposed here. A field replaces earlier
            layers'.
          displayName: Policy
          path: namespaces[0].policy
        - description: The hosts of Ingresses, Gateway API routes and OpenShift Routes.
            A leading wildcard allows every name below its domain, at any depth, but
            not the domain itself.
          displayName: Hostnames
          path: namespaces[0].policy.hostnames
        - description: The IngressClasses of Ingresses. An Ingress that ends up with
            no class is refused.
          displayName: Ingress Classes
          path: namespaces[0].policy.ingressClasses
        - description: Labels that every pod's nodeSelector must have. Where the API
            server has MutatingAdmissionPolicy, it adds those that a pod lacks.
          displayName: Node Selector
          path: namespaces[0].policy.nodeSelector
        - description: The PriorityClasses of pods. A pod with none is allowed, but
            a cluster's default class must be listed.
          displayName: Priority Classes
          path: namespaces[0].policy.priorityClasses
        - description: 'Where images may come from: a registry, a path in one, or
            one image, such as registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.'
          displayName: Registries
          path: namespaces[0].policy.registries
        - description: The types of Services.
          displayName: Service Types
          path: namespaces[0].policy.serviceTypes
        - description: The StorageClasses of claims. A claim that ends up with no
            class is refused.
          displayName: Storage Classes
          path: namespaces[0].policy.storageClasses
        - description: The keys of the taints that pods may tolerate. Those of Kubernetes'
            own node conditions are always allowed.
          displayName: Tolerations
          path: namespaces[0].policy.tolerations
        - description: As policy, but the API server only warns.
          displayName: Policy Warn
          path: namespaces[0].policyWarn
        - description: The hosts of Ingresses, Gateway API routes and OpenShift Routes.
            A leading wildcard allows every name below its domain, at any depth, but
            not the domain itself.
          displayName: Hostnames
          path: namespaces[0].policyWarn.hostnames
        - description: The IngressClasses of Ingresses. An Ingress that ends up with
            no class is refused.
          displayName: Ingress Classes
          path: namespaces[0].policyWarn.ingressClasses
        - description: Labels that every pod's nodeSelector must have. Where the API
            server has MutatingAdmissionPolicy, it adds those that a pod lacks.
          displayName: Node Selector
          path: namespaces[0].policyWarn.nodeSelector
        - description: The PriorityClasses of pods. A pod with none is allowed, but
            a cluster's default class must be listed.
          displayName: Priority Classes
          path: namespaces[0].policyWarn.priorityClasses
        - description: 'Where images may come from: a registry, a path in one, or
            one image, such as registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.'
          displayName: Registries
          path: namespaces[0].policyWarn.registries
        - description: The types of Services.
          displayName: Service Types
          path: namespaces[0].policyWarn.serviceTypes
        - description: The StorageClasses of claims. A claim that ends up with no
            class is refused.
          displayName: Storage Classes
          path: namespaces[0].policyWarn.storageClasses
        - description: The keys of the taints that pods may tolerate. Those of Kubernetes'
            own node conditions are always allowed.
          displayName: Tolerations
          path: namespaces[0].policyWarn.tolerations
        - description: Hard limits here. The value for a key wins over earlier layers',
            and is the namespace's share of a budget.
          displayName: Resource Quota
          path: namespaces[0].resourceQuota
        - description: Secrets to deliver here. Those of the tenant's spec are in
            home alone.
          displayName: Secrets
          path: namespaces[0].secrets
        - description: Where to fetch from, for the type external.
          displayName: External Secret
          path: namespaces[0].secrets[0].externalSecret
        - description: A ClusterSecretStore that an admin has made, in place of the
            provider and a login.
          displayName: Cluster Store Ref
          path: namespaces[0].secrets[0].externalSecret.clusterStoreRef
        - description: The store's name.
          displayName: Name
          path: namespaces[0].secrets[0].externalSecret.clusterStoreRef.name
        - description: The login in clear text, readable by all who can read this
            UserConfig. Prefer credentialsRef.
          displayName: Credentials
          path: namespaces[0].secrets[0].externalSecret.credentials
        - description: The access key id (aws), client id (azure) or AppRole role
            id (vault).
          displayName: Access Key
          path: namespaces[0].secrets[0].externalSecret.credentials.accessKey
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:password
        - description: The secret access key (aws), service account key in JSON (gcp),
            client secret (azure), or token or AppRole secret id (vault).
          displayName: Secret Key
          path: namespaces[0].secrets[0].externalSecret.credentials.secretKey
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:password
        - description: A Secret in the tenant's namespace that holds the login, best
            one of its sealed secrets.
          displayName: Credentials Ref
          path: namespaces[0].secrets[0].externalSecret.credentialsRef
        - description: The key that holds what credentials.accessKey would. The default
            is accessKey.
          displayName: Access Key From
          path: namespaces[0].secrets[0].externalSecret.credentialsRef.accessKeyFrom
        - description: The Secret's name.
          displayName: Name
          path: namespaces[0].secrets[0].externalSecret.credentialsRef.name
        - description: The key that holds what credentials.secretKey would. The default
            is secretKey.
          displayName: Secret Key From
          path: namespaces[0].secrets[0].externalSecret.credentialsRef.secretKeyFrom
        - description: The provider's URL. It must be https, unless the manager's
            --external-secret-hosts lists its host. For aws and gcp it can only be
            the provider's own, and may be left out.
          displayName: Endpoint
          path: namespaces[0].secrets[0].externalSecret.endpoint
        - description: Stores the fetched value whole under this key. If unset, the
            value must be a JSON object, and each of its members becomes a key.
          displayName: Key
          path: namespaces[0].secrets[0].externalSecret.key
        - description: The project, for gcp. The default comes from secretPath or
            from inline credentials.
          displayName: Project
          path: namespaces[0].secrets[0].externalSecret.project
        - description: Fetches only this member of a JSON object.
          displayName: Property
          path: namespaces[0].secrets[0].externalSecret.property
        - description: The secret manager. It is required, unless clusterStoreRef
            is set.
          displayName: Provider
          path: namespaces[0].secrets[0].externalSecret.provider
        - description: How often to fetch again. The default is 1h; 0s fetches only
            once.
          displayName: Refresh Interval
          path: namespaces[0].secrets[0].externalSecret.refreshInterval
        - description: The region, for aws and for gcp's regional secrets. The default
            comes from endpoint or secretPath.
          displayName: Region
          path: namespaces[0].secrets[0].externalSecret.region
        - description: 'The secret at the provider: mount/path for vault, a name or
            an ARN for aws, a name or projects/P/secrets/S for gcp, a name for azure.
            With clusterStoreRef, the key as that store takes it.'
          displayName: Secret Path
          path: namespaces[0].secrets[0].externalSecret.secretPath
        - description: The type of the Secret. The default is Opaque.
          displayName: Secret Type
          path: namespaces[0].secrets[0].externalSecret.secretType
        - description: A service account of the tenant's namespace to log in as, with
            no stored key.
          displayName: Service Account Ref
          path: namespaces[0].secrets[0].externalSecret.serviceAccountRef
        - description: Audiences for the token, such as the one that Vault's role
            asks for.
          displayName: Audiences
          path: namespaces[0].secrets[0].externalSecret.serviceAccountRef.audiences
        - description: For gcp, the GKE cluster. The default is the one that External
            Secrets runs in.
          displayName: Cluster
          path: namespaces[0].secrets[0].externalSecret.serviceAccountRef.cluster
        - description: Its region or zone.
          displayName: Location
          path: namespaces[0].secrets[0].externalSecret.serviceAccountRef.cluster.location
        - description: The cluster's name.
          displayName: Name
          path: namespaces[0].secrets[0].externalSecret.serviceAccountRef.cluster.name
        - description: Its project, if that is not the secret's.
          displayName: Project
          path: namespaces[0].secrets[0].externalSecret.serviceAccountRef.cluster.project
        - description: The account's name. For a cloud, its annotations name the cloud's
            role.
          displayName: Name
          path: namespaces[0].secrets[0].externalSecret.serviceAccountRef.name
        - description: For vault, the role of its Kubernetes auth, which is required.
            For aws, the ARN of a further role to assume.
          displayName: Role
          path: namespaces[0].secrets[0].externalSecret.serviceAccountRef.role
        - description: The Microsoft Entra tenant, which azure needs.
          displayName: Tenant Id
          path: namespaces[0].secrets[0].externalSecret.tenantId
        - description: Settings for vault.
          displayName: Vault
          path: namespaces[0].secrets[0].externalSecret.vault
        - description: How to log in with credentials. The default is appRole where
            the UserConfig shows an access key (inline, sealed, or named by accessKeyFrom),
            and else token.
          displayName: Auth
          path: namespaces[0].secrets[0].externalSecret.vault.auth
        - description: Where the auth method is mounted. The default is approle, or
            kubernetes with serviceAccountRef.
          displayName: Auth Path
          path: namespaces[0].secrets[0].externalSecret.vault.authPath
        - description: The PEM certificates that sign the server's, if not a public
            authority.
          displayName: Ca Bundle
          path: namespaces[0].secrets[0].externalSecret.vault.caBundle
        - description: Where the KV engine is mounted. The default is the first segment
            of secretPath.
          displayName: Mount
          path: namespaces[0].secrets[0].externalSecret.vault.mount
        - description: The Vault namespace.
          displayName: Namespace
          path: namespaces[0].secrets[0].externalSecret.vault.namespace
        - description: The version of the KV engine. The default is v2.
          displayName: Version
          path: namespaces[0].secrets[0].externalSecret.vault.version
        - description: The name of the Secret.
          displayName: Name
          path: namespaces[0].secrets[0].name
        - description: The ciphertext, for the type sealed.
          displayName: Sealed Secret
          path: namespaces[0].secrets[0].sealedSecret
        - description: The ciphertext of each key, from zoperator seal or kubeseal.
            It must be sealed for the tenant's namespace and this secret's name.
          displayName: Encrypted Data
          path: namespaces[0].secrets[0].sealedSecret.encryptedData
        - description: The scope that the values were sealed with. The default is
            strict.
          displayName: Scope
          path: namespaces[0].secrets[0].sealedSecret.scope
        - description: The type of the Secret. The default is Opaque.
          displayName: Secret Type
          path: namespaces[0].secrets[0].sealedSecret.secretType
        - description: sealed needs the Sealed Secrets controller; external needs
            External Secrets.
          displayName: Type
          path: namespaces[0].secrets[0].type
        - description: Service accounts to keep here. Those of the tenant's spec are
            in home alone.
          displayName: Service Accounts
          path: namespaces[0].serviceAccounts
        - description: Annotations for the account, such as a cloud's role. Those
            that others add stay.
          displayName: Annotations
          path: namespaces[0].serviceAccounts[0].annotations
        - description: Secrets that its pods pull images with. Those that others add
            to the account stay.
          displayName: Image Pull Secrets
          path: namespaces[0].serviceAccounts[0].imagePullSecrets
        - description: The account's name. The cluster itself makes default, and on
            OpenShift builder and deployer. Such an account gets the pull secrets,
            and is never deleted.
          displayName: Name
          path: namespaces[0].serviceAccounts[0].name
        - description: Traffic to allow. With no rule in a direction, ingress comes
            only from the same namespace and egress is open. Rules add up. In an adopted
            namespace there is no policy until this is set, if only to [].
          displayName: Network Policy
          path: networkPolicy
        - description: Who may connect to the tenant's pods.
          displayName: Allow Traffic From
          path: networkPolicy[0].allowTrafficFrom
        - description: Any pod and any address, in place of the other peers. It needs
            ports.
          displayName: Anywhere
          path: networkPolicy[0].allowTrafficFrom.anywhere
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Address ranges, such as 198.51.100.0/24.
          displayName: Cidrs
          path: networkPolicy[0].allowTrafficFrom.cidrs
        - description: Ranges to leave out of this rule's cidrs. Another rule may
            still allow them.
          displayName: Except
          path: networkPolicy[0].allowTrafficFrom.except
        - description: Namespaces, by label, with all their pods.
          displayName: Namespaces
          path: networkPolicy[0].allowTrafficFrom.namespaces
        - description: Pods of the tenant's own namespace, by label. Listing any narrows
            the traffic inside the namespace, in this direction, to those listed.
          displayName: Pods
          path: networkPolicy[0].allowTrafficFrom.pods
        - description: The destination ports of this rule alone. The default is all.
          displayName: Ports
          path: networkPolicy[0].allowTrafficFrom.ports
        - description: The last port of a range.
          displayName: End Port
          path: networkPolicy[0].allowTrafficFrom.ports[0].endPort
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The name that the pod's container gives the port, such as metrics,
            in place of port.
          displayName: Name
          path: networkPolicy[0].allowTrafficFrom.ports[0].name
        - description: The port on the pod, or the first of a range.
          displayName: Port
          path: networkPolicy[0].allowTrafficFrom.ports[0].port
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The protocol. The default is TCP.
          displayName: Protocol
          path: networkPolicy[0].allowTrafficFrom.ports[0].protocol
        - description: 'Other namespaces of this tenant, with all their pods: the
            name of an entry of namespaces, home, or requested for all that members
            have asked for.'
          displayName: Siblings
          path: networkPolicy[0].allowTrafficFrom.siblings
        - description: 'Some pods of some namespaces: both selectors must match.'
          displayName: Workloads
          path: networkPolicy[0].allowTrafficFrom.workloads
        - description: The namespaces, by label.
          displayName: Namespace
          path: networkPolicy[0].allowTrafficFrom.workloads[0].namespace
        - description: The pods in those, by label.
          displayName: Pod
          path: networkPolicy[0].allowTrafficFrom.workloads[0].pod
        - description: Where the tenant's pods may connect. The first such rule closes
            all other egress, but for DNS and the tenant's own pods.
          displayName: Allow Traffic To
          path: networkPolicy[0].allowTrafficTo
        - description: Any pod and any address, in place of the other peers. It needs
            ports.
          displayName: Anywhere
          path: networkPolicy[0].allowTrafficTo.anywhere
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Address ranges, such as 198.51.100.0/24.
          displayName: Cidrs
          path: networkPolicy[0].allowTrafficTo.cidrs
        - description: Ranges to leave out of this rule's cidrs. Another rule may
            still allow them.
          displayName: Except
          path: networkPolicy[0].allowTrafficTo.except
        - description: Namespaces, by label, with all their pods.
          displayName: Namespaces
          path: networkPolicy[0].allowTrafficTo.namespaces
        - description: Pods of the tenant's own namespace, by label. Listing any narrows
            the traffic inside the namespace, in this direction, to those listed.
          displayName: Pods
          path: networkPolicy[0].allowTrafficTo.pods
        - description: The destination ports of this rule alone. The default is all.
          displayName: Ports
          path: networkPolicy[0].allowTrafficTo.ports
        - description: The last port of a range.
          displayName: End Port
          path: networkPolicy[0].allowTrafficTo.ports[0].endPort
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The name that the pod's container gives the port, such as metrics,
            in place of port.
          displayName: Name
          path: networkPolicy[0].allowTrafficTo.ports[0].name
        - description: The port on the pod, or the first of a range.
          displayName: Port
          path: networkPolicy[0].allowTrafficTo.ports[0].port
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The protocol. The default is TCP.
          displayName: Protocol
          path: networkPolicy[0].allowTrafficTo.ports[0].protocol
        - description: 'Other namespaces of this tenant, with all their pods: the
            name of an entry of namespaces, home, or requested for all that members
            have asked for.'
          displayName: Siblings
          path: networkPolicy[0].allowTrafficTo.siblings
        - description: 'Some pods of some namespaces: both selectors must match.'
          displayName: Workloads
          path: networkPolicy[0].allowTrafficTo.workloads
        - description: The namespaces, by label.
          displayName: Namespace
          path: networkPolicy[0].allowTrafficTo.workloads[0].namespace
        - description: The pods in those, by label.
          displayName: Pod
          path: networkPolicy[0].allowTrafficTo.workloads[0].pod
        - description: Whether managed objects name this UserConfig as their owner,
            which shows them under it in Argo CD. If unset, the manager's --owner-references
            decides.
          displayName: Owner References
          path: ownerReferences
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: What the tenant's user may do with single kinds of resource,
            on top of clusterRoles.
          displayName: Permissions
          path: permissions
        - description: One entry for each kind of resource.
          displayName: Resources
          path: permissions.resources
        - description: viewer or R reads, with logs for pods. RU also updates and
            scales. editor or CRUD also creates and deletes. admin also deletes collections
            and, for pods, may exec, attach and port-forward.
          displayName: Level
          path: permissions.resources[0].level
        - description: The kind of resource.
          displayName: Resource
          path: permissions.resources[0].resource
        - description: What may run and be exposed in each namespace. The API server
            refuses all else.
          displayName: Policy
          path: policy
        - description: The hosts of Ingresses, Gateway API routes and OpenShift Routes.
            A leading wildcard allows every name below its domain, at any depth, but
            not the domain itself.
          displayName: Hostnames
          path: policy.hostnames
        - description: The IngressClasses of Ingresses. An Ingress that ends up with
            no class is refused.
          displayName: Ingress Classes
          path: policy.ingressClasses
        - description: Labels that every pod's nodeSelector must have. Where the API
            server has MutatingAdmissionPolicy, it adds those that a pod lacks.
          displayName: Node Selector
          path: policy.nodeSelector
        - description: The PriorityClasses of pods. A pod with none is allowed, but
            a cluster's default class must be listed.
          displayName: Priority Classes
          path: policy.priorityClasses
        - description: 'Where images may come from: a registry, a path in one, or
            one image, such as registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.'
          displayName: Registries
          path: policy.registries
        - description: The types of Services.
          displayName: Service Types
          path: policy.serviceTypes
        - description: The StorageClasses of claims. A claim that ends up with no
            class is refused.
          displayName: Storage Classes
          path: policy.storageClasses
        - description: The keys of the taints that pods may tolerate. Those of Kubernetes'
            own node conditions are always allowed.
          displayName: Tolerations
          path: policy.tolerations
        - description: As policy, but the API server only warns, so that a rule can
            be tried first.
          displayName: Policy Warn
          path: policyWarn
        - description: The hosts of Ingresses, Gateway API routes and OpenShift Routes.
            A leading wildcard allows every name below its domain, at any depth, but
            not the domain itself.
          displayName: Hostnames
          path: policyWarn.hostnames
        - description: The IngressClasses of Ingresses. An Ingress that ends up with
            no class is refused.
          displayName: Ingress Classes
          path: policyWarn.ingressClasses
        - description: Labels that every pod's nodeSelector must have. Where the API
            server has MutatingAdmissionPolicy, it adds those that a pod lacks.
          displayName: Node Selector
          path: policyWarn.nodeSelector
        - description: The PriorityClasses of pods. A pod with none is allowed, but
            a cluster's default class must be listed.
          displayName: Priority Classes
          path: policyWarn.priorityClasses
        - description: 'Where images may come from: a registry, a path in one, or
            one image, such as registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.'
          displayName: Registries
          path: policyWarn.registries
        - description: The types of Services.
          displayName: Service Types
          path: policyWarn.serviceTypes
        - description: The StorageClasses of claims. A claim that ends up with no
            class is refused.
          displayName: Storage Classes
          path: policyWarn.storageClasses
        - description: The keys of the taints that pods may tolerate. Those of Kubernetes'
            own node conditions are always allowed.
          displayName: Tolerations
          path: policyWarn.tolerations
        - description: The TenantProfile whose defaults this tenant shares.
          displayName: Profile
          path: profile
        - description: Further TenantProfiles. Each wins over the default profiles,
            over profile, and over those before it.
          displayName: Profiles
          path: profiles
        - description: Ends all access but the responders', and all traffic, in every
            namespace of the tenant. Pods keep running, and nothing is pruned, rolled
            or expired until this is removed.
          displayName: Quarantine
          path: quarantine
        - description: Why, such as the number of the incident. The status repeats
            it.
          displayName: Reason
          path: quarantine.reason
        - description: The only subjects with access, in every namespace of the tenant.
            A freeze does not limit them.
          displayName: Responders
          path: quarantine.responders
        - description: Any ClusterRole, in place of role. It is bound in the tenant's
            namespaces only, and turns the guard on.
          displayName: Cluster Role
          path: quarantine.responders[0].clusterRole
        - description: When this access ends, such as 2030-01-01T00:00:00Z. No edit
            is needed then.
          displayName: Expires At
          path: quarantine.responders[0].expiresAt
        - description: The kind of subject.
          displayName: Kind
          path: quarantine.responders[0].kind
        - description: The name as the API server knows it, with any prefix of your
            identity provider.
          displayName: Name
          path: quarantine.responders[0].name
        - description: The namespace of a ServiceAccount. The default is the namespace
            at hand; in the tenant's own spec, such a member counts in home alone.
          displayName: Namespace
          path: quarantine.responders[0].namespace
        - description: viewer reads all but Secrets. tester also runs pods and jobs.
            developer also writes workloads. admin also has Secrets and service accounts.
            owner also has Roles, RoleBindings and NetworkPolicies, and turns the
            guard on.
          displayName: Role
          path: quarantine.responders[0].role
        - description: Hard limits for each namespace, by quota key, such as requests.cpu,
            pods or count/deployments.apps. A key that counts objects takes a whole
            number of at most 15 digits.
          displayName: Resource Quota
          path: resourceQuota
        - description: Secrets to deliver into the home namespace. The tenant is ready
            only once they have arrived.
          displayName: Secrets
          path: secrets
        - description: Where to fetch from, for the type external.
          displayName: External Secret
          path: secrets[0].externalSecret
        - description: A ClusterSecretStore that an admin has made, in place of the
            provider and a login.
          displayName: Cluster Store Ref
          path: secrets[0].externalSecret.clusterStoreRef
        - description: The store's name.
          displayName: Name
          path: secrets[0].externalSecret.clusterStoreRef.name
        - description: The login in clear text, readable by all who can read this
            UserConfig. Prefer credentialsRef.
          displayName: Credentials
          path: secrets[0].externalSecret.credentials
        - description: The access key id (aws), client id (azure) or AppRole role
            id (vault).
          displayName: Access Key
          path: secrets[0].externalSecret.credentials.accessKey
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:password
        - description: The secret access key (aws), service account key in JSON (gcp),
            client secret (azure), or token or AppRole secret id (vault).
          displayName: Secret Key
          path: secrets[0].externalSecret.credentials.secretKey
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:password
        - description: A Secret in the tenant's namespace that holds the login, best
            one of its sealed secrets.
          displayName: Credentials Ref
          path: secrets[0].externalSecret.credentialsRef
        - description: The key that holds what credentials.accessKey would. The default
            is accessKey.
          displayName: Access Key From
          path: secrets[0].externalSecret.credentialsRef.accessKeyFrom
        - description: The Secret's name.
          displayName: Name
          path: secrets[0].externalSecret.credentialsRef.name
        - description: The key that holds what credentials.secretKey would. The default
            is secretKey.
          displayName: Secret Key From
          path: secrets[0].externalSecret.credentialsRef.secretKeyFrom
        - description: The provider's URL. It must be https, unless the manager's
            --external-secret-hosts lists its host. For aws and gcp it can only be
            the provider's own, and may be left out.
          displayName: Endpoint
          path: secrets[0].externalSecret.endpoint
        - description: Stores the fetched value whole under this key. If unset, the
            value must be a JSON object, and each of its members becomes a key.
          displayName: Key
          path: secrets[0].externalSecret.key
        - description: The project, for gcp. The default comes from secretPath or
            from inline credentials.
          displayName: Project
          path: secrets[0].externalSecret.project
        - description: Fetches only this member of a JSON object.
          displayName: Property
          path: secrets[0].externalSecret.property
        - description: The secret manager. It is required, unless clusterStoreRef
            is set.
          displayName: Provider
          path: secrets[0].externalSecret.provider
        - description: How often to fetch again. The default is 1h; 0s fetches only
            once.
          displayName: Refresh Interval
          path: secrets[0].externalSecret.refreshInterval
        - description: The region, for aws and for gcp's regional secrets. The default
            comes from endpoint or secretPath.
          displayName: Region
          path: secrets[0].externalSecret.region
        - description: 'The secret at the provider: mount/path for vault, a name or
            an ARN for aws, a name or projects/P/secrets/S for gcp, a name for azure.
            With clusterStoreRef, the key as that store takes it.'
          displayName: Secret Path
          path: secrets[0].externalSecret.secretPath
        - description: The type of the Secret. The default is Opaque.
          displayName: Secret Type
          path: secrets[0].externalSecret.secretType
        - description: A service account of the tenant's namespace to log in as, with
            no stored key.
          displayName: Service Account Ref
          path: secrets[0].externalSecret.serviceAccountRef
        - description: Audiences for the token, such as the one that Vault's role
            asks for.
          displayName: Audiences
          path: secrets[0].externalSecret.serviceAccountRef.audiences
        - description: For gcp, the GKE cluster. The default is the one that External
            Secrets runs in.
          displayName: Cluster
          path: secrets[0].externalSecret.serviceAccountRef.cluster
        - description: Its region or zone.
          displayName: Location
          path: secrets[0].externalSecret.serviceAccountRef.cluster.location
        - description: The cluster's name.
          displayName: Name
          path: secrets[0].externalSecret.serviceAccountRef.cluster.name
        - description: Its project, if that is not the secret's.
          displayName: Project
          path: secrets[0].externalSecret.serviceAccountRef.cluster.project
        - description: The account's name. For a cloud, its annotations name the cloud's
            role.
          displayName: Name
          path: secrets[0].externalSecret.serviceAccountRef.name
        - description: For vault, the role of its Kubernetes auth, which is required.
            For aws, the ARN of a further role to assume.
          displayName: Role
          path: secrets[0].externalSecret.serviceAccountRef.role
        - description: The Microsoft Entra tenant, which azure needs.
          displayName: Tenant Id
          path: secrets[0].externalSecret.tenantId
        - description: Settings for vault.
          displayName: Vault
          path: secrets[0].externalSecret.vault
        - description: How to log in with credentials. The default is appRole where
            the UserConfig shows an access key (inline, sealed, or named by accessKeyFrom),
            and else token.
          displayName: Auth
          path: secrets[0].externalSecret.vault.auth
        - description: Where the auth method is mounted. The default is approle, or
            kubernetes with serviceAccountRef.
          displayName: Auth Path
          path: secrets[0].externalSecret.vault.authPath
        - description: The PEM certificates that sign the server's, if not a public
            authority.
          displayName: Ca Bundle
          path: secrets[0].externalSecret.vault.caBundle
        - description: Where the KV engine is mounted. The default is the first segment
            of secretPath.
          displayName: Mount
          path: secrets[0].externalSecret.vault.mount
        - description: The Vault namespace.
          displayName: Namespace
          path: secrets[0].externalSecret.vault.namespace
        - description: The version of the KV engine. The default is v2.
          displayName: Version
          path: secrets[0].externalSecret.vault.version
        - description: The name of the Secret.
          displayName: Name
          path: secrets[0].name
        - description: The ciphertext, for the type sealed.
          displayName: Sealed Secret
          path: secrets[0].sealedSecret
        - description: The ciphertext of each key, from zoperator seal or kubeseal.
            It must be sealed for the tenant's namespace and this secret's name.
          displayName: Encrypted Data
          path: secrets[0].sealedSecret.encryptedData
        - description: The scope that the values were sealed with. The default is
            strict.
          displayName: Scope
          path: secrets[0].sealedSecret.scope
        - description: The type of the Secret. The default is Opaque.
          displayName: Secret Type
          path: secrets[0].sealedSecret.secretType
        - description: sealed needs the Sealed Secrets controller; external needs
            External Secrets.
          displayName: Type
          path: secrets[0].type
        - description: Lets members ask for further namespaces themselves.
          displayName: Self Service
          path: selfService
        - description: The longest lifetime that a request may have, and that of one
            which names none.
          displayName: Max Lifetime
          path: selfService.maxLifetime
        - description: How many requested namespaces may exist at once. Terminating
            ones count.
          displayName: Max Namespaces
          path: selfService.maxNamespaces
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The least role in the home namespace that may ask. The default
            is developer.
          displayName: Role
          path: selfService.role
        - description: What each requested namespace gets, on top of the tenant's
            spec.
          displayName: Template
          path: selfService.template
        - description: Add-ons to run here, beside the profile's. Those of the tenant's
            spec are in home alone.
          displayName: Addons
          path: selfService.template.addons
        - description: The channel to follow.
          displayName: Channel
          path: selfService.template.addons[0].channel
        - description: Keys to set in the add-on's ConfigMaps, by ConfigMap name and
            then by key. A change rolls the pods. A key named Corefile is migrated
            when the version changes.
          displayName: Config
          path: selfService.template.addons[0].config
        - description: The name of the TenantAddon.
          displayName: Name
          path: selfService.template.addons[0].name
        - description: Kustomize patches, applied after config.
          displayName: Patches
          path: selfService.template.addons[0].patches
        - description: A strategic merge patch or a JSON patch, in YAML or JSON.
          displayName: Patch
          path: selfService.template.addons[0].patches[0].patch
        - description: The objects to patch. A strategic merge patch may name its
            own instead.
          displayName: Target
          path: selfService.template.addons[0].patches[0].target
        - description: A selector on annotations.
          displayName: Annotation Selector
          path: selfService.template.addons[0].patches[0].target.annotationSelector
        - description: The API group.
          displayName: Group
          path: selfService.template.addons[0].patches[0].target.group
        - description: The kind.
          displayName: Kind
          path: selfService.template.addons[0].patches[0].target.kind
        - description: A selector on labels.
          displayName: Label Selector
          path: selfService.template.addons[0].patches[0].target.labelSelector
        - description: The name, or a regular expression for it.
          displayName: Name
          path: selfService.template.addons[0].patches[0].target.name
        - description: The API version.
          displayName: Version
          path: selfService.template.addons[0].patches[0].target.version
        - description: The version to stay at.
          displayName: Version
          path: selfService.template.addons[0].version
        - description: Secrets and ConfigMaps to copy here, beside the profiles'.
            Those of the tenant's spec are in home alone.
          displayName: Copies
          path: selfService.template.copies
        - description: The copy's name. The default is the source's.
          displayName: As
          path: selfService.template.copies[0].as
        - description: The kind of the source and of the copy.
          displayName: Kind
          path: selfService.template.copies[0].kind
        - description: 'The source''s name. It must have the label userconfig.myoperator.01cloud.io/shareable:
            "true".'
          displayName: Name
          path: selfService.template.copies[0].name
        - description: The source's namespace.
          displayName: Namespace
          path: selfService.template.copies[0].namespace
        - description: Bounds and defaults for each container, in place of earlier
            layers'.
          displayName: Limit Range
          path: selfService.template.limitRange
        - description: The size that each PersistentVolumeClaim may have.
          displayName: Claims
          path: selfService.template.limitRange.claims
        - description: The most, such as 50Gi.
          displayName: Max
          path: selfService.template.limitRange.claims.max
        - description: The least, such as 1Gi.
          displayName: Min
          path: selfService.template.limitRange.claims.min
        - description: One entry, of type Container, with min <= defaultRequest <=
            default <= max.
          displayName: Limits
          path: selfService.template.limitRange.limits
        - description: The limit of a container that sets none. If unset, max.
          displayName: Default
          path: selfService.template.limitRange.limits[0].default
        - description: The request of a container that sets none. If unset, default,
            or else min.
          displayName: Default Request
          path: selfService.template.limitRange.limits[0].defaultRequest
        - description: The highest limit that a container may have.
          displayName: Max
          path: selfService.template.limitRange.limits[0].max
        - description: The least that a container may request.
          displayName: Min
          path: selfService.template.limitRange.limits[0].min
        - description: What the limit applies to.
          displayName: Type
          path: selfService.template.limitRange.limits[0].type
        - description: Members here. An entry replaces all that earlier layers give
            the same subject.
          displayName: Members
          path: selfService.template.members
        - description: Any ClusterRole, in place of role. It is bound in the tenant's
            namespaces only, and turns the guard on.
          displayName: Cluster Role
          path: selfService.template.members[0].clusterRole
        - description: When this access ends, such as 2030-01-01T00:00:00Z. No edit
            is needed then.
          displayName: Expires At
          path: selfService.template.members[0].expiresAt
        - description: The kind of subject.
          displayName: Kind
          path: selfService.template.members[0].kind
        - description: The name as the API server knows it, with any prefix of your
            identity provider.
          displayName: Name
          path: selfService.template.members[0].name
        - description: The namespace of a ServiceAccount. The default is the namespace
            at hand; in the tenant's own spec, such a member counts in home alone.
          displayName: Namespace
          path: selfService.template.members[0].namespace
        - description: viewer reads all but Secrets. tester also runs pods and jobs.
            developer also writes workloads. admin also has Secrets and service accounts.
            owner also has Roles, RoleBindings and NetworkPolicies, and turns the
            guard on.
          displayName: Role
          path: selfService.template.members[0].role
        - description: Metadata and the Pod Security level for each requested namespace.
          displayName: Namespace
          path: selfService.template.namespace
        - description: Annotations for the namespace. The operator's keys are refused.
          displayName: Annotations
          path: selfService.template.namespace.annotations
        - description: Labels for the namespace. The keys of Pod Security and of the
            operator are refused.
          displayName: Labels
          path: selfService.template.namespace.labels
        - description: The Pod Security level to enforce. The default is baseline;
            an adopted namespace keeps whatever level it has while this is unset.
          displayName: Pod Security
          path: selfService.template.namespace.podSecurity
        - description: A Pod Security level that the API server only warns of, so
            that a stricter one can be tried first.
          displayName: Pod Security Warn
          path: selfService.template.namespace.podSecurityWarn
        - description: Traffic to allow, beside earlier layers' rules.
          displayName: Network Policy
          path: selfService.template.networkPolicy
        - description: Who may connect to the tenant's pods.
          displayName: Allow Traffic From
          path: selfService.template.networkPolicy[0].allowTrafficFrom
        - description: Any pod and any address, in place of the other peers. It needs
            ports.
          displayName: Anywhere
          path: selfService.template.networkPolicy[0].allowTrafficFrom.anywhere
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Address ranges, such as 198.51.100.0/24.
          displayName: Cidrs
          path: selfService.template.networkPolicy[0].allowTrafficFrom.cidrs
        - description: Ranges to leave out of this rule's cidrs. Another rule may
            still allow them.
          displayName: Except
          path: selfService.template.networkPolicy[0].allowTrafficFrom.except
        - description: Namespaces, by label, with all their pods.
          displayName: Namespaces
          path: selfService.template.networkPolicy[0].allowTrafficFrom.namespaces
        - description: Pods of the tenant's own namespace, by label. Listing any narrows
            the traffic inside the namespace, in this direction, to those listed.
          displayName: Pods
          path: selfService.template.networkPolicy[0].allowTrafficFrom.pods
        - description: The destination ports of this rule alone. The default is all.
          displayName: Ports
          path: selfService.template.networkPolicy[0].allowTrafficFrom.ports
        - description: The last port of a range.
          displayName: End Port
          path: selfService.template.networkPolicy[0].allowTrafficFrom.ports[0].endPort
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The name that the pod's container gives the port, such as metrics,
            in place of port.
          displayName: Name
          path: selfService.template.networkPolicy[0].allowTrafficFrom.ports[0].name
        - description: The port on the pod, or the first of a range.
          displayName: Port
          path: selfService.template.networkPolicy[0].allowTrafficFrom.ports[0].port
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The protocol. The default is TCP.
          displayName: Protocol
          path: selfService.template.networkPolicy[0].allowTrafficFrom.ports[0].protocol
        - description: 'Other namespaces of this tenant, with all their pods: the
            name of an entry of namespaces, home, or requested for all that members
            have asked for.'
          displayName: Siblings
          path: selfService.template.networkPolicy[0].allowTrafficFrom.siblings
        - description: 'Some pods of some namespaces: both selectors must match.'
          displayName: Workloads
          path: selfService.template.networkPolicy[0].allowTrafficFrom.workloads
        - description: The namespaces, by label.
          displayName: Namespace
          path: selfService.template.networkPolicy[0].allowTrafficFrom.workloads[0].namespace
        - description: The pods in those, by label.
          displayName: Pod
          path: selfService.template.networkPolicy[0].allowTrafficFrom.workloads[0].pod
        - description: Where the tenant's pods may connect. The first such rule closes
            all other egress, but for DNS and the tenant's own pods.
          displayName: Allow Traffic To
          path: selfService.template.networkPolicy[0].allowTrafficTo
        - description: Any pod and any address, in place of the other peers. It needs
            ports.
          displayName: Anywhere
          path: selfService.template.networkPolicy[0].allowTrafficTo.anywhere
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Address ranges, such as 198.51.100.0/24.
          displayName: Cidrs
          path: selfService.template.networkPolicy[0].allowTrafficTo.cidrs
        - description: Ranges to leave out of this rule's cidrs. Another rule may
            still allow them.
          displayName: Except
          path: selfService.template.networkPolicy[0].allowTrafficTo.except
        - description: Namespaces, by label, with all their pods.
          displayName: Namespaces
          path: selfService.template.networkPolicy[0].allowTrafficTo.namespaces
        - description: Pods of the tenant's own namespace, by label. Listing any narrows
            the traffic inside the namespace, in this direction, to those listed.
          displayName: Pods
          path: selfService.template.networkPolicy[0].allowTrafficTo.pods
        - description: The destination ports of this rule alone. The default is all.
          displayName: Ports
          path: selfService.template.networkPolicy[0].allowTrafficTo.ports
        - description: The last port of a range.
          displayName: End Port
          path: selfService.template.networkPolicy[0].allowTrafficTo.ports[0].endPort
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The name that the pod's container gives the port, such as metrics,
            in place of port.
          displayName: Name
          path: selfService.template.networkPolicy[0].allowTrafficTo.ports[0].name
        - description: The port on the pod, or the first of a range.
          displayName: Port
          path: selfService.template.networkPolicy[0].allowTrafficTo.ports[0].port
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: The protocol. The default is TCP.
          displayName: Protocol
          path: selfService.template.networkPolicy[0].allowTrafficTo.ports[0].protocol
        - description: 'Other namespaces of this tenant, with all their pods: the
            name of an entry of namespaces, home, or requested for all that members
            have asked for.'
          displayName: Siblings
          path: selfService.template.networkPolicy[0].allowTrafficTo.siblings
        - description: 'Some pods of some namespaces: both selectors must match.'
          displayName: Workloads
          path: selfService.template.networkPolicy[0].allowTrafficTo.workloads
        - description: The namespaces, by label.
          displayName: Namespace
          path: selfService.template.networkPolicy[0].allowTrafficTo.workloads[0].namespace
        - description: The pods in those, by label.
          displayName: Pod
          path: selfService.template.networkPolicy[0].allowTrafficTo.workloads[0].pod
        - description: What may run and be exposed here. A field replaces earlier
            layers'.
          displayName: Policy
          path: selfService.template.policy
        - description: The hosts of Ingresses, Gateway API routes and OpenShift Routes.
            A leading wildcard allows every name below its domain, at any depth, but
            not the domain itself.
          displayName: Hostnames
          path: selfService.template.policy.hostnames
        - description: The IngressClasses of Ingresses. An Ingress that ends up with
            no class is refused.
          displayName: Ingress Classes
          path: selfService.template.policy.ingressClasses
        - description: Labels that every pod's nodeSelector must have. Where the API
            server has MutatingAdmissionPolicy, it adds those that a pod lacks.
          displayName: Node Selector
          path: selfService.template.policy.nodeSelector
        - description: The PriorityClasses of pods. A pod with none is allowed, but
            a cluster's default class must be listed.
          displayName: Priority Classes
          path: selfService.template.policy.priorityClasses
        - description: 'Where images may come from: a registry, a path in one, or
            one image, such as registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.'
          displayName: Registries
          path: selfService.template.policy.registries
        - description: The types of Services.
          displayName: Service Types
          path: selfService.template.policy.serviceTypes
        - description: The StorageClasses of claims. A claim that ends up with no
            class is refused.
          displayName: Storage Classes
          path: selfService.template.policy.storageClasses
        - description: The keys of the taints that pods may tolerate. Those of Kubernetes'
            own node conditions are always allowed.
          displayName: Tolerations
          path: selfService.template.policy.tolerations
        - description: As policy, but the API server only warns.
          displayName: Policy Warn
          path: selfService.template.policyWarn
        - description: The hosts of Ingresses, Gateway API routes and OpenShift Routes.
            A leading wildcard allows every name below its domain, at any depth, but
            not the domain itself.
          displayName: Hostnames
          path: selfService.template.policyWarn.hostnames
        - description: The IngressClasses of Ingresses. An Ingress that ends up with
            no class is refused.
          displayName: Ingress Classes
          path: selfService.template.policyWarn.ingressClasses
        - description: Labels that every pod's nodeSelector must have. Where the API
            server has MutatingAdmissionPolicy, it adds those that a pod lacks.
          displayName: Node Selector
          path: selfService.template.policyWarn.nodeSelector
        - description: The PriorityClasses of pods. A pod with none is allowed, but
            a cluster's default class must be listed.
          displayName: Priority Classes
          path: selfService.template.policyWarn.priorityClasses
        - description: 'Where images may come from: a registry, a path in one, or
            one image, such as registry.example.com/{tenant}. nginx counts as docker.io/library/nginx.'
          displayName: Registries
          path: selfService.template.policyWarn.registries
        - description: The types of Services.
          displayName: Service Types
          path: selfService.template.policyWarn.serviceTypes
        - description: The StorageClasses of claims. A claim that ends up with no
            class is refused.
          displayName: Storage Classes
          path: selfService.template.policyWarn.storageClasses
        - description: The keys of the taints that pods may tolerate. Those of Kubernetes'
            own node conditions are always allowed.
          displayName: Tolerations
          path: selfService.template.policyWarn.tolerations
        - description: Hard limits here. The value for a key wins over earlier layers',
            and is the namespace's share of a budget.
          displayName: Resource Quota
          path: selfService.template.resourceQuota
        - description: Service accounts to keep here. Those of the tenant's spec are
            in home alone.
          displayName: Service Accounts
          path: selfService.template.serviceAccounts
        - description: Annotations for the account, such as a cloud's role. Those
            that others add stay.
          displayName: Annotations
          path: selfService.template.serviceAccounts[0].annotations
        - description: Secrets that its pods pull images with. Those that others add
            to the account stay.
          displayName: Image Pull Secrets
          path: selfService.template.serviceAccounts[0].imagePullSecrets
        - description: The account's name. The cluster itself makes default, and on
            OpenShift builder and deployer. Such an account gets the pull secrets,
            and is never deleted.
          displayName: Name
          path: selfService.template.serviceAccounts[0].name
        - description: Service accounts to keep in the home namespace.
          displayName: Service Accounts
          path: serviceAccounts
        - description: Annotations for the account, such as a cloud's role. Those
            that others add stay.
          displayName: Annotations
          path: serviceAccounts[0].annotations
        - description: Secrets that its pods pull images with. Those that others add
            to the account stay.
          displayName: Image Pull Secrets
          path: serviceAccounts[0].imagePullSecrets
        - description: The account's name. The cluster itself makes default, and on
            OpenShift builder and deployer. Such an account gets the pull secrets,
            and is never deleted.
          displayName: Name
          path: serviceAccounts[0].name
        statusDescriptors:
        - description: Each add-on of the home namespace, with its version.
          displayName: Addons
          path: addons
        - description: What the add-on waits for or why it failed.
          displayName: Message
          path: addons[0].message
        - description: The name of the TenantAddon.
          displayName: Name
          path: addons[0].name
        - description: Deploying, Success or Failure.
          displayName: Status
          path: addons[0].status
        - description: The version that is running or rolling out. It stays as it
            was while a new one cannot be rendered.
          displayName: Version
          path: addons[0].version
        - description: The budget, and how much of it all namespaces use together.
          displayName: Budget
          path: budget
        - description: The budget, by quota key.
          displayName: Hard
          path: budget.hard
        - description: The sum of what the namespaces' quotas count as used. It may
            lag them by five seconds.
          displayName: Used
          path: budget.used
        - description: Ready, and while they are true Reconciling, Stalled, Paused,
            Frozen and Quarantined.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: lastTransitionTime is the last time the condition transitioned
            from one status to another. This should be when the underlying condition
            changed. If that is not known, then using the time when the API field
            changed is acceptable.
          displayName: Last Transition Time
          path: conditions[0].lastTransitionTime
        - description: message is a human readable message indicating details about
            the transition. This may be an empty string.
          displayName: Message
          path: conditions[0].message
        - description: observedGeneration represents the .metadata.generation that
            the condition was set based upon. For instance, if .metadata.generation
            is currently 12, but the .status.conditions[x].observedGeneration is 9,
            the condition is out of date with respect to the current state of the
            instance.
          displayName: Observed Generation
          path: conditions[0].observedGeneration
        - description: reason contains a programmatic identifier indicating the reason
            for the condition's last transition. Producers of specific condition types
            may define expected values and meanings for this field, and whether the
            values are considered a guaranteed API. The value should be a CamelCase
            string. This field may not be empty.
          displayName: Reason
          path: conditions[0].reason
        - description: status of the condition, one of True, False, Unknown.
          displayName: Status
          path: conditions[0].status
        - description: type of condition in CamelCase or in foo.example.com/CamelCase.
          displayName: Type
          path: conditions[0].type
        - description: 'How the rollout of observedGeneration stands: Deploying, Success
            or Failure.'
          displayName: Deployment Status
          path: deploymentStatus
        - description: When the tenant was first ready.
          displayName: First Ready
          path: firstReady
        - description: When this status last changed.
          displayName: Last Updated
          path: lastUpdated
        - description: The tenant's home namespace, once it has one.
          displayName: Namespace
          path: namespace
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes:Namespace
        - description: How the tenant came by its namespace, which decides the default
            deletionPolicy.
          displayName: Namespace Origin
          path: namespaceOrigin
        - description: Each namespace of the tenant, with home first.
          displayName: Namespaces
          path: namespaces
        - description: When the namespace is due to be deleted.
          displayName: Delete After
          path: namespaces[0].deleteAfter
        - description: Why a namespace that is due to be deleted is still there. It
            goes as soon as this no longer holds.
          displayName: Deletion Held
          path: namespaces[0].deletionHeld
        - description: What its entry itself last said, which decides what dropping
            the entry does.
          displayName: Deletion Policy
          path: namespaces[0].deletionPolicy
        - description: Whether the guard is on, which keeps those with more than the
            role admin inside the namespace.
          displayName: Guarded
          path: namespaces[0].guarded
        - description: What it waits for or why it failed.
          displayName: Message
          path: namespaces[0].message
        - description: The short name, or home.
          displayName: Name
          path: namespaces[0].name
        - description: The namespace's name.
          displayName: Namespace
          path: namespaces[0].namespace
        - description: How the tenant came by a further namespace.
          displayName: Origin
          path: namespaces[0].origin
        - description: Whether a TenantNamespace asked for it. A request is listed
            here before its namespace is made.
          displayName: Requested
          path: namespaces[0].requested
        - description: Pending until it is ready, Error while anything in it has failed,
            Dropped once no entry declares it, Terminating while it is being deleted,
            and else Active.
          displayName: State
          path: namespaces[0].state
        - description: The UID of a further namespace, while it is the tenant's.
          displayName: Uid
          path: namespaces[0].uid
        - description: The generation that this status is about, or -1 before the
            operator has seen any.
          displayName: Observed Generation
          path: observedGeneration
        - description: Every managed object of the home namespace, sorted by kind
            and name, and then the unhealthy ones of the other namespaces.
          displayName: Resources
          path: resources
        - description: The object's API version.
          displayName: Api Version
          path: resources[0].apiVersion
        - description: The object's kind.
          displayName: Kind
          path: resources[0].kind
        - description: What the object waits for or why it failed, and what to do.
          displayName: Message
          path: resources[0].message
        - description: The object's name.
          displayName: Name
          path: resources[0].name
        - description: The object's namespace, unless that is the home namespace.
          displayName: Namespace
          path: resources[0].namespace
        - description: A digest of what the API server changed when it last stored
            the object, by defaults or admission. While it holds, the difference is
            not drift.
          displayName: Server Changes
          path: resources[0].serverChanges
        - description: Deploying, Success or Failure.
          displayName: Status
          path: resources[0].status
        - description: The object's UID, by which the operator knows it even with
            its metadata wiped.
          displayName: Uid
          path: resources[0].uid
        - description: Pending until the tenant is first ready and while it is being
            deleted, Error while anything has failed, and else Active.
          displayName: State
          path: state
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.phase
        - description: What is accepted but does nothing, or may surprise. A warning
            never makes a tenant unready.
          displayName: Warnings
          path: warnings
        - description: What is the matter, and what to do about it.
          displayName: Message
          path: warnings[0].message
        - description: What kind of warning it is, such as ForeignOwner.
          displayName: Reason
          path: warnings[0].reason
        version: v1alpha1
    description: |
      One `UserConfig` gives a team a safe place in a shared cluster:

      * a home **namespace**, and further ones such as dev and prod, with Pod Security enforced;
      * **namespaces on request**, such as one for each pull request, which members ask for with a `TenantNamespace`;
      * **access** for users, groups and service accounts, inside those namespaces only, with an expiry if you want one;
      * a **quota** and container limits for each namespace, and one **budget** for all of them;
      * a **network policy** that keeps other tenants out, with your allow rules;
      * **service accounts**, and **secrets** from Sealed Secrets or External Secrets.

      The operator repairs drift, reports in each status whether the tenant really is as declared, and
      never changes an object that is not provably the tenant's. It has no admission webhook, so it
      blocks nobody's requests when it is down.

      ## Before you start

      Network isolation needs a network plugin that enforces NetworkPolicy. Sealed Secrets and External
      Secrets are optional, and can be installed later. Writing a UserConfig is a platform admin's right.
      OLM lets whoever has `edit` or `admin` in a team's home namespace write a TenantNamespace, which
      counts only if that team has `selfService`.

      ## Settings

      Set these under `spec.config.env` in the Subscription.

      | Variable | Default | Meaning |
      |---|---|---|
      | `ZOPERATOR_UNINSTALL_POLICY` | `orphan` | `orphan` leaves tenants running after an uninstall; `clean` deletes their namespaces. |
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
- image: zoperator-bundle:0.2.0
  name: ""
- image: zoperator:0.2.0
  name: manager
schema: olm.bundle
