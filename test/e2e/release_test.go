//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestThePolledCatalogUpgradesTheFirstReleaseAndDisturbsNoTenant(t *testing.T) {
	removeLeftovers(t)
	o := newOperator(t, unique("operator"))
	o.version, o.settings = shipped.first, []corev1.EnvVar{policySetting(clean)}
	serveCatalogBy(t, publishCatalog(t, shipped.first), &operatorsv1alpha1.UpdateStrategy{RegistryPoll: &operatorsv1alpha1.RegistryPoll{RawInterval: "10s"}})
	o.subscription = newSubscription(t, o.namespace, operatorsv1alpha1.SubscriptionSpec{Channel: "stable", Config: &operatorsv1alpha1.SubscriptionConfig{Env: o.settings}})
	o.awaitInstalled(t)
	// While OLM replaces the pod, nobody may hold the lease that tells the version.
	awaitVersion := func(pattern string) {
		eventually(t, "the CLI shows the manager's version", func(c *assert.CollectT) {
			require.Regexp(c, pattern, zoperator(t, "version", "--operator-namespace", o.namespace))
		})
	}
	awaitVersion("older than 0.2.0")
	team := newTenant(t, "team", "{resourceQuota: {pods: 5}, serviceAccounts: [{name: app}]}")
	owned := newTenant(t, "owned", "ownerReferences: true")
	awaitReady(t, team, owned)
	works := []work{startWork(t, team), startWork(t, owned)}
	askers := []func() error{keepAsking(t, team), keepAsking(t, owned)}

	replaced := o.csv()
	publishCatalog(t, shipped.current)
	o.version = shipped.current
	o.awaitInstalled(t)
	awaitGone(t, replaced)
	awaitFullPass(t, team)
	awaitVersion(fmt.Sprintf(`Manager: +%s \(revision %s`, o.version.Version, revision))

	patch(t, team, `{"spec": {"namespaces": [{"name": "dev"}], "selfService": {"maxNamespaces": 1}, "policy": {"serviceTypes": ["ClusterIP"]},
		"members": [{"kind": "User", "name": "lead", "role": "owner"}]}}`)
	awaitTeams(t, team)
	asOwner := func(args ...string) error {
		_, err := cluster.Kubectl(t.Context(), "", append(args, "--as=lead", "--namespace", team.DerivedNamespace("dev"))...)
		return err
	}
	require.NoError(t, asOwner("create", "role", "reader", "--verb=get", "--resource=pods"))
	require.ErrorContains(t, asOwner("delete", "networkpolicy", "zoperator"), "zoperator-guard")
	require.ErrorContains(t, asOwner("create", "service", "nodeport", "web", "--tcp=80"), "NodePort")

	for i := range works {
		require.NoError(t, askers[i]())
		works[i].requireUndisturbed(t)
	}
}

func TestTheSDKUpgradesTheFirstReleaseAndTheCatalogLeadsBack(t *testing.T) {
	o := runBundleOf(t, shipped.first, orphan)
	team := newTenant(t, "team", "serviceAccounts: [{name: app}]")
	awaitReady(t, team)
	working, stopAsking := startWork(t, team), keepAsking(t, team)

	replaced := o.csv()
	o.version = shipped.current
	run(t, toolPath(t, "operator-sdk"), "run", "bundle-upgrade", o.version.bundle, "--namespace", o.namespace, "--timeout", patience.String(),
		fmt.Sprint("--use-http=", registry.PlainHTTP()))
	o.awaitInstalled(t)
	awaitGone(t, replaced)
	awaitFullPass(t, team)

	require.Contains(t, zoperator(t, "check-downgrade"), "It is safe")
	o.uninstallWithCLI(t, orphan)
	o.deleteFromOLM(t, metav1.DeletePropagationBackground)
	back := newOperator(t, unique("operator"))
	back.version = shipped.first
	serveCatalog(t, shipped.current.catalog)
	back.subscription = newSubscription(t, back.namespace, operatorsv1alpha1.SubscriptionSpec{
		Channel: "stable", StartingCSV: back.version.CSVName(), InstallPlanApproval: operatorsv1alpha1.ApprovalManual,
	})
	eventually(t, "OLM asks for approval", func(c *assert.CollectT) {
		reload(c, back.subscription)
		require.NotNil(c, back.subscription.Status.InstallPlanRef)
	})
	patch(t, &operatorsv1alpha1.InstallPlan{ObjectMeta: back.named(back.subscription.Status.InstallPlanRef.Name)}, `{"spec": {"approved": true}}`)
	back.awaitInstalled(t)
	awaitFullPass(t, team)
	require.NoError(t, stopAsking())
	working.requireUndisturbed(t)
}
