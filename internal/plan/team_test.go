package plan

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReviewerSeesEachNamespaceAndTheBudget(t *testing.T) {
	from := tenantYAML("a", `budget: {pods: 20}
		namespaces: [{name: dev}, {name: old}, {name: tmp, deletionPolicy: Delete, deletionGracePeriod: 1d}, {name: same, resourceQuota: {pods: 4}}]`)
	to := tenantYAML("a", `budget: {pods: 30}
		namespaces:
		- {name: dev, members: [{kind: Group, name: devs, role: tester}]}
		- {name: prod, namespace: {name: live}, clusterRoles: [], resourceQuota: {pods: 8}}
		- {name: same, resourceQuota: {pods: 4}}`)
	require.Equal(t, `~ Tenant a (namespace a-namespace): update
~   spec.budget.pods: "20" -> "30"
-   spec.namespaces[tmp].deletionGracePeriod: "1d"
-   spec.namespaces[tmp].deletionPolicy: "Delete"
~   update ResourceQuota/zoperator
~     spec.hard.pods: "4" -> "5"
~   Namespace a--dev (dev): update
~     update ResourceQuota/zoperator
~       spec.hard.pods: "4" -> "5"
+     create RoleBinding/zoperator-tester
+     Group devs gains the role tester
+   Namespace live (prod): create
+     create Namespace/live
+       metadata.labels.pod-security.kubernetes.io/enforce: "baseline"
+     create ResourceQuota/zoperator
+       spec.hard: {"pods":"8"}
+     create NetworkPolicy/zoperator
+       spec.ingress: [{"from":[{"podSelector":{}}]}]
+       spec.policyTypes: ["Ingress"]
-   Namespace a--old (old): drop
      Access ends. The namespace stays, with its pods and data.
-     delete RoleBinding/zoperator-viewer
-     User user loses the role viewer
-   Namespace a--tmp (tmp): delete
-     Access ends at once. THE NAMESPACE AND ALL ITS DATA ARE DELETED after 1d.
-     delete Namespace/a--tmp
-     delete ResourceQuota/zoperator
-     delete NetworkPolicy/zoperator
-     delete RoleBinding/zoperator-viewer
-     User user loses the role viewer
    Budget of pods, 30: home 5, dev 5, prod 8, same 4, old 4 (dropped), tmp 4 (dropped)
!   NamespaceDropped: no entry declares these namespaces any more, so they keep their data and give no access: a--old, a--tmp (to be deleted at 2026-01-02T00:00:00Z). Declare one in an entry again to restore it, or delete the namespace

Tenants: 0 to create, 1 to update, 0 to delete, 0 unchanged. Warnings: 1.
THESE NAMESPACES WILL BE DELETED WITH ALL THEIR DATA: a--tmp
`, planFor(from, to).Text(false))
}

// fates gives the action on each further namespace that changes.
func fates(result *Plan) map[string]Action {
	actions := map[string]Action{}
	for _, tenant := range result.Tenants {
		for _, further := range tenant.Namespaces {
			actions[further.Namespace] = further.Action
		}
	}
	return actions
}

func TestANamespaceIsPlannedAsDeletedOnlyWhereTheManagerDeletesIt(t *testing.T) {
	const paused = "a\n  annotations: {userconfig.myoperator.01cloud.io/paused: 'true'}"
	entry := func(fields string) string { return "namespaces: [{name: dev, " + fields + "}]" }
	for name, c := range map[string]struct {
		from, to string
		want     Action
		deleted  []string
	}{
		"dropped":                     {tenantYAML("a", entry("")), tenantYAML("a", ""), Drop, nil},
		"the tenant says Delete":      {tenantYAML("a", "deletionPolicy: Delete\n"+entry("")), tenantYAML("a", "deletionPolicy: Delete"), Drop, nil},
		"the entry says Delete":       {tenantYAML("a", entry("deletionPolicy: Delete")), tenantYAML("a", ""), Delete, []string{"a--dev"}},
		"during a pause":              {tenantYAML(paused, entry("deletionPolicy: Delete")), tenantYAML(paused, ""), Delete, []string{"a--dev"}},
		"moved":                       {tenantYAML("a", entry("deletionPolicy: Delete")), tenantYAML("a", entry("namespace: {name: b}")), Delete, []string{"a--dev"}},
		"renamed in place":            {tenantYAML("a", entry("deletionPolicy: Delete")), tenantYAML("a", "namespaces: [{name: b, namespace: {name: a--dev}}]"), Update, nil},
		"another username":            {tenantYAML("a", entry("")), strings.Replace(tenantYAML("a", entry("")), "username: user", "username: other", 1), Update, nil},
		"with its tenant":             {tenantYAML("a", entry("")), "", Delete, []string{"a-namespace", "a--dev"}},
		"outliving its tenant":        {tenantYAML("a", entry("deletionPolicy: Orphan")), "", Release, []string{"a-namespace"}},
		"though home outlives it":     {tenantYAML("a", "deletionPolicy: Orphan\n"+entry("deletionPolicy: Delete")), "", Delete, []string{"a--dev"}},
		"after the tenant's grace":    {tenantYAML("a", "deletionGracePeriod: 1d\n"+entry("")), "", Delete, []string{"a-namespace", "a--dev"}},
		"though home is another's":    {tenantYAML("0a", "namespace: {name: a-namespace}") + tenantYAML("a", entry("")), tenantYAML("0a", "namespace: {name: a-namespace}"), Delete, []string{"a--dev"}},
		"that is another tenant's":    {tenantYAML("0a", "namespace: {name: a--dev}") + tenantYAML("a", entry("deletionPolicy: Delete")), tenantYAML("0a", "namespace: {name: a--dev}") + tenantYAML("a", ""), "", nil},
		"that only a profile changes": {profileYAML("") + tenantYAML("a", "profile: p\n"+entry("")), profileYAML("resourceQuota: {pods: 1}") + tenantYAML("a", "profile: p\n"+entry("")), Update, nil},
	} {
		result := planFor(c.from, c.to)
		require.True(t, result.Valid, result.Errors)
		require.Equal(t, c.want, fates(result)["a--dev"], name)
		require.ElementsMatch(t, c.deleted, result.Summary.DeletedNamespaces, name)
		require.False(t, planFor(c.from, c.from).HasChanges(), name)
	}
}

