package admissionpolicy

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func parsed(t *testing.T, text string) (policy *v1alpha1.Policy) {
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &policy))
	return policy
}

const (
	full = `{registries: [index.docker.io/a], hostnames: ["*.{tenant}.io"], storageClasses: [a], ingressClasses: [b], priorityClasses: [c], runtimeClasses: [r], deviceClasses: [g], serviceTypes: [ClusterIP],
  nodeSelector: {z: "{tenant}", a: ""}, tolerations: [d]}`
	empty = "{registries: [], hostnames: [], storageClasses: [], ingressClasses: [], priorityClasses: [], runtimeClasses: [], deviceClasses: [], serviceTypes: [], nodeSelector: {}, tolerations: []}"
)

func TestALaterLayerReplacesEachFieldThatItSets(t *testing.T) {
	for _, c := range []struct{ earlier, later, want string }{
		{"null", "null", "null"}, {"null", "{}", "{}"}, {full, "null", full}, {full, "{}", full}, {full, empty, empty}, {empty, full, full},
		{"{registries: [a.io], tolerations: [a]}", "{registries: [b.io]}", "{registries: [b.io], tolerations: [a]}"},
	} {
		require.Equal(t, parsed(t, c.want), Merge(parsed(t, c.earlier), parsed(t, c.later)), "%s under %s", c.earlier, c.later)
	}
}

func TestEveryFieldBecomesAListThatTheAdmissionPolicyReads(t *testing.T) {
	lists := Lists(parsed(t, full), "pay", "home")
	require.Len(t, lists, reflect.TypeFor[v1alpha1.Policy]().NumField())
	require.Equal(t, []string{"docker.io/a", "docker.io/library/a"}, lists["registries"])
	require.Equal(t, []string{"*.pay.io"}, lists["hostnames"])
	require.Equal(t, []string{"a=", "z=pay"}, lists["nodeSelector"])
	for _, level := range Levels {
		enforcer, _ := level.Enforcer("A", false, "")
		for field := range lists {
			require.Contains(t, fmt.Sprint(enforcer.Spec.Variables), level.annotation(field))
		}
	}
}

func TestTheIndexFindsWhatComparingAllWithAllDoes(t *testing.T) {
	covers := func(a, b string) bool { return a == b || strings.HasPrefix(a, "*") && strings.HasSuffix(b, a[1:]) }
	hosts := rapid.SliceOfNDistinct(rapid.StringMatching(`(\*\.)?(b?a\.){0,2}b?io`), 0, 2, rapid.ID)
	index, all, found := &HostIndex{}, map[string][]string{}, 0
	tenants := map[string]string{"n0": "a", "n1": "a", "n2": "b"}
	for seed := range 500 {
		namespace, own := fmt.Sprint("n", seed%4), hosts.Example(seed)
		all[namespace] = own
		index.Set(namespace, tenants[namespace], own)
		var want []Overlap
		for _, host := range own {
			for _, other := range slices.Sorted(maps.Keys(all)) {
				if tenants[other] != "" && tenants[other] != tenants[namespace] && slices.ContainsFunc(all[other], func(theirs string) bool { return covers(host, theirs) || covers(theirs, host) }) {
					want = append(want, Overlap{host, other})
					require.Contains(t, index.Sharing(own), other)
					break
				}
			}
		}
		require.Equal(t, want, index.Overlaps(namespace, tenants[namespace], own), "%v", all)
		found += len(want)
	}
	require.Greater(t, found, 50)
	for namespace := range all {
		index.Set(namespace, "", nil)
	}
	require.Empty(t, index.holders)
}
