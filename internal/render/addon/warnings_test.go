package addon

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

type target = v1alpha1.PatchTarget

const labelledWeb = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: front}, annotations: {team: a}},
  spec: {template: {spec: {containers: [{name: c, image: "example.com/web:1"}]}}}}`

func TestAPatchThatMatchesNothingIsNamed(t *testing.T) {
	for _, patch := range []string{touch, "[{op: add, path: /spec/paused, value: true}]"} {
		for _, missing := range []target{
			{Name: "we"}, {Kind: "deployment"}, {Group: "batch"}, {Version: "v2"}, {LabelSelector: "tier=back"}, {AnnotationSelector: "!team"},
		} {
			request := holding("", labelledWeb, v1alpha1.Patch{Target: &target{Name: "w.*"}, Patch: patch}, v1alpha1.Patch{Target: &missing, Patch: patch})
			warnsOnce(t, request, v1alpha1.WarningAddonPatchUnused, "the tenant's patches[1]", "Correct the target")
		}
	}
	own := holding("patches: [{path: p.yaml, target: {namespace: other}}]", labelledWeb)
	own.Files["p.yaml"] = touch
	warnsOnce(t, own, v1alpha1.WarningAddonPatchUnused, "kustomization.yaml: patches[0] (p.yaml)", `{namespace: "other"}`)
	warnsOnce(t, holding("", labelledWeb, v1alpha1.Patch{Patch: "# to do"}), v1alpha1.WarningAddonPatchUnused, "patches[0] is empty")
}

func TestAPatchSeesOnlyTheObjectsOfItsFolderAndAComponentItsParents(t *testing.T) {
	const patching = "patches: [{target: {kind: Deployment}, patch: '" + touch + "'}]\n"
	request := holding("bases: [base]\ncomponents: [part]", labelledWeb)
	request.Files["base/kustomization.yaml"] = patching + "components: [../part]\nconfigMapGenerator: [{name: a}]"
	request.Files["part/kustomization.yaml"] = patching + "kind: Component"
	warnsOnce(t, request, v1alpha1.WarningAddonPatchUnused, "base/kustomization.yaml: patches[0]")
}

// Kustomize itself is the judge: the last patch leaves a mark on all that it reaches.
func TestAPatchIsCalledUnusedExactlyIfKustomizeAppliesItNowhere(t *testing.T) {
	const objects = labelledWeb + "\n---\n" + `{kind: List, items: [{apiVersion: v1, kind: Service, metadata: {<<: {name: db, labels: {tier: back}}}}]}`
	fields := []string{"namePrefix: x-", "nameSuffix: -x", "namespace: ns", "labels: [{pairs: {tier: all}}]", "commonAnnotations: {team: b}"}
	earlier := []string{
		"[{op: replace, path: /metadata/name, value: new}]", "[{op: add, path: /metadata/labels, value: {tier: new}}]",
		"[{op: add, path: /metadata/annotations/a~1b, value: c}]", "{kind: A, metadata: {name: a, labels: {tier: null}}}",
		"{kind: A, metadata: {name: other, annotations: {team: b}}}", "{kind: A, metadata: {name: a}, $patch: delete}",
	}
	targets := rapid.Custom(func(t *rapid.T) *target {
		pick := func(values ...string) string {
			return rapid.SampledFrom(append([]string{"", ""}, values...)).Draw(t, "field")
		}
		return &target{
			Kind: pick("Deployment", "Service"), Name: pick("web", "x-web", "x-web-x", "new", "other", "d."),
			LabelSelector: pick("tier=front", "tier=all", "tier=new", "!tier"), AnnotationSelector: pick("team=a", "team=b", "a/b"),
		}
	}).Filter(func(drawn *target) bool { return *drawn != target{} })
	rapid.Check(t, func(t *rapid.T) {
		request := holding(strings.Join(rapid.SliceOfDistinct(rapid.SampledFrom(fields), rapid.ID).Draw(t, "fields"), "\n"), objects)
		for _, patch := range rapid.SliceOfN(rapid.SampledFrom(earlier), 0, 3).Draw(t, "earlier") {
			request.Patches = append(request.Patches, v1alpha1.Patch{Target: &target{Kind: "Deployment"}, Patch: patch})
		}
		if len(request.Patches) == 0 && rapid.Bool().Draw(t, "untargeted") {
			request.Files["kustomization.yaml"] += "\npatches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: null}}}'}]"
		}
		last := fmt.Sprintf("patches[%d]", len(request.Patches))
		request.Patches = append(request.Patches, v1alpha1.Patch{Target: targets.Draw(t, "target"), Patch: touch})
		rendering := new(Cache).Render(request)
		require.NoError(t, rendering.Err)
		marked := false
		for _, object := range rendering.Objects {
			marked = marked || object.Body.GetLabels()["touched"] != ""
		}
		require.Equal(t, !marked, strings.Contains(fmt.Sprint(rendering.Warnings), last))
	})
}

func TestAPatchAfterAChangeThatIsNotFollowedIsNotCalledUnused(t *testing.T) {
	rendering := rendered(t, holding("", labelledWeb,
		v1alpha1.Patch{Target: &target{Name: ".*"}, Patch: "[{op: move, from: /metadata/labels/tier, path: /metadata/name}]"},
		v1alpha1.Patch{Target: &target{Name: "front"}, Patch: touch}))
	require.Contains(t, rendering.Objects[0].Body.GetLabels(), "touched")
	require.Empty(t, rendering.Warnings)
}

func TestAnEntryOfImagesThatMatchesNothingIsNamed(t *testing.T) {
	for _, name := range []string{"web", "example.com/we", "example.com/web:2", "("} {
		warnsOnce(t, holding(fmt.Sprintf("images: [{name: %q, newTag: v2}]", name), labelledWeb), v1alpha1.WarningAddonPatchUnused, "images[0]", name)
	}
	for _, fields := range []string{
		"images: [{name: 'example.com/.*', newTag: v2}]",
		"images: [{name: example.com/web, newName: mirror}, {name: mirror, newTag: v2}]",
		"images: [{name: example.com/web, newTag: v1}, {name: 'example.com/web:v1', newTag: v2}]",
		"images: [{name: example.com/web, newName: mirror}, {name: 'mirror:1', newTag: v2}]",
		`images: [{name: new, newTag: v2}]
