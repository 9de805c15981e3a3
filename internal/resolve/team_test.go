package resolve

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

func decoded[T any](t *testing.T, text string) (value T) {
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &value))
	return value
}

// newTeam resolves a spec in a cluster that has none of its namespaces yet.
func newTeam(t *testing.T, spec string) Tenant {
	config := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Spec: decoded[v1alpha1.UserConfigSpec](t, "{"+spec+"}")}
	return Config(Input{Config: config, Claim: tenancy.Decide(config, nil, ""), Team: Team{Eventual: true}, Now: now})
}

func TestWhatAnEntryGetsFromTheSpec(t *testing.T) {
	const (
		ann, annReads = "{kind: User, name: ann, role: admin}", "{kind: User, name: ann, role: viewer}"
		group         = "{kind: Group, name: ann, role: tester}"
		ownAccount    = "{kind: ServiceAccount, name: ci, role: viewer}"
		namedAccount  = "{kind: ServiceAccount, name: ci, namespace: a--b, role: admin}"
		rule, another = "{allowTrafficFrom: {siblings: [home]}}", "{allowTrafficTo: {siblings: [b]}}"
	)
	for name, c := range map[string]struct{ spec, entry, want string }{
		"a subject is replaced whole":        {"members: [" + ann + ", " + group + "]", "members: [" + annReads + "]", "members: [" + group + ", " + annReads + "]"},
		"home's own account stays there":     {"members: [" + ownAccount + "]", "", ""},
		"one account under two spellings":    {"members: [" + namedAccount + "]", "members: [" + ownAccount + "]", "members: [" + ownAccount + "]"},
		"a quota merges by key":              {"resourceQuota: {pods: 1, cpu: 1}", "resourceQuota: {pods: 2}", "resourceQuota: {pods: 2, cpu: 1}"},
		"rules add up":                       {"networkPolicy: [" + rule + "]", "networkPolicy: [" + another + "]", "networkPolicy: [" + rule + ", " + another + "]"},
		"an empty list of rules is kept":     {"networkPolicy: []", "", "networkPolicy: []"},
		"roles are inherited":                {"clusterRoles: [admin]", "", "clusterRoles: [admin]"},
		"no roles replace some":              {"clusterRoles: [admin]", "clusterRoles: []", "clusterRoles: []"},
		"a policy merges by field":           {"policy: {registries: [a.io], hostnames: [a.io]}", "policy: {registries: []}", "policy: {registries: [], hostnames: [a.io]}"},
		"content stays in home":              {"serviceAccounts: [{name: a}], addons: [{name: a}], secrets: [{name: a, type: sealed}]", "", ""},
		"metadata and privileges stay there": {"namespace: {labels: {a: b}, podSecurity: privileged}", "", ""},
		"restricted reaches all":             {"namespace: {labels: {a: b}, podSecurity: restricted}", "", "namespace: {podSecurity: restricted}"},
		"the entry's level wins":             {"namespace: {podSecurity: restricted}", "namespace: {podSecurity: baseline}", "namespace: {podSecurity: baseline}"},
		"deletion settings are inherited":    {"deletionPolicy: Orphan, deletionGracePeriod: 1d", "deletionPolicy: Delete", "deletionPolicy: Delete, deletionGracePeriod: 1d"},
	} {
		t.Run(name, func(t *testing.T) {
			got := *newTeam(t, "namespaces: [{name: b, "+c.entry+"}], "+c.spec).Further[0].Spec
			want := decoded[v1alpha1.UserConfigSpec](t, "{"+c.want+"}")
			if want.Namespace == nil {
				want.Namespace = &v1alpha1.Namespace{}
			}
			want.Namespace.Name = "a--b"
			wantText, _ := yaml.Marshal(want)
			gotText, _ := yaml.Marshal(got)
			require.Equal(t, string(wantText), string(gotText))
		})
	}
}

