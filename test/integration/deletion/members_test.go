package deletion

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// block has a member hold a UserConfig in any foreground deletion, with an object of the member's own.
func block(member *fixture.Tenant, target *fixture.Tenant) {
	member.User().May("create configmaps")
	member.Child("ConfigMap/holds-" + target.Name).By(member.User()).Create(fmt.Sprintf(`metadata: {finalizers: [example.com/hold],
		ownerReferences: [{apiVersion: %s, kind: UserConfig, name: %s, uid: %s, blockOwnerDeletion: true}]}`, v1alpha1.GroupVersion, target.Name, target.Get().GetUID()))
}

func TestABlockingOwnerReferenceHoldsUpNoDeletion(t *testing.T) {
	e := fixture.DedicatedFrom(t, harness.StartWithDefaultAdmission).RunManager(t)
	x, victim := e.Tenant(t, "clusterRoles: [developer]\ndeletionGracePeriod: 1d"), e.Tenant(t, "")
	last := e.Tenant(t, "clusterRoles: [developer]\ndeletionPolicy: Orphan")
	block(x, x)
	block(x, victim)
	block(last, last)

	victim.Delete(inForeground)
	victim.Goes()
	x.Delete(inForeground)
	x.Goes()
	endGracePeriod(x)
	x.Space().ComesToHave("status.phase", "Terminating")
	last.Delete(inForeground)
	e.MustKubectl(t, "delete", "crd", v1alpha1.UserConfigCRD, "--timeout", fixture.Patience.String())
}

// With OwnerReferencesPermissionEnforcement on, a member can still use the reference that we set.
func TestAFinalizerOnOurObjectHoldsUpNoDeletion(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t, "--owner-references")
	x := e.Tenant(t, "clusterRoles: [admin]\nserviceAccounts: [{name: app}]")
	x.Child("ServiceAccount/app").By(x.User().May("patch serviceaccounts")).Patch("metadata: {finalizers: [example.com/hold]}")
	e.Manager.Kill()
	x.Edit("deletionGracePeriod: 1d").Delete(inForeground)
	x.Child("RoleBinding/zoperator-admin").Goes()
	e.RunManager(t, e.Flags...)
	x.Goes()
}

func TestAPaddedObjectHoldsUpNoGracePeriodAndNoUninstall(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t, "--owner-references")
	padded := func(spec string) *fixture.Tenant {
		x := e.Tenant(t, "clusterRoles: [admin]\nserviceAccounts: [{name: app}]\n"+spec).Pause()
		account := x.Child("ServiceAccount/app").By(x.User().May("patch serviceaccounts"))
		account.Patch("metadata: {labels: null}")
		fixture.PadToTheLimit(t, 2<<20, func(size int) error {
			return account.TryPatch(fmt.Sprintf(`{"secrets": [{"name": %q}]}`, strings.Repeat("x", size)))
		})
		return x.Annotate(v1alpha1.AnnotationPaused, "null").Fails(v1alpha1.ReasonRequestFailed, "ServiceAccount/app", "too large")
	}
	graced, uninstalled := padded("deletionGracePeriod: 1d"), padded("")

	graced.Delete()
	graced.Goes()
	endGracePeriod(graced)
	graced.Space().Goes()
	e.MustKubectl(t, "delete", "crd", v1alpha1.UserConfigCRD, "--timeout", fixture.Patience.String())
	require.Empty(t, uninstalled.Child("ServiceAccount/app").Get().GetOwnerReferences())
}

func TestAReleasedUserConfigThatOthersHoldIsNotReadyAndHoldsNoNamespace(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "deletionGracePeriod: 1d")
	x.Patch("metadata: {finalizers: [" + v1alpha1.Finalizer + ", example.com/audit]}")
	x.Delete()
	x.ComesToHave("metadata.finalizers", "[example.com/audit]")
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonReleased)
	require.Equal(t, v1alpha1.StatePending, x.Status().State)
	endGracePeriod(x)
	x.Space().Goes()
}

func TestAPodThatHoldsUpANamespaceIsNamed(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "deletionGracePeriod: 0s")
	release := x.HoldWithPod()
	x.Delete()
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonNamespaceTerminating, "the pod stuck", "example.com/hold")
	release()
	x.Goes()
}
