package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func TestARenameShowsOnlyWhatChanges(t *testing.T) {
	const team = `members: [{kind: Group, name: devs, role: developer}]
		namespaces: [{name: prod, members: [{kind: ServiceAccount, name: ci, namespace: a-namespace, role: admin}]}]`
	partner := "\n---\n" + tenantYAML("c", "members: [{kind: ServiceAccount, name: ci, namespace: a-namespace, role: viewer}]")
	planned := planFor(tenantYAML("a", team+"\n\t\tserviceAccounts: [{name: ci}, {name: forgotten}]")+partner,
		tenantYAML("b", team+"\n\t\tserviceAccounts: [{name: ci}]\n\t\ttakesOverFrom: [a]")+partner)
	text := planned.Text(false)
	require.Contains(t, text, "Tenant a (namespace a-namespace): delete\n    The tenant b takes the namespace over")
	require.Contains(t, text, "delete ServiceAccount/forgotten")
	require.NotRegexp(t, "gains|loses|create [A-Z]|Tenant c", text)
	require.Equal(t, []string{ExistingNamespace}, planned.Objections(nil))
}

func TestAMovedNamespaceLeavesItsFormerTenantsBudget(t *testing.T) {
	planned := planFor(tenantYAML("a", "budget: {pods: 20}\n\t\tnamespaces: [{name: shop}]")+"\n---\n"+tenantYAML("b", ""),
		tenantYAML("a", "budget: {pods: 20}")+"\n---\n"+tenantYAML("b", "takesOverFrom: [a]\n\t\tnamespaces: [{name: shop}]"))
	require.Regexp(t, `(?s)a--shop \(shop\): release.*Budget of pods, 20: home 20\n.*Tenant b.*a--shop \(shop\): update.*delete ResourceQuota`, planned.Text(false))
	require.Equal(t, []string{ExistingNamespace}, planned.Objections(nil))
}

func TestWhatATakeoverCouldLoseFailsAStrictPlan(t *testing.T) {
	const prod, takes = "namespaces: [{name: prod}]", "takesOverFrom: [a]\n\t\t"
	for _, c := range []struct{ before, kept, taker, want string }{
		{prod + "\n\t\tdeletionGracePeriod: 0s", "", takes + prod, TakeoverUnsafe},
		{prod + "\n\t\townerReferences: true", "", takes + prod, TakeoverUnsafe},
		{"namespaces: [{name: prod, deletionPolicy: Delete, deletionGracePeriod: 0s}]", "frozen: false", takes + "namespace: {name: b}\n\t\t" + prod, TakeoverUnsafe},
		{prod + "\n\t\tdeletionGracePeriod: 0s", "deletionGracePeriod: 0s", takes + "namespace: {name: b}\n\t\t" + prod, ""},
		{"namespaces: [{name: prod, deletionPolicy: Retain}]", "", takes, v1alpha1.WarningNamespaceLeftBehind},
		{"deletionPolicy: Retain", "", "takesOverFrom: [typo]", FormerTenantUnknown},
	} {
		after := tenantYAML("b", c.taker)
		if c.kept != "" {
			after += "\n---\n" + tenantYAML("a", c.kept)
		}
		require.Equal(t, c.want, strings.Join(planFor(tenantYAML("a", c.before), after).Objections([]string{ExistingNamespace}), ","), "%+v", c)
	}
}
