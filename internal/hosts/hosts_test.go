package hosts

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

// cluster follows the table through the admission policy, as the manager does. A namespace is <tenant>-<short name>.
type cluster struct {
	table  admissionpolicy.HostTable
	routes map[string]Routes
	listed map[string][]string
	unread []string
	now    time.Time
	bytes  int
}

func newCluster() *cluster {
	return &cluster{routes: map[string]Routes{}, listed: map[string][]string{}, now: time.Unix(1_800_000_000, 0)}
}

func (c *cluster) build() (next time.Time) {
	table, next := Build(Input{
		Stored: c.table, Routes: c.routes, Now: c.now, Listing: slices.Collect(maps.Keys(c.listed)),
		Unread: func(namespace string) bool { return slices.Contains(c.unread, namespace) },
		Namespace: func(name string) (Namespace, bool) {
			tenant, short, _ := strings.Cut(name, "-")
			return Namespace{Tenant: map[bool]string{true: tenant}[short != ""], Requested: short == "preview", Listed: c.listed[name]}, true
		},
	})
	stored := admissionpolicy.HostsPolicy(table).Policy
	encoded, _ := stored.Marshal()
	c.table, c.bytes = admissionpolicy.HostTableOf(stored), len(encoded)
	return next
}

func (c *cluster) serve(namespace string, names ...string) *cluster {
	c.routes[namespace] = Routes{Names: names}
	c.build()
	return c
}

func names(format string, count int) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

func TestAFreedNameStaysWithItsTenantForAnHour(t *testing.T) {
	c := newCluster().serve("pay-prod", "a.example").serve("pay-preview", "b.example").serve("platform", "c.example")
	require.Equal(t, admissionpolicy.HostTable{"a.example": {"pay-prod,@pay"}, "b.example": {"pay-preview,+pay"}, "c.example": {"platform,"}}, c.table)
	clear(c.routes)
	end := c.now.Add(time.Hour)
	require.Equal(t, end, c.build())
	c.now = end.Add(-time.Second)
	require.Equal(t, end, c.build())
	require.Equal(t, admissionpolicy.HostTable{
		"a.example": {"@pay", "pay-prod,@pay,1800003600"}, "b.example": {"+pay", "pay-preview,+pay,1800003600"}, "c.example": {"platform,,1800003600"},
	}, c.table)
	require.Equal(t, []string{"pay-dev,@pay", "pay-prod,@pay,1800003600"}, c.serve("pay-dev", "a.example").table["a.example"])
	require.Empty(t, FindingsIn(c.table))
	c.now = end
	require.Zero(t, c.build())
	require.Equal(t, admissionpolicy.HostTable{"a.example": {"pay-dev,@pay"}}, c.table)
}

func TestANamespaceThatHasNotBeenReadLosesNothing(t *testing.T) {
	c := newCluster().serve("pay-prod", names("a%d.example", 501)...)
	before := c.table
	c.unread, c.routes, c.now = []string{"pay-prod"}, nil, c.now.Add(48*time.Hour)
	c.build()
	require.Equal(t, before, c.table)
	require.True(t, FindingsIn(c.table)["pay-prod"].Unprotected)
}

func TestOnlyDeclaredNamespacesThatAllListANameShareIt(t *testing.T) {
	for name, test := range map[string]struct {
		other  string
		listed string
		shared bool
	}{"both list it": {"b-prod", "a.example", true}, "by a wildcard": {"b-prod", "*.example", false}, "requested": {"b-preview", "a.example", false}} {
		c := newCluster()
		c.listed["a-prod"], c.listed[test.other] = []string{"a.example"}, []string{test.listed}
		c.serve("a-prod", "a.example").serve(test.other, "a.example")
		require.Equal(t, test.shared, slices.Contains(c.table["a.example"], admissionpolicy.HostShared), name)
		require.Len(t, FindingsIn(c.table), map[bool]int{false: 2}[test.shared], name)
	}
}

func TestAPreviewsFloodCostsProdNothing(t *testing.T) {
	c := newCluster().serve("pay-preview", names("a%d.example", 500)...).serve("pay-prod", "z.example")
	require.Contains(t, c.table, "z.example")
	require.Equal(t, map[string]Findings{"pay-preview": {Unprotected: true}}, FindingsIn(c.table))
}

func TestAPreviewCanNeitherHideBehindItsFloodNorCostProdItsHour(t *testing.T) {
	c := newCluster().serve("pay-preview", append(names("a%d.example", 500), "z.example")...).serve("pay-prod", "z.example")
	require.Equal(t, []admissionpolicy.Overlap{{Host: "z.example", Namespace: "pay-preview"}}, FindingsIn(c.table)["pay-prod"].Shared)
	c.serve("pay-preview", names("a%d.example", 500)...)
	require.Equal(t, []string{"pay-prod,@pay"}, c.table["z.example"], "the preview has no way back")
	require.Equal(t, []string{"@pay", "pay-prod,@pay,1800003600"}, c.serve("pay-prod").table["z.example"])
}

