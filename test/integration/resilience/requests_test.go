package resilience

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// padding is about what each of paddings adds. Annotations can take no more.
const padding = 250 << 10

func filler(i int) string { return fmt.Sprintf("example.com/%063d", i) }

// paddings has one for each part of the metadata that a member can fill.
var paddings = []func(*metav1.ObjectMeta){
	func(m *metav1.ObjectMeta) { m.Annotations = map[string]string{"a": strings.Repeat("x", padding)} },
	func(m *metav1.ObjectMeta) {
		for i := range padding / len(filler(0)) {
			metav1.SetMetaDataLabel(m, filler(i), "")
		}
	},
	func(m *metav1.ObjectMeta) {
		for i := range padding / len(filler(0)) {
			m.Finalizers = append(m.Finalizers, filler(i))
		}
	},
	func(m *metav1.ObjectMeta) { m.OwnerReferences = unknownOwner(padding) },
	func(m *metav1.ObjectMeta) {
		m.ManagedFields = []metav1.ManagedFieldsEntry{{
			Manager: "padding", Operation: metav1.ManagedFieldsOperationApply, APIVersion: v1alpha1.GroupVersion.String(), FieldsType: "FieldsV1",
			FieldsV1: metav1.NewFieldsV1(fmt.Sprintf(`{"f:metadata": {"f:labels": {"f:%s": {}}}}`, strings.Repeat("x", padding))),
		}}
	},
}

// unknownOwner is of a kind that the garbage collector cannot look up, so that it leaves the object alone.
func unknownOwner(size int) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Unknown", Name: "x" + strings.Repeat("x", size), UID: "1"}}
}

// pad returns the size of the request as the API server then has it.
func pad(request fixture.Request, with func(*metav1.ObjectMeta)) (int, error) {
	var patch metav1.PartialObjectMetadata
	with(&patch.ObjectMeta)
	encoded, err := json.Marshal(patch)
	require.NoError(request.T, err)
	padded := request.Blank()
	err = request.API.Patch(request.T.Context(), padded, client.RawPatch(client.Merge.Type(), encoded))
	return len(fixture.AsJSON(request.T, padded.Object)), err
}

// liveHeap is what the manager holds once it is idle and has collected its garbage.
func liveHeap(t *testing.T, e *fixture.Env, profiler string) float64 {
	e.Idle(t, 1)
	// What a sync.Pool holds outlasts one collection.
	for range 2 {
		_, err := harness.Fetch(t.Context(), http.DefaultClient, "http://"+profiler+"/debug/pprof/heap?gc=1")
		require.NoError(t, err)
	}
	return e.Metric(t, "go_gc_heap_live_bytes")
}

