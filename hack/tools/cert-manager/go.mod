// This pins cert-manager, for its CRDs alone. Nothing is built from it.
module github.com/zoperator/zoperator/hack/tools/cert-manager

go 1.26.8

require github.com/cert-manager/cert-manager v1.21.3
