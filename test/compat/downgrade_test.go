//go:build compat

package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/downgrade"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheDowngradeCheckHasTheFirstReleasesOwnCRDs(t *testing.T) {
	released, err := filepath.Glob(filepath.Join(releaseFolder(t, toolbox.FirstRelease), "config", "crd", "bases", "*"))
	require.NoError(t, err)
	require.Len(t, released, 3)
	for _, path := range released {
		want, err := os.ReadFile(path)
		require.NoError(t, err)
		got, err := os.ReadFile(filepath.Join(toolbox.Root(), "internal", "downgrade", "v0.1.0", filepath.Base(path)))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

// blockedBy waits until the check names exactly these, each as "object field".
func blockedBy(t *testing.T, e *fixture.Env, want ...string) {
	t.Helper()
	fixture.Eventually(t, func(c *assert.CollectT) {
		printed, errors, exit := e.Zoperator(t, "", "check-downgrade", "-o", "json")
		var report downgrade.Report
		require.NoError(c, json.Unmarshal([]byte(printed), &report), errors)
		var got []string
		for _, blocker := range report.Blockers {
			got = append(got, strings.TrimSpace(blocker.Object+" "+blocker.Field))
		}
		require.ElementsMatch(c, want, got, printed)
		require.Equal(c, min(len(want), 1), exit)
		require.Equal(c, len(want) == 0, report.Safe)
	})
}

func TestGoingBackIsCalledSafeOnlyOnceNothingNeedsALaterRelease(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	plain := e.Tenant(t, fixture.FullSpec+"members: [{kind: User, name: zoe, role: admin}]")
	blockedBy(t, e)

	x := e.Tenant(t, "networkPolicy: [{allowTrafficFrom: {workloads: [{namespace: {a: b}, pod: {c: d}}]}}]")
	config, home := "UserConfig/"+x.Name, "Namespace/"+x.NS
	blockedBy(t, e, config+" spec.networkPolicy[0].allowTrafficFrom", config+" spec.networkPolicy[0].allowTrafficFrom.workloads")

	x.Edit("networkPolicy: null, namespaces: [{name: dev}]").Ready()
	advised, _, _ := e.Zoperator(t, "", "check-downgrade")
	require.Contains(t, advised, "set each entry's deletionPolicy to Orphan")
	blockedBy(t, e, config+" spec.namespaces", "Namespace/"+x.Further("dev").NS)
	x.Pause().Edit("namespaces: null")
	blockedBy(t, e, "Namespace/"+x.Further("dev").NS)
	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready()
	blockedBy(t, e)
	_, warned, _ := e.Zoperator(t, "", "check-downgrade")
	require.Contains(t, warned, "no member has access to them: "+x.Further("dev").NS)

	x.Edit("members: [{kind: User, name: olga, role: owner}]").Ready()
	blockedBy(t, e, config+" spec.members[0].role", home, "RoleBinding/"+x.NS+"/zoperator-owner")
	x.Edit("members: null").Ready()
	blockedBy(t, e, home)
	e.MustZoperator(t, "uninstall", "--policy", "orphan")
	blockedBy(t, e, home)
	e.MustKubectl(t, "annotate", "--namespace=zoperator-system", "serviceaccount", tenancy.ManagerAccount, v1alpha1.AnnotationUninstall+"-")
	plain.Ready()
	x.Ready()
	x.Space().Patch("metadata: {labels: {" + v1alpha1.LabelGuard + ": null}, annotations: {" + v1alpha1.AnnotationGuarded + ": null}}")
	blockedBy(t, e)

	borrower := e.Tenant(t, "members: [{kind: ServiceAccount, name: ci, namespace: "+x.NS+", role: developer}]")
	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1")
	blockedBy(t, e, config+" spec.quarantine", home, "Namespace/"+x.Further("dev").NS, "UserConfig/"+borrower.Name+" status.warnings")
	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	blockedBy(t, e)

	lender := e.Tenant(t, "")
	bereft := e.Tenant(t, "members: [{kind: ServiceAccount, name: ci, namespace: "+lender.NS+", role: developer}]")
	lender.Delete()
	lender.Space().Goes()
	bereft.Warns(v1alpha1.WarningAccountNamespaceMissing)
	blockedBy(t, e, "UserConfig/"+bereft.Name+" status.warnings")
	bereft.Edit("members: null").Ready()

	profile := e.Profile(t, "default: true, resourceQuota: {secrets: 9}")
	blockedBy(t, e, "TenantProfile/"+profile.Name+" spec.default", home, "Namespace/"+plain.NS, "Namespace/"+borrower.NS, "Namespace/"+bereft.NS)
	profile.Patch("spec: {default: null}")
	blockedBy(t, e)

	f := fleet{all: []*fixture.Tenant{plain, x, borrower, bereft}}
	plain.As("zoe").May("get secrets")
	rights, neverDenied := f.rights(t), plain.As("zoe").KeepsAsking("get secrets", nil)
	e.MustZoperator(t, "uninstall", "--policy", "orphan")
	e.Manager.Stop()
	e.MustKubectl(t, "delete", "--namespace=zoperator-system", "serviceaccount", tenancy.ManagerAccount)
	runRelease(t, e, toolbox.FirstRelease)
	e.Idle(t, len(f.all))
	neverDenied()
	require.Equal(t, rights, f.rights(t))
	plain.Edit("members: null").As("zoe").MayNot("get secrets")
}
