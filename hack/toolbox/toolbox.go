// Package toolbox fetches and builds the pinned programs that the Makefile,
// the tests and the demo run, and keeps them in a cache outside the checkout.
package toolbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Path returns the path of the named program, fetching it first if need be.
func Path(ctx context.Context, name string) (string, error) {
	switch name {
	case "etcd", "kube-apiserver", "kube-controller-manager", "kubectl":
		return controlPlanePath(ctx, name)
	case "etcd-recent": // The packaged one is too old for streaming lists.
		return goToolPath(ctx, "etcd")
	case "kubelet", "kube-proxy", "kube-scheduler":
		return nodePath(ctx, name)
	case "argocd", "redis-server":
		return onlyFromConda(ctx, name, "argocd-cli=3.4.3", "redis-server")
	case "helm":
		return onlyFromConda(ctx, name, "kubernetes-helm=4.2.0")
	case "vault":
		return vaultPath(ctx)
	case "promtool":
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return goToolPath(ctx, name)
}

func onlyFromConda(ctx context.Context, name string, packages ...string) (string, error) {
	if !hasMicromamba() {
		return "", fmt.Errorf("%s comes from conda-forge: install micromamba, and put it on the PATH", name)
	}
	return condaPath(ctx, name, packages...)
}

// Root returns the top folder of the checkout.
func Root() string {
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if exists(filepath.Join(dir, "PROJECT")) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	panic("run this from inside a zoperator checkout")
}

// cached returns a folder that fill has filled for this key, once, however
// many processes ask at the same time.
func cached(name, key string, fill func(dir string) error) (string, error) {
	base := os.Getenv("ZOPERATOR_CACHE")
	if base == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("set ZOPERATOR_CACHE to a folder for tools: %w", err)
		}
		base = filepath.Join(user, "zoperator")
	}
	sum := sha256.Sum256([]byte(key))
	dir, err := filepath.Abs(filepath.Join(base, fmt.Sprintf("%s-%x", name, sum[:6])))
	if err != nil {
		return "", err
	}
	done := filepath.Join(dir, ".complete")
	if exists(done) {
		return dir, nil
	}
	if err := os.MkdirAll(base, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Create(dir + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if exists(done) {
		return dir, nil
	}
	if err := errors.Join(os.RemoveAll(dir), fill(dir)); err != nil {
		return "", fmt.Errorf("getting %s: %w", name, err)
	}
	return dir, os.WriteFile(done, nil, 0o644)
}

// Run runs one of the pinned programs in a folder, and returns its output.
func Run(ctx context.Context, dir, name string, args ...string) (string, error) {
	path, err := Path(ctx, name)
	if err != nil {
		return "", err
	}
	return run(ctx, dir, path, args...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func announce(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "==> "+format+"\n", args...)
}

// run returns a program's output, and its diagnostics only if it fails.
func run(ctx context.Context, dir, program string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s%s", program, strings.Join(args, " "), err, &stdout, &stderr)
	}
	return strings.TrimSpace(stdout.String()), nil
}