func TestTeamsThatWillHurtAreWarnedOf(t *testing.T) {
	const closing = "networkPolicy: [{allowTrafficTo: {cidrs: [192.0.2.0/24]}}]"
	tenant := func(spec string) string { return tenantYAML("a", spec) }
	dev := func(fields string) string { return tenant("namespaces: [{name: dev, " + fields + "}]") }
	hosts := tenantYAML("b", "policy: {hostnames: ['*.example.com']}")
	for _, c := range []struct {
		from, to string
		want     []string
	}{
		{"", tenant("budget: {pods: 3}\nnamespaces: [{name: dev, resourceQuota: {pods: 4}}]"), []string{"BudgetExceeded: .*come to 4, above the budget of 3.*add-ons wait in home, dev$"}},
		{"", tenant("budget: {pods: 3}\nselfService: {maxNamespaces: 1, role: viewer}"), []string{"SpecInvalid: .*needs a share of pods"}},
		{"", tenant("budget: {requests.cpu: 3}\nnamespaces: [{name: dev}]"), []string{"QuotaWithoutDefaults: the quota on requests.cpu"}},
		{dev(""), tenant("budget: {pods: 3}"), []string{"NamespaceDropped: .*a--dev", `BudgetNotEnforced: .*a--dev \(pods\)`}},
		{"", dev("networkPolicy: [{allowTrafficFrom: {siblings: [prod]}}]"), []string{"SiblingUnknown: .*prod"}},
		{dev(""), dev(closing), []string{`EgressClosed: in the namespace a--dev, spec.namespaces\[dev\].networkPolicy closes`}},
		{"", dev("namespace: {podSecurity: privileged}"), []string{"PrivilegedPods: in the namespace a--dev"}},
		{"", tenant("selfService: {maxNamespaces: 1, role: viewer, template: {namespace: {podSecurity: privileged}}}"), []string{"PrivilegedPods: selfService.template"}},
		{"", dev("addons: [{name: x, channel: stable}]"), []string{"AddonInvalid: in the namespace a--dev, TenantAddon/x"}},
		{"", tenant("profile: p\nnamespaces: [{name: dev}]"), []string{"ProfileUnavailable: TenantProfile/p"}},
		{"", dev("namespace: {name: kube-system}"), []string{"NamespaceConflict: .*kube-system is reserved"}},
		{"", dev("namespace: {name: a-namespace}"), []string{"NamespaceConflict: the entry dev gets nothing: .*is the home namespace"}},
		{"", tenant("namespaces: [{name: dev}, {name: b, namespace: {name: a--dev}}]"), []string{`NamespaceConflict: the entry b .*also that of the entry "dev"`}},
		{"", dev("namespace: {name: b-namespace}") + tenantYAML("b", ""), []string{`NamespaceConflict: .*belongs to the tenant "b"`}},
		{dev(""), dev("") + tenantYAML("0a", "namespace: {name: a--dev}"), []string{`NamespaceConflict: gets nothing: .*belongs to the tenant "a"`}},
		{dev(""), tenantYAML("b", "namespaces: [{name: x, namespace: {name: a--dev}}]"), []string{"NamespaceConflict: .*gets nothing"}},
		{"", dev("policy: {hostnames: [a.example.com]}") + hosts, []string{`HostnameOverlap: in the namespace a--dev, .*with b-namespace`, `HostnameOverlap: .*with a--dev`}},
		{dev("policy: {hostnames: [a.example.com]}"), tenant("") + hosts, []string{"NamespaceDropped", `HostnameOverlap: .*with a--dev`}},
		{dev("deletionPolicy: Delete, deletionGracePeriod: 0s, policy: {hostnames: [a.example.com]}"), tenant("") + hosts, nil},
		{"", tenant("policy: {hostnames: [a.example.com]}\nnamespaces: [{name: dev}]"), nil},
	} {
		result := planFor(c.from, c.to)
		require.True(t, result.Valid, result.Errors)
		var found []string
		for _, tenant := range result.Tenants {
			for _, warning := range tenant.Warnings {
				found = append(found, warning.Code+": "+warning.Message)
			}
		}
		require.Len(t, found, len(c.want), c.to)
		for i, want := range c.want {
			require.Regexp(t, "^"+want, found[i])
		}
	}
}

