package resilience

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// padAccount has the tenant's user add empty entries, each of which takes 112 bytes once decoded.
func padAccount(x *fixture.Tenant, name string, entries int, more func(*corev1.ServiceAccount)) {
	x.T.Helper()
	api, account := x.User().May("update serviceaccounts").Client, &corev1.ServiceAccount{}
	require.NoError(x.T, api.Get(x.T.Context(), client.ObjectKey{Namespace: x.NS, Name: name}, account))
	if account.Secrets = make([]corev1.ObjectReference, entries); more != nil {
		more(account)
	}
	require.NoError(x.T, api.Update(x.T.Context(), account))
}

func TestAPaddedObjectFailsItsOwnTenantAloneWithStreamingListsOrWithout(t *testing.T) {
	for _, streaming := range []bool{true, false} {
		t.Run(fmt.Sprint("streaming ", streaming), func(t *testing.T) {
			e := fixture.DedicatedFrom(t, func(ctx context.Context) (*harness.Cluster, error) {
				return harness.StartWithStreamingLists(ctx, streaming)
			}).RunManager(t)
			const spec = "clusterRoles: [admin]\nserviceAccounts: [{name: a, imagePullSecrets: [pull]}, {name: b}, {name: c}]"
			x, other := e.Tenant(t, spec), e.Tenant(t, spec)
			padAccount(x, "a", 90_000, func(account *corev1.ServiceAccount) { account.ImagePullSecrets = nil })
			x.Fails(v1alpha1.ReasonObjectTooLarge, "ServiceAccount/a", "at most 4 MiB")
			stillUntouched := fixture.Untouched(x.Child("ServiceAccount/a"))
			x.Child("ConfigMap/forged").Create(fmt.Sprintf("metadata: {labels: {%s: %s}, annotations: {%s: ConfigMap/%s/forged}}",
				v1alpha1.LabelManagedBy, v1alpha1.ManagedBy, v1alpha1.AnnotationObject, x.NS))

			var listed, fetched atomic.Bool
			e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
				if asked.Resource == "serviceaccounts" {
					listed.CompareAndSwap(false, asked.Verb == "list" && asked.Namespace == "")
					fetched.CompareAndSwap(false, asked.Namespace == x.NS)
				}
				next.ServeHTTP(w, r)
			})
			e.RestartManager(t)
			x.Revisit().Fails(v1alpha1.ReasonObjectTooLarge, "ServiceAccount/a")
			require.Equal(t, !streaming, listed.Load())
			require.False(t, fetched.Load(), "the cache knows the weight")
			fixture.ComesBack(other.Child("ServiceAccount/a"), func() { other.Child("ServiceAccount/a").Patch("imagePullSecrets: null") })
			fixture.ComesBack(x.Child("ServiceAccount/b"), func() { x.Child("ServiceAccount/b").Delete() })
			other.Ready()
			x.Edit("frozen: true").User().MayNot("update serviceaccounts")
			stillUntouched()

			x.Edit("frozen: false")
			padAccount(x, "a", 20_000, nil)
			x.Ready().Child("ServiceAccount/a").ComesToHave("imagePullSecrets", "[map[name:pull]]")
			x.StaysQuiet()
			padAccount(x, "b", 20_000, nil)
			x.Fails(v1alpha1.ReasonObjectTooLarge, "ServiceAccount/b", "or to the others")
			x.Edit("serviceAccounts: [{name: a}]").Ready().Child("ServiceAccount/b").IsAbsent()
			x.Child("ConfigMap/forged").Get()
		})
	}
}

func TestAnObjectThatIsTooLargeOutlivesAnOrphanedTenantWithAllThatItHolds(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t, "--owner-references")
	x := e.Pick(t).Apply("clusterRoles: [admin]\nserviceAccounts: [{name: few}, {name: many}, {name: default}]")
	x.Annotate(object.ArgoTrackingID, "app:x").Ready()
	keeper := x.Child("ConfigMap/keeper").Create("{}").Get()
	owner := metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: keeper.GetName(), UID: keeper.GetUID()}
	padAccount(x, "few", 90_000, func(account *corev1.ServiceAccount) { account.OwnerReferences = append(account.OwnerReferences, owner) })
	padAccount(x, "many", 90_000, func(account *corev1.ServiceAccount) {
		account.OwnerReferences = append(account.OwnerReferences, metav1.OwnerReference{APIVersion: "example.com/v1", Kind: "Unknown", Name: strings.Repeat("x", 2000), UID: "1"})
	})
	padAccount(x, "default", 90_000, func(account *corev1.ServiceAccount) {
		account.Annotations[v1alpha1.AnnotationAnnotations] += strings.Repeat(",x", 2000)
	})
	require.Contains(t, x.Child("ServiceAccount/default").Get().GetAnnotations(), object.ArgoTrackingID)
	require.Len(t, x.Child("ServiceAccount/many").Get().GetOwnerReferences(), 2)
	x.Fails(v1alpha1.ReasonObjectTooLarge, "2 more").Edit("deletionPolicy: Orphan").Delete()
	x.Goes()

	for name, owners := range map[string][]metav1.OwnerReference{"few": {owner}, "many": nil, "default": nil} {
		account := x.Child("ServiceAccount/" + name).Get()
		require.Equal(t, owners, account.GetOwnerReferences(), name)
		require.NotContains(t, account.GetAnnotations(), object.ArgoTrackingID, name)
		require.Len(t, account.Object["secrets"], 90_000, name)
	}
}

