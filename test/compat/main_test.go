//go:build compat

// Package compat tests this tree against the earlier releases, and against the real Argo CD, Flux, Helm and Capsule.
package compat

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }

func releaseFolder(t *testing.T, commit string) string {
	dir, err := toolbox.Release(t.Context(), commit)
	require.NoError(t, err)
	return dir
}

// runRelease installs an earlier release's manifests in place of this one's, and starts its manager.
func runRelease(t *testing.T, e *fixture.Env, commit string, flags ...string) {
	e.MustKubectl(t, "delete", "validatingadmissionpolicies,validatingadmissionpolicybindings", "--all")
	installRelease(t, e, commit, flags...)
}

// installRelease leaves the admission policies that the cluster has.
func installRelease(t *testing.T, e *fixture.Env, commit string, flags ...string) {
	dir := releaseFolder(t, commit)
	require.NoError(t, e.Install(t.Context(), "--kustomize", filepath.Join(dir, "config", "default")))
	manager, err := e.LaunchManagerAt(t.Context(), filepath.Join(dir, "bin", "manager"), e.Proxy, flags...)
	require.NoError(t, err)
	e.Manager, e.Flags = manager, flags
	require.NoError(t, manager.WaitUntilReady(t.Context()))
}

// upgrade does what make deploy does, with the same flags.
func upgrade(t *testing.T, e *fixture.Env) {
	require.NoError(t, e.Install(t.Context(), "--kustomize", filepath.Join(toolbox.Root(), "config", "default")))
	e.Manager.Stop()
	e.RunManager(t, e.Flags...)
}