func TestTheShareOfANamespaceThatIsDeletedAtOnceGoesToTheOthers(t *testing.T) {
	result := planFor(tenantYAML("a", "budget: {pods: 10}\nnamespaces: [{name: dev, deletionPolicy: Delete, deletionGracePeriod: 0s}]"), tenantYAML("a", "budget: {pods: 10}"))
	require.Equal(t, []string{"a--dev"}, result.Summary.DeletedNamespaces)
	require.Contains(t, result.Text(false), `spec.hard.pods: "5" -> "10"`)
	require.Contains(t, result.Text(false), "Budget of pods, 10: home 10\n")
}

func TestWhatMembersMayAskForIsShownThoughNoNamespaceHasIt(t *testing.T) {
	offer := func(role string) string {
		return tenantYAML("a", "selfService: {maxNamespaces: 2, template: {members: [{kind: Group, name: g, role: "+role+"}]}}")
	}
	require.Contains(t, planFor("", offer("viewer")).Text(false), "+   spec.selfService.maxNamespaces: 2\n")
	require.Contains(t, planFor(offer("viewer"), offer("admin")).Text(false), `~   spec.selfService.template.members[0].role: "viewer" -> "admin"`)
}

func TestARequestIsValidatedAndChangesNothing(t *testing.T) {
	request := func(metadata, spec string) string {
		return head + "kind: TenantNamespace\nmetadata: {" + metadata + "}\nspec: {" + spec + "}\n---\n"
	}
	result := planFor("", request("name: pr, namespace: a", "lifetime: 2d")+request("name: pr, namespace: b", "")+request("name: pr", "")+request("name: pr", ""))
	require.True(t, result.Valid, result.Errors)
	require.False(t, result.HasChanges())
	for text, want := range map[string]string{
		request("name: a--b", ""):                               "metadata.name must have",
		request("name: a, namespace: B", ""):                    "metadata.namespace: Invalid value",
		request("name: a", "lifetime: 1w"):                      "spec.lifetime",
		request("name: a", "members: []"):                       "spec.members: Forbidden: unknown field",
		strings.Repeat(request("name: a, namespace: b", ""), 2): "TenantNamespace/a is also at",
	} {
		problems := planFor("", text).Errors
		require.NotEmpty(t, problems, want)
		require.ErrorContains(t, problems[0], want)
	}
}

func TestNoOutputHoldsAnEntrysSecret(t *testing.T) {
	with := func(value, endpoint string) string {
		return tenantYAML("a", fmt.Sprintf(`namespaces: [{name: dev, secrets: [{name: s, type: sealed, sealedSecret: {encryptedData: {k: %s}}},
			{name: e, type: external, externalSecret: {provider: vault, endpoint: %q, secretPath: a/b, credentials: {secretKey: %[1]s}}}]}]`, value, endpoint))
	}
	changed, refused := planFor(with("hunter1", "https://v"), with("hunter2", "https://v")), planFor("", with("a", "ftp://me:hunter2@v"))
	require.Contains(t, changed.Text(false), "spec.encryptedData.k: (hidden) -> (hidden)")
	require.False(t, refused.Valid)
	for _, result := range []*Plan{changed, refused, planFor("", with("hunter2", "https://v"))} {
		encoded, err := json.Marshal(result)
		require.NoError(t, err)
		require.NotRegexp(t, "hunter|aHVudGVy", result.Text(false)+string(encoded))
	}
}

func TestALayerWithManyErrorsHasOnlyItsFirstListed(t *testing.T) {
	labels := "{" + strings.ReplaceAll(unknownFields(8), "\n", ", ") + "}, "
	rules := "networkPolicy: [" + strings.Repeat("{allowTrafficFrom: {pods: ["+strings.Repeat(labels, 16)+"]}}, ", 16) + "]"
	for _, spec := range []string{"namespaces: [{name: dev, " + rules + "}]", "selfService: {maxNamespaces: 1, template: {" + rules + "}}"} {
		require.Len(t, planFor("", tenantYAML("a", spec)).Errors, 8*16, "those of the first rule")
	}
}

func TestAShareThatExceedsTheBudgetIsAChange(t *testing.T) {
	team := func(share string) string {
		return tenantYAML("a", "budget: {pods: 4}\nnamespaces: [{name: dev, resourceQuota: {pods: "+share+"}}]")
	}
	result := planFor(team("2"), team("9"))
	require.True(t, result.HasChanges())
	require.Equal(t, []Change{{Path: "spec.namespaces[dev].resourceQuota.pods", From: `"2"`, To: `"9"`}}, result.Tenants[0].Settings)
}
