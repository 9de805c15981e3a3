package toolbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// builtKubernetes is the version that hack/tools/kubernetes pins.
const builtKubernetes = "1.37.2"

var controlPlane = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl"}

// controlPlanePath takes all of the control plane from one source, so that its versions agree.
func controlPlanePath(ctx context.Context, name string) (string, error) {
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	missing := func(program string) bool { return !exists(filepath.Join(assets, program)) }
	switch version := os.Getenv("KUBERNETES_VERSION"); {
	case version == builtKubernetes:
		return goToolPath(ctx, name)
	case version != "" && !hasMicromamba():
		return "", fmt.Errorf("the control plane %s comes from conda-forge: install micromamba, and put it on the PATH", version)
	case version != "":
		return condaPath(ctx, name, "kubernetes-server="+version, "kubernetes-client="+version, "etcd=3.4.16")
	case assets != "" && !slices.ContainsFunc(controlPlane, missing):
		return filepath.Abs(filepath.Join(assets, name))
	case hasMicromamba():
		return condaPath(ctx, name, "kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd=3.4.16")
	default:
		return goToolPath(ctx, name)
	}
}

// nodePath gives the programs that a cluster with real pods needs beside the control plane.
func nodePath(ctx context.Context, name string) (string, error) {
	if hasMicromamba() {
		return condaPath(ctx, name, "kubernetes-server=1.34.3", "kubernetes-node=1.34.3")
	}
	return goToolPath(ctx, name)
}

func hasMicromamba() bool {
	_, err := exec.LookPath("micromamba")
	return err == nil
}

func condaPath(ctx context.Context, name string, packages ...string) (string, error) {
	list := strings.Join(packages, " ")
	dir, err := cached("conda", list, func(dir string) error {
		announce("Installing %s from conda-forge. This happens once, and takes up to a minute.", list)
		args := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
		_, err := run(ctx, "", "micromamba", append(args, packages...)...)
		return err
	})
	return filepath.Join(dir, "bin", name), err
}
