//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/controllers/olm"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	orphan = uninstall.Orphan
	clean  = uninstall.Clean
)

// operator is one installation. Whatever is left of it goes with the test.
type operator struct {
	namespace    string
	subscription *operatorsv1alpha1.Subscription
	settings     []corev1.EnvVar
	version      version
}

func newOperator(t *testing.T, namespace string) *operator {
	t.Helper()
	o := &operator{namespace: newNamespace(t, namespace), version: shipped.current}
	t.Cleanup(func() {
		showOnFailure(t, o.namespace)
		o.uninstallWithCLI(t, orphan)
		if o.subscription != nil {
			o.deleteFromOLM(t, metav1.DeletePropagationBackground)
		}
	})
	return o
}

// subscribe installs the operator from the catalog's stable channel.
func subscribe(t *testing.T, policy uninstall.Policy) *operator {
	t.Helper()
	return subscribeWith(t, policySetting(policy))
}

func policySetting(policy uninstall.Policy) corev1.EnvVar {
	return corev1.EnvVar{Name: "ZOPERATOR_UNINSTALL_POLICY", Value: string(policy)}
}

func subscribeWith(t *testing.T, settings ...corev1.EnvVar) *operator {
	t.Helper()
	o := newOperator(t, unique("operator"))
	o.settings = settings
	serveCatalog(t, shipped.current.catalog)
	o.subscription = newSubscription(t, o.namespace, operatorsv1alpha1.SubscriptionSpec{
		Channel: "stable", Config: &operatorsv1alpha1.SubscriptionConfig{Env: settings},
	})
	o.awaitInstalled(t)
	return o
}

func newSubscription(t *testing.T, namespace string, spec operatorsv1alpha1.SubscriptionSpec) *operatorsv1alpha1.Subscription {
	t.Helper()
	named := metav1.ObjectMeta{Namespace: namespace, Name: olm.Package}
	create(t, &operatorsv1.OperatorGroup{ObjectMeta: named})
	spec.Package, spec.CatalogSource, spec.CatalogSourceNamespace = olm.Package, catalogName, olmNamespace
	subscription := &operatorsv1alpha1.Subscription{ObjectMeta: named, Spec: &spec}
	create(t, subscription)
	return subscription
}

// runBundle installs the operator with the SDK, and then sets any policy but the default in the Subscription that it made.
func runBundle(t *testing.T, policy uninstall.Policy) *operator {
	t.Helper()
	return runBundleOf(t, shipped.current, policy)
}

func runBundleOf(t *testing.T, release version, policy uninstall.Policy) *operator {
	t.Helper()
	o := newOperator(t, unique("operator"))
	o.version = release
	// The init container of the SDK's own catalog pod does not pass "restricted".
	patch(t, namespaceNamed(o.namespace), `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"baseline"}}}`)
	run(t, toolPath(t, "operator-sdk"), "run", "bundle", o.version.bundle, "--namespace", o.namespace, "--timeout", patience.String(),
		"--index-image", shipped.opm, "--decompression-image", shipped.shell, fmt.Sprint("--use-http=", registry.PlainHTTP()))
	var subscriptions operatorsv1alpha1.SubscriptionList
	require.NoError(t, cluster.Client.List(t.Context(), &subscriptions, client.InNamespace(o.namespace)))
	require.Len(t, subscriptions.Items, 1)
	o.subscription = &subscriptions.Items[0]
	if policy != orphan {
		o.settings = []corev1.EnvVar{policySetting(policy)}
		patch(t, o.subscription, fmt.Sprintf(`{"spec":{"config":{"env":[{"name":%q,"value":%q}]}}}`, o.settings[0].Name, policy))
	}
	o.awaitInstalled(t)
	return o
}

func (o *operator) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: o.namespace, Name: name}
}

func (o *operator) csv() *operatorsv1alpha1.ClusterServiceVersion {
	return &operatorsv1alpha1.ClusterServiceVersion{ObjectMeta: o.named(o.version.CSVName())}
}

func (o *operator) pods(t require.TestingT) []corev1.Pod {
	var pods corev1.PodList
	require.NoError(t, cluster.Client.List(context.Background(), &pods, client.InNamespace(o.namespace), client.MatchingLabels{"control-plane": "controller-manager"}))
	return pods.Items
}

func (o *operator) onlyPod(t require.TestingT) *corev1.Pod {
	pods := o.pods(t)
	require.Equal(t, 1, len(pods), "the number of manager pods")
	return &pods[0]
}