func TestHowABudgetIsDivided(t *testing.T) {
	const three = "namespaces: [{name: b}, {name: c}]"
	for _, c := range []struct{ key, budget, spec, want string }{
		{"pods", "10", "", "10"},
		{"pods", "10", "namespaces: [{name: b, reserved: {pods: 8}}, {name: c}]", "1 8 1"},
		{"pods", "10", "resourceQuota: {pods: 0}, " + three, "SpecInvalid: is 0 in spec"},
		{"requests.cpu", "12", "budgetSharing: Pooled, namespaces: [{name: b, reserved: {cpu: 6}}, {name: c, resourceQuota: {cpu: 1}}]", "5 6 1"},
		{"pods", "10", "budgetSharing: Pooled, selfService: {maxNamespaces: 9}, namespaces: [{name: b}]", "5 5"},
		{"pods", "10", "budgetSharing: Pooled, selfService: {maxNamespaces: 2, template: {reserved: {pods: 3}}}", "4"},
		{"pods", "10", "budgetSharing: Pooled, reserved: {pods: 4}, " + three, "BudgetExceeded: the reserves of pods come to 12, above the budget of 10: home 4, b 4, c 4"},
		{"pods", "10", "budgetSharing: Pooled, namespaces: [{name: b, reserved: {pods: 3}, resourceQuota: {pods: 2}}]", "SpecInvalid: spec.namespaces[b].reserved: 3 of pods is above"},
		{"pods", "10", three, "3 4 3"},
		{"pods", "2", three, "0 1 1"},
		{"requests.cpu", "10", three, "3333m 3334m 3333m"},
		{"requests.memory", "1Gi", three, "341Mi 342Mi 341Mi"},
		{"requests.memory", "1G", three, "333333333 333333334 333333333"},
		{"requests.storage", "6Pi", three, "2Pi 2Pi 2Pi"},
		{"requests.example.com/gpu", "4", three, "1 2 1"},
		{"pods", "10", "namespaces: [{name: b, resourceQuota: {pods: 10}}]", "0 10"},
		{"pods", "10", "resourceQuota: {pods: 2}, " + three, "2 2 2"},
		{"pods", "10", "resourceQuota: {pods: 4}, " + three, "BudgetExceeded: home 4, b 4, c 4"},
		{"pods", "10", "selfService: {maxNamespaces: 3, template: {resourceQuota: {pods: 2}}}, namespaces: [{name: b}]", "2 2"},
		{"pods", "10", "selfService: {maxNamespaces: 4}, resourceQuota: {pods: 2}", "2"},
		{"pods", "10", "selfService: {maxNamespaces: 5}, resourceQuota: {pods: 2}", "BudgetExceeded: selfService 10, home 2"},
		{"pods", "10", "selfService: {maxNamespaces: 0}", "10"},
		{"pods", "10", "selfService: {maxNamespaces: 1}", "SpecInvalid: needs a share of pods"},
		{"requests.storage", "7Pi", "selfService: {maxNamespaces: 100, template: {resourceQuota: {requests.storage: 7Pi}}}", "BudgetExceeded: selfService 700Pi"},
	} {
		t.Run(c.budget+" "+c.spec, func(t *testing.T) {
			tenant := newTeam(t, fmt.Sprintf("budget: {%s: %q}, %s", c.key, c.budget, c.spec))
			if reason, words, refused := strings.Cut(c.want, ": "); refused {
				require.Equal(t, reason, tenant.Budget.Problem.Reason)
				require.Contains(t, tenant.Budget.Problem.Message, words)
				require.Empty(t, tenant.Home.Share.Hard)
				return
			}
			var shares []string
			for _, ns := range tenant.Namespaces() {
				shares = append(shares, new(ns.Share.Hard[corev1.ResourceName(c.key)]).String())
			}
			require.Nil(t, tenant.Budget.Problem)
			require.Equal(t, c.want, strings.Join(shares, " "))
		})
	}
}
