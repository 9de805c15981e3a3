package resolve

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/sleep"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// The layers, the lowest first. The profiles' names are in the opposite order wherever a name must not decide.
var (
	profileLayers = []string{"default-a", "default-b", "z-profile", "y-first", "x-second"}
	upperProfiles = []string{"w-first-of-entry", "v-second-of-entry", "u-of-template"}
	everyLayer    = slices.Concat(profileLayers, []string{"spec"}, upperProfiles[:2], []string{"entry"}, upperProfiles[2:], []string{"template"})
	specAndEntry  = []string{"spec", "entry"}
	butTemplate   = everyLayer[:len(everyLayer)-2]
)

// layeredFields has, for each field, two values and what they come to.
var layeredFields = map[string]struct {
	earlier, later, merged string
	layers                 []string
	// homeAlone says that from the tenant's spec it reaches no further namespace.
	homeAlone bool
}{
	"members": {
		"[{kind: User, name: a, role: admin}, {kind: User, name: b, role: admin}]", "[{kind: User, name: a, role: viewer}]",
		"[{kind: User, name: b, role: admin}, {kind: User, name: a, role: viewer}]", everyLayer, false,
	},
	"resourceQuota": {"{pods: 1, cpu: 1, memory: 1Gi}", "{pods: 2, requests.cpu: 4}", "{pods: 2, requests.cpu: 4, memory: 1Gi}", everyLayer, false},
	"reserved":      {"{pods: 1, cpu: 1, memory: 1Gi}", "{pods: 2, requests.cpu: 4}", "{pods: 2, requests.cpu: 4, memory: 1Gi}", everyLayer, false},
	"limitRange":    {"{limits: [{type: Container, max: {cpu: 1}}]}", "{claims: {max: 1Gi}}", "{limits: [{type: Container, max: {cpu: 1}}], claims: {max: 1Gi}}", everyLayer, false},
	"networkPolicy": {
		"[allowTrafficFrom: {pods: [a: b]}]", "[allowTrafficTo: {pods: [c: d]}]",
		"[allowTrafficFrom: {pods: [a: b]}, allowTrafficTo: {pods: [c: d]}]", everyLayer, false,
	},
	"policy":       {"{registries: [a.io], hostnames: [a.io]}", "{registries: []}", "{registries: [], hostnames: [a.io]}", everyLayer, false},
	"policyWarn":   {"{registries: [a.io], hostnames: [a.io]}", "{hostnames: [b.io]}", "{registries: [a.io], hostnames: [b.io]}", everyLayer, false},
	"exceptions":   {"[LongLivedTokens]", "[]", "[LongLivedTokens]", everyLayer, false},
	"clusterRoles": {"[admin]", "[]", "[]", specAndEntry, false},
	"permissions":  {"{resources: [{resource: pods, level: R}]}", "{resources: [{resource: secret, level: R}]}", "{resources: [{resource: secret, level: R}]}", specAndEntry, false},
	"serviceAccounts": {
		"[{name: a, imagePullSecrets: [p], annotations: {k: one, l: one}}, {name: b, imagePullSecrets: [p]}, {name: c}]", "[{name: a, annotations: {k: two}}, {name: b, imagePullSecrets: [q]}]",
		"[{name: c}, {name: a, imagePullSecrets: [p], annotations: {k: two, l: one}}, {name: b, imagePullSecrets: [q]}]", everyLayer, true,
	},
	"addons": {"[{name: a, version: v1}, {name: b}]", "[{name: a, version: v2}]", "[{name: b}, {name: a, version: v2}]", everyLayer, true},
	"templates": {
		"[{name: a, values: {k: one, l: one}}, {name: b}]", "[{name: a, values: {k: two}}]",
		"[{name: b}, {name: a, values: {k: two, l: one}}]", everyLayer, false,
	},
	"copies": {
		"[{kind: Secret, namespace: p, name: a}, {kind: ConfigMap, namespace: p, name: a}]", "[{kind: Secret, namespace: q, name: b, as: a}]",
		"[{kind: ConfigMap, namespace: p, name: a}, {kind: Secret, namespace: q, name: b, as: a}]", everyLayer, true,
	},
	"namespace": {
		"{labels: {a: one, b: one}, annotations: {a: one}, podSecurity: privileged, podSecurityWarn: restricted}", "{labels: {a: two}, annotations: {b: two}, podSecurity: baseline}",
		"{labels: {a: two, b: one}, annotations: {a: one, b: two}, podSecurity: baseline, podSecurityWarn: restricted}", everyLayer, true,
	},
	"sleep":               {`{timeZone: UTC, awake: [{from: "07:00", to: "20:00"}]}`, "{never: true}", "{never: true}", everyLayer, true},
	"secrets":             {"[{name: a, type: sealed}]", "[{name: b, type: sealed}]", "", specAndEntry, true},
	"deletionGracePeriod": {"2d", "1d", "1d", everyLayer, false},
	"deletionPolicy":      {"Orphan", "Orphan", "Orphan", butTemplate, false},
}

