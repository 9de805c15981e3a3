// This pins the Gateway API, for its CRDs alone. Nothing is built from it.
module github.com/zoperator/zoperator/hack/tools/gateway-api

go 1.26.8

require sigs.k8s.io/gateway-api v1.6.3
