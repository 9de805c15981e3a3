package policy

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const taken = "belongs to another namespace"

// comesTo waits until the tenant's user is refused that host for its being held, or is admitted.
func comesTo(x *fixture.Tenant, host string, refused bool) {
	x.T.Helper()
	fixture.Eventually(x.T, func(c *assert.CollectT) {
		if err := x.User().Create(x.T.Context(), x.Child("Ingress/probe").With(ingress(host)), client.DryRunAll); refused {
			require.ErrorContains(c, err, `the host "`+host+`" `+taken)
		} else {
			require.NoError(c, err)
		}
	})
}

func serving(hosts ...string) string {
	return "spec: {rules: [{host: " + strings.Join(hosts, "}, {host: ") + "}]}"
}

func numbered(format string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

func hostWrites(e *fixture.Env) int {
	return len(e.Proxy.Requests(func(r harness.Request) bool { return r.IsWrite() && r.Name == "zoperator-hosts" }))
}

func TestAHostNameBelongsToItsFirstServer(t *testing.T) {
	e := withRoutes(t)
	e.Object(t, "default", "Ingress/platform").Create(ingress("login.example.com"))
	team, other := confined(t, e.RunManager(t), fixture.Developers+"\nnamespaces: [{name: prod}]\nselfService: {maxNamespaces: 1}"), confined(t, e, "exceptions: [CatchAllRoutes]")
	team.Ask("preview", "").Ready()
	prod, preview := team.Further("prod"), team.Further("preview")
	shop := prod.Child("Ingress/shop").Create("spec: {rules: [{host: pay.example.com}], tls: [{hosts: [cert.example.com]}]}")
	for i, route := range routes("kind%d.example.com", "")[1:] {
		team.Child(route.kind + "/web").Create(strings.Replace(fmt.Sprintf(route.fields, i), "own.example.org, ", "", 1))
	}
	held := append(numbered("kind%d.example.com", 4), "login.example.com", "pay.example.com", "cert.example.com")
	for _, host := range held {
		comesTo(other, host, true)
	}
	e.Idle(t, 2)
	writes := len(e.Writes())
	e.RestartManager(t)
	e.Idle(t, 2)
	require.Len(t, e.Writes(), writes, "a restart writes nothing")

	e.Manager.Stop()
	try(t, other, routes("pay.example.com", `the host "pay.example.com" `+taken)...)
	try(t, other, attempt{"Route", "spec: {host: Pay.Example.com.}", taken}, attempt{"Ingress", "spec: {rules: [{host: a.example.org}], tls: [{hosts: [pay.example.com]}]}", taken},
		attempt{"Ingress", serving("a.pay.example.com", "repay.example.com", "pay.example.com.au", `"*.example.com"`), ""},
		attempt{"Ingress", serving(numbered("a%d.example.org", 2000)...), ""}, attempt{"Ingress", serving(numbered("a%d.example.org", 2001)...), "more than 2000 hosts"},
		attempt{"Ingress", serving(append(numbered("a%d.example.org", 1999), "pay.example.com")...), taken})
	try(t, team, attempt{"Ingress", serving(numbered("a%d.example.org", 501)...), "more than 500 hosts"})
	require.ErrorContains(t, other.Child("Ingress/own").Create(ingress("own.example.net")).TryPatch(ingress("pay.example.com")), taken)
	for x, refusal := range map[*fixture.Tenant]string{prod: "", team: taken, preview: taken} {
		try(t, x, attempt{"Ingress", ingress("pay.example.com"), refusal})
	}

	e.RunManager(t)
	shop.Delete()
	comesTo(team, "pay.example.com", false)
	for x, refusal := range map[*fixture.Tenant]string{prod: "", preview: taken, other: taken} {
		try(t, x, attempt{"Ingress", ingress("pay.example.com"), refusal})
	}
	stored := e.Object(t, "", "ValidatingAdmissionPolicy/zoperator-hosts")
	variables := fixture.AsJSON(t, fixture.Content(stored.Get())["spec"].(map[string]any)["variables"])
	until := regexp.MustCompile(`,([0-9]{10})`).FindStringSubmatch(variables)[1]
	require.InDelta(t, time.Now().Add(time.Hour).Unix(), number(t, until), 120)
	stored.Patch("spec: {variables: " + strings.ReplaceAll(variables, until, fmt.Sprint(time.Now().Add(3*time.Second).Unix())) + "}")
	comesTo(other, "pay.example.com", false)

	stored.Delete()
	stored.Appears()
	comesTo(other, "login.example.com", true)
	e.MustZoperator(t, "uninstall", "--policy", "orphan")
	comesTo(other, "login.example.com", false)
	try(t, other, attempt{"Pod", pod("nodeName: one"), "baseline"})
}

func number(t *testing.T, text string) int64 {
	parsed, err := strconv.ParseInt(text, 10, 64)
	require.NoError(t, err)
	return parsed
}

func TestListedHostNamesAreReservedAndCanBeShared(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	plain, early := e.Tenant(t, "clusterRoles: [admin]"), e.Tenant(t, "clusterRoles: [admin]")
	early.Child("Ingress/old").Create(ingress("old.apps.example.com"))
	comesTo(plain, "old.apps.example.com", true)
	team := e.Tenant(t, fixture.Developers+`
clusterRoles: [admin]
policy: {hostnames: [shop.example.com, "*.apps.example.com", "{namespace}.{tenant}.example.com"]}
namespaces: [{name: prod}, {name: wild, policy: {hostnames: ["*.example.com"]}}]
selfService: {maxNamespaces: 1}`)
	team.Ask("pr-1", "").Ready()
	prod, preview := team.Further("prod"), team.Further("pr-1")
	for _, host := range []string{"shop.example.com", "a.b.apps.example.com", "pr-1." + team.Name + ".example.com"} {
		comesTo(plain, host, true)
	}
	try(t, plain, attempt{"Ingress", serving("example.com", "shop.example.com.au"), ""})
	try(t, early, attempt{"Ingress", ingress("old.apps.example.com"), ""}, attempt{"Ingress", ingress("new.apps.example.com"), taken})
	try(t, preview, attempt{"Ingress", ingress("pr-1.TENANT.example.com"), ""}, attempt{"Ingress", ingress("prod.TENANT.example.com"), "policy.hostnames"})
	try(t, team, attempt{"Ingress", ingress("home.TENANT.example.com"), ""}, attempt{"Ingress", ingress("old.apps.example.com"), taken})

	prod.Child("Ingress/shop").Create(serving("shop.example.com", "a.apps.example.com"))
	comesTo(preview, "shop.example.com", true)
	try(t, team, attempt{"Ingress", ingress("a.apps.example.com"), taken})
	try(t, team.Further("wild"), attempt{"Ingress", ingress("shop.example.com"), taken})
	team.Child("Ingress/shop").By(team.User()).Create(serving("shop.example.com", "b.apps.example.com"))
	comesTo(prod, "b.apps.example.com", true)
	team.Revisit().HasNoWarning()
}

func TestARaceForAHostNameIsNeverSilent(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	first, second, flood := e.Tenant(t, "clusterRoles: [admin]"), e.Tenant(t, "clusterRoles: [admin]"), e.Tenant(t, "clusterRoles: [admin]")
	e.Manager.Stop()
	first.Child("Ingress/web").Create(ingress("pay.example.com"))
	twin := second.Child("Ingress/web").Create(ingress("pay.example.com"))
	flood.Child("Ingress/a").Create(serving(numbered("a%d.example.org", 500)...))
	flood.Child("Ingress/z").Create(ingress("zzz.example.com"))
	e.RunManager(t)
	first.Warns(v1alpha1.WarningHostnameOverlap, "pay.example.com (with "+second.NS+")")
	second.Warns(v1alpha1.WarningHostnameOverlap, "pay.example.com (with "+first.NS+")")
	failing(first, "host names")
	comesTo(flood, "pay.example.com", true)
	try(t, second, attempt{"Ingress", ingress("pay.example.com"), ""})
	twin.Delete()
	second.HasNoWarning()
	first.Warns(v1alpha1.WarningHostnameOverlap, "another hour")
	e.Object(t, "", "ValidatingAdmissionPolicy/zoperator-hosts").Delete()
	first.HasNoWarning()
	first.Edit("policy: {hostnames: [pay.example.com, a1.example.org]}").Warns(v1alpha1.WarningHostnameOverlap, "is refused them: a1.example.org (with "+flood.NS+")")
	first.Edit("policy: null").HasNoWarning()

	flood.Warns(v1alpha1.WarningHostnamesUnprotected, "at most 500")
	comesTo(first, "a499.example.org", true)
	first.Child("Ingress/late").By(first.User()).Create(ingress("zzz.example.com"))
	first.Warns(v1alpha1.WarningHostnameOverlap, "zzz.example.com (with "+flood.NS+")")
	flood.Child("Ingress/z").Delete()
	flood.HasNoWarning()
}

func TestAMemberWhoKeepsChangingRoutesCostsOthersNothing(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	restless, calm, other := e.Tenant(t, ""), e.Tenant(t, ""), e.Tenant(t, "clusterRoles: [admin]")
	route, before, began := restless.Child("Ingress/web").Create(ingress("a.example.org")), hostWrites(e), time.Now()
	for i := 0; time.Since(began) < 25*time.Second; i++ {
		route.Patch(ingress(fmt.Sprintf("a%d.example.org", i)))
		time.Sleep(20 * time.Millisecond)
	}
	require.LessOrEqual(t, hostWrites(e)-before, 11+int(time.Since(began)/(15*time.Second)), "ten in a row, and then one in 15 s")

	route.Patch(ingress("last.example.org"))
	calm.Child("Ingress/web").Create(ingress("calm.example.org"))
	comesTo(other, "calm.example.org", true)
	comesTo(other, "last.example.org", true)
}

func TestAKindOfRouteThatComesLaterIsFollowed(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x, other := e.Tenant(t, ""), e.Tenant(t, "clusterRoles: [admin]")
	e.Proxy.Intercept(fixture.Forbid(func(r harness.Request) bool { return r.Resource == "httproutes" }))
	require.NoError(t, e.InstallCRDs(t.Context(), harness.GatewayRouteCRD("httproutes")))
	x.Child("HTTPRoute/web").Create("spec: {hostnames: [pay.example.com]}")
	x.Warns(v1alpha1.WarningHostnamesUnprotected, "cannot list the cluster's httproutes")
	e.Proxy.Intercept(nil)
	comesTo(other, "pay.example.com", true)
	x.HasNoWarning()
}