patches: [{target: {name: ".*"}, patch: '[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "new"}]'}]`,
	} {
		rendering := rendered(t, holding(fields, labelledWeb))
		require.Regexp(t, ":v2$", only[*appsv1.Deployment](t, rendering).Spec.Template.Spec.Containers[0].Image)
		require.Empty(t, rendering.Warnings, fields)
	}
}

func TestWhatKustomizeRefusesForMatchingNothingStaysRefused(t *testing.T) {
	for _, request := range []Request{
		holding("replicas: [{name: wbe, count: 2}]", labelledWeb), holding("", labelledWeb, v1alpha1.Patch{Patch: deployment("wbe", "")}),
	} {
		require.ErrorContains(t, new(Cache).Render(request).Err, "wbe")
	}
}

func TestAPortThatAMergeLosesIsNamed(t *testing.T) {
	forms := map[string]func(ports string) string{"Service/a": service, "Deployment/a": func(ports string) string {
		return deployment("a", "containers: [{name: c, ports: ["+strings.ReplaceAll(ports, "port:", "containerPort:")+"]}]")
	}}
	const plain, tcp, udp, other = "{name: t, port: 53}", "{name: t, port: 53, protocol: TCP}", "{name: u, port: 53, protocol: UDP}", "{name: o, port: 80}"
	for name, form := range forms {
		patched := func(written, patch string) Request {
			return holding("", form(written), v1alpha1.Patch{Patch: form(patch)})
		}
		for lost, request := range map[string]Request{"53/TCP": patched(other, plain+","+udp), "53/UDP": patched(plain, udp)} {
			rendering := warnsOnce(t, request, v1alpha1.WarningAddonPortLost, name, lost, "Write the protocol")
			require.NotContains(t, portsOf(rendering), strings.TrimSuffix(lost, "TCP"))
		}
		for want, request := range map[string]Request{
			"53/ 53/UDP":    holding("", form(plain+","+udp)),
			"53/TCP 53/UDP": patched(udp, tcp),
			"53/UDP":        patched(tcp+","+udp, "{port: 53, protocol: TCP, $patch: delete}"),
		} {
			rendering := rendered(t, request)
			require.Equal(t, strings.Fields(want), portsOf(rendering))
			require.Empty(t, rendering.Warnings, want)
		}
	}
	jsonPatch := func(operation string) v1alpha1.Patch {
		return v1alpha1.Patch{Target: &target{Name: ".*"}, Patch: "[" + operation + "]"}
	}
	merge := everywhere(1, touch)[0]
	added := holding("", service(other), jsonPatch("{op: add, path: /spec/ports/-, value: "+plain+"}"), v1alpha1.Patch{Patch: service(udp)})
	warnsOnce(t, added, v1alpha1.WarningAddonPortLost, "53/")
	require.Empty(t, rendered(t, holding("", service(tcp+","+udp), merge, jsonPatch("{op: remove, path: /spec/ports/0}"))).Warnings)
}

func TestAChangeToAPortIsThereOrNamed(t *testing.T) {
	spellings := []string{"port: 80", "port: 80, protocol: TCP"}
	for _, written := range spellings {
		for _, patched := range spellings {
			rendering := rendered(t, holding("", service("{name: old, "+written+"}"), v1alpha1.Patch{Patch: service("{name: new, " + patched + "}")}))
			changed := only[*corev1.Service](t, rendering).Spec.Ports[0].Name == "new"
			require.Equal(t, written == patched, changed)
			require.NotEqual(t, changed, strings.Contains(fmt.Sprint(rendering.Warnings), "change to the port 80/TCP"))
		}
	}
}

func TestEveryPortThatIsAskedForIsThereOrNamed(t *testing.T) {
	ports := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"1/", "1/TCP", "1/UDP", "1/SCTP", "2/", "2/TCP", "2/UDP"}), 0, 3, withProtocol)
	rapid.Check(t, func(t *rapid.T) {
		var asked, texts []string
		for _, list := range rapid.SliceOfN(ports, 2, 3).Draw(t, "ports") {
			text := ""
			for _, port := range list {
				number, protocol, _ := strings.Cut(port, "/")
				asked, text = append(asked, withProtocol(port)), text+strings.Replace("{port: "+number+", protocol: "+protocol+"},", ", protocol: }", "}", 1)
			}
			texts = append(texts, service(text))
		}
		rendering := new(Cache).Render(holding("", texts[0], v1alpha1.Patch{Patch: strings.Join(texts[1:], "\n---\n")}))
		require.NoError(t, rendering.Err)
		there := map[string]bool{}
		for _, port := range portsOf(rendering) {
			there[withProtocol(port)] = true
		}
		for _, port := range asked {
			require.NotEqual(t, there[port], strings.Contains(fmt.Sprint(rendering.Warnings), port), "%s of %v", port, portsOf(rendering))
		}
	})
}

func withProtocol(port string) string {
	if strings.HasSuffix(port, "/") {
		return port + "TCP"
	}
	return port
}

func portsOf(rendering *Rendering) (ports []string) {
	switch body := rendering.Objects[0].Body.(type) {
	case *corev1.Service:
		for _, port := range body.Spec.Ports {
			ports = append(ports, fmt.Sprint(port.Port, "/", port.Protocol))
		}
	case *appsv1.Deployment:
		for _, port := range body.Spec.Template.Spec.Containers[0].Ports {
			ports = append(ports, fmt.Sprint(port.ContainerPort, "/", port.Protocol))
		}
	}
	return ports
}

func TestAskingForAFixedNameIsWarnedOfAndRenamesNothing(t *testing.T) {
	usual := only[*corev1.ConfigMap](t, rendered(t, holding("configMapGenerator: [{name: ca}]", labelledWeb)))
	for _, fields := range []string{
		"configMapGenerator: [{name: ca}]\ngeneratorOptions: {disableNameSuffixHash: true}",
		"configMapGenerator: [{name: ca, options: {disableNameSuffixHash: true}}]",
	} {
		rendering := warnsOnce(t, holding(fields, labelledWeb), v1alpha1.WarningAddonFieldIgnored, "disableNameSuffixHash", `"ca"`, "outside the add-on")
		require.Equal(t, usual, only[*corev1.ConfigMap](t, rendering))
	}
}

func TestAStatefulSetKeepsItsClaimsWhenItShrinks(t *testing.T) {
	set := func(policy string) string {
		return "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {persistentVolumeClaimRetentionPolicy: {" + policy + "}}}"
	}
	retaining := rendered(t, holding("", set("whenScaled: Retain")))
	require.Empty(t, retaining.Warnings)
	for _, request := range []Request{holding("", set("whenScaled: Delete")), holding("", set(""), v1alpha1.Patch{Patch: set("whenScaled: Delete")})} {
		rendering := warnsOnce(t, request, v1alpha1.WarningAddonFieldIgnored, "StatefulSet/db", "whenScaled")
		require.Equal(t, only[*appsv1.StatefulSet](t, retaining), only[*appsv1.StatefulSet](t, rendering))
	}
	require.ErrorContains(t, new(Cache).Render(holding("", set("whenDeleted: Delete"))).Err, "must be Retain")
}

func TestWarningsAreFewShortAndAlwaysTheSame(t *testing.T) {
	request := holding("images: ["+each(20, "{name: "+strings.Repeat("x", 1000)+"#},")+"]", labelledWeb)
	found := rendered(t, request).Warnings
	require.Len(t, found, mostWarningsOfAReason)
	require.Contains(t, found[len(found)-1].Message, "remove the entry (and 16 more like it)")
	require.Less(t, len(found[0].Message), 500)
	require.Equal(t, found, rendered(t, request).Warnings)
}
