package maximum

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

func externalSecret(i int) fixture.Fields {
	return fixture.Fields{"name": padded(i, 63), "type": "external", "externalSecret": fixture.Fields{
		"provider": "vault", "endpoint": "https://vault.example.com", "secretPath": "a/b", "credentials": fixture.Fields{"secretKey": "k"},
	}}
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
	x.Patch(fixture.AsJSON(t, fixture.Fields{"spec": fixture.Fields{"ownerReferences": true, "secrets": times(64, externalSecret)}}))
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

// fullLayer has the most members, quota keys and network rules.
func fullLayer(nameLength int) fixture.Fields {
	peers := fixture.Fields{"siblings": []string{v1alpha1.HomeName, v1alpha1.SiblingsRequested}}
	return fixture.Fields{
		"members": times(64, func(i int) fixture.Fields {
			return fixture.Fields{"kind": "User", "name": padded(i, nameLength), "role": "admin", "expiresAt": "2999-01-01T00:00:00Z"}
		}),
		"resourceQuota": keyed(64, 5, 1),
		"networkPolicy": times(16, func(int) fixture.Fields { return fixture.Fields{"allowTrafficFrom": peers} }),
	}
}

// The namespaces, their names and the budget are at their maximum, and the spec takes most of what etcd stores.
// Only a few entries have the most service accounts, add-ons and secrets, since each of those is an object to make.
func TestATeamAtEveryMaximumReconcilesAndItsStatusFits(t *testing.T) {
	const entries, requests, fullEntries, shortLength = 64, 100, 4, 8
	e := fixture.Dedicated(t).RunManager(t).AwaitAmountsPolicy(t)
	x := e.Named(t, padded(0, 53))
	addons := times(8, func(i int) fixture.Fields {
		return fixture.Fields{"name": e.Addon(t, fixture.Holding(fixture.Manifest("v1", "ConfigMap", padded(i, 63), ""))).Name, "version": "v1"}
	})
	declared := times(entries, func(i int) fixture.Fields {
		entry := fullLayer(120)
		if entry["name"] = padded(i, shortLength); i < fullEntries {
			entry["serviceAccounts"], entry["addons"] = times(32, func(i int) fixture.Fields { return fixture.Fields{"name": padded(i, 253)} }), addons
		}
		return entry
	})
	x.Apply(fixture.AsJSON(t, fixture.Fields{
		"clusterRoles": []string{}, "budget": keyed(64, 5, 1+entries+requests), "namespaces": declared,
		"selfService": fixture.Fields{"maxNamespaces": requests, "maxLifetime": "7d", "template": fullLayer(253)},
	})).Ready()
	asked := times(requests, func(i int) fixture.Request {
		request := x.Request(padded(entries+i, shortLength)).AsAdmin()
		fixture.Eventually(t, func(c *assert.CollectT) { require.NoError(c, x.API.Create(t.Context(), request.Blank())) })
		return request
	})
	for _, request := range asked {
		request.Ready()
	}
	allAre := func(state v1alpha1.NamespaceState) {
		t.Helper()
		x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
			require.Len(c, status.Namespaces, 1+entries+requests)
			for _, listed := range status.Namespaces {
				require.Equal(c, state, listed.State, "%+v", listed)
				require.Equal(c, state == v1alpha1.NamespaceError, listed.Message != "", "%+v", listed)
			}
			require.Len(c, status.Budget.Hard, 64)
			for _, warning := range status.Warnings {
				require.NotEqual(c, v1alpha1.WarningStatusTruncated, warning.Reason)
			}
		})
	}
	allAre(v1alpha1.NamespaceActive)
	require.Greater(t, len(fixture.AsJSON(t, x.Get().Object)), 1<<20)
	asked[0].For.StaysQuiet()

	// Every object is to get an owner, which is refused at length. With External Secrets absent, the secrets fail too.
	e.Object(t, "", "ValidatingAdmissionPolicy/refusal").Create(fmt.Sprintf(`spec: {
		matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE],
		  resources: [namespaces, resourcequotas, networkpolicies, roles, rolebindings, serviceaccounts, configmaps]}]},
		validations: [{expression: "false", message: %s}]}`, strings.Repeat("no ", 1000)))
	e.Object(t, "", "ValidatingAdmissionPolicyBinding/refusal").Create("spec: {policyName: refusal, validationActions: [Deny]}")
	fixture.Eventually(t, func(c *assert.CollectT) { require.ErrorContains(c, x.Space().DryLabel(), "no no") })
	for _, entry := range declared[:fullEntries] {
		entry["secrets"] = times(32, externalSecret)
	}
	x.Patch(fixture.AsJSON(t, fixture.Fields{"spec": fixture.Fields{"ownerReferences": true, "namespaces": declared}}))
	allAre(v1alpha1.NamespaceError)
	x.Fails(v1alpha1.ReasonRequestFailed, "no no")
	for _, request := range asked {
		require.Equal(t, request.For.NS, request.Is(v1alpha1.ReasonRequestFailed, "no no").Namespace)
	}
}
