// Package roles tests the role owner, role extensions, members' own ClusterRoles, and the guard that they bring.
package roles

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }

const (
	olga         = "{kind: User, name: olga, role: owner}"
	withOwner    = "members: [" + olga + "]\n"
	closedEgress = "networkPolicy: [{allowTrafficTo: {cidrs: [192.0.2.0/24]}}]\n"
	byGuard      = "the tenant's guard refuses this"
	whileLocked  = "its service accounts can only read"
)

func ownerOf(x *fixture.Tenant) fixture.Subject {
	return x.As("olga").May("create roles.rbac.authorization.k8s.io")
}

// binding is the YAML of a RoleBinding to one of the tenant roles.
func binding(role, subjects string) string {
	return fmt.Sprintf("{roleRef: {kind: ClusterRole, name: zoperator-tenant-%s}, subjects: [%s]}", role, subjects)
}

// robotOf has the owner make a service account and give it all that an owner has. It acts with a real token.
func robotOf(x *fixture.Tenant, owner fixture.Subject) fixture.Subject {
	x.Child("ServiceAccount/robot").By(owner).Create("{}")
	x.Child("RoleBinding/robot").By(owner).Create(binding("owner", "{kind: ServiceAccount, name: robot}"))
	config, err := x.Env.AsServiceAccount(x.T.Context(), x.NS, "robot")
	require.NoError(x.T, err)
	robot := owner
	robot.Client, err = client.New(config, client.Options{Scheme: x.API.Scheme(), Mapper: x.API.RESTMapper()})
	require.NoError(x.T, err)
	return robot.May("create configmaps")
}

// tries makes a dry run of creating the object.
func tries(object fixture.Object, fields string) error {
	return object.API.Create(object.T.Context(), object.With(fields), client.DryRunAll)
}

// comesToBeLocked waits, since the API server has a cache of the Namespace.
func comesToBeLocked(x *fixture.Tenant, robot fixture.Subject, locked bool) {
	x.T.Helper()
	fixture.Eventually(x.T, func(c *assert.CollectT) {
		if err := tries(x.Child("ConfigMap/probe").By(robot), "{}"); locked {
			require.ErrorContains(c, err, whileLocked)
		} else {
			require.NoError(c, err)
		}
	})
}

func isGuarded(x *fixture.Tenant, want bool) {
	x.T.Helper()
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Equal(c, want, fixture.Listing(status, x.NS).Guarded)
	})
	require.Equal(x.T, want, x.Space().Get().GetLabels()[v1alpha1.LabelGuard] == "true")
}

// clusterRole makes one with a name of the tenant's own.
func clusterRole(x *fixture.Tenant, fields string) fixture.Object {
	return x.Env.Object(x.T, "", "ClusterRole/db:"+x.Name).Create(fields)
}

func bindingNames(x *fixture.Tenant) string {
	return x.Env.MustKubectl(x.T, "get", "roles,rolebindings", "--namespace", x.NS, "--output", "jsonpath={.items[*].metadata.name}")
}
