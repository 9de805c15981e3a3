package sleep

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestADeveloperWakesANamespaceForAWhile(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "{"+fixture.Developers+", "+fixture.Night+"}")
	deploy(x, "Deployment/web")
	x.FallsAsleep()

	require.Contains(t, e.MustZoperator(t, asDeveloper("wake", x.NS, "--for", "90m")...), x.NS+" is awake until ")
	require.NoError(t, tryReplacement(x), "the command waits")
	runs(x, "web")
	var wakeups v1alpha1.TenantWakeupList
	require.NoError(t, x.API.List(t.Context(), &wakeups, client.InNamespace(x.NS)))
	made := wakeups.Items[0]
	require.Equal(t, 90*time.Minute, made.Status.Until.Sub(made.CreationTimestamp.Time))
	x.IsAwake()

	x.Child("TenantWakeup/" + made.Name).By(x.Developer()).Patch(fmt.Sprintf("spec: {for: %ds}", int(time.Since(made.CreationTimestamp.Time).Seconds())+3))
	require.Equal(t, "1", x.FallsAsleep().Freed["pods"])
	runs(x, "")

	byHand := x.Child("TenantWakeup/late-fix").By(x.Developer()).Create("spec: {for: 12h}")
	runs(x, "web")
	e.MustKubectl(t, "wait", "-n", x.NS, "--for=condition=Ready", "tenantwakeup/late-fix")
	byHand.Delete()
	runs(x, "")
}

func TestWakeupsAreBoundedAndReachNoOtherNamespace(t *testing.T) {
	e := fixture.Shared(t)
	x, other := e.Tenant(t, "{"+fixture.Developers+", "+fixture.Night+"}"), e.Tenant(t, fixture.Night)
	other.FallsAsleep()
	fails := func(saying string, args ...string) {
		t.Helper()
		_, stderr, exit := e.Zoperator(t, "", args...)
		require.Equal(t, 1, exit)
		require.Contains(t, stderr, saying)
	}
	developer := x.Developer().May("create "+v1alpha1.TenantWakeupCRD).MayNot("patch namespaces", "update namespaces", "patch "+v1alpha1.TenantWakeupCRD+"/status")
	x.User().May("list " + v1alpha1.TenantWakeupCRD)
	fails("and the role developer there", "wake", x.NS, "--as", x.Name)
	fails("and the role developer there", asDeveloper("wake", other.NS)...)
	fails("is no tenant's", "wake", "default")
	for _, length := range []string{"13h", "12h1s", "1d", "0s", "1.5h", "2"} {
		fails("at most 12h", asDeveloper("wake", x.NS, "--for", length)...)
	}

	fixture.Eventually(t, func(c *assert.CollectT) {
		wakeup := x.Child("TenantWakeup/").With(`{metadata: {generateName: wake-, annotations: {padding: ` + strings.Repeat("x", 100_000) + `}}, spec: {for: 1s}}`)
		for range 32 {
			_ = developer.Create(t.Context(), wakeup.DeepCopy()) // Until the quota refuses it.
		}
		require.ErrorContains(c, developer.Create(t.Context(), wakeup), "used: count/"+v1alpha1.TenantWakeupCRD+"=32")
	})
	x.FallsAsleep()
	fixture.Eventually(t, func(c *assert.CollectT) {
		_, stderr, exit := e.Zoperator(t, "", asDeveloper("wake", x.NS)...)
		require.Zero(c, exit, stderr)
	})
	require.NoError(t, tryReplacement(x))
	require.Error(t, tryReplacement(other))

	// A pipeline that wakes it on every run does not fill the quota.
	fixture.Eventually(t, func(c *assert.CollectT) {
		time.Sleep(6 * time.Second) // The command leaves those that another run may be waiting for.
		e.MustZoperator(t, asDeveloper("wake", x.NS)...)
		require.Len(c, strings.Fields(e.MustKubectl(t, "get", "tenantwakeups", "-n", x.NS, "-o", "name")), 1)
	})
}
