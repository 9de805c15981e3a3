//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/olm"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
)

// route is one way in and out, for a given uninstall policy.
type route struct {
	install   func(*testing.T, uninstall.Policy) *operator
	uninstall func(*testing.T, *operator, uninstall.Policy)
}

func TestUninstallWithTheSDK(t *testing.T) {
	orphanThenClean(t, route{runBundle, func(t *testing.T, o *operator, _ uninstall.Policy) {
		run(t, toolPath(t, "operator-sdk"), "cleanup", olm.Package, "--namespace", o.namespace, "--timeout", patience.String())
	}})
}

// The console deletes in the foreground, which takes the CSV's dependents without waiting for any finalizer.
func TestUninstallAsTheConsoleDoes(t *testing.T) {
	orphanThenClean(t, route{subscribe, func(t *testing.T, o *operator, _ uninstall.Policy) {
		o.deleteFromOLM(t, metav1.DeletePropagationForeground)
	}})
}

// OLM drops the second owner whenever it rewrites the Deployment, so the pod may be told to stop as the uninstall begins.
func TestUninstallFinishesWhileThePodIsStopping(t *testing.T) {
	o := subscribe(t, clean)
	team := newTenant(t, "team", teamSpec)
	awaitTeams(t, team)
	csv := o.csv()
	reload(t, csv)
	patch(t, &appsv1.Deployment{ObjectMeta: o.named(olm.DeploymentName)}, fmt.Sprintf(
		`{"metadata":{"ownerReferences":[{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","name":%q,"uid":%q}]}}`, csv.Name, csv.UID))
	o.deleteFromOLM(t, metav1.DeletePropagationForeground)
	awaitTenantsGone(t, team)
}

func TestUninstallWithTheCLIOverridesTheSubscription(t *testing.T) {
	opposite := map[uninstall.Policy]uninstall.Policy{orphan: clean, clean: orphan}
	orphanThenClean(t, route{
		func(t *testing.T, policy uninstall.Policy) *operator {
			return subscribe(t, opposite[policy])
		},
		func(t *testing.T, o *operator, policy uninstall.Policy) {
			o.awaitUpgradeable(t, metav1.ConditionTrue)
			o.uninstallWithCLI(t, policy)
			o.awaitUpgradeable(t, metav1.ConditionFalse)
			o.deleteFromOLM(t, metav1.DeletePropagationBackground)
		},
	})
}

func TestUndeployWithoutOLM(t *testing.T) {
	kubectlVariable := "KUBECTL=" + toolPath(t, "kubectl")
	orphanThenClean(t, route{
		func(t *testing.T, _ uninstall.Policy) *operator {
			o := newOperator(t, tenancy.DefaultOperatorNamespace)
			run(t, "make", "deploy", "IMG="+o.version.manager, kubectlVariable)
			return o
		},
		func(t *testing.T, _ *operator, policy uninstall.Policy) {
			run(t, "make", "undeploy", "POLICY="+string(policy), "ARGS=--yes", kubectlVariable)
		},
	})
}

// orphanThenClean follows tenants through an uninstall with orphan, a reinstall, and an uninstall with clean.
// Each has a home, a further and a requested namespace.
func orphanThenClean(t *testing.T, way route) {
	first := way.install(t, orphan)
	team := newTenant(t, "team", teamSpec+"ownerReferences: true")
	keeper := newTenant(t, "keeper", teamSpec+"deletionPolicy: Orphan")
	awaitTeams(t, team, keeper)
	working, kept := startWork(t, team), startWork(t, keeper)

	way.uninstall(t, first, orphan)
	first.awaitNothingLeft(t)
	requireNoFinalizers(t)
	working.requireUndisturbed(t)
	kept.requireUndisturbed(t)

	second := way.install(t, clean)
	apply(t, team)
	apply(t, keeper)
	leaver := newTenant(t, "leaver", teamSpec+"deletionGracePeriod: 72h")
	awaitTeams(t, team, keeper, leaver)
	working.requireUndisturbed(t)
	remove(t, leaver)
	awaitGone(t, leaver)

	way.uninstall(t, second, clean)
	second.awaitNothingLeft(t)
	requireNoFinalizers(t)
	awaitTenantsGone(t, team, leaver)
	kept.requireUndisturbed(t)
}

func requireNoFinalizers(t *testing.T) {
	t.Helper()
	var tenants v1alpha1.UserConfigList
	if err := cluster.Client.List(t.Context(), &tenants); !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
		require.NoError(t, err)
	}
	for _, tenant := range tenants.Items {
		assert.NotContains(t, tenant.Finalizers, v1alpha1.Finalizer, tenant.Name)
	}
}

// work is a running pod in each of a tenant's namespaces, with a file that exists nowhere else.
type work struct {
	tenant *v1alpha1.UserConfig
	pods   []*corev1.Pod
	data   string
}

func startWork(t *testing.T, tenant *v1alpha1.UserConfig) work {
	t.Helper()
	w := work{tenant: tenant, data: unique("data")}
	for _, namespace := range namespacesOf(tenant) {
		w.pods = append(w.pods, startPod(t, namespace, "app"))
	}
	awaitPods(t, w.pods...)
	for _, pod := range w.pods {
		_, err := inPod(t.Context(), pod, "printf "+w.data+" >/tmp/data")
		require.NoError(t, err)
	}
	return w
}

func (w work) requireUndisturbed(t *testing.T) {
	t.Helper()
	for _, pod := range w.pods {
		namespace := namespaceNamed(pod.Namespace)
		reload(t, namespace)
		require.Nil(t, namespace.DeletionTimestamp, "%s is being deleted", namespace.Name)
		data, err := inPod(t.Context(), pod, "cat /tmp/data")
		require.NoError(t, err)
		require.Equal(t, w.data, data)
		now := pod.DeepCopy()
		reload(t, now)
		require.Equal(t, pod.UID, now.UID)
		require.Zero(t, now.Status.ContainerStatuses[0].RestartCount)
	}
	allowed, err := userCan(t.Context(), w.tenant, "create deployments.apps")
	require.NoError(t, err)
	require.True(t, allowed, "the user of %s has lost its access", w.tenant.Name)
}
