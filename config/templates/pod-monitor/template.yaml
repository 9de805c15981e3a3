# In each namespace, the Prometheus Operator scrapes the pods that have a port of that name.
apiVersion: myoperator.01cloud.io/v1alpha1
kind: TenantTemplate
metadata:
  name: pod-monitor
  annotations:
    # Flux's own variables are written like the expressions.
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  parameters:
  - {name: port, default: metrics, description: The name of the container port to scrape.}
  - {name: interval, default: 30s, description: How often to scrape.}
  - {name: sampleLimit, default: 10000, description: The most samples that one scrape may bring.}
  - {name: labels, default: {}, description: The labels by which your Prometheus selects PodMonitors.}
  objects:
  - apiVersion: monitoring.coreos.com/v1
    kind: PodMonitor
    metadata:
      name: tenant
      labels: ${params.labels}
    spec:
      selector: {}
      sampleLimit: ${params.sampleLimit}
      podMetricsEndpoints:
      - port: ${params.port}
        interval: ${params.interval}
        relabelings:
        - {targetLabel: tenant, replacement: "${tenant.name}"}
