package deletion

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// pendingDeletion returns a tenant in its grace period, and a check that it has been settled by the policy.
func pendingDeletion(t *testing.T, e *fixture.Env) (settled func(policy string)) {
	x := e.Tenant(t, "deletionGracePeriod: 1d")
	dataSurvives := x.KeepData()
	x.Delete()
	x.Goes()
	return func(policy string) {
		if policy == "clean" {
			x.Space().Goes()
			return
		}
		x.Space().Becomes(func(c *assert.CollectT, namespace *unstructured.Unstructured) {
			require.NotContains(c, namespace.GetAnnotations(), v1alpha1.AnnotationDeleteAfter)
		})
		dataSurvives()
	}
}

func (c cell) endsUnder(uninstallPolicy string) {
	c.T.Helper()
	switch {
	case uninstallPolicy == "orphan":
		c.endsAs(fixture.Orphaned)
	case c.policy == fixture.InGracePeriod:
		c.endsAs(fixture.Deleted)
	default:
		c.endsAs(c.policy)
	}
}

func TestDeletingTheCRDFollowsTheUninstallPolicy(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"orphan", "clean"} {
		t.Run(policy, func(t *testing.T) {
			e := fixture.Dedicated(t).RunManager(t, "--uninstall-policy="+policy)
			cells, settled := cells(t, e), pendingDeletion(t, e)
			for _, c := range cells {
				c.switchNow()
			}
			e.MustKubectl(t, "delete", "crd", v1alpha1.UserConfigCRD, "--timeout", fixture.Patience.String())
			for _, c := range cells {
				c.endsUnder(policy)
			}
			settled(policy)
			e.RefusesNoAdmin(t)
			require.False(t, e.Manager.Exited())
		})
	}
}

func TestTheCLIUninstallsWithTheManagerRunningOrDead(t *testing.T) {
	t.Parallel()
	for _, run := range []struct{ policy, manager string }{{"orphan", "running"}, {"clean", "running"}, {"orphan", "dead"}, {"clean", "dead"}} {
		t.Run(run.policy+" "+run.manager, func(t *testing.T) {
			// The manager's own policy is the other one, and must not count.
			e := fixture.Dedicated(t).RunManager(t, "--uninstall-policy="+map[string]string{"orphan": "clean", "clean": "orphan"}[run.policy])
			cells, settled := cells(t, e), pendingDeletion(t, e)
			if run.manager == "dead" {
				e.Manager.Kill()
			}
			for _, c := range cells {
				c.switchNow()
			}
			require.Equal(t, 7, strings.Count(e.MustZoperator(t, "uninstall", "--policy", "clean", "--dry-run"), "DELETE the namespace"))
			_, stderr, exit := e.Zoperator(t, "no\n", "uninstall", "--policy", "clean")
			require.Equal(t, 1, exit)
			require.Contains(t, stderr, "nothing was changed")
			cells[0].dataSurvives()

			_, stderr, exit = e.Zoperator(t, "yes\n", "uninstall", "--policy", run.policy, "--timeout", fixture.Patience.String())
			require.Zero(t, exit, stderr)
			e.RestartManager(t)
			e.Idle(t, 3)
			require.NotContains(t, e.MustKubectl(t, "get", "userconfigs", "-o", "yaml"), v1alpha1.Finalizer)
			var kept *fixture.Tenant
			for _, c := range cells {
				c.endsUnder(run.policy)
				if c.policy == fixture.Orphaned {
					kept = c.Tenant
				}
			}
			settled(run.policy)
			e.RefusesNoAdmin(t)
			require.NoError(t, kept.Space().DryDelete())
			require.Equal(t, v1alpha1.ReasonUninstalled, fixture.ReadyCondition(kept.Status()).Reason)

			// A reinstall brings a new service account.
			e.MustKubectl(t, "delete", "-n", "zoperator-system", "serviceaccount", "zoperator-controller-manager")
			e.MustKubectl(t, "create", "-n", "zoperator-system", "serviceaccount", "zoperator-controller-manager")
			e.RestartManager(t)
			require.NotContains(t, kept.Ready().Space().Get().GetAnnotations(), v1alpha1.AnnotationOrphaned)
		})
	}
}