func TestPaddedRequestsNeitherSizeTheManagerNorHoldAnythingUp(t *testing.T) {
	const places, eachPadding = 3, 8
	profiler := harness.FreeAddress()
	e := fixture.Exclusive(t).RunManager(t, "--pprof-bind-address", profiler)
	const developers = "{kind: Group, name: developers, role: developer}"
	x := e.Tenant(t, fmt.Sprintf("{members: [%s, {kind: User, name: ann, role: admin}], selfService: {maxNamespaces: %d, maxLifetime: 7d}}", developers, places*eachPadding))
	other := e.Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 1}")
	full, deleted, expiring := x.Ask("full", "lifetime: 0009h").Ready(), x.Ask("deleted", "").Ready(), x.Ask("expiring", "").Ready()
	last := x.Ask("last", "").Ready()
	// These are refused, and so cost the cluster no namespace.
	refused := make([]fixture.Request, eachPadding*len(paddings))
	for i := range refused {
		refused[i] = x.Ask(fmt.Sprint("refused-", i), "lifetime: 9999d99999h999999m99999999s")
	}
	refused[len(refused)-1].Is(v1alpha1.ReasonLifetimeTooLong)

	fixture.PadToTheLimit(t, 2<<20, func(size int) error {
		_, err := pad(full, func(m *metav1.ObjectMeta) { m.OwnerReferences = unknownOwner(size) })
		return err
	})
	// The watch's buffers have now grown to the largest object that there can be.
	before := liveHeap(t, e, profiler)
	require.Positive(t, before)
	for i, request := range append(refused, deleted, expiring) {
		size, err := pad(request, paddings[(i+2)%len(paddings)])
		require.NoError(t, err)
		require.Greater(t, size, padding)
	}
	require.NotEmpty(t, deleted.Get().GetFinalizers())
	refused[0].Patch("spec: {lifetime: 0000d00000h000000m00000001s}")
	refused[0].Is(v1alpha1.ReasonExpired)
	grown := liveHeap(t, e, profiler) - before
	t.Logf("the manager has grown by %.0f KiB", grown/1024)
	require.Less(t, grown, float64(eachPadding*padding*3/4), "it keeps one kind of padding")

	// The manager refuses a deadline that has passed, and first has to read all the padding.
	ahead := func() time.Time { return fixture.Soon().Add(10 * time.Second) }
	// The answer to this edit is longer than the one before, and no longer fits.
	full.Patch(fmt.Sprintf("spec: {lifetime: %04ds}", ahead().Sub(full.Get().GetCreationTimestamp().Time)/time.Second))
	deleted.Delete()
	full.For.Space().Goes()
	deleted.For.Space().Goes()

	// The proxy stands in for a list of requests that takes longer than the manager waits.
	listing := func(r harness.Request) bool {
		return r.Resource == "tenantnamespaces" && r.Verb == "list" && r.Namespace == x.NS
	}
	ann := expiring.For.As("ann").May("create pods")
	hanging := e.Hang(t, listing)
	refused[1].Patch("spec: {lifetime: 8d}")
	hanging.Holds(1)
	x.Edit("members: [" + developers + "]")
	ann.MayNot("create pods").In(x).MayNot("create pods")
	other.Ask("a", "").Ready()
	hanging.StillHangs()
	hanging.Release()

	// The list fails from when the manager has accepted a deadline that lies ahead.
	lifetime := ahead().Sub(expiring.Get().GetCreationTimestamp().Time)
	expiring.Patch(fmt.Sprintf("spec: {lifetime: %ds}", lifetime/time.Second))
	fixture.Eventually(t, func(c *assert.CollectT) {
		answered := expiring.Get()
		require.Equal(c, fmt.Sprint(answered.GetGeneration()), fixture.Field(answered, "status.observedGeneration"))
	})
	e.Proxy.Intercept(fixture.Forbid(listing))
	refused[1].Patch("spec: {lifetime: 9d}")
	expiring.For.Space().Goes()

	// The requests' finalizers keep home alone, as those of any object in it would.
	x.Delete()
	last.For.Space().Goes()
	x.Space().Becomes(func(c *assert.CollectT, home *unstructured.Unstructured) {
		require.NotNil(c, home.GetDeletionTimestamp())
	})
	x.Developer().MayNot("list pods")
}

func TestAForgedStatusHasNoEffect(t *testing.T) {
	e := fixture.Shared(t)
	x, victim := e.Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 1, maxLifetime: 7d}"), e.Tenant(t, "")
	forged := func(expiry string) string {
		return fmt.Sprintf(`{"status": {"observedGeneration": 1, "namespace": %q, "expiresAt": %q, "conditions": [
			{"type": "Ready", "status": "True", "reason": %q, "message": "forged", "lastTransitionTime": "2020-01-01T00:00:00Z"}]}}`,
			victim.NS, expiry, v1alpha1.ReasonResourcesCreated)
	}
	past, future := forged("2020-01-01T00:00:00Z"), forged("2999-01-01T00:00:00Z")
	accepted, refused := x.Ask("a", "").Ready(), x.Request("b")
	deadline := accepted.Is(v1alpha1.ReasonResourcesCreated).ExpiresAt
	checks := []func(){accepted.For.KeepData(), fixture.Untouched(victim.Space())}
	refused.Create(past)
	refused.Is(v1alpha1.ReasonLimitReached)
	setStatus := func(request fixture.Request, status string) error {
		return request.API.Status().Patch(t.Context(), request.Blank(), client.RawPatch(client.Merge.Type(), []byte(status)))
	}
	for _, request := range []fixture.Request{accepted, refused} {
		require.True(t, apierrors.IsForbidden(setStatus(request, past)))
		request.Patch(past)
		require.NotContains(t, fixture.Field(request.Get(), "status"), "forged")
	}

	// Someone else's binding could give a member that right.
	for _, status := range []string{past, future} {
		require.NoError(t, setStatus(accepted.AsAdmin(), status))
		accepted.ComesToHave("status.namespace", accepted.For.NS)
		require.Equal(t, deadline, accepted.Is(v1alpha1.ReasonResourcesCreated).ExpiresAt)
	}
	require.NoError(t, setStatus(refused.AsAdmin(), future))
	require.Empty(t, refused.Is(v1alpha1.ReasonLimitReached).Namespace)
	require.NoError(t, setStatus(refused.AsAdmin(), future))
	refused.Delete()
	x.Revisit().Ready().Developer().In(victim).MayNot("list pods")
	refused.For.Space().IsAbsent()
	for _, unharmed := range checks {
		unharmed()
	}
}
