package deletion

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const leaverAndStayer = "members: [{kind: User, name: leaver, role: admin}, {kind: User, name: stayer, role: admin}]\n"
const stayerAlone = "members: [{kind: User, name: stayer, role: admin}]"

var inForeground = client.PropagationPolicy(metav1.DeletePropagationForeground)

func TestAPausedTenantThatIsOrphanedKeepsItsObjectsAndLosesRemovedMembers(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t, "--owner-references")
	spec := fixture.FullSpec + leaverAndStayer + e.Addon(t, fixture.ConfigOnly).At("v1", "")
	watched, unwatched := e.Tenant(t, spec).Pause(), e.Tenant(t, spec).Pause()
	configMap, quota := watched.OnlyConfigMap().Name, watched.Child("ResourceQuota/zoperator").Get().GetUID()

	watched.Edit("deletionPolicy: Orphan, " + stayerAlone).Revisit().Delete(inForeground)
	watched.Goes()
	require.Equal(t, quota, watched.Child("ResourceQuota/zoperator").Get().GetUID(), "the pause must not hold the removal of owner references")
	watched.HasEvent(v1alpha1.EventOrphaned, "all in it in place") // It is sent last, so the kill could lose it.

	e.Manager.Kill()
	unwatched.Edit("deletionPolicy: Orphan, " + stayerAlone).Delete(inForeground)
	unwatched.Child("ResourceQuota/zoperator").Goes()
	unwatched.Child("ConfigMap/" + configMap).Goes()
	e.RunManager(t, e.Flags...)
	unwatched.Goes()

	for _, x := range []*fixture.Tenant{watched, unwatched} {
		cell{Tenant: x, dataSurvives: func() { x.Child("ConfigMap/" + configMap).Get() }}.endsAs(fixture.Orphaned)
		x.As("stayer").May("get secrets")
		x.As("leaver").MayNot("get secrets")
		x.HasEvent(v1alpha1.EventOrphaned, "all in it in place")
	}
}

func TestTheEventNamesWhatCouldNotBePutBack(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t, "--owner-references")
	x := e.Tenant(t, fixture.FullSpec)
	e.Manager.Kill()
	x.RefuseWrites("serviceaccounts", "ServiceAccount", "{}", "'no more accounts'")
	x.Edit("deletionPolicy: Orphan, limitRange: null").Delete(inForeground)
	x.Child("ServiceAccount/app").Goes()
	e.RunManager(t, e.Flags...)
	x.Goes()
	x.HasEvent(v1alpha1.EventOrphaned, "could not be put back: ServiceAccount/app")
}

func TestATenantIsNotOrphanedWhileARevocationIsRefused(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, leaverAndStayer+"deletionPolicy: Orphan")
	lift := x.Refuse("UPDATE", "rolebindings", "true", x.Child("RoleBinding/zoperator-admin").DryLabel)
	x.Edit(stayerAlone).Delete()
	x.Fails(v1alpha1.ReasonRequestFailed, "RoleBinding/zoperator-admin", "against the rules")

	lift()
	x.Goes()
	x.As("leaver").MayNot("get secrets")
	x.As("stayer").May("get secrets")
}

func TestAnUninstallFromOutsideRevokesWhatTheSpecHasDropped(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t, "--username-prefix=oidc:", "--owner-references")
	// This member's name ends like the tenant's own user's.
	lookalike := func(x *fixture.Tenant) string { return "other:" + x.Name }
	tenants := make([]*fixture.Tenant, 4)
	for i := range tenants {
		x := e.Pick(t)
		tenants[i] = x.Apply(strings.Replace(leaverAndStayer, "]", ", {kind: User, name: '"+lookalike(x)+"', role: viewer}]", 1))
		x.Annotate(fixture.TrackingID, "tenants:UserConfig/x").Revisit().Ready()
	}
	paused := tenants[0].Pause()
	e.Manager.Kill()
	for _, x := range tenants {
		x.Edit("members: [{kind: User, name: stayer, role: admin}, {kind: User, name: joiner, role: admin}]")
	}
	paused.Edit("networkPolicy: [{allowTrafficTo: {cidrs: [192.0.2.0/24]}}]")
	account := e.Object(t, tenancy.DefaultOperatorNamespace, "ServiceAccount/"+tenancy.ManagerAccount)
	recorded := account.Get().GetAnnotations()[v1alpha1.AnnotationUsernamePrefix]

	// As release 0.1.0 leaves it, the account does not say what the prefix is.
	account.Patch("metadata: {annotations: {" + v1alpha1.AnnotationUsernamePrefix + ": null}}")
	tenants[1].Child("RoleBinding/zoperator-viewer").Patch("subjects: [{kind: User, name: 'oidc:" + tenants[1].Name + "'}]")
	_, stderr, exit := e.Zoperator(t, "", "uninstall", "--policy", "orphan")
	require.Equal(t, 1, exit)
	require.Contains(t, stderr, "--username-prefix")
	require.Empty(t, tenants[1].Get().GetFinalizers(), "with one such user there is no doubt")
	require.NotEmpty(t, tenants[2].Get().GetFinalizers())

	account.Patch("metadata: {annotations: {" + v1alpha1.AnnotationUsernamePrefix + ": '" + recorded + "'}}")
	e.MustZoperator(t, "uninstall", "--policy", "orphan")
	for _, x := range tenants {
		x.As("leaver").MayNot("list pods")
		x.As(lookalike(x)).MayNot("list pods")
		x.As("joiner").MayNot("list pods")
		x.As("stayer").May("get secrets")
		x.As("oidc:" + x.Name).May("list pods")
		for _, kept := range []fixture.Object{x.Space(), x.Child("NetworkPolicy/zoperator")} {
			require.NotContains(t, fixture.Field(kept.Get(), "metadata.annotations"), "argocd")
		}
	}
	for _, resource := range paused.Status().Resources {
		paused.Child(resource.Kind + "/" + resource.Name).Get()
		require.NotContains(t, resource.Message, "waiting", "nothing will come of it")
	}
	require.NotContains(t, fixture.Field(paused.Child("NetworkPolicy/zoperator").Get(), "spec"), "Egress")
}

func TestWhatIsReleasedOrOrphanedLosesItsTrackingID(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Manifest("v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")))
	x := e.Tenant(t, "ownerReferences: true\ndeletionPolicy: Orphan").Annotate(fixture.TrackingID, "tenants:UserConfig/x")
	claim := x.Edit(addon.At("v1", "")).Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "PersistentVolumeClaim/data").Child("PersistentVolumeClaim/data")
	require.True(t, fixture.ShownAndKeptByArgoCD(claim))

	x.Edit("addons: null").Ready()
	require.NotContains(t, fixture.Field(claim.Get(), "metadata.annotations"), "argocd")
	x.Delete()
	x.Goes()
	require.NotContains(t, fixture.Field(x.Space().Get(), "metadata.annotations"), "argocd")
}
