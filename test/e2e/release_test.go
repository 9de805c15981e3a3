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

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestThePolledCatalogUpgradesThePreviousReleaseAndDisturbsNoTenant(t *testing.T) {
	removeLeftovers(t)
	o := newOperator(t, unique("operator"))
	o.version, o.settings = shipped.previous, []corev1.EnvVar{policySetting(clean)}
	serveCatalogBy(t, publishCatalog(t, shipped.previous), &operatorsv1alpha1.UpdateStrategy{RegistryPoll: &operatorsv1alpha1.RegistryPoll{RawInterval: "10s"}})
	o.subscription = newSubscription(t, o.namespace, operatorsv1alpha1.SubscriptionSpec{Channel: "stable", Config: &operatorsv1alpha1.SubscriptionConfig{Env: o.settings}})
	o.awaitInstalled(t)
	// While OLM replaces the pod, nobody may hold the lease that tells the version.
	awaitVersion := func(pattern string) {
		eventually(t, "the CLI shows the manager's version", func(c *assert.CollectT) {
			require.Regexp(c, pattern, zoperator(t, "version", "--operator-namespace", o.namespace))
		})
	}
	awaitVersion(`Manager: +` + o.version.Version.String())
	team := newTenant(t, "team", teamSpec+`resourceQuota: {pods: 5}
serviceAccounts: [{name: app}]
policy: {serviceTypes: [ClusterIP]}
members: [{kind: User, name: lead, role: owner}]`)
	owned := newTenant(t, "owned", "ownerReferences: true")
	awaitTeams(t, team)
	awaitReady(t, owned)
	deployed := append(deploy(t, team, nil), deploy(t, owned, tolerateAll)...)
	works := []work{startWork(t, team), startWork(t, owned)}
	askers := []func() error{keepAsking(t, team), keepAsking(t, owned)}
	pods := deployed.awaitRunning(t, nil)

	replaced := o.csv()
	publishCatalog(t, shipped.current)
	o.version = shipped.current
	o.awaitInstalled(t)
	awaitGone(t, replaced)
	awaitFullPass(t, team)
	awaitVersion(fmt.Sprintf(`Manager: +%s \(revision %s`, o.version.Version, revision))

	awaitTeams(t, team)
	deployed.requireUndisturbedAndReplaceable(t, pods)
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

func TestTheSDKUpgradesThePreviousReleaseAndTheCatalogLeadsBack(t *testing.T) {
	o := runBundleOf(t, shipped.previous, orphan)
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
	kubectl(t, fixture.DeletePoliciesToGoBack...)
	kubectl(t, "delete", "namespace", v1alpha1.DirectoryNamespace, "--ignore-not-found", "--wait=false")
	back := newOperator(t, unique("operator"))
	back.version = shipped.previous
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
	awaitGone(t, namespaceNamed(v1alpha1.DirectoryNamespace))
	awaitFullPass(t, team)
	require.NoError(t, stopAsking())
	working.requireUndisturbed(t)
}
