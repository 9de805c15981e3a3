package provisioning

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// padded returns a name of that length, distinct for each i.
func padded(i, length int) string {
	prefix := fmt.Sprintf("n%d-", i)
	return prefix + strings.Repeat("x", length-len(prefix))
}

func times[T any](count int, entry func(i int) T) []T {
	list := make([]T, count)
	for i := range list {
		list[i] = entry(i)
	}
	return list
}

func keyed(count, keyLength int, value any) fixture.Fields {
	all := fixture.Fields{}
	for i := range count {
		all["example.com/"+padded(i, keyLength)] = value
	}
	return all
}

// Every count and every name is at its maximum. Selectors and ciphertexts are short: all at their longest would not fit in etcd.
func TestATenantAtEveryMaximumReconcilesAndItsStatusFits(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	peers := fixture.Fields{
		"pods": times(16, func(int) fixture.Fields { return keyed(8, 4, "v") }), "namespaces": times(16, func(int) fixture.Fields { return keyed(8, 4, "v") }),
		"cidrs": times(64, func(i int) string { return fmt.Sprintf("10.%d.0.0/16", i) }), "ports": times(32, func(i int) fixture.Fields { return fixture.Fields{"port": i + 1} }),
	}
	x := e.Named(t, padded(0, 53))
	spec := fixture.Fields{
		"identity": fixture.Fields{"username": padded(0, 63), "contact": padded(0, 242) + "@example.com", "labels": times(32, func(i int) string { return padded(i, 63) })},
		"members": times(256, func(i int) fixture.Fields {
			return fixture.Fields{"kind": "ServiceAccount", "name": padded(i, 253), "namespace": padded(i, 63), "role": "admin", "expiresAt": "2999-01-01T00:00:00Z"}
		}),
		"resourceQuota": keyed(64, 63, 1),
		"networkPolicy": times(32, func(int) fixture.Fields { return fixture.Fields{"allowTrafficFrom": peers, "allowTrafficTo": peers} }),
		"namespace":     fixture.Fields{"labels": keyed(64, 63, padded(0, 63)), "annotations": keyed(32, 63, padded(0, 1024))},
		"serviceAccounts": times(64, func(i int) fixture.Fields {
			return fixture.Fields{"name": padded(i, 253), "imagePullSecrets": times(16, func(i int) string { return padded(i, 63) })}
		}),
		"addons": times(8, func(addon int) fixture.Fields {
			configMaps := times(64, func(i int) string { return fixture.Manifest("v1", "ConfigMap", padded(addon*64+i, 63), "") })
			return fixture.Fields{"name": e.Addon(t, fixture.Holding(configMaps...)).Name, "version": "v1"}
		}),
	}
	require.Len(t, x.Apply(fixture.AsJSON(t, spec)).Ready().Status().Resources, 5+64+8*64)
	x.StaysQuiet()

	// With External Secrets absent, each entry adds three objects, two of them failing; then all the others fail too.
	x.RefuseWrites("serviceaccounts, configmaps", "ConfigMap", "{}", "'"+strings.Repeat("no ", 1000)+"'")
	x.Patch(fixture.AsJSON(t, fixture.Fields{"spec": fixture.Fields{"ownerReferences": true, "secrets": times(64, func(i int) fixture.Fields {
		return fixture.Fields{"name": padded(i, 63), "type": "external", "externalSecret": fixture.Fields{
			"provider": "vault", "endpoint": "https://vault.example.com", "secretPath": "a/b", "credentials": fixture.Fields{"secretKey": "k"},
		}}
	})}}))
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		failures := 0
		for _, resource := range status.Resources {
			if resource.Status == v1alpha1.Failure && resource.Message != "" {
				failures++
			}
		}
		require.Equal(c, 64+8*64+2*64, failures)
	})
}
