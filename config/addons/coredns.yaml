apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantAddon
metadata:
  name: coredns
spec:
  channels:
    fast: 1.15.0
    openshift: 1.15.0-openshift
    stable: 1.14.7
  versions:
  - files:
      Corefile: |
        .:53 {
            errors
            hosts /etc/coredns/hosts {
                fallthrough
            }
            forward . /etc/resolv.conf
            cache 30
            loadbalance
        }

        # Each config key that ends in .server adds a server block, such as a stub zone.
        import /etc/coredns/*.server
      coredns.yaml: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: coredns
        spec:
          replicas: 2
          minReadySeconds: 2
          progressDeadlineSeconds: 300
          strategy:
            rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
          template:
            spec:
              automountServiceAccountToken: false
              enableServiceLinks: false
              securityContext:
                runAsNonRoot: true
                runAsUser: 65532
                seccompProfile: {type: RuntimeDefault}
                sysctls:
                - {name: net.ipv4.ip_unprivileged_port_start, value: "53"}
              containers:
              - name: coredns
                image: coredns/coredns:1.14.3
                args: [-conf, /etc/coredns/Corefile]
                ports:
                - {name: dns, containerPort: 53, protocol: UDP}
                - {name: dns-tcp, containerPort: 53, protocol: TCP}
                # A TCP probe needs no plugin, so it holds for any Corefile.
                readinessProbe:
                  tcpSocket: {port: dns-tcp}
                  periodSeconds: 2
                lifecycle:
                  # Goes on answering until the Service has stopped sending.
                  preStop:
                    sleep: {seconds: 5}
                resources:
                  requests: {cpu: 100m, memory: 128Mi}
                  limits: {cpu: 500m, memory: 128Mi}
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  # The image's binary has this capability set, and does not start without it.
                  capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
                volumeMounts:
                - {name: config, mountPath: /etc/coredns, readOnly: true}
              volumes:
              - name: config
                configMap: {name: coredns}
        ---
        apiVersion: v1
        kind: Service
        metadata:
          name: coredns
        spec:
          ports:
          - {name: dns, port: 53, protocol: UDP}
          - {name: dns-tcp, port: 53, protocol: TCP}
        ---
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata:
          name: coredns
        spec:
          maxUnavailable: 1
          selector:
            matchLabels: {app.kubernetes.io/name: coredns}
      hosts: |
        # The tenant's own names, one 'address name' on each line.
      kustomization.yaml: |
        apiVersion: kustomize.config.k8s.io/v1beta1
        kind: Kustomization
        resources:
        - coredns.yaml
        labels:
        - pairs: {app.kubernetes.io/name: coredns}
          includeSelectors: true
        configMapGenerator:
        - name: coredns
          files: [Corefile, hosts]
    version: 1.14.3
  - files:
      Corefile: |
        .:53 {
            errors
            hosts /etc/coredns/hosts {
                fallthrough
            }
            forward . /etc/resolv.conf
            cache 30
            loadbalance
        }

        # Each config key that ends in .server adds a server block, such as a stub zone.
        import /etc/coredns/*.server
      coredns.yaml: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: coredns
        spec:
          replicas: 2
          minReadySeconds: 2
          progressDeadlineSeconds: 300
          strategy:
            rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
          template:
            spec:
              automountServiceAccountToken: false
              enableServiceLinks: false
              securityContext:
                runAsNonRoot: true
                runAsUser: 65532
                seccompProfile: {type: RuntimeDefault}
                sysctls:
                - {name: net.ipv4.ip_unprivileged_port_start, value: "53"}
              containers:
              - name: coredns
                image: coredns/coredns:1.14.7
                args: [-conf, /etc/coredns/Corefile]
                ports:
                - {name: dns, containerPort: 53, protocol: UDP}
                - {name: dns-tcp, containerPort: 53, protocol: TCP}
                # A TCP probe needs no plugin, so it holds for any Corefile.
                readinessProbe:
                  tcpSocket: {port: dns-tcp}
                  periodSeconds: 2
                lifecycle:
                  # Goes on answering until the Service has stopped sending.
                  preStop:
                    sleep: {seconds: 5}
                resources:
                  requests: {cpu: 100m, memory: 128Mi}
                  limits: {cpu: 500m, memory: 128Mi}
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  # The image's binary has this capability set, and does not start without it.
                  capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
                volumeMounts:
                - {name: config, mountPath: /etc/coredns, readOnly: true}
              volumes:
              - name: config
                configMap: {name: coredns}
        ---
        apiVersion: v1
        kind: Service
        metadata:
          name: coredns
        spec:
          ports:
          - {name: dns, port: 53, protocol: UDP}
          - {name: dns-tcp, port: 53, protocol: TCP}
        ---
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata:
          name: coredns
        spec:
          maxUnavailable: 1
          selector:
            matchLabels: {app.kubernetes.io/name: coredns}
      hosts: |
        # The tenant's own names, one 'address name' on each line.
      kustomization.yaml: |
        apiVersion: kustomize.config.k8s.io/v1beta1
        kind: Kustomization
        resources:
        - coredns.yaml
        labels:
        - pairs: {app.kubernetes.io/name: coredns}
          includeSelectors: true
        configMapGenerator:
        - name: coredns
          files: [Corefile, hosts]
    version: 1.14.7
  - files:
      Corefile: |
        .:53 {
            errors
            hosts /etc/coredns/hosts {
                fallthrough
            }
            forward . /etc/resolv.conf
            cache 30
            loadbalance
        }

        # Each config key that ends in .server adds a server block, such as a stub zone.
        import /etc/coredns/*.server
      coredns.yaml: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: coredns
        spec:
          replicas: 2
          minReadySeconds: 2
          progressDeadlineSeconds: 300
          strategy:
            rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
          template:
            spec:
              automountServiceAccountToken: false
              enableServiceLinks: false
              securityContext:
                runAsNonRoot: true
                runAsUser: 65532
                seccompProfile: {type: RuntimeDefault}
                sysctls:
                - {name: net.ipv4.ip_unprivileged_port_start, value: "53"}
              containers:
              - name: coredns
                image: coredns/coredns:1.15.0
                args: [-conf, /etc/coredns/Corefile]
                ports:
                - {name: dns, containerPort: 53, protocol: UDP}
                - {name: dns-tcp, containerPort: 53, protocol: TCP}
                # A TCP probe needs no plugin, so it holds for any Corefile.
                readinessProbe:
                  tcpSocket: {port: dns-tcp}
                  periodSeconds: 2
                lifecycle:
                  # Goes on answering until the Service has stopped sending.
                  preStop:
                    sleep: {seconds: 5}
                resources:
                  requests: {cpu: 100m, memory: 128Mi}
                  limits: {cpu: 500m, memory: 128Mi}
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  # The image's binary has this capability set, and does not start without it.
                  capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
                volumeMounts:
                - {name: config, mountPath: /etc/coredns, readOnly: true}
              volumes:
              - name: config
                configMap: {name: coredns}
        ---
        apiVersion: v1
        kind: Service
        metadata:
          name: coredns
        spec:
          ports:
          - {name: dns, port: 53, protocol: UDP}
          - {name: dns-tcp, port: 53, protocol: TCP}
        ---
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata:
          name: coredns
        spec:
          maxUnavailable: 1
          selector:
            matchLabels: {app.kubernetes.io/name: coredns}
      hosts: |
        # The tenant's own names, one 'address name' on each line.
      kustomization.yaml: |
        apiVersion: kustomize.config.k8s.io/v1beta1
        kind: Kustomization
        resources:
        - coredns.yaml
        labels:
        - pairs: {app.kubernetes.io/name: coredns}
          includeSelectors: true
        configMapGenerator:
        - name: coredns
          files: [Corefile, hosts]
    version: 1.15.0
  - files:
      Corefile: |
        .:53 {
            errors
            hosts /etc/coredns/hosts {
                fallthrough
            }
            forward . /etc/resolv.conf
            cache 30
            loadbalance
        }

        # Each config key that ends in .server adds a server block, such as a stub zone.
        import /etc/coredns/*.server
      coredns.yaml: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: coredns
        spec:
          replicas: 2
          minReadySeconds: 2
          progressDeadlineSeconds: 300
          strategy:
            rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
          template:
            spec:
              automountServiceAccountToken: false
              enableServiceLinks: false
              securityContext:
                runAsNonRoot: true
                seccompProfile: {type: RuntimeDefault}
                sysctls:
                - {name: net.ipv4.ip_unprivileged_port_start, value: "53"}
              containers:
              - name: coredns
                image: docker.io/coredns/coredns:1.15.0
                args: [-conf, /etc/coredns/Corefile]
                ports:
                - {name: dns, containerPort: 53, protocol: UDP}
                - {name: dns-tcp, containerPort: 53, protocol: TCP}
                # A TCP probe needs no plugin, so it holds for any Corefile.
                readinessProbe:
                  tcpSocket: {port: dns-tcp}
                  periodSeconds: 2
                lifecycle:
                  # Goes on answering until the Service has stopped sending.
                  preStop:
                    sleep: {seconds: 5}
                resources:
                  requests: {cpu: 100m, memory: 128Mi}
                  limits: {cpu: 500m, memory: 128Mi}
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  # The image's binary has this capability set, and does not start without it.
                  capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
                volumeMounts:
                - {name: config, mountPath: /etc/coredns, readOnly: true}
              volumes:
              - name: config
                configMap: {name: coredns}
        ---
        apiVersion: v1
        kind: Service
        metadata:
          name: coredns
        spec:
          ports:
          - {name: dns, port: 53, protocol: UDP}
          - {name: dns-tcp, port: 53, protocol: TCP}
        ---
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata:
          name: coredns
        spec:
          maxUnavailable: 1
          selector:
            matchLabels: {app.kubernetes.io/name: coredns}
      hosts: |
        # The tenant's own names, one 'address name' on each line.
      kustomization.yaml: |
        apiVersion: kustomize.config.k8s.io/v1beta1
        kind: Kustomization
        resources:
        - coredns.yaml
        labels:
        - pairs: {app.kubernetes.io/name: coredns}
          includeSelectors: true
        configMapGenerator:
        - name: coredns
          files: [Corefile, hosts]
    version: 1.15.0-openshift
