package toolbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// goTool is a program built from a module under hack/tools, which pins it.
type goTool struct {
	module  string
	pkg     string
	minutes int // a first build on two cores
	tags    string
	stamps  string // -X flags for the linker
	// optimized is for a tool whose own speed matters more than that of its build.
	optimized bool
	// source, if set, prepares a folder to build in, in place of the module's.
	source func(ctx context.Context, scratch string) error
}

// Kubernetes' programs refuse to start without a version stamped in.
const kubernetesVersion = "-X k8s.io/component-base/version.gitVersion=v" + builtKubernetes +
	" -X k8s.io/component-base/version.gitMajor=1 -X k8s.io/component-base/version.gitMinor=37"

// Without these tags the Operator Framework's programs need cgo. The SDK writes its version into a bundle.
const (
	sdkTags    = "containers_image_openpgp"
	olmTags    = sdkTags + ",json1"
	sdkVersion = "-X github.com/operator-framework/operator-sdk/internal/version.Version=v1.42.0"
)

// sharingLibraries are the tool modules that pin the same versions as the project's go.mod. What the project's own
// build has compiled is then in Go's cache, as long as the flags are the same too.
var sharingLibraries = []string{"kubernetes", "sealed-secrets"}

// flags leave out debug information and inlining, which saves a third of the compiler's time.
func (t goTool) flags() []string {
	const quickly = "=-dwarf=false -l"
	compile := []string{"-gcflags=all" + quickly, "-gcflags=std="}
	if t.optimized {
		compile[0] = "-gcflags=all=-dwarf=false"
	} else if slices.Contains(sharingLibraries, t.module) {
		compile = []string{"-gcflags=k8s.io/kubernetes/..." + quickly, "-gcflags=k8s.io/kubectl/..." + quickly}
	}
	return slices.Concat([]string{"-buildvcs=false", "-tags=" + t.tags}, compile, []string{"-ldflags=-s -w " + t.stamps})
}

// OLMModule is the Go module of the Operator Lifecycle Manager.
const OLMModule = "github.com/operator-framework/operator-lifecycle-manager"

// FluxModule is the Go module of Flux's kustomize-controller.
const FluxModule = "github.com/fluxcd/kustomize-controller"

// CapsuleModule is the Go module of Capsule, which also holds its chart.
const CapsuleModule = "github.com/projectcapsule/capsule"

