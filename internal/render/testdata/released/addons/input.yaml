kind: TenantAddon
metadata: {name: app}
spec:
  channels: {stable: v1}
  versions:
  - version: v1
    files:
      kustomization.yaml: |
        resources: [all.yaml]
        commonAnnotations: {example.com/team: a}
        labels: [{pairs: {part-of: app}}]
      all.yaml: |
        {apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {a: b}}
        ---
        {apiVersion: v1, kind: ServiceAccount, metadata: {name: app}, imagePullSecrets: [{name: registry}]}
        ---
        {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers: [{name: c, image: migrate, envFrom: [{configMapRef: {name: plain}}], resources: {limits: {cpu: "0.5"}}}]
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: c, image: web}], volumes: [{name: v, configMap: {name: plain}}]}
---
kind: TenantAddon
metadata: {name: dns}
spec:
  versions:
  - version: 1.5.0
    files: {kustomization.yaml: "configMapGenerator: [{name: coredns, literals: [Corefile=.]}]"}
---
kind: UserConfig
metadata: {name: apps, uid: "2"}
spec:
  identity: {username: apps, contact: apps@example.com}
  ownerReferences: true
  addons:
  - {name: dns, version: 1.5.0, config: {coredns: {Corefile: ".:53 {\n    forward . /etc/resolv.conf\n}\n"}}}
  - name: app
    channel: stable
    patches: [{target: {kind: Deployment}, patch: "[{op: add, path: /spec/replicas, value: 2}]"}]
