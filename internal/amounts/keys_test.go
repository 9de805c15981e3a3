package amounts

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func TestAKeyWithOneSensibleReadingIsReadThatWay(t *testing.T) {
	for key, want := range map[string]string{
		"example.com/gpu": "requests.example.com/gpu", "limits.example.com/gpu": "requests.example.com/gpu", "requests/cpu": "requests.cpu",
		"count/deployments": "count/deployments.apps", "count/Deployment": "count/deployments.apps", "count/ingresses.extensions": "count/ingresses.networking.k8s.io",
		"request.example.com/gpu": "requests.example.com/gpu", "limit.example.com/gpu": "requests.example.com/gpu", "limit/cpu": "limits.cpu",
		"requests.gold.storageclass.storage.k8s.io/storage": "gold.storageclass.storage.k8s.io/requests.storage",
		"count/NetworkPolicy":                               "count/networkpolicies.networking.k8s.io", "count/jobs.apps": "count/jobs.batch", "count/deployments.v1.apps": "count/deployments.apps",
		"count/pods.core": "count/pods", "apps/deployments": "count/deployments.apps", "count/Issuers.cert-manager.io": "count/issuers.cert-manager.io",
		"gold.storageclass/requests.storage": "gold.storageclass.storage.k8s.io/requests.storage", "a.deviceclass.resource.k8s.io/gpus": "a.deviceclass.resource.k8s.io/devices",
	} {
		read, remedy := Read(key)
		require.Equal(t, [2]string{want}, [2]string{read, remedy}, key)
		require.False(t, Misspelt(read), read)
	}
	for _, key := range []string{"count/events", "count/widgets", "gold.storageclass/size", "requests/pods", "kubernetes.io/gpu", "foo/bar", "gateway.networking.k8s.io/httproutes"} {
		read, remedy := Read(key)
		require.Equal(t, key, read)
		require.NotEmpty(t, remedy, key)
	}
}

func TestALaterLayerWinsInAnySpelling(t *testing.T) {
	earlier := v1alpha1.Quota{"cpu": "1", "count/services": "1", "requests.example.com/gpu": "1", "hugepages-2Mi": "1", "count/pods": "1", "limits.cpu": "1"}
	later := v1alpha1.Quota{"requests.cpu": "2", "services": "2", "example.com/gpu": "2", "requests.hugepages-2Mi": "2", "pods": "2"}
	require.Equal(t,
		v1alpha1.Quota{"requests.cpu": "2", "services": "2", "requests.example.com/gpu": "2", "requests.hugepages-2Mi": "2", "pods": "2", "count/pods": "1", "limits.cpu": "1"},
		Respelt(Merge(earlier, later), func(string) bool { return false }))
}

func TestTheLowerOfTwoSpellingsInOneLayerHolds(t *testing.T) {
	quota := v1alpha1.Quota{"a.io/gpu": "2", "limits.a.io/gpu": "4", "requests.a.io/gpu": "8", "count/jobs": "9", "count/jobs.batch": "3"}
	require.Equal(t, v1alpha1.Quota{"requests.a.io/gpu": "2", "count/jobs.batch": "3"}, Respelt(quota, func(string) bool { return false }))
}
