# A stand-in for the kind in which HNC keeps a namespace's parent.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: hierarchyconfigurations.hnc.x-k8s.io}
spec:
  group: hnc.x-k8s.io
  scope: Namespaced
  names: {kind: HierarchyConfiguration, plural: hierarchyconfigurations}
  versions:
  - {name: v1alpha2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