// layered returns the merged specs of home, of an entry's namespace and of a requested one, by the last layer that each can have.
func layered(t *testing.T, says map[string]string) map[string]string {
	var profiles []*v1alpha1.TenantProfile
	for _, name := range slices.Concat(profileLayers, upperProfiles) {
		spec := decoded[v1alpha1.TenantProfileSpec](t, "{"+says[name]+"}")
		spec.Default = strings.HasPrefix(name, "default")
		profiles = append(profiles, &v1alpha1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec})
	}
	config := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Spec: decoded[v1alpha1.UserConfigSpec](t, fmt.Sprintf(
		"{profile: z-profile, profiles: [y-first, x-second], namespaces: [{name: b, profiles: [w-first-of-entry, v-second-of-entry], %s}], "+
			"selfService: {maxNamespaces: 1, template: {profiles: [u-of-template], %s}}, %s}", says["entry"], says["template"], says["spec"]))}
	in := Input{Config: config, Profiles: NewProfiles(profiles...), Claim: tenancy.Decide(config, nil, ""), Team: Team{Eventual: true}, Now: now}
	tenant := Config(in)
	return map[string]string{"spec": layerPart(*tenant.Home.Spec), "entry": layerPart(*tenant.Further[0].Spec), "template": layerPart(*offered(in).Spec)}
}

func layerPart(spec v1alpha1.UserConfigSpec) string {
	spec = *spec.DeepCopy()
	spec.Profile, spec.Profiles, spec.Namespaces, spec.SelfService = "", nil, nil, nil
	delete(spec.ResourceQuota, sleep.WakeupQuotaKey)
	if delete(spec.ResourceQuota, string(RequestQuotaKey)); spec.Namespace == nil {
		spec.Namespace = &v1alpha1.Namespace{}
	}
	spec.Namespace.Name = ""
	text, _ := yaml.Marshal(spec)
	return string(text)
}

func TestEachFieldInEachLayer(t *testing.T) {
	for name, field := range layeredFields {
		want := func(value string) string {
			if value == "" {
				return layerPart(v1alpha1.UserConfigSpec{})
			}
			return layerPart(decoded[v1alpha1.UserConfigSpec](t, name+": "+value))
		}
		reaches := func(layer, last string) bool {
			return strings.HasSuffix(layer, last) || slices.Contains(profileLayers, layer) || layer == "spec" && !field.homeAlone
		}
		for i, lower := range field.layers {
			for last, got := range layered(t, map[string]string{lower: name + ": " + field.earlier}) {
				require.Equal(t, want(map[bool]string{true: field.earlier}[reaches(lower, last)]), got, "%s in %s, as the namespace of the %s has it", name, lower, last)
			}
			for _, upper := range field.layers[i+1:] {
				for last, got := range layered(t, map[string]string{lower: name + ": " + field.earlier, upper: name + ": " + field.later}) {
					value := map[[2]bool]string{{true, true}: field.merged, {true, false}: field.earlier, {false, true}: field.later}[[2]bool{reaches(lower, last), reaches(upper, last)}]
					require.Equal(t, want(value), got, "%s in %s and %s, as the namespace of the %s has it", name, lower, upper, last)
				}
			}
		}
	}
}

func TestTheTableHasEveryFieldThatALayerCanHold(t *testing.T) {
	for layer, shape := range map[string]reflect.Type{
		"z-profile": reflect.TypeFor[v1alpha1.TenantProfileSpec](), "entry": reflect.TypeFor[v1alpha1.NamespaceEntry](), "template": reflect.TypeFor[v1alpha1.NamespaceTemplate](),
	} {
		var held []string
		for _, field := range reflect.VisibleFields(shape) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !slices.Contains([]string{"", "name", "default", "profiles", "commonLabels", "commonAnnotations"}, name) {
				held = append(held, name)
			}
		}
		listed := slices.DeleteFunc(slices.Collect(maps.Keys(layeredFields)), func(name string) bool { return !slices.Contains(layeredFields[name].layers, layer) })
		require.ElementsMatch(t, held, listed, layer)
	}
}

func TestCommonMetadataLiesJustBelowItsOwnLayersNamespace(t *testing.T) {
	got := layered(t, map[string]string{
		"z-profile":        "commonLabels: {a: profile, b: profile, c: profile}, commonAnnotations: {a: profile}",
		"spec":             "commonLabels: {b: spec, c: spec, d: spec}, namespace: {labels: {c: home}}",
		"w-first-of-entry": "commonLabels: {c: upper, d: upper}",
		"entry":            "namespace: {labels: {d: entry}}",
	})
	for last, labels := range map[string]string{"spec": "c: home, d: spec", "entry": "c: upper, d: entry", "template": "c: spec, d: spec"} {
		want := decoded[v1alpha1.UserConfigSpec](t, "namespace: {annotations: {a: profile}, labels: {a: profile, b: spec, "+labels+"}}")
		require.Equal(t, layerPart(want), got[last], last)
	}
}

func TestAGrantThatExpiresAndAStandingRoleNeverReplaceEachOther(t *testing.T) {
	const standing, expiring = "{kind: User, name: a, role: viewer}", `{kind: User, name: a, role: admin, expiresAt: "2999-01-01T00:00:00Z"}`
	for _, pair := range [][2]string{{standing, expiring}, {expiring, standing}} {
		want := layerPart(decoded[v1alpha1.UserConfigSpec](t, "members: ["+pair[0]+", "+pair[1]+"]"))
		layers := everyLayer[:slices.Index(everyLayer, "entry")+1]
		for i, lower := range layers {
			for _, upper := range layers[i+1:] {
				require.Equal(t, want, layered(t, map[string]string{lower: "members: [" + pair[0] + "]", upper: "members: [" + pair[1] + "]"})["entry"], "%s under %s", lower, upper)
			}
		}
	}
}