func (o *operator) awaitInstalled(t *testing.T) {
	t.Helper()
	eventually(t, o.version.CSVName()+" has succeeded, with its hook in place", func(c *assert.CollectT) {
		csv := o.csv()
		reload(c, csv)
		require.Equal(c, operatorsv1alpha1.CSVPhaseSucceeded, csv.Status.Phase, csv.Status.Message)
		require.Contains(c, csv.Finalizers, olm.Finalizer)
		manager := o.onlyPod(c).Spec.Containers[0]
		require.Equal(c, o.version.manager, manager.Image)
		require.Subset(c, manager.Env, o.settings)

		// OLM repeats an unfinished plan's steps, which would put back what an early uninstall removes. It also
		// does so once more from its cache after the plan is complete, and only its log shows when that is over.
		log, err := cluster.Kubectl(t.Context(), "", "logs", "--namespace", olmNamespace, "deployment/catalog-operator")
		require.NoError(c, err)
		var plans operatorsv1alpha1.InstallPlanList
		require.NoError(c, cluster.Client.List(t.Context(), &plans, client.InNamespace(o.namespace)))
		for _, plan := range plans.Items {
			if !plan.Spec.Approved {
				continue
			}
			require.Equal(c, operatorsv1alpha1.InstallPlanPhaseComplete, plan.Status.Phase, plan.Name)
			require.True(c, strings.Contains(log, fmt.Sprintf("ip=%s namespace=%s phase=Complete", plan.Name, o.namespace)), "OLM is still at work on %s", plan.Name)
		}
	})
}

func (o *operator) awaitUpgradeable(t *testing.T, status metav1.ConditionStatus) {
	t.Helper()
	eventually(t, "OLM has Upgradeable="+string(status), func(c *assert.CollectT) {
		condition := &operatorsv2.OperatorCondition{ObjectMeta: o.named(o.version.CSVName())}
		reload(c, condition)
		require.True(c, meta.IsStatusConditionPresentAndEqual(condition.Status.Conditions, operatorsv2.Upgradeable, status), "%+v", condition.Status)
	})
}

// deleteFromOLM deletes the Subscription and the CSV, and waits until the manager is gone.
func (o *operator) deleteFromOLM(t *testing.T, propagation metav1.DeletionPropagation) {
	t.Helper()
	remove(t, o.subscription, client.PropagationPolicy(propagation))
	remove(t, o.csv(), client.PropagationPolicy(propagation))
	o.awaitNothingLeft(t)
}

func (o *operator) uninstallWithCLI(t *testing.T, policy uninstall.Policy) {
	t.Helper()
	zoperator(t, "uninstall", "--policy", string(policy), "--yes", "--operator-namespace", o.namespace)
}

func zoperator(t *testing.T, args ...string) string {
	t.Helper()
	cli, err := harness.Program(context.Background(), "zoperator")
	require.NoError(t, err)
	return run(t, cli, args...)
}

// removeLeftovers deletes what earlier tests' installations have left on purpose, so that the cluster is as new.
func removeLeftovers(t *testing.T) {
	t.Helper()
	kubectl(t, "delete", "--ignore-not-found", "--kustomize", filepath.Join(toolbox.Root(), "config", "crd"))
	kubectl(t, "delete", "--ignore-not-found", "--kustomize", filepath.Join(toolbox.Root(), "config", "tenant-roles"))
	kubectl(t, "delete", "--ignore-not-found", "clusterrole", "zoperator-metrics-reader")
}

// awaitNothingLeft expects no CSV, no pod, no account, no right for an account of that name, and no admission policy that refuses an admin.
func (o *operator) awaitNothingLeft(t *testing.T) {
	t.Helper()
	awaitGone(t, o.csv(),
		&appsv1.Deployment{ObjectMeta: o.named(olm.DeploymentName)},
		&corev1.ServiceAccount{ObjectMeta: o.named(tenancy.ManagerAccount)})
	account := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: o.namespace, Name: tenancy.ManagerAccount}
	manager, err := cluster.As(serviceaccount.MakeUsername(account.Namespace, account.Name))
	require.NoError(t, err)
	eventually(t, "the manager has no pod and no right", func(c *assert.CollectT) {
		ctx := context.Background()
		var clusterWide rbacv1.ClusterRoleBindingList
		var namespaced rbacv1.RoleBindingList
		require.NoError(c, cluster.Client.List(ctx, &clusterWide))
		require.NoError(c, cluster.Client.List(ctx, &namespaced))
		for _, binding := range clusterWide.Items {
			require.NotContains(c, binding.Subjects, account, binding.Name)
		}
		for _, binding := range namespaced.Items {
			require.NotContains(c, binding.Subjects, account, binding.Name)
		}
		allowed, err := manager.Can(ctx, "delete namespaces", "")
		require.NoError(c, err)
		require.False(c, allowed)
		require.Zero(c, len(o.pods(c)), "the number of manager pods")
	})
	require.NotRegexp(t, "zoperator-(deletion|profiles|quarantine-lift)", kubectl(t, "get", "validatingadmissionpolicies,validatingadmissionpolicybindings", "--output=name"))
}
