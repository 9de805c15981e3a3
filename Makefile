# The latest release, and what goes before the names of its images.
LATEST := $(shell sed -n 's/^ *version: //p' catalog/releases.yaml | tail -1)
REGISTRY ?=
IMAGE_TAG_BASE = $(if $(REGISTRY),$(REGISTRY)/)zoperator
IMG ?= $(IMAGE_TAG_BASE):$(LATEST)
# The tag that moves with each release, for a CatalogSource to poll.
POLLED_CATALOG = $(IMAGE_TAG_BASE)-catalog:latest
CONTAINER_TOOL ?= docker
IMAGE_PLATFORMS ?= linux/amd64,linux/arm64
REVISION = $(shell git rev-parse --short=12 HEAD 2>/dev/null)$(if $(shell git status --porcelain '*.go' go.mod config/crd 2>/dev/null),-dirty)
BUILDX = docker buildx build --platform $(IMAGE_PLATFORMS) --push
OLDEST_KUBERNETES = 1.31.4
NEWEST_KUBERNETES = 1.37.2
STRESS = resilience maximum

export CGO_ENABLED = 0
TOOL = go run ./hack/tool
KUBECTL ?= $(if $(shell command -v kubectl),kubectl,$(TOOL) kubectl)

.PHONY: $(shell sed -n 's/^\([a-z][a-z0-9 -]*\):.*/\1/p' Makefile)

help: ## Show this list.
	@awk -F ':.*## ' '/^##@/ {print "\n" substr($$0, 5)} /^[a-z][a-z0-9 -]*:.*## / {printf "  %-16s %s\n", $$1, $$2}' Makefile

##@ Try and test

demo: ## Run a control plane and the operator on loopback, with sample tenants. ONCE=1 exits after the showing.
	@go build -o bin/demo ./hack/demo
	@bin/demo $(if $(ONCE),-once)

test: ## Run the tests against a real control plane, fetching what they need. KUBERNETES_VERSION=1.37.2 builds the newest.
	@$(TOOL) -fetch kube-apiserver kube-controller-manager kubectl etcd etcd-recent sealed-secrets kubeseal external-secrets vault promtool >/dev/null
	GOGC=300 go test -count=1 -timeout=30m -parallel=6 $$(go list ./... | grep -v $(addprefix -e /test/integration/,$(STRESS)))

test-stress: ## Test crashes, API faults, outages, hostile members and tenants at every maximum.
	@$(TOOL) -fetch kube-apiserver kube-controller-manager kubectl etcd etcd-recent >/dev/null
	@# One package at a time, since each keeps two cores busy.
	GOGC=300 go test -count=1 -timeout=30m -p=1 -parallel=6 $(addprefix ./test/integration/,$(STRESS)) $(ARGS)

bench: ## Measure the manager against the API server's own speed. ARGS=-h lists the options.
	go run ./test/bench $(ARGS)

bench-capsule: ## Measure the manager against the real Capsule, with no network but loopback. It needs Linux and micromamba.
	@$(TOOL) -fetch kube-apiserver kube-controller-manager kubectl etcd helm capsule >/dev/null
	@go mod download && go build -o bin/ ./hack/offline ./test/bench
	bin/offline bin/bench -parts capsule -runs 3 $(ARGS)

bench-cli: ## Measure the CLI on hostile input and on large fleets. ARGS=-h lists the options.
	go run ./test/bench/cli $(ARGS)

fuzz: ## Run each fuzzer for FUZZTIME, or 20s.
	@grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' . | sed 's|/[^/]*:func||' | while read -r pkg name; do \
		go test $$pkg -run='^$$' -fuzz="^$$name$$" -fuzztime=$(or $(FUZZTIME),20s) || exit; done

compat-tools:
	@$(TOOL) -fetch kube-apiserver kube-scheduler sealed-secrets external-secrets vault argocd helm kustomize-controller capsule >/dev/null
	@KUBERNETES_VERSION=$(OLDEST_KUBERNETES) $(TOOL) -fetch kube-apiserver >/dev/null
	@KUBERNETES_VERSION=$(NEWEST_KUBERNETES) $(TOOL) -fetch kube-apiserver kube-controller-manager kubectl etcd >/dev/null

test-compat: compat-tools ## Test against the earlier releases, the real Argo CD, Flux, Helm and Capsule, and the oldest and newest Kubernetes. It needs Linux, micromamba and the git history.
	@go mod download && go build -o bin/ ./hack/offline
	go test -tags=compat -count=1 -timeout=30m -exec='$(CURDIR)/bin/offline' ./test/compat $(ARGS)
	KUBERNETES_VERSION=$(OLDEST_KUBERNETES) GOGC=300 go test -count=1 -timeout=20m -parallel=6 $(addprefix ./test/integration/,api provisioning deletion policy roles sleep templates) $(ARGS)
	KUBERNETES_VERSION=$(NEWEST_KUBERNETES) GOGC=300 go test -count=1 -timeout=20m -parallel=6 $(addprefix ./test/integration/,policy templates budgets) $(ARGS)

e2e-tools:
	@$(TOOL) -fetch kubectl helm argocd kustomize operator-sdk scorecard-test olm catalog cpb opm grpc_health_probe coredns coredns-previous >/dev/null

test-e2e: e2e-tools ## Run the tests with real pods and OLM: as root on a one-node cluster, or on KUBECONFIG's if E2E_REGISTRY is set.
	@go mod download && go build -o bin/ ./hack/onenode
	go test -tags=e2e -count=1 -timeout=40m -v $(if $(E2E_REGISTRY),,-exec='$(CURDIR)/bin/onenode') ./test/e2e $(ARGS)

