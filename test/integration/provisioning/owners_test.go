package provisioning

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func ownsChildren(x *fixture.Tenant, owned bool) {
	x.T.Helper()
	owner := x.Get()
	require.Empty(x.T, x.Space().Get().GetOwnerReferences())
	for _, ref := range fixture.FullSpecObjects {
		x.Child(ref).Becomes(func(c *assert.CollectT, child *unstructured.Unstructured) {
			require.Equal(c, owned && child.GetKind() != "NetworkPolicy", metav1.IsControlledBy(child, owner), ref)
		})
	}
}

func TestOwnerReferencesSwitchInPlace(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec).Annotate(fixture.TrackingID, "app:UserConfig/x")
	quota := x.Child("ResourceQuota/zoperator")
	uid := quota.Get().GetUID()
	tracked := fixture.ShownAndKeptByArgoCD
	ownsChildren(x, false)

	ownsChildren(x.Edit("ownerReferences: true").Ready(), true)
	require.True(t, tracked(x.Space()) && tracked(x.Child("NetworkPolicy/zoperator")) && !tracked(quota))

	for _, outliving := range []string{"deletionPolicy: Orphan", "deletionPolicy: null, deletionGracePeriod: 1h"} {
		ownsChildren(x.Edit(outliving).Ready(), false)
		require.True(t, tracked(quota))
	}

	x.Space().Patch(`metadata: {annotations: {` + fixture.SyncOptions + `: Delete=true}}`)
	x.Space().Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.True(c, fixture.KeptByArgoCD(found))
	})

	ownsChildren(x.Edit("ownerReferences: false, deletionGracePeriod: null").Ready(), false)
	for _, target := range []fixture.Object{x.Space(), quota} {
		require.NotContains(t, fixture.Field(target.Get(), "metadata.annotations"), "argocd")
	}
	require.Equal(t, uid, quota.Get().GetUID())
}

func TestANamespaceThatArgoCDManagesItselfKeepsItsTrackingID(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "").Annotate(fixture.TrackingID, "tenants:UserConfig/x")
	x.Space().Patch(`metadata: {annotations: {` + fixture.TrackingID + `: "infra:Namespace/x"}}`)
	for _, edit := range []string{"ownerReferences: true", "ownerReferences: false"} {
		require.Equal(t, "infra:Namespace/x", x.Edit(edit).Ready().Space().Get().GetAnnotations()[fixture.TrackingID])
	}
}

func TestAnObjectWithSyncOptionsOfItsOwnIsNotTracked(t *testing.T) {
	e := fixture.Shared(t)
	declared, foreign := e.Tenant(t, "namespace: {annotations: {"+fixture.SyncOptions+": Validate=false}}"), e.Tenant(t, "")
	foreign.Space().Patch(`metadata: {annotations: {` + fixture.SyncOptions + `: Validate=false}}`)
	for _, x := range []*fixture.Tenant{declared, foreign} {
		annotations := x.Annotate(fixture.TrackingID, "tenants:UserConfig/x").Edit("ownerReferences: true").Ready().Space().Get().GetAnnotations()
		require.Equal(t, "Validate=false", annotations[fixture.SyncOptions])
		require.NotContains(t, annotations, fixture.TrackingID)
	}
}

func TestTheManagersFlagsReachEveryTenantThatDoesNotOverrideThem(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	follows, refuses := e.Tenant(t, fixture.FullSpec), e.Tenant(t, fixture.FullSpec+"ownerReferences: false\nmembers: [{kind: User, name: guest, role: viewer}]")

	e.Manager.Kill()
	e.RunManager(t, "--owner-references", "--username-prefix=oidc:").Idle(t, 2)
	ownsChildren(follows, true)
	ownsChildren(refuses, false)
	follows.As("oidc:" + follows.Name).May("list pods")
	follows.User().MayNot("list pods")
	refuses.As("guest").May("list pods")

	e.Manager.Kill()
	e.RunManager(t)
	ownsChildren(follows, false)
}
