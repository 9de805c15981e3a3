package teams

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestARequestedNamespaceWithNoDeadlineGetsTheTenantsGracePeriod(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+"\nbudget: {pods: 9}\nselfService: {maxNamespaces: 2, template: {resourceQuota: {pods: 2}}}")
	used, unused := x.Ask("used", "").Ready(), x.Ask("unused", "").Ready()
	dataSurvives := used.For.KeepData()
	used.Delete()
	unused.Delete()
	unused.For.Space().Goes()
	used.For.GetsGracePeriod(fixture.Week).IsListed(v1alpha1.NamespaceDropped).Ready().Warns(v1alpha1.WarningNamespaceDropped, "Create the TenantNamespace again")
	used.For.Developer().MayNot(look)
	used.For.StaysQuiet()

	// It keeps its place and its share.
	disposable := x.Ask("disposable", "lifetime: 1h").Ready()
	waiting := x.Ask("waiting", "")
	waiting.Is(v1alpha1.ReasonLimitReached)
	require.Equal(t, "5", fixture.Field(x.Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))

	x.Ask("used", "").Ready().For.Developer().May(deploy)
	require.Zero(t, used.For.Deadline())
	dataSurvives()

	disposable.For.KeepData()
	disposable.Delete()
	disposable.For.Space().Goes()
	waiting.Ready()

	used.Delete()
	used.For.GetsGracePeriod(fixture.Week).SetDeadline(time.Now()).Space().Goes()
}

func TestATemplatesGracePeriodKeepsAnExpiredNamespace(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 1, template: {deletionGracePeriod: 2d}}")
	request := x.Ask("a", "lifetime: 1h").Ready()
	dataSurvives := request.For.KeepData()
	request.Expire().Is(v1alpha1.ReasonExpired)
	request.For.GetsGracePeriod(48 * time.Hour).Developer().MayNot(look)

	request.Delete()
	x.Ask("a", "lifetime: 3h").Ready().For.Developer().May(deploy)
	require.WithinDuration(t, time.Now().Add(3*time.Hour), request.Is(v1alpha1.ReasonResourcesCreated).ExpiresAt.Time, 10*time.Minute)
	require.Zero(t, request.For.Deadline())
	dataSurvives()
}

func TestALifetimeThatHasPassedIsRefused(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, offering)
	request := x.Ask("a", "lifetime: 1h").Ready()
	dataSurvives, deadline := request.For.KeepData(), request.Is(v1alpha1.ReasonResourcesCreated).ExpiresAt
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.Greater(c, time.Since(request.Get().GetCreationTimestamp().Time), time.Second)
	})
	request.Patch("spec: {lifetime: 1s}")
	require.Equal(t, deadline, request.Is(v1alpha1.ReasonLifetimePassed, "spec.lifetime", "keeps the lifetime that it had").ExpiresAt)
	dataSurvives()
}

// backUp returns a function that restores the object as backup tools do: with a new UID and no status.
func backUp(object fixture.Object) (restore func()) {
	saved := fixture.Content(object.Get())
	return func() {
		object.T.Helper()
		fixture.Eventually(object.T, func(c *assert.CollectT) {
			require.NoError(c, client.IgnoreAlreadyExists(object.API.Create(object.T.Context(), (&unstructured.Unstructured{Object: saved}).DeepCopy())))
		})
	}
}

// lose leaves nothing of the tenant, as the loss of a cluster does.
func lose(x *fixture.Tenant, further ...*fixture.Tenant) {
	x.Edit("deletionPolicy: Orphan").Delete()
	x.Goes()
	for _, in := range append(further, x) {
		in.DeleteNamespace()
	}
	for _, in := range append(further, x) {
		in.Space().Goes()
	}
}

func TestARestoredDroppedNamespaceKeepsItsDeadline(t *testing.T) {
	e := fixture.Shared(t)
	for _, order := range [][]int{{0, 1, 2}, {2, 0, 1}} {
		x := e.Tenant(t, "namespaces: [{name: old, deletionPolicy: Delete, deletionGracePeriod: 2d}]")
		old := x.Edit("namespaces: null").Further("old")
		deadline := old.GetsGracePeriod(48 * time.Hour).Deadline()
		backup := []func(){backUp(x.Space()), backUp(old.Space()), backUp(x.Object)}
		lose(x, old)
		for _, i := range order {
			backup[i]()
		}
		old.IsListed(v1alpha1.NamespaceDropped).Revisit()
		require.Equal(t, deadline, old.Deadline())
	}
}

func TestARestoreServesNoMoreRequestsThanMaxNamespaces(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 1}")
	first, refused := x.Ask("first", "").Ready().AsAdmin(), x.Ask("refused", "").AsAdmin()
	refused.Is(v1alpha1.ReasonLimitReached)
	backup := []func(){backUp(x.Object), backUp(refused.Object), backUp(first.For.Space()), backUp(first.Object)}
	lose(x, first.For)

	backup[0]()
	x.Ready()
	backup[1]()
	refused.Ready()
	backup[2]()
	backup[3]()
	first.Is(v1alpha1.ReasonLimitReached, "restored")
	first.For.IsListed(v1alpha1.NamespaceDropped).Developer().MayNot(look)
	dataSurvives := first.For.KeepData()

	refused.Delete()
	first.Ready().For.Developer().May(deploy)
	dataSurvives()
}