lint: ## Run golangci-lint on all code, and actionlint on the workflows.
	$(TOOL) golangci-lint run
	$(TOOL) actionlint

fmt: ## Format the code.
	$(TOOL) golangci-lint fmt

vet: ## Type-check all code.
	go build ./... && go vet -tags=e2e,compat ./...

##@ Build

all: build

build: ## Write bin/manager and bin/zoperator.
	go build -o bin/ ./cmd/...

generate: ## Generate the API's DeepCopy methods.
	$(TOOL) controller-gen object paths=./api/...

manifests: ## Generate the CRDs, the manager's ClusterRole, the packed add-ons, the templates' rights, Kustomize's schema and the API reference.
	$(TOOL) controller-gen crd paths=./api/... output:crd:dir=config/crd/bases
	$(TOOL) controller-gen rbac:roleName=zoperator-manager paths='{./controllers/...,./internal/cluster,./internal/object,./cmd/...}'
	go run ./cmd/zoperator addon pack config/addons/coredns >config/addons/coredns.yaml
	for folder in config/templates/*/; do go run ./cmd/zoperator template rbac $${folder}template.yaml >$${folder}rbac.yaml || exit; done
	go run ./hack/kustomizeschema >config/kustomize/schema.json
	go run ./hack/apidoc >docs/api.md

chart: manifests ## Generate the Helm chart in charts/, for an image under REGISTRY.
	go run ./hack/release -registry '$(REGISTRY)' chart

dist: ## Write dist/: install.yaml and the chart for IMG, and the CLI for this platform, or for PLATFORMS=linux/amd64,darwin/arm64.
	go run ./hack/dist -image '$(IMG)' -version '$(LATEST)' $(if $(PLATFORMS),-platforms $(PLATFORMS))

docker-build: ## Build the manager's image as IMG.
	$(CONTAINER_TOOL) build --build-arg REVISION=$(REVISION) -t $(IMG) .

docker-push: ## Push IMG.
	$(CONTAINER_TOOL) push $(IMG)

##@ Release through OLM

bundle: manifests ## Generate and validate bundle/, for images under REGISTRY.
	go run ./hack/release -registry '$(REGISTRY)' bundle

catalog: manifests ## Generate bundle/, catalog/ and charts/, and validate the first two.
	go run ./hack/release -registry '$(REGISTRY)' catalog

release: manifests ## Add VERSION to CHANNEL, or promote it there, and generate all three.
	go run ./hack/release -registry '$(REGISTRY)' add '$(VERSION)' '$(CHANNEL)'

bundle-build catalog-build: %-build: ## Build the bundle's or the catalog's image.
	$(CONTAINER_TOOL) build -f $*.Dockerfile -t $(IMAGE_TAG_BASE)-$*:$(LATEST) $(if $(filter catalog,$*),-t $(POLLED_CATALOG)) .

scorecard-build: ## Build the image of the custom scorecard tests.
	$(CONTAINER_TOOL) build -f scorecard/Dockerfile -t $(IMAGE_TAG_BASE)-scorecard:$(LATEST) .

bundle-push catalog-push scorecard-push: %-push: ## Push that image.
	$(CONTAINER_TOOL) push $(IMAGE_TAG_BASE)-$*:$(LATEST)
	$(if $(filter catalog,$*),$(CONTAINER_TOOL) push $(POLLED_CATALOG))

publish-images: ## Build and push the manager, scorecard and bundle for IMAGE_PLATFORMS, with Docker's buildx.
	$(BUILDX) --build-arg REVISION=$(REVISION) -t $(IMG) .
	$(BUILDX) -f scorecard/Dockerfile -t $(IMAGE_TAG_BASE)-scorecard:$(LATEST) .
	$(BUILDX) -f bundle.Dockerfile -t $(IMAGE_TAG_BASE)-bundle:$(LATEST) .

publish-catalog: ## The same for the catalog. Clusters that poll it then upgrade.
	$(BUILDX) -f catalog.Dockerfile -t $(IMAGE_TAG_BASE)-catalog:$(LATEST) -t $(POLLED_CATALOG) .

##@ Use with the cluster of your kubeconfig

install: ## Install the CRDs and the tenant roles.
	$(KUBECTL) apply --server-side -k config/crd
	$(KUBECTL) apply --server-side -k config/tenant-roles
	@# The wait for a condition fails on a CRD that has none yet.
	$(KUBECTL) wait --for=jsonpath='{.status.acceptedNames.listKind}' -f config/crd/bases
	$(KUBECTL) wait --for=condition=Established -f config/crd/bases

run: ## Run the manager here, with your own rights. ARGS holds its flags.
	go run ./cmd/manager $(ARGS)

deploy: ## Install everything, with the image IMG.
	$(KUBECTL) kustomize config/default | sed 's|image: .*zoperator:.*|image: $(IMG)|' | $(KUBECTL) apply --server-side -f -
	$(KUBECTL) annotate -n zoperator-system serviceaccount zoperator-controller-manager userconfig.myoperator.01cloud.io/uninstall-

undeploy: ## Remove the operator. Tenants keep running, unless POLICY=clean.
	go run ./cmd/zoperator uninstall --policy $(or $(POLICY),orphan) $(ARGS)
	$(KUBECTL) delete --ignore-not-found -k config/crd
	$(KUBECTL) delete --ignore-not-found -k config/rbac
	$(KUBECTL) delete --ignore-not-found -k config/manager

uninstall: ## Remove the CRDs. A running manager then applies its --uninstall-policy.
	$(KUBECTL) delete --ignore-not-found -k config/crd
