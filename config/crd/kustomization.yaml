apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/myoperator.01cloud.io_userconfigs.yaml
- bases/myoperator.01cloud.io_tenantprofiles.yaml
- bases/myoperator.01cloud.io_tenantaddons.yaml
- bases/myoperator.01cloud.io_tenantnamespaces.yaml
- bases/myoperator.01cloud.io_tenanttemplates.yaml
- bases/myoperator.01cloud.io_tenantwakeups.yaml
- amounts.yaml