var goTools = map[string]goTool{
	"actionlint":              {module: "actionlint", pkg: "github.com/rhysd/actionlint/cmd/actionlint", minutes: 1},
	"capsule":                 {module: "capsule", pkg: CapsuleModule + "/cmd/controller", minutes: 4, optimized: true},
	"controller-gen":          {module: "controller-gen", pkg: "sigs.k8s.io/controller-tools/cmd/controller-gen", minutes: 1},
	"etcd":                    {module: "etcd", pkg: "go.etcd.io/etcd/server/v3", minutes: 1, optimized: true},
	"external-secrets":        {module: "external-secrets", pkg: "github.com/external-secrets/external-secrets", minutes: 6},
	"golangci-lint":           {module: "golangci-lint", pkg: "github.com/golangci/golangci-lint/v2/cmd/golangci-lint", minutes: 3, optimized: true},
	"kube-apiserver":          {module: "kubernetes", pkg: "k8s.io/kubernetes/cmd/kube-apiserver", minutes: 7, stamps: kubernetesVersion},
	"kube-controller-manager": {module: "kubernetes", pkg: "k8s.io/kubernetes/cmd/kube-controller-manager", minutes: 2, stamps: kubernetesVersion},
	"kubectl":                 {module: "kubernetes", pkg: "k8s.io/kubernetes/cmd/kubectl", minutes: 3, stamps: kubernetesVersion},
	"kubeseal":                {module: "sealed-secrets", pkg: SealedSecretsModule + "/cmd/kubeseal", minutes: 2},
	"kustomize":               {module: "kustomize", pkg: "sigs.k8s.io/kustomize/kustomize/v5", minutes: 1},
	"kustomize-controller":    {module: "flux", pkg: FluxModule, minutes: 5},
	"promtool":                {module: "promtool", pkg: "github.com/prometheus/prometheus/cmd/promtool", minutes: 8},
	"sealed-secrets":          {module: "sealed-secrets", pkg: "./cmd/controller", minutes: 2, source: sealedSecretsWithKubeconfig},

	"catalog":           {module: "olm", pkg: OLMModule + "/cmd/catalog", minutes: 3, tags: olmTags},
	"coredns":           {module: "coredns", pkg: "github.com/coredns/coredns", minutes: 5},
	"coredns-previous":  {module: "coredns-previous", pkg: "github.com/coredns/coredns", minutes: 2},
	"cpb":               {module: "olm", pkg: OLMModule + "/util/cpb", minutes: 1, tags: olmTags},
	"grpc_health_probe": {module: "olm", pkg: "github.com/grpc-ecosystem/grpc-health-probe", minutes: 1, tags: olmTags},
	"kube-router":       {module: "kube-router", pkg: "github.com/cloudnativelabs/kube-router/v2/cmd/kube-router", minutes: 2},
	"kube-proxy":        {module: "kubernetes", pkg: "k8s.io/kubernetes/cmd/kube-proxy", minutes: 2, stamps: kubernetesVersion},
	"kube-scheduler":    {module: "kubernetes", pkg: "k8s.io/kubernetes/cmd/kube-scheduler", minutes: 2, stamps: kubernetesVersion},
	"kubelet":           {module: "kubernetes", pkg: "k8s.io/kubernetes/cmd/kubelet", minutes: 2, stamps: kubernetesVersion},
	"olm":               {module: "olm", pkg: OLMModule + "/cmd/olm", minutes: 3, tags: olmTags},
	"operator-sdk":      {module: "operator-sdk", pkg: "github.com/operator-framework/operator-sdk/cmd/operator-sdk", minutes: 4, tags: sdkTags, stamps: sdkVersion},
	"opm":               {module: "olm", pkg: "github.com/operator-framework/operator-registry/cmd/opm", minutes: 3, tags: olmTags},
	"scorecard-test":    {module: "operator-sdk", pkg: "github.com/operator-framework/operator-sdk/images/scorecard-test", minutes: 2, tags: sdkTags, stamps: sdkVersion},
}

func moduleFolder(module string) string {
	return filepath.Join(Root(), "hack", "tools", module)
}

func goToolPath(ctx context.Context, name string) (string, error) {
	tool, known := goTools[name]
	if !known {
		return "", fmt.Errorf("unknown tool %q", name)
	}
	workdir := moduleFolder(tool.module)
	pins, err := os.ReadFile(filepath.Join(workdir, "go.mod"))
	if err != nil {
		return "", err
	}
	dir, err := cached(name, string(pins)+strings.Join(tool.flags(), " "), func(dir string) error {
		announce("Building %s from Go modules. This happens once, and takes up to %d min on two cores.", name, tool.minutes)
		if tool.source != nil {
			workdir = filepath.Join(dir, "source")
			defer os.RemoveAll(workdir)
			if err := tool.source(ctx, workdir); err != nil {
				return err
			}
		}
		args := append([]string{"build", "-o", filepath.Join(dir, name)}, tool.flags()...)
		_, err := run(ctx, workdir, "go", append(args, tool.pkg)...)
		return err
	})
	return filepath.Join(dir, name), err
}

// Source returns the folder of a Go module at the version that a module under hack/tools pins.
func Source(ctx context.Context, toolModule, module string) (string, error) {
	if _, err := run(ctx, moduleFolder(toolModule), "go", "mod", "download", module); err != nil {
		return "", err
	}
	return run(ctx, moduleFolder(toolModule), "go", "list", "-m", "-f", "{{.Dir}}", module)
}

// Build compiles one of this project's own programs, such as ./cmd/manager, to the given path.
func Build(ctx context.Context, pkg, path string) error {
	_, err := run(ctx, Root(), "go", "build", "-o", path, pkg)
	return err
}
