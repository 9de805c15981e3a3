package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/internal/uninstall"
)

func TestAnUninstallNamesAndCountsEveryNamespace(t *testing.T) {
	for name, test := range map[string]struct {
		steps        []uninstall.Step
		lines, total string
	}{
		"no tenant": {total: "No tenant is left to release. Namespaces that were orphaned or retained earlier stay.\n"},
		"one namespace each": {
			steps: []uninstall.Step{{Tenant: "a", Namespace: "a-namespace", Deletes: true}, {Tenant: "b", Namespace: "shop"}, {Tenant: "c", Deletes: true}},
			lines: "a: DELETE the namespace a-namespace and all in it\nb: keep the namespace shop\nc: has no namespace\n",
		},
		"a team whose home is someone else's, and a tenant in its grace period": {
			steps: []uninstall.Step{
				{Tenant: "a"}, {Tenant: "a", Namespace: "a--pr-1", Deletes: true}, {Tenant: "a", Namespace: "a--prod"},
				{Tenant: "b", Namespace: "shop", Deletes: true, InGracePeriod: true},
			},
			lines: "a: has no home namespace\na: DELETE the namespace a--pr-1 and all in it\na: keep the namespace a--prod\nb: DELETE the namespace shop and all in it\n",
			total: "Tenants: 2. Namespaces: 2 to delete, 1 to keep.\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			lines, total := describeUninstall(test.steps)
			require.Equal(t, test.lines, lines)
			require.Equal(t, test.total, total)
		})
	}
}
