//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/render"
)

func TestUpgradeFollowsTheChannelAndDisturbsNoTenant(t *testing.T) {
	o := subscribeWith(t, policySetting(clean), usernamePrefix)
	team := newTenant(t, "team", "{resourceQuota: {pods: 5}, serviceAccounts: [{name: app}], permissions: {resources: [{resource: secret, level: R}]}}")
	awaitReady(t, team)
	working := startWork(t, prefixed(team))

	failing := newTenant(t, "failing", "namespace: {name: "+newNamespace(t, unique("taken"))+"}")
	eventually(t, "one tenant is failing", func(c *assert.CollectT) {
		reload(c, failing)
		require.Equal(c, v1alpha1.StateError, failing.Status.State)
	})
	o.awaitUpgradeable(t, metav1.ConditionTrue)

	serveCatalog(t, shipped.next.catalog)
	awaitOfferOnFast(t, shipped.next)
	reload(t, o.subscription)
	require.Equal(t, shipped.current.CSVName(), o.subscription.Status.CurrentCSV)
	require.EqualValues(t, operatorsv1alpha1.SubscriptionStateAtLatest, o.subscription.Status.State)

	eventually(t, "the quota has counted the pod", func(c *assert.CollectT) {
		quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: team.NamespaceName(), Name: render.GuardrailName}}
		reload(c, quota)
		require.EqualValues(c, 1, quota.Status.Used.Pods().Value())
	})
	before, stopAsking := resourceVersions(t, team), keepAsking(t, prefixed(team))
	replaced := o.csv()
	patch(t, o.subscription, `{"spec":{"channel":"fast"}}`)
	o.version = shipped.next
	o.awaitInstalled(t)
	awaitGone(t, replaced)
	require.Equal(t, before, resourceVersions(t, team))

	awaitFullPass(t, team)
	after := resourceVersions(t, team)
	for _, repaired := range []string{"ServiceAccount/app", "UserConfig/" + team.Name} {
		after[repaired] = before[repaired]
	}
	require.Equal(t, before, after)
	require.NoError(t, stopAsking())
	working.requireUndisturbed(t)

	// The hook has come through the upgrade too.
	o.deleteFromOLM(t, metav1.DeletePropagationForeground)
	requireNoFinalizers(t)
	awaitGone(t, namespaceNamed(team.NamespaceName()))
	foreign := namespaceNamed(failing.NamespaceName())
	reload(t, foreign)
	require.Nil(t, foreign.DeletionTimestamp)
}

// awaitFullPass deletes the tenant's account "app", whose repair proves that the running manager has been over the tenant.
func awaitFullPass(t *testing.T, tenant *v1alpha1.UserConfig) {
	t.Helper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: tenant.NamespaceName(), Name: "app"}}
	remove(t, account)
	eventually(t, "the manager repairs the tenant", func(c *assert.CollectT) { reload(c, account) })
}

// awaitOfferOnFast shows that OLM resolves against a new catalog, through a Subscription that is never approved.
func awaitOfferOnFast(t *testing.T, offered version) {
	t.Helper()
	witness := newSubscription(t, newNamespace(t, unique("witness")), operatorsv1alpha1.SubscriptionSpec{
		Channel: "fast", InstallPlanApproval: operatorsv1alpha1.ApprovalManual,
	})
	eventually(t, "fast offers "+offered.CSVName(), func(c *assert.CollectT) {
		reload(c, witness)
		require.Equal(c, offered.CSVName(), witness.Status.CurrentCSV)
	})
	remove(t, witness)
}

// resourceVersions covers the UserConfig and every object in its status. Any write changes one.
func resourceVersions(t *testing.T, tenant *v1alpha1.UserConfig) map[string]string {
	t.Helper()
	reload(t, tenant)
	require.NotEmpty(t, tenant.Status.Resources)
	versions := map[string]string{"UserConfig/" + tenant.Name: tenant.ResourceVersion}
	for _, resource := range tenant.Status.Resources {
		object := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: resource.APIVersion, Kind: resource.Kind}}
		require.NoError(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: tenant.NamespaceName(), Name: resource.Name}, object))
		versions[resource.Kind+"/"+resource.Name] = object.ResourceVersion
	}
	return versions
}

// keepAsking checks the user's access to the tenant's present namespaces until the returned function is called, which reports the first denial.
func keepAsking(t *testing.T, tenant *v1alpha1.UserConfig) func() error {
	tenant = tenant.DeepCopy()
	stopped, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	outcome := make(chan error, 1)
	go func() {
		for range time.Tick(50 * time.Millisecond) {
			allowed, err := userCan(t.Context(), tenant, "create deployments.apps")
			if !allowed {
				err = errors.Join(err, fmt.Errorf("the user was denied at %s", time.Now()))
			}
			if err != nil || stopped.Err() != nil {
				outcome <- err
				return
			}
		}
	}()
	return func() error {
		stop()
		return <-outcome
	}
}