const autoscaler = `spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 1, maxReplicas: 4,
  metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: "%s"}}}]}`

func TestAQuantityOfTooManyDigitsIsNeverCompared(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Manifest("autoscaling/v2", "HorizontalPodAutoscaler", "web", fmt.Sprintf(autoscaler, "500Mi"))))
	x := e.Tenant(t, "clusterRoles: [developer]\n"+addon.At("v1", ""))
	web := x.Child("HorizontalPodAutoscaler/web").By(x.User().May("patch horizontalpodautoscalers.autoscaling"))
	web.Patch(fmt.Sprintf(autoscaler, "1e1000"))
	x.Fails(v1alpha1.ReasonObjectTooLarge, "HorizontalPodAutoscaler/web", "100 digits")
	web.Patch(fmt.Sprintf(autoscaler, "2Gi"))
	x.Ready()
}

func TestAListPastItsLimitFailsWhatNeededItAndHoldsUpNoRelease(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	addon := e.Addon(t, fixture.Holding(fixture.Workload("Deployment", "web", "replicas: 0"), fixture.Workload("StatefulSet", "db", "replicas: 0")))
	x := e.Tenant(t, "deletionPolicy: Orphan\n"+addon.At("v1", ""))
	// The proxy stands in for 129 autoscalers of 1 MiB, which would take etcd a while.
	item := protowire.AppendBytes(protowire.AppendTag(nil, 2, protowire.BytesType), make([]byte, 1<<20))
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if asked.Resource != "horizontalpodautoscalers" || asked.Namespace != x.NS {
			next.ServeHTTP(w, r)
			return
		}
		const count = 129
		_, err := w.Write(protowire.AppendVarint(protowire.AppendTag([]byte("k8s\x00"), 2, protowire.BytesType), uint64(count*len(item))))
		for i := 0; i < count && err == nil; i++ {
			_, err = w.Write(item)
		}
	})
	web := x.Child("Deployment/web")
	web.Patch("spec: {replicas: 2}")
	x.Fails(v1alpha1.ReasonRequestFailed, "Deployment/web", "horizontalpodautoscalers", "limit of 128 MiB")
	require.Equal(t, v1alpha1.Success, fixture.ResourceStatus(x.Status(), "StatefulSet/db").Status)
	x.Delete()
	x.Goes()
	require.Equal(t, "2", fixture.Field(web.Get(), "spec.replicas"))
}

func TestABindingTooHeavyToCacheIsStillRevoked(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "members: [{kind: User, name: ann, role: tester}, {kind: User, name: bob, role: tester}]")
	var binding rbacv1.RoleBinding
	require.NoError(t, x.API.Get(t.Context(), client.ObjectKey{Namespace: x.NS, Name: "zoperator-tester"}, &binding))
	for i := range 60_000 {
		binding.Labels[fmt.Sprint("k", i)] = ""
	}
	require.NoError(t, x.API.Update(t.Context(), &binding))
	x.As("ann").May("create pods")
	x.Edit("members: [{kind: User, name: bob, role: tester}]").As("ann").MayNot("create pods")
	x.Ready().As("bob").May("create pods")
}

func TestListsThatMembersHaveMadeEndlessHoldUpNoRevocationAndNoDeletion(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	const spec = "clusterRoles: [admin]\nserviceAccounts: [{name: app}]\n"
	x, leaving := e.Tenant(t, spec), e.Tenant(t, spec+"deletionGracePeriod: 1d")
	x.User().May("create pods")
	e.Manager.Kill()
	released := make(chan struct{})
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if asked.Namespace == "" && asked.Name == "" && slices.Contains([]string{"configmaps", "secrets", "serviceaccounts", "deployments"}, asked.Resource) {
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
		next.ServeHTTP(w, r)
	})
	x.Edit("frozen: true")
	e.RunManager(t)
	x.User().MayNot("create pods")
	leaving.Delete()
	leaving.Goes()

	// No watch reports this, and no list will have it.
	x.Ready().Child("ServiceAccount/app").Delete()
	close(released)
	x.Child("ServiceAccount/app").Appears()
}