func TestAnotherTenantIsWarnedOfForAsLongAsItCanServeAName(t *testing.T) {
	c := newCluster().serve("a-prod", "z.example").serve("b-prod", "z.example")
	c.routes["b-prod"] = Routes{Partial: true, CutShort: true}
	c.now = c.now.Add(48 * time.Hour)
	c.build()
	require.Equal(t, []string{"a-prod,@a", "b-prod,@b"}, c.table["z.example"])
	require.Equal(t, map[string]Findings{"a-prod": {Shared: []admissionpolicy.Overlap{{Host: "z.example", Namespace: "b-prod"}}}}, FindingsIn(c.serve("b-prod").table))
	c.now, c.listed["c-prod"] = c.now.Add(time.Hour), []string{"z.example"}
	c.build()
	require.Equal(t, map[string]Findings{"c-prod": {Taken: []admissionpolicy.Overlap{{Host: "z.example", Namespace: "a-prod"}}}}, FindingsIn(c.table))
}

func TestOnlyThoseWhoAskForMostGoShortInAFullTable(t *testing.T) {
	c := newCluster()
	for i := range 12 {
		c.routes[fmt.Sprint("greedy", i, "-prod")] = Routes{Names: names(fmt.Sprint(i)+"-%d"+strings.Repeat(".abcdefghi", 24), 500)}
	}
	c.build()
	for i := range 1000 {
		c.routes[fmt.Sprint("team", i, "-prod")] = Routes{Names: names("app%d.team"+fmt.Sprint(i)+".example.com", 10)}
	}
	c.build()
	require.Less(t, c.bytes, 1_200_000)
	require.Len(t, FindingsIn(c.table), 12)
	for namespace := range FindingsIn(c.table) {
		require.Contains(t, namespace, "greedy")
	}
}

func TestOneNameOfThousandsOfNamespacesFitsTheLimitOfAnExpression(t *testing.T) {
	c := newCluster()
	for _, namespace := range names("team%d-production", 8000) {
		c.routes[namespace] = Routes{Names: []string{"www.example"}}
	}
	c.build()
	require.Len(t, c.table["www.example"], 8000)
	for _, variable := range admissionpolicy.HostsPolicy(c.table).Policy.Spec.Variables {
		require.Less(t, len(variable.Expression), 100_000)
	}
}

func TestWhateverIsServedIsHeldOrWarnedOfAndTheTableComesToRest(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 2)), newCluster()
	namespaces, all := []string{"a-prod", "a-preview", "b-prod", "platform"}, names("n%d.example", 1500)
	for range 150 {
		first := random.IntN(len(all))
		c.now = c.now.Add(time.Duration(random.IntN(30)) * time.Minute)
		c.serve(namespaces[random.IntN(len(namespaces))], all[first:min(len(all), first+random.IntN(700))]...)
		findings, servers := FindingsIn(c.table), map[string][]string{}
		for namespace, routes := range c.routes {
			for _, name := range routes.Names {
				held := slices.ContainsFunc(c.table[name], func(word string) bool { return strings.HasPrefix(word, namespace+",") })
				require.True(t, held || findings[namespace].Unprotected, "%s of %s", name, namespace)
				servers[name] = append(servers[name], namespace)
			}
		}
		for name, both := range servers {
			if slices.Contains(both, "b-prod") && len(both) > 1 {
				for _, namespace := range both {
					require.NotEmpty(t, findings[namespace].Shared, "%s of %s", name, namespace)
				}
			}
		}
		before := c.table
		c.build()
		require.Equal(t, before, c.table)
	}
}

func TestNamesIn(t *testing.T) {
	for route, want := range map[string][]string{
		`{"spec": {"rules": [{"host": "a.example"}, {}], "tls": [{"hosts": ["b.example", "*.example"]}]}}`: {"a.example", "b.example"},
		`{"spec": {"hostnames": ["*.a.example"], "rules": [{"matches": []}]}}`:                             {"*.a.example"},
		`{"spec": {"host": "A.Example.", "tls": {"termination": "edge"}}}`:                                 {"a.example"},
		`{"spec": {"host": "a.b.example", "wildcardPolicy": "Subdomain"}}`:                                 {"*.b.example"},
		`{"spec": {"host": "a\":\" x,", "hostnames": [7, "?ns", ".example", "a.example"]}}`:                {"a.example"},
	} {
		require.Equal(t, want, NamesIn([]byte(route)), route)
	}
}
