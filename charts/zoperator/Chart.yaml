apiVersion: v2
name: zoperator
description: Gives each team its namespaces, with access, quota, network isolation and secrets, from one UserConfig.
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.31.0-0"
home: https://github.com/zoperator/zoperator
keywords: [multi-tenancy, namespaces, rbac, quota, network-policy, secrets]
