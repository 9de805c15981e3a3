package teams

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestEachFieldReachesAsFarAsItShould(t *testing.T) {
	e := fixture.Shared(t)
	profiles, own := e.Addon(t, fixture.Holding(fixture.Manifest("v1", "ServiceAccount", "shared", ""))), e.Addon(t, fixture.Holding(fixture.Manifest("v1", "ServiceAccount", "own", "")))
	profile := e.Profile(t, `resourceQuota: {pods: 1, services: 1, secrets: 9}, namespace: {labels: {from: profile}},
		members: [{kind: Group, name: sre, role: admin}, {kind: ServiceAccount, name: agent, role: viewer}], `+profiles.At("v1", ""))
	x := e.Tenant(t, `
		identity: {username: lead, contact: a@example.com, groups: [developer], labels: [blue]}
		profile: `+profile.Name+`
		clusterRoles: [tester]
		permissions: {resources: [{resource: secret, level: R}]}
		members: [{kind: Group, name: developers, role: developer}, {kind: ServiceAccount, name: ci, role: developer}]
		resourceQuota: {pods: 2, services: 2}
		limitRange: {limits: [{type: Container, max: {cpu: "2"}}]}
		policyWarn: {registries: [a.example.com]}
		serviceAccounts: [{name: ci}]
		namespace: {labels: {home: only}, podSecurity: restricted}
		`+own.At("v1", "")+`
		selfService: {maxNamespaces: 1, template: {resourceQuota: {pods: 4}, serviceAccounts: [{name: preview}], namespace: {labels: {kind: preview}},
		  members: [{kind: ServiceAccount, name: preview, role: tester}]}}
		namespaces:
		- name: dev
		- {name: prod, resourceQuota: {pods: 3}, clusterRoles: [], permissions: {resources: [{resource: job, level: R}]}, namespace: {podSecurity: baseline},
		   limitRange: {limits: [{type: Container, max: {cpu: "3"}}]}, members: [{kind: Group, name: developers, role: viewer}, {kind: Group, name: sre, role: tester}]}`)
	dev, prod, preview := x.Further("dev"), x.Further("prod"), x.Ask("pr-1", "").Ready().For
	account := func(in *fixture.Tenant, name string) fixture.Subject {
		return in.As("system:serviceaccount:" + in.NS + ":" + name)
	}

	for in, pods := range map[*fixture.Tenant]string{x: "2", dev: "2", prod: "3", preview: "4"} {
		require.Subset(t, in.Child("ResourceQuota/zoperator").Get().Object["spec"].(map[string]any)["hard"], map[string]any{"pods": pods, "services": "2", "secrets": "9"})
		require.Contains(t, fixture.Field(in.Child("LimitRange/zoperator").Get(), "spec.limits"), map[bool]string{true: "max:map[cpu:3]", false: "max:map[cpu:2]"}[in == prod])
		in.Child("ServiceAccount/shared").Get()
		account(in, "agent").May(look)
		found := in.Space().Get().GetLabels()
		require.Subset(t, found, map[string]string{
			"from": "profile", v1alpha1.LabelTenant: x.Name, v1alpha1.Domain + "/policy-warn": "true",
			"pod-security.kubernetes.io/enforce": map[bool]string{true: "baseline", false: "restricted"}[in == prod],
			v1alpha1.LabelNamespace:              map[*fixture.Tenant]string{x: "home", dev: "dev", prod: "prod", preview: "pr-1"}[in],
		})
		for _, key := range []string{"home", v1alpha1.LabelName, v1alpha1.LabelPrefixGroup + "developer", v1alpha1.LabelPrefixLabel + "blue"} {
			require.Equal(t, in == x, found[key] != "", "%s on %s", key, in.NS)
		}
		if in != x {
			in.Child("ServiceAccount/own").IsAbsent()
			in.Child("ServiceAccount/ci").IsAbsent()
			account(in, "ci").MayNot(look)
			account(x, "ci").In(in).MayNot(look)
		}
	}
	account(x, "ci").May(deploy)
	account(preview, "preview").May(look).In(dev).MayNot(look)
	preview.Child("ServiceAccount/preview").Get()
	x.Developer().May(deploy).In(dev).May(deploy).In(preview).May(deploy).In(prod).May(look).MayNot(deploy)
	x.As("sam", "sre").In(dev).May("get secrets").In(prod).May(look).MayNot("get secrets")
	x.As("lead").In(dev).May(look, "get secrets").In(preview).May(look, "get secrets").In(prod).May("get jobs.batch").MayNot(look, "get secrets")

	status := x.Ready().HasNoWarning().Status()
	require.Equal(t, x.NS, status.Namespace)
	var listed []string
	for _, entry := range status.Namespaces {
		listed = append(listed, fmt.Sprint(entry.Name, " ", entry.Namespace, " ", entry.State))
	}
	require.Equal(t, []string{"home " + x.NS + " Active", "dev " + dev.NS + " Active", "prod " + prod.NS + " Active", "pr-1 " + preview.NS + " Active"}, listed)
	require.False(t, slices.ContainsFunc(status.Resources, func(resource v1alpha1.ResourceStatus) bool { return resource.Namespace != "" }))
}

