// This pins the Prometheus Operator, for its CRDs alone. Nothing is built from it.
module github.com/zoperator/zoperator/hack/tools/prometheus-operator

go 1.26.8

require github.com/prometheus-operator/prometheus-operator v0.85.0