func TestASecretReachesOnlyTheNamespaceThatDeclaresIt(t *testing.T) {
	e := fixture.Dedicated(t, harness.SealedSecretsCRDs).WithSealedSecrets(t)
	x := e.RunManager(t).Pick(t)
	prod := x.Further("prod")
	x.Apply(offering + fixture.Secrets(e.Kubeseal(x, "home", "cluster-wide", "h")) +
		"\nnamespaces: [{name: dev}, {name: prod, " + fixture.Secrets(e.Kubeseal(prod, "db", "strict", "p")) + "}]").Ready()
	preview := x.Ask("pr-1", "").Ready().For
	x.Holds("home", map[string]string{"a": "h"}).Child("Secret/db").IsAbsent()
	prod.Holds("db", map[string]string{"a": "p"}).Child("Secret/home").IsAbsent()
	for _, in := range []*fixture.Tenant{x.Further("dev"), preview} {
		in.Child("SealedSecret/home").IsAbsent()
		in.Child("SealedSecret/db").IsAbsent()
	}
}

// admitted lists the tenant's namespaces that a namespace's policy lets in by a namespace selector.
func admitted(in *fixture.Tenant) (names []string) {
	var policy networkingv1.NetworkPolicy
	require.NoError(in.T, in.API.Get(in.T.Context(), client.ObjectKey{Namespace: in.NS, Name: "zoperator"}, &policy))
	for _, rule := range policy.Spec.Ingress {
		require.NotEmpty(in.T, rule.From, "a rule with no peer lets everyone in")
		for _, peer := range rule.From {
			if peer.NamespaceSelector == nil {
				continue
			}
			selector, err := metav1.LabelSelectorAsSelector(peer.NamespaceSelector)
			require.NoError(in.T, err)
			var selected corev1.NamespaceList
			require.NoError(in.T, in.API.List(in.T.Context(), &selected, client.MatchingLabelsSelector{Selector: selector}))
			for _, namespace := range selected.Items {
				names = append(names, namespace.Name)
			}
		}
	}
	return names
}

func TestNamespacesAreIsolatedUntilARuleNamesASibling(t *testing.T) {
	e := fixture.Shared(t)
	other := e.Tenant(t, offering+"namespaces: [{name: dev}]")
	other.Ask("pr-1", "").Ready()
	x := e.Tenant(t, offering+"namespaces: [{name: dev}, {name: db}]")
	dev, db, preview := x.Further("dev"), x.Further("db"), x.Ask("pr-1", "").Ready().For
	for _, in := range []*fixture.Tenant{x, dev, db, preview} {
		require.Empty(t, admitted(in))
	}

	rules := `{name: db, networkPolicy: [{allowTrafficFrom: {siblings: [home, requested]}}, {allowTrafficFrom: {siblings: [dev]}, allowTrafficTo: {siblings: [dev]}}]}`
	x.Edit("namespaces: [{name: dev}, " + rules + "]").Ready().HasNoWarning()
	require.ElementsMatch(t, []string{x.NS, dev.NS, preview.NS}, admitted(db))
	require.Empty(t, admitted(dev))

	x.Edit("namespaces: ["+rules+"]").Ready().Warns(v1alpha1.WarningSiblingUnknown, "dev")
	require.ElementsMatch(t, []string{x.NS, preview.NS}, admitted(db))
	policy := db.Child("NetworkPolicy/zoperator").Get()
	require.Equal(t, "[Ingress Egress]", fixture.Field(policy, "spec.policyTypes"))
	require.NotContains(t, fixture.Field(policy, "spec.egress"), "map[] map[", "no rule is left with no peer")

	// A name is not enough: the namespace must be this tenant's.
	x.Edit("namespaces: [{name: dev, namespace: {name: " + other.NS + "}}, " + rules + "]").Fails(v1alpha1.ReasonNamespaceConflict)
	require.ElementsMatch(t, []string{x.NS, preview.NS}, admitted(db))
}

func TestATeamsOwnHostNamesDoNotOverlap(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, `{policy: {hostnames: ["*.{tenant}.example.com"]}, namespaces: [{name: dev}]}`)
	x.Revisit().HasNoWarning()
	e.Tenant(t, `policy: {hostnames: [www.`+x.Name+`.example.com]}`)
	x.Warns(v1alpha1.WarningHostnameOverlap)
}

func TestShortNamesThatCouldCollideAreRefused(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, offering)
	for _, name := range []string{"a--b", "home", "requested", "namespace", "a-namespace", "a.b", strings.Repeat("a", 61)} {
		require.ErrorContains(t, x.TryPatch("spec: {namespaces: [{name: "+name+"}]}"), "spec.namespaces", name)
		request := x.Request(name).AsAdmin()
		require.ErrorContains(t, request.API.Create(t.Context(), request.With("{}")), "metadata.name", name)
	}
	longest := strings.Repeat("a", 61-len(x.Name))
	require.ErrorContains(t, x.TryPatch("spec: {namespaces: [{name: a"+longest+"}]}"), "63 characters")
	x.Ask("a"+longest, "").Is(v1alpha1.ReasonNameInvalid, "metadata.name", fmt.Sprint(len(longest)))
	x.Ask(longest, "").Ready()
}

func TestALastLayerThatNamesTheTenantsUserReplacesItsRoles(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	x.Apply("").Ready()
	reads := "members: [{kind: User, name: " + fixture.Field(x.Get(), "spec.identity.username") + ", role: viewer}]"
	x.Edit(fixture.Developers + ", clusterRoles: [admin], namespaces: [{name: dev}, {name: prod, " + reads + "}], selfService: {maxNamespaces: 1, template: {" + reads + "}}").Ready()
	requested := x.Ask("pr", "").Ready().For
	x.Further("dev").User().May(deploy)
	x.Further("prod").User().May(look).MayNot(deploy)
	requested.User().May(look).MayNot(deploy)

	x.Edit("selfService: null").Ready()
	requested.User().May(look).MayNot(deploy)
}
